"""Comparing lanes into bits, and choosing lanes by bits. Lane 0 is the lowest bit of the lowest byte."""

from collections.abc import Iterator
from enum import IntEnum
from typing import Any

import numpy as np

from simulator.chip import Buffer
from simulator.isa.definition import ABSENT, READ, WRITE, Bench, Op, ceil_div, touch, touch_grid, touch_runs
from simulator.isa.lane_sources import enabled_lanes, lane_offset, lane_source, writing_lane
from simulator.isa.lanes import (
    DENSE,
    Mask,
    Vector,
    describe_extent,
    float_vector,
    int_vector,
    lane_end,
    lanes_cost,
    lanes_for,
    load_sources,
    read_mask,
    store_result,
    stride_limits,
    touch_lanes,
)
from simulator.isa.legal_types import FLOATS, HALF, INT32, WORDS, takes
from simulator.isa.numbers import is_float, size_of, store_bits
from simulator.isa.sources import Constant, Copied, Source, Target, Used
from simulator.native.marks import export, native
from simulator.native.primitives import at, fill_bytes


class Relation(IntEnum):
    """A bit for each outcome that satisfies it: 1 less, 2 equal, 4 greater, 8 unordered."""

    LT = 1
    EQ = 2
    LE = 3
    GT = 4
    GE = 6
    NE = 13


_SYMBOLS: dict[int, str] = {
    Relation.LT: "<",
    Relation.EQ: "=",
    Relation.LE: "≤",
    Relation.GT: ">",
    Relation.GE: "≥",
    Relation.NE: "≠",
    Relation.LT | Relation.GT: "≠",  # as the 910B has it: false for NaN
}


class Selection(Vector):
    kept: int  # the result: how many lanes were packed


@native
def _lanes(vector: Vector) -> int:
    return lanes_for(size_of(vector.src0.dtype))


@native
def _bit(address: int, index: int) -> int:
    return (at(address, np.int8)[index >> 3] >> (index & 7)) & 1


@native
def _outcome(a: Any, b: Any) -> int:
    return 1 if a < b else 2 if a == b else 4 if a > b else 8


@native
def _touch_sources(vector: Vector, bench: Bench) -> None:
    read_mask(vector, bench, _lanes(vector), 255)
    touch_lanes(vector, bench, vector.src0, READ, vector.src0_blk, vector.src0_rep)
    touch_lanes(vector, bench, vector.src1, READ, vector.src1_blk, vector.src1_rep)


@export
def _cost(vector: Vector, bench: Bench) -> int:
    return lanes_cost(vector, bench)


