"""The list of breakpoints, and the field in which they are typed."""

from dataclasses import replace
from functools import partial

from npuviz.debugger import wording
from npuviz.debugger.breakpoints import Breakpoint
from npuviz.debugger.session import Change, Session
from npuviz.debugger.triggers import OnLine
from npuviz.gui.panels.panel import Panel
from npuviz.gui.theme import current_theme
from npuviz.gui.widgets import MenuButton, plain_label
from npuviz.gui.widgets.field import Field
from npuviz.gui.widgets.rows import Cell, RowList

SWITCH_CELL, EDIT_CELL, REMOVE_CELL = 0, 3, 4
_ROW_ACTIONS = (
    ("remove-row", "Delete", REMOVE_CELL),
    ("edit-row", "Ctrl+Return", EDIT_CELL),
    ("switch-row", "Ctrl+Space", SWITCH_CELL),
)
_TEMPLATES = {
    "On this line, with a condition": "{line} if {index} == 1",
    "On an opcode or a call": "{op}",
    "On a pipe": "{pipe}",
    "When a tensor is written": "write {tensor}",
    "When a part of a tensor is read": "read {tensor}[0]",
    "When values meet a condition": "watch isnan({tensor}).any()",
    "On any finding": "finding",
}


class BreakpointsPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._points: list[Breakpoint] = []
        self._edited: Breakpoint | None = None
        self.rows = RowList(self._cells, self._tip, follows_keys=False)
        self.rows.empty_text = "Click beside a line number, or press F9, to set a breakpoint. F5 runs to it."
        self.rows.activated.connect(self._activate)
        for id, key, cell in _ROW_ACTIONS:
            self.rows.menu.add(id, key, partial(self._activate, cell=cell))
        self.field, self.problem = (
            Field("42 if i == 3 · mmad · write x[0:16] · watch …"),
            plain_label("", "error", wrap=True),
        )
        self.problem.setContentsMargins(12, 0, 12, 0)
        self.field.entered.connect(self._add)
        self.field.dismissed.connect(self._end_editing)
        self.add_button = self.corner = MenuButton("Add", "small")
        for label, template in _TEMPLATES.items():
            self.add_button.choices.addAction(label, partial(self._suggest, template))
        self.fill_with(self.rows, self.problem, self.field)
        self.setFocusProxy(self.field)
        self.problem.hide()

    def refresh(self, changes: Change) -> None:
        self._points = list(self.session.breakpoints)
        here = {OnLine(frame.file, frame.line) for frame in self.session.stack}
        reached = (row for row, point in enumerate(self._points) if point.trigger in here)
        self.rows.set_rows(len(self._points), next(reached, -1))

    def edit(self, point: Breakpoint) -> None:
        self._edited = point
        self.field.ask(str(point) + (" if " if isinstance(point.trigger, OnLine) and not point.condition else ""))

    def _suggest(self, template: str) -> None:
        """Filled in from the current instruction."""
        session, instruction = self.session, self.session.instruction
        if session.trace is None or session.step is None or instruction is None:
            self.field.ask(template.partition("{")[0])
            return
        indices = [variable.name for variable, _ in session.trace.variables(session.step) if variable.is_loop_index]
        tensor = session.selected_tensor or next((access.tensor for access in instruction.accesses), None)
        frame = session.stack[session.cursor.frame]
        self.field.ask(
            template.format(
                line=wording.place(frame.file, frame.line),
                index=indices[-1] if indices else "core",
                op=instruction.op,
                pipe=instruction.pipe.name,
                tensor=tensor.name if tensor else "x",
            )
        )

    def _add(self, text: str) -> None:
        session, edited = self.session, self._edited
        file = session.stack[session.cursor.frame].file if session.stack else ""
        try:
            point = session.breakpoints.add(
                text, edited.trigger.file if edited and isinstance(edited.trigger, OnLine) else file
            )
        except ValueError as error:
            self.problem.setText(str(error)[:300])
            self.problem.show()
            return
        if edited and edited.trigger != point.trigger:
            session.breakpoints.remove(edited.trigger)
        self.field.dismiss()

    def _end_editing(self) -> None:
        self._edited = None
        self.problem.hide()

    def _cells(self, row: int) -> list[Cell]:
        theme, point, breakpoints = current_theme(), self._points[row], self.session.breakpoints
        issued = (
            breakpoints.issued_by(point.trigger) if isinstance(point.trigger, OnLine) and not point.condition else None
        )
        issued = (
            None if not issued and isinstance(point.trigger, OnLine) and breakpoints.has_run(point.trigger) else issued
        )
        remark = Cell("" if issued is None else wording.counted(issued, "instruction"), theme.muted, right=True)
        return [
            Cell("●" if point.enabled else "○", theme.error if point.enabled else theme.faint, 14),
            Cell(str(point), theme.text if point.enabled else theme.muted, 0, mono=True),
            Cell("not usable", theme.warning, right=True) if breakpoints.problem(point) else remark,
            Cell("Edit", theme.accent),
            Cell("✕", theme.faint, 14, right=True),
        ]

    def _tip(self, row: int) -> str:
        point = self._points[row]
        advice = "Click the dot to switch it on or off. F5 runs to it, and Alt+F5 runs back to it."
        return f"{point}\n{self.session.breakpoints.problem(point) or advice}"

    def _activate(self, row: int, cell: int) -> None:
        point, breakpoints = self._points[row], self.session.breakpoints
        if cell == SWITCH_CELL:
            breakpoints.put(replace(point, enabled=not point.enabled))
        elif cell == REMOVE_CELL:
            breakpoints.remove(point.trigger)
        elif cell != EDIT_CELL and isinstance(point.trigger, OnLine):
            self.session.show_line(point.trigger.file, point.trigger.line)
        else:
            self.edit(point)
