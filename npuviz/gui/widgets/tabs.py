"""The underlined tabs that head every card."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QToolTip, QWidget

from npuviz.gui.theme import current_theme, ui_font
from npuviz.gui.widgets.labels import plain_tooltip

HEIGHT_PX = 24
GAP_PX = 20
MARGIN_PX = 14


class TabBar(QWidget):
    """`changed` and `close_requested` (a middle click) tell of the user's clicks only."""

    changed = Signal(int)
    close_requested = Signal(int)

    def __init__(self, labels: Sequence[str] = ()) -> None:
        super().__init__()
        self.labels = list(labels)
        self.current = 0
        self._tips: list[str] = []
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def set_labels(self, labels: Sequence[str], tips: Sequence[str] = ()) -> None:
        self._tips = list(tips)
        if list(labels) != self.labels:
            self.labels = list(labels)
            self.set_current(self.current)
            self.updateGeometry()

    def set_current(self, index: int) -> None:
        self.current = max(min(index, len(self.labels) - 1), 0)
        self.update()

    def tab_rect(self, index: int) -> QRect:
        """When room is short, the current tab keeps its width and the others shrink."""
        widths = self._widths()
        gaps = max(len(widths) - 1, 1)
        gap = max(min(GAP_PX, (self.width() - sum(widths)) // gaps), GAP_PX // 2)
        others = sum(widths) - widths[self.current]
        scale = min(max(self.width() - gap * gaps - widths[self.current], 0) / max(others, 1), 1)
        widths = [width if tab == self.current else int(width * scale) for tab, width in enumerate(widths)]
        return QRect(sum(widths[:index]) + gap * index, 0, widths[index], HEIGHT_PX)

    def sizeHint(self) -> QSize:
        return QSize(sum(self._widths()) + GAP_PX * max(len(self.labels) - 1, 0), HEIGHT_PX)

    def minimumSizeHint(self) -> QSize:
        return QSize(min(self.sizeHint().width(), 80), HEIGHT_PX)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = current_theme()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, label in enumerate(self.labels):
                area, chosen = self.tab_rect(index), index == self.current
                painter.setFont(ui_font(13, bold=chosen))
                painter.setPen(QColor(theme.text if chosen else theme.muted))
                text = painter.fontMetrics().elidedText(label, Qt.TextElideMode.ElideRight, area.width())
                painter.drawText(area.adjusted(0, 0, 0, -6), Qt.AlignmentFlag.AlignCenter, text)
                if chosen:
                    painter.fillRect(QRectF(area.left(), HEIGHT_PX - 2, area.width(), 2), QColor(theme.accent))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self._tab_at(event.position().x())
        if index is None:
            event.ignore()
        elif event.button() == Qt.MouseButton.MiddleButton:
            self.close_requested.emit(index)
        elif event.button() == Qt.MouseButton.LeftButton and index != self.current:
            self.set_current(index)
            self.changed.emit(index)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (index := self._tab_at(event.x())) is not None and self._tips:
            QToolTip.showText(event.globalPos(), plain_tooltip(self._tips[index]), self)
            return True
        return super().event(event)

    def _widths(self) -> list[int]:
        metrics = QFontMetrics(ui_font(13, bold=True))
        return [metrics.horizontalAdvance(label) + 2 for label in self.labels]

    def _tab_at(self, x: float) -> int | None:
        areas = map(self.tab_rect, range(len(self.labels)))
        return next((index for index, area in enumerate(areas) if area.left() - 5 <= x <= area.right() + 5), None)


def header_row(tabs: TabBar, *right: QWidget) -> QHBoxLayout:
    """A card's first row: its tabs, then widgets at the right edge."""
    row = QHBoxLayout()
    row.setContentsMargins(MARGIN_PX, 0, MARGIN_PX, 0)
    row.addWidget(tabs)
    row.addStretch()
    for widget in right:
        row.addWidget(widget)
    return row
