"""Vector addressing: masks, repeats and strides. Execution, regions and cost all come from here."""

from enum import IntEnum

import numpy as np

from simulator.dtypes import DType
from simulator.isa.definition import (
    ABSENT,
    BLOCK,
    MAX_LANES,
    Bench,
    Fields,
    Operand,
    ceil_div,
    legal,
    touch_grid,
    words_of,
)
from simulator.isa.numbers import HALF_MAX, load_floats, load_ints, size_of, store_floats, store_ints, to_float, wrap
from simulator.isa.wording import counted
from simulator.native.marks import native
from simulator.native.primitives import address_of, at
from simulator.native.structs import Float32, Floats, Ints

REPEAT = 8 * BLOCK  # bytes
MAX_COUNTER = (1 << 24) - 1
_BFLOAT_MAX = np.float32(255 * 2.0**120)


class Mask(IntEnum):
    LEADING = 0  # the first `mask` lanes of each repeat
    BITS = 1  # bit n of `mask` is lane n, and of `mask_high` lane 64 + n
    COUNTER = 2  # `mask` elements in all; `repeat` is ignored
    ALL = 3


class Control(IntEnum):
    """Bits of `controls`: how the 910B's arithmetic departs from the plain one, mostly as its CTRL register says."""

    ROUNDS_PRODUCTS = 1  # a multiply-add's product takes dst's type before the sum
    SATURATES_FLOATS = 2  # in 16-bit floats, an infinity becomes the largest number and NaN becomes 0
    SATURATES_INTS = 4
    WRAPS_CASTS = 8  # a conversion to an integer type keeps the low bits


class Vector(Fields):
    """Block j of repeat r of an operand is `r * rep + j * blk` blocks from its address."""

    dst: Operand
    src0: Operand
    src1: Operand  # where an op takes two sources and this is absent, `scalar` stands in for it
    extra: Operand
    mask_mode: int
    mask: int
    mask_high: int
    repeat: int
    dst_blk: int
    src0_blk: int
    src1_blk: int
    dst_rep: int
    src0_rep: int
    src1_rep: int
    scalar: int  # the bits of a value of src0's type, or dst's where there is no source
    mode: int  # each op says
    controls: int


_MASK_WORD, _MASK_HIGH_WORD, _REPEAT_WORD = (words_of(Vector)[name] for name in ("mask", "mask_high", "repeat"))
DENSE = {"repeat": 1, "dst_blk": 1, "src0_blk": 1, "src1_blk": 1, "dst_rep": 8, "src0_rep": 8, "src1_rep": 8}


def stride_limits(blk: int, rep: int) -> dict[str, tuple[int, int]]:
    return {name: (0, blk if name.endswith("blk") else rep) for name in DENSE if name != "repeat"}


def describe_extent(vector: Vector) -> str:
    if vector.mask_mode == Mask.COUNTER:
        return counted(vector.mask, "element")
    repeats = counted(vector.repeat, "repeat")
    if vector.mask_mode == Mask.BITS:
        enabled = sum((word % (1 << 64)).bit_count() for word in (vector.mask, vector.mask_high))
        return f"{repeats} of {counted(enabled, 'lane')} picked by a bit mask"
    return repeats if vector.mask_mode == Mask.ALL else f"{repeats} of {counted(vector.mask, 'lane')}"


