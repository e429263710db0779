"""The Core and All cores panels."""

from npuviz.debugger.session import Change, Session
from npuviz.gui.core.all_cores import AllCores
from npuviz.gui.core.diagram import Diagram
from npuviz.gui.core.strip import CoreStrip
from npuviz.gui.panel import Panel
from npuviz.gui.theme import current_theme
from npuviz.gui.widgets import EmptyState, SegmentedButtons
from npuviz.gui.widgets.tabs import MARGIN_PX
from simulator.chip import Buffer

COMPARABLE = (Buffer.UB, Buffer.L1, Buffer.L0A, Buffer.L0B, Buffer.L0C)
_SHOWN_CHANGES = Change.RUN | Change.CURSOR | Change.SELECTION | Change.LIT


class CorePanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.strip, self.diagram = CoreStrip(session), Diagram(session)
        self.empty = EmptyState("When a kernel has run an instruction, its core's buffers and data paths appear here.")
        column = self.fill_with(self.strip)
        column.setContentsMargins(MARGIN_PX, 4, MARGIN_PX, 12)
        column.setSpacing(10)
        for widget in (self.diagram, self.empty):
            column.addWidget(widget, 1)

    def refresh(self, changes: Change) -> None:
        if not changes & _SHOWN_CHANGES:
            return
        cores = len(self.session.trace.cores) if self.session.trace else 0
        self.empty.setVisible(not cores)
        for canvas, visible in ((self.strip, cores > 1), (self.diagram, cores > 0)):
            if Change.RUN in changes:
                canvas.reset()
            canvas.setVisible(visible)
            canvas.refresh()

    def legend(self) -> list[tuple[str, str]]:
        theme = current_theme()
        values = [("negative", theme.diverging[1]), ("positive", theme.diverging[-2]), ("NaN", theme.nan)]
        return [("read", theme.read), ("written", theme.write), *values]


class AllCoresPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.buffers = self.corner = SegmentedButtons([buffer.name for buffer in COMPARABLE])
        self.grid = AllCores(session)
        self.fill_with(self.grid).setContentsMargins(MARGIN_PX, 4, MARGIN_PX, 12)
        self.buffers.changed.connect(lambda index: self.grid.show_buffer(COMPARABLE[index]))

    def refresh(self, changes: Change) -> None:
        if Change.RUN in changes:
            self.grid.reset()
        if changes & _SHOWN_CHANGES:
            self.grid.refresh()
