"""The one cursor and the one selection that every panel follows."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import Flag, auto
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from npuviz.debugger.breakpoints import Breakpoints, Line
from npuviz.debugger.line_walk import LineWalk
from npuviz.debugger.locals import inspection_of
from npuviz.debugger.marks import Element, Elements, NamedArray, finding_cells
from npuviz.model.bookmarks import Bookmark, Bookmarks
from simulator.messages import SENTENCES
from simulator.recording.records import Frame

if TYPE_CHECKING:
    from simulator.findings import Finding
    from simulator.inspection.lines import Moment
    from simulator.inspection.values import Value
    from simulator.recording.instruction import Instruction
    from simulator.recording.records import Tensor
    from simulator.recording.scalar_log import CodeLine
    from simulator.replay.state import State
    from simulator.trace import Trace

HISTORY_LENGTH = 200
_PANELS_OF_FINDINGS = {
    "mismatch": "mismatch",
    "buffer-overflow": "memory-map",
    "core-race": "tiling",
    "unwritten-output": "tiling",
    "slow": "performance",
}


class Change(Flag):
    RUN = auto()  # `trace` is another: that of another run, or a later stage of this one
    OPENED = auto()  # with RUN, unless it is a later stage
    CURSOR = auto()
    MOVED = auto()  # with CURSOR, unless a later stage left it where it was: only then should views scroll to it
    SELECTION = auto()  # of a tensor or a cell
    BREAKPOINTS = auto()
    BOOKMARKS = auto()
    LIT = auto()
    RANGE = auto()
    LINE = auto()  # `show_line` was called
    PANEL = auto()  # `show_panel` was called


EVERYTHING = ~Change(0)
_OF_A_LATER_STAGE = Change.RUN | Change.CURSOR | Change.BREAKPOINTS | Change.BOOKMARKS | Change.RANGE


@dataclass(frozen=True)
class Cursor:
    """Just before `step` on `core`, or just after it if `done`. `step` is None on a core that ran nothing."""

    core: int = 0
    step: int | None = None
    done: bool = False
    cycle: int = 0
    frame: int = 0  # the picked frame of the step's call stack; 0 is the innermost
    moment: Moment | None = None  # the start of a line of compiled code, between that step and the core's last


class Session:
    """Moves are clamped to the run, and do nothing without one.

    A move enters the back/forward history unless `remember` is false, as it should be while dragging or playing.
    """

    def __init__(self) -> None:
        self.trace: Trace | None = None
        self.run: Any = None  # the `npuviz.Run` of `trace`, which only the console's user touches
        self.previous: Trace | None = None  # the run that `trace` is a rerun of
        self.cursor = Cursor()
        self.selected_tensor: Tensor | None = None
        self.selected_cell: Element | None = None
        self.lit_cells: tuple[Elements, ...] = ()
        self.lit_steps: tuple[int, ...] = ()
        self.time_range: tuple[int, int] | None = None  # in cycles
        self.shown_line: Line | None = None
        self.shown_panel = ""
        self.shown_array: NamedArray | None = None
        self.bookmarks = Bookmarks(lambda: self._notify(Change.BOOKMARKS))
        self.breakpoints = Breakpoints(lambda: self._notify(Change.BREAKPOINTS))
        self._stages: WeakSet[Trace] = WeakSet()
        self._listeners: list[Callable[[Change], None]] = []
        self._earlier: list[Cursor] = []
        self._later: list[Cursor] = []
        self._state: State | None = None
        self._instruction: Instruction | None = None

    def subscribe(self, callback: Callable[[Change], None]) -> Callable[[], None]:
        """Returns the function that ends the subscription."""
        self._listeners.append(callback)
        return lambda: self._listeners.remove(callback)

    def open(
        self,
        trace: Trace | None,
        cursor: Cursor | None = None,
        tensor: Tensor | None = None,
        *,
        previous: Trace | None = None,
        bookmarks: Iterable[Bookmark] = (),
    ) -> None:
        """Show `trace`, by default from its first step."""
        self.trace, self.previous, self.selected_tensor = trace, previous, tensor
        self.selected_cell = self.time_range = self.shown_line = self.shown_array = None
        self.lit_cells, self.lit_steps, self.shown_panel = (), (), ""
        self.bookmarks.bind(bookmarks, trace.steps if trace else 0)
        self.cursor = cursor or (cursor_at(trace, 0) if trace is not None else Cursor())
        self._state = self._instruction = None
        self._earlier, self._later = [], []
        self._stages = WeakSet([trace] if trace else [])
        self.breakpoints.bind(trace, rerun=previous is not None)
        self._notify(EVERYTHING)

    def advance(self, later: Trace, cursor: Cursor | None = None, bookmarks: Iterable[Bookmark] | None = None) -> None:
        """The run has grown, or an analysis has arrived. All that the user chose stays, unless it is given here."""
        earlier, self.trace = self.trace, later
        assert earlier is not None

        def same(tensor: Tensor) -> Tensor:
            """Its unique name changes once another of that name is declared."""
            return later.tensors[tensor.id] if tensor in earlier.tensors[tensor.id : tensor.id + 1] else tensor

        self.selected_tensor = self.selected_tensor and same(self.selected_tensor)
        self.selected_cell = self.selected_cell and replace(self.selected_cell, tensor=same(self.selected_cell.tensor))
        self.lit_cells = tuple(replace(cells, tensor=same(cells.tensor)) for cells in self.lit_cells)
        if later.recording is not earlier.recording:
            self.cursor = _retimed(later, self.cursor)
            self._earlier, self._later = ([_retimed(later, at) for at in past] for past in (self._earlier, self._later))
        if cursor is not None:
            self.cursor, self.shown_line = cursor, None
        self._state = self._instruction = None
        self._stages.add(later)
        self.bookmarks.bind(list(self.bookmarks if bookmarks is None else bookmarks), later.steps)
        self.breakpoints.bind(later, rerun=True)
        self._notify(_OF_A_LATER_STAGE if cursor is None else _OF_A_LATER_STAGE | Change.MOVED)

    def is_stage(self, trace: Trace) -> bool:
        """Whether that is the run on show, as it is now or as it was earlier."""
        return trace in self._stages

    @property
    def core(self) -> int:
        return self.cursor.core

    @property
    def step(self) -> int | None:
        return self.cursor.step

    @property
    def done(self) -> bool:
        return self.cursor.done

    @property
    def cycle(self) -> int:
        return self.cursor.cycle

    @property
    def state(self) -> State:
        """Memory at the cursor. There must be a run."""
        assert self.trace is not None
        if self._state is None:
            self._state = _state_at(self.trace, self.cursor)
        return self._state

    @property
    def instruction(self) -> Instruction | None:
        """The instruction about to run. None once the core has finished."""
        if self._instruction is None and self.trace is not None and self.step is not None and not self.done:
            self._instruction = self.trace.instruction(self.step)
        return self._instruction

    @property
    def stack(self) -> tuple[Frame, ...]:
        """The call stack at the cursor, innermost first; empty where there is no step."""
        if self.cursor.moment:
            return tuple(Frame(line.file, line.line, line.function) for line in self._code_lines)
        if self.trace is None or self.step is None:
            return ()
        return self.trace.sites[self.trace.site_of[self.step]].frames

    @property
    def has_ended(self) -> bool:
        """The core has no line left to run."""
        return self.done and not self.cursor.moment

    def variables(self) -> list[list[Value]]:
        """Those of compiled code, for each frame of `stack`."""
        if self.trace is not None and self.cursor.moment:
            return inspection_of(self.trace).frames_at(self.cursor.moment)
        return [] if self.trace is None or self.step is None else inspection_of(self.trace).frames(self.step)

    @property
    def _code_lines(self) -> list[CodeLine]:
        assert self.trace is not None and self.cursor.moment
        visit = inspection_of(self.trace).lines.visit(self.cursor.moment)
        return [one.line for one in visit.stack() if one.line] if visit else []

    @property
    def is_in_library(self) -> bool:
        """The user has stepped into a header library. Moves through time then stay in it."""
        if self.cursor.moment:
            return any(line.is_library for line in self._code_lines[self.cursor.frame :][:1])
        return (
            self.trace is not None and self.step is not None and self.cursor.frame < users_frame(self.trace, self.step)
        )

    def at_same_level(self, cursor: Cursor) -> Cursor:
        return replace(cursor, frame=0) if self.is_in_library else cursor

    def go_to(self, step: int, *, remember: bool = True) -> None:
        """Focus the core of `step`, just before it. `trace.steps` is the end of the run."""
        if self.trace is not None:
            self.move(self.at_same_level(cursor_at(self.trace, step)), remember=remember)

    def go_to_cycle(self, cycle: float, *, remember: bool = False) -> None:
        if self.trace is not None and self.trace.cores:
            self.move(self.at_same_level(_cursor_at_cycle(self.trace, self.core, int(cycle))), remember=remember)

    def go_to_finding(self, finding: Finding) -> None:
        """Show its step, its line, its cells and its bars together."""
        if self.trace is None:
            return
        if finding.step is not None:
            self.move(_cursor_at_arithmetic(self.trace, finding) or cursor_at(self.trace, finding.step))
        cells = finding_cells(self.trace, finding, self.core)
        self.light(cells, [step for step in (finding.step, *finding.related) if step is not None])
        if cells:
            self.select_tensor(cells[0].tensor)
        if finding.file and finding.line:
            self.show_line(finding.file, finding.line)
        if finding.kind in _PANELS_OF_FINDINGS:
            self.show_panel(_PANELS_OF_FINDINGS[finding.kind])

    def go_to_bookmark(self, bookmark: Bookmark) -> None:
        if bookmark.step is None:
            if self.trace and bookmark.anchor and bookmark.anchor.file in self.trace.sources:
                self.show_line(bookmark.anchor.file, bookmark.anchor.line)
            return
        self.go_to(bookmark.step)
        if self.trace is not None and any(tensor.unique_name == bookmark.tensor for tensor in self.trace.tensors):
            self.select_tensor(self.trace.find_tensor(bookmark.tensor, self.core, bookmark.step))

    def toggle_bookmark(self) -> None:
        if self.step is None:
            return
        if here := self.bookmarks.at(self.step):
            self.bookmarks.remove(here)
        else:
            self.bookmarks.put(
                Bookmark(self.step, "", self.selected_tensor.unique_name if self.selected_tensor else "")
            )

    def focus_core(self, core: int) -> None:
        """Look at another core at the same moment."""
        if self.trace is not None and core != self.core and 0 <= core < len(self.trace.cores):
            self.move(self.at_same_level(_cursor_at_cycle(self.trace, int(core), self.cycle)))

    def pick_frame(self, frame: int) -> None:
        if 0 <= frame < len(self.stack):
            self.move(replace(self.cursor, frame=frame), remember=False)

    def select_tensor(self, tensor: Tensor | None) -> None:
        if tensor != self.selected_tensor:
            self.selected_tensor, self.shown_array = tensor, None
            self._notify(Change.SELECTION)

    def show_array(self, array: NamedArray | None) -> None:
        """Have the Inspector show values that lie in no buffer."""
        self.selected_tensor, self.shown_array = None, array
        self._notify(Change.SELECTION)

    def select_cell(self, cell: Element | None, *, inspect: bool = True) -> None:
        """With `inspect`, the Inspector turns to its tensor. The cursor stays where it is."""
        self.selected_cell = cell
        if cell and inspect:
            self.selected_tensor, self.shown_array = cell.tensor, None
        self._notify(Change.SELECTION)

    def light(self, cells: Iterable[Elements] = (), steps: Iterable[int] = ()) -> None:
        """Mark cells in every picture of their tensors, and bars in the timeline, in place of those marked before."""
        count = self.trace.steps if self.trace else 0
        self.lit_cells, self.lit_steps = tuple(cells), tuple(int(step) for step in steps if 0 <= step < count)
        self._notify(Change.LIT)

    def select_range(self, cycles: tuple[int, int] | None) -> None:
        if cycles != self.time_range:
            self.time_range = cycles
            self._notify(Change.RANGE)

    def show_line(self, file: str, line: int) -> None:
        """Have the Source panel show a line, without moving the cursor."""
        self.shown_line = (file, line)
        self._notify(Change.LINE)

    def show_panel(self, id: str) -> None:
        """Bring a panel to the front of its card."""
        self.shown_panel = id
        self._notify(Change.PANEL)

    def move(self, cursor: Cursor, *, remember: bool = True) -> None:
        if cursor == self.cursor:
            return
        if remember:
            self.mark()
        self.cursor, self.shown_line = cursor, None
        self._state = self._instruction = None
        self._notify(Change.CURSOR | Change.MOVED)

    def mark(self) -> None:
        """Make this a place that `go_back` returns to."""
        if self._earlier[-1:] != [self.cursor]:
            self._earlier = [*self._earlier[-HISTORY_LENGTH:], self.cursor]
        self._later = []

    @property
    def can_go_back(self) -> bool:
        return bool(self._earlier)

    @property
    def can_go_forward(self) -> bool:
        return bool(self._later)

    def go_back(self) -> None:
        self._travel(self._earlier, self._later)

    def go_forward(self) -> None:
        self._travel(self._later, self._earlier)

    def _travel(self, source: list[Cursor], target: list[Cursor]) -> None:
        if source:
            target.append(self.cursor)
            self.move(source.pop(), remember=False)

    def _notify(self, changes: Change) -> None:
        for listener in list(self._listeners):
            listener(changes)


def users_frame(trace: Trace, step: int) -> int:
    """The innermost that is no header library's."""
    return len(trace.sites[trace.site_of[step]].library)


