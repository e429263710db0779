"""Sets of bytes or elements, as sorted lists of ranges that neither touch nor overlap."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from simulator.recording.instruction import Access

Ranges = list[tuple[int, int]]


def merged(starts: NDArray[np.int64], ends: NDArray[np.int64]) -> Ranges:
    if not starts.size:
        return []
    order = np.argsort(starts, kind="stable")
    starts, ends = starts[order], np.maximum.accumulate(ends[order])
    breaks = np.flatnonzero(starts[1:] > ends[:-1])
    return list(zip(starts[np.append(0, breaks + 1)].tolist(), ends[np.append(breaks, -1)].tolist(), strict=True))


def touched(accesses: Iterable[Access]) -> Ranges:
    """The bytes of a buffer or allocation that some accesses to it touch."""
    starts, ends = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
    for access in accesses:
        offsets, lengths = access.runs()
        starts.append(access.tensor.address + offsets)
        ends.append(starts[-1] + lengths)
    return merged(np.concatenate(starts), np.concatenate(ends))


def common(first: Ranges, second: Ranges) -> Ranges:
    shared, left, right = [], 0, 0
    while left < len(first) and right < len(second):
        start, end = max(first[left][0], second[right][0]), min(first[left][1], second[right][1])
        if start < end:
            shared.append((start, end))
        left, right = (left + 1, right) if first[left][1] == end else (left, right + 1)
    return shared
