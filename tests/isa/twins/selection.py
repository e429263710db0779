import operator

import numpy as np

from simulator.chip import Buffer
from simulator.dtypes import DType
from simulator.isa.selection import Relation
from tests.isa.cases import FLOAT, FLOATS, HALF
from tests.isa.twins.lanes import (
    draw_lanewise,
    draw_mask,
    draw_strides,
    elements,
    enabled_lanes,
    lane_count,
    second_source,
)
from tests.isa.twins.registry import twin

DTYPES = (*FLOATS, DType.int16, DType.int32, DType.uint32)


def first_bits(place, count):
    packed = place.bytes[np.arange(-(-count // 8))].astype(np.uint8)
    return np.unpackbits(packed, bitorder="little").astype(bool)


def draw_bits(d, name, homes=(Buffer.UB, Buffer.REG)):
    d.operand(name, DType.uint16, d.one_of(*homes), d.rng.integers(0, 256, 128, np.uint8))


def draw_compare(d):
    dtype, sources = d.one_of(*DTYPES), d.one_of(("src0", "src1"), ("src0",))
    draw_bits(d, "dst")
    for name in sources:
        d.operand(name, dtype)
    draw_mask(d, 256 // dtype.size)
    draw_strides(d, *sources)
    d.set(mode=list(Relation), scalar=d.scalar(dtype))


@twin("compare", draw=draw_compare)
def compare(i):
    holds, width = getattr(operator, Relation(i.mode).name.lower()), lane_count(i.src0)
    for repeat, lanes in enabled_lanes(i, width):
        bits = np.zeros(width, bool)
        bits[lanes] = holds(i.src0[elements(i, "src0", repeat, lanes)], second_source(i, repeat, lanes))
        i.dst.bytes[repeat * width // 8 + np.arange(width // 8)] = np.packbits(bits, bitorder="little")


def draw_select(d):
    dtype = d.one_of(*DTYPES)
    draw_lanewise(d, dtype, dtype, d.one_of(("src0", "src1"), ("src0",)))
    draw_bits(d, "extra")
    d.set(mode=(0, 1))


@twin("select", draw=draw_select)
def select(i):
    width = lane_count(i.src0)
    for repeat, lanes in enabled_lanes(i, width):
        positions = lanes + (repeat * width if i.mode else 0)
        chosen = first_bits(i.extra, positions[-1] + 1)[positions]
        first, second = i.src0.bits[elements(i, "src0", repeat, lanes)], second_source(i, repeat, lanes, raw=True)
        i.dst.bits[elements(i, "dst", repeat, lanes)] = np.where(chosen, first, second)


def draw_pack(d):
    dtype = d.one_of(HALF, FLOAT, DType.uint16)
    d.operand("dst", dtype)
    d.operand("src0", dtype)
    draw_mask(d, 256 // dtype.size)
    draw_strides(d, "src0")
    if d.chance():
        draw_bits(d, "extra", homes=[Buffer.UB])
        d.set(src1_rep=[0, 32 // dtype.size, 32])
    else:
        d.set(mode=(1, 7))


PATTERNS = {1: "10", 2: "01", 3: "1000", 4: "0100", 5: "0010", 6: "0001", 7: "1"}


@twin("pack", draw=draw_pack)
def pack(i):
    kept, repeats = [], enabled_lanes(i, lane_count(i.src0))
    for repeat, lanes in repeats:
        if i.extra:  # the bits are fetched a whole repeat at a time, but for the last repeat
            count = lanes[-1] + 1 if repeat == len(repeats) - 1 else lane_count(i.src0)
            chosen = first_bits(i.extra + repeat * i.src1_rep, count)
        else:
            chosen = np.resize([digit == "1" for digit in PATTERNS[i.mode]], 128)
        kept.extend(i.src0.bits[elements(i, "src0", repeat, lanes)][chosen[lanes]])
    i.dst.bits[np.arange(len(kept))] = kept
    return {"kept": len(kept)}


def draw_rows(d):
    dtype = d.one_of(HALF, FLOAT)
    d.operand("dst", dtype)
    d.operand("src", dtype)
    d.set(
        rows=[1, 2, 5, 0], row_elems=d.one_of(64, (0, 300)), src_blk=[1, 1, 2, 0], src_rep=[8, 0, 3, 40], pattern=(1, 7)
    )
    if d.chance():
        d.operand("bits", DType.uint8, values=d.rng.integers(0, 256, 1024, np.uint8))
        d.set(bits_rep=[0, 1, 2])


@twin("pack_rows", draw=draw_rows)
def pack_rows(i):
    kept, columns = [], np.arange(i.row_elems)
    for row in range(i.rows):
        if i.bits:
            chosen = first_bits(i.bits + 32 * row * i.bits_rep, i.row_elems)[: i.row_elems]
        else:
            chosen = np.resize([digit == "1" for digit in PATTERNS[i.pattern]], i.row_elems)
        kept.extend(i.src.bits[elements(i, "src", row, columns)][chosen])
    i.dst.bits[np.arange(len(kept))] = kept
    return {"kept": len(kept)}
