"""Using the real window as a person would: by keys and clicks, reading what it shows."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication

from npuviz.debugger.settings import Settings
from npuviz.gui.window import MainWindow

PATIENCE_MS = 300_000  # the first run on a machine compiles the engine


class Driver:
    def __init__(self, qtbot):
        self.qtbot = qtbot
        self.window = MainWindow(Settings.load())
        self.session, self.panels = self.window.session, self.window.workspace
        qtbot.addWidget(self.window)
        self.window.resize(1366, 768)
        with qtbot.waitActive(self.window):
            self.window.show()
            self.window.activateWindow()

    def open(self, target):
        self.window.open(target)
        self.finish_work()

    def finish_work(self):
        self.until(lambda: not self.window.working)

    def until(self, condition):
        self.qtbot.waitUntil(condition, timeout=PATIENCE_MS)
        self.settle()

    def settle(self):
        for _ in range(3):
            QApplication.processEvents()

    def press(self, *keys):
        for key in keys:
            combination = QKeySequence(key)[0]
            self.qtbot.keyClick(self._focused(), combination.key(), combination.keyboardModifiers())
            self.settle()

    def type(self, text):
        self.qtbot.keyClicks(self._focused(), text)
        self.settle()

    def click(self, widget, point=None):
        assert widget.isVisible()
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=point or widget.rect().center())
        self.settle()

    def click_row(self, rows, row, cell=1):
        rows.reveal(row)
        self.click(rows.viewport(), rows.cell_rects(row, rows.cells(row))[cell].center())

    def click_tab(self, tabs, name):
        index = next(index for index, label in enumerate(tabs.labels) if label.startswith(name))
        self.click(tabs, tabs.tab_rect(index).center())

    def click_gutter(self, line):
        view = self.panels.source.view
        view.go_to_line(line)
        self.click(view.gutter, QPoint(12, view.line_rect(line).center().y()))

    def command(self, words):
        self.press("Ctrl+P")
        self.type(words)
        self.press("Return")

    @property
    def line(self):
        """The highlighted line of the source."""
        return self.panels.source.view.marks.current

    def _focused(self):
        return QApplication.focusWidget() or self.window


def texts(rows):
    return [rows.text(row) for row in range(rows.count)]
