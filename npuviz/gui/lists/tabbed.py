"""Several panels on one card."""

from PySide6.QtWidgets import QStackedWidget, QVBoxLayout, QWidget

from npuviz.debugger.session import Change, Session
from npuviz.gui.panel import Panel
from npuviz.gui.widgets import TabBar, header_row


class TabPage(Panel):
    name = ""
    corner: QWidget | None = None  # shown at the right of the tabs while this page is

    def badge(self) -> int | None:
        """A count to put after the name. It is asked for while the page is hidden, too."""
        return None

    def fill_with(self, *widgets: QWidget) -> QVBoxLayout:
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 6)
        column.setSpacing(4)
        for widget in widgets:
            column.addWidget(widget)
        return column


class TabbedPanel(Panel):
    def __init__(self, session: Session, *pages: TabPage) -> None:
        super().__init__(session)
        self.pages = pages
        self.tabs = TabBar([page.name for page in pages])
        self._stack = QStackedWidget()
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(header_row(self.tabs, *(page.corner for page in pages if page.corner)))
        column.addWidget(self._stack)
        for page in pages:
            self._stack.addWidget(page)
        self.tabs.changed.connect(self.show_page)
        self.show_page(0)

    def show_page(self, index: int) -> None:
        self.tabs.set_current(index)
        self._stack.setCurrentIndex(index)
        for page in self.pages:
            if page.corner:
                page.corner.setVisible(page is self.pages[index])

    def refresh(self, changes: Change) -> None:
        if changes & (Change.RUN | Change.BREAKPOINTS):
            badges = [(page.name, page.badge()) for page in self.pages]
            self.tabs.set_labels([name if count is None else f"{name} {count:,}" for name, count in badges])
