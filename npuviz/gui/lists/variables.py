"""The call stack, loop indices and scalars at the cursor."""

from npuviz.debugger import wording
from npuviz.debugger.session import Change, Session
from npuviz.gui.panel import Panel
from npuviz.gui.theme import current_theme
from npuviz.gui.widgets.rows import Cell, RowList
from simulator.recording.records import Variable

FIRST_FRAME_ROW = 1


class VariablesPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._table: list[list[Cell]] = []
        self._previous: dict[Variable, str] = {}
        self.rows = RowList(lambda row: self._table[row])
        self.rows.empty_text = "The call stack, loop indices and scalars at the current instruction appear here."
        self.rows.activated.connect(lambda row, _: session.pick_frame(row - FIRST_FRAME_ROW))
        self.fill_with(self.rows)

    def refresh(self, changes: Change) -> None:
        if changes & (Change.RUN | Change.CURSOR):
            self._table = self._frames() + self._variables()
            self.rows.set_rows(len(self._table), FIRST_FRAME_ROW + self.session.cursor.frame if self._table else -1)

    def _frames(self) -> list[list[Cell]]:
        theme = current_theme()
        frames = [
            [
                Cell(frame.function or "<module>", theme.text, 0, mono=True),
                Cell(wording.place(frame.file, frame.line), theme.muted, right=True),
            ]
            for frame in self.session.stack
        ]
        return _section("Call stack", frames)

    def _variables(self) -> list[list[Cell]]:
        """Values that the last move changed stand out."""
        theme, trace, step = current_theme(), self.session.trace, self.session.step
        if trace is None or step is None:
            return []
        indices: list[list[Cell]] = []
        scalars: list[list[Cell]] = []
        shown = [(variable, wording.number(value)) for variable, value in trace.variables(step)]
        for variable, text in shown:
            changed = self._previous.get(variable, text) != text
            (indices if variable.is_loop_index else scalars).append(
                [
                    Cell(variable.name, theme.text, 0, mono=True),
                    Cell(text, theme.write if changed else theme.text, mono=True, right=True),
                    Cell(variable.dtype.name, theme.faint, 52, right=True),
                ]
            )
        self._previous = dict(shown)
        return _section("Loop indices", indices) + _section("Scalars", scalars)


def _section(title: str, rows: list[list[Cell]]) -> list[list[Cell]]:
    return [[Cell(title, current_theme().muted, 0, bold=True)], *rows] if rows else []
