"""The first page: bundled kernels and recent files."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QPushButton, QVBoxLayout

from npuviz.gui.shell.pages.column import ColumnPage
from npuviz.gui.shell.pages.kernel_card import KernelCard
from npuviz.gui.theme import current_theme
from npuviz.gui.widgets import SegmentedButtons, plain_label
from npuviz.gui.widgets.rows import ROW_PX, Cell, RowList
from npuviz.launch.bundled import BundledKernel
from simulator.messages import Message

COLUMNS = 4
_PASSING_MS = 1000
ALL, FAULTY = "All", "Faulty examples"


class StartPage(ColumnPage):
    chosen = Signal(str)

    def __init__(self, kernels: Sequence[BundledKernel]) -> None:
        super().__init__(1280)
        self.open_button = QPushButton("Open a file…")
        self.open_button.setProperty("role", "primary")
        self.back_button, self.tour_button = QPushButton(), QPushButton("Tour the faulty examples")
        self.suite_button = QPushButton(Message("suite.start"))
        words = QVBoxLayout()
        words.setSpacing(2)
        words.addWidget(plain_label("npuviz", "title"))
        words.addWidget(
            plain_label("Step through an Ascend kernel, both ways. Pick one, or drop a file here.", "muted")
        )
        heading = QHBoxLayout()
        heading.addLayout(words, 1)
        heading.addWidget(self.back_button)
        heading.addWidget(self.suite_button)
        heading.addWidget(self.tour_button)
        heading.addWidget(self.open_button)
        self.column.addLayout(heading)

        self._recent: list[str] = []
        self._recent_heading = plain_label("Recent files", "heading")
        self.recent = RowList(self._recent_cells, lambda row: self._recent[row], follows_keys=False)
        self.recent.setAccessibleName(self._recent_heading.text())
        self.recent.activated.connect(lambda row, _: self.chosen.emit(self._recent[row]))
        self.column.addSpacing(6)
        self.column.addWidget(self._recent_heading)
        self.column.addWidget(self.recent)

        self._kernels, self._is_passing = kernels, False
        self.cards: dict[str, KernelCard] = {}  # made when they are first seen
        self.tour_button.clicked.connect(lambda: self.chosen.emit(next(each.name for each in kernels if each.faulty)))
        self.column.addStretch()

    def pass_by(self) -> None:
        """A run is about to take this page's place, so the cards are made only if it keeps the user waiting."""
        self._is_passing = True
        QTimer.singleShot(_PASSING_MS, self, self._stay)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not self._is_passing:
            self._stay()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._is_passing = False

    def _stay(self) -> None:
        self._is_passing = False
        if self.isVisible() and not self.cards:
            self._add_cards(self._kernels)

    def _add_cards(self, kernels: Sequence[BundledKernel]) -> None:
        self.cards = {kernel.name: KernelCard(kernel) for kernel in kernels}
        self._shelves = [ALL, *dict.fromkeys(kernel.language for kernel in kernels if not kernel.faulty), FAULTY]
        self.shelf = SegmentedButtons(self._shelves)
        heading = QHBoxLayout()
        heading.addWidget(plain_label("Bundled kernels", "heading"), 1)
        heading.addWidget(self.shelf)
        self._grid = QGridLayout()
        self._grid.setSpacing(10)
        for column in range(COLUMNS):
            self._grid.setColumnStretch(column, 1)
        for layout in (heading, self._grid):
            self.column.insertLayout(self.column.count() - 1, layout)
        for name, card in self.cards.items():
            card.clicked.connect(lambda _=False, name=name: self.chosen.emit(name))
        self.shelf.changed.connect(self._show_shelf)
        self._show_shelf(0)

    def show_state(self, recent: Sequence[str], open_run: str) -> None:
        self._recent = list(recent)
        self.recent.set_rows(len(recent))
        self.recent.setFixedHeight(len(recent) * ROW_PX)
        for widget in (self._recent_heading, self.recent):
            widget.setVisible(bool(recent))
        self.back_button.setText(f"Back to {open_run.replace('&', '&&')}")
        self.back_button.setVisible(bool(open_run))

    def _show_shelf(self, index: int) -> None:
        shown = 0
        for card in sorted(self.cards.values(), key=lambda card: card.kernel.faulty):
            self._grid.removeWidget(card)
            wanted = self._shelves[index] in (ALL, FAULTY if card.kernel.faulty else card.kernel.language)
            if wanted:
                self._grid.addWidget(card, *divmod(shown, COLUMNS), Qt.AlignmentFlag.AlignTop)
                shown += 1
            card.setVisible(wanted)

    def _recent_cells(self, row: int) -> list[Cell]:
        theme, path = current_theme(), Path(self._recent[row])
        return [Cell(path.name, theme.accent, bold=True), Cell(str(path.parent), theme.faint, 0)]
