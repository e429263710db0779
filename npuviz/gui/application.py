"""Starting Qt, which aborts the whole process if it finds no display or lacks a library. So we look first."""

from __future__ import annotations

import os
import subprocess
import sys
from typing import TYPE_CHECKING

from simulator.errors import LoadError

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

_HAS_DISPLAY_SERVER = sys.platform not in ("win32", "darwin")
_WITHOUT_A_WINDOW = "`npuviz shot TARGET -o FILE.png` takes a picture of the window without a display"
_LIBRARIES = "libegl1 libgl1 libglib2.0-0 libxkbcommon0 libdbus-1-3 libfontconfig1"
_X11_LIBRARIES = (
    "libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-render-util0 libxcb-shape0 libxkbcommon-x11-0"
)
_PROBE_SECONDS = 30
# The handler leaves before Qt can abort, so that there is no core dump or crash report.
_PROBE = """
import os
from PySide6.QtCore import QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QGuiApplication

def on_message(kind, context, text):
    if kind == QtMsgType.QtFatalMsg:
        os._exit(1)
    print(text, flush=True)

qInstallMessageHandler(on_message)
app = QGuiApplication([])
os._exit(0)
"""


def application(*, on_screen: bool) -> QApplication:
    """The process's application, made if need be. Raises LoadError, saying what to install, if Qt cannot start."""
    try:
        from PySide6.QtCore import QLoggingCategory
        from PySide6.QtGui import QFontDatabase
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        advice = f"On Debian or Ubuntu: sudo apt install {_LIBRARIES}. `npuviz run` works without it"
        raise LoadError(f"Qt cannot load: {error}. {advice}.") from None

    app = QApplication.instance()
    if app is not None and not isinstance(app, QApplication):
        raise LoadError("this process already has a Qt application without widgets, so it cannot show the window")
    made_for_pictures = app is not None and app.property("npuviz_headless")
    if on_screen and (app is None or made_for_pictures):
        _require_display()
        if app is not None:
            app.shutdown()
        app = QApplication(["npuviz"])
    elif app is None:
        app = QApplication(["npuviz", "-platform", "offscreen"] if _HAS_DISPLAY_SERVER else ["npuviz"])
        QLoggingCategory.setFilterRules("default.warning=false")  # the offscreen plugin lists what it lacks
        app.setProperty("npuviz_headless", _HAS_DISPLAY_SERVER)
    if not QFontDatabase.families():
        raise LoadError("no font is installed. On Debian or Ubuntu: sudo apt install fonts-dejavu-core")
    return app


def _require_display() -> None:
    platform = os.environ.get("QT_QPA_PLATFORM")
    if not _HAS_DISPLAY_SERVER or platform == "offscreen":
        return
    if not (platform or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise LoadError(f"there is no display to open a window on. {_WITHOUT_A_WINDOW}.")
    try:
        probe = subprocess.run(
            [sys.executable, "-P", "-c", _PROBE], capture_output=True, timeout=_PROBE_SECONDS, errors="replace"
        )
    except subprocess.TimeoutExpired:
        raise LoadError(f"the display does not answer. {_WITHOUT_A_WINDOW}.") from None
    if probe.returncode:
        reason = (probe.stdout or probe.stderr).strip().partition("\n")[0].rstrip(". ")
        # Qt names that library whatever went wrong, but names an unreachable display first.
        advice = f" On Debian or Ubuntu: sudo apt install {_X11_LIBRARIES}." if "xcb-cursor" in reason else ""
        raise LoadError(f"Qt cannot open a window: {reason}.{advice} {_WITHOUT_A_WINDOW}.")
