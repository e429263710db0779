"""Memory that nothing wrote, where an output or the scalar unit depends on it.

Kernels compute on padding all the time, so a read of such memory proves nothing. The test is to run again with other
junk in its place.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from simulator.checks.evidence import Evidence, element, with_more_elements
from simulator.checks.experiments.laboratory import ORDINARY, Change, Patches, with_pattern
from simulator.checks.ranges import Ranges, merged
from simulator.checks.sweep.model import Patch
from simulator.chip import Buffer
from simulator.findings import Cells, Finding, Severity
from simulator.isa.definition import BLOCK
from simulator.messages import Argument, Message, sentences
from simulator.recording.records import Tensor

# All ones is a NaN, which spreads through any arithmetic. The other shows what was NaN in the recording too.
_PATTERNS = (0xFFFF, ORDINARY)
_MAX_FINDINGS = 3
_MAX_WARNINGS = 24  # the search goes on for longer while it has no error, which warnings must not hide


class _Effect(NamedTuple):
    """What the junk reaches, as the ids of messages name it, and the arguments that tell where."""

    reach: str
    arguments: dict[str, Argument]


def uninitialized_findings(evidence: Evidence) -> Iterator[Finding]:
    suspects, sites = evidence.survey.junk_reads, evidence.recording.rows["site"]
    has_error = False
    for count in range(1, _MAX_WARNINGS + 1):
        finding = _first_finding(evidence, suspects) if suspects.size else None
        if finding is None:
            break
        yield finding
        has_error |= finding.severity == "error"
        if has_error and count >= _MAX_FINDINGS:
            return
        suspects = suspects[sites[suspects["step"]] != sites[finding.step]]
    if not has_error and ((suspects.size and finding) or not evidence.survey.has_all_junk_reads):
        last = finding.step if finding and finding.step is not None else evidence.survey.junk_reads["step"][-1]
        yield evidence.finding("unchecked", "warning", Message("uninitialized.too-many"), int(last))


def _first_finding(evidence: Evidence, suspects: Patches) -> Finding | None:
    for pattern in _PATTERNS:
        patches = with_pattern(suspects, pattern)
        evidence.laboratory.run(patches, probes=pattern == ORDINARY)
        for change in sorted(evidence.laboratory.changes(), key=lambda change: is_padding(bytes_of(change))):
            if finding := _reaches_output(evidence, patches, change):
                return finding
        if (loads := evidence.laboratory.changed_loads()).size:
            return _reaches_scalar(evidence, patches, int(loads[0]))
        if not evidence.survey.extreme_sites:  # nothing made a NaN, so none can hide the junk
            break
    return None


def bytes_of(change: Change) -> Ranges:
    starts = change.tensor.address + change.flats * change.tensor.dtype.size
    return merged(starts, starts + change.tensor.dtype.size)


def is_padding(runs: Ranges) -> bool:
    """Moves take whole blocks, so junk behind a short result is often meant, and ignored by whoever reads it."""
    return all(start % BLOCK and end - start < BLOCK and end % BLOCK == 0 for start, end in runs)


def _reaches_output(evidence: Evidence, patches: Patches, change: Change) -> Finding | None:
    tensor, size = change.tensor, change.tensor.dtype.size
    runs = bytes_of(change)
    # An element that nothing writes changes too if the kernel reads it, but that is another finding.
    writers = ((start, evidence.survey.last_writer(tensor.memory, start)) for start, _ in runs)
    first_read = patches["step"].min()
    address, writer = next(((start, step) for start, step in writers if step >= first_read), (0, -1))
    if writer < 0:
        return None
    flat = (address - tensor.address) // size
    patch = evidence.laboratory.culprit(patches, writer, lambda: evidence.laboratory.has_changed(tensor, flat))
    count = change.flats.size
    effect = _Effect("output", {"output": with_more_elements(element(tensor, flat), count - 1), "count": count})
    reached = evidence.cells(tensor, runs[:64])
    return _finding(evidence, patches, patch, "warning" if is_padding(runs) else "error", effect, writer, reached)


def _reaches_scalar(evidence: Evidence, patches: Patches, load: int) -> Finding:
    patch = evidence.laboratory.culprit(patches, load, lambda: load in evidence.laboratory.changed_loads())
    effect = _Effect("scalar" if patch.step == load else "later-scalar", {"line": evidence.line(load, patch.step)})
    return _finding(evidence, patches, patch, "warning", effect, load, ())


def _finding(
    evidence: Evidence,
    patches: Patches,
    patch: Patch,
    severity: Severity,
    effect: _Effect,
    end_step: int,
    reached: tuple[Cells, ...],
) -> Finding:
    tensor, instruction = evidence.recording.tensors[patch.tensor], evidence.instruction(patch.step)
    together = patches[(patches["step"] == patch.step) & (patches["operand"] == patch.operand)]
    cells = evidence.cells(tensor, merged(together["start"], together["end"]), patch.step)
    updates = instruction.operands[instruction.definition.operands[patch.operand]].writes
    if tensor.buffer is Buffer.GM and _holds_zeros(evidence, tensor, patch):
        severity, advice = "warning", Message("uninitialized.often-zero")
    elif updates:
        advice = Message(
            "uninitialized.zero-global" if tensor.buffer is Buffer.GM else "uninitialized.zero-local", name=tensor.name
        )
    elif instruction.op == "muls" and instruction.fields["scalar"] == 0:
        severity, advice = "warning", Message("uninitialized.times-zero")
    else:
        advice = Message("uninitialized.write-first")
    fault = Message(
        f"uninitialized.{'updates' if updates else 'reads'}-for-{effect.reach}",
        call=instruction.site.call,
        cells=evidence.name(cells),
        **effect.arguments,
    )
    message = sentences(fault, advice)
    sites = evidence.recording.rows["site"]
    repeats = np.unique(patches["step"][sites[patches["step"]] == sites[patch.step]]).size
    return evidence.finding("uninitialized", severity, message, patch.step, repeats, [end_step], cells[:128] + reached)


def _holds_zeros(evidence: Evidence, tensor: Tensor, patch: Patch) -> bool:
    return not evidence.replay.peek(tensor, 0, patch.start - tensor.address, patch.end - patch.start, patch.step).any()
