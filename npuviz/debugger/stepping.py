"""Moving through a core's instructions as a debugger does, in either direction.

A *visit* is a stretch of a core's steps issued by one execution of one source line, including the calls that it makes.
Positions count a core's own steps; the position after the last one is "done".
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from npuviz.debugger.breakpoints import Line
from npuviz.debugger.session import Cursor, Session, cursor_at
from simulator.recording.records import Frame

if TYPE_CHECKING:
    from simulator.trace import Trace

Path = tuple[Frame, ...]  # a call stack, outermost first


class Walk:
    """The steps of one core, searched by call stack."""

    def __init__(self, trace: Trace, core: int) -> None:
        self.trace, self.core = trace, core
        self.steps = trace.steps_of(core)

    def position(self, cursor: Cursor) -> int:
        assert cursor.step is not None
        return bisect_left(self.steps, cursor.step) + cursor.done

    def path(self, position: int) -> Path:
        return self.trace.sites[self.trace.site_of[self.steps[position]]].stack[::-1]

    def cursor(self, position: int, depth: int | None = None) -> Cursor:
        """The cursor at `position`, looking at the frame `depth` calls deep (by default the innermost)."""
        if position >= len(self.steps):
            finish = int(self.trace.schedule.end[self.steps].max())
            return Cursor(self.core, int(self.steps[-1]), True, finish)
        position = max(position, 0)
        frame = max(len(self.path(position)) - depth, 0) if depth else 0
        return cursor_at(self.trace, int(self.steps[position]), frame)

    def sites(self, test: Callable[[Path], bool]) -> NDArray[np.bool_]:
        return np.array([test(site.stack[::-1]) for site in self.trace.sites])

    def find(self, sites: NDArray[np.bool_], start: int, direction: int, stop: int | None = None) -> int:
        """The first position from `start` whose site is marked, else `stop` (by default just off that end)."""
        if stop is None:
            stop = len(self.steps) if direction > 0 else -1
        span = 256
        while (left := (stop - start) * direction) > 0:
            positions = start + direction * np.arange(min(span, left))
            marked = sites[self.trace.site_of[self.steps[positions]]]
            if marked.any():
                return int(positions[marked.argmax()])
            start, span = start + direction * span, span * 4
        return stop

    def leave(self, position: int, depth: int, direction: int) -> int:
        """The nearest position outside the visit, `depth` calls deep, that holds `position`."""
        prefix = self.path(position)[:depth]
        outside = self.find(self.sites(lambda path: path[:depth] != prefix), position, direction)
        # A loop whose body is that one line never leaves it, so its turns are told apart by the loop indices.
        stretch = range(position + direction, outside, direction)
        if not stretch:
            return outside
        turn = self._turn(position, prefix)
        low, high = 0, 1
        while high < len(stretch) and self._turn(stretch[high - 1], prefix) == turn:
            low, high = high, 2 * high
        same = bisect_left(stretch, True, low, min(high, len(stretch)), key=lambda p: self._turn(p, prefix) != turn)
        return position + direction * (same + 1)

    def visit_start(self, position: int, depth: int) -> int:
        return self.leave(position, depth, -1) + 1

    def _turn(self, position: int, prefix: Path) -> list[object]:
        functions = {(frame.file, frame.function) for frame in prefix}
        step = int(self.steps[position])
        indices = [
            value
            for variable, value in self.trace.variables(step)
            if variable.is_loop_index
            and (not variable.where or (variable.where.file, variable.where.function) in functions)
        ]
        return [self.trace.launch_of[step], self.trace.block_of[step], *indices]


def step_instruction(session: Session, direction: int) -> None:
    if walk := _walk(session):
        target = walk.position(session.cursor) + direction
        if target <= len(walk.steps):
            session.move(walk.cursor(target), remember=False)


def step_into(session: Session, direction: int) -> None:
    """To the next line that issues an instruction, however deep in calls."""
    if session.cursor.frame and direction > 0:
        session.pick_frame(session.cursor.frame - 1)
    else:
        _step_line(session, len(session.stack), direction, descend=True)


def step_over(session: Session, direction: int) -> None:
    _step_line(session, len(session.stack) - session.cursor.frame, direction)


def step_out(session: Session, direction: int) -> None:
    """Forwards, to the caller's next line; backwards, to the start of the call."""
    depth = len(session.stack) - session.cursor.frame - 1
    if not (walk := _walk(session)):
        return
    position = min(walk.position(session.cursor), len(walk.steps) - 1)
    if depth == 0:
        session.move(walk.cursor(len(walk.steps) if direction > 0 else 0))
    elif direction > 0:
        _step_line(session, depth, direction)
    else:
        session.move(walk.cursor(walk.visit_start(position, depth), depth), remember=False)


def go_to_start(session: Session) -> None:
    if walk := _walk(session):
        session.move(walk.cursor(0))


def go_to_end(session: Session) -> None:
    """To the end of the whole run, keeping the core."""
    if walk := _walk(session):
        session.move(replace(walk.cursor(len(walk.steps)), cycle=walk.trace.cycles))


def resume(session: Session, direction: int) -> None:
    """To the next breakpoint or fault, else to that end of the run."""
    if not (walk := _walk(session)):
        return
    lines = session.breakpoints.active()
    stop = _next_stop(walk, session.cursor, lines, direction) or _stop_on_other_core(walk, session, lines, direction)
    if stop:
        session.move(stop)
    else:
        (go_to_end if direction > 0 else go_to_start)(session)


