"""Vector addressing in reverse, for `Op.sources`: from an element to its repeat and lane, and on to the sources'."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.isa.definition import ABSENT, BLOCK
from simulator.isa.lanes import Mask, Vector, lanes_for, widest
from simulator.isa.numbers import size_of
from simulator.isa.sources import Copied, Scalar, Source, Target, Used, old_value


def lane_bits(vector: Vector, lanes: int, repeat: int) -> int:
    """Bit n says that lane n of a repeat is enabled."""
    mode, everything = vector.mask_mode, (1 << lanes) - 1
    if mode == Mask.BITS:
        return (vector.mask % (1 << 64) | vector.mask_high << 64) & everything
    if mode == Mask.ALL:
        return everything
    count = vector.mask - (repeat * lanes if mode == Mask.COUNTER else 0)
    return (1 << max(min(count, lanes), 0)) - 1


def enabled_lanes(vector: Vector, lanes: int, repeat: int) -> NDArray[np.intp]:
    bits = np.frombuffer(lane_bits(vector, lanes, repeat).to_bytes(16, "little"), np.uint8)
    return np.flatnonzero(np.unpackbits(bits, bitorder="little"))


def lane_offset(vector: Vector, operand: str, repeat: int, lane: Any) -> Any:
    """Where `dst`, `src0` or `src1` keeps a lane, or an array of lanes."""
    block, within = divmod(lane * size_of(getattr(vector, operand).dtype), BLOCK)
    return (repeat * getattr(vector, f"{operand}_rep") + block * getattr(vector, f"{operand}_blk")) * BLOCK + within


def repeats_at(distance: int, stride: int, end: int) -> list[int]:
    """The last repeats before `end` that start `distance` on. Two, as a counter may mask a lane of the very last."""
    if stride == 0:
        return [repeat for repeat in (end - 1, end - 2) if repeat >= 0 and distance == 0]
    repeat, rest = divmod(distance, stride)
    return [repeat] if rest == 0 and 0 <= repeat < end else []


def writing_lane(vector: Vector, lanes: int, target: Target) -> tuple[int, int] | None:
    """The last repeat and lane to write an element of dst."""
    block, within = divmod(target.offset, BLOCK)
    blk, rep, end = vector.dst_blk, vector.dst_rep, min(vector.repeat, target.before)
    writers = (
        (repeat, (position * BLOCK + within) // target.size)
        for position in range(8)
        for repeat in repeats_at(block - position * blk, rep, end)
    )
    return max(
        ((repeat, lane) for repeat, lane in writers if lane_bits(vector, lanes, repeat) >> lane & 1), default=None
    )


def lane_source(vector: Vector, operand: str, repeat: int, lane: Any, copied: bool = False) -> Source:
    """A lane of `src0` or `src1`, or the scalar if that operand is absent."""
    if getattr(vector, operand).tensor == ABSENT:
        return Scalar("scalar", (vector.dst if vector.src0.tensor == ABSENT else vector.src0).dtype)
    return (Copied if copied else Used)(operand, lane_offset(vector, operand, repeat, lane), repeat)


def same_lane_sources(
    operands: tuple[str, ...], vector: Vector, target: Target, copied: bool = False
) -> Iterator[Source]:
    """The hook, given `operands`, of an instruction that makes each lane from the same lane of those."""
    if found := writing_lane(vector, lanes_for(widest(vector)), target):
        repeat, lane = found
        for operand in operands:
            yield old_value(target, repeat) if operand == "dst" else lane_source(vector, operand, repeat, lane, copied)
