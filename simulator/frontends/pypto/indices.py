"""Operations that take or give indices."""

from typing import Any

from simulator.dtypes import DType
from simulator.errors import LoadError
from simulator.frontends.pypto.running import running
from simulator.frontends.pypto.tensors import Tensor, axis_of, like, operand, public, result, value_of
from simulator.frontends.tiler import indexing, ordering
from simulator.frontends.tiler.arithmetic import apply, as_value, cast, positions
from simulator.frontends.tiler.graph import own_tiles
from simulator.frontends.tiler.stages.sorting import GROUP
from simulator.frontends.tiler.values import Value
from simulator.frontends.tiler.windows import shape_text
from simulator.isa.moves import Atomic

__all__ = [
    *("argsort", "gather", "index_add", "index_add_", "index_put_", "index_select", "mrgsort", "scatter", "scatter_"),
    *("scatter_update", "sort32", "topk"),
]

_REDUCTIONS = {None: None, "add": "add", "multiply": "mul"}


def indices_of(index: Tensor) -> Value:
    if value_of(index).dtype.is_float:
        raise LoadError(f"indices must be integers, not {index.dtype.name}")
    return index.value


def _within(index: Tensor, table: Value, axis: int) -> Value:
    sizes = zip(indices_of(index).shape, table.shape, strict=False)
    if index.dim != table.rank or any(own > size for other, (own, size) in enumerate(sizes) if other != axis):
        raise LoadError(
            f"the indices, {shape_text(index.value.shape)}, must fit {shape_text(table.shape)} on the other axes"
        )
    return index.value


@public
def gather(input: Tensor, dim: int, index: Tensor) -> Tensor:
    axis = axis_of(dim, value_of(input).rank)
    return like(input, indexing.gathered(input.value, axis, _within(index, input.value, axis)))


@public
def scatter(input: Tensor, dim: int, index: Tensor, src: Any, *, reduce: str | None = None) -> Tensor:
    if reduce not in _REDUCTIONS:
        raise LoadError(f"reduce must be None, 'add' or 'multiply', not {reduce!r}")
    axis = axis_of(dim, value_of(input).rank)
    indices, values = (
        _within(index, input.value, axis),
        cast(as_value(operand(src), input.value.dtype), input.value.dtype),
    )
    if not isinstance(src, Tensor):
        values = values.broadcast(indices.shape)
    elif src.dim != index.dim or any(own < size for own, size in zip(values.shape, indices.shape, strict=True)):
        raise LoadError(
            f"the source, {shape_text(values.shape)}, is smaller than the indices, {shape_text(indices.shape)}"
        )
    return like(input, indexing.scattered(input.value, axis, indices, values, _REDUCTIONS[reduce]))


@public
def scatter_(input: Tensor, dim: int, index: Tensor, src: Any, *, reduce: str | None = None) -> Tensor:
    input.move(scatter(input, dim, index, src, reduce=reduce))
    return input


@public
def index_select(input: Tensor, dim: int, index: Tensor) -> Tensor:
    return like(input, indexing.selected(value_of(input), axis_of(dim, input.dim), indices_of(index)))


def _put_rows(input: Tensor, order: list[int], axes: int, indices: Value, values: Value, atomic: int) -> Tensor:
    if values.dtype is not value_of(input).dtype:
        raise LoadError(f"{input.name} is {input.dtype.name}, but the values are {values.dtype.name}")
    indexing.put_rows(input.writable().permuted(order), axes, indices, values, atomic)
    input.note_write()
    running().shared.read.add(input.value.window.storage)  # the rows that it leaves alone are part of its result
    return input


@public
def scatter_update(input: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
    """In place: into the rows of a matrix, or the slots of a [blocks, slots, heads, size] cache."""
    if dim != -2 or value_of(input).rank not in (2, 4) or value_of(src).shape[-1] != input.value.shape[-1]:
        raise LoadError(
            f"it takes dim=-2, and tensors of 2 or 4 axes with equal rows: not {input.type_text} and {src.type_text}"
        )
    return _put_rows(input, list(range(input.dim)), input.dim // 2, indices_of(index), src.value, Atomic.NONE)


@public
def index_add_(input: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: Any = 1) -> Tensor:
    axis = axis_of(dim, value_of(input).rank)
    if value_of(source).rank != input.dim:
        raise LoadError(f"the source, {source.type_text}, must have as many axes as {input.type_text}")
    order = [axis, *(other for other in range(input.dim) if other != axis)]
    values = source.value if alpha == 1 else apply("mul", source.value, operand(alpha))
    return _put_rows(input, order, 1, indices_of(index), values.permuted(order), Atomic.ADD)


@public
def index_add(input: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: Any = 1) -> Tensor:
    copy = like(input, value_of(input))
    copy.in_place = False
    return like(input, index_add_(copy, dim, index, source, alpha=alpha).value)


@public
def index_put_(input: Tensor, indices: tuple[Tensor, ...], values: Tensor, accumulate: bool = False) -> None:
    if not 1 <= len(indices) <= value_of(input).rank:
        raise LoadError(f"it takes 1 to {input.dim} tensors of indices, not {len(indices)}")
    with own_tiles():
        flat = cast(indices_of(indices[0]), DType.int64)
        for size, index in zip(input.value.shape[1:], indices[1:], strict=False):
            flat = apply("add", apply("mul", flat, size), cast(indices_of(index), DType.int64))
    _put_rows(
        input, list(range(input.dim)), len(indices), flat, value_of(values), Atomic.ADD if accumulate else Atomic.NONE
    )


@public
def topk(
    input: Tensor, k: int, dim: int | None = None, largest: bool = True, algo: Any = None
) -> tuple[Tensor, Tensor]:
    value = value_of(input)
    if dim is not None and axis_of(dim, value.rank) != value.rank - 1:
        raise LoadError("it works only on the last axis")
    if not 1 <= k <= value.shape[-1]:
        raise LoadError(f"k must be from 1 to the {value.shape[-1]} elements of a row, not {k}")
    values, indices = ordering.leading(value, int(k), largest)
    return result(values), result(indices)


@public
def argsort(input: Tensor, dim: int | None = None, descending: bool = False) -> Tensor:
    axis = axis_of(-1 if dim is None else dim, value_of(input).rank)
    _, indices = ordering.leading(input.value.swapped(axis, -1), input.value.shape[axis], descending)
    return result(indices.swapped(axis, -1))


@public
def sort32(input: Tensor, index: int | None = None) -> Tensor:
    with own_tiles():
        labels = apply("add", positions(value_of(input).shape[-1]), int(index or 0))
    return result(ordering.sorted_runs(input.value, labels, GROUP))


def records_of(input: Tensor) -> Value:
    if value_of(input).dtype is not DType.float32 or input.value.shape[-1] % 2:
        raise LoadError(f"it takes DT_FP32 rows of (value, index) pairs, not {input.type_text}")
    return input.value


@public
def mrgsort(input: Tensor, mergesize: int) -> Tensor:
    if mergesize < 1:
        raise LoadError(f"the sorted runs must have at least one pair, not {mergesize}")
    return result(ordering.merged(records_of(input), int(mergesize)))
