"""More ways to feed the cube: rows turned into fractals, transposed squares, and constants."""

from collections.abc import Iterator

import numpy as np

from simulator.chip import Buffer, Pipe
from simulator.isa.definition import (
    BLOCK,
    FRACTAL,
    READ,
    WRITE,
    Bench,
    Fields,
    Op,
    Operand,
    ceil_div,
    touch_grid,
    touch_runs,
)
from simulator.isa.fractal_loads import transpose_tile
from simulator.isa.numbers import size_of, store_bits
from simulator.isa.sources import Copied, Padding, Scalar, Source, Target, Used, last_run
from simulator.isa.wording import byte_size, counted
from simulator.layouts import FRACTAL_ROWS, Layout
from simulator.native.marks import export, native
from simulator.native.primitives import at, copy_bytes, fill_bytes

_EXACT_MATRICES = 128  # beyond so many, an `nd2nz` declares the gaps between its matrices too


class Nd2Nz(Fields):
    """Cuts each row into blocks: block b of row r goes to `b * dst_strip_blocks + r * dst_row_blocks`.

    A row's last block is filled up with zeros. Pitches run from start to start; those of src are in elements.
    """

    dst: Operand
    src: Operand
    matrices: int
    rows: int
    columns: int
    src_row_pitch: int
    src_matrix_pitch: int
    dst_strip_blocks: int
    dst_row_blocks: int
    dst_matrix_pitch: int  # elements


class SquareLoad(Fields):
    """Transposes squares: 16 x 16 elements of 16 or 32 bits, 32 x 32 of 8 bits, or 64 x 64 of 4 bits.

    A square's fractals follow each other in src. `start` and `src_stride` count squares. In dst they are `fractal_gap`
    fractals apart, and the first ones of two repeats `dst_gap`.
    """

    dst: Operand
    src: Operand
    start: int
    repeat: int
    src_stride: int
    dst_gap: int
    fractal_gap: int
    descending: bool
    nibbles: bool  # two elements to a byte, the first in the low bits


class Fill(Fields):
    """Lengths and gaps are in blocks in L1, and in fractals in L0A and L0B."""

    dst: Operand
    repeat: int
    length: int
    gap: int
    value: int  # the element's bits


@export
def _nd2nz_regions(move: Nd2Nz, bench: Bench) -> None:
    size = size_of(move.src.dtype)
    strips, pitch = ceil_div(move.columns * size, BLOCK), move.dst_matrix_pitch * size
    row_pitch, strip_pitch = move.dst_row_blocks * BLOCK, move.dst_strip_blocks * BLOCK
    if move.matrices <= _EXACT_MATRICES:
        for matrix in range(move.matrices):
            touch_grid(bench, move.dst, WRITE, matrix * pitch, BLOCK, move.rows, row_pitch, strips, strip_pitch)
    elif move.rows:
        length = (move.rows - 1) * row_pitch + BLOCK
        touch_grid(bench, move.dst, WRITE, 0, length, strips, strip_pitch, move.matrices, pitch)
    row_pitch, pitch = move.src_row_pitch * size, move.src_matrix_pitch * size
    touch_grid(bench, move.src, READ, 0, move.columns * size, move.rows, row_pitch, move.matrices, pitch)


@export
def _nd2nz(move: Nd2Nz, bench: Bench) -> None:
    size, strip_pitch = size_of(move.src.dtype), move.dst_strip_blocks * BLOCK
    whole, rest = divmod(move.columns * size, BLOCK)
    for matrix in range(move.matrices):
        for row in range(move.rows):
            target = move.dst.pointer + matrix * move.dst_matrix_pitch * size + row * move.dst_row_blocks * BLOCK
            source = move.src.pointer + (matrix * move.src_matrix_pitch + row * move.src_row_pitch) * size
            for strip in range(whole):
                copy_bytes(target + strip * strip_pitch, source + strip * BLOCK, BLOCK)
            if rest:
                fill_bytes(target + whole * strip_pitch, 0, BLOCK)
                copy_bytes(target + whole * strip_pitch, source + whole * BLOCK, rest)


