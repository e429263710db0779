"""Vector instructions that fill whole blocks from elsewhere, and the ramp."""

from collections.abc import Iterator

import numpy as np

from simulator.dtypes import DType
from simulator.isa.definition import BLOCK, READ, WRITE, Bench, Fields, Op, Operand, touch, touch_grid
from simulator.isa.elementwise import elementwise_cost, elementwise_regions
from simulator.isa.lane_sources import repeats_at
from simulator.isa.lanes import (
    DENSE,
    Vector,
    bank_cycles,
    describe_extent,
    float_vector,
    int_vector,
    lane_end,
    lanes_for,
    store_result,
    widest,
)
from simulator.isa.legal_types import BFLOAT, NUMBERS, WORDS, takes
from simulator.isa.numbers import is_float, load_bits, size_of, store_bits, to_float
from simulator.isa.sources import Copied, Scalar, Source, Target, Used
from simulator.isa.wording import counted
from simulator.native.marks import export, native
from simulator.native.primitives import copy_bytes, fill_bytes


class BlockFill(Fields):
    """Each repeat writes 8 blocks; block j of repeat r is `r * dst_rep + j * dst_blk` blocks into dst."""

    dst: Operand
    src: Operand
    offsets: Operand  # for a gather: 8 uint32 a repeat, each the bytes from src to a block
    repeat: int
    dst_blk: int
    dst_rep: int
    lowest: int  # a gather's results: the bytes that the offsets reached
    highest: int


@native
def _touch_blocks(fill: BlockFill, bench: Bench) -> None:
    touch_grid(bench, fill.dst, WRITE, 0, BLOCK, 8, fill.dst_blk * BLOCK, fill.repeat, fill.dst_rep * BLOCK)


@native
def _block_address(fill: BlockFill, position: int) -> int:
    return fill.dst.pointer + (position // 8 * fill.dst_rep + position % 8 * fill.dst_blk) * BLOCK


@export
def _cost(fill: BlockFill, bench: Bench) -> int:
    return fill.repeat * max(bench.op.cycles_16, bank_cycles(bench, fill.dst_blk))


@export
def _broadcast_regions(fill: BlockFill, bench: Bench) -> None:
    _touch_blocks(fill, bench)
    touch(bench, fill.src, READ, 8 * fill.repeat * size_of(fill.src.dtype))


@export
def _broadcast(fill: BlockFill, bench: Bench) -> None:
    """A repeat reads its eight elements before it writes, so they may lie in its first block."""
    size, elements = size_of(fill.src.dtype), int_vector(bench, 0)
    for repeat in range(fill.repeat):
        for block in range(8):
            elements[block] = load_bits(fill.src.pointer + (8 * repeat + block) * size, size)
        for block in range(8):
            target = _block_address(fill, 8 * repeat + block)
            for offset in range(0, BLOCK, size):
                store_bits(target + offset, size, elements[block])


@export
def _gather_regions(fill: BlockFill, bench: Bench) -> None:
    _touch_blocks(fill, bench)
    touch_grid(bench, fill.src, READ, fill.lowest, fill.highest - fill.lowest, 1, 0, 1, 0)
    touch(bench, fill.offsets, READ, 8 * 4 * fill.repeat)


@export
def _gather(fill: BlockFill, bench: Bench) -> None:
    lowest, highest = 1 << 60, -(1 << 60)
    for position in range(8 * fill.repeat):
        offset = load_bits(fill.offsets.pointer + 4 * position, 4)
        lowest, highest = min(lowest, offset), max(highest, offset + BLOCK)
        if offset + BLOCK <= fill.src.room:
            copy_bytes(_block_address(fill, position), fill.src.pointer + offset, BLOCK)
        else:
            fill_bytes(_block_address(fill, position), 0, BLOCK)
    fill.lowest, fill.highest = lowest, highest


@export
def _iota(vector: Vector, bench: Bench) -> None:
    floats, lanes, first = is_float(vector.dst.dtype), lanes_for(widest(vector)), vector.scalar
    as_floats, as_ints, start = float_vector(bench, 2), int_vector(bench, 2), to_float(first, vector.dst.dtype)
    for repeat in range(vector.repeat):
        end = lane_end(vector, bench, repeat)
        for lane in range(end):
            as_floats[lane], as_ints[lane] = start + np.float32(repeat * lanes + lane), first + repeat * lanes + lane
        store_result(vector, bench, floats, repeat, end)


def _last_position(fill: BlockFill, target: Target) -> int | None:
    """Of the blocks in the order that they are written."""
    block = target.offset // BLOCK
    writers = (
        8 * repeat + place
        for place in range(8)
        for repeat in repeats_at(block - place * fill.dst_blk, fill.dst_rep, fill.repeat)
    )
    return max(writers, default=None)


def _broadcast_sources(fill: BlockFill, target: Target) -> Iterator[Source]:
    if (position := _last_position(fill, target)) is not None:
        yield Copied("src", position * size_of(fill.src.dtype))


def _gather_sources(fill: BlockFill, target: Target) -> Iterator[Source]:
    if (position := _last_position(fill, target)) is not None:
        yield Copied("src", int(target.read("offsets", 4 * position, 1, DType.uint32)[0]) + target.offset % BLOCK)
        yield Used("offsets", 4 * position, size=4, steers=True)


_LIMITS = {"repeat": (0, 255), "dst_blk": (0, 65535), "dst_rep": (0, 4095)}
_DENSE_BLOCKS = {"repeat": 1, "dst_blk": 1, "dst_rep": 8}
OPS = [
    Op(
        "brcb",
        BlockFill,
        _broadcast_regions,
        _broadcast,
        "{dst} ← a block of each {src}",
        lambda fill: f"Fills a block of {{dst}} with each of {counted(8 * fill.repeat, 'element')} of {{src}}.",
        optional=("offsets",),
        cost=_cost,
        limits=_LIMITS,
        defaults=_DENSE_BLOCKS,
        sources=_broadcast_sources,
        types=takes(v220=WORDS + BFLOAT),
    ),
    Op(
        "gather_blocks",
        BlockFill,
        _gather_regions,
        _gather,
        "{dst} ← blocks of {src} at {offsets}",
        lambda fill: (
            f"Fills {counted(8 * fill.repeat, 'block')} of {{dst}} from {{src}}, at the byte offsets in {{offsets}}."
        ),
        cost=_cost,
        cycles=(2, 2),
        limits=_LIMITS,
        defaults=_DENSE_BLOCKS,
        results=("lowest", "highest"),
        sources=_gather_sources,
        types=takes(v220=WORDS + BFLOAT),
    ),
    # Lane n of repeat r gets `scalar` + r × lanes + n, rounded once. The chip takes several instructions.
    Op(
        "iota",
        Vector,
        elementwise_regions,
        _iota,
        "{dst} ← {scalar}, +1, +2, …",
        lambda vector: f"Fills {{dst}} with numbers that count up from {{scalar}}, over {describe_extent(vector)}.",
        optional=("src0", "src1", "extra"),
        cost=elementwise_cost,
        cycles=(2, 2),
        limits={"dst_blk": (0, 65535), "dst_rep": (0, 4095)},
        defaults=DENSE,
        sources=lambda vector, target: [Scalar("scalar", vector.dst.dtype)],
        types=takes(v200=NUMBERS),
    ),
]
