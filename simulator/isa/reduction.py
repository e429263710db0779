"""Sums, maxima and minima across lanes.

Sums add neighbours as a tree, rounding at each level; masked lanes count as 0. An index is raw unsigned bits in an
element's slot, and ties take the lowest. NaN wins a maximum and a minimum. Integers are exact up to 2²⁴.
"""

from collections.abc import Iterator
from dataclasses import replace
from enum import IntEnum
from functools import partial

import numpy as np

from simulator.chip import Buffer
from simulator.isa.definition import ABSENT, BLOCK, MAX_LANES, READ, WRITE, Bench, Op, elements, touch, touch_grid
from simulator.isa.lane_sources import enabled_lanes, lane_offset, repeats_at
from simulator.isa.lanes import (
    DENSE,
    Mask,
    Transfer,
    Vector,
    bank_cycles,
    describe_extent,
    float_vector,
    int_vector,
    lane_end,
    lanes_for,
    read_mask,
    repeat_cycles,
    saturated,
    touch_lanes,
    transfer_lanes,
    vector_address,
)
from simulator.isa.legal_types import FLOATS, HALF, INT16, takes
from simulator.isa.numbers import from_float, is_float, rounded, size_of, store_bits
from simulator.isa.sources import Constant, Source, Target, Used
from simulator.native.marks import export, native
from simulator.native.primitives import fill_bytes
from simulator.native.structs import Float32, Floats


class Report(IntEnum):
    """The `mode` of a maximum or minimum: what it writes for each result."""

    VALUE_INDEX = 0
    INDEX_VALUE = 1
    VALUE = 2
    INDEX = 3


_SUM, _MAX, _MIN = 0, 1, 2  # the low bits of an op's variant
_BY_REPEAT, _BY_BLOCK, _BY_PAIR, _WHOLE = 0, 4, 8, 12  # and its high bits: which lanes make one result


@native
def _group_lanes(vector: Vector, variant: int) -> int:
    grouping, size = variant & 12, size_of(vector.src0.dtype)
    return 2 if grouping == _BY_PAIR else BLOCK // size if grouping == _BY_BLOCK else lanes_for(size)


@native
def _result_bytes(vector: Vector, variant: int) -> int:
    indexed = variant & 3 != _SUM and variant & 12 != _BY_BLOCK and vector.mode < Report.VALUE
    return size_of(vector.dst.dtype) * (2 if indexed else 1)


@native
def _first_enabled(bench: Bench, first: int, end: int) -> int:
    """The first enabled lane from `first` up to `end`, else -1."""
    for run in range(bench.lane_run_count):
        lane = max(first, bench.lane_runs[2 * run])
        if lane < min(end, bench.lane_runs[2 * run + 1]):
            return lane
    return -1


@native
def _touch_results(vector: Vector, bench: Bench, first_repeat: int, repeats: int) -> None:
    group, width = _group_lanes(vector, bench.op.variant), _result_bytes(vector, bench.op.variant)
    groups, end = lanes_for(size_of(vector.src0.dtype)) // group, lane_end(vector, bench, first_repeat)
    stride, streak = vector.dst_rep * groups * width, 0
    for index in range(groups + 1):
        if index < groups and _first_enabled(bench, index * group, min(end, (index + 1) * group)) >= 0:
            streak += 1
        else:
            start = first_repeat * stride + (index - streak) * width
            touch_grid(bench, vector.dst, WRITE, start, streak * width, repeats, stride, 1, 0)
            streak = 0


@export
def _regions(vector: Vector, bench: Bench) -> None:
    whole, size = bench.op.variant & 12 == _WHOLE, size_of(vector.src0.dtype)
    read_mask(vector, bench, lanes_for(size), 4095 if whole else 255)
    if vector.repeat == 0:
        return
    if whole:
        touch(bench, vector.dst, WRITE, _result_bytes(vector, bench.op.variant))
        touch(bench, vector.extra, WRITE, vector.repeat * size * (1 if bench.op.variant & 3 == _SUM else 2))
    elif vector.mask_mode == Mask.COUNTER:
        _touch_results(vector, bench, 0, vector.repeat - 1)
        _touch_results(vector, bench, vector.repeat - 1, 1)
    else:
        _touch_results(vector, bench, 0, vector.repeat)
    touch_lanes(vector, bench, vector.src0, READ, vector.src0_blk, vector.src0_rep)


