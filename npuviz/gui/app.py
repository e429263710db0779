"""The two ways in: the window, and a picture of it. Importing this module does not import Qt."""

from __future__ import annotations

import gc
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

from npuviz.debugger.session import EVERYTHING
from npuviz.debugger.settings import Settings
from npuviz.gui.application import application
from npuviz.launch.process.child import get_warm
from npuviz.launch.signals import handling_signals
from npuviz.model.atomic import replacing

if TYPE_CHECKING:
    from npuviz.gui.shell.runs import AsRun
    from npuviz.gui.shell.window import MainWindow
    from npuviz.model.result import Result

SMALLEST_SHOT_PX = (1280, 720)
_SIGNAL_POLL_MS = 200


def open_window(
    target: str | None = None,
    keywords: dict[str, Any] | None = None,
    *,
    run: Result | None = None,
    as_suite: bool = False,
    as_run: AsRun,
) -> int:
    """Returns the exit status once the window has closed. `as_suite` takes the target for a folder of kernels."""
    get_warm(Path(target or "").suffix or ".py")  # the first run's process starts while Qt does
    app = application(on_screen=True)
    from PySide6.QtCore import QEventLoop, QTimer

    loop = QEventLoop()
    with (
        _collecting_no_garbage(),
        _window(Settings.load(), as_run) as window,
        _closing_on_signals(window) as caught,
    ):
        app.setApplicationName("npuviz")
        window.closed.connect(loop.quit)
        if run is not None or as_suite or target is not None:
            window.start.pass_by()
        window.show()
        if run is not None:
            window.runs.adopt(run)
        elif as_suite:
            window.run_suite(target, keywords)
        elif target is not None:
            window.open(target, keywords)
            QTimer.singleShot(0, window, lambda: _load_plots(window))
        loop.exec()
    if caught and caught[0] != signal.SIGINT:
        signal.raise_signal(caught[0])  # it was meant for the whole program, and the window only put it off
    return 128 + caught[0] if caught else 0


def save_shot(
    run: Result,
    path: str | PathLike[str],
    *,
    step: int | None = None,
    size: tuple[int, int] = (1680, 1000),
    theme: str = "dark",
) -> None:
    """A PNG of the window in its default layout. A size too small for that gets a larger window, scaled down."""
    app = application(on_screen=False)
    from PySide6.QtCore import Qt

    zoom = max(1, *(least / side for least, side in zip(SMALLEST_SHOT_PX, size, strict=True)))
    with _window(Settings(theme=theme)) as window:
        window.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        window.resize(*(min(round(side * zoom), max(side, 4096)) for side in size))
        window.show()
        window.runs.adopt(run)
        if step is not None:
            window.session.go_to(step)
            window.workspace.panel("core").invalidate(EVERYTHING)  # or it would look for NaNs only after a pause
        for _ in range(4):  # a refresh may change a layout, and a layout may call for a refresh
            app.processEvents()
        picture = window.grab().toImage()
    picture = picture.scaled(*size, mode=Qt.TransformationMode.SmoothTransformation)
    with replacing(path) as draft:
        if not picture.save(str(draft), "PNG"):  # type: ignore[call-overload]
            raise OSError(0, "the picture could not be written", fspath(path))


@contextmanager
def _window(settings: Settings, as_run: AsRun = lambda result: None) -> Iterator[MainWindow]:
    from PySide6.QtCore import QCoreApplication, QEvent

    from npuviz.gui.shell.window import MainWindow

    window = MainWindow(settings, as_run)
    try:
        yield window
    finally:
        if window.isVisible():
            window.close()
        window.deleteLater()
        QCoreApplication.sendPostedEvents(window, QEvent.Type.DeferredDelete)


def _load_plots(window: MainWindow) -> None:
    """While the kernel's process starts, rather than before the window shows or when the first picture is due."""
    with _collecting_no_garbage():
        window.workspace.panel("inspector")
    gc.freeze()  # with the next line, this makes all that exists old, so that the window's first collection is short
    gc.unfreeze()


@contextmanager
def _collecting_no_garbage() -> Iterator[None]:
    """Starting makes a great many objects and no garbage, and searching them takes a tenth of its time.

    Once it exists, the window collects for itself.
    """
    resume = gc.enable if gc.isenabled() else gc.disable
    gc.disable()
    try:
        yield
    finally:
        resume()


@contextmanager
def _closing_on_signals(window: MainWindow) -> Iterator[list[int]]:
    """A signal to end, such as Ctrl+C in the terminal, closes the window in good order. Yields those caught."""
    from PySide6.QtCore import QTimer

    caught: list[int] = []
    poll = QTimer(window, interval=_SIGNAL_POLL_MS)  # Python sees a signal only while it is running
    poll.timeout.connect(lambda: window.close_at_once() if caught else None)
    poll.start()
    with handling_signals(lambda number, _: caught.append(number)):
        yield caught
