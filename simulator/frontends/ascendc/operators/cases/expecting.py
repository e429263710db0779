"""Holds a finished launch to what its case expects."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.frontends.ascendc.operators.cases.fitting import Fitted
from simulator.frontends.ascendc.operators.cases.goldens import updated_inputs
from simulator.frontends.ascendc.operators.cases.tensors import named, stored_type
from simulator.frontends.ascendc.project.cases.model import Limits, Operand, numpy_type
from simulator.frontends.ascendc.project.samples.goldens import tensors_of
from simulator.frontends.ascendc.project.samples.remarks import Remarks
from simulator.frontends.job import Job
from simulator.messages import Message, conjoined
from simulator.recording.annotations import CaseDoubt
from simulator.recording.recorder import Recorder
from simulator.recording.tolerances import DEFAULT_TOLERANCES

_NEAR_MISSES, _MOST_NEAR_MISSES = 1e-3, 0.1  # shares of the elements
_ATOL_IN_RTOLS = 10
_OF_ARGUMENTS = ("function", "steps", "order", "types", "left", "defaults", "variables")


def note_doubts(fitted: Fitted, recorder: Recorder) -> None:
    """Those about what the kernel is passed, as opposed to what it is compared with."""
    doubts = {doubt.id.removeprefix("cases.doubt-"): doubt for doubt in fitted.binding.doubts}
    if reasons := [doubts[name] for name in _OF_ARGUMENTS if name in doubts]:
        recorder.annotate(CaseDoubt(conjoined(reasons), "function" in doubts, "steps" in doubts))


def expect_case(job: Job, fitted: Fitted, recorder: Recorder, remarks: Remarks) -> None:
    """Where the mapping is in doubt, agreement settles it; a difference proves nothing, and so is only told."""
    if job.reference or (job.expected and not isinstance(job.expected, dict)):
        return
    if fitted.failure and fitted.expected:
        remarks.warn("cases.partly-compared", case=fitted.case.name, reason=fitted.failure)
    elif fitted.failure and not job.expected:
        remarks.warn("cases.not-compared", case=fitted.case.name, reason=fitted.failure)
    tensors = {tensor.name: tensor for tensor in tensors_of(recorder, "outputs")}
    outputs = {port: value for port, value in fitted.binding.tensors.items() if port.is_output}
    updated, guesses = updated_inputs(fitted.binding, tensors)
    if len(updated) < len(fitted.binding.updates) and not job.expected:
        problem = "cases.partly-compared" if updated else "cases.not-compared"
        remarks.warn(problem, case=fitted.case.name, reason=Message("cases.no-update"))
    results = [(name, [*outputs].index(port), operand) for name, port, operand in named(outputs)]
    results += [(name, position, operand) for position, (name, operand) in enumerate(updated.items())]
    doubts, differing = list(dict.fromkeys([*fitted.binding.doubts, *guesses])), []
    for name, position, operand in results:
        if not operand.expected or name in (job.expected or ()):
            continue
        got = recorder.array(tensors[name].id).reshape(-1).astype(np.float64)
        limits = _limits(job, fitted, position, operand)
        rounded = (_rounded(values, operand) for values in operand.expected)
        expected, misses = min(
            ((each, _misses(got, each, limits, operand)) for each in rounded), key=lambda pair: pair[1]
        )
        if doubts and misses:
            differing.append(name)
            continue
        atol = _atol(expected, limits, operand) if doubts else limits.atol
        is_ours = job.max_mismatch is None
        share = min(max(limits.share or 0, _NEAR_MISSES), _MOST_NEAR_MISSES) if is_ours else job.max_mismatch
        recorder.expect(name, expected.reshape(tensors[name].shape), limits.rtol, atol, share, near_misses_only=is_ours)
    if differing:
        remarks.warn("cases.differs", names=", ".join(differing), case=fitted.case.name, doubts=conjoined(doubts))


def _limits(job: Job, fitted: Fitted, position: int, output: Operand) -> Limits:
    """The case's own are often for a later chip, so one that is tighter than the type's default is left aside."""
    stated, usual = fitted.material.limits, _usual(output) or np.inf
    own = stated.get(position) or stated.get(output.dtype) or stated.get("") or Limits()
    rtol, atol = (limit if limit and usual <= limit < 1 else None for limit in (own.rtol, own.atol))
    return Limits(rtol if job.rtol is None else job.rtol, atol if job.atol is None else job.atol, own.share)


def _usual(output: Operand) -> float:
    return DEFAULT_TOLERANCES.get(stored_type(output), 0.0)


def _rounded(values: NDArray[Any], output: Operand) -> NDArray[Any]:
    with np.errstate(all="ignore"):
        return values.reshape(-1).astype(numpy_type(output.dtype)).view(stored_type(output).numpy)


def _atol(expected: NDArray[Any], limits: Limits, output: Operand) -> float:
    if limits.atol is not None:
        return limits.atol
    usual, sizes = _usual(output), np.abs(expected.astype(np.float64))
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    return usual * min(1.0, _ATOL_IN_RTOLS * float(np.quantile(sizes, 0.9))) if sizes.size else usual


def _misses(got: NDArray[np.float64], expected: NDArray[Any], limits: Limits, output: Operand) -> int:
    rtol = _usual(output) if limits.rtol is None else limits.rtol
    with np.errstate(all="ignore"):
        return int((~np.isclose(got, expected.astype(np.float64), rtol, _atol(expected, limits, output), True)).sum())
