"""A formula over a grid of up to three axes, or folded along its rows: what high-level library calls are made of."""

import math
from collections.abc import Iterator
from enum import IntEnum
from typing import Annotated, Any

import numpy as np

from simulator.dtypes import DType
from simulator.isa.definition import (
    ABSENT,
    READ,
    WRITE,
    Bench,
    Fields,
    Op,
    Operand,
    ceil_div,
    elements,
    legal,
    touch_grid,
    touch_runs,
    words_of,
)
from simulator.isa.formula_steps import Arithmetic, add_pairwise, evaluate_in_steps, pairwise_total, step
from simulator.isa.formulas import CYCLES, DEFINITIONS, Formula, evaluate, whole
from simulator.isa.numbers import convert, from_float, is_float, load_bits, size_of, store_bits, to_float, wrap
from simulator.isa.sorting import Word
from simulator.isa.sources import Constant, Copied, Scalar, Source, Target, Used
from simulator.isa.wording import counted
from simulator.native.marks import export, native
from simulator.native.primitives import address_of, at, fill_bytes
from simulator.native.structs import Table

SOURCES = "abcde"
AXES = 3
MAX_ELEMENTS = 1 << 20  # more than any buffer holds
_SOURCE_COUNT = len(SOURCES)
_COPY = Formula["COPY"]


class Fold(IntEnum):
    NONE = 0
    RUNNING_SUM = 1  # each element gets the sum of its row so far
    SUM = 2  # this and those below give one value for a row
    PRODUCT = 3
    MAX = 4
    MIN = 5


class Grid(Fields):
    """Rows of groups of columns. Each operand has a step in elements along each of these axes; 0 repeats an element.

    A fold to one value writes it, times `factor`, to `copies` elements from the start of dst's row.
    """

    dst: Operand
    src: Annotated[Table[Operand], _SOURCE_COUNT]  # one that is absent is its `constant`: bits of its dtype
    scratch: Operand  # the vendor's routine leaves junk here
    formula: int
    fold: int
    rows: int
    groups: int
    columns: int
    dst_step: Annotated[Table[Word], AXES]
    src_step: Annotated[Table[Word], _SOURCE_COUNT * AXES]
    constant: Annotated[Table[Word], _SOURCE_COUNT]
    factor: int  # the bits of a float32
    copies: int
    scratch_bytes: int
    further_scratch: int  # how many more runs of `scratch_bytes` there are, `scratch_pitch` bytes apart
    scratch_pitch: int
    precision: int  # the dtype to which each step rounds; with 0 there is one rounding, from float64
    estimates: int  # with a precision: divides by way of the reciprocal's estimate
    cycles: int  # its share of the cost of the vendor's routine; with 0 it is guessed from the formula


_WORDS = words_of(Grid)
_ROWS_WORD = _WORDS["rows"]


@native
def _steps(grid: Grid, source: int) -> Table[Word]:
    return at(address_of(grid.src_step) + 8 * AXES * source, Word)


@native
def _touch_axes(grid: Grid, bench: Bench, operand: Operand, access: int, steps: Table[Word]) -> None:
    """A region has two strides, so the axis that spans least becomes its run, with any gaps that it has."""
    size = size_of(operand.dtype)
    row, group, column = (grid.rows, steps[0].value), (grid.groups, steps[1].value), (grid.columns, steps[2].value)
    if _gaps(row) < _gaps(group):
        row, group = group, row
    if _gaps(group) < _gaps(column):
        group, column = column, group
    length = ((column[0] - 1) * column[1] + 1) * size
    touch_grid(bench, operand, access, 0, length, group[0], group[1] * size, row[0], row[1] * size)


@native
def _gaps(axis: Any) -> int:
    """Least for an axis of adjoining elements, then for one that stays in place."""
    return (axis[0] - 1) * axis[1] if axis[1] != 1 else -1


