"""The docks."""

from PySide6.QtCore import QByteArray, QEvent, QRect, QSize, Qt
from PySide6.QtGui import QEnterEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget

from npuviz.debugger.session import Change, Session
from npuviz.gui.inspector.panel import InspectorPanel
from npuviz.gui.lists.findings import FindingsPanel
from npuviz.gui.pages.tabbed import TabbedPanel
from npuviz.gui.panel import Panel
from npuviz.gui.registry import PANELS
from npuviz.gui.source.panel import SourcePanel
from npuviz.gui.theme import current_theme
from npuviz.gui.widgets.rows import fill_rounded

LAYOUT_VERSION = 2  # raise it when the docks change so much that older layouts should be dropped
GRIP_PX = 9
_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


class Workspace(QMainWindow):
    def __init__(self, session: Session, saved_layout: str) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setDockNestingEnabled(True)
        self.setContentsMargins(8, 0, 8, 8)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self._session = session
        self._saved_layout: str | None = saved_layout
        self.source, self.inspector = SourcePanel(session), InspectorPanel(session)
        self.cards = {
            card: TabbedPanel(session, [entry for entry in PANELS if entry.card == card])
            for card in dict.fromkeys(entry.card for entry in PANELS)
        }
        self._alone: dict[str, Panel] = {"Source": self.source, "Inspector": self.inspector}
        self._card_of = {name: name for name in self._alone} | {entry.name: entry.card for entry in PANELS}
        self.docks = {name: _Card(name, panel) for name, panel in (self._alone | self.cards).items()}
        self._arrange()
        session.subscribe(self._follow_request)

    def panel(self, name: str) -> Panel:
        return self._alone[name] if name in self._alone else self.cards[self._card_of[name]].page(name)

    def show_panel(self, name: str) -> None:
        card = self._card_of[name]
        if card in self.cards:
            self.cards[card].choose(name)
        self.docks[card].show()
        self.docks[card].raise_()

    def saved_layout(self) -> str:
        if self._saved_layout is not None:
            return self._saved_layout
        return bytes(self.saveState(LAYOUT_VERSION).toBase64().data()).decode()

    def reset_layout(self) -> None:
        for dock in self.docks.values():
            self.removeDockWidget(dock)
        self._arrange()
        self._share_room()

    def next_finding(self, direction: int) -> None:
        self.show_panel("Findings")
        findings = self.panel("Findings")
        assert isinstance(findings, FindingsPanel)
        findings.advance(direction)

    def showEvent(self, event: QShowEvent) -> None:
        """The layout waits for the first showing, when the size is known."""
        saved, self._saved_layout = self._saved_layout, None
        if saved is None:
            return
        if not (saved and self.restoreState(QByteArray.fromBase64(saved.encode(errors="ignore")), LAYOUT_VERSION)):
            self._share_room()

    def _follow_request(self, changes: Change) -> None:
        if Change.PANEL in changes and self._session.shown_panel:
            self.show_panel(self._session.shown_panel)

    def _arrange(self) -> None:
        docks = self.docks
        self.addDockWidget(Qt.DockWidgetArea.TopDockWidgetArea, docks["Source"])
        for beside, name, way in (
            ("Source", "Time", _DOWN),
            ("Source", "Chip", _ACROSS),
            ("Chip", "Inspector", _ACROSS),
            ("Source", "Program", _DOWN),
            ("Inspector", "Reports", _DOWN),
        ):
            self.addDockWidget(Qt.DockWidgetArea.TopDockWidgetArea, docks[name])
            docks[name].show()
            docks[beside].show()
            self.splitDockWidget(docks[beside], docks[name], way)

    def _share_room(self) -> None:
        height = self.height() - 8
        timeline = round(height * (0.265 if height > 800 else 0.24))
        upper = height - timeline - 6
        widths = {"Source": 0.3, "Chip": 0.37, "Inspector": 0.33}
        heights = {"Source": 0.57, "Program": 0.43, "Inspector": 0.68, "Reports": 0.32, "Chip": 1}
        for way, sizes in (
            (_ACROSS, {name: round(share * self.width()) for name, share in widths.items()}),
            (_DOWN, {name: round(share * upper) for name, share in heights.items()} | {"Time": timeline}),
        ):
            self.resizeDocks([self.docks[name] for name in sizes], list(sizes.values()), way)


class _Card(QDockWidget):
    """A rounded card, dragged by its top edge."""

    def __init__(self, name: str, panel: QWidget) -> None:
        super().__init__(name)
        self.setObjectName(name)
        self.setFeatures(self.DockWidgetFeature.DockWidgetMovable | self.DockWidgetFeature.DockWidgetClosable)
        self._grip = _Grip()
        self.setTitleBarWidget(self._grip)
        self.setWidget(panel)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = current_theme()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            fill_rounded(painter, self.rect(), theme.panel, 8)
            if self.underMouse():
                fill_rounded(painter, QRect(self.width() // 2 - 16, 3, 32, 3), theme.border, 1.5)

    def enterEvent(self, event: QEnterEvent) -> None:
        self.update(self._grip.geometry())

    def leaveEvent(self, event: QEvent) -> None:
        self.update(self._grip.geometry())


class _Grip(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setToolTip("Drag to move this panel")

    def sizeHint(self) -> QSize:
        return QSize(40, GRIP_PX)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()
