"""Small widgets that the panels share."""

from npuviz.gui.widgets.buttons import MenuButton, SegmentedButtons, tool_button
from npuviz.gui.widgets.labels import ElidedLabel, EmptyState, LiveLabel, plain_label, plain_tooltip, set_role
from npuviz.gui.widgets.tabs import TabBar, header_row

__all__ = [
    "ElidedLabel",
    "EmptyState",
    "LiveLabel",
    "MenuButton",
    "SegmentedButtons",
    "TabBar",
    "header_row",
    "plain_label",
    "plain_tooltip",
    "set_role",
    "tool_button",
]