def cursor_after(trace: Trace, step: int, cycle: int) -> Cursor:
    return Cursor(int(trace.core_of[step]), step, True, cycle, users_frame(trace, step))


def cursor_at(trace: Trace, step: int, frame: int | None = None) -> Cursor:
    """Just before `step`, or at the end of the run if there is no such step."""
    if not trace.steps:
        return Cursor()
    if step >= trace.steps:
        return cursor_after(trace, trace.steps - 1, trace.cycles)
    step = max(int(step), 0)
    frame = users_frame(trace, step) if frame is None else frame
    return Cursor(int(trace.core_of[step]), step, False, int(trace.schedule.start[step]), frame)


def cursor_on_line(trace: Trace, core: int, moment: Moment) -> Cursor:
    steps, position = trace.steps_of(core), LineWalk(trace, core).position(moment)
    if not len(steps):
        return Cursor(core, moment=moment)
    if position < len(steps):
        return replace(cursor_at(trace, int(steps[position]), 0), moment=moment)
    return Cursor(core, int(steps[-1]), True, int(trace.schedule.end[steps].max()), moment=moment)


def _cursor_at_arithmetic(trace: Trace, finding: Finding) -> Cursor | None:
    """A fault in scalar code is found where it is used, which is after its own line."""
    if finding.message.id != SENTENCES or not (
        finding.file and finding.line and finding.step is not None and trace.cores
    ):
        return None
    if not getattr(finding.message.arguments["0"], "id", "").startswith("scalar."):
        return None
    walk = LineWalk(trace, finding.core or 0)
    found = walk.before(int(trace.steps_of(walk.core).searchsorted(finding.step))) if walk.chunks else None
    stop = found and next(walk.visits_of(finding.file, finding.line, found, -1), None)
    return cursor_on_line(trace, walk.core, stop.moment) if stop else None


