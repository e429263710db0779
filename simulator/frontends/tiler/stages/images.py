"""Convolution and pooling: each tile of the output reads the window of the image that covers it."""

from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np

from simulator.chip import Buffer
from simulator.frontends.tiler import moves, vector
from simulator.frontends.tiler.emitter import Emitter
from simulator.frontends.tiler.slots import Slot
from simulator.frontends.tiler.stages.base import Box, Stage
from simulator.frontends.tiler.stages.cube import CubeStage, Finish, accumulator, feed, load_strips
from simulator.frontends.tiler.windows import Shape, Window, ceil_div, per_block, round_up
from simulator.layouts import FRACTAL_ROWS

_MAX_WINDOWS = 2048  # of one tile


@dataclass(frozen=True)
class ConvTile:
    rows: int = 8
    columns: int = 16
    outputs: int = 64  # channels
    inputs: int = 64


def _reach(count: int, stride: int, taps: int, dilation: int = 1) -> int:
    """How much of an axis `count` windows cover."""
    return (count - 1) * stride + (taps - 1) * dilation + 1


class Convolution(CubeStage):
    """The image is [n, d, h, w, c] with its padding, the weights are [kd, kh, kw, outputs, c], and so is the target.

    Each tap is one product, of the tile's windows, unrolled by load3d, with that tap's weights.
    """

    def __init__(
        self,
        target: Window,
        image: Window,
        weights: Window,
        strides: Shape,
        dilations: Shape,
        tile: ConvTile,
        finish: Finish,
    ) -> None:
        self.reads = [image, weights, *([finish.bias] if finish.bias else [])]
        self.writes, self.domain, self.finish = [target], target.shape, finish
        self._strides, self._dilations, self._taps = strides, dilations, weights.shape[:3]
        asked = tile.rows, tile.columns, tile.outputs, tile.inputs
        self._sizes = list(map(min, asked, (*target.shape[2:], image.shape[-1])))
        while prod(self._sizes[:2]) > _MAX_WINDOWS:
            self.shrink()

    def first_tile(self) -> Shape:
        return (1, 1, *self._sizes[:3])

    def shrink(self) -> bool:
        weights = [FRACTAL_ROWS * self._sizes[0], *self._sizes[1:]]
        axis = weights.index(max(weights))
        if weights[axis] <= FRACTAL_ROWS:
            return False
        self._sizes[axis] = ceil_div(self._sizes[axis], 2)
        return True

    def estimate_cycles(self) -> int:
        return 300 * prod(self._taps) * ceil_div(self.reads[0].shape[-1], self._sizes[3])

    def _covered(self, tile: Shape) -> Shape:
        return tuple(map(_reach, tile[2:4], self._strides[1:], self._taps[1:], self._dilations[1:]))

    def slots(self) -> list[Slot]:
        image, weights = (window.storage.title for window in self.reads[:2])
        dtype, windows, (outputs, inputs) = self.reads[0].dtype, prod(self.tile[2:4]), self._sizes[2:]
        shape = ceil_div(inputs, per_block(dtype)), *self._covered(self.tile), per_block(dtype)
        self._image = Slot(f"{image}_l1", dtype, shape, self.operation, Buffer.L1, format="NC1HWC0")
        self._weights = self.fractals(weights, Buffer.L1, dtype, prod(self._taps[1:]) * round_up(outputs, 16), inputs)
        self._a = self.fractals(image, Buffer.L0A, dtype, windows, inputs)
        self._b = self.fractals(weights, Buffer.L0B, dtype, outputs, inputs)
        self._sums = self.fractals(self.operation.label, Buffer.L0C, accumulator(dtype), windows, outputs)
        self._bias = self.bias_slots(outputs)
        return [self._image, self._weights, self._a, self._b, self._sums, *self._bias]

    def run(self, emitter: Emitter, box: Box) -> None:
        emitter.step(self.operation)
        emitter.flip(Buffer.L0C)
        channels, (rows, columns, outputs) = self.reads[0].shape[-1], box.shape[2:]
        for layer, first in product(range(self._taps[0]), range(0, channels, self._sizes[3])):
            inputs = min(self._sizes[3], channels - first)
            self._load(emitter, box, layer, first, inputs)
            for tap in range(prod(self._taps[1:])):
                self._multiply(emitter, box, tap, inputs, accumulate=bool(layer or first or tap))
        bias, sums = self.load_bias(emitter, self._bias, box.start[4], outputs), emitter.use(self._sums)
        target = self.writes[0].part(*box).at((0, 0))
        whole = target.reshaped((rows * columns, outputs))
        for row, part in enumerate([whole] if whole else [target.at([row]) for row in range(rows)]):
            self.write_result(emitter, part, sums.shifted(row * columns * FRACTAL_ROWS), rows * columns, bias)

    def _load(self, emitter: Emitter, box: Box, layer: int, first: int, inputs: int) -> None:
        emitter.flip(Buffer.L1)
        (height, width), (batch, *corner, output) = self._covered(box.shape), box.start
        depth, top, left = (at * stride for at, stride in zip(corner, self._strides, strict=True))
        image = self.reads[0].at((batch, depth + layer * self._dilations[0]))
        pixels, unit = image.part((top, left, first), (height, width, inputs)), per_block(image.dtype)
        whole = pixels.reshaped((height * width, inputs))
        for row, part in enumerate([whole] if whole else [pixels.at([row]) for row in range(height)]):
            load_strips(emitter, emitter.use(self._image).shifted(row * width * unit), part, height * width)
        for tap, index in enumerate(product(*map(range, self._taps[1:]))):
            weights = self.reads[1].at((layer, *index)).part((output, first), (box.shape[4], inputs))
            local = emitter.use(self._weights).shifted(tap * round_up(self._sizes[2], FRACTAL_ROWS) * unit)
            load_strips(emitter, local, weights, self._weights.tile[1] * FRACTAL_ROWS)

    def _multiply(self, emitter: Emitter, box: Box, tap: int, inputs: int, accumulate: bool) -> None:
        emitter.flip(Buffer.L0A, Buffer.L0B)
        a, b, image = map(emitter.use, (self._a, self._b, self._image))
        unit, (height, width), windows = per_block(a.dtype), self._covered(box.shape), prod(box.shape[2:4])
        strips, outputs = ceil_div(inputs, unit), box.shape[4]
        geometry = {"height": height, "width": width, "filter_height": self._taps[1], "filter_width": self._taps[2]}
        geometry |= dict(zip(("stride_y", "stride_x"), self._strides[1:], strict=True))
        geometry |= dict(zip(("dilation_y", "dilation_x"), self._dilations[1:], strict=True))
        geometry |= dict(zip(("tap_y", "tap_x"), divmod(tap, self._taps[2]), strict=True))
        geometry |= {"jump": strips, "repeat_mode": 1, "repeat": ceil_div(windows, FRACTAL_ROWS)}
        for strip in range(strips):
            source = image.shifted(strip * height * width * unit)
            emitter.emit("load3d", dst=a.shifted(strip * FRACTAL_ROWS * unit), src=source, **geometry)
        weights = emitter.use(self._weights).shifted(tap * round_up(self._sizes[2], FRACTAL_ROWS) * unit)
        feed(emitter, b, weights, (strips, ceil_div(outputs, FRACTAL_ROWS)), (self._weights.tile[1], 1))
        emitter.emit(
            "mmad", dst=emitter.use(self._sums), a=a, b=b, m=windows, k=inputs, n=outputs, accumulate=accumulate
        )


