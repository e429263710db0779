"""Errors that may come from indices, sizes or offsets which npuviz made up.

Such an input is left as zeros, which no real caller may pass: every block then stores to one row, say.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from simulator.checks.evidence import Evidence
from simulator.checks.experiments.laboratory import ORDINARY, reads_of, with_pattern
from simulator.findings import Finding
from simulator.messages import Message, sentences, series
from simulator.recording.records import Tensor

# Those that follow from addresses and counts. A missing flag is missing whatever the data.
_STEERED = ("out-of-bounds", "misaligned", "core-race", "overlap", "uninitialized", "unwritten-output")
_FATAL = ("crash", "deadlock", "limit")


def with_doubts(evidence: Evidence, findings: list[Finding]) -> list[Finding]:
    """Where the shapes are a test case's, the user chose nothing, so such an error is a warning if the run went on."""
    suspects = [one for one in findings if one.severity == "error" and one.kind in (*_STEERED, *_FATAL)]
    zeros = _made_up_zeros(evidence) if suspects else []
    if not zeros:
        return findings
    loads = _loads_from(evidence, zeros)
    remark = Message("comparison.made-up-indices", names=series([tensor.name for tensor in zeros]))
    is_lenient = bool(evidence.recording.catalog.cases) and not evidence.survey.is_stopped
    return [
        replace(one, severity="warning" if is_lenient else "error", message=sentences(one.message, remark))
        if one in suspects and _follows(evidence, one, loads)
        else one
        for one in findings
    ]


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
    contexts = evidence.recording.rows["context"]
    return any((contexts[loads[loads < step]] == contexts[step]).any() for step in (finding.step, *finding.related))
