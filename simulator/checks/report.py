"""All the findings of a run."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

from simulator.checks.capacity import capacity_findings
from simulator.checks.mismatch import mismatch_findings
from simulator.checks.operands import operand_findings, site_findings
from simulator.findings import Finding
from simulator.recording.instruction import Decoder
from simulator.recording.recording import Recording

_RANK = {"error": 0, "warning": 1, "advice": 2}


def find_all(recording: Recording, decoder: Decoder, extra: Iterable[Finding] = ()) -> list[Finding]:
    """One for each kind at each line: errors first, then in order of step, with a mismatch after its likely causes."""
    merged: dict[tuple[object, ...], Finding] = {}
    found = chain(
        capacity_findings(recording, decoder),
        operand_findings(recording, decoder),
        site_findings(recording),
        recording.catalog.findings,
        extra,
        mismatch_findings(recording),
    )
    for finding in sorted(found, key=_precedence):
        key = (finding.kind, finding.file, finding.line, finding.message if finding.kind == "mismatch" else None)
        first = merged.get(key)
        merged[key] = replace(first, count=first.count + finding.count) if first else finding
    return [replace(finding, count=max(finding.count, 1)) for finding in merged.values()]


def _precedence(finding: Finding) -> tuple[int, bool, float]:
    return _RANK[finding.severity], finding.kind == "mismatch", float("inf") if finding.step is None else finding.step
