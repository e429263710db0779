"""The Inspector's menus."""

from collections.abc import Container
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QActionGroup, QKeySequence

from npuviz.gui.panels.inspector.reading import Comparison
from npuviz.gui.panels.registry import OVERLAYS, OverlayEntry
from npuviz.gui.widgets import MenuButton, set_role
from simulator.messages import Message


class CompareButton(MenuButton):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__(Message("panels.baseline-off-chosen"), "small")
        self.comparison = Comparison.OFF
        self._actions: dict[Comparison, QAction] = {}
        group = QActionGroup(self)
        for comparison in Comparison:
            label = Message(f"panels.baseline-{comparison.value}")
            action = self._actions[comparison] = self.choices.addAction(label, partial(self._choose, comparison))
            action.setCheckable(True)
            action.setChecked(comparison is self.comparison)
            group.addAction(action)

    def show_state(self, *, comparing: bool, has_expected: bool, has_exact: bool) -> None:
        self._actions[Comparison.EXACT].setEnabled(has_exact)
        self._actions[Comparison.EXPECTED].setEnabled(has_expected)
        self.set_label(Message(f"panels.baseline-{(self.comparison if comparing else Comparison.OFF).value}-chosen"))
        set_role(self, "small_accent" if comparing else "small")

    def _choose(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self.changed.emit()


class MoreButton(MenuButton):
    changed = Signal()
    fit_requested = Signal()
    copy_requested = Signal()
    region_requested = Signal()
    line_requested = Signal(str)  # row or column
    oddity_requested = Signal()
    break_requested = Signal(str)  # read or write
    save_requested = Signal(bool)  # in logical order, or not

    def __init__(self) -> None:
        super().__init__("More", "small")
        menu = self.choices
        self._measures = {
            "region": menu.addAction(Message("plots.show-region"), lambda: self.region_requested.emit()),
            "row": menu.addAction(Message("plots.show-row"), lambda: self.line_requested.emit("row")),
            "column": menu.addAction(Message("plots.show-column"), lambda: self.line_requested.emit("column")),
        }
        for action in self._measures.values():
            action.setCheckable(True)
        self._oddity = menu.addAction(Message("plots.next-oddity"), lambda: self.oddity_requested.emit())
        menu.addSeparator()
        self.offer_format = self._switch("Choose type, shape and layout", on=False)
        self.offer_range = self._switch("Show an address range", on=False)
        self._overlays = {entry: self._switch(entry.title, on=entry.on_at_first) for entry in OVERLAYS}
        menu.addAction("Fit the colours to these values", lambda: self.fit_requested.emit())
        menu.addSeparator()
        menu.addAction("Break when this is written", lambda: self.break_requested.emit("write"))
        menu.addAction("Break when this is read", lambda: self.break_requested.emit("read"))
        menu.addSeparator()
        self.copy = menu.addAction("Copy", lambda: self.copy_requested.emit())
        self.copy.setShortcut(QKeySequence.StandardKey.Copy)
        self.copy.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        menu.addAction("Save as .npy…", lambda: self.save_requested.emit(True))
        menu.addAction("Save as .npy in memory order…", lambda: self.save_requested.emit(False))

    @property
    def overlays(self) -> list[OverlayEntry]:
        return [entry for entry, action in self._overlays.items() if action.isChecked()]

    def show_measures(self, *, possible: bool, on: Container[str | None]) -> None:
        self._oddity.setEnabled(possible)
        for name, action in self._measures.items():
            action.setEnabled(possible)
            action.setChecked(possible and name in on)

    def _switch(self, label: str, *, on: bool) -> QAction:
        action = self.choices.addAction(label)
        action.setCheckable(True)
        action.setChecked(on)
        action.triggered.connect(self.changed)
        return action
