"""How far an output's elements may lie from their expected values.

An element passes within `atol + rtol * abs(expected)`. An `atol` that nobody chose is at most the type's figure, and
shrinks with the expected values, so that zeros do not pass for small ones.
"""

from collections.abc import Sequence
from functools import cached_property
from math import gcd, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.dtypes import DType
from simulator.recording.tolerances import DEFAULT_TOLERANCES

Floats = NDArray[np.float64]

_EPSILON = {DType.float16: 2.0**-10, DType.bfloat16: 2.0**-7, DType.float32: 2.0**-23}
_LEAST_STEP = {DType.float16: 2.0**-24, DType.bfloat16: 2.0**-133, DType.float32: 2.0**-149}
_SLACK = 10  # small results often come from larger ones, whose rounding they inherit
_MASK = 1e4  # from here on, a value among small ones marks a masked position
_LONG_SUM = 8  # input elements for each output element
_SAMPLE, _ROW_SAMPLE, _FLAT_ROW = 1 << 14, 16, 256
_SCATTER = 2654435761  # a prime, by which samples step so that they fall in with no period of the data


class Tolerance:
    """`atol` is that of an element of typical size. `has_products` says that the cube has summed products."""

    def __init__(
        self,
        expected: NDArray[Any],
        dtype: DType,
        rtol: float | None = None,
        atol: float | None = None,
        inputs: Sequence[NDArray[Any]] = (),
        has_products: bool = False,
    ) -> None:
        self._expected, self._dtype, self._inputs, self._has_products = expected, dtype, inputs, has_products
        self._most = DEFAULT_TOLERANCES.get(dtype, 0.0)
        self.rtol = self._most if rtol is None else rtol
        self._share = max(_SLACK * self._most, min(self.rtol, 0.1))
        self._sample = _ordinary_sample(expected)
        self.typical = _typical(self._sample)
        self._follows_values = atol is None and dtype.is_float and self.typical > 0
        if self._follows_values:
            atol = float(self._limited(max(self._share * self.typical, self._noise)))
        self.atol = self._most if atol is None else atol

    @property
    def is_all_noise(self) -> bool:
        """Whether the expected values are only what rounding leaves of terms that cancel."""
        return self._dtype.is_float and 0 < np.abs(self._sample).max(initial=0) <= self._noise

    def allowed(self, flats: NDArray[np.intp], sizes: Floats) -> Floats:
        """The largest passing error of the elements whose expected values have these sizes."""
        if not self._follows_values:
            return self.atol + self.rtol * sizes
        of_rows = self._row_atols[flats // self._width] if self._rows > 1 else self.atol
        return self._limited(np.maximum(self._share * sizes, of_rows)) + self.rtol * sizes

    def near(self, allowed: Floats, sizes: Floats) -> Floats:
        """The largest error that rounding might explain, in elements that are `allowed` less."""
        scale = np.maximum(sizes, self.typical)
        if self._dtype.is_float:
            return allowed + np.minimum(_SLACK * (self.rtol * scale + allowed), 0.05 * scale)
        is_quantised = self._dtype.size <= 2 and self.typical >= _SLACK  # unlike a mask or an index
        return allowed + is_quantised

    def _limited(self, atol: Any) -> Any:
        return np.clip(atol, 2 * _LEAST_STEP[self._dtype], self._most)

    @cached_property
    def _noise(self) -> float:
        """What rounding leaves where terms cancel. It follows the size of the terms, not of the result."""
        sizes = [size for array in self._inputs if (size := _typical(_ordinary_sample(array)))]
        size, terms = min(sizes, default=0.0), max((each.size for each in self._inputs), default=0)
        terms //= max(self._expected.size, 1)
        noise = 1e-13 * size  # that of a reference in float64
        has_one_sign = self._sample.size >= _ROW_SAMPLE and abs(np.sign(self._sample).sum()) == self._sample.size
        if has_one_sign or not (self._has_products or terms >= _LONG_SUM):
            return noise
        epsilon = _EPSILON[DType.float32 if self._has_products else self._dtype]
        beside_results = 8 * _EPSILON[DType.float32] * float(np.abs(self._sample).max(initial=0))
        return max(noise, beside_results, 2 * epsilon * sqrt(terms) * size * (terms >= _LONG_SUM))

    @cached_property
    def _width(self) -> int:
        shape, size = self._expected.shape, self._expected.size
        width = shape[-1] if len(shape) > 1 and shape[-1] >= _ROW_SAMPLE else gcd(size, _FLAT_ROW)
        return width if width >= _ROW_SAMPLE else size

    @property
    def _rows(self) -> int:
        return self._expected.size // self._width

    @cached_property
    def _row_atols(self) -> Floats:
        """A large row has its own. So has a tiny one, if that row of an input is small too: else its values may be
        what is left of larger ones, as in the tail of `1 + tanh(x)`."""
        sizes = _row_sizes(self._expected, self._rows)
        from_small = np.zeros(self._rows, np.bool_)
        is_tiny = (sizes > 0) & (sizes < 4 * self.atol)
        for array in self._inputs if is_tiny.any() else ():
            if array.size == self._expected.size or (
                array.size and array.shape[:-1] == self._expected.shape[:-1] != ()
            ):
                from_small |= _row_sizes(array, self._rows) < _typical(_ordinary_sample(array)) / 16
        return np.where(is_tiny & from_small, self._share * sizes, np.maximum(self._share * sizes, self.atol))


def _scattered(count: int, length: int) -> NDArray[np.int64]:
    return np.arange(min(count, length), dtype=np.int64) * _SCATTER % max(length, 1)


def _ordinary_sample(array: NDArray[Any]) -> Floats:
    """Some of the values that tell a scale: no zeros and nothing infinite, and no masks if there are others."""
    flat = array.reshape(-1)
    with np.errstate(invalid="ignore"):
        sample = flat[_scattered(_SAMPLE, flat.size)].astype(np.float64)
        if flat.size > _SAMPLE and not ((sample != 0) & (np.abs(sample) < _MASK)).any():
            rare = flat[(flat != 0) & (np.abs(flat) < _MASK)]
            sample = np.append(sample, rare[_scattered(_SAMPLE, rare.size)].astype(np.float64))
    sample = sample[np.isfinite(sample) & (sample != 0)]
    unmasked = sample[np.abs(sample) < _MASK]
    return unmasked if unmasked.size else sample


def _typical(sample: Floats) -> float:
    """A size that nine in ten of the values stay within."""
    return float(np.sort(np.abs(sample))[(sample.size - 1) * 9 // 10]) if sample.size else 0.0


def _row_sizes(array: NDArray[Any], rows: int) -> Floats:
    """The second largest of a few values in each row, which one outlier does not move."""
    matrix = array.reshape(rows, -1)
    with np.errstate(all="ignore"):
        sizes = np.abs(matrix[:, _scattered(_ROW_SAMPLE, matrix.shape[1])].astype(np.float32))
    sizes[~(sizes < _MASK)] = 0
    sizes.sort(axis=1)
    return sizes[:, -min(2, sizes.shape[1])].astype(np.float64)
