"""Vector instructions in which each lane depends on the same lane of the sources."""
# ruff: noqa: E701

import math
from enum import IntEnum

import numpy as np

from simulator.isa.definition import ABSENT, BLOCK, Operand
from simulator.isa.lanes import Mask, Vector, lane_end, lanes_for, widest
from simulator.isa.numbers import is_float, round_whole, size_of
from simulator.native.marks import export, native
from simulator.native.primitives import address_of, at, call, float_from_bits
from simulator.precision.shadows.tape import (
    Tape,
    Value,
    execute_plainly,
    is_level,
    link,
    link_secant,
    nudge_for,
    propose,
    read,
    read_scalar,
    settle,
)


class Lane(IntEnum):
    """In order: those of one operand, of two, and of two and the old dst."""

    CONVERT = 0
    ABS = 1
    RELU = 2
    SQRT = 3
    RECIPROCAL = 4
    INVERSE_ROOT = 5
    EXP = 6
    LN = 7
    EXPM1 = 8
    ADD = 9
    SUB = 10
    MUL = 11
    DIV = 12
    MAX = 13
    MIN = 14
    LEAKY_RELU = 15
    ADD_RELU = 16
    SUB_RELU = 17
    ADD_PRODUCT = 18
    SCALE_ADD = 19
    SCALE_ADD_RELU = 20


SCALED = 32  # added to a Lane: `scalar` is a float32 factor of the result


# fmt: off
@native
def _lane(lane: int, a: float, b: float, d: float) -> float:
    match lane:
        case Lane.ADD: return a + b
        case Lane.MUL: return a * b
        case Lane.SUB: return a - b
        case Lane.DIV: return a / b
        case Lane.ABS: return abs(a)
        case Lane.RELU: return 0.0 if a <= 0 else a
        case Lane.SQRT: return np.sqrt(a)
        case Lane.RECIPROCAL: return 1 / a
        case Lane.INVERSE_ROOT: return 1 / np.sqrt(a)
        case Lane.EXP: return math.exp(a)
        case Lane.LN: return math.log(a)
        case Lane.EXPM1: return math.expm1(a)
        case Lane.MAX: return a if a >= b or a != a else b
        case Lane.MIN: return a if a <= b or a != a else b
        case Lane.LEAKY_RELU: return a * b if a < 0 else a
        case Lane.ADD_RELU: return 0.0 if a + b <= 0 else a + b
        case Lane.SUB_RELU: return 0.0 if a - b <= 0 else a - b
        case Lane.ADD_PRODUCT: return a * b + d
        case Lane.SCALE_ADD: return a * d + b
        case Lane.SCALE_ADD_RELU: return 0.0 if a * d + b <= 0 else a * d + b
    return a
# fmt: on


@native
def lane_address(operand: Operand, blk: int, blocks: int, lane: int) -> int:
    """In the repeat that starts so many blocks on."""
    offset = lane * size_of(operand.dtype)
    return operand.pointer + (blocks + (offset >> 5) * blk) * BLOCK + (offset & BLOCK - 1)


@native
def _link_operands(
    tape: Tape, how: int, factor: float, a: Value, b: Value, d: Value, ideal: float, exact: float
) -> None:
    """Each becomes exact in turn. The commonest operations have slopes that need no division."""
    is_linear = how == Lane.CONVERT or how == Lane.ADD or how == Lane.SUB or how == Lane.MUL or how == Lane.ADD_PRODUCT
    if is_linear and math.isfinite(ideal - exact):
        multiplies = how == Lane.MUL or how == Lane.ADD_PRODUCT
        link(tape, a[0], factor * b[1] if multiplies else factor)
        link(tape, b[0], factor * a[2] if multiplies else -factor if how == Lane.SUB else factor)
        link(tape, d[0], factor)
        return
    after_a = factor * _lane(how, a[2], b[1], d[1]) if b[0] | d[0] else exact
    after_b = factor * _lane(how, a[2], b[2], d[1]) if d[0] else exact
    link_secant(tape, a, ideal, after_a, exact)
    link_secant(tape, b, after_a, after_b, exact)
    link_secant(tape, d, after_b, exact, exact)
    if is_level(a):
        link(tape, a[0], (factor * _lane(how, a[2] + nudge_for(a[2]), b[1], d[1]) - after_a) / nudge_for(a[2]))
    if is_level(b):
        link(tape, b[0], (factor * _lane(how, a[2], b[2] + nudge_for(b[2]), d[1]) - after_b) / nudge_for(b[2]))
    if is_level(d):
        link(tape, d[0], (factor * _lane(how, a[2], b[2], d[2] + nudge_for(d[2])) - exact) / nudge_for(d[2]))


