"""Stepping through compiled code by its own lines, whether they issue instructions or not.

Each function here is False if the lines at the cursor are not logged, so that its caller steps by instructions.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from npuviz.debugger.line_walk import LineWalk, Stop
from npuviz.debugger.session import Session, cursor_on_line
from npuviz.debugger.walk import walk_of

if TYPE_CHECKING:
    from simulator.inspection.events import Visit
    from simulator.inspection.lines import Moment
    from simulator.inspection.values import Value


def into(session: Session, direction: int) -> bool:
    """Backwards, a library is entered only from within."""
    enters = direction > 0 or session.is_in_library

    def accepts(origin: Moment, own: Visit | None, stop: Stop) -> bool:
        return enters or not (stop.visit.line and stop.visit.line.is_library)

    return _step(session, direction, accepts)


def over(session: Session, direction: int) -> bool:
    def accepts(origin: Moment, own: Visit | None, stop: Stop) -> bool:
        if own is None or stop.moment.context != origin.context:
            return stop.visit.depth <= 1
        return any(_is_same_call(visit, origin, stop) for visit in own.stack())

    return _step(session, direction, accepts)


def out(session: Session, direction: int) -> bool:
    def accepts(origin: Moment, own: Visit | None, stop: Stop) -> bool:
        if own is None or stop.moment.context != origin.context:
            return origin.context < 0
        return any(_is_same_call(visit, origin, stop) for visit in own.stack() if visit is not own)

    return len(session.stack) - session.cursor.frame > 1 and _step(session, direction, accepts)


def go_to_last_write(session: Session, value: Value) -> bool:
    """To the line that last set a variable. False if none has, as far as the log tells."""
    moment = moment_at_cursor(session)
    if session.trace is None or moment is None or not value.size_bytes:
        return False
    walk = LineWalk(session.trace, session.core)
    written = walk.lines.last_write(moment, value.address, value.size_bytes)
    return written is not None and go_to_line_of(session, written)


def go_to_line_of(session: Session, moment: Moment) -> bool:
    """To the start of the user's line that is under way then."""
    assert session.trace is not None
    visit = LineWalk(session.trace, session.core).lines.visit(moment)
    own = next(visit.stack(), None) if visit else None
    if own:
        session.move(cursor_on_line(session.trace, session.core, moment.at(own.start if own.start >= 0 else own.event)))
    return own is not None


def moment_at_cursor(session: Session) -> Moment | None:
    if session.trace is None or session.cursor.moment:
        return session.cursor.moment
    walk = LineWalk(session.trace, session.core)
    if session.step is not None and not session.done:
        return walk.lines.moment_of(session.step)
    is_logged = walk.chunks and walk.position(walk.end(1)) == len(session.trace.steps_of(session.core))
    return walk.end(1) if is_logged else None


def _step(session: Session, direction: int, accepts: Callable[[Moment, Visit | None, Stop], bool]) -> bool:
    origin = moment_at_cursor(session)
    if session.trace is None or origin is None:
        return False
    walk = LineWalk(session.trace, session.core)
    visit = walk.lines.visit(origin)
    frames = list(visit.stack()) if visit else []
    own = frames[min(session.cursor.frame, len(frames) - 1)] if frames else None
    if direction < 0 and own is visit:
        origin = walk.line_start(origin)
    stop = next((stop for stop in walk.stops(origin, direction) if accepts(origin, own, stop)), None)
    unlogged, steps = walk.first_unlogged(origin, stop and stop.moment, direction), walk_of(session)
    if steps and unlogged is not None and not (stop and stop.moment.context == origin.context):
        session.move(steps.cursor(unlogged), remember=False)
    elif stop:
        session.move(cursor_on_line(session.trace, session.core, stop.moment), remember=False)
    elif steps and direction > 0:
        session.move(steps.cursor(len(steps.steps)), remember=False)
    return True


def _is_same_call(visit: Visit, origin: Moment, stop: Stop) -> bool:
    if stop.moment.number == origin.number:
        return stop.visit.call == visit.call
    has_begun_since = (stop.visit if stop.moment > origin else visit).call >= 0
    return stop.visit.frame == visit.frame and not has_begun_since
