"""Where the cursor is, and where a bookmark was, in words."""

from npuviz.debugger import wording
from npuviz.debugger.session import Session
from npuviz.model.bookmarks import Bookmark
from simulator.messages import Message


def step_texts(session: Session) -> tuple[str, str]:
    """With the length of the run, and without."""
    if session.trace is None or session.step is None:
        return "no instructions", "no instructions"
    short = f"{'after ' if session.done else ''}step {session.step:,}"
    return f"{short} of {session.trace.steps:,}", short


def whereabouts(session: Session) -> str:
    trace = session.trace
    if trace is None or not session.stack:
        return ""
    frame, core = session.stack[session.cursor.frame], trace.cores[session.core].name
    return " · ".join([wording.platform(trace), core, step_texts(session)[0], wording.place(frame.file, frame.line)])


def where_it_was(mark: Bookmark) -> Message:
    """Of one whose place is gone."""
    if mark.anchor is None:
        return Message("notes.gone")
    return Message("notes.was-at", place=wording.place(mark.anchor.file, mark.anchor.line))
