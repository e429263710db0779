"""Labels that show users' text as text, never as markup."""

from collections.abc import Sequence
from html import escape

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QToolTip, QWidget


def set_role(widget: QWidget, role: str) -> None:
    """Pick the widget's look among the roles of the style sheet."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def plain_label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    label.setProperty("role", role)
    return label


def plain_tooltip(text: str) -> str:
    """`text` made safe for a tooltip, which Qt would otherwise read as HTML."""
    wrapping = "pre-wrap" if max(map(len, text.split("\n"))) > 80 else "pre"
    return f'<p style="white-space: {wrapping}">{escape(text)}</p>' if text else ""


class ElidedLabel(QLabel):
    """One line that ends in an ellipsis when short of room."""

    def __init__(self, text: str = "", role: str = "muted") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), text)


class LiveLabel(ElidedLabel):
    """For text that changes at every step. It takes the room that it is given, and never makes a layout work again."""

    def __init__(self, role: str = "muted", *, lines: int = 1) -> None:
        super().__init__("\n".join(" " * lines), role)
        self._texts: Sequence[str] = [""]
        self._lines = lines
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and not self.toolTip():  # the text may have been cut short
            QToolTip.showText(event.globalPos(), plain_tooltip(self._texts[0]), self)
            return True
        return super().event(event)

    def text(self) -> str:
        fitting = (text for text in self._texts[:-1] if self.fontMetrics().horizontalAdvance(text) < self.width())
        return next(fitting, self._texts[-1])

    def setText(self, text: str) -> None:
        self.offer([text])

    def offer(self, texts: Sequence[str]) -> None:
        """The first that fits is shown."""
        if texts != self._texts:
            self._texts = texts
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._lines == 1:
            super().paintEvent(event)
        else:
            with QPainter(self) as painter:
                painter.drawText(self.contentsRect(), Qt.AlignmentFlag.AlignTop | Qt.TextFlag.TextWordWrap, self.text())


class EmptyState(QLabel):
    """Says what would fill an empty panel."""

    def __init__(self, text: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True, margin=12)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setProperty("role", "muted")
