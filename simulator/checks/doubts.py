"""Errors that may come from arguments which npuviz chose, and which no real caller passes.

Made-up indices are zeros, so every block may store to one row. And a test case may be written for a function that
broadcasts its tensors first, or that launches another kernel.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from simulator.checks.evidence import Evidence
from simulator.checks.experiments.laboratory import ORDINARY, reads_of, with_pattern
from simulator.chip import Buffer
from simulator.findings import Finding
from simulator.messages import Message, sentences, series
from simulator.recording.annotations import CaseDoubt
from simulator.recording.records import Tensor

_STEERED = ("out-of-bounds", "misaligned", "core-race", "overlap", "uninitialized", "unwritten-output")
_FATAL = ("crash", "deadlock", "limit")


def with_doubts(evidence: Evidence, findings: list[Finding]) -> list[Finding]:
    """Where the arguments are a test case's, the user chose none, so such an error may be a warning."""
    suspects = [one for one in findings if one.severity == "error" and _follows_from_addresses(evidence, one)]
    if not suspects:
        return findings
    recording, zeros = evidence.recording, _made_up_zeros(evidence)
    loads = _loads_from(evidence, zeros) if zeros else np.zeros(0, np.int64)
    doubt = None if recording.expected else next(iter(recording.catalog.case_doubts), None)  # agreement settles it

    def judged(finding: Finding) -> Finding:
        if _follows(evidence, finding, loads):
            remark = Message("comparison.made-up-indices", names=series([tensor.name for tensor in zeros]))
            is_excused = bool(recording.catalog.cases)
        elif doubt:
            remark = Message("comparison.arguments-in-doubt", reason=doubt.reason)
            is_excused = _is_explained_by(doubt, evidence, finding)
        else:
            return finding
        severity = "warning" if is_excused and not evidence.survey.is_stopped else finding.severity
        return replace(finding, severity=severity, message=sentences(finding.message, remark))

    return [judged(one) if one in suspects else one for one in findings]


def _follows_from_addresses(evidence: Evidence, finding: Finding) -> bool:
    """A flag that is missing for a local buffer is missing whatever the data."""
    if finding.kind == "pipe-race":
        return any(evidence.recording.tensors[cells.tensor].buffer is Buffer.GM for cells in finding.cells)
    return finding.kind in (*_STEERED, *_FATAL)


def _is_explained_by(doubt: CaseDoubt, evidence: Evidence, finding: Finding) -> bool:
    """The operator's own function may have made an input larger, but the kernel must be right for all else."""
    if doubt.is_other_function:
        return True
    if finding.kind != "out-of-bounds" or finding.step is None or evidence.survey.is_stopped:
        return False
    inputs = {tensor.id for tensor in evidence.recording.arguments("inputs").values()}
    return (
        doubt.has_other_steps
        and bool(finding.cells)
        and all(
            access.tensor.id in inputs and not access.writes
            for access in evidence.instruction(finding.step).accesses
            if access.tensor.id == finding.cells[0].tensor
        )
    )


def _made_up_zeros(evidence: Evidence) -> list[Tensor]:
    recording = evidence.recording
    return [
        tensor
        for tensor in recording.arguments("inputs").values()
        if tensor.name in recording.catalog.made_up() and not tensor.dtype.is_float and tensor.dtype.size >= 4
        if tensor.size_bytes and not evidence.replay.peek(tensor, 0, 0, tensor.size_bytes, 0).any()
    ]


def _loads_from(evidence: Evidence, inputs: list[Tensor]) -> NDArray[np.int64]:
    """The steps at which the scalar unit would get another value if the inputs held others."""
    patches = np.concatenate([reads_of(0, one, [(one.address, one.address + one.size_bytes)]) for one in inputs])
    return evidence.laboratory.loads_changed_by(with_pattern(patches, ORDINARY))


def _follows(evidence: Evidence, finding: Finding, loads: NDArray[np.int64]) -> bool:
    if finding.step is None or finding.kind in ("unwritten-output", "uninitialized", *_FATAL):
        return bool(loads.size)  # what was left undone may have been any block's work
    contexts, last = evidence.recording.rows["context"], evidence.recording.steps - 1
    steps = [min(step, last) for step in (finding.step, *finding.related)]  # a stop may come after the last row
    return bool(loads.size) and any((contexts[loads[loads <= step]] == contexts[step]).any() for step in steps)