@export
def _cost(vector: Vector, bench: Bench) -> int:
    return vector.repeat * max(repeat_cycles(bench, size_of(vector.src0.dtype)), bank_cycles(bench, vector.src0_blk))


@native
def _load(vector: Vector, bench: Bench, repeat: int) -> int:
    """Brings a repeat into float vector 0, with 0 in the masked lanes, and gives its `lane_end`."""
    values, end, dtype = float_vector(bench, 0), lane_end(vector, bench, repeat), vector.src0.dtype
    for lane in range(MAX_LANES):
        values[lane] = 0
    floats = is_float(dtype)
    how, lanes = Transfer.LOAD_FLOATS if floats else Transfer.LOAD_INTS, vector_address(bench, floats, 0)
    if not floats:
        fill_bytes(lanes, 0, 8 * MAX_LANES)
    transfer_lanes(bench, how, lanes, vector.src0, vector.src0_blk, repeat * vector.src0_rep, end)
    if not floats:
        for lane in range(end):
            values[lane] = int_vector(bench, 0)[lane]
    return end


@native
def _add(a: Float32, b: Float32, dtype: int, vector: Vector, bench: Bench) -> float:
    return rounded(saturated(a + b, dtype, vector.controls), dtype, bench.saturates) if is_float(dtype) else a + b


@native
def _sum_groups(values: Floats, lanes: int, group: int, dtype: int, vector: Vector, bench: Bench) -> None:
    """Leaves the sum of each group of lanes at the front."""
    while group > 1:
        lanes, group = lanes // 2, group // 2
        for lane in range(lanes):
            values[lane] = _add(values[2 * lane], values[2 * lane + 1], dtype, vector, bench)


@native
def _beats(value: Float32, best: Float32, bench: Bench) -> bool:
    return best == best and not (value <= best if bench.op.variant & 3 == _MAX else value >= best)


@native
def _best_lane(values: Floats, first: int, end: int, bench: Bench) -> int:
    best = _first_enabled(bench, first, end)
    for run in range(bench.lane_run_count):
        for lane in range(max(first, bench.lane_runs[2 * run]), min(end, bench.lane_runs[2 * run + 1])):
            if _beats(values[lane], values[best], bench):
                best = lane
    return best


@native
def _write(address: int, dtype: int, report: int, value: Float32, index: int) -> None:
    size = size_of(dtype)
    if report != Report.INDEX:
        bits = from_float(value, dtype, False) if is_float(dtype) else int(value)
        store_bits(address + size * (report == Report.INDEX_VALUE), size, bits)
    if report != Report.VALUE:
        store_bits(address + size * (report == Report.VALUE_INDEX), size, index)


