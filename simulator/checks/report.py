"""All the findings of a run."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from simulator.checks.addresses import with_addresses
from simulator.checks.capacity import capacity_findings
from simulator.checks.doubts import with_doubts
from simulator.checks.evidence import Evidence
from simulator.checks.filler import filler_findings
from simulator.checks.flags import flag_findings
from simulator.checks.layout_mismatch import layout_findings
from simulator.checks.mismatch import mismatch_findings
from simulator.checks.non_finite import non_finite_findings
from simulator.checks.operands import operand_findings, site_findings
from simulator.checks.overlap import overlap_findings
from simulator.checks.races import race_findings
from simulator.checks.scalar_cache import scalar_cache_findings
from simulator.checks.stale_lines import stale_line_findings
from simulator.checks.streams import stream_findings
from simulator.checks.sweep.survey import Survey
from simulator.checks.unchecked import unchecked_findings
from simulator.checks.uninitialized import uninitialized_findings
from simulator.checks.unwritten import unwritten_findings
from simulator.findings import Finding
from simulator.provenance.comparison import comparisons_of
from simulator.recording.instruction import Decoder
from simulator.recording.recording import Recording

NATIVE_MODULES = (
    "simulator.checks.sweep.loop",
    "simulator.checks.line_cache",
    "simulator.checks.experiments.fillers",
    "simulator.checks.experiments.loop",
    "simulator.checks.experiments.overreads",
)

_RANK = {"error": 0, "warning": 1, "advice": 2}
_STOPS = ("crash", "limit", "deadlock")


def has_stopped(recording: Recording, findings: Iterable[Finding]) -> bool:
    stops = (finding.kind in _STOPS and finding.severity == "error" for finding in findings)  # a warning is of a risk
    return not recording.is_whole or bool(recording.counts.halted) or any(stops)


def find_all(recording: Recording, decoder: Decoder, checkpoint: Callable[[], None]) -> list[Finding]:
    """`checkpoint` is called between the checks, and may raise to cancel them."""
    found = list(recording.catalog.findings)
    told = {finding.kind for finding in found}  # a front end that has looked for a kind itself knows better
    stopped = has_stopped(recording, found)
    evidence = Evidence(recording, decoder, Survey(recording, stopped))
    if "buffer-overflow" not in told:
        found += capacity_findings(recording, decoder)
    for check in (
        operand_findings,
        site_findings,
        race_findings,
        stream_findings,
        flag_findings,
        overlap_findings,
        scalar_cache_findings,
        stale_line_findings,
        filler_findings,
    ):
        checkpoint()
        found += check(evidence)
    found += (junk := list(uninitialized_findings(evidence)))
    if not any(finding.severity == "error" for finding in junk):  # junk overflows all the time
        found += non_finite_findings(evidence)
    checkpoint()
    mismatches = list(mismatch_findings(recording))
    wrong_outputs = {name for name, comparison in comparisons_of(recording).items() if comparison.fails}
    if not stopped and "unwritten-output" not in told:
        found += unwritten_findings(evidence, wrong_outputs)
    if not stopped and (wrong_outputs or not recording.expected):
        found += layout_findings(evidence, outputs_are_wrong=bool(wrong_outputs))
    found += unchecked_findings(evidence)
    return list(with_addresses(evidence, _merged(with_doubts(evidence, found) + mismatches)))


def _merged(findings: Iterable[Finding]) -> list[Finding]:
    """One for each kind at each line: errors first, then in order of step, with a mismatch after its likely causes."""
    firsts: dict[tuple[object, ...], Finding] = {}
    for finding in sorted(findings, key=_precedence):
        about_output = finding.kind in ("mismatch", "unwritten-output", "unchecked")
        key = (finding.kind, finding.file, finding.line, finding.message.identity if about_output else None)
        first = firsts.get(key)
        firsts[key] = replace(first, count=first.count + finding.count) if first else finding
    return [replace(finding, count=max(finding.count, 1)) for finding in firsts.values()]


def _precedence(finding: Finding) -> tuple[int, bool, float]:
    return _RANK[finding.severity], finding.kind == "mismatch", float("inf") if finding.step is None else finding.step
