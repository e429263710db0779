"""Matrix products: blocks come from global memory to L1, and from there in smaller ones to L0A and L0B."""

from dataclasses import dataclass
from math import prod

from simulator.chip import Buffer, Chip
from simulator.dtypes import DType
from simulator.errors import LoadError
from simulator.frontends.tiler import moves
from simulator.frontends.tiler.emitter import Emitter
from simulator.frontends.tiler.slots import Slot
from simulator.frontends.tiler.stages.base import Box, Cut, Stage
from simulator.frontends.tiler.stages.rows import RowIndex
from simulator.frontends.tiler.windows import Shape, Window, ceil_div, per_block, round_up
from simulator.layouts import FRACTAL_ROWS

_MAX_REPEATS, _MAX_PITCH = 255, 65535


@dataclass(frozen=True)
class CubeTile:
    """For each axis, its size in L0 and in L1."""

    m: tuple[int, int] = (128, 128)
    k: tuple[int, int] = (64, 256)
    n: tuple[int, int] = (128, 128)
    split_k: bool = False


@dataclass(frozen=True)
class Finish:
    """What happens to a result on its way out of L0C. The bias has the accumulator's type."""

    bias: Window | None = None
    scale: float = 1.0
    relu: bool = False


@dataclass(frozen=True)
class Factor:
    """A as [..., m, k], or B as [..., n, k]. `rows`, if given, picks the rows of `table`, which `window` stands for."""

    window: Window
    name: str
    rows: RowIndex | None = None

    @property
    def is_dense_along_k(self) -> bool:
        return self.window.has_dense_rows


def accumulator(dtype: DType) -> DType:
    return DType.float32 if dtype.is_float else DType.int32


class CubeStage(Stage):
    unit = "cube"
    is_regular = True
    finish: Finish

    def plan(self, chip: Chip) -> None:
        route = chip.route(Buffer.L0C, Buffer.GM)
        if route is None:
            raise LoadError(f"Ascend {chip.name} has no path from L0C to global memory, which a product needs")
        self.last_pipes, self.whole_axes = (route.pipe,), range(len(self.domain))
        while not self.fit(chip):
            if not self.shrink():
                super().plan(chip)

    def shrink(self) -> bool:
        """Makes its blocks smaller, if it can."""
        raise NotImplementedError

    def fractals(self, name: str, buffer: Buffer, dtype: DType, outer: int, inner: int) -> Slot:
        """For a matrix that is stored with its `inner` axis in strips of one block, or in L0C of 16 elements."""
        width = FRACTAL_ROWS if buffer is Buffer.L0C else per_block(dtype)
        counts = ceil_div(inner, width), ceil_div(outer, FRACTAL_ROWS)
        shape = (*(counts[::-1] if buffer is Buffer.L0A else counts), FRACTAL_ROWS, width)
        return Slot(f"{name}_{buffer.name.lower()}", dtype, shape, self.operation, buffer)

    def bias_slots(self, columns: int) -> list[Slot]:
        bias = self.finish.bias
        return [Slot(f"{bias.storage.title}_l1", bias.dtype, (columns,), self.operation, Buffer.L1)] if bias else []

    def load_bias(self, emitter: Emitter, slots: list[Slot], first: int, columns: int) -> Window | None:
        if self.finish.bias is None:
            return None
        local = emitter.use(slots[0]).crop([columns])
        moves.load(emitter, local, self.finish.bias.part([first], [columns]))
        return local

    def write_result(self, emitter: Emitter, target: Window, sums: Window, rows: int, bias: Window | None) -> None:
        """`rows` is how many the product had."""
        row_bytes = FRACTAL_ROWS * sums.dtype.size
        emitter.emit(
            "fixpipe",
            dst=target,
            src=sums,
            rows=target.shape[0],
            columns=target.shape[1],
            src_row_pitch=row_bytes,
            src_strip_pitch=round_up(rows, FRACTAL_ROWS) * row_bytes,
            dst_row_pitch=target.strides[0] * target.dtype.size,
            dst_strip_pitch=FRACTAL_ROWS * target.dtype.size,
            scale=DType.float32.to_bits(self.finish.scale),
            relu=self.finish.relu,
            **({"bias": bias} if bias else {}),
        )


