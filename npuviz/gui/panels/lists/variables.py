"""The call stack, and the variables, queues and flags at the cursor."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtWidgets import QToolTip

from npuviz.debugger import line_stepping, wording
from npuviz.debugger.locals import inspection_of, queues
from npuviz.debugger.session import Change, Session
from npuviz.gui.panels.lists.outline import INDENT_PX, Line, Outline, section
from npuviz.gui.panels.panel import Panel
from npuviz.gui.theme import current_theme
from npuviz.gui.widgets import plain_tooltip
from npuviz.gui.widgets.rows import Cell
from simulator.inspection.computation import Term
from simulator.messages import Message
from simulator.recording.records import Variable
from simulator.trace import Trace

FIRST_FRAME_ROW = 1


class VariablesPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.rows = Outline(session)
        self.rows.empty_text = "The call stack and the variables at the current instruction appear here."
        self.rows.toggled.connect(self._list)
        self.rows.menu.add("last-write", "Ctrl+Return", self.go_to_last_write)
        self.fill_with(self.rows)

    def refresh(self, changes: Change) -> None:
        if changes & (Change.RUN | Change.CURSOR):
            self.rows.note_a_move()
            self._list()
            if self.session.cursor.moment and (row := self.rows.first_changed()) is not None:
                self.rows.reveal(row)

    def go_to_last_write(self, row: int) -> None:
        value = self.rows.lines[row].value
        if value and not line_stepping.go_to_last_write(self.session, value):
            corner = self.rows.viewport().mapToGlobal(self.rows.visualRect(self.rows.currentIndex()).bottomLeft())
            QToolTip.showText(corner, plain_tooltip(Message("source.no-last-write", name=value.name)), self.rows)

    def _list(self) -> None:
        session, trace, step = self.session, self.session.trace, self.session.step
        if trace is None or not session.stack:
            self.rows.show_lines([])
            return
        picked, recorded = session.cursor.frame, [] if step is None else trace.variables(step)
        frames, function = session.variables(), session.stack[picked].function
        own = sorted(frames[picked] if picked < len(frames) else (), key=lambda value: bool(value.expand))
        lines = [
            *section("Call stack", self._frames()),
            *section(Message("scalar.address-section"), self._terms(self._overrun_terms(trace))),
            *section("Loop indices", (self._scalar(*each) for each in recorded if each[0].is_loop_index)),
            *section("Scalars", (self._scalar(*each) for each in recorded if not each[0].is_loop_index)),
            *section(f"In {function}", self.rows.lines_of(own, (function,))),
            *section("Queues", self.rows.lines_of(queues(frames), ("",))),
            *section("Flags that are up", () if step is None else self._flags(trace, step)),
        ]
        self.rows.show_lines(lines, FIRST_FRAME_ROW + picked)

    def _frames(self) -> Iterator[Line]:
        theme = current_theme()
        for number, frame in enumerate(self.session.stack):
            name, where = frame.function or "<module>", wording.place(frame.file, frame.line)
            cells = [Cell(name, theme.text, 0, mono=True), Cell(where, theme.muted, right=True)]
            yield Line(cells, partial(self.session.pick_frame, number))

    def _overrun_terms(self, trace: Trace) -> list[Term]:
        step = None if self.session.cursor.moment or self.session.done else self.session.step
        for finding in trace.findings if step is not None else ():
            if finding.kind == "out-of-bounds" and step is not None and finding.step == step:
                return inspection_of(trace).computation(step)
        return []

    def _terms(self, terms: list[Term], depth: int = 0) -> Iterator[Line]:
        theme = current_theme()
        for term in terms:
            where = Message("words.line", line=term.line.line) if term.line else ""
            cells = [
                Cell("", theme.muted, INDENT_PX * depth + 1),
                Cell(f"{term.name} = {term.text}", theme.text, 0, mono=True),
                Cell(where, theme.accent, right=True),
            ]
            yield Line(cells, partial(self._go_to_term, term))
            yield from self._terms(term.parts, depth + 1)

    def _go_to_term(self, term: Term) -> None:
        if term.set_at:
            line_stepping.go_to_line_of(self.session, term.set_at)

    def _scalar(self, variable: Variable, value: float | None) -> Line:
        theme, text = current_theme(), wording.number(value)
        ink = self.rows.ink((variable.name, str(variable.where)), text)
        cells = [Cell(variable.name, theme.text, 0, mono=True), Cell(text, ink, mono=True, right=True)]
        return Line([*cells, Cell(variable.dtype.name, theme.faint, 52, right=True)])

    def _flags(self, trace: Trace, step: int) -> Iterator[Line]:
        theme = current_theme()
        for flag in inspection_of(trace).raised_flags(step):
            cells = [Cell(flag.name, theme.text, 0, mono=True), Cell(f"set at step {flag.step:,}", theme.accent)]
            yield Line(cells, partial(self.session.go_to, flag.step))
