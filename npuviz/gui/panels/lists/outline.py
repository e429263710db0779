"""A list with headings, in which structs can be opened."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent

from npuviz.debugger.session import Session
from npuviz.gui.theme import current_theme
from npuviz.gui.widgets.rows import Cell, RowList

if TYPE_CHECKING:
    from simulator.inspection.values import Value

INDENT_PX = 12
_OPENS = {Qt.Key.Key_Right.value: True, Qt.Key.Key_Left.value: False}
Path = tuple[str, ...]


@dataclass(frozen=True)
class Line:
    cells: list[Cell]
    activate: Callable[[], None] | None = None
    tip: str = ""
    is_open: bool | None = None  # None if it has nothing inside
    value: Value | None = None


class Outline(RowList):
    """`toggled` asks for the lines anew. A value that the last move changed stands out."""

    toggled = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(lambda row: self.lines[row].cells, lambda row: self.lines[row].tip or self.text(row))
        self.follows_keys = False
        self.lines: list[Line] = []
        self._session = session
        self._opened: set[Path] = set()
        self._texts: dict[Path, str] = {}
        self._earlier_texts: dict[Path, str] = {}
        self.activated.connect(self._activate)

    def note_a_move(self) -> None:
        self._earlier_texts, self._texts = self._texts, {}

    def show_lines(self, lines: list[Line], current: int = -1) -> None:
        self.lines = lines
        self.set_rows(len(lines), current)

    def ink(self, path: Path, text: str) -> str:
        """A value that is new among others that were on show has just been declared."""
        self._texts[path] = text
        is_new = len(path) == 2 and path[:1] in self._earlier_texts
        earlier = self._earlier_texts.get(path, None if is_new else text)
        return current_theme().text if earlier == text else current_theme().write

    def first_changed(self) -> int | None:
        marked = current_theme().write
        return next(
            (row for row, line in enumerate(self.lines) if line.value and line.cells[-1].colour == marked), None
        )

    def lines_of(self, values: Iterable[Value], parent: Path) -> Iterator[Line]:
        """`parent` has one name at the top level, which tells this list of values from others."""
        theme, self._texts[parent[:1]] = current_theme(), ""
        for value in values:
            path = (*parent, value.name)
            is_open = bool(value.expand) and (path in self._opened) != (value.name == "this")
            cells = [
                Cell(
                    ("▾" if is_open else "▸") if value.expand else "", theme.muted, INDENT_PX * len(parent), right=True
                ),
                Cell(value.name, theme.text if value.tensor is None else theme.accent, mono=True),
                Cell(value.text, self.ink(path, value.text), 0, mono=True, right=True),
            ]
            tip = f"{value.type} {value.name} = {value.text}"
            yield Line(cells, partial(self._open, path, value), tip, is_open if value.expand else None, value)
            if is_open:
                yield from self.lines_of(value.children, path)

    def event(self, event: QEvent) -> bool:
        """Right opens and Left closes a struct that the keys have reached. On any other row they step."""
        if isinstance(event, QKeyEvent) and event.key() in _OPENS and not event.modifiers():
            row = self.currentIndex().row()
            if self.on_keys and row >= 0 and self.lines[row].is_open is (not _OPENS[event.key()]):
                event.accept()
                if event.type() == QEvent.Type.KeyPress:
                    self._activate(row, -1)
                return True
        return super().event(event)

    def _open(self, path: Path, value: Value) -> None:
        if value.tensor is not None and self._session.trace:
            self._session.select_tensor(self._session.trace.tensors[value.tensor])
        self._opened ^= {path}
        self.toggled.emit()

    def _activate(self, row: int, cell: int) -> None:
        if activate := self.lines[row].activate:
            activate()


def section(title: str, lines: Iterable[Line]) -> list[Line]:
    body = list(lines)
    return [Line([Cell(title, current_theme().muted, 0, bold=True)]), *body] if body else []
