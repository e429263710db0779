"""What memory holds before anything writes it: noise that depends only on the seed and the place."""

import numpy as np
from numpy.typing import NDArray

from simulator.engine.machine import BUFFERS
from simulator.native.marks import export, native
from simulator.native.primitives import at


@native
def _noise(key: int, position: int) -> int:
    """The SplitMix64 generator, at any position."""
    mixed = np.uint64(key) + np.uint64(position) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(mixed ^ (mixed >> np.uint64(31)))  # type: ignore[return-value]


@export
def fill_garbage(address: int, size: int, seed: int, place: int) -> None:
    """`place` is -1 - memory for a global allocation, and core * BUFFERS + buffer for a local one."""
    key, words = _noise(_noise(seed, 1), place), size // 8
    for index in range(words):
        at(address, np.int64)[index] = _noise(key, index)
    for index in range(8 * words, size):
        at(address, np.uint8)[index] = _noise(key, words) >> 8 * (index & 7)


def fill_local(memory: NDArray[np.uint8], seed: int, core: int, buffer: int) -> None:
    fill_garbage(memory, memory.size, seed, core * BUFFERS + buffer)
