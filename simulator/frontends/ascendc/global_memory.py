"""The program's allocations of global memory, and what the host does to them."""

import ctypes
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from simulator.native.structs import raw_address
from simulator.recording.recorder import Recorder


@dataclass
class Piece:
    """An allocation."""

    memory: int
    name: str = ""  # the host's for it, if it has one
    is_scratch: bool = False
    is_recorded: bool = False  # a launch has had it, so from now on a change must be in the journal
    has_contents: bool = False
    is_read_back: bool = False
    last_seen: NDArray[np.uint8] | None = None  # of memory that the host can write to unseen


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
        self.pieces[memory] = Piece(memory, last_seen=self.contents(memory).copy() if is_shared else None)
        return self.describe(memory)

    def on_allocate_zeros(self, size_bytes: int) -> tuple[int, ...]:
        return self.describe(self._recorder.allocate(size_bytes, np.zeros(0, np.uint8), zeros=True))

    def on_allocate_scratch(self, size_bytes: int, text: str = "") -> tuple[int, ...]:
        memory = self._recorder.allocate(size_bytes, zeros=True)
        self.pieces[memory] = Piece(memory, text, is_scratch=True)
        return self.describe(memory)

    def on_write_from_host(self, memory: int, address: int, source: int, size_bytes: int) -> None:
        self.write(memory, address, bytes_at(source, size_bytes))

    def on_read_by_host(self, memory: int) -> None:
        self.pieces[memory].is_read_back = True

    def write(self, memory: int, address: int, data: NDArray[np.uint8]) -> None:
        piece, allocation = self.pieces[memory], self._recorder.catalog.allocations[memory]
        if piece.is_recorded:
            self._recorder.write_from_host(memory, address, data)
        else:
            self.contents(memory)[address : address + data.size] = data
            if not allocation.defined:
                self._recorder.amend(memory, replace(allocation, defined=True))
        piece.has_contents = True
        if piece.last_seen is not None:
            piece.last_seen[address : address + data.size] = data

    def catch_up_with_host(self) -> None:
        """Finds what the host has written through pointers from GmAlloc."""
        for piece in self.pieces.values():
            if piece.last_seen is not None and not np.array_equal(piece.last_seen, self.contents(piece.memory)):
                written = self.contents(piece.memory).copy()
                self.contents(piece.memory)[:] = piece.last_seen
                self.write(piece.memory, 0, written)

    def remember_for_host(self) -> None:
        for piece in self.pieces.values():
            if piece.last_seen is not None:
                piece.last_seen[:], piece.is_read_back = self.contents(piece.memory), True
