"""What one panel points at for the others to show."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from simulator.recording.records import Tensor

NOBODY, SEVERAL = -1, -2


@dataclass(frozen=True)
class Element:
    """One cell. `index` is flat, in storage order; `core` says whose copy of a local tensor is meant."""

    tensor: Tensor
    index: int
    core: int


@dataclass(frozen=True, eq=False)
class Elements:
    """Many cells of one tensor, by flat index in any order."""

    tensor: Tensor
    indices: NDArray[np.integer]
    core: int


@dataclass(frozen=True, eq=False)
class Overlay:
    """What the Inspector draws over a tensor. `tile` and `valid` are in the axes of the tensor's declared shape."""

    caption: str
    tile: tuple[int, ...] | None = None  # a grid of tiles of this shape
    valid: tuple[range, ...] | None = None  # everything outside is dimmed
    owners: Callable[[NDArray[np.int64]], NDArray[np.integer]] | None = None  # flat indices to core, NOBODY or SEVERAL