def _nd2nz_sources(move: Nd2Nz, target: Target) -> list[Source]:
    size = size_of(move.src.dtype)
    for matrix in reversed(range(move.matrices)):
        places = []
        for strip in range(ceil_div(move.columns * size, BLOCK)):
            offset = target.offset - matrix * move.dst_matrix_pitch * size - strip * move.dst_strip_blocks * BLOCK
            if found := last_run(offset, BLOCK, move.rows, move.dst_row_blocks * BLOCK):
                places.append((found[0], strip * BLOCK + found[1]))
        if places:
            row, byte = max(places)
            start = (matrix * move.src_matrix_pitch + row * move.src_row_pitch) * size
            return [Copied("src", start + byte) if byte < move.columns * size else Padding()]
    return []


def _nd2nz_layouts(move: Nd2Nz) -> dict[str, Layout]:
    c0 = BLOCK // size_of(move.src.dtype)
    if move.matrices != 1 or move.dst_row_blocks != 1 or move.dst_strip_blocks % FRACTAL_ROWS:
        return {}
    return {"dst": Layout("NZ", (move.dst_strip_blocks, ceil_div(move.columns, c0) * c0), c0)}


def _explain_nd2nz(move: Nd2Nz) -> str:
    extent = "a {rows} × {columns} matrix" if move.matrices == 1 else "{matrices} matrices of {rows} × {columns}"
    return f"Copies {extent} from {{src}} to {{dst}}, cutting the rows into the 32-byte strips of the NZ layout."


@native
def _square_fractals(load: SquareLoad) -> int:
    size = size_of(load.src.dtype)
    return 4 if load.nibbles else 1 if size == 2 else 2


@native
def _square_start(load: SquareLoad, repeat: int) -> int:
    square = load.start + repeat * (-load.src_stride if load.descending else load.src_stride)
    return square * _square_fractals(load) * FRACTAL


@export
def _square_regions(load: SquareLoad, bench: Bench) -> None:
    count, start = _square_fractals(load), _square_start(load, 0)
    inner, outer = (load.fractal_gap + 1) * FRACTAL, (load.dst_gap + 1) * FRACTAL
    touch_grid(bench, load.dst, WRITE, 0, FRACTAL, count, inner, load.repeat, outer)
    touch_grid(bench, load.src, READ, start, count * FRACTAL, load.repeat, _square_start(load, 1) - start, 1, 0)