@export
def _reduce_groups(vector: Vector, bench: Bench) -> None:
    values, dtype, summing = float_vector(bench, 0), vector.dst.dtype, bench.op.variant & 3 == _SUM
    lanes, group, width = (
        lanes_for(size_of(vector.src0.dtype)),
        _group_lanes(vector, bench.op.variant),
        _result_bytes(vector, bench.op.variant),
    )
    report = Report.VALUE if summing or bench.op.variant & 12 == _BY_BLOCK else vector.mode
    for repeat in range(vector.repeat):
        end = _load(vector, bench, repeat)
        if summing:
            _sum_groups(values, lanes, group, dtype, vector, bench)
        for index in range(lanes // group):
            first, stop = index * group, min(end, (index + 1) * group)
            if _first_enabled(bench, first, stop) >= 0:
                lane = index if summing else _best_lane(values, first, stop, bench)
                address = vector.dst.pointer + (repeat * vector.dst_rep * (lanes // group) + index) * width
                _write(address, dtype, report, saturated(values[lane], dtype, vector.controls), lane)


@export
def _sum_whole(vector: Vector, bench: Bench) -> None:
    values, dtype, size = float_vector(bench, 0), vector.src0.dtype, size_of(vector.src0.dtype)
    pending = float_vector(bench, 1)  # by level of the tree: a finished left half, as bits of the count say
    for repeat in range(vector.repeat):
        _load(vector, bench, repeat)
        _sum_groups(values, lanes_for(size), lanes_for(size), dtype, vector, bench)
        total, level = values[0], 0
        if vector.extra.tensor != ABSENT:
            _write(vector.extra.pointer + repeat * size, dtype, Report.VALUE, total, 0)
        while repeat >> level & 1:
            total = _add(pending[level], total, dtype, vector, bench)
            level += 1
        pending[level] = total
    total = np.float32(-0.0)
    for level in range(32):
        if vector.repeat >> level & 1:
            total = _add(pending[level], total, dtype, vector, bench)  # type: ignore[arg-type]
    if vector.repeat:
        _write(vector.dst.pointer, vector.dst.dtype, Report.VALUE, total, 0)


@export
def _accumulate_regions(vector: Vector, bench: Bench) -> None:
    read_mask(vector, bench, lanes_for(size_of(vector.src0.dtype)), 255)
    touch(bench, vector.dst, WRITE, size_of(vector.dst.dtype))
    touch_lanes(vector, bench, vector.src0, READ, vector.src0_blk, vector.src0_rep)
    touch(bench, vector.extra, WRITE, size_of(vector.extra.dtype))


@export
def _accumulate(vector: Vector, bench: Bench) -> None:
    values, dtype, lanes = float_vector(bench, 0), vector.src0.dtype, lanes_for(size_of(vector.src0.dtype))
    total: float = np.float32(0)  # type: ignore[assignment]
    for repeat in range(vector.repeat):
        _load(vector, bench, repeat)
        _sum_groups(values, lanes, lanes, dtype, vector, bench)
        total = _add(total, values[0], dtype, vector, bench)
    for operand in (vector.dst, vector.extra):
        if operand.tensor != ABSENT:
            _write(operand.pointer, operand.dtype, Report.VALUE, total, 0)


@export
def _best_whole(vector: Vector, bench: Bench) -> None:
    values, dtype, size = float_vector(bench, 0), vector.src0.dtype, size_of(vector.src0.dtype)
    best, best_index = values[0], 0
    for repeat in range(vector.repeat):
        lane = _best_lane(values, 0, _load(vector, bench, repeat), bench)
        if vector.extra.tensor != ABSENT:
            _write(vector.extra.pointer + 2 * repeat * size, dtype, Report.VALUE_INDEX, values[lane], lane)
        if repeat == 0 or _beats(values[lane], best, bench):
            best, best_index = values[lane], repeat * lanes_for(size) + lane
    if vector.repeat:
        _write(vector.dst.pointer, vector.dst.dtype, vector.mode, saturated(best, dtype, vector.controls), best_index)


def _group_sources(variant: int, vector: Vector, target: Target) -> Iterator[Source]:
    lanes, group = lanes_for(size_of(vector.src0.dtype)), _group_lanes(vector, variant)
    distance, index = divmod(target.offset // _result_bytes(vector, variant), lanes // group)
    for repeat in repeats_at(distance, vector.dst_rep, min(vector.repeat, target.before)):
        enabled = enabled_lanes(vector, lanes, repeat)
        if (members := enabled[enabled // group == index]).size:
            yield Used("src0", lane_offset(vector, "src0", repeat, members), repeat)
            return


def _whole_sources(variant: int, vector: Vector, target: Target) -> Iterator[Source]:
    lanes, own_repeat = lanes_for(size_of(vector.src0.dtype)), target.index // (1 if variant & 3 == _SUM else 2)
    for repeat in range(vector.repeat) if target.operand == "dst" else [own_repeat]:
        yield Used("src0", lane_offset(vector, "src0", repeat, enabled_lanes(vector, lanes, repeat)))


def _accumulated_sources(vector: Vector, target: Target) -> Iterator[Source]:
    yield from _whole_sources(_SUM, vector, replace(target, operand="dst")) if vector.repeat else [Constant()]


def _op(name: str, combine: int, grouping: int, cycles: tuple[int, int], dst_alignment: int) -> Op:
    """`dst_rep` counts the results of one repeat, not blocks. A group with no enabled lane writes nothing.

    A whole reduction ignores `dst_rep`, and leaves each repeat's result (with its index) in `extra`, if given.
    """
    verb, noun = {_SUM: ("sum", "sum"), _MAX: ("max", "maximum"), _MIN: ("min", "minimum")}[combine]
    scope = {_BY_REPEAT: "each repeat", _BY_BLOCK: "each block", _BY_PAIR: "each pair of lanes", _WHOLE: "all"}
    summed = takes(HALF, v100=FLOATS) if grouping == _BY_BLOCK else takes(FLOATS)
    return Op(
        name,
        Vector,
        _regions,
        _reduce_groups if grouping != _WHOLE else _sum_whole if combine == _SUM else _best_whole,
        f"{{dst}} ← {verb}({{src0}})",
        lambda vector: (
            f"Writes the {noun} of {scope[grouping]} of {{src0}} to {{dst}}, over {describe_extent(vector)}."
        ),
        optional=("src1", "extra"),
        cost=_cost,
        cycles=cycles,
        limits={"dst_rep": (0, 65535), "src0_blk": (0, 65535), "src0_rep": (0, 65535), "mode": (0, 3)},
        defaults=DENSE | {"dst_rep": 1},
        alignments={"dst": dst_alignment, "extra": elements(1)},
        sources=partial(_whole_sources if grouping == _WHOLE else _group_sources, combine | grouping),
        types=summed if combine == _SUM else takes(HALF, v200=FLOATS + INT16, v220=FLOATS),
        variant=combine | grouping,
    )


OPS = [
    _op("cadd", _SUM, _BY_REPEAT, (7, 3), elements(1)),
    _op("cmax", _MAX, _BY_REPEAT, (7, 7), elements(1)),
    _op("cmin", _MIN, _BY_REPEAT, (7, 7), elements(1)),
    _op("cgadd", _SUM, _BY_BLOCK, (7, 1), elements(8)),
    _op("cgmax", _MAX, _BY_BLOCK, (7, 1), elements(8)),
    _op("cgmin", _MIN, _BY_BLOCK, (7, 1), elements(8)),
    _op("cpadd", _SUM, _BY_PAIR, (1, 1), BLOCK),
    _op("reduce_add", _SUM, _WHOLE, (7, 3), elements(1)),
    _op("reduce_max", _MAX, _WHOLE, (7, 7), elements(1)),
    _op("reduce_min", _MIN, _WHOLE, (7, 7), elements(1)),
    # Adds the repeats' sums in order, to 0, and leaves the total in dst and, if given, in the register `extra`.
    Op(
        "accumulate",
        Vector,
        _accumulate_regions,
        _accumulate,
        "{dst} ← sum({src0})",
        lambda vector: f"Writes the sum of {{src0}} to {{dst}}, over {describe_extent(vector)}.",
        optional=("src1", "extra"),
        cost=_cost,
        cycles=(7, 3),
        limits={"src0_blk": (0, 65535), "src0_rep": (0, 65535)},
        defaults=DENSE,
        homes={"dst": (Buffer.UB, Buffer.REG), "extra": (Buffer.REG,)},
        alignments={"dst": elements(1), "extra": elements(1)},
        sources=_accumulated_sources,
        types=takes(FLOATS),
    ),
]