def load_strips(emitter: Emitter, local: Window, matrix: Window, strip_rows: int) -> None:
    """From rows in global memory to NZ in L1."""
    (rows, columns), pitch = matrix.shape, matrix.strides[0]
    step = rows if pitch <= _MAX_PITCH else 1
    for row in range(0, rows, step):
        ends = {"dst": local.shifted(row * per_block(local.dtype)), "src": matrix.shifted(row * pitch)}
        pitches = {"src_row_pitch": pitch if step > 1 else 0, "dst_strip_blocks": strip_rows}
        emitter.emit("nd2nz", rows=step, columns=columns, **ends, **pitches)


def feed(emitter: Emitter, target: Window, source: Window, counts: Shape, steps: Shape, turned: bool = False) -> None:
    """Fills a dense grid of `counts` fractals in L0 from fractals that lie `steps` apart in L1."""
    size, dense = FRACTAL_ROWS * per_block(source.dtype), (counts[1], 1)
    inner = int(counts[1] >= counts[0])
    if steps == dense:
        counts, inner = (1, prod(counts)), 1
    for line in range(counts[1 - inner]):
        for done in range(0, counts[inner], _MAX_REPEATS):
            emitter.emit(
                "load2d",
                dst=target.shifted((line * dense[1 - inner] + done * dense[inner]) * size),
                src=source.shifted((line * steps[1 - inner] + done * steps[inner]) * size),
                repeat=min(counts[inner] - done, _MAX_REPEATS),
                src_stride=steps[inner],
                dst_gap=dense[inner] - 1,
                transpose=turned,
            )


