"""An output against its expected values."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.dtypes import DType
from simulator.layouts import Layout, layout_of_shape
from simulator.recording.recording import Recording
from simulator.recording.records import Expectation

_TOLERANCES = {DType.float16: 1e-3, DType.bfloat16: 8e-3, DType.float32: 1e-4}
_CHUNK = 1 << 18  # elements compared at once, which bounds the memory used


class Comparison:
    """Arrays are flat, in the order of storage. `worst` is the element that is furthest off, if any is wrong."""

    def __init__(self, recording: Recording, expectation: Expectation) -> None:
        self.tensor = tensor = recording.arguments("outputs")[expectation.name]
        self.got = tensor.view(recording.image(tensor.memory, recording.final_memory)).reshape(-1)
        self.expected = recording.expected[expectation.name].reshape(-1)
        default = _TOLERANCES.get(tensor.dtype, 0.0)
        self.rtol, self.atol = (default if given is None else given for given in (expectation.rtol, expectation.atol))
        self.wrong, self.worst, worst_error = np.zeros(self.got.size, np.bool_), 0, 0.0
        for start in range(0, self.got.size, _CHUNK):
            part = slice(start, start + _CHUNK)
            if not _same_bytes(self.got[part], self.expected[part]):
                errors = self.errors(part)
                self.wrong[part] = errors > 0
                if errors.max() > worst_error:
                    self.worst, worst_error = start + int(errors.argmax()), float(errors.max())
        self.count = int(np.count_nonzero(self.wrong)) if worst_error else 0
        self.fails = self.count > expectation.max_mismatch * self.got.size

    @cached_property
    def layout(self) -> Layout:
        return layout_of_shape(self.tensor.format, self.tensor.shape) or Layout("ND", self.tensor.shape)

    def errors(self, which: Any) -> NDArray[np.float64]:
        """For a slice or an array of elements: 0 where one passes, else its distance. NaN matches NaN."""
        got, expected = self.got[which], self.expected[which]
        with np.errstate(all="ignore"):
            mine, theirs = got.astype(np.float64), expected.astype(np.float64)
            if got.dtype.kind in "iu" and expected.dtype.kind in "iu" and not (self.rtol or self.atol):
                return np.where(got == expected, 0, np.maximum(np.abs(mine - theirs), 1))
            passes = np.isclose(mine, theirs, self.rtol, self.atol, equal_nan=True)
            return np.where(passes, 0, np.nan_to_num(np.abs(mine - theirs), nan=np.finfo(np.float64).max))

    def element_name(self, flat: int) -> str:
        return f"{self.tensor.name}[{', '.join(map(str, np.unravel_index(flat, self.tensor.shape)))}]"


def number(value: Any) -> str:
    return str(value) if isinstance(value, int | np.integer) else f"{float(value):.6g}"


def _same_bytes(got: NDArray[Any], expected: NDArray[Any]) -> bool:
    return got.dtype == expected.dtype and np.array_equal(got.view(np.uint8), expected.view(np.uint8))
