"""A line to type in, at the edge of a panel."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit

from npuviz.gui.theme import mono_font


class Field(QLineEdit):
    """Escape empties it and hands the keys back to the window."""

    entered = Signal(str)
    dismissed = Signal()

    def __init__(self, placeholder: str) -> None:
        super().__init__(placeholderText=placeholder)
        self.setFont(mono_font(12))
        self.setProperty("role", "inset")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.returnPressed.connect(lambda: self.entered.emit(self.text()))

    def ask(self, text: str) -> None:
        self.show()
        self.setText(text)
        self.setFocus()

    def dismiss(self) -> None:
        self.clear()
        self.window().setFocus()
        self.dismissed.emit()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                self.dismiss()
            return True
        return super().event(event)
