"""A stamp for every byte, kept as one for each block unless its bytes differ."""

import numpy as np

from simulator.checks.sweep.model import Space, Sweep
from simulator.isa.definition import BLOCK
from simulator.native.marks import native
from simulator.native.primitives import address_of, at
from simulator.native.structs import Int32s

_STRIDE = 16  # blocks that are compared at once


@native
def _entries(space: Space, plane: int) -> Int32s:
    return at(address_of(space.entries) + 4 * plane * space.blocks, np.int32)


@native
def _split_stamps(sweep: Sweep, entry: int) -> Int32s:
    return at(address_of(sweep.splits) - 4 * BLOCK * (entry + 1), np.int32)


@native
def _all_equal(entries: Int32s, first: int, stamp: int) -> bool:
    difference = 0
    for block in range(_STRIDE):
        difference |= entries[first + block] ^ stamp
    return difference == 0


@native
def piece(sweep: Sweep, space: Space, plane: int, start: int, end: int) -> tuple[int, int]:
    """The stamp at `start`, and a byte up to `end` before which it does not change."""
    entries, block = _entries(space, plane), start >> 5
    stamp = entries[block] + 0
    if stamp < 0:
        stamps, end = _split_stamps(sweep, stamp), min(end, (block + 1) * BLOCK)
        stamp = stamps[start & 31]
        while start < end and stamps[start & 31] == stamp:
            start += 1
        return stamp, start
    end_block = (end + 31) >> 5
    while block < end_block and entries[block] == stamp:
        block += 1
        if block + _STRIDE <= end_block and block & (_STRIDE - 1) == 0:
            while block + _STRIDE <= end_block and _all_equal(entries, block, stamp):
                block += _STRIDE
    return stamp, min(block * BLOCK, end)


@native
def _mark_part(sweep: Sweep, entries: Int32s, start: int, end: int, stamp: int) -> None:
    """Within one block."""
    block = start >> 5
    old = entries[block]
    if old >= 0:
        if sweep.free_split:
            entries[block] = sweep.free_split
            sweep.free_split = _split_stamps(sweep, sweep.free_split)[0]
        elif sweep.split_count < sweep.split_capacity:
            sweep.split_count += 1
            entries[block] = -sweep.split_count
        else:
            return
        stamps = _split_stamps(sweep, entries[block])
        for byte in range(BLOCK):
            stamps[byte] = old
    stamps = _split_stamps(sweep, entries[block])
    for byte in range(start, end):
        stamps[byte & 31] = stamp


@native
def mark(sweep: Sweep, space: Space, plane: int, start: int, end: int, stamp: int) -> None:
    entries, first, last = _entries(space, plane), (start + 31) >> 5, end >> 5
    space.used |= 1 << plane
    if start & 31:
        _mark_part(sweep, entries, start, min(end, first * BLOCK), stamp)
    if end & 31 and first <= last:
        _mark_part(sweep, entries, last * BLOCK, end, stamp)
    if sweep.split_count:
        signs = 0
        for block in range(first, last):
            signs |= entries[block]
        for block in range(first, last if signs < 0 else first):
            if entries[block] < 0:
                _split_stamps(sweep, entries[block])[0] = sweep.free_split
                sweep.free_split = entries[block]
    for block in range(first, last):
        entries[block] = stamp
