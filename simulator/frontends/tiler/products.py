"""Matrix products and convolutions on values."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from simulator.dtypes import DType
from simulator.errors import LoadError
from simulator.frontends.tiler.arithmetic import cast, fill, reduce
from simulator.frontends.tiler.graph import graph, own_tiles
from simulator.frontends.tiler.shaping import copied, padded, reshaped, trimmed, with_dense_rows
from simulator.frontends.tiler.stages.cube import CubeTile, Factor, Finish, Matmul, accumulator
from simulator.frontends.tiler.stages.images import Convolution, ConvTile
from simulator.frontends.tiler.stages.rows import RowIndex
from simulator.frontends.tiler.values import Value
from simulator.frontends.tiler.windows import Shape, Window, ceil_div, shape_text


def finishing(bias: Value | None, dtype: DType, columns: int, scale: float = 1.0, relu: bool = False) -> Finish:
    """For factors of `dtype`."""
    if bias is None:
        return Finish(None, scale, relu)
    if bias.shape[-1] != columns or max(bias.shape[:-1], default=1) > 1:
        raise LoadError(
            f"the bias is {shape_text(bias.shape)}, but the result has {columns} columns: give one for each"
        )
    with own_tiles():
        return Finish(with_dense_rows(cast(reshaped(bias, (columns,)), accumulator(dtype))).window, scale, relu)


def product(
    a: Value,
    b: Value,
    dtype: DType,
    blocks: CubeTile,
    finish: Finish,
    gathered: Sequence[RowIndex | None] = (None, None),
) -> Value:
    """[..., m, k] times [..., k, n]. A factor that is `gathered` comes row by row, straight from its table."""
    if a.shape[-1] != b.shape[-2]:
        sizes = f"{shape_text(a.shape)} has k = {a.shape[-1]}, but {shape_text(b.shape)} has k = {b.shape[-2]}"
        raise LoadError(f"after any transposing, {sizes}")
    try:
        batch = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    except ValueError:
        raise LoadError(f"the batch axes of {shape_text(a.shape)} and {shape_text(b.shape)} do not agree") from None
    names = [each.window.storage.title for each in (a, b)]
    sides = [(a, gathered[0]), (b.swapped(-1, -2), gathered[1])]
    loadable = [_loadable(value, None if blocks.split_k else rows) for value, rows in sides]
    a, b = (value.broadcast((*batch, *value.shape[-2:])) for value, _ in loadable)
    valid = (*map(min, a.valid[:-2], b.valid[:-2]), a.valid[-2], b.valid[-2])
    shape, depth = (*batch, a.shape[-2], b.shape[-2]), min(a.valid[-1], b.valid[-1])
    if depth == 0:
        return fill(dtype, shape, 0, valid)
    windows = [value.window.crop((*valid[:-2], value.valid[-2], depth)) for value in (a, b)]
    factors = [Factor(window, name, rows) for window, name, (_, rows) in zip(windows, names, loadable, strict=True)]
    if blocks.split_k and depth > blocks.k[1]:
        return _split_product(factors, dtype, shape, valid, blocks)
    result = graph().new(dtype, shape, valid)
    graph().add(Matmul(result.region, factors[0], factors[1], blocks, finish))
    return result


def _loadable(value: Value, rows: RowIndex | None) -> tuple[Value, RowIndex | None]:
    """[..., m or n, k] in an order that the cube can load."""
    window = value.window
    if window.has_dense_rows or (window.strides[-2] == 1 and value.dtype.size == 2):
        return value, rows
    with own_tiles():
        return copied(value), None


def _split_product(factors: list[Factor], dtype: DType, shape: Shape, valid: Shape, blocks: CubeTile) -> Value:
    """A partial product for each block of k, as one more batch axis, and then their sum."""
    depth, step = factors[0].window.shape[-1], blocks.k[1]
    parts = ceil_div(depth, step)
    partials = graph().new(accumulator(factors[0].window.dtype), (parts, *shape), (parts, *valid), mutable=True)
    partials.window.storage.name = f"{partials.window.storage.title.removesuffix('.tmp')}.partial"
    for first, count, size in ((0, depth // step, step), (depth // step, 1, depth % step)):
        if count * size:
            a, b = (replace(each, window=_blocks_of_k(each.window, first, count, step, size)) for each in factors)
            graph().add(Matmul(partials.region.along(0, first, count), a, b, blocks, Finish()))
    with own_tiles():
        return cast(reduce("add", partials, [0]), dtype).without_axes([0])


def _blocks_of_k(window: Window, first: int, count: int, step: int, size: int) -> Window:
    part = window.along(-1, first * step, size)
    return part._replace(shape=(count, *part.shape), strides=(step * part.strides[-1], *part.strides))


def convolved(
    image: Value, weights: Value, dtype: DType, geometry: Sequence[Shape], groups: int, tile: ConvTile, finish: Finish
) -> Value:
    """NCDHW by [outputs, inputs, d, h, w]. `geometry` has the strides, dilations, padding before and padding after.

    The cube wants channels last, so vector cores turn the operands first and the result afterwards.
    """
    strides, dilations, before, after = geometry
    with own_tiles():
        image = trimmed(image).permuted([0, 2, 3, 4, 1])
        room = tuple(int(size) for size in np.add(image.shape[1:4], before) + after)
        image = padded(image, (image.shape[0], *room, image.shape[4]), (0, *before, 0), 0)
        weights = copied(trimmed(weights).permuted([2, 3, 4, 0, 1]))
        reach = np.multiply(dilations, np.subtract(weights.shape[:3], 1)) + 1
        sizes = ((room - reach) // strides + 1).tolist()
        if min(sizes) < 1:
            raise LoadError(f"the filter spans {shape_text(reach)}, more than the padded image, {shape_text(room)}")
        result, inputs = graph().new(dtype, (image.shape[0], *sizes, weights.shape[3])), weights.shape[4]
        for role, value in (("image", image), ("weights", weights), ("sums", result)):
            value.window.storage.name = value.window.storage.title.replace(".tmp", f".{role}")
        outputs = weights.shape[3] // groups
        for group in range(groups):
            part = replace(finish, bias=finish.bias and finish.bias.along(0, group * outputs, outputs))
            target, taps = (
                result.window.along(4, group * outputs, outputs),
                weights.window.along(3, group * outputs, outputs),
            )
            source = image.window.along(4, group * inputs, inputs)
            graph().add(Convolution(target, source, taps, strides, dilations, tile, part))
        return copied(result.permuted([0, 4, 1, 2, 3]))
