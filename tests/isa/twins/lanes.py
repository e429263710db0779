"""Masks, repeats and strides."""

import numpy as np

from simulator.isa.lanes import Mask
from tests.isa.memory import from_bits, widen


def lane_count(*places):
    return min(128, *(256 // place.dtype.size for place in places if place))


def enabled_lanes(i, width):
    """For each repeat that does anything, its number and its lanes."""
    lanes = np.arange(width)
    if i.mask_mode == Mask.COUNTER:
        return [(repeat, lanes[: i.mask - done]) for repeat, done in enumerate(range(0, i.mask, width))]
    if i.mask_mode == Mask.LEADING:
        lanes = lanes[: i.mask]
    elif i.mask_mode == Mask.BITS:
        words = np.array([i.mask, i.mask_high], "<i8")
        lanes = np.flatnonzero(np.unpackbits(words.view(np.uint8), bitorder="little")[:width])
    return [(repeat, lanes) for repeat in range(i.repeat) if len(lanes)]


def elements(i, name, repeat, lanes):
    """Where an operand keeps these lanes."""
    per_block = getattr(i, name).per_block
    block = repeat * getattr(i, f"{name}_rep") + lanes // per_block * getattr(i, f"{name}_blk")
    return block * per_block + lanes % per_block


def second_source(i, repeat, lanes, raw=False):
    """src1, or the scalar that stands in for it."""
    if i.src1:
        return (i.src1.bits if raw else i.src1)[elements(i, "src1", repeat, lanes)]
    typed = i.src0 or i.dst
    dtype = (typed.bits if raw else typed).dtype
    return np.full(len(lanes), widen(from_bits(i.scalar, dtype), dtype))


def draw_mask(d, width, most_repeats=4):
    mode = d.one_of(*Mask)
    d.set(mask_mode=mode, repeat=[1, 2, 3, most_repeats, 0])
    if mode == Mask.LEADING:
        d.set(mask=d.one_of(width, (0, width), (1, width)))
    elif mode == Mask.COUNTER:
        d.set(mask=d.one_of((0, most_repeats * width), (width, most_repeats * width), 2 * width))
    elif mode == Mask.BITS:
        run = d.one_of(1, 2, 5, 16)  # neighbours that are on or off together
        lanes = np.repeat(d.rng.random(128) < d.one_of(0.5, 0.1, 0.9), run)[:128] & (np.arange(128) < width)
        low, high = np.packbits(lanes, bitorder="little").view("<i8")
        d.set(mask=low, mask_high=high)


def draw_strides(d, *names):
    for name in names:
        d.set(**{f"{name}_blk": [1, 1, 2, 0, 9], f"{name}_rep": [8, 0, 1, 4, 19]})


def draw_in_place(d, source):
    if d.operands["dst"].dtype == d.operands[source].dtype and d.maybe_in_place(source):
        d.set(dst_blk=d.fields[f"{source}_blk"], dst_rep=d.fields[f"{source}_rep"])


def draw_lanewise(d, target, source, sources):
    """dst and the named sources, with a mask and strides."""
    d.operand("dst", target)
    for name in sources:
        d.operand(name, source)
    draw_mask(d, lane_count(*d.operands.values()))
    draw_strides(d, "dst", *sources)
    if "src1" not in sources:
        d.set(scalar=d.scalar(source))
    if sources:
        draw_in_place(d, d.one_of(*sources))