def run_to_line(session: Session, file: str, line: int) -> bool:
    """To the line's next visit, else to its first on any core. False if nothing from that line on issues anything."""
    trace, resolved = session.trace, session.breakpoints.resolve(file, line)
    if trace is None or resolved is None:
        return False
    lines = {(file, resolved)}
    stop = None
    if walk := _walk(session):
        stop = _next_hit(walk, walk.position(session.cursor), lines, 1) or _next_hit(walk, -1, lines, 1)
    session.move(stop or _first_hit(trace, lines))
    return True


def play_on(session: Session, count: int) -> bool:
    """Go up to `count` instructions on. False once a breakpoint, a fault or the end has been reached."""
    if not (walk := _walk(session)):
        return False
    target = walk.position(session.cursor) + count
    stop = _next_stop(walk, session.cursor, session.breakpoints.active(), 1, target + 1)
    session.move(stop or walk.cursor(target), remember=False)
    return stop is None and not session.done


def _walk(session: Session) -> Walk | None:
    return None if session.trace is None or session.step is None else Walk(session.trace, session.core)


def _step_line(session: Session, depth: int, direction: int, *, descend: bool = False) -> None:
    if not (walk := _walk(session)) or (session.done and direction > 0):
        return
    position = walk.position(session.cursor)
    origin = walk.path(min(position, len(walk.steps) - 1))
    target = walk.leave(position, depth, 1) if direction > 0 else max(position - 1, 0)
    if target < len(walk.steps):
        path = walk.path(target)
        shared = next(
            (level for level, pair in enumerate(zip(origin, path, strict=False)) if pair[0] != pair[1]), depth
        )
        depth = len(path) if descend else min(shared + 1, depth)
    if direction < 0:
        target = walk.visit_start(target, depth)
    session.move(walk.cursor(target, depth), remember=False)


def _depth_of(path: Path, lines: set[Line]) -> int:
    """How deep the innermost of `lines` is in this stack; 0 if none is there."""
    return max((level for level, frame in enumerate(path, 1) if (frame.file, frame.line) in lines), default=0)


def _next_hit(walk: Walk, position: int, lines: set[Line], direction: int, limit: int | None = None) -> Cursor | None:
    """The start of the nearest visit to one of `lines`, strictly beyond `position` and short of `limit`."""
    if not lines:
        return None
    if direction < 0:
        hit = walk.find(walk.sites(lambda path: _depth_of(path, lines) > 0), position - 1, -1)
        if hit < 0:
            return None
        depth = _depth_of(walk.path(hit), lines)
        return walk.cursor(walk.visit_start(hit, depth), depth)
    limit = len(walk.steps) if limit is None else min(limit, len(walk.steps))
    hit = position + 1
    depth = _depth_of(walk.path(position), lines) if 0 <= position < len(walk.steps) else 0
    if depth:  # the rest of this visit counts only where it reaches another breakpoint, in a call
        visit_end = min(walk.leave(position, depth, 1), limit)
        hit = walk.find(walk.sites(lambda path: _depth_of(path, lines) > depth), hit, 1, visit_end)
    hit = walk.find(walk.sites(lambda path: _depth_of(path, lines) > 0), hit, 1, limit)
    return walk.cursor(hit, _depth_of(walk.path(hit), lines)) if hit < limit else None


def _next_stop(walk: Walk, cursor: Cursor, lines: set[Line], direction: int, limit: int | None = None) -> Cursor | None:
    position, trace = walk.position(cursor), walk.trace
    faults = (
        bisect_left(walk.steps, finding.step)
        for finding in trace.findings
        if finding.severity == "error" and finding.step is not None and finding.step < trace.steps
        if trace.core_of[finding.step] == walk.core
    )
    ahead = [fault for fault in faults if (fault - position) * direction > 0 and (limit is None or fault < limit)]
    stops = [walk.cursor(fault) for fault in ahead]
    if hit := _next_hit(walk, position, lines, direction, limit):
        stops.append(hit)
    return min(stops, key=lambda stop: direction * walk.position(stop), default=None)


def _hits(trace: Trace, lines: set[Line]) -> NDArray[np.bool_]:
    return np.array([_depth_of(site.stack, lines) > 0 for site in trace.sites])[trace.site_of]


def _first_hit(trace: Trace, lines: set[Line]) -> Cursor:
    step = int(_hits(trace, lines).argmax())
    stack = trace.sites[trace.site_of[step]].stack
    return cursor_at(trace, step, len(stack) - _depth_of(stack[::-1], lines))


def _stop_on_other_core(walk: Walk, session: Session, lines: set[Line], direction: int) -> Cursor | None:
    """The nearest hit, in step order, if only other cores ever reach the breakpoints."""
    if not lines or session.step is None:
        return None
    hits = _hits(walk.trace, lines)
    if hits[walk.steps].any() or not hits.any():
        return None
    steps = np.flatnonzero(hits)
    other = Walk(walk.trace, int(walk.trace.core_of[steps[np.abs(steps - session.step).argmin()]]))
    return _next_hit(other, -1 if direction > 0 else len(other.steps), lines, direction)