class MaxPool(Stage):
    """On NC1HWC0. `before` is the padding above and to the left."""

    whole_axes = (4,)

    def __init__(self, target: Window, image: Window, pool: Shape, strides: Shape, before: Shape) -> None:
        self.reads, self.writes, self.domain = [image], [target], target.shape
        self._pool, self._strides, self._before = pool, strides, before

    def first_tile(self) -> Shape:
        asked = (*(self.asked_tile or ()), *self.domain[2:4])[:2]
        return (1, 1, *map(min, asked, self.domain[2:4]), self.domain[4])

    def slots(self) -> list[Slot]:
        image, target = self.reads[0], self.writes[0]
        covered = (*map(_reach, self.tile[2:4], self._strides, self._pool), self.tile[4])
        self._image = Slot(f"{image.storage.title}_ub", image.dtype, covered, self.operation)
        self._result = Slot(f"{target.storage.title}_ub", image.dtype, self.tile[2:], self.operation)
        return [self._image, self._result]

    def run(self, emitter: Emitter, box: Box) -> None:
        emitter.step(self.operation)
        emitter.flip(Buffer.UB)
        local, result = emitter.use(self._image), emitter.use(self._result).crop(box.shape[2:])
        self._load(emitter, box, local)
        (rows, columns), (down, across) = box.shape[2:4], self._strides
        first, *others = (
            local.along(0, y, rows, down).along(1, x, columns, across) for y, x in product(*map(range, self._pool))
        )
        for position, tap in enumerate(others):
            vector.lanewise(emitter, "max", result, result if position else first, tap)
        if not others:
            vector.lanewise(emitter, "move", result, first)
        moves.store(emitter, self.writes[0].part(*box).at((0, 0)), result)

    def _load(self, emitter: Emitter, box: Box, local: Window) -> None:
        image = self.reads[0].at(box.start[:2])
        corner = np.multiply(box.start[2:4], self._strides) - self._before
        covered = list(map(_reach, box.shape[2:4], self._strides, self._pool))
        start = np.maximum(corner, 0)
        inside = (np.minimum(corner + covered, image.shape[:2]) - start).tolist()
        if inside != covered:
            lowest = -np.inf if image.dtype.is_float else np.iinfo(image.dtype.numpy).min
            vector.lanewise(emitter, "dup", local, scalar=image.dtype.to_bits(lowest))
        if min(inside) > 0:
            shape = (*inside, image.shape[2])
            near = local.part((*(start - corner).tolist(), 0), shape)
            moves.load(emitter, near, image.part((*start.tolist(), 0), shape))
