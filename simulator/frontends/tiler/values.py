"""Tensors as operations see them, and the views that cost no instruction."""

from collections.abc import Sequence
from typing import NamedTuple

from simulator.dtypes import DType
from simulator.frontends.tiler.windows import Shape, Window, pick, replaced


class Value(NamedTuple):
    """`window` has the static shape. Only the leading `valid` elements along each axis are read or written."""

    window: Window
    valid: Shape

    @property
    def dtype(self) -> DType:
        return self.window.dtype

    @property
    def shape(self) -> Shape:
        return self.window.shape

    @property
    def rank(self) -> int:
        return len(self.valid)

    @property
    def region(self) -> Window:
        return self.window.crop(self.valid)

    def view(self, start: Sequence[int], shape: Sequence[int]) -> "Value":
        valid = (min(max(have - first, 0), size) for have, first, size in zip(self.valid, start, shape, strict=True))
        return Value(self.window.part(start, shape), tuple(valid))

    def along(self, axis: int, start: int, size: int, step: int = 1) -> "Value":
        valid = min(max(-((start - self.valid[axis]) // step), 0), size)
        return Value(self.window.along(axis, start, size, step), replaced(self.valid, axis, valid))

    def permuted(self, axes: Sequence[int]) -> "Value":
        return Value(self.window.permuted(axes), pick(self.valid, axes))

    def swapped(self, first: int, second: int) -> "Value":
        axes = list(range(self.rank))
        axes[first], axes[second] = axes[second], axes[first]
        return self.permuted(axes)

    def with_unit_axis(self, axis: int) -> "Value":
        """A new axis of size 1, before `axis`."""
        window = self.window
        shape, strides, valid = ((*old[:axis], 1, *old[axis:]) for old in (window.shape, window.strides, self.valid))
        return Value(window._replace(shape=shape, strides=strides), valid)

    def without_axes(self, axes: Sequence[int]) -> "Value":
        """Drops axes of size 1, leaving at least one axis."""
        kept = self.permuted([axis for axis in range(self.rank) if axis not in axes] or [0])
        return kept if all(pick(self.valid, axes)) else Value(kept.window, replaced(kept.valid, 0, 0))

    def broadcast(self, shape: Shape) -> "Value":
        extra = len(shape) - self.rank
        axes = zip(self.shape, self.valid, shape[extra:], strict=True)
        valid = (size * min(have, 1) if own == 1 else have for own, have, size in axes)
        return Value(self.window.broadcast(shape), (*shape[:extra], *valid))


def whole(window: Window) -> Value:
    return Value(window, window.shape)
