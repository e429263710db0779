"""Outputs against their expected values."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.dtypes import DType
from simulator.findings import Finding
from simulator.recording.recording import Recording
from simulator.recording.records import Expectation, Tensor

_TOLERANCES = {DType.float16: 1e-3, DType.bfloat16: 8e-3, DType.float32: 1e-4}
_CHUNK = 1 << 18  # elements compared at once, which bounds the memory used


def mismatch_findings(recording: Recording) -> Iterator[Finding]:
    outputs = recording.arguments("outputs")
    for expectation in recording.catalog.expectations:
        tensor = outputs[expectation.name]
        got = tensor.view(recording.image(tensor.memory, recording.final_memory)).reshape(-1)
        finding = _compare(recording, tensor, got, recording.expected[expectation.name].reshape(-1), expectation)
        if finding:
            yield finding


def _compare(
    recording: Recording, tensor: Tensor, got: NDArray[Any], expected: NDArray[Any], expectation: Expectation
) -> Finding | None:
    default = _TOLERANCES.get(tensor.dtype, 0.0)
    rtol, atol = (default if given is None else given for given in (expectation.rtol, expectation.atol))
    wrong_count, worst, worst_error = 0, 0, -1.0
    for start in range(0, got.size, _CHUNK):
        errors = _errors(got[start : start + _CHUNK], expected[start : start + _CHUNK], rtol, atol)
        if errors is not None:
            wrong_count += int(np.count_nonzero(errors))
            if errors.max() > worst_error:
                worst, worst_error = start + int(errors.argmax()), float(errors.max())
    if wrong_count <= expectation.max_mismatch * got.size:
        return None
    index = ", ".join(str(position) for position in np.unravel_index(worst, tensor.shape))
    step = _last_writer(recording, tensor, worst)
    within = f" (rtol {rtol:g}, atol {atol:g})" if rtol or atol else ""
    message = (
        f"{wrong_count:,} of {got.size:,} elements of {tensor.name} differ from the expected values{within}. "
        f"The worst is {tensor.name}[{index}]: {_number(got[worst])}, not {_number(expected[worst])}. "
        + ("Nothing writes that element." if step is None else "This line wrote it last.")
    )
    where = tensor.where if step is None else recording.catalog.sites[recording.rows["site"][step]].stack[0]
    core = None if step is None else int(recording.rows["core"][step])
    file, line = (where.file, where.line) if where else (None, None)
    return Finding("mismatch", "error", message, file, line, core, step)


def _errors(got: NDArray[Any], expected: NDArray[Any], rtol: float, atol: float) -> NDArray[np.float64] | None:
    """0 where an element passes, else its distance. NaN matches NaN. None if the two are plainly the same."""
    if got.dtype == expected.dtype and np.array_equal(got.view(np.uint8), expected.view(np.uint8)):
        return None
    with np.errstate(all="ignore"):
        mine, theirs = got.astype(np.float64), expected.astype(np.float64)
        if got.dtype.kind in "iu" and expected.dtype.kind in "iu" and not (rtol or atol):
            return np.where(got == expected, 0, np.maximum(np.abs(mine - theirs), 1))
        passes = np.isclose(mine, theirs, rtol, atol, equal_nan=True)
        return np.where(passes, 0, np.nan_to_num(np.abs(mine - theirs), nan=np.finfo(np.float64).max))


def _last_writer(recording: Recording, tensor: Tensor, element: int) -> int | None:
    writes = recording.tables["writes"]
    writes = writes[(writes["memory"] == tensor.memory) & (writes["core"] >= 0)]
    distance = tensor.address + element * tensor.dtype.size - writes["start"]
    run = np.minimum(distance // np.maximum(writes["stride"], 1), writes["count"] - 1)
    steps = writes["order"][(distance >= 0) & (distance - run * writes["stride"] < writes["length"])] // 2
    return int(steps[-1]) if steps.size and steps[-1] < recording.steps else None


def _number(value: Any) -> str:
    return str(value) if value.dtype.kind in "iu" else f"{float(value):.6g}"
