"""The list of breakpoints."""

from npuviz.debugger import stepping, wording
from npuviz.debugger.breakpoints import Breakpoint
from npuviz.debugger.session import Change, Session
from npuviz.gui.panel import Panel
from npuviz.gui.theme import current_theme
from npuviz.gui.widgets.rows import Cell, RowList

SWITCH_CELL, REMOVE_CELL = 0, 3


class BreakpointsPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._points: list[Breakpoint] = []
        self.rows = RowList(self._cells, self._tip)
        self.rows.empty_text = "Click beside a line number, or press F9, to set a breakpoint. F5 runs to it."
        self.rows.activated.connect(self._activate)
        self.fill_with(self.rows)

    def refresh(self, changes: Change) -> None:
        self._points = list(self.session.breakpoints)
        here = {(frame.file, frame.line) for frame in self.session.stack}
        reached = (row for row, point in enumerate(self._points) if (point.file, point.line) in here)
        self.rows.set_rows(len(self._points), next(reached, -1))

    def _cells(self, row: int) -> list[Cell]:
        theme, point = current_theme(), self._points[row]
        return [
            Cell("●" if point.enabled else "○", theme.error if point.enabled else theme.faint, 14),
            Cell(wording.place(point.file, point.line), theme.text if point.enabled else theme.muted, 0),
            Cell(wording.counted(point.instructions, "instruction"), theme.muted, right=True),
            Cell("✕", theme.faint, 14, right=True),
        ]

    def _tip(self, row: int) -> str:
        point = self._points[row]
        return f"{point.file}:{point.line}\nClick to run to it, the dot to switch it on or off, the cross to remove it."

    def _activate(self, row: int, cell: int) -> None:
        point, breakpoints = self._points[row], self.session.breakpoints
        if cell == SWITCH_CELL:
            breakpoints.set_enabled(point.file, point.line, not point.enabled)
        elif cell == REMOVE_CELL:
            breakpoints.remove(point.file, point.line)
        else:
            stepping.run_to_line(self.session, point.file, point.line)
