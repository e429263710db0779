"""Choosing rows and columns for things that have none, or too many."""

from math import log, prod, sqrt

import numpy as np

from npuviz.gui.heatmap.subject import ABSENT, Offsets

WORST_STRETCH = 24


def natural_columns(shape: tuple[int, ...], aspect: float = 1) -> int:
    """A row length that ends at an axis of `shape`, or failing that a power of two, for a picture of this aspect."""
    size = max(prod(shape), 1)

    def stretch(columns: int) -> float:
        return abs(log(columns * columns / size / aspect))

    columns = min((max(prod(shape[axis:]), 1) for axis in range(1, len(shape))), key=stretch, default=0)
    if columns and stretch(columns) <= log(WORST_STRETCH):
        return columns
    return min(2 ** max(round(log(sqrt(size * aspect), 2)), 0), size)


def fold(offsets: Offsets, columns: int) -> Offsets:
    padding = -offsets.size % columns
    return np.pad(offsets.ravel(), (0, padding), constant_values=ABSENT).reshape(-1, columns)
