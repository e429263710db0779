"""The lines that each core has run, and an operator's tiling function before them."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulator.inspection.events import Events, Visit
from simulator.recording.recording import Recording
from simulator.recording.scalar_events import Kind
from simulator.recording.scalar_log import CODE_LINES, HOST_CONTEXT, SCALAR_LOG, Chunk, CodeLine, chunks_in, lines_in

_NOTHING = np.zeros(0, np.uint8)
_SEARCHED_CHUNKS = 64  # for a write, or for a line


class Moment(NamedTuple):
    """Just before an event. On one core, later moments are greater, and a growing recording keeps them."""

    context: int
    number: int  # of the context's chunk
    event: int

    def at(self, event: int) -> "Moment":
        return Moment(self.context, self.number, event)


class Lines:
    """A saved run may hold anything, so what cannot be decoded counts as not logged."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._decoded = lru_cache(8)(self._decode)

    @cached_property
    def code(self) -> dict[int, CodeLine]:
        """By an event's place."""
        try:
            return {line.place: line for line in lines_in(self._recording.attachments.get(CODE_LINES, _NOTHING))}
        except (ValueError, TypeError, OverflowError, RecursionError):
            return {}

    @cached_property
    def places(self) -> dict[tuple[str, int], list[int]]:
        """Of each line that has run."""
        places = defaultdict(list)
        for line in self.code.values():
            places[line.file, line.line].append(line.place)
        return dict(places)

    def examples(self) -> Iterator[Moment]:
        """A stop of each line, as far as the first chunks have one."""
        met: set[int] = set()
        for chunk in sorted(self._chunks.values(), key=lambda chunk: chunk.number)[:_SEARCHED_CHUNKS]:
            for visit in self.events(chunk).stops if len(met) < len(self.code) else ():
                if visit.line and visit.line.place not in met:
                    met.add(visit.line.place)
                    yield Moment(chunk.context, chunk.number, visit.event)

    def chunks_of(self, core: int) -> list[Chunk]:
        return [*self._by_core.get(HOST_CONTEXT, ()), *self._by_core.get(core, ())]

    def events(self, at: Moment | Chunk) -> Events:
        return self._decoded(at.context, at.number)

    def has(self, moment: Moment) -> bool:
        return moment[:2] in self._chunks

    def visit(self, moment: Moment) -> Visit | None:
        return self.events(moment).visit_at(moment.event)

    def covers(self, steps: NDArray[np.integer]) -> NDArray[np.bool_]:
        """Which of some steps of one core have their lines logged."""
        own = self._by_core.get(int(self._recording.rows["core"][steps[0]]), []) if len(steps) else []
        firsts, lasts = np.array([(-1, -1), *((one.first_step, one.last_step) for one in own if one.has_steps)]).T
        return np.asarray(steps <= lasts[firsts.searchsorted(steps, "right") - 1])

    def moment_of(self, step: int) -> Moment | None:
        """That at which an instruction is issued."""
        for chunk in self._by_core.get(int(self._recording.rows["core"][step]), ()):
            if chunk.first_step <= step <= chunk.last_step:
                events = self.events(chunk)
                for event in events.rows[events.steps == step].tolist():
                    return Moment(chunk.context, chunk.number, event)
        return None

    def step_from(self, moment: Moment) -> int:
        """The core's next instruction is its first from this step on."""
        events = self.events(moment)
        issued = int(events.rows.searchsorted(moment.event))
        if issued < len(events.rows):
            return int(events.steps[issued])
        return events.chunk.last_step + 1

    def last_write(self, moment: Moment, address: int, size_bytes: int) -> Moment | None:
        """None if nothing has written there, or if that may have been in a part that is not logged."""
        for earlier in self._back_from(moment):
            events = self.events(earlier)
            if (event := events.last_write(address, size_bytes, earlier.event)) is not None:
                return None if events.kinds[event] == Kind.DECLARE else earlier.at(event)
        return None

    def _back_from(self, moment: Moment) -> Iterator[Moment]:
        yield moment
        for number in range(moment.number - 1, max(moment.number - _SEARCHED_CHUNKS, -1), -1):
            if (chunk := self._chunks.get((moment.context, number))) is None:
                return
            yield Moment(moment.context, number, chunk.count)

    @cached_property
    def _chunks(self) -> dict[tuple[int, int], Chunk]:
        chunks, contexts = (
            chunks_in(self._recording.attachments.get(SCALAR_LOG, _NOTHING)),
            self._recording.catalog.contexts,
        )
        found = {(one.context, one.number): one for one in chunks if HOST_CONTEXT <= one.context < len(contexts)}
        return dict(sorted(found.items(), key=lambda item: item[0])) if self.code else {}

    @cached_property
    def _by_core(self) -> dict[int, list[Chunk]]:
        by_core, contexts = defaultdict(list), self._recording.catalog.contexts
        for chunk in self._chunks.values():
            by_core[HOST_CONTEXT if chunk.context == HOST_CONTEXT else contexts[chunk.context].core].append(chunk)
        return dict(by_core)

    def _decode(self, context: int, number: int) -> Events:
        return Events(self._chunks[context, number], self.code)
