"""Stepping by instruction and by source line, in either direction."""

from dataclasses import replace

from npuviz.debugger import line_stepping
from npuviz.debugger.operations import step_operation
from npuviz.debugger.session import Session, users_frame
from npuviz.debugger.walk import walk_of


def step_instruction(session: Session, direction: int) -> None:
    if walk := walk_of(session):
        target = walk.position(session.cursor) + direction
        if target <= len(walk.steps) or session.cursor.moment:
            session.move(session.at_same_level(walk.cursor(target)), remember=False)


def step_into(session: Session, direction: int) -> None:
    """To the next line, however deep in calls. A library is entered a call at a time."""
    if session.cursor.frame and direction > 0:
        session.pick_frame(session.cursor.frame - 1)
    elif not line_stepping.into(session, direction):
        _step_line(session, len(session.stack) - _skipped(session), direction, descend=True)


def step_over(session: Session, direction: int) -> None:
    """By line; in a tensor program, by operation."""
    if not (step_operation(session, direction) or line_stepping.over(session, direction)):
        _step_line(session, len(session.stack) - session.cursor.frame, direction)


def step_out(session: Session, direction: int) -> None:
    """Forwards, to the caller's next line; backwards, to the start of the call."""
    depth = len(session.stack) - session.cursor.frame - 1
    if line_stepping.out(session, direction) or not (walk := walk_of(session)):
        return
    position = min(walk.position(session.cursor), len(walk.steps) - 1)
    if depth == 0:
        session.move(walk.cursor(len(walk.steps) if direction > 0 else 0))
    elif direction > 0:
        _step_line(session, depth, direction)
    else:
        session.move(walk.cursor(walk.visit_start(position, depth), depth), remember=False)


def go_to_start(session: Session) -> None:
    if walk := walk_of(session):
        session.move(walk.cursor(0))


def go_to_end(session: Session) -> None:
    """To the end of the whole run, keeping the core."""
    if walk := walk_of(session):
        session.move(replace(walk.cursor(len(walk.steps)), cycle=walk.trace.cycles))


def _skipped(session: Session) -> int:
    """The frames of a library that the user has not stepped into."""
    if session.trace is None or session.step is None or session.is_in_library:
        return 0
    return users_frame(session.trace, session.step)


def _step_line(session: Session, depth: int, direction: int, *, descend: bool = False) -> None:
    if not (walk := walk_of(session)) or (session.done and direction > 0):
        return
    position = walk.position(session.cursor)
    origin = walk.path(min(position, len(walk.steps) - 1))
    target = walk.leave(position, depth, 1) if direction > 0 else max(position - 1, 0)
    if target < len(walk.steps):
        path = walk.path(target)
        shared = next(
            (level for level, pair in enumerate(zip(origin, path, strict=False)) if pair[0] != pair[1]), depth
        )
        library = 0 if session.is_in_library else users_frame(walk.trace, int(walk.steps[target]))
        depth = min(len(path) - library, len(path) if descend else min(shared + 1, depth))
    if direction < 0:
        target = walk.visit_start(target, depth)
    session.move(walk.cursor(target, depth), remember=False)
