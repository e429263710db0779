"""The vendor's helpers for shapes."""

from collections.abc import Sequence
from itertools import zip_longest
from math import prod
from typing import Any

from simulator.errors import LoadError

__all__ = ["axis_check", "broadcast_shapes", "get_shape_size", "produce_shapes", "scalar2tensor_one", "shape_to_list"]


def shape_to_list(shape: Sequence[Any]) -> list[Any]:
    return [getattr(length, "value", length) for length in shape]


def scalar2tensor_one(shape: Sequence[int]) -> Sequence[int]:
    return shape or [1]


def get_shape_size(shape: Sequence[int]) -> int:
    return prod(shape)


def broadcast_shapes(shape1: Sequence[int], shape2: Sequence[int], *_: Any, **__: Any) -> tuple[list[int], ...]:
    """Both shapes at one rank, and the shape of their result."""
    pairs = list(zip_longest(shape_to_list(shape1)[::-1], shape_to_list(shape2)[::-1], fillvalue=1))[::-1]
    if any(left != right and 1 not in (left, right) for left, right in pairs):
        raise LoadError(f"the shapes {list(shape1)} and {list(shape2)} cannot be broadcast together")
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs], [max(pair) for pair in pairs]


def axis_check(shape_len: int, axis: int | Sequence[int]) -> int | list[int]:
    """Counts negative axes from the end."""
    axes = [axis] if isinstance(axis, int) else list(axis)
    if not all(-shape_len <= each < shape_len for each in axes):
        raise LoadError(f"axis {axis} is outside a shape of {shape_len} axes")
    return axis % shape_len if isinstance(axis, int) else sorted({each % shape_len for each in axes})


produce_shapes = broadcast_shapes
