"""The Timeline panel."""

from npuviz.debugger.session import Change
from npuviz.gui.panel import Panel


class TimelinePanel(Panel):
    def refresh(self, changes: Change) -> None:
        self.update()
