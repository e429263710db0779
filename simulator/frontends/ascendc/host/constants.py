"""The arrays that a kernel's own source defines in global memory, as `const __gm__ int table[] = {...}` does."""

from simulator.frontends.ascendc.build.symbols import data_objects
from simulator.frontends.ascendc.host.global_memory import GlobalMemory, bytes_at
from simulator.frontends.ascendc.host.libraries import Libraries


class Constants:
    def __init__(self, libraries: Libraries, memory: GlobalMemory) -> None:
        self._libraries, self._memory = libraries, memory
        self._copies: dict[tuple[int, str, int], int] = {}  # both kinds of core share one, though not a library

    def on_program_data(self, address: int) -> tuple[int, ...]:
        """The allocation that stands for the object at an address, and then the object's start."""
        for loaded in self._libraries.loaded:
            objects = data_objects(loaded.symbols.library)
            for start, size_bytes, symbol in objects:
                if 0 <= address - loaded.start - start < size_bytes:
                    rank = sum(name == symbol and other < start for other, _, name in objects)
                    if (key := (id(loaded.module), symbol, rank)) not in self._copies:
                        name = self._libraries.demangle(symbol).rpartition("::")[2]
                        self._copies[key] = self._memory.hold(name, bytes_at(loaded.start + start, size_bytes))
                    return *self._memory.describe(self._copies[key]), loaded.start + start
        return 0, 0, 0, 0, 0
