"""Reductions, and the formulas of the high-level library."""

import math
from enum import IntEnum

import numpy as np

from simulator.dtypes import DType
from simulator.isa.definition import ABSENT, BLOCK
from simulator.isa.formulas import Formula, evaluate
from simulator.isa.grids import AXES, Fold, Grid
from simulator.isa.lanes import Vector, lane_end, lanes_for
from simulator.isa.numbers import is_float, size_of
from simulator.isa.reduction import Report
from simulator.native.marks import export, native
from simulator.native.primitives import address_of, at
from simulator.precision.shadows.lanewise import lane_address
from simulator.precision.shadows.tape import (
    Doubles,
    Tape,
    Value,
    execute_plainly,
    gathered,
    is_level,
    link,
    link_secant,
    nudge_for,
    number_of,
    propose,
    read,
    read_scalar,
    settle,
)

_SOURCES = 5


class Grouping(IntEnum):
    """Added to a Fold: which lanes make one result."""

    REPEAT = 0
    BLOCK = 8
    PAIR = 16
    WHOLE = 24
    REGISTER = 32  # the whole, which `extra` gets too


@native
def _combined(fold: int, a: float, b: float) -> float:
    if fold == Fold.PRODUCT:
        return a * b
    return a if a != a or (a >= b if fold == Fold.MAX else a <= b) else b


@native
def _folded(tape: Tape, fold: int, total: Value, term: Value) -> Value:
    if fold <= Fold.SUM:
        ideal, exact = total[1] + term[1], total[2] + term[2]
        link(tape, total[0], 1.0)
        link(tape, term[0], 1.0)
    else:
        ideal, exact = _combined(fold, total[1], term[1]), _combined(fold, total[2], term[2])
        between = _combined(fold, total[2], term[1])
        link_secant(tape, total, ideal, between, exact)
        link_secant(tape, term, between, exact, exact)
    return gathered(tape), ideal, exact


@native
def _propose_value(tape: Tape, address: int, value: Value, factor: float) -> None:
    link(tape, value[0], factor)
    propose(tape, address, value[1] * factor, value[2] * factor)


