"""One chunk of the scalar log, decoded: the lines that it visits, and memory at any of its events."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from simulator.recording.scalar_events import UNSET_BYTE, Kind, Mark
from simulator.recording.scalar_log import HOST_CONTEXT, Chunk, CodeLine

_LOW = (1 << 32) - 1
_MAX_DECLARED_BYTES = 16 << 10
_MAX_MEMORY_BYTES = 1 << 24


@dataclass(eq=False, slots=True)
class Visit:
    """A stretch of one line's code, in one call of its function."""

    event: int
    line: CodeLine | None  # None in a library's function, and before a function's first line
    frame: int  # pointer
    caller: Visit | None
    call: int  # the event at which the call began; negative if that was before the chunk
    depth: int  # of the user's frames, with its own
    start: int = 0  # the event at which its line began this turn

    def stack(self) -> Iterator[Visit]:
        """The user's frames, innermost first."""
        visit: Visit | None = self
        while visit:
            if visit.line:
                yield visit
            visit = visit.caller


class Events:
    def __init__(self, chunk: Chunk, lines: Mapping[int, CodeLine]) -> None:
        self.chunk, self._lines = chunk, lines
        self._stack, events = chunk.unpacked()
        self.codes, self.places, self.words = events["code"], events["place"], events["word"]
        self.kinds = (self.codes & 15).astype(np.uint8)
        self.rows = np.flatnonzero(self.kinds == Kind.ROW)
        self.steps = self.words[self.rows].astype(np.int64)

    @cached_property
    def stops(self) -> list[Visit]:
        """Those with which a line begins."""
        return [visit for event, visit in zip(*self._visits, strict=True) if visit and visit.start == event]

    def visit_at(self, event: int) -> Visit | None:
        events, visits = self._visits
        position = bisect_right(events, event)
        return visits[position - 1] if position else None

    def has_line(self, places: NDArray[np.uint32]) -> bool:
        return bool(np.isin(self.places[self.kinds == Kind.LINE], places).any())

    def size_of(self, event: int) -> int:
        """Of its value."""
        return 1 << (int(self.codes[event]) >> 4 & 3)

    def read(self, address: int, size_bytes: int, event: int) -> bytes | None:
        """Just before an event. Away from the stack, only what the chunk has seen is known."""
        keys, values = self._memory
        wanted = np.arange(size_bytes, dtype=np.uint64) + np.uint64(address & _LOW)
        found = keys.searchsorted(wanted << np.uint64(32) | np.uint64(event)) - 1
        is_known = keys[found] >> np.uint64(32) == wanted
        start = address - (self.chunk.top - len(self._stack))
        if 0 <= start <= len(self._stack) - size_bytes:
            return np.where(is_known, values[found], np.frombuffer(self._stack, np.uint8, size_bytes, start)).tobytes()
        if -(1 << 21) < start < 0:
            return np.where(is_known, values[found], np.uint8(UNSET_BYTE)).tobytes()
        return values[found].tobytes() if is_known.all() else None

    def last_write(self, address: int, size_bytes: int, event: int) -> int | None:
        """The last event before one that wrote to some bytes, or declared them."""
        writes = self._touching(self._writes, address, size_bytes)
        return int(writes[position - 1]) if (position := writes.searchsorted(event)) else None

    def is_read_next(self, address: int, size_bytes: int, event: int) -> bool:
        """As opposed to written, or not used again."""
        uses = self._touching(np.union1d(self._writes, np.flatnonzero(self.kinds == Kind.READ)), address, size_bytes)
        later = uses[uses >= event]
        return bool(later.size and self.kinds[later[0]] == Kind.READ)

    def _touching(self, events: NDArray[np.intp], address: int, size_bytes: int) -> NDArray[np.intp]:
        starts = self.places[events].astype(np.int64) - (address & _LOW)
        return events[(starts < size_bytes) & (starts + self._sizes[events] > 0)]

    @cached_property
    def _writes(self) -> NDArray[np.intp]:
        return np.flatnonzero(np.isin(self.kinds, (Kind.WRITE, Kind.CHANGE, Kind.DECLARE)))

    @cached_property
    def _sizes(self) -> NDArray[np.int64]:
        declared = np.minimum(self.words, _MAX_DECLARED_BYTES).astype(np.int64)
        return np.where(self.kinds == Kind.DECLARE, declared, 1 << (self.codes >> 4 & 3).astype(np.int64))

    @cached_property
    def _memory(self) -> tuple[NDArray[np.uint64], NDArray[np.uint8]]:
        """Each byte that is written, by its address above its event. A host's objects show in its reads too."""
        events = self._writes
        if self.chunk.context == HOST_CONTEXT:
            is_elsewhere = (np.uint32(self.chunk.top & _LOW) - self.places) > 8 << 20
            events = np.union1d(events, np.flatnonzero((self.kinds == Kind.READ) & is_elsewhere))
        sizes = self._sizes[events]
        if sizes.sum() > _MAX_MEMORY_BYTES:
            sizes = np.minimum(sizes, 64)
        owners = np.repeat(events, sizes)
        offsets = (np.arange(len(owners)) - np.repeat(np.cumsum(sizes) - sizes, sizes)).astype(np.uint64)
        values = (self.words[owners] >> offsets % np.uint64(8) * np.uint64(8)).astype(np.uint8)
        values[self.kinds[owners] == Kind.DECLARE] = UNSET_BYTE
        keys = np.append(np.uint64(0), self.places[owners] + offsets << np.uint64(32) | owners.astype(np.uint64))
        order = keys.argsort()
        return keys[order], np.append(np.uint8(0), values)[order]

    @cached_property
    def _visits(self) -> tuple[list[int], list[Visit | None]]:
        """The events at which the current visit changes, and what it becomes."""
        chosen = np.flatnonzero(np.isin(self.kinds, (Kind.LINE, Kind.CALLER, Kind.GIVE)))
        columns = (column[chosen].tolist() for column in (self.codes, self.places, self.words))
        visits: list[Visit | None] = []
        current: Visit | None = None
        blocks: dict[int, int] = {}  # by frame, its latest
        for event, code, place, frame in zip(chosen.tolist(), *columns, strict=True):
            if code & 15 == Kind.GIVE:
                current = current and current.caller
            else:
                while current and current.frame < frame:
                    current = current.caller
                own = current if current and current.frame == frame else None
                caller, line = own.caller if own else current, self._lines.get(place)
                call = event if code & Mark.ENTERS else own.call if own else ~event
                current = Visit(event, line, frame, caller, call, (caller.depth if caller else 0) + bool(line), -1)
                if line and code & 15 == Kind.LINE:
                    goes_round = own and code >> 16 <= blocks.get(frame, 0) and own.start != own.event
                    is_same = own and own.line and own.line[3:5] == line[3:5] and not goes_round
                    current.start = own.start if own and is_same else event
                blocks[frame] = code >> 16
            visits.append(current)
        return chosen.tolist(), visits
