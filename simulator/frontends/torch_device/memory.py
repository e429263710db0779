"""The device's memory. It is the process's own until a kernel reaches it, so torch's temporaries are never recorded."""

import ctypes
import mmap
import sys
from bisect import bisect_right
from collections import defaultdict, deque
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.errors import LoadError

ND, FRACTAL_NZ = 2, 29  # the vendor's numbers for formats

_MARGIN_UNIT = 32 << 20  # a pointer that has run off one block must not be taken for its neighbour
_ARENA_SIZES = (1 << 42, 1 << 38, 1 << 34)
_MAP_FIXED, _NO_ACCESS = 0x10, 0
# torch's allocator keeps freed memory, and bindings rely on it: they launch on the address of a temporary.
_WAITING_BLOCKS, _WAITING_BYTES = 64, 256 << 20


@dataclass(eq=False)
class Block:
    """The memory of one storage. Its type and shape are those of the tensor that it was made for."""

    start: int
    size_bytes: int
    margin_bytes: int
    dtype: str
    shape: tuple[int, ...]
    format: int = ND
    rows: Any = None  # in a fractal format: a CPU tensor with the same elements in row order, as torch shows them
    written: NDArray[np.bool_] | bool = False  # by torch: all, none, or these bytes
    memory: int | None = None  # its allocation in the recording, once a kernel has reached it

    @property
    def data(self) -> NDArray[np.uint8]:
        return np.ctypeslib.as_array((ctypes.c_uint8 * self.size_bytes).from_address(self.start))


class Arena:
    """One range of addresses, so that the runtime can tell at once whether a pointer may be torch's."""

    def __init__(self) -> None:
        self.start, self.size_bytes = _reserve()
        self.has_recorded = False  # a kernel has reached one of its blocks
        self._end = self.start
        self._slots: list[int] = []  # their starts, in order
        self._blocks: dict[int, Block] = {}  # by slot
        self._spare: defaultdict[int, list[int]] = defaultdict(list)  # slots, by their margin
        self._plain: dict[int, NDArray[np.uint8]] = {}  # where there is no arena
        self._freed: deque[Block] = deque()

    def allocate(self, size_bytes: int, dtype: str, shape: tuple[int, ...]) -> Block:
        """It holds zeros, which nobody has written."""
        if self.size_bytes:
            margin = -(-(size_bytes + 1) // _MARGIN_UNIT) * _MARGIN_UNIT
            slot = self._spare[margin].pop() if self._spare[margin] else self._new_slot(3 * margin)
            if not (slot and _map(slot + margin, size_bytes + 1, mmap.PROT_READ | mmap.PROT_WRITE)):
                raise MemoryError(f"NPU out of memory: no room for {size_bytes:,} bytes")
        else:
            plain = np.zeros(size_bytes + 1, np.uint8)
            slot, margin = plain.ctypes.data, 0
            self._plain[slot] = plain
        self._blocks[slot] = Block(slot + margin, size_bytes, margin, dtype, shape)
        return self._blocks[slot]

    def near(self, address: int) -> Block | None:
        """The block that holds an address, or in whose margins it lies."""
        if not self.start <= address < self._end:
            return self._blocks.get(address)
        return self._blocks.get(self._slots[bisect_right(self._slots, address) - 1])

    def free(self, block: Block) -> None:
        """The collector may call this at any moment, so the work is left for `sweep`."""
        self._freed.append(block)

    def sweep(self) -> list[Block]:
        """Gives the blocks that have gone. Those that are recorded keep their addresses."""
        gone, waiting_bytes = [], sum(block.size_bytes for block in list(self._freed))
        while len(self._freed) > _WAITING_BLOCKS or (waiting_bytes > _WAITING_BYTES and len(self._freed) > 1):
            gone.append(block := self._freed.popleft())
            waiting_bytes -= block.size_bytes
            slot = block.start - block.margin_bytes
            del self._blocks[slot]
            if self._plain.pop(slot, None) is None and block.memory is None:
                _map(block.start, block.size_bytes + 1, _NO_ACCESS)
                self._spare[block.margin_bytes].append(slot)
        return gone

    def _new_slot(self, size_bytes: int) -> int:
        if self._end + size_bytes > self.start + self.size_bytes:
            return 0
        self._slots.append(self._end)
        self._end += size_bytes
        return self._slots[-1]


@cache
def arena() -> Arena:
    return Arena()


def _reserve() -> tuple[int, int]:
    """Only Linux runs kernels that take addresses."""
    if sys.platform != "linux":
        return 0, 0
    for size_bytes in _ARENA_SIZES:
        if start := _map(0, size_bytes, _NO_ACCESS):
            return start, size_bytes
    raise LoadError("there are not enough free addresses for the npu device: raise `ulimit -v`")


def _map(start: int, size_bytes: int, access: int) -> int:
    """New pages, anywhere if `start` is 0. Gives their start, or 0."""
    flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | (_MAP_FIXED if start else 0)
    return int(max(_system_map()(start, size_bytes, access, flags, -1, 0), 0))


@cache
def _system_map() -> Any:
    whole, word = ctypes.c_int, ctypes.c_int64
    return ctypes.CFUNCTYPE(word, word, word, whole, whole, whole, word)(("mmap", ctypes.CDLL(None)))
