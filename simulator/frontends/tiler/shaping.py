"""Copying values: into place, into another order, or together."""

from collections.abc import Sequence
from math import prod

from simulator.errors import LoadError
from simulator.frontends.tiler.arithmetic import apply, fill
from simulator.frontends.tiler.graph import graph, own_tiles
from simulator.frontends.tiler.stages.chain import Link
from simulator.frontends.tiler.stages.small import Transposition
from simulator.frontends.tiler.values import Value, whole
from simulator.frontends.tiler.windows import Shape, Window, dense_strides, merge_axes, replaced, shape_text
from simulator.isa.moves import Atomic


def write(target: Window, source: Window, atomic: int = Atomic.NONE) -> None:
    """Both have the same shape."""
    if 0 in target.shape or (target == source and not atomic):
        return
    if target.storage is source.storage and target.overlaps(source):
        source = copied(whole(source)).window
    if not atomic and not source.has_dense_rows and target.has_dense_rows and not source.repeats:
        ends = (target, source)
        if graph().tile is None:
            shape, *strides = zip(*merge_axes(target.shape, [target.strides, source.strides]), strict=True)
            ends = (target._replace(shape=shape, strides=strides[0]), source._replace(shape=shape, strides=strides[1]))
        dense = [axis for axis, size in enumerate(ends[1].shape[:-1]) if size > 1 and ends[1].strides[axis] == 1]
        if dense:
            graph().add(Transposition(*ends, dense[0]))
            return
    graph().add(Link("move", target, (source,), atomic=atomic))


def copied(value: Value, *, mutable: bool = False) -> Value:
    result = graph().new(value.dtype, value.shape, value.valid, mutable=mutable)
    write(result.region, value.region)
    return result


def with_dense_rows(value: Value) -> Value:
    return value if value.region.has_dense_rows else copied(value)


def contiguous(value: Value) -> Value:
    axes = zip(value.shape, value.window.strides, dense_strides(value.shape), strict=True)
    return value if all(size == 1 or stride == dense for size, stride, dense in axes) else copied(value)


def reshaped(value: Value, shape: Shape, valid: Shape | None = None) -> Value:
    window = value.window.reshaped(shape) or copied(value).window.reshaped(shape)
    assert window
    return Value(window, shape if valid is None else valid)


def trimmed(value: Value) -> Value:
    """With its valid region as its shape."""
    return whole(value.region)


def regrown(value: Value, shape: Shape) -> Value:
    """A trimmed value with a static shape again."""
    if value.shape[1:] == shape[1:]:
        return value._replace(window=value.window.crop(shape))
    result = graph().new(value.dtype, shape, value.valid)
    write(result.region, value.region)
    return result


def concatenated(values: Sequence[Value], axis: int) -> Value:
    """The valid parts follow each other with no gap."""
    shape = replaced(values[0].shape, axis, sum(value.shape[axis] for value in values))
    others = tuple(map(min, zip(*(value.valid for value in values), strict=True)))
    valid = replaced(others, axis, sum(value.valid[axis] for value in values))
    result, start = graph().new(values[0].dtype, shape, valid, mutable=True), 0
    for value in values:
        size = value.valid[axis]
        write(result.region.along(axis, start, size), value.window.crop(replaced(valid, axis, size)))
        start += size
    return result


def padded(value: Value, shape: Shape, before: Sequence[int], number: float) -> Value:
    """The valid part, at an offset in a larger shape that is otherwise filled."""
    result = graph().new(value.dtype, shape, mutable=True)
    inner = result.window
    for axis, (start, size) in enumerate(zip(before, value.valid, strict=True)):
        for border in (inner.along(axis, 0, start), inner.along(axis, start + size, shape[axis] - start - size)):
            if 0 not in border.shape:
                write(border, fill(value.dtype, border.shape, number).window)
        inner = inner.along(axis, start, size)
    write(inner, value.region)
    return result


def accumulated(op: str, value: Value, axis: int) -> Value:
    """Running sums or products: each pass combines elements twice as far apart as the last."""
    size, distance = value.shape[axis], 1
    while distance < value.valid[axis]:
        later = apply(op, value.along(axis, distance, size - distance), value.along(axis, 0, size - distance))
        value, distance = concatenated([value.along(axis, 0, distance), later], axis), 2 * distance
    return value


def from_fractals(value: Value, order: Sequence[int]) -> Value:
    """A matrix from four trailing axes that `order` sorts as: fractal row, row in it, fractal column, column in it."""
    batch = value.rank - 4
    split = value.permuted([*range(batch), *(batch + axis for axis in order)])
    *leading, tall, rows, wide, columns = split.shape
    with own_tiles():
        return reshaped(copied(split), (*leading, tall * rows, wide * columns))


def to_nz(value: Value) -> Value:
    *leading, rows, columns = value.shape
    split, batch = reshaped(value, (*leading, rows // 16, 16, columns // 16, 16)), len(leading)
    with own_tiles():
        return copied(split.permuted([*range(batch), batch + 2, batch, batch + 1, batch + 3]))


def fitted_shape(old: Shape, asked: Sequence[int]) -> Shape:
    """A shape of as many elements, with any -1 worked out."""
    sizes, total = tuple(map(int, asked)), prod(old)
    if min(sizes, default=-2) < -1 or sizes.count(-1) > 1:
        raise LoadError(f"{shape_text(sizes)} is no shape: sizes are not negative, but for at most one -1")
    known = prod(size for size in sizes if size >= 0)
    if -1 in sizes and known and total % known == 0:
        return replaced(sizes, sizes.index(-1), total // known)
    if -1 in sizes or known != total:
        raise LoadError(f"{shape_text(old)} has {total:,} elements, which do not make {shape_text(sizes)}")
    return sizes
