"""The first page: bundled kernels and recent files."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPainterPath, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QHBoxLayout, QPushButton, QSizePolicy, QVBoxLayout

from npuviz.catalog import BundledKernel
from npuviz.gui.pages.column import ColumnPage
from npuviz.gui.theme import current_theme, ui_font
from npuviz.gui.widgets import plain_label, plain_tooltip
from npuviz.gui.widgets.rows import ROW_PX, Cell, RowList, fill_rounded
from simulator.paths import data_folder

COLUMNS = 4
PADDING_PX = 12
WORDS_PX = 68


class StartPage(ColumnPage):
    chosen = Signal(str)

    def __init__(self, kernels: Sequence[BundledKernel]) -> None:
        super().__init__(1280)
        self.open_button = QPushButton("Open a file…")
        self.open_button.setProperty("role", "primary")
        self.back_button, self.tour_button = QPushButton(), QPushButton("Tour the faulty examples")
        words = QVBoxLayout()
        words.setSpacing(2)
        words.addWidget(plain_label("npuviz", "title"))
        words.addWidget(
            plain_label("Step through an Ascend kernel, both ways. Pick one, or drop a file here.", "muted")
        )
        heading = QHBoxLayout()
        heading.addLayout(words, 1)
        heading.addWidget(self.back_button)
        heading.addWidget(self.tour_button)
        heading.addWidget(self.open_button)
        self.column.addLayout(heading)

        self._recent: list[str] = []
        self._recent_heading = plain_label("Recent files", "heading")
        self.recent = RowList(self._recent_cells, lambda row: self._recent[row])
        self.recent.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.recent.activated.connect(lambda row, _: self.chosen.emit(self._recent[row]))
        self.column.addSpacing(6)
        self.column.addWidget(self._recent_heading)
        self.column.addWidget(self.recent)

        self.cards = {kernel.name: KernelCard(kernel) for kernel in kernels}
        examples = [card for card in self.cards.values() if card.kernel.faulty]
        self.column.addWidget(plain_label("Bundled kernels", "heading"))
        self._add_cards([card for card in self.cards.values() if card not in examples])
        self.column.addSpacing(12)
        self.column.addWidget(plain_label("Faulty examples: one for each kind of finding, with its fix", "heading"))
        self._add_cards(examples)
        self.tour_button.clicked.connect(lambda: self.chosen.emit(examples[0].kernel.name))
        self.column.addStretch()

    def show_state(self, recent: Sequence[str], open_run: str) -> None:
        self._recent = list(recent)
        self.recent.set_rows(len(recent))
        self.recent.setFixedHeight(len(recent) * ROW_PX)
        for widget in (self._recent_heading, self.recent):
            widget.setVisible(bool(recent))
        self.back_button.setText(f"Back to {open_run.replace('&', '&&')}")
        self.back_button.setVisible(bool(open_run))

    def _add_cards(self, cards: list["KernelCard"]) -> None:
        grid = QGridLayout()
        grid.setSpacing(10)
        for index, card in enumerate(cards):
            card.clicked.connect(lambda _=False, name=card.kernel.name: self.chosen.emit(name))
            grid.addWidget(card, *divmod(index, COLUMNS))
        for column in range(COLUMNS):
            grid.setColumnStretch(column, 1)
        self.column.addLayout(grid, 100)

    def _recent_cells(self, row: int) -> list[Cell]:
        theme, path = current_theme(), Path(self._recent[row])
        return [Cell(path.name, theme.accent, bold=True), Cell(str(path.parent), theme.faint, 0)]


class KernelCard(QAbstractButton):
    def __init__(self, kernel: BundledKernel) -> None:
        super().__init__()
        self.kernel = kernel
        self.setAccessibleName(kernel.name)
        self.setToolTip(plain_tooltip(kernel.description))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(190, 140)
        self.setMaximumHeight(220)

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = current_theme()
        inside = self.rect().adjusted(PADDING_PX, PADDING_PX, -PADDING_PX, 0)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.accent if self.underMouse() or self.hasFocus() else theme.panel), 1.5))
            painter.setBrush(QColor(theme.panel))
            painter.drawRoundedRect(self.rect().adjusted(1, 1, -1, -1), 8, 8)
            self._paint_thumbnail(painter, inside.adjusted(0, 0, 0, -WORDS_PX))
            title = QRect(inside.left(), inside.bottom() - WORDS_PX + 8, inside.width(), 20)
            painter.setFont(ui_font(14, bold=True))
            painter.setPen(QColor(theme.text))
            painter.drawText(title, Qt.AlignmentFlag.AlignVCenter, self.kernel.name)
            painter.setFont(ui_font(12))
            painter.setPen(QColor(theme.accent))
            painter.drawText(title, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, self.kernel.language)
            painter.setPen(QColor(theme.muted))
            two_lines = QRect(title.left(), title.bottom() + 2, title.width(), 2 * painter.fontMetrics().lineSpacing())
            painter.drawText(two_lines, Qt.TextFlag.TextWordWrap, self.kernel.description)

    def _paint_thumbnail(self, painter: QPainter, area: QRect) -> None:
        """Thumbnails are made ahead by resources/thumbnails/make.py, so that Start needs no run."""
        theme = current_theme()
        fill_rounded(painter, area, theme.card, 5)
        outline = QPainterPath()
        outline.addRoundedRect(area, 5, 5)
        painter.setClipPath(outline)
        painter.drawPixmap(
            area, QPixmap(data_folder("resources") / "thumbnails" / f"{self.kernel.name}-{theme.name}.png")
        )
        painter.setClipping(False)