@export
def _regions(grid: Grid, bench: Bench) -> None:
    if grid.groups * grid.columns == 0:
        return
    grid.rows = legal(bench, _ROWS_WORD, grid.rows, 0, MAX_ELEMENTS // (grid.groups * grid.columns))
    if grid.rows == 0:
        return
    if grid.fold >= Fold.SUM:
        size = size_of(grid.dst.dtype)
        touch_grid(bench, grid.dst, WRITE, 0, grid.copies * size, grid.rows, grid.dst_step[0].value * size, 1, 0)
    else:
        _touch_axes(grid, bench, grid.dst, WRITE, grid.dst_step)
    for source in range(_SOURCE_COUNT):
        _touch_axes(grid, bench, grid.src[source], READ, _steps(grid, source))
    touch_runs(bench, grid.scratch, WRITE, grid.scratch_bytes, 1 + grid.further_scratch, grid.scratch_pitch)


@native
def _address(operand: Operand, steps: Table[Word], row: int, group: int, column: int) -> int:
    index = row * steps[0].value + group * steps[1].value + column * steps[2].value
    return operand.pointer + index * size_of(operand.dtype)


@native
def _number(bits: int, dtype: int) -> float:
    return np.float64(to_float(bits, dtype)) if is_float(dtype) else np.float64(wrap(bits, dtype))


@native
def _bits(value: float, dtype: int, bench: Bench) -> int:
    if is_float(dtype):
        return from_float(value, dtype, bench.saturates)
    return convert(whole(value), DType.int64, dtype, 0, 1.0, False)


@native
def _fold(fold: int, total: float, value: float) -> float:
    if fold == Fold.PRODUCT:
        return total * value
    if fold >= Fold.MAX:
        return total if total != total or (total >= value if fold == Fold.MAX else total <= value) else value
    return total + value if fold == Fold.SUM else np.float64(np.float32(total + value))


@export
def _execute(grid: Grid, bench: Bench) -> None:
    dst, size, fold, values = grid.dst, size_of(grid.dst.dtype), grid.fold, at(bench.scratch, np.float64)
    if dst.tensor == ABSENT:
        return
    for run in range(0 if grid.scratch.tensor == ABSENT else 1 + grid.further_scratch):
        fill_bytes(grid.scratch.pointer + run * grid.scratch_pitch, 0xFF, grid.scratch_bytes)
    how, sums = at(bench.scratch + 64, Arithmetic), at(bench.scratch + 128, np.float64)
    how.dtype = DType.float16 if grid.precision == DType.float16 else DType.float32
    how.saturates, how.estimates = bench.saturates, grid.estimates
    is_pairwise = grid.precision != 0 and fold == Fold.SUM
    keeps_bits = grid.formula == _COPY and fold == Fold.NONE and grid.src[0].dtype == dst.dtype
    used = 1
    for source in range(_SOURCE_COUNT):
        values[source] = _number(grid.constant[source].value, grid.src[source].dtype)
        used = used if grid.src[source].tensor == ABSENT else source + 1
    for row in range(grid.rows):
        total = math.nan
        for group in range(grid.groups):
            for column in range(grid.columns):
                bits = grid.constant[0].value
                for source in range(used):
                    src = grid.src[source]
                    if src.tensor != ABSENT:
                        bits = load_bits(_address(src, _steps(grid, source), row, group, column), size_of(src.dtype))
                        values[source] = _number(bits, src.dtype)
                if grid.precision:
                    value = evaluate_in_steps(grid.formula, values, column, how)
                else:
                    value = evaluate(grid.formula, values[0], values[1], values[2], values[3], values[4], column)
                if is_pairwise:
                    add_pairwise(sums, group * grid.columns + column, step(value, how), how)
                    continue
                total = _fold(fold, total, value) if fold != Fold.NONE and group + column else value
                total = step(total, how) if grid.precision and fold == Fold.PRODUCT else total
                if fold < Fold.SUM:
                    bits = bits if keeps_bits and used == 1 else _bits(total, dst.dtype, bench)
                    store_bits(_address(dst, grid.dst_step, row, group, column), size, bits)
        if fold >= Fold.SUM:
            factor = _number(grid.factor, DType.float32)
            if is_pairwise:
                total, factor = pairwise_total(sums, grid.groups * grid.columns, how), step(factor, how)
            bits = _bits(total * factor, dst.dtype, bench)
            for copy in range(grid.copies):
                store_bits(_address(dst, grid.dst_step, row, 0, 0) + copy * size, size, bits)


@export
def _cost(grid: Grid, bench: Bench) -> int:
    """A pass takes 64 elements at a time; one that folds a row also needs a reduction at the row's end."""
    if grid.cycles:
        return grid.cycles
    passes = ceil_div(grid.rows * grid.groups * grid.columns, 64) * CYCLES[grid.formula]
    if grid.fold == Fold.NONE:
        return passes
    return passes + grid.rows * (ceil_div(grid.groups * grid.columns, 64) + bench.op.cycles_32)


def _word(grid: Grid, name: str) -> int:
    return int(grid.storage.view(np.int64).ravel()[_WORDS[name]])


def _named_sources(grid: Grid) -> Iterator[tuple[int, str]]:
    text = DEFINITIONS[Formula(grid.formula).name].text
    return ((source, letter) for source, letter in enumerate(SOURCES) if f"{{{letter}}}" in text)


def _is_constant(grid: Grid, source: int) -> bool:
    return _word(grid, f"src{source}.tensor") == ABSENT


def _constant_dtype(grid: Grid, source: int) -> DType:
    return DType(_word(grid, f"src{source}.dtype") or DType.int64)


def _expression(grid: Grid) -> str:
    def name(source: int) -> str:
        if _is_constant(grid, source):
            return f"{_constant_dtype(grid, source).from_bits(_word(grid, f'constant{source}')):.6g}"
        return f"{{src{source}}}"

    names = {letter: name(source) for source, letter in _named_sources(grid)}
    text = DEFINITIONS[Formula(grid.formula).name].text.format_map(names)
    if grid.fold == Fold.NONE:
        return text
    factor = DType.float32.from_bits(grid.factor) if grid.fold >= Fold.SUM else 1
    return f"{Fold(grid.fold).name.lower()}({text})" + (f" × {factor:.6g}" if factor != 1 else "")


def _explanation(grid: Grid) -> str:
    length = counted(grid.groups * grid.columns, "element")
    extent = length if grid.rows == 1 else f"{counted(grid.rows, 'row')} of {length}"
    return f"Sets {{dst}} to {_expression(grid)}, {'along' if grid.fold else 'over'} {extent}."


def _indices(grid: Grid, prefix: str, first: int) -> Any:
    """The element of an operand at each point of the grid."""
    axes = np.ix_(*map(np.arange, (grid.rows, grid.groups, grid.columns)))
    return sum(axis * _word(grid, f"{prefix}{first + number}") for number, axis in enumerate(axes))


def _points(grid: Grid, index: int) -> Any:
    """The points of the grid that made an element of dst, as an index; None if there are none."""
    if grid.fold >= Fold.SUM:
        within = index - np.arange(grid.rows) * _word(grid, "dst_step0")
        rows = np.flatnonzero((within >= 0) & (within < grid.copies))
        return (rows[-1], slice(None)) if len(rows) else None
    writers = np.flatnonzero(_indices(grid, "dst_step", 0) == index)
    if not len(writers):
        return None
    row, last = divmod(writers[-1], grid.groups * grid.columns)
    return row, slice(0 if grid.fold else last, last + 1)


def _sources(grid: Grid, target: Target) -> Iterator[Source]:
    if target.operand == "scratch":
        yield Constant()
        return
    points = _points(grid, target.index)
    for source, _ in _named_sources(grid) if points else ():
        dtype = _constant_dtype(grid, source)
        if _is_constant(grid, source):
            yield Scalar(f"constant{source}", dtype)
            continue
        offsets = _indices(grid, "src_step", AXES * source).reshape(grid.rows, -1)[points] * dtype.size
        if grid.formula == _COPY and not grid.fold and dtype == grid.dst.dtype:
            yield Copied("src0", int(offsets[0]))
        else:
            yield Used(f"src{source}", np.unique(offsets))


_EXTENTS = [name for name in _WORDS if "_step" in name]
_EXTENTS += ["rows", "groups", "columns", "copies", "scratch_bytes", "scratch_pitch"]
_LIMITS = {"formula": (0, len(Formula) - 1), "fold": (0, max(Fold)), "further_scratch": (0, 15), "cycles": (0, 1 << 30)}
OPS = [
    Op(
        "formula",
        Grid,
        _regions,
        _execute,
        lambda grid: f"{{dst}} ← {_expression(grid)}",
        _explanation,
        optional=("dst", *(f"src{source}" for source in range(_SOURCE_COUNT)), "scratch"),
        cost=_cost,
        cycles=(4, 4),
        limits=dict.fromkeys(_EXTENTS, (0, MAX_ELEMENTS)) | _LIMITS,
        defaults={"rows": 1, "groups": 1, "copies": 1, "factor": DType.float32.to_bits(1)},
        alignments={name.removesuffix(".tensor"): elements(1) for name in _WORDS if name.endswith(".tensor")},
        sources=_sources,
    )
]