class Matmul(CubeStage):
    """Only 16-bit factors may be dense along m or n, as only their fractals can be turned on the way to L0."""

    def __init__(self, target: Window, a: Factor, b: Factor, blocks: CubeTile, finish: Finish) -> None:
        self.reads = [window for each in (a, b) for window in (each.rows.windows if each.rows else [each.window])]
        self.reads += [finish.bias] if finish.bias else []
        self.writes, self.domain, self.finish = [target], target.shape, finish
        self.is_regular = a.rows is None and b.rows is None
        self._factors, self._depth = (a, b), a.window.shape[-1]
        units = FRACTAL_ROWS, FRACTAL_ROWS, max(FRACTAL_ROWS, per_block(a.window.dtype))
        pairs = list(zip((blocks.m, blocks.n, blocks.k), (*target.shape[-2:], self._depth), units, strict=True))
        self._units = units
        self._small = [round_up(min(pair[0], size), unit) for pair, size, unit in pairs]
        self._large = [min(pair[1], size) for pair, size, _ in pairs]

    def first_tile(self) -> Shape:
        """A tile is a block of L1 if that holds all of k, and so serves several of L0."""
        sizes = self._large[:2] if self._large[2] >= self._depth else map(min, self._small[:2], self._large[:2])
        return (*[1] * (len(self.domain) - 2), *sizes)

    def shrink(self) -> bool:
        sizes = self._large if max(self._large) > max(self._small) else self._small
        axis = sizes.index(max(sizes))
        if sizes[axis] <= self._units[axis]:
            return False
        sizes[axis] = round_up(sizes[axis] // 2, self._units[axis])
        self._large[axis] = min(self._large[axis], sizes[axis])
        return True

    def cuts(self) -> list[Cut]:
        batch = list(range(len(self.domain) - 2))
        own = [
            Cut(each.window, [*batch, len(batch) + side, -1])
            for side, each in enumerate(self._factors)
            if not each.rows
        ]
        return [Cut(self.writes[0], range(len(self.domain))), *own]

    def estimate_cycles(self) -> int:
        return 500 + sum(self.tile[-2:]) * self._depth // 32

    def slots(self) -> list[Slot]:
        self._in_l1, self._in_l0, dtype = [], [], self._factors[0].window.dtype
        for side, (factor, buffer) in enumerate(zip(self._factors, (Buffer.L0A, Buffer.L0B), strict=True)):
            sizes = self.tile[side - 2], self._large[2]
            self._in_l1.append(
                self.fractals(factor.name, Buffer.L1, dtype, *sizes[:: 1 if factor.is_dense_along_k else -1])
            )
            self._in_l1[-1].format = "FRACTAL_NZ"
            self._in_l0.append(self.fractals(factor.name, buffer, dtype, self._small[side], self._small[2]))
        self._sums = self.fractals(self.operation.label, Buffer.L0C, accumulator(dtype), *self._small[:2])
        self._bias = self.bias_slots(self.tile[-1])
        return [*self._in_l1, *self._in_l0, self._sums, *self._bias]

    def run(self, emitter: Emitter, box: Box) -> None:
        emitter.step(self.operation)
        target, (rows, columns) = self.writes[0].part(*box).at([0] * (len(box.start) - 2)), box.shape[-2:]
        bias = None
        for top in range(0, rows, self._small[0]):
            for left in range(0, columns, self._small[1]):
                shape = min(self._small[0], rows - top), min(self._small[1], columns - left)
                emitter.flip(Buffer.L0C)
                for first in range(0, self._depth, self._large[2]):
                    depth = min(self._large[2], self._depth - first)
                    if top == left == 0:
                        emitter.flip(Buffer.L1)
                        self._load_blocks(emitter, box, first, depth)
                    self._multiply(emitter, (top, left), shape, depth, accumulate=first > 0)
                bias = bias or self.load_bias(emitter, self._bias, box.start[-1], columns)
                sums = emitter.use(self._sums)
                self.write_result(emitter, target.part((top, left), shape), sums, shape[0], bias and bias.shifted(left))

    def _load_blocks(self, emitter: Emitter, box: Box, first: int, depth: int) -> None:
        for side, (factor, slot) in enumerate(zip(self._factors, self._in_l1, strict=True)):
            order = (0, 1) if factor.is_dense_along_k else (1, 0)
            start, shape = (box.start[side - 2], first), (box.shape[side - 2], depth)
            matrix, local = factor.window.at(box.start[:-2]), emitter.use(slot)
            strip_rows = slot.tile[1] * FRACTAL_ROWS
            if factor.rows is None:
                load_strips(emitter, local, matrix.part(start, shape).permuted(order), strip_rows)
                continue
            for row in range(shape[order[0]]):
                source = factor.rows.find(emitter, start[order[0]] + row)
                part = source.part((0, start[order[1]]), (1, shape[order[1]]))
                load_strips(emitter, local.shifted(row * per_block(local.dtype)), part, strip_rows)

    def _multiply(self, emitter: Emitter, corner: Shape, shape: Shape, depth: int, accumulate: bool) -> None:
        width = per_block(self._factors[0].window.dtype)
        for first in range(0, depth, self._small[2]):
            k = min(self._small[2], depth - first)
            emitter.flip(Buffer.L0A, Buffer.L0B)
            for side, (factor, slot) in enumerate(zip(self._factors, self._in_l1, strict=True)):
                steps = (1, slot.tile[1]) if factor.is_dense_along_k else (slot.tile[1], 1)
                fractal = corner[side] // FRACTAL_ROWS * steps[0] + first // width * steps[1]
                source = emitter.use(slot).shifted(fractal * FRACTAL_ROWS * width)
                counts, order = (ceil_div(shape[side], FRACTAL_ROWS), ceil_div(k, width)), 1 - 2 * side
                target = emitter.use(self._in_l0[side])
                feed(emitter, target, source, counts[::order], steps[::order], not factor.is_dense_along_k)
            a, b = map(emitter.use, self._in_l0)
            sizes = {"m": shape[0], "k": k, "n": shape[1]}
            emitter.emit("mmad", dst=emitter.use(self._sums), a=a, b=b, accumulate=accumulate or first > 0, **sizes)