@export
def follow_lanes(tape: Tape, code: int) -> int:
    """Executes a repeat at a time, since each may read what the last one wrote."""
    bench, vector = tape.machine.bench, at(address_of(tape.machine.words), Vector)
    dst, src0, src1, how = vector.dst, vector.src0, vector.src1, code % SCALED
    if not is_float(dst.dtype):
        return 0
    factor = np.float64(float_from_bits(vector.scalar)) if code >= SCALED else 1.0
    is_whole = how == Lane.CONVERT and src0.dtype == dst.dtype
    b = d = (0, 0.0, 0.0)
    if how >= Lane.ADD and src1.tensor == ABSENT:
        b = read_scalar(tape, vector.scalar, src0.dtype)
    repeats, vector.repeat = vector.repeat, 1
    for _ in range(repeats):
        end = lane_end(vector, bench, 0)
        for run in range(bench.lane_run_count):
            for lane in range(bench.lane_runs[2 * run], min(bench.lane_runs[2 * run + 1], end)):
                target = lane_address(dst, vector.dst_blk, 0, lane)
                a = read(tape, lane_address(src0, vector.src0_blk, 0, lane), src0.dtype)
                if how >= Lane.ADD and src1.tensor != ABSENT:
                    b = read(tape, lane_address(src1, vector.src1_blk, 0, lane), src1.dtype)
                if how >= Lane.ADD_PRODUCT:
                    d = read(tape, target, dst.dtype)
                ideal = exact = factor * _lane(how, a[1], b[1], d[1])
                if a[0] | b[0] | d[0]:
                    exact = factor * _lane(how, a[2], b[2], d[2])
                if is_whole:
                    ideal, exact = round_whole(ideal, vector.mode), round_whole(exact, vector.mode)
                    link_secant(tape, a, ideal, exact, exact)
                elif a[0] | b[0] | d[0]:
                    _link_operands(tape, how, factor, a, b, d, ideal, exact)
                propose(tape, target, ideal, exact)
        call(bench.op.execute, bench.fields, bench)
        settle(tape, dst.dtype)
        dst.pointer += vector.dst_rep * BLOCK
        src0.pointer += vector.src0_rep * BLOCK
        src1.pointer += vector.src1_rep * BLOCK
        if vector.mask_mode == Mask.COUNTER:
            vector.mask -= lanes_for(widest(vector))
    return 1


@native
def _order(a: float, b: float) -> int:
    return 1 if a < b else 2 if a == b else 4 if a > b else 8


@export
def follow_decision(tape: Tape, compares: int) -> int:
    """A comparison, or a conversion to integers, keeps its recorded result. This notes if the exact one differs."""
    bench, vector = tape.machine.bench, at(address_of(tape.machine.words), Vector)
    src0, src1, factor = vector.src0, vector.src1, np.float64(float_from_bits(vector.scalar))
    if not compares and is_float(vector.dst.dtype):
        return follow_lanes(tape, SCALED + Lane.CONVERT)
    b = read_scalar(tape, vector.scalar, src0.dtype) if compares and src1.tensor == ABSENT else (0, 0.0, 0.0)
    for repeat in range(vector.repeat if is_float(src0.dtype) and tape.count > 1 else 0):
        end = lane_end(vector, bench, repeat)
        for run in range(bench.lane_run_count):
            for lane in range(bench.lane_runs[2 * run], min(bench.lane_runs[2 * run + 1], end)):
                a = read(tape, lane_address(src0, vector.src0_blk, repeat * vector.src0_rep, lane), src0.dtype)
                if compares and src1.tensor != ABSENT:
                    b = read(tape, lane_address(src1, vector.src1_blk, repeat * vector.src1_rep, lane), src1.dtype)
                if compares:
                    differs = (_order(a[1], b[1]) & vector.mode == 0) != (_order(a[2], b[2]) & vector.mode == 0)
                else:
                    differs = round_whole(a[1] * factor, vector.mode) != round_whole(a[2] * factor, vector.mode)
                if differs and a[0] | b[0]:
                    tape.unfollowed[tape.site] = 1
    execute_plainly(tape)
    return 1
