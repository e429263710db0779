"""Where a run opens: at its fault, at a telling moment, or where the user was before a rerun."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from npuviz.debugger.anchors import carried, follow_line, steps_of_line
from npuviz.debugger.lanes import lanes_of
from npuviz.debugger.line_walk import LineWalk
from npuviz.debugger.session import Cursor, Session, cursor_after, cursor_at, cursor_on_line
from npuviz.debugger.tally import tally
from npuviz.debugger.walk import sites_with_data
from npuviz.model.bookmarks import Bookmark
from simulator.chip import Pipe
from simulator.recording.stopping import stop_among

if TYPE_CHECKING:
    from simulator.findings import Finding
    from simulator.recording.records import Tensor
    from simulator.trace import Trace

CANDIDATES = 16  # of these, the one whose neighbours follow each other most closely is chosen


@dataclass(frozen=True)
class Place:
    """Where the user is in a run."""

    trace: Trace
    cursor: Cursor
    tensor: Tensor | None
    previous: Trace | None


def place_of(session: Session) -> Place | None:
    return Place(session.trace, session.cursor, session.selected_tensor, session.previous) if session.trace else None


def first_fault(trace: Trace) -> Finding | None:
    errors = (finding for finding in trace.findings if finding.severity == "error" and finding.step is not None)
    return min(errors, key=lambda finding: finding.step or 0, default=None)


def opening_cursor(trace: Trace) -> Cursor:
    """Its fault; else a computation midway through the first core's work, when its buffers hold data.

    A run with no verdict yet opens at its last instruction.
    """
    fault = _opening_fault(trace)
    if fault is None and not trace.has_verdict:
        return cursor_at(trace, trace.steps - 1)
    if fault is not None or not trace.steps:
        return cursor_at(trace, (fault and fault.step) or 0)
    steps = trace.steps_of(int(trace.core_of[0]))
    working = steps[sites_with_data(trace)[trace.site_of[steps]]]
    pipes = trace.pipe_of[working]
    telling = next((working[pipes == pipe] for pipe in (Pipe.M, Pipe.V, Pipe.MTE3) if (pipes == pipe).any()), steps)
    central = telling[max(len(telling) // 2 - CANDIDATES // 2, 0) :][:CANDIDATES]
    starts = trace.schedule.start[central]
    liveliest = 2 + int((starts[4:] - starts[:-4]).argmin()) if len(central) > 4 else len(central) // 2
    return cursor_at(trace, int(central[liveliest]))


def prepare(trace: Trace, step: int | None = None) -> None:
    """Ask the questions that opening will, and that take a pass over the run. Call it before any view has the trace."""
    tally(trace)
    cursor = opening_cursor(trace) if step is None else cursor_at(trace, step)
    if cursor.step is None:
        return
    for core in range(len(trace.cores)):
        for lane in lanes_of(trace, core):
            lane.share(0, trace.cycles)
    trace.schedule.busy_share(Pipe.V)
    state = trace.around(cursor.step)
    for tensor, live in trace.tensors_at(cursor.core, cursor.step):
        if live:
            trace.layout(tensor)
            state.bytes(tensor, cursor.core)


def open_afresh(
    session: Session, trace: Trace, bookmarks: Iterable[Bookmark] = (), previous: Trace | None = None
) -> None:
    session.open(trace, opening_cursor(trace), previous=previous, bookmarks=bookmarks)
    if fault := _opening_fault(trace):
        session.go_to_finding(fault)


def reopen(session: Session, trace: Trace, more_bookmarks: Iterable[Bookmark] = (), last: Place | None = None) -> None:
    """Show a rerun at the same visit of the same line, unless it has a fault that the last run lacked.

    `last` is the place in the last run, if an unfinished rerun has taken that off the screen.
    """
    shown, last = session.trace, last or place_of(session)
    marks = [*(carried(session.bookmarks, shown, trace) if shown else ()), *more_bookmarks]
    if last and last.trace is trace:
        session.open(trace, last.cursor, last.tensor, previous=last.previous or trace, bookmarks=marks)
    elif last and (cursor := _same_place(last, trace)):
        session.open(trace, cursor, _same_tensor(last.tensor, trace), previous=last.trace, bookmarks=marks)
    else:
        open_afresh(session, trace, marks, last.trace if last else None)


def is_following(session: Session) -> bool:
    """The cursor keeps to the end of a run that has no verdict yet, unless the user has taken it away from there."""
    trace = session.trace
    return trace is not None and not trace.has_verdict and session.step in (None, trace.steps - 1)


def advance(session: Session, later: Trace, last: Place | None = None) -> None:
    """Show a later stage of the run on show. If the user has not moved, it ends up where a short run would open."""
    earlier, stop = session.trace, stop_among(later.findings)
    assert earlier is not None
    waiting = [mark for mark in session.bookmarks if mark.step is None]
    marks = [*(mark for mark in session.bookmarks if mark.step is not None), *carried(waiting, earlier, later)]
    if not (stop_among(earlier.findings) is None if stop else is_following(session)):
        session.advance(later, None, marks)
        return
    if last and (cursor := _same_place(last, later)):
        session.advance(later, cursor, marks)
        session.select_tensor(session.selected_tensor or _same_tensor(last.tensor, later))
    else:
        session.advance(later, opening_cursor(later), marks)
        if fault := _opening_fault(later):
            session.go_to_finding(fault)
    if (stop or later.has_verdict) and any(finding.severity == "error" for finding in later.findings):
        session.show_panel("findings")


def _opening_fault(trace: Trace) -> Finding | None:
    return stop_among(trace.findings) or (first_fault(trace) if trace.has_verdict else None)


def _faults(trace: Trace) -> set[str]:
    return {finding.kind for finding in trace.findings if finding.severity == "error" and finding.step is not None}


def _same_place(last: Place, new: Trace) -> Cursor | None:
    """None if there is no such place, or a better one."""
    old, cursor = last.trace, last.cursor
    if cursor.step is None or not (new.steps and new.has_verdict):
        return None
    if stop_among(new.findings) or _faults(new) - _faults(old):
        return None
    if same_line := _same_line(old, cursor, new):
        return same_line
    if cursor.done:
        core = _same_core(new, cursor.core)
        return cursor_after(new, int(new.steps_of(core)[-1]), new.cycles)
    step = _same_step(old, new, cursor.step)
    return cursor_at(new, step, min(cursor.frame, len(new.sites[new.site_of[step]].frames) - 1))


def _same_line(old: Trace, cursor: Cursor, new: Trace) -> Cursor | None:
    """The same visit of a line of compiled code, or else its last."""
    if not cursor.moment:
        return None
    before, after = LineWalk(old, cursor.core), LineWalk(new, _same_core(new, cursor.core))
    visit = before.lines.visit(cursor.moment)
    if not (visit and visit.line and after.chunks):
        return None
    file, line = visit.line.file, visit.line.line
    earlier = sum(1 for _ in before.visits_of(file, line, cursor.moment, -1))
    line = follow_line(old.sources.get(file, ""), new.sources.get(file, ""), line)
    stops = list(islice(after.visits_of(file, line, after.end(-1), 1), earlier + 1))
    return cursor_on_line(new, after.core, stops[-1].moment) if stops else None


def _same_core(new: Trace, core: int) -> int:
    return core if core < len(new.cores) and len(new.steps_of(core)) else int(new.core_of[0])


def _same_step(old: Trace, new: Trace, step: int) -> int:
    old_core, frame = int(old.core_of[step]), old.sites[old.site_of[step]].stack[0]
    core = _same_core(new, old_core)
    line = follow_line(old.sources.get(frame.file, ""), new.sources.get(frame.file, ""), frame.line)
    before, after = steps_of_line(old, old_core, frame.file, frame.line), steps_of_line(new, core, frame.file, line)
    if not len(after):
        before, after = old.steps_of(old_core), new.steps_of(core)
    return int(after[min(int(np.searchsorted(before, step)), len(after) - 1)])


def _same_tensor(tensor: Tensor | None, trace: Trace) -> Tensor | None:
    wanted = tensor and (tensor.unique_name, tensor.copy)
    return next((each for each in trace.tensors if (each.unique_name, each.copy) == wanted), None)
