"""Running to a breakpoint, a fault or a line, in either direction.

A watch has to look at instructions one by one, which may take long. So a search is a generator: it yields the step
that it has reached wherever it can be put aside, and moves the cursor only at its end.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator
from functools import partial
from math import inf
from typing import TYPE_CHECKING

from npuviz.debugger.breakpoints import Breakpoint
from npuviz.debugger.line_probes import LineSearch
from npuviz.debugger.line_walk import LineWalk
from npuviz.debugger.session import Cursor, Session, cursor_on_line
from npuviz.debugger.stepping import go_to_end, go_to_start
from npuviz.debugger.triggers import OnFinding, OnLine, Probe
from npuviz.debugger.walk import Walk, walk_of

if TYPE_CHECKING:
    from simulator.trace import Trace

Search = Generator[int, None, Cursor | None]
Armed = list[tuple[Breakpoint, Probe]]


def resuming(session: Session, direction: int) -> Iterator[int]:
    """To this core's next breakpoint or fault, else to one that only other cores reach, else to the end."""
    if not (walk := _walk(session)):
        return
    armed = session.breakpoints.active()
    stop = yield from _nearest(session, walk, [*_faults(walk.trace), *armed], session.cursor, direction)
    if stop is None and armed and not (yield from _nearest(session, walk, armed, None, -direction)):
        stop = yield from _on_other_cores(session, walk.trace, armed, direction)
    if stop:
        session.move(stop)
    else:
        (go_to_end if direction > 0 else go_to_start)(session)


def run_to_line(session: Session, file: str, line: int) -> bool:
    """To the line's next visit, else to its first on any core. False if nothing from that line on is ever reached."""
    resolved = session.breakpoints.resolve(file, line)
    if session.trace is None or resolved is None:
        return False
    point = Breakpoint(OnLine(file, resolved))
    armed, stop = [(point, point.probe(session.trace))], None
    if walk := _walk(session):
        for origin in (session.cursor, None):
            stop = stop or _finish(_nearest(session, walk, armed, origin, 1))
    stop = stop or _finish(_on_other_cores(session, session.trace, armed, 1))
    session.move(stop or session.cursor)
    return stop is not None or not session.trace.recording.is_whole


def play_on(session: Session, count: int) -> bool:
    """Go up to `count` instructions on. False once a breakpoint, a fault or the end has been reached."""
    if not (walk := walk_of(session)):
        return False
    armed, position = [*_faults(walk.trace), *session.breakpoints.active()], walk.position(session.cursor)
    stop = _finish(_nearest(session, walk, armed, session.cursor, 1, min(position + count + 1, len(walk.steps))))
    session.move(stop or walk.cursor(position + count), remember=False)
    return stop is None and not session.done


def _walk(session: Session) -> Walk | None:
    """A core that issues nothing may still have lines."""
    trace = session.trace
    has_lines = trace is not None and trace.cores and LineWalk(trace, session.core).chunks
    return Walk(trace, session.core) if trace is not None and has_lines else walk_of(session)


def _finish(search: Search) -> Cursor | None:
    try:
        while True:
            next(search)
    except StopIteration as ended:
        return ended.value


def _faults(trace: Trace) -> Armed:
    point = Breakpoint(OnFinding("error"))
    return [(point, point.probe(trace))]


def _end(walk: Walk, direction: int) -> int:
    return len(walk.steps) if direction > 0 else -1


def _order(walk: Walk, cursor: Cursor) -> tuple[float, ...]:
    """Lines come before the instruction that follows them."""
    return (0 if cursor.step is None else walk.position(cursor), *(cursor.moment or (inf,)))


def _on_other_cores(session: Session, trace: Trace, armed: Armed, direction: int) -> Search:
    for distance in range(1, len(trace.cores)):
        other = Walk(trace, (session.core + direction * distance) % len(trace.cores))
        if stop := (yield from _nearest(session, other, armed, None, direction)):
            return stop
    return None


def _nearest(
    session: Session, walk: Walk, armed: Armed, origin: Cursor | None, direction: int, limit: int | None = None
) -> Search:
    """Strictly beyond `origin`, or else from the core's very start or end, and short of the position `limit`.

    The quick ones go first, and shorten the search of the slow.
    """
    nearest, limit = None, _end(walk, direction) if limit is None else limit
    start = _end(walk, -direction) if origin is None else int(_order(walk, origin)[0])
    start -= bool(origin and origin.moment and direction > 0)
    for point, probe in sorted(armed, key=lambda pair: pair[1].confirms is not None):
        try:
            stops = [nearest, (yield from _next_hit(walk, point, probe, start, direction, limit))]
            if probe.lines:
                stops.append((yield from _next_line(walk, probe.lines, origin, direction, limit)))
        except ValueError as error:
            session.breakpoints.report(point, str(error))
            continue
        nearest = (min if direction > 0 else max)(filter(None, stops), key=partial(_order, walk), default=None)
        if nearest:
            limit = int(_order(walk, nearest)[0]) - bool(nearest.moment and direction < 0)
    return nearest


def _next_line(walk: Walk, search: LineSearch, origin: Cursor | None, direction: int, limit: int) -> Search:
    lines = LineWalk(walk.trace, walk.core)
    if not lines.chunks:
        return None
    if origin is None or (origin.step is None and not origin.moment):
        moment = lines.end(-direction)
    else:
        moment = origin.moment or lines.before(walk.position(origin))
        moment = lines.line_start(moment) if direction < 0 and moment.event >= 0 else moment
    for stop, is_hit in search(lines, moment, direction):
        if (lines.position(stop.moment) - limit) * direction >= (direction > 0):
            break
        if is_hit:
            return cursor_on_line(walk.trace, walk.core, stop.moment)
        yield lines.lines.step_from(stop.moment)
    return None


def _next_hit(walk: Walk, point: Breakpoint, probe: Probe, origin: int, direction: int, limit: int) -> Search:
    """A line is hit once a visit, at the visit's start."""
    trigger, ignored_until = point.trigger, -1
    for positions in walk.stretches(origin + direction, direction, limit):
        for position in positions[probe.suspects(walk.steps[positions])].tolist():
            if position < ignored_until:
                continue
            step = int(walk.steps[position])
            if probe.confirms is None or probe.confirms(step):
                if not isinstance(trigger, OnLine):
                    return walk.cursor(position)
                depth = trigger.depth_in(walk.trace, int(walk.trace.site_of[step]))
                start = walk.visit_start(position, depth)
                if direction < 0 or start > origin:
                    return walk.cursor(start, depth)
                ignored_until = walk.leave(position, depth, 1)
            yield step
        yield int(walk.steps[positions[-1]])
    return None
