"""The lines that one core has run, in order, with an operator's tiling function before them.

A *stop* is the moment at which a line begins. The log of a long run has gaps, in which only instructions are known.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from npuviz.debugger.locals import inspection_of
from simulator.inspection.lines import Moment

if TYPE_CHECKING:
    from simulator.inspection.events import Events, Visit
    from simulator.recording.scalar_log import Chunk
    from simulator.trace import Trace


class Stop(NamedTuple):
    moment: Moment
    visit: Visit


class LineWalk:
    def __init__(self, trace: Trace, core: int) -> None:
        self.trace, self.core, self.lines = trace, core, inspection_of(trace).lines
        self.chunks = self.lines.chunks_of(core)
        self._steps = trace.steps_of(core) if core < len(trace.cores) else np.zeros(0, np.int32)

    def position(self, moment: Moment) -> int:
        """How many of the core's instructions come before it."""
        return self._position_of(self.lines.step_from(moment))

    def end(self, direction: int) -> Moment:
        """Beyond every stop."""
        chunk = self.chunks[-1 if direction > 0 else 0]
        return Moment(chunk.context, chunk.number, chunk.count if direction > 0 else -1)

    def before(self, position: int) -> Moment:
        """That of the instruction; in a gap, the end of what is logged before it."""
        if position < len(self._steps) and (issued := self.lines.moment_of(int(self._steps[position]))):
            return issued
        earlier = [chunk for chunk in self.chunks if self._position_of(chunk.last_step + 1) <= position]
        return Moment(earlier[-1].context, earlier[-1].number, earlier[-1].count) if earlier else self.end(-1)

    def line_start(self, issued: Moment) -> Moment:
        """The stop of an instruction's line, if it is the first that the line issues. The user sees no difference."""
        events, visit = self.lines.events(issued), self.lines.visit(issued)
        if (
            visit
            and visit.start >= 0
            and events.rows.searchsorted(visit.start) == events.rows.searchsorted(issued.event)
        ):
            return issued.at(visit.start)
        return issued

    def stops(self, origin: Moment, direction: int, wanted: Callable[[Events], bool] | None = None) -> Iterator[Stop]:
        """Strictly beyond `origin`, in the chunks that are `wanted`. A library's file without a tab has none."""
        for chunk in self._chunks_from(origin, direction):
            events = self.lines.events(chunk)
            if wanted and not wanted(events):
                continue
            visits = events.stops
            if (chunk.context, chunk.number) == origin[:2] and direction > 0:
                visits = visits[bisect_right(visits, origin.event, key=lambda visit: visit.event) :]
            elif (chunk.context, chunk.number) == origin[:2]:
                visits = visits[: bisect_left(visits, origin.event, key=lambda visit: visit.event)]
            for visit in visits[::direction]:
                if visit.line and visit.line.file in self.trace.sources:
                    yield Stop(Moment(chunk.context, chunk.number, visit.event), visit)

    def visits_of(self, file: str, line: int, origin: Moment, direction: int) -> Iterator[Stop]:
        places = self.lines.places.get((file, line), [])
        wanted = np.array(places, np.uint32)
        stops = self.stops(origin, direction, lambda events: events.has_line(wanted)) if places else ()
        return (stop for stop in stops if stop.visit.line and stop.visit.line.place in places)

    def first_unlogged(self, origin: Moment, target: Moment | None, direction: int) -> int | None:
        """The position of the nearest instruction on the way whose lines are not logged."""
        between = [
            chunk for chunk in self._chunks_from(origin, direction) if not target or _side(chunk, target) != direction
        ]
        spans = [(self._position_of(one.first_step), self._position_of(one.last_step + 1)) for one in between]
        spans += [] if target else [(len(self._steps),) * 2 if direction > 0 else (0, 0)]
        for near, far in pairwise(spans):
            if direction > 0 and near[1] < far[0]:
                return near[1]
            if direction < 0 and far[1] < near[0]:
                return near[0] - 1
        return None

    def _chunks_from(self, origin: Moment, direction: int) -> list[Chunk]:
        return [chunk for chunk in self.chunks if _side(chunk, origin) != -direction][::direction]

    def _position_of(self, step: int) -> int:
        return int(self._steps.searchsorted(self._steps.dtype.type(min(max(step, 0), self.trace.steps))))


def _side(chunk: Chunk, moment: Moment) -> int:
    own = chunk.context, chunk.number
    return (own > moment[:2]) - (own < moment[:2])