@native
def lanes_for(size: int) -> int:
    return min(REPEAT // size, MAX_LANES)


@native
def widest(vector: Vector) -> int:
    size = size_of(vector.dst.dtype)
    return size if vector.src0.tensor == ABSENT else max(size, size_of(vector.src0.dtype))


@native
def read_mask(vector: Vector, bench: Bench, lanes: int, max_repeat: int) -> None:
    """Turns the mask into `bench.lane_runs`, and makes `repeat` the number of repeats in every mode."""
    runs, count = bench.lane_runs, 0
    if vector.mask_mode == Mask.BITS:
        if lanes <= 64:
            legal(bench, _MASK_HIGH_WORD, vector.mask_high, 0, 0)
        was_on = 0
        for lane in range(lanes + 1):
            on = ((vector.mask if lane < 64 else vector.mask_high) >> (lane & 63)) & 1 if lane < lanes else 0
            if on != was_on:
                runs[count] = lane
                count += 1
            was_on = on
    else:
        runs[0], runs[1] = 0, lanes
        if vector.mask_mode == Mask.COUNTER:
            vector.mask = legal(bench, _MASK_WORD, vector.mask, 0, MAX_COUNTER)
            vector.repeat, max_repeat = ceil_div(vector.mask, lanes), MAX_COUNTER
        elif vector.mask_mode == Mask.LEADING:
            runs[1] = legal(bench, _MASK_WORD, vector.mask, 0, lanes)
        count = 2 if runs[1] else 0
    bench.lane_run_count = count // 2
    vector.repeat = legal(bench, _REPEAT_WORD, vector.repeat, 0, max_repeat) if count else 0


@native
def lane_end(vector: Vector, bench: Bench, repeat: int) -> int:
    """One past the last enabled lane of a repeat."""
    end = bench.lane_runs[2 * bench.lane_run_count - 1]
    return min(end, vector.mask - repeat * end) if vector.mask_mode == Mask.COUNTER else end


@native
def _touch_run(
    bench: Bench, operand: Operand, access: int, blk: int, rep: int, first: int, end: int, start: int, repeats: int
) -> None:
    """Bytes `first` to `end` of each of `repeats` repeats."""
    while first < end:
        block, within = first // BLOCK, first % BLOCK
        length, blocks = min(end - first, BLOCK - within), 1
        if blk == 1:
            length = end - first
        elif length == BLOCK:
            blocks = (end - first) // BLOCK
        offset = start + block * blk * BLOCK + within
        touch_grid(bench, operand, access, offset, length, blocks, blk * BLOCK, repeats, rep * BLOCK)
        first += length * blocks


@native
def touch_lanes(vector: Vector, bench: Bench, operand: Operand, access: int, blk: int, rep: int) -> None:
    if operand.tensor == ABSENT or vector.repeat == 0:
        return
    size, whole = size_of(operand.dtype), vector.repeat
    if vector.mask_mode == Mask.COUNTER:
        whole -= 1
        _touch_run(bench, operand, access, blk, rep, 0, lane_end(vector, bench, whole) * size, whole * rep * BLOCK, 1)
    for run in range(bench.lane_run_count):
        first, end = bench.lane_runs[2 * run] * size, bench.lane_runs[2 * run + 1] * size
        _touch_run(bench, operand, access, blk, rep, first, end, 0, whole)


class Transfer(IntEnum):
    LOAD_FLOATS = 0
    LOAD_INTS = 1
    STORE_FLOATS = 2
    STORE_INTS = 3


@native
def transfer_lanes(bench: Bench, how: int, values: int, operand: Operand, blk: int, blocks: int, end: int) -> None:
    """Moves the enabled lanes below `end` between the vector at `values` and the repeat `blocks` into an operand."""
    dtype, size = operand.dtype, size_of(operand.dtype)
    base = operand.pointer + blocks * BLOCK
    for run in range(bench.lane_run_count):
        lane, stop = bench.lane_runs[2 * run], min(bench.lane_runs[2 * run + 1], end)
        while lane < stop:
            address, count = base + lane * size, stop - lane
            if blk != 1:
                address += lane * size // BLOCK * (blk - 1) * BLOCK
                count = min(count, (BLOCK - lane * size % BLOCK) // size)
            if how == Transfer.LOAD_FLOATS:
                load_floats(at(values + 4 * lane, np.float32), address, dtype, count)
            elif how == Transfer.STORE_FLOATS:
                store_floats(address, dtype, at(values + 4 * lane, np.float32), count, bench.saturates)
            elif how == Transfer.LOAD_INTS:
                load_ints(at(values + 8 * lane, np.int64), address, dtype, count)
            else:
                store_ints(address, dtype, at(values + 8 * lane, np.int64), count)
            lane += count


@native
def float_vector(bench: Bench, index: int) -> Floats:
    return at(address_of(bench.floats) + 4 * MAX_LANES * index, np.float32)


@native
def int_vector(bench: Bench, index: int) -> Ints:
    return at(address_of(bench.ints) + 8 * MAX_LANES * index, np.int64)


@native
def vector_address(bench: Bench, floats: bool, index: int) -> int:
    return address_of(float_vector(bench, index)) if floats else address_of(int_vector(bench, index))


@native
def load_sources(vector: Vector, bench: Bench, floats: bool, repeat: int, end: int) -> None:
    """Brings a repeat of src0 into vector 0, and of src1, or the scalar, into vector 1."""
    how = Transfer.LOAD_FLOATS if floats else Transfer.LOAD_INTS
    if vector.src0.tensor != ABSENT:
        first = vector_address(bench, floats, 0)
        transfer_lanes(bench, how, first, vector.src0, vector.src0_blk, repeat * vector.src0_rep, end)
    if vector.src1.tensor != ABSENT:
        second = vector_address(bench, floats, 1)
        transfer_lanes(bench, how, second, vector.src1, vector.src1_blk, repeat * vector.src1_rep, end)
    elif repeat == 0:
        dtype = vector.dst.dtype if vector.src0.tensor == ABSENT else vector.src0.dtype
        as_float, as_int = to_float(vector.scalar, dtype), wrap(vector.scalar, dtype)
        float_lanes, int_lanes = float_vector(bench, 1), int_vector(bench, 1)
        for lane in range(end):
            float_lanes[lane], int_lanes[lane] = as_float, as_int


@native
def store_result(vector: Vector, bench: Bench, floats: bool, repeat: int, end: int) -> None:
    """Writes vector 2 to a repeat of dst."""
    how = Transfer.STORE_FLOATS if floats else Transfer.STORE_INTS
    result = vector_address(bench, floats, 2)
    transfer_lanes(bench, how, result, vector.dst, vector.dst_blk, repeat * vector.dst_rep, end)


@native
def saturated(value: Float32, dtype: int, controls: int) -> float:
    if controls & Control.SATURATES_FLOATS == 0 or (dtype != DType.float16 and dtype != DType.bfloat16):
        return value
    limit = HALF_MAX if dtype == DType.float16 else _BFLOAT_MAX
    return max(-limit, min(value, limit)) if value == value else np.float32(0)  # type: ignore[return-value]


@native
def saturate_floats(vector: Vector, bench: Bench, end: int) -> None:
    """Of vector 2."""
    results = float_vector(bench, 2)
    for lane in range(end if vector.controls & Control.SATURATES_FLOATS else 0):
        results[lane] = saturated(results[lane], vector.dst.dtype, vector.controls)


@native
def repeat_cycles(bench: Bench, size: int) -> int:
    return bench.op.cycles_16 if size <= 2 else bench.op.cycles_32


@native
def bank_cycles(bench: Bench, blk: int) -> int:
    """The blocks of one repeat that fall in the fullest bank group, each of which takes a cycle."""
    if blk <= 1:
        return 1
    period = 1
    while period < 8 and period * blk % bench.bank_groups:
        period += 1
    return ceil_div(8, period)


@native
def lanes_cost(vector: Vector, bench: Bench) -> int:
    banks = max(bank_cycles(bench, vector.dst_blk), bank_cycles(bench, vector.src0_blk))
    if vector.src1.tensor != ABSENT:
        banks = max(banks, bank_cycles(bench, vector.src1_blk))
    return vector.repeat * max(repeat_cycles(bench, widest(vector)), banks)
