"""The Core panel."""

from PySide6.QtWidgets import QVBoxLayout

from npuviz.debugger.session import Change, Session
from npuviz.gui.core.all_cores import AllCores
from npuviz.gui.core.diagram import Diagram
from npuviz.gui.core.strip import CoreStrip
from npuviz.gui.panel import Panel
from npuviz.gui.widgets import EmptyState, SegmentedButtons, TabBar, header_row
from npuviz.gui.widgets.tabs import MARGIN_PX
from simulator.chip import Buffer

COMPARABLE = (Buffer.UB, Buffer.L1, Buffer.L0A, Buffer.L0B, Buffer.L0C)


class CorePanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.tabs = TabBar(["Core", "All cores"])
        self.buffers = SegmentedButtons([buffer.name for buffer in COMPARABLE])
        self.strip, self.diagram, self.all_cores = CoreStrip(session), Diagram(session), AllCores(session)
        self.empty = EmptyState("When a kernel has run an instruction, its core's buffers and data paths appear here.")
        self.diagram.setMinimumSize(300, 260)

        body = QVBoxLayout()
        body.setContentsMargins(MARGIN_PX, 0, MARGIN_PX, 12)
        body.setSpacing(10)
        body.addWidget(self.strip)
        for widget in (self.diagram, self.all_cores, self.empty):
            body.addWidget(widget, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(10)
        column.addLayout(header_row(self.tabs, self.buffers))
        column.addLayout(body, 1)

        self.tabs.changed.connect(lambda: self.refresh(Change.CURSOR))
        self.buffers.changed.connect(lambda index: self.all_cores.show_buffer(COMPARABLE[index]))

    def refresh(self, changes: Change) -> None:
        trace = self.session.trace
        cores = trace.cores if trace is not None else []
        side_by_side = bool(cores) and self.tabs.current == 1
        self.tabs.set_labels([cores[self.session.core].name if cores else "Core", "All cores"])
        shown = {self.strip: len(cores) > 1 and not side_by_side, self.diagram: bool(cores) and not side_by_side}
        shown[self.all_cores] = side_by_side
        if Change.RUN in changes:
            for canvas in shown:
                canvas.reset()
        self.empty.setVisible(not cores)
        self.buffers.setVisible(side_by_side)
        for canvas, visible in shown.items():
            canvas.setVisible(visible)
            canvas.refresh()
