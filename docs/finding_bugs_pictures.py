"""Makes the pictures of finding-bugs.md and precision.md: `python docs/finding_bugs_pictures.py`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtWidgets import QApplication

import npuviz
from npuviz.debugger.marks import Element
from npuviz.debugger.origin import trace_output
from npuviz.debugger.settings import Settings
from npuviz.gui.application import application
from npuviz.gui.panels.origin.mismatch import MismatchPanel
from npuviz.gui.panels.origin.panel import HISTORY, OriginPanel
from npuviz.gui.panels.origin.precision import PrecisionPanel
from npuviz.gui.shell.window import MainWindow

WINDOW_PX = (1600, 950)
CARD_PX = (560, 320)


def make_pictures(folder: Path) -> None:
    application(on_screen=False)
    with _opened("faulty_mismatch") as window:
        mismatch = window.workspace.shown("mismatch", MismatchPanel)
        _save(window, "mismatch", folder / "bug-mismatch.png")
        _visit_worst(window, mismatch, "y_ub")
        _save(window, None, folder / "bug-origin.png")
    with _opened("conv2d") as window:
        trace_output(window.session, window.session.trace.recording.arguments("outputs")["y"], 5)
        _save_origin(window, folder / "origin-tree.png")
    with _opened("cholesky_trsm") as window:
        trace = window.session.trace
        window.session.go_to(len(trace.steps_of(0)) // 4)
        window.session.select_cell(Element(trace.find_tensor("u", 0, 0), 100 * 128 + 110, 0))
        window.workspace.shown("origin", OriginPanel).views.buttons[HISTORY].click()
        _save_origin(window, folder / "origin-history.png")
    with _opened("faulty_pipe_race", order="hardware") as window:
        _visit_worst(window, window.workspace.shown("mismatch", MismatchPanel), "yLocal")
        _save(window, None, folder / "bug-hardware-order.png")
    make_precision_picture(folder)


def make_precision_picture(folder: Path) -> None:
    with _opened("faulty_precision") as window:
        panel = window.workspace.shown("precision", PrecisionPanel)
        while not panel.sheet.words:
            _settle()
        panel.worst.click()
        _settle()
        window.workspace.shown("origin", OriginPanel).errors.click()
        _save(window, None, folder / "precision.png")


@contextmanager
def _opened(kernel: str, **keywords: str) -> Iterator[MainWindow]:
    window = MainWindow(Settings(theme="dark"))
    window.resize(*WINDOW_PX)
    window.show()
    window.runs.adopt(npuviz.run(kernel, **keywords).result)
    yield window
    window.close()


def _settle() -> None:
    for _ in range(4):
        QApplication.processEvents()


def _visit_worst(window: MainWindow, mismatch: MismatchPanel, tensor: str) -> None:
    mismatch.worst.click()
    _settle()
    rows = window.workspace.shown("origin", OriginPanel).tree
    rows.activated.emit(next(row for row in range(rows.count) if rows.text(row).startswith(tensor)), 0)


def _save_origin(window: MainWindow, path: Path) -> None:
    window.workspace.toggle_enlarged("origin")
    window.workspace.setFixedSize(*CARD_PX)
    _save(window, "origin", path)


def _save(window: MainWindow, panel: str | None, path: Path) -> None:
    _settle()
    path.parent.mkdir(exist_ok=True)
    (window.workspace.picture_of(panel) if panel else window.grab()).save(str(path))


if __name__ == "__main__":
    make_pictures(Path(__file__).parent / "images")