def _retimed(trace: Trace, cursor: Cursor) -> Cursor:
    """The same place in a longer recording. Cores that ran since may have changed its time, or followed its end."""
    if cursor.moment and inspection_of(trace).lines.has(cursor.moment):
        return replace(cursor_on_line(trace, cursor.core, cursor.moment), frame=cursor.frame)
    if cursor.step is None:
        return _cursor_at_cycle(trace, cursor.core, cursor.cycle) if trace.cores else cursor
    if not cursor.done:
        return cursor_at(trace, cursor.step, cursor.frame)
    steps = trace.steps_of(cursor.core)
    if cursor.step == steps[-1]:
        return replace(cursor, cycle=int(trace.schedule.end[cursor.step]))
    return cursor_at(trace, int(steps[steps.searchsorted(steps.dtype.type(cursor.step), "right")]))


def _cursor_at_cycle(trace: Trace, core: int, cycle: int) -> Cursor:
    cycle = min(max(cycle, 0), trace.cycles)
    steps = trace.steps_of(core)
    if not len(steps):
        return Cursor(core, cycle=cycle)
    step = int(trace.schedule.step_at(core, cycle))
    return Cursor(
        core, step, bool(step == steps[-1] and trace.schedule.end[step] <= cycle), cycle, users_frame(trace, step)
    )


def _state_at(trace: Trace, cursor: Cursor) -> State:
    if cursor.step is not None and not cursor.done:
        return trace.around(cursor.step)
    if cursor.cycle >= trace.cycles:
        return trace.at(trace.steps)
    # The focused core is idle, so the clock is kept by the core that finishes last.
    schedule = trace.schedule
    pacer = schedule.step_at(int(trace.core_of[schedule.end.argmax()]), cursor.cycle)
    if cursor.step is None or schedule.start[pacer] > schedule.end[cursor.step]:
        state = trace.around(pacer)
        if state.next_step(cursor.core) is None or cursor.step is None:
            return state
    return trace.around(cursor.step, done=True)