@export
def follow_reduction(tape: Tape, code: int) -> int:
    bench, vector = tape.machine.bench, at(address_of(tape.machine.words), Vector)
    fold, grouping, src, size = code & 7, code & ~7, vector.src0, size_of(vector.dst.dtype)
    if not is_float(src.dtype) or not is_float(vector.dst.dtype):
        return 0
    report = Report.VALUE if fold == Fold.SUM or grouping == Grouping.BLOCK else vector.mode
    width, start = size * (2 if report < Report.VALUE else 1), size * (report == Report.INDEX_VALUE)
    lanes = lanes_for(size_of(src.dtype))
    group = 2 if grouping == Grouping.PAIR else BLOCK // size_of(src.dtype) if grouping == Grouping.BLOCK else lanes
    total, target, result = (0, 0.0, 0.0), 0, -1
    for repeat in range(0 if report == Report.INDEX else vector.repeat):
        end = lane_end(vector, bench, repeat)
        for run in range(bench.lane_run_count):
            for lane in range(bench.lane_runs[2 * run], min(bench.lane_runs[2 * run + 1], end)):
                term = read(tape, lane_address(src, vector.src0_blk, repeat * vector.src0_rep, lane), src.dtype)
                own = 0 if grouping >= Grouping.WHOLE else repeat * lanes + lane // group
                if own == result:
                    total = _folded(tape, fold, total, term)
                    continue
                if result >= 0:
                    _propose_value(tape, target, total, 1.0)
                place = 0 if grouping >= Grouping.WHOLE else repeat * vector.dst_rep * (lanes // group) + lane // group
                total, target, result = term, vector.dst.pointer + place * width + start, own
    if result >= 0:
        _propose_value(tape, target, total, 1.0)
        if grouping == Grouping.REGISTER and vector.extra.tensor != ABSENT:
            _propose_value(tape, vector.extra.pointer, total, 1.0)
    execute_plainly(tape)
    settle(tape, vector.dst.dtype)
    return 1


@native
def _formula(formula: int, values: Doubles, column: int) -> float:
    """Without the rounding that some formulas have built in."""
    a, b, c = values[0], values[1], values[2]
    if formula == Formula.MULTIPLY:
        return a * b
    if formula == Formula.LOG_SOFTMAX:
        return math.log10(math.exp(a - b) / c)
    if formula == Formula.ANTIQUANTISE:
        return (a + b) * c
    return evaluate(formula, a, b, c, values[3], values[4], column)


@native
def _hold(tape: Tape, source: int, value: Value) -> None:
    """The work area has the sources' numbers, rounded values and exact values, and then a mixture of those."""
    tape.work[source], tape.work[_SOURCES + source], tape.work[2 * _SOURCES + source] = value[0], value[1], value[2]


@native
def _term(tape: Tape, formula: int, column: int) -> Value:
    """Of the sources that are held. It is left linked to them, and has no node yet."""
    work = tape.work
    rounded, exacts = at(address_of(work) + 8 * _SOURCES, np.float64), at(address_of(work) + 16 * _SOURCES, np.float64)
    mixed, last = at(address_of(work) + 24 * _SOURCES, np.float64), -1
    for source in range(_SOURCES):
        mixed[source] = rounded[source]
        last = source if work[source] else last
    before = ideal = _formula(formula, rounded, column)
    exact = _formula(formula, exacts, column) if last >= 0 else ideal
    for source in range(last + 1):
        if work[source]:
            mixed[source] = exacts[source]
            after = exact if source == last else _formula(formula, mixed, column)
            parent = (int(work[source]), rounded[source], exacts[source])
            link_secant(tape, parent, before, after, exact)
            if is_level(parent):
                mixed[source] += nudge_for(parent[2])
                link(tape, parent[0], (_formula(formula, mixed, column) - after) / nudge_for(parent[2]))
                mixed[source] = parent[2]
            before = after
    return 0, ideal, exact


@export
def follow_formula(tape: Tape, code: int) -> int:
    grid = at(address_of(tape.machine.words), Grid)
    dst, fold, size = grid.dst, grid.fold, size_of(grid.dst.dtype)
    if dst.tensor == ABSENT or not is_float(dst.dtype):
        return 0
    was_unfollowed, has_followed = tape.unfollowed[tape.site], False
    for source in range(_SOURCES):
        value = (0, 0.0, 0.0)
        if grid.src[source].tensor == ABSENT and grid.src[source].dtype:
            value = read_scalar(tape, grid.constant[source].value, grid.src[source].dtype)
            has_followed = has_followed or value[0] > 0
        _hold(tape, source, value)
    if has_followed:  # a step has one traced scalar, so the others are constants
        tape.unfollowed[tape.site] = was_unfollowed
    for row in range(grid.rows):
        total, start = (0, 0.0, 0.0), dst.pointer + row * grid.dst_step[0].value * size
        for group in range(grid.groups):
            for column in range(grid.columns):
                for source in range(_SOURCES):
                    src, axes = grid.src[source], AXES * source
                    if src.tensor != ABSENT:
                        index = row * grid.src_step[axes].value + group * grid.src_step[axes + 1].value
                        index += column * grid.src_step[axes + 2].value
                        _hold(tape, source, read(tape, src.pointer + index * size_of(src.dtype), src.dtype))
                term = _term(tape, grid.formula, column)
                target = start + (group * grid.dst_step[1].value + column * grid.dst_step[2].value) * size
                if fold == Fold.NONE:
                    propose(tape, target, term[1], term[2])
                    continue
                term = (gathered(tape), term[1], term[2])
                total = _folded(tape, fold, total, term) if group + column else term
                if fold == Fold.RUNNING_SUM:
                    _propose_value(tape, target, total, 1.0)
        for copy in range(grid.copies if fold >= Fold.SUM else 0):
            _propose_value(tape, start + copy * size, total, number_of(grid.factor, DType.float32))
    execute_plainly(tape)
    settle(tape, dst.dtype)
    return 1
