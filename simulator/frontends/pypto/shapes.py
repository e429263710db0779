"""Making tensors, and rearranging them."""

import math
from collections.abc import Sequence
from typing import Any

from simulator.dtypes import DType
from simulator.errors import LoadError
from simulator.frontends.pypto.enums import DataType, stored_as
from simulator.frontends.pypto.tensors import (
    Tensor,
    axis_of,
    like,
    operand,
    public,
    result,
    sizes_of,
    tiled,
    valid_within,
    value_of,
)
from simulator.frontends.pypto.tiles import check_vector_tile
from simulator.frontends.tiler import ordering, shaping
from simulator.frontends.tiler.arithmetic import apply, cast, choose, fill, positions
from simulator.frontends.tiler.graph import own_tiles
from simulator.frontends.tiler.values import Value
from simulator.frontends.tiler.windows import replaced, shape_text
from simulator.isa.selection import Relation

__all__ = [
    *("arange", "clone", "concat", "deinterleave", "expand_clone", "fillpad", "full", "interleave", "one_hot", "ones"),
    *("pad", "permute", "reshape", "transpose", "tril", "triu", "unsqueeze", "zeros"),
]


@tiled
def full(size: Any, fill_value: Any, dtype: Any, *, valid_shape: Any = None) -> Tensor:
    shape, number = sizes_of(size), operand(fill_value)
    if isinstance(number, Value):
        raise LoadError("the value must be a number: to repeat a tensor, use expand_clone")
    return result(fill(stored_as(dtype), shape, number, valid_within(valid_shape, shape)), dtype)


@public
def zeros(*size: Any, dtype: Any = None) -> Tensor:
    return full(size[0] if isinstance(size[0], list | tuple) else size, 0, dtype or DataType.DT_FP32)


@public
def ones(*size: Any, dtype: Any = None) -> Tensor:
    return full(size[0] if isinstance(size[0], list | tuple) else size, 1, dtype or DataType.DT_FP32)


@public
def fill_(input: Tensor, other: Any) -> Tensor:
    input.move(full(input.value.shape, other, input.dtype))
    return input


@public
def arange(*args: float) -> Tensor:
    if not 1 <= len(args) <= 3:
        raise LoadError("it takes (end), (start, end) or (start, end, step)")
    start, end, step = (0, *args, 1) if len(args) == 1 else (*args, 1)[:3]
    if step == 0 or (end - start) * step <= 0:
        raise LoadError(f"steps of {step} do not lead from {start} to {end}")
    whole = DType.int32 if max(abs(start), abs(end)) < 1 << 31 else DType.int64
    dtype = DType.float32 if any(isinstance(each, float) for each in args) else whole
    value = positions(math.ceil(float(end - start) / float(step)), dtype)
    with own_tiles():
        value = value if step == 1 else apply("mul", value, step)
        return result(apply("add", value, start) if start else value)


@public
def one_hot(input: Tensor, num_classes: int) -> Tensor:
    classes = positions(sizes_of([num_classes], "num_classes")[0], DType.int64)
    labels = cast(value_of(input).with_unit_axis(input.dim), DType.int64)
    return result(choose(labels, Relation.EQ, classes, 1, 0))


@public
def clone(input: Tensor) -> Tensor:
    check_vector_tile([value_of(input)], copies=True)
    return like(input, shaping.copied(input.value))


@public
def reshape(input: Tensor, shape: Sequence[int], *, valid_shape: Any = None, inplace: bool = False) -> Tensor:
    value = value_of(input)
    if inplace and valid_shape:
        raise LoadError("inplace=True takes no valid_shape")
    if input.dynamic_axes and not inplace:
        raise LoadError(f"{input.name} has a dynamic axis: reshape a view of it, or pass inplace=True")
    if any(size == -1 and not getattr(size, "terms", None) for size in valid_shape or ()):
        raise LoadError("valid_shape cannot hold -1")
    sizes = shaping.fitted_shape(value.shape, shape)
    if inplace and value.window.reshaped(sizes) is None:
        raise LoadError(f"{input.name} is a view with gaps, so it cannot be reshaped in place")
    valid = valid_within(valid_shape, sizes)
    if value.valid != value.shape and not inplace:
        if math.prod(valid) == math.prod(value.valid) > 0:  # the valid elements are all that is reshaped
            return like(input, shaping.regrown(shaping.reshaped(shaping.trimmed(value), valid), sizes))
        if value.window.storage.shape != value.shape:  # what lies beyond a partial view is not its to read
            value = shaping.copied(value)
    made = like(input, shaping.reshaped(value, sizes, valid))
    if inplace:
        made.is_argument = input.is_argument
        made.dynamic_axes = [axis for axis, size in enumerate(shape) if getattr(size, "terms", None)]
    return made


