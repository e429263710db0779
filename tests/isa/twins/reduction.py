from functools import partial

import numpy as np

from simulator.chip import Buffer
from simulator.dtypes import DType
from simulator.isa.reduction import Report
from tests.isa.cases import FLOAT, HALF
from tests.isa.twins.lanes import draw_mask, draw_strides, elements, enabled_lanes, lane_count
from tests.isa.twins.registry import twin


def tree_sum(values, place):
    """Of the last axis. At each level neighbours are added and rounded; an odd one out waits for the next."""
    while values.shape[-1] > 1:
        paired = values.shape[-1] // 2 * 2
        sums = place.rounded(values[..., 0:paired:2] + values[..., 1:paired:2])
        values = np.concatenate([sums, values[..., paired:]], axis=-1)
    return values[..., 0]


def repeats_of(i):
    """Each repeat's number, its enabled lanes, and all of its lanes' values, with 0 for the masked ones."""
    width = lane_count(i.src0)
    for repeat, lanes in enabled_lanes(i, width):
        values = i.src0[elements(i, "src0", repeat, lanes)]
        spread = np.zeros(width, values.dtype)
        spread[lanes] = values
        yield repeat, lanes, spread


def report(place, slot, mode, value, index):
    """Writes result number `slot`, which takes one element or two."""
    parts = Report(mode).name.split("_")
    for position, part in enumerate(parts, start=slot * len(parts)):
        if part == "VALUE":
            place.put(position, value)
        else:
            place.bits[position] = index


def group_lanes(i, grouping):
    return {"repeat": lane_count(i.src0), "block": i.src0.per_block, "pair": 2}[grouping]


def sums(grouping, i):
    group = group_lanes(i, grouping)
    for repeat, lanes, values in repeats_of(i):
        totals, used = tree_sum(values.reshape(-1, group), i.src0), np.unique(lanes // group)
        i.dst.put(repeat * i.dst_rep * len(totals) + used, totals[used])


def extremes(grouping, find, i):
    group = group_lanes(i, grouping)
    for repeat, lanes, values in repeats_of(i):
        for used in np.unique(lanes // group):
            members = lanes[lanes // group == used]
            best = members[find(values[members])]
            slot = repeat * i.dst_rep * (len(values) // group) + used
            report(i.dst, slot, Report.VALUE if grouping == "block" else i.mode, values[best], best)


def whole_sum(i):
    totals = np.array([tree_sum(values, i.src0) for _, _, values in repeats_of(i)])
    if len(totals):
        if i.extra:
            i.extra.put(np.arange(len(totals)), totals)
        i.dst.put(0, tree_sum(totals, i.src0))


def whole_extreme(find, i):
    candidates, positions = [], []
    for repeat, lanes, values in repeats_of(i):
        if i.extra:
            best = lanes[find(values[lanes])]
            report(i.extra, repeat, Report.VALUE_INDEX, values[best], best)
        candidates.extend(values[lanes])
        positions.extend(repeat * len(values) + lanes)
    if candidates:
        best = find(candidates)
        report(i.dst, 0, i.mode, candidates[best], positions[best])


def draw_reduction(grouping, d):
    dtype = d.one_of(HALF, FLOAT, DType.int16)
    d.operand("dst", dtype, alignment=dtype.size if grouping in ("repeat", "whole") else 32)
    d.operand("src0", dtype)
    if grouping == "whole" and d.chance():
        d.operand("extra", dtype)
    draw_mask(d, lane_count(d.operands["src0"]), most_repeats=d.number(4, 23) if grouping == "whole" else 4)
    draw_strides(d, "src0")
    d.set(dst_rep=[1, 0, 3], mode=list(Report))


for _name, _grouping, _run in [
    ("cadd", "repeat", partial(sums, "repeat")),
    ("cgadd", "block", partial(sums, "block")),
    ("cpadd", "pair", partial(sums, "pair")),
    ("cmax", "repeat", partial(extremes, "repeat", np.argmax)),
    ("cmin", "repeat", partial(extremes, "repeat", np.argmin)),
    ("cgmax", "block", partial(extremes, "block", np.argmax)),
    ("cgmin", "block", partial(extremes, "block", np.argmin)),
    ("reduce_add", "whole", whole_sum),
    ("reduce_max", "whole", partial(whole_extreme, np.argmax)),
    ("reduce_min", "whole", partial(whole_extreme, np.argmin)),
]:
    twin(_name, draw=partial(draw_reduction, _grouping))(_run)


def draw_accumulation(d):
    dtype = d.one_of(HALF, FLOAT)
    in_memory = d.chance()
    d.operand("dst", dtype, Buffer.UB if in_memory else Buffer.REG, alignment=dtype.size)
    d.operand("src0", dtype)
    if in_memory:
        d.operand("extra", dtype, Buffer.REG)
    draw_mask(d, 256 // dtype.size, most_repeats=9)
    draw_strides(d, "src0")


@twin("accumulate", draw=draw_accumulation)
def accumulate(i):
    total = np.float32(0)
    for _, _, values in repeats_of(i):
        total = i.src0.rounded(total + tree_sum(values, i.src0))
    for place in filter(None, (i.dst, i.extra)):
        place.put(0, total)
