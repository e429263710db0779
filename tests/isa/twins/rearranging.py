from dataclasses import replace
from functools import partial

import numpy as np

from simulator.dtypes import DType
from tests.isa.cases import FLOAT, HALF
from tests.isa.memory import grid
from tests.isa.twins.lanes import draw_mask, draw_strides, elements, enabled_lanes, lane_count
from tests.isa.twins.registry import twin

TILE = np.arange(256).reshape(16, 16)


def draw_tiles(d):
    d.operand("dst", HALF)
    d.operand("src", HALF)
    d.set(repeat=(0, 5), dst_rep=(0, 3), src_rep=(0, 3))
    if d.maybe_in_place("src"):
        d.set(dst_rep=d.fields["src_rep"])


@twin("transpose", draw=draw_tiles)
def transpose(i):
    for repeat in range(i.repeat):
        i.dst.bits[TILE + repeat * i.dst_rep * 256] = i.src.bits[TILE + repeat * i.src_rep * 256].T


def draw_blocks(d):
    dtype = d.one_of(HALF, FLOAT, DType.int8)
    d.operand("dst", dtype)
    d.operand("src", dtype)
    d.maybe_in_place("src")
    for side in ("dst", "src"):
        first = d.operands.pop(side)
        for index, block in enumerate(d.rng.permutation(d.one_of(16, 100))[:16]):
            d.operands[f"{side}{index}"] = replace(first, address=first.address + 32 * int(block))
    d.set(repeat=[1, 2, 3, 0], dst_rep=[0, 1, 16], src_rep=[0, 1, 16], dst_high=(0, 1), src_high=(0, 1))


@twin("transpose_blocks", draw=draw_blocks)
def transpose_blocks(i):
    size = i.dst0.size
    row = np.arange(min(16, 32 // size))
    source_row, target_row = (row + 16 * high * (size == 1) for high in (i.src_high, i.dst_high))
    for repeat in [1] if i.repeat == 1 else range(i.repeat):
        sources = [getattr(i, f"src{n}").bits + repeat * i.src_rep * 32 for n in range(16)]
        turned = np.array([source[source_row] for source in sources]).T.reshape(16, -1)
        for n, values in enumerate(turned):
            (getattr(i, f"dst{n}").bits + repeat * i.dst_rep * 32)[target_row] = values


def draw_matrix(d):
    dtype = d.one_of(HALF, FLOAT, DType.int8)
    d.operand("dst", dtype)
    d.operand("src", dtype)
    d.set(rows=(0, 70), columns=(0, 70))


@twin("transpose_matrix", draw=draw_matrix)
def transpose_matrix(i):
    i.dst.bits[grid((i.columns, i.rows), (i.rows, 1))] = i.src.bits[grid((i.rows, i.columns), (i.columns, 1))].T


def draw_indexed(dense, table, d):
    dtype = d.one_of(HALF, FLOAT)
    d.operand(dense, dtype)
    d.operand(table, dtype, alignment=dtype.size)
    offsets = d.rng.integers(0, d.one_of(4000, 20), 1024) * dtype.size
    d.operand("src1", DType.int32, values=offsets.astype(np.int32))
    draw_mask(d, 256 // dtype.size)
    draw_strides(d, dense)
    d.set(scalar=[0, dtype.size, 1024])


def indexed_lanes(i):
    width = lane_count(i.dst)
    for repeat, lanes in enabled_lanes(i, width):
        yield repeat, lanes, (i.scalar + i.src1[repeat * width + lanes]) // i.dst.size


@twin("gather", draw=partial(draw_indexed, "dst", "src0"), spans="src0")
def gather(i):
    for repeat, lanes, indices in indexed_lanes(i):
        i.dst.bits[elements(i, "dst", repeat, lanes)] = i.src0.bits[indices]


@twin("scatter", draw=partial(draw_indexed, "src0", "dst"), spans="dst")
def scatter(i):
    for repeat, lanes, indices in indexed_lanes(i):
        i.dst.bits[indices] = i.src0.bits[elements(i, "src0", repeat, lanes)]
