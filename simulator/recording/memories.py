"""The chip's memory while a kernel runs."""

import mmap
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.engine.garbage import fill_garbage, fill_local
from simulator.engine.machine import BUFFERS, Machine, Memory
from simulator.errors import LoadError
from simulator.isa.wording import byte_size
from simulator.native.structs import raw_address
from simulator.recording.files import GUARD_BYTES, HUGE_PAGE_BYTES, map_to_write
from simulator.recording.records import Allocation

MAX_GLOBAL_BYTES = 16 << 30  # that are allocated at one time
SYSTEM_WORKSPACE_BYTES = 16 << 20  # at the start of a workspace, before the kernel's own part
_OWN_MAPS = 32  # a map holds a file descriptor, so the allocations after these share maps that double in size


def with_room(table: NDArray[Any], length: int) -> NDArray[Any]:
    """The table, or a longer copy if it has fewer than `length` items."""
    return table if length <= len(table) else np.concatenate([table, np.zeros(max(length, 16), table.dtype)])


class Memories:
    """Global allocations lie in one file and never move. A local buffer exists once a tensor is placed in it."""

    def __init__(self, machine: Machine, file: Path) -> None:
        self.images: list[NDArray[np.uint8]] = []
        self._machine, self.file, self._end = machine, file, 0
        self._live_bytes = 0
        self._window, self._window_start = np.zeros(0, np.uint8), 0
        self._local: dict[tuple[int, int], NDArray[np.uint8]] = {}
        self._cores = 0
        machine.assign(memories=Memory.new_table(0), local=np.zeros(0, np.int64), sizes=np.zeros(BUFFERS, np.int64))

    def allocate(self, size_bytes: int, contents: NDArray[Any] | None, zeros: bool) -> Allocation:
        if size_bytes < 0 or self._live_bytes + size_bytes > MAX_GLOBAL_BYTES:
            total, limit = byte_size(self._live_bytes + size_bytes), byte_size(MAX_GLOBAL_BYTES)
            raise LoadError(f"the global tensors take {total}, and the limit is {limit}")
        if size_bytes > HUGE_PAGE_BYTES:
            self._end += -self._end % HUGE_PAGE_BYTES
        allocation, memory = Allocation(self._end, size_bytes, contents is not None), len(self.images)
        try:
            image = self._map(size_bytes + GUARD_BYTES)
        except OSError as error:
            raise LoadError(f"no room for a global tensor of {byte_size(size_bytes)}: {error.strerror}") from None
        filled = size_bytes if zeros else 0
        if contents is not None:
            given = np.ascontiguousarray(contents).reshape(-1).view(np.uint8)
            image[: given.size], filled = given, given.size
        fill_garbage(image[filled:], image.size - filled, self._machine.seed, -1 - memory)
        self._end += -(-image.size // mmap.ALLOCATIONGRANULARITY) * mmap.ALLOCATIONGRANULARITY
        self._live_bytes += size_bytes
        self.images.append(image)
        table: Any = with_room(self._machine.pointees["memories"], memory + 1)
        table["pointer"][memory], table["size"][memory] = raw_address(image), image.size
        self._machine.memories = table
        return allocation

    def release(self, allocation: Allocation) -> None:
        """It no longer counts towards the limit. Its bytes stay in the file, for the views."""
        self._live_bytes -= allocation.size_bytes

    def add_core(self) -> None:
        self._cores += 1
        self._machine.local = with_room(self._machine.local, self._cores * BUFFERS)
        for buffer in np.flatnonzero(self._machine.sizes):
            self._resize(self._cores - 1, int(buffer))

    def reserve(self, buffer: int, size_bytes: int) -> None:
        if size_bytes > self._machine.sizes[buffer]:
            self._machine.sizes[buffer] = size_bytes
            for core in range(self._cores):
                self._resize(core, buffer)

    def local(self, core: int, buffer: int) -> NDArray[np.uint8]:
        return self._local[core, buffer]

    def _map(self, size_bytes: int) -> NDArray[np.uint8]:
        """The next bytes of the file."""
        if self._end + size_bytes > self._window_start + self._window.size:
            spare_bytes = self._end if len(self.images) >= _OWN_MAPS else 0
            self._window, self._window_start = map_to_write(self.file, size_bytes + spare_bytes, self._end), self._end
        return self._window[self._end - self._window_start :][:size_bytes]

    def _resize(self, core: int, buffer: int) -> None:
        grown = np.empty(self._machine.sizes[buffer], np.uint8)
        fill_local(grown, self._machine.seed, core, buffer)
        if (old := self._local.get((core, buffer))) is not None:
            grown[: old.size] = old
        self._local[core, buffer] = grown
        self._machine.local[core * BUFFERS + buffer] = raw_address(grown)
