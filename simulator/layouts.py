"""Fractal layouts: where each element of a logical matrix or image is stored."""

from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

LAYOUT_NAMES = ("ND", "NZ", "zZ", "nZ", "NC1HWC0", "FRACTAL_Z")
FRACTAL_ROWS = 16


@dataclass(frozen=True)
class Layout:
    """A logical `shape`, padded to whole fractals, and its storage order.

    NZ, zZ, nZ and FRACTAL_Z are (..., rows, columns); FRACTAL_Z is the K x N weight matrix, stored as nZ.
    NC1HWC0 is (N, C, H, W). `c0` is the number of elements that are stored side by side.
    """

    name: str
    shape: tuple[int, ...]
    c0: int = 16

    def __post_init__(self) -> None:
        if self.name == "ND":
            return
        if self.name == "NC1HWC0":
            whole = len(self.shape) == 4 and self.shape[1] % self.c0 == 0
        else:
            whole = len(self.shape) >= 2 and not any(np.remainder(self.shape[-2:], self.fractal))
        if self.name not in LAYOUT_NAMES or not whole:
            raise ValueError(f"{' × '.join(map(str, self.shape))} is not a whole number of {self.name} fractals")

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def fractal(self) -> tuple[int, int]:
        """The rows and columns of one fractal of a matrix."""
        return (self.c0, FRACTAL_ROWS) if self.name in ("nZ", "FRACTAL_Z") else (FRACTAL_ROWS, self.c0)

    def to_logical(self, stored: NDArray[Any]) -> NDArray[Any]:
        """The first `size` stored elements, in logical order and shape."""
        split, order = self._axes()
        physical = stored.reshape(-1)[: self.size].reshape([split[axis] for axis in order])
        return physical.transpose(np.argsort(order)).reshape(self.shape)

    def to_stored(self, logical: NDArray[Any]) -> NDArray[Any]:
        split, order = self._axes()
        return logical.reshape(split).transpose(order).reshape(-1)

    def offset_of(self, index: tuple[Any, ...]) -> Any:
        """The element offset of a logical index. Takes integers or arrays."""
        split, order = self._axes()
        parts = np.unravel_index(np.ravel_multi_index(index, self.shape), split)
        return np.ravel_multi_index([parts[axis] for axis in order], [split[axis] for axis in order])

    def index_of(self, offset: Any) -> tuple[Any, ...]:
        """The logical index of an element offset. Takes an integer or an array."""
        split, order = self._axes()
        parts = np.unravel_index(offset, [split[axis] for axis in order])
        return np.unravel_index(np.ravel_multi_index([parts[at] for at in np.argsort(order)], split), self.shape)

    def _axes(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The logical shape with its fractal axes split in two, and those axes in storage order."""
        if self.name == "ND":
            return (self.size,), (0,)
        if self.name == "NC1HWC0":
            batch, channels, height, width = self.shape
            return (batch, channels // self.c0, self.c0, height * width), (0, 1, 3, 2)
        *batches, rows, columns = self.shape
        height, width = self.fractal
        split = (prod(batches), rows // height, height, columns // width, width)
        return split, {"NZ": (0, 3, 1, 2, 4), "zZ": (0, 1, 3, 2, 4)}.get(self.name, (0, 1, 3, 4, 2))


def layout_of_shape(name: str, stored_shape: tuple[int, ...]) -> Layout | None:
    """The layout that a tensor with this physical shape has, if it can be a `name` tensor."""
    name = {"FRACTAL_NZ": "NZ", "zN": "NZ"}.get(name, name)
    if name == "NC1HWC0" and len(stored_shape) in (4, 5):
        batch, c1, height, width, c0 = (1, *stored_shape)[-5:]
        return Layout(name, (batch, c1 * c0, height, width), c0)
    if name not in ("NZ", "zZ", "nZ", "FRACTAL_Z") or len(stored_shape) < 3:
        return None
    if len(stored_shape) == 3 or stored_shape[-2] != FRACTAL_ROWS:  # [outer][rows][c0], the two inner axes merged
        *batches, outer, rows, c0 = stored_shape
        inner, ragged = divmod(rows, FRACTAL_ROWS)
        if ragged:
            return None
    else:
        *batches, outer, inner, _, c0 = stored_shape
    if name == "NZ":
        return Layout(name, (*batches, inner * FRACTAL_ROWS, outer * c0), c0)
    if name == "zZ":
        return Layout(name, (*batches, outer * FRACTAL_ROWS, inner * c0), c0)
    return Layout(name, (prod(batches) * outer * c0, inner * FRACTAL_ROWS), c0)