@export
def _compare_regions(vector: Vector, bench: Bench) -> None:
    _touch_sources(vector, bench)
    touch(bench, vector.dst, WRITE, vector.repeat * _lanes(vector) // 8)


@export
def _compare(vector: Vector, bench: Bench) -> None:
    floats, width = is_float(vector.src0.dtype), _lanes(vector) // 8
    float_a, float_b = float_vector(bench, 0), float_vector(bench, 1)
    int_a, int_b = int_vector(bench, 0), int_vector(bench, 1)
    for repeat in range(vector.repeat):
        end = lane_end(vector, bench, repeat)
        load_sources(vector, bench, floats, repeat, end)
        address = vector.dst.pointer + repeat * width
        fill_bytes(address, 0, width)
        for run in range(bench.lane_run_count):
            for lane in range(bench.lane_runs[2 * run], min(bench.lane_runs[2 * run + 1], end)):
                outcome = _outcome(float_a[lane], float_b[lane]) if floats else _outcome(int_a[lane], int_b[lane])
                if outcome & vector.mode:
                    at(address, np.int8)[lane >> 3] |= 1 << (lane & 7)


@export
def _select_regions(vector: Vector, bench: Bench) -> None:
    _touch_sources(vector, bench)
    touch_lanes(vector, bench, vector.dst, WRITE, vector.dst_blk, vector.dst_rep)
    if vector.repeat:
        last = vector.mode * (vector.repeat - 1)
        touch(bench, vector.extra, READ, ceil_div(last * _lanes(vector) + lane_end(vector, bench, last), 8))


@export
def _select(vector: Vector, bench: Bench) -> None:
    first, second, result = int_vector(bench, 0), int_vector(bench, 1), int_vector(bench, 2)
    for repeat in range(vector.repeat):
        end = lane_end(vector, bench, repeat)
        load_sources(vector, bench, False, repeat, end)
        bits = vector.extra.pointer + vector.mode * repeat * _lanes(vector) // 8
        for lane in range(end):
            result[lane] = first[lane] if _bit(bits, lane) else second[lane]
        store_result(vector, bench, False, repeat, end)


@export
def _pack_regions(pack: Selection, bench: Bench) -> None:
    _touch_sources(pack, bench)
    touch(bench, pack.dst, WRITE, pack.kept * size_of(pack.dst.dtype))
    if pack.repeat:
        last = pack.repeat - 1
        touch_runs(bench, pack.extra, READ, _lanes(pack) // 8, last, pack.src1_rep)
        touch_grid(bench, pack.extra, READ, last * pack.src1_rep, ceil_div(lane_end(pack, bench, last), 8), 1, 0, 1, 0)


@native
def in_pattern(lane: int, pattern: int) -> bool:
    return lane % 2 == pattern - 1 if pattern <= 2 else pattern == 7 or lane % 4 == pattern - 3


@export
def _pack(pack: Selection, bench: Bench) -> None:
    values, size, pattern, kept = int_vector(bench, 0), size_of(pack.dst.dtype), pack.mode, 0
    for repeat in range(pack.repeat):
        end = lane_end(pack, bench, repeat)
        load_sources(pack, bench, False, repeat, end)
        for run in range(bench.lane_run_count):
            for lane in range(bench.lane_runs[2 * run], min(bench.lane_runs[2 * run + 1], end)):
                if pack.extra.tensor != ABSENT:
                    chosen = _bit(pack.extra.pointer + repeat * pack.src1_rep, lane) == 1
                else:
                    chosen = in_pattern(lane, pattern)
                if chosen and (kept + 1) * size <= pack.dst.room:
                    store_bits(pack.dst.pointer + kept * size, size, values[lane])
                kept += chosen
    pack.kept = kept


def _compare_sources(vector: Vector, target: Target) -> list[Source]:
    repeat, first = divmod(8 * target.offset, _lanes(vector))
    lanes = enabled_lanes(vector, _lanes(vector), repeat)
    lanes = lanes[(first <= lanes) & (lanes < first + 8 * target.size)]
    return [lane_source(vector, name, repeat, lanes) for name in ("src0", "src1")] if lanes.size else [Constant()]


def _select_sources(vector: Vector, target: Target) -> Iterator[Source]:
    if found := writing_lane(vector, _lanes(vector), target):
        repeat, lane = found
        byte, bit = divmod(vector.mode * repeat * _lanes(vector) + lane, 8)
        yield lane_source(vector, "src0" if target.peek("extra", byte, 1)[0] >> bit & 1 else "src1", repeat, lane, True)
        yield Used("extra", byte, size=1, steers=True)


def _pack_sources(pack: Selection, target: Target) -> Iterator[Source]:
    position = target.index
    for repeat in range(pack.repeat):
        lanes = enabled_lanes(pack, _lanes(pack), repeat)
        if pack.extra.tensor == ABSENT:
            chosen = lanes[[in_pattern(lane, pack.mode) for lane in lanes.tolist()]]
        else:
            bits = target.peek("extra", repeat * pack.src1_rep, int(lanes[-1]) // 8 + 1)
            chosen = lanes[np.unpackbits(bits, bitorder="little")[lanes] == 1]
            passed = lanes[lanes <= chosen[position]] if position < len(chosen) else lanes
            yield Used("extra", repeat * pack.src1_rep + np.unique(passed // 8), size=1, steers=True)
        if position < len(chosen):
            yield Copied("src0", lane_offset(pack, "src0", repeat, int(chosen[position])))
            return
        position -= len(chosen)


def _other(vector: Vector) -> str:
    return "{scalar}" if vector.src1.tensor == ABSENT else "{src1}"


def _condition(vector: Vector) -> str:
    return f"{{src0}} {_SYMBOLS.get(vector.mode, '?')} {_other(vector)}"


_BITS_HOME = (Buffer.UB, Buffer.REG)
OPS = [
    # `mode` has the bits of Relation. Each repeat writes a bit for every lane, end to end; a masked lane gives 0.
    Op(
        "compare",
        Vector,
        _compare_regions,
        _compare,
        lambda vector: f"{{dst}} ← {_condition(vector)}",
        lambda vector: (
            f"Sets a bit of {{dst}} for each lane where {_condition(vector)}, over {describe_extent(vector)}."
        ),
        optional=("src1", "extra"),
        cost=_cost,
        limits=stride_limits(blk=65535, rep=4095) | {"mode": (Relation.LT, Relation.NE)},
        defaults=DENSE | {"mask_mode": Mask.ALL, "mode": Relation.EQ},
        homes={"dst": _BITS_HOME},
        sources=_compare_sources,
        types=takes(HALF, v100=FLOATS, v220=FLOATS + INT32),
    ),
    # `extra` holds the bits. `mode` 0: every repeat uses the same ones; 1: each uses the next.
    Op(
        "select",
        Vector,
        _select_regions,
        _select,
        lambda vector: f"{{dst}} ← {{extra}} ? {{src0}} : {_other(vector)}",
        lambda vector: (
            f"Sets {{dst}} to {{src0}} where a bit of {{extra}} is 1, else to {_other(vector)}, "
            f"over {describe_extent(vector)}."
        ),
        optional=("src1",),
        cost=_cost,
        limits=stride_limits(blk=255, rep=255) | {"mode": (0, 1)},
        defaults=DENSE,
        homes={"extra": _BITS_HOME},
        sources=_select_sources,
        types=takes(HALF, v100=FLOATS),
    ),
    # Packs chosen lanes of src0 densely. They are chosen by the bits of `extra`, `src1_rep` BYTES further on in each
    # repeat; or, without it, by `mode`: 1 even lanes, 2 odd lanes, 3 to 6 lane 0 to 3 of each four, 7 all.
    Op(
        "pack",
        Selection,
        _pack_regions,
        _pack,
        "{dst} ← chosen lanes of {src0}",
        lambda pack: f"Packs {pack.kept:,} chosen lanes of {{src0}} into {{dst}}, from {describe_extent(pack)}.",
        optional=("src1", "extra"),
        cost=_cost,
        cycles=(14, 14),
        limits=stride_limits(blk=65535, rep=65535) | {"mode": (0, 7)},
        defaults=DENSE | {"mask_mode": Mask.ALL, "src1_rep": 0},
        results=("kept",),
        sources=_pack_sources,
        types=takes(v200=WORDS),
    ),
]
