"""Boxes, and records sorted by score."""

from functools import partial

import numpy as np

from simulator.chip import Buffer
from simulator.dtypes import DType
from tests.isa.cases import FLOAT, HALF
from tests.isa.memory import from_bits, grid
from tests.isa.twins.elementwise import maximum, minimum
from tests.isa.twins.registry import twin

SIXTEEN = np.arange(16)


def draw_proposals(sources, d):
    dtype = d.one_of(HALF, FLOAT)
    for name in ("dst", *sources):
        d.operand(name, dtype)
    d.set(repeat=(0, 4), field=(0, 7), edge=[FLOAT.to_bits(1), 0])


draw_one, draw_two = partial(draw_proposals, ["src0"]), partial(draw_proposals, ["src0", "src1"])


@twin("concat", draw=draw_one)
def concat(i):
    boxes = np.arange(16 * i.repeat)
    i.dst.bits[8 * boxes + i.field] = i.src0.bits[boxes]


@twin("extract", draw=draw_one)
def extract(i):
    boxes = np.arange(16 * i.repeat)
    i.dst.bits[boxes] = i.src0.bits[8 * boxes + i.field]


def box_corners(place, count):
    """(x1, y1) and (x2, y2) of each box."""
    return np.split(place[grid((count, 8), (4, 1))], 2, axis=1)


def sides(i, low, high):
    return i.dst.rounded(i.dst.rounded(high - low) + from_bits(i.edge, FLOAT))


@twin("box_area", draw=draw_one)
def box_area(i):
    width, height = sides(i, *box_corners(i.src0, 16 * i.repeat)).T
    i.dst[np.arange(16 * i.repeat)] = width * height


@twin("box_overlap", draw=draw_two)
def box_overlap(i):
    if i.repeat:
        (low, high), (other_low, other_high) = box_corners(i.src0, 16 * i.repeat), box_corners(i.src1, 16)
        shared = sides(i, maximum(low[:, None], other_low), minimum(high[:, None], other_high))
        shared = np.where(shared < 0, 0, shared)
        i.dst[grid((16 * i.repeat, 16), (16, 1))] = shared[..., 0] * shared[..., 1]


@twin("outer_add", draw=draw_two)
def outer_add(i):
    if i.repeat:
        i.dst[grid((16 * i.repeat, 16), (16, 1))] = np.add.outer(i.src0[np.arange(16 * i.repeat)], i.src1[SIXTEEN])


def draw_bit_rows(d, name, buffer=Buffer.UB):
    """Few bits are set, or every box would be suppressed."""
    d.operand(name, DType.uint16, buffer, np.packbits(d.rng.random(8192) < d.one_of(0.01, 0.1)))


def draw_suppress(d):
    draw_bit_rows(d, "dst", Buffer.REG)
    draw_bit_rows(d, "rows")
    d.operand("flags", DType.uint16, values=d.rng.integers(0, 3, 512, np.uint16))
    d.set(repeat=(0, 4), rows_rep=(0, 3), flags_rep=(0, 3))


@twin("suppress", draw=draw_suppress)
def suppress(i):
    rows = i.rows[grid((i.repeat, 16 * i.rows_rep), (16, 1))]
    flags = i.flags[grid((i.repeat, 16 * i.flags_rep), (16, 1))]
    i.dst[0] |= np.bitwise_or.reduce(rows[flags == 0])


def draw_diagonal(d):
    d.operand("dst", DType.uint16)
    draw_bit_rows(d, "register", Buffer.REG)
    draw_bit_rows(d, "rows")


@twin("suppress_diagonal", draw=draw_diagonal)
def suppress_diagonal(i):
    marked, rows, kept = i.register[0], i.rows[SIXTEEN], []
    for box in range(16):
        if not any(bits >> box & 1 for bits in [marked, *rows[kept]]):
            kept.append(box)
    i.dst[SIXTEEN] = ~np.isin(SIXTEEN, kept)


def ranking(scores):
    """Along the last axis: NaN first, then descending, then NaN with its sign set; stable."""
    return np.lexsort((-np.where(np.isnan(scores), 0, scores), np.isnan(scores) * -np.copysign(1, scores)))


def draw_sort(d, with_indices=False):
    dtype = d.one_of(HALF, FLOAT)
    d.operand("dst", dtype)
    d.operand("src", dtype)
    if not with_indices:
        d.maybe_in_place("src")
    elif d.chance():
        d.operand("indices", DType.uint32)
    d.set(repeat=(0, 4))


@twin("sort16", draw=draw_sort)
def sort16(i):
    everything = grid((i.repeat, 128), (16, 8), (8, 1))
    order = ranking(i.src[everything[..., 4]])
    i.dst.bits[everything] = np.take_along_axis(i.src.bits[everything], order[..., None], axis=1)


@twin("sort32", draw=partial(draw_sort, with_indices=True))
def sort32(i):
    positions = grid((i.repeat, 32), (32, 1))
    order, words = ranking(i.src[positions]), i.dst.viewed_as(DType.uint32)
    words[2 * positions] = np.take_along_axis(i.src.bits[positions], order, axis=1)
    words[2 * positions + 1] = np.take_along_axis(i.indices[positions] if i.indices else positions, order, axis=1)


def record_shape(dtype, proposals):
    """The elements of a record, and which of them is the score."""
    return (8, 4) if proposals else (8 // dtype.size, 0)


def draw_merge(proposals, d):
    dtype, lists = d.one_of(HALF, FLOAT), d.number(2, 4)
    width, score = record_shape(dtype, proposals)
    d.set(stops=(0, 1))
    d.set(repeat=1 if d.fields["stops"] else [1, 3, 0])
    d.set(**{f"length{n}": (d.fields["stops"], 12) for n in range(4)})
    d.operand("dst", dtype)
    for n in range(lists):
        records = d.values(dtype, 200 * width).reshape(200, width)
        d.operand(f"src{n}", dtype, values=records[ranking(records[:, score])], alignment=width * dtype.size)


def merge(proposals, i):
    """Merging sorted lists is a stable sort of them, laid end to end."""
    width, score = record_shape(i.dst.dtype, proposals)
    lengths = [getattr(i, f"length{n}") if getattr(i, f"src{n}") else 0 for n in range(4)]
    owners, taken = np.repeat(range(4), lengths), [0] * 4
    for repeat in range(i.repeat if sum(lengths) else 0):
        start = repeat * sum(lengths) * width
        lists = [(getattr(i, f"src{n}"), start + grid((lengths[n], width), (width, 1))) for n in set(owners)]
        order = ranking(np.concatenate([place[indices[:, score]] for place, indices in lists]))
        if i.stops:
            last_of_a_list = np.isin(order, np.cumsum(lengths) - 1)
            order = order[: last_of_a_list.argmax() + 1]
        records = np.concatenate([place.bits[indices] for place, indices in lists])
        i.dst.bits[start + grid((len(order), width), (width, 1))] = records[order]
        taken = np.bincount(owners[order], minlength=4)
    return {f"taken{n}": int(count) for n, count in enumerate(taken)}


twin("merge_proposals", draw=partial(draw_merge, True))(partial(merge, True))
twin("merge", draw=partial(draw_merge, False))(partial(merge, False))
