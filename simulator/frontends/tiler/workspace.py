"""Global memory for intermediates. Those of a loop take turns in a few copies."""

from collections import Counter, deque
from math import prod

from simulator.chip import Buffer
from simulator.frontends.tiler.emitter import Emitter
from simulator.frontends.tiler.operations import Operation
from simulator.frontends.tiler.windows import Storage
from simulator.recording.records import Declaration

_MOST_COPIES = 48  # as many iterations can then be under way
_BYTES_FOR_COPIES = 32 << 20


class Workspace:
    def __init__(self, emitter: Emitter) -> None:
        self._emitter = emitter
        self.held: dict[Storage, int] = {}  # with the declaration of each
        self._free: dict[int, deque[int]] = {}
        self._copies = Counter[int]()

    def place(self, storage: Storage, user: Operation) -> None:
        maker = storage.maker or user
        recorder, size_bytes = self._emitter.recorder, prod(storage.shape) * storage.dtype.size
        declared = Declaration(storage.title, Buffer.GM, storage.dtype, storage.shape, maker.stack[0])
        self.held[storage] = declaration = self._emitter.declare(maker, declared)
        free = self._free.setdefault(declaration, deque())
        if free and self._copies[declaration] >= min(_MOST_COPIES, _BYTES_FOR_COPIES // max(size_bytes, 1)):
            storage.tensor = free.popleft()
        else:
            self._copies[declaration] += 1
            storage.tensor = recorder.place_global(declaration, recorder.allocate(size_bytes))

    def release(self, storage: Storage) -> None:
        self._free[self.held.pop(storage)].append(storage.tensor)