@native
def _turn_fractal(target: int, square: int, part: int, load: SquareLoad) -> None:
    """One fractal of a transposed square. Those of 32-bit elements lie side by side; the others, one below another."""
    if load.nibbles:
        for row in range(16):
            given, shift = at(square + (16 * part + row) // 2, np.uint8), row % 2 * 4
            for pair in range(BLOCK):
                low, high = given[2 * pair * BLOCK] >> shift & 15, given[(2 * pair + 1) * BLOCK] >> shift & 15
                at(target, np.uint8)[row * BLOCK + pair] = low | high << 4
    elif size_of(load.src.dtype) == 1:
        for row in range(16):
            for column in range(BLOCK):
                at(target, np.uint8)[row * BLOCK + column] = at(square, np.uint8)[column * BLOCK + 16 * part + row]
    else:
        for row in range(16):
            for column in range(8):
                index = row // 8 * 128 + (8 * part + column) * 8 + row % 8
                at(target, np.uint32)[row * 8 + column] = at(square, np.uint32)[index]


@export
def _load_squares(load: SquareLoad, bench: Bench) -> None:
    for repeat in range(load.repeat):
        target = load.dst.pointer + repeat * (load.dst_gap + 1) * FRACTAL
        square = load.src.pointer + _square_start(load, repeat)
        if _square_fractals(load) == 1:
            transpose_tile(target, square, bench)
        else:
            for part in range(_square_fractals(load)):
                _turn_fractal(target + part * (load.fractal_gap + 1) * FRACTAL, square, part, load)


def _square_sources(load: SquareLoad, target: Target) -> list[Source]:
    count, size = _square_fractals(load), size_of(load.src.dtype)
    for repeat in reversed(range(load.repeat)):
        offset = target.offset - repeat * (load.dst_gap + 1) * FRACTAL
        if found := last_run(offset, FRACTAL, count, (load.fractal_gap + 1) * FRACTAL):
            part, (row, within), start = found[0], divmod(found[1], BLOCK), _square_start(load, repeat)
            if load.nibbles:
                return [Used("src", start + (2 * within + np.arange(2 * target.size)) * BLOCK + (16 * part + row) // 2)]
            column, byte = divmod(within, size)
            if size == 4:
                start += row // 8 * FRACTAL + (8 * part + column) * BLOCK + row % 8 * 4
            else:
                start += column * BLOCK + (16 * part + row) * size
            if target.size > size:
                return [Used("src", start + BLOCK * np.arange(target.size // size))]
            return [Copied("src", start + byte)]
    return []


def _explain_squares(load: SquareLoad) -> str:
    side = 64 if load.nibbles else 32 if size_of(load.src.dtype) == 1 else 16
    return f"Loads {counted(load.repeat, 'square')} of {side} × {side} from {{src}} into {{dst}}, transposing each."


@export
def _fill_regions(fill: Fill, bench: Bench) -> None:
    unit = bench.op.variant
    touch_runs(bench, fill.dst, WRITE, fill.length * unit, fill.repeat, (fill.length + fill.gap) * unit)


@export
def _fill(fill: Fill, bench: Bench) -> None:
    unit, size = bench.op.variant, size_of(fill.dst.dtype)
    for index in range(BLOCK // size):
        store_bits(bench.scratch + index * size, size, fill.value)
    for repeat in range(fill.repeat):
        for block in range(fill.length * unit // BLOCK):
            target = fill.dst.pointer + repeat * (fill.length + fill.gap) * unit + block * BLOCK
            copy_bytes(target, bench.scratch, BLOCK)


@export
def _fill_cost(fill: Fill, bench: Bench) -> int:
    return ceil_div(fill.repeat * fill.length * bench.op.variant, 256)


def _fill_sources(fill: Fill, target: Target) -> Iterator[Source]:
    yield Scalar("value", fill.dst.dtype)


def _fill_op(name: str, pipe: Pipe, unit: int, homes: tuple[Buffer, ...]) -> Op:
    return Op(
        name,
        Fill,
        _fill_regions,
        _fill,
        "{dst} ← constant",
        lambda fill: f"Fills {byte_size(fill.repeat * fill.length * unit)} of {{dst}} with one value.",
        pipe=pipe,
        cost=_fill_cost,
        limits=dict.fromkeys(("repeat", "length", "gap"), (0, 32767)),
        defaults={"repeat": 1},
        homes={"dst": homes},
        sources=_fill_sources,
        variant=unit,
    )


OPS = [
    Op(
        "nd2nz",
        Nd2Nz,
        _nd2nz_regions,
        _nd2nz,
        "{dst} ← NZ({src})",
        _explain_nd2nz,
        pipe=None,
        limits={"matrices": (0, 4095), "src_row_pitch": (0, 65535)}
        | dict.fromkeys(("rows", "dst_strip_blocks", "dst_row_blocks"), (0, 16384))
        | dict.fromkeys(("columns", "src_matrix_pitch", "dst_matrix_pitch"), (0, 65535)),
        defaults={"matrices": 1, "dst_row_blocks": 1},
        homes={"dst": (Buffer.L1, Buffer.UB), "src": (Buffer.GM,)},
        layouts=_nd2nz_layouts,
        sources=_nd2nz_sources,
    ),
    Op(
        "load2d_transpose",
        SquareLoad,
        _square_regions,
        _load_squares,
        "{dst} ← {src}ᵀ",
        _explain_squares,
        pipe=None,
        limits={"repeat": (0, 255)} | dict.fromkeys(("start", "src_stride", "dst_gap", "fractal_gap"), (0, 65535)),
        defaults={"repeat": 1, "src_stride": 1},
        homes={"dst": (Buffer.L0A, Buffer.L0B), "src": (Buffer.L1,)},
        sources=_square_sources,
    ),
    _fill_op("fill_l1", Pipe.MTE2, BLOCK, (Buffer.L1,)),
    _fill_op("fill_l0", Pipe.MTE1, FRACTAL, (Buffer.L0A, Buffer.L0B)),
]
