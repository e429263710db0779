"""The program's allocations of global memory, and what the host does to them."""

import ctypes
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from simulator.native.structs import raw_address
from simulator.recording.recorder import Recorder
from simulator.recording.records import Declaration

_PADDING_BYTES = 32  # hosts round allocations up to whole blocks, and kernels read whole blocks


@dataclass
class Piece:
    """An allocation."""

    memory: int
    name: str = ""  # the host's for it, if it has one
    is_scratch: bool = False
    is_recorded: bool = False  # a launch or the journal has had it, so from now on a change must be in the journal
    has_contents: bool = False
    is_read_back: bool = False
    declared: Declaration | None = None  # its type, shape and format, where the host knows them


def bytes_at(address: int, count: int) -> NDArray[np.uint8]:
    return (
        np.frombuffer(memoryview((ctypes.c_uint8 * count).from_address(address)), np.uint8)
        if count
        else np.zeros(0, np.uint8)
    )


class GlobalMemory:
    def __init__(self, recorder: Recorder) -> None:
        self.pieces: dict[int, Piece] = {}
        self._recorder = recorder
        self._last_seen: dict[int, NDArray[np.uint8]] = {}  # of the allocations that the host can write to unseen

    def describe(self, memory: int) -> tuple[int, int, int, int]:
        """As the runtime's `adopt` takes it."""
        allocation = self._recorder.catalog.allocations[memory]
        self.pieces.setdefault(memory, Piece(memory, has_contents=allocation.defined))
        return memory, allocation.size_bytes, allocation.offset, raw_address(self._recorder.memories.images[memory])

    def contents(self, memory: int) -> NDArray[np.uint8]:
        return self._recorder.memories.images[memory][: self._recorder.catalog.allocations[memory].size_bytes]

    def on_allocate(self, size_bytes: int, is_shared: int) -> tuple[int, ...]:
        """Programs count on fresh device memory being zero. It is here too, but the checks know it as unwritten."""
        memory = self._recorder.allocate(size_bytes, zeros=True)
        self.pieces[memory] = Piece(memory)
        if is_shared:
            self._last_seen[memory] = np.zeros(size_bytes, np.uint8)
        return self.describe(memory)

    def allocate_junk(self, size_bytes: int) -> tuple[int, ...]:
        """As from an allocator that hands out memory again."""
        return self.describe(self._recorder.allocate(size_bytes))

    def on_free(self, memory: int) -> None:
        """The recording keeps the bytes."""
        if memory in self._last_seen:
            self._catch_up(memory)
            del self._last_seen[memory]
        self._recorder.memories.release(self._recorder.catalog.allocations[memory])

    def on_allocate_zeros(self, size_bytes: int) -> tuple[int, ...]:
        return self.describe(self._recorder.allocate(size_bytes, np.zeros(0, np.uint8), zeros=True))

    def on_allocate_scratch(self, size_bytes: int, text: str = "") -> tuple[int, ...]:
        memory = self._recorder.allocate(size_bytes, zeros=True)
        self.pieces[memory] = Piece(memory, text, is_scratch=True)
        return self.describe(memory)

    def hold(self, name: str, contents: NDArray[np.uint8]) -> int:
        """A new allocation that has these bytes from the start, and is no input."""
        memory = self._recorder.allocate(contents.size, contents)
        self.pieces[memory] = Piece(memory, name, is_scratch=True, has_contents=True)
        return memory

    def on_write_from_host(self, memory: int, address: int, source: int, size_bytes: int) -> None:
        self.write(memory, address, bytes_at(source, size_bytes))

    def on_read_by_host(self, memory: int) -> None:
        self.pieces[memory].is_read_back = True

    def write(self, memory: int, address: int, data: NDArray[np.uint8]) -> None:
        piece, allocation = self.pieces[memory], self._recorder.catalog.allocations[memory]
        is_whole = address == 0 and data.size + _PADDING_BYTES > allocation.size_bytes
        if piece.is_recorded or not (is_whole or allocation.defined):
            piece.is_recorded = True  # the journal tells the checks which part is set
            self._recorder.write_from_host(memory, address, data)
        else:
            self.contents(memory)[address : address + data.size] = data
            self.count_as_filled(memory)
        piece.has_contents = True
        if memory in self._last_seen:
            self._last_seen[memory][address : address + data.size] = data

    def count_as_filled(self, memory: int) -> None:
        if not (allocation := self._recorder.catalog.allocations[memory]).defined:
            self._recorder.amend(memory, replace(allocation, defined=True))

    def catch_up_with_host(self) -> None:
        """Finds what the host has written through pointers from GmAlloc."""
        for memory in self._last_seen:
            self._catch_up(memory)

    def remember_for_host(self) -> None:
        for memory, last_seen in self._last_seen.items():
            last_seen[:], self.pieces[memory].is_read_back = self.contents(memory), True

    def _catch_up(self, memory: int) -> None:
        if not np.array_equal(self._last_seen[memory], self.contents(memory)):
            written = self.contents(memory).copy()
            self.contents(memory)[:] = self._last_seen[memory]
            self.write(memory, 0, written)