@public
def unsqueeze(input: Tensor, dim: int) -> Tensor:
    return like(input, value_of(input).with_unit_axis(axis_of(dim, input.dim + 1)))


@public
def permute(input: Tensor, dims: Sequence[int]) -> Tensor:
    axes = [axis_of(each, value_of(input).rank) for each in dims]
    if sorted(axes) != list(range(input.dim)):
        raise LoadError(f"{list(dims)} must name each of the {input.dim} axes once")
    return like(input, shaping.copied(input.value.permuted(axes)))


@public
def transpose(input: Tensor, dim0: int, dim1: int) -> Tensor:
    return like(input, shaping.copied(value_of(input).swapped(axis_of(dim0, input.dim), axis_of(dim1, input.dim))))


@public
def concat(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    values = [value_of(each) for each in tensors]
    if not values:
        raise LoadError("the list of tensors is empty")
    axis = axis_of(dim, values[0].rank)
    if len({(value.dtype, value.rank, value.shape[:axis], value.shape[axis + 1 :]) for value in values}) > 1:
        listed = ", ".join(each.type_text for each in tensors)
        raise LoadError(f"the tensors must have one dtype, and differ in shape only on axis {dim}: they are {listed}")
    return like(tensors[0], shaping.concatenated(values, axis))


@tiled
def expand_clone(input: Tensor, shape: Sequence[int], *, valid_shape: Any = None) -> Tensor:
    value, sizes = value_of(input), sizes_of(shape)
    if len(sizes) < value.rank or any(
        own not in (1, size) for own, size in zip(value.shape[::-1], sizes[::-1], strict=False)
    ):
        raise LoadError(f"{shape_text(value.shape)} does not expand to {shape_text(sizes)}: only axes of size 1 grow")
    grown = value.broadcast(sizes)
    return like(
        input, shaping.copied(grown._replace(valid=tuple(map(min, grown.valid, valid_within(valid_shape, sizes)))))
    )


def _padded(x: Tensor, padding: Sequence[int], mode: str, value: Any) -> Tensor:
    number, amounts = operand(value), sizes_of(padding, "the padding")
    if mode != "constant" or isinstance(number, Value):
        raise LoadError(f"only mode='constant' with a number is supported, not {mode!r}")
    if len(amounts) % 2 or len(amounts) > 2 * x.dim:
        raise LoadError(f"the padding is pairs of (before, after), last axis first, not {list(amounts)}")
    before, after = ((*amounts[side::2], *[0] * x.dim)[: x.dim][::-1] for side in (0, 1))
    shape = tuple(map(sum, zip(x.value.shape, before, after, strict=True)))
    return like(x, shaping.padded(x.value, shape, before, number))


@public
def pad(x: Tensor, padding: Sequence[int], mode: str = "constant", value: Any = 0) -> Tensor:
    value_of(x)
    return _padded(x, padding, mode, value)


@public
def fillpad(x: Tensor, mode: str = "constant", value: Any = 0) -> Tensor:
    """Makes the whole shape valid."""
    value_of(x)
    return _padded(x, [], mode, value)


def _triangle(input: Tensor, diagonal: int, kept: Relation) -> Tensor:
    value = value_of(input)
    if value.rank < 2:
        raise LoadError(f"it takes matrices, not {shape_text(value.shape)}")
    rows, columns = (positions(value.shape[-1 - back], DType.float32, back) for back in (1, 0))
    with own_tiles():
        return like(input, choose(columns, kept, apply("add", rows, int(diagonal)), value, 0))


@public
def triu(input: Tensor, diagonal: int = 0) -> Tensor:
    return _triangle(input, diagonal, Relation.GE)


@public
def tril(input: Tensor, diagonal: int = 0) -> Tensor:
    return _triangle(input, diagonal, Relation.LE)


@public
def triu_(input: Tensor, diagonal: int = 0) -> Tensor:
    input.move(triu(input, diagonal))
    return input


@public
def tril_(input: Tensor, diagonal: int = 0) -> Tensor:
    input.move(tril(input, diagonal))
    return input


@public
def interleave(input: Tensor, other: Tensor) -> tuple[Tensor, Tensor]:
    """The two halves of the rows that alternate between the two."""
    last, width = value_of(input).rank - 1, input.value.shape[-1]
    with own_tiles():
        pairs = concat([unsqueeze(input, -1), unsqueeze(other, -1)], -1).value
    rows = shaping.reshaped(
        pairs, replaced(input.value.shape, -1, 2 * width), replaced(pairs.valid[:-1], -1, 2 * width)
    )
    return like(input, rows.along(last, 0, width)), like(input, rows.along(last, width, width))


@public
def deinterleave(input: Tensor, other: Tensor | None = None) -> tuple[Tensor, Tensor]:
    rows = value_of(input if other is None else concat([input, other], -1))
    return like(input, ordering.alternate(rows, odd=False)), like(input, ordering.alternate(rows, odd=True))
