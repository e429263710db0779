"""How quickly the window starts, and answers a step, a scrub and a zoom in runs of millions of instructions.

The first run is one of MindSpore's operators, which pip downloads once.
"""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from statistics import median

import numpy as np

import npuviz
from benchmarks.harness import Result, seconds
from npuviz.debugger.settings import Settings
from npuviz.gui.application import application
from npuviz.results import Run
from tests.conformance.mindspore_cases import TIK
from tests.conformance.mindspore_wheel import operators_folder

_MOVES = 100
_WINDOW_PX = (1680, 1000)
_BARE_START = "import pyqtgraph as pg; app = pg.mkQApp(); view = pg.PlotWidget(); view.show(); app.processEvents()"
# The real command, which closes as soon as the run has been painted.
_START = """
import sys
from npuviz.__main__ import main
from npuviz.gui import app
from contextlib import contextmanager
made = app._window
@contextmanager
def closing(settings):
    settings.path = None
    with made(settings) as window:
        from PySide6.QtCore import QTimer
        window.runs.opened.connect(lambda: QTimer.singleShot(0, lambda: (window.repaint(), print(flush=True), window.close())))
        yield window
app._window, sys.argv = closing, ["npuviz", "vector_add"]
main()
"""


def measure() -> Iterator[Result]:
    npuviz.run("vector_add")  # compiles the engine, if need be
    bare, ours = (
        min(_until_printing(code) for _ in range(3)) for code in (f"{_BARE_START}; print(flush=True)", _START)
    )
    yield Result("start to the first picture of vector_add", ours, "a bare pyqtgraph start", bare, "within", 3)
    case = TIK["transpose-4x112x112"]
    yield from _moves(npuviz.run(operators_folder() / case.file, entry=case.entry, args=case.args))
    yield from _moves(npuviz.run(Path(__file__).with_name("many_moves.py"), args=[16_000_000]))


def _until_printing(code: str) -> float:
    offscreen = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    with subprocess.Popen(
        [sys.executable, "-c", code], env=offscreen, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        assert process.stdout is not None
        lines: list[bytes] = []
        taken = seconds(lambda: lines.append(process.stdout.readline()), repeats=1)
    if lines != [b"\n"]:
        raise RuntimeError("the window showed no picture")
    return taken


def _moves(run: Run) -> Iterator[Result]:
    application(on_screen=False)
    from npuviz.gui.window import MainWindow

    window = MainWindow(Settings())
    window.resize(*_WINDOW_PX)
    window.show()
    window.runs.adopt(run)
    session, lanes = window.session, window.workspace.panel("Timeline").lanes
    scrubbed, zooms = count(run.cycles // 3, run.cycles // 1000), count()

    def zoom() -> None:
        """Out to the whole run and in again, through every kind of drawing."""
        lanes.set_axis(lanes.axis.zoomed(1.35 if next(zooms) // 50 % 2 else 1 / 1.35, session.cycle))

    moves = {
        "step": window.commands["Next instruction"].trigger,
        "scrub": lambda: session.go_to_cycle(next(scrubbed)),
        "timeline zoom": zoom,
    }
    for name, move in moves.items():
        work = f"one {name} in the whole window, {run.steps:,} instructions"
        yield Result(work, _painted(move), "a bare pyqtgraph image update", _bare_update(), "within", 5)
    window.close()


def _bare_update() -> float:
    import pyqtgraph as pg

    view, images = pg.ImageView(), np.random.default_rng(0).normal(size=(_MOVES, 512, 256)).astype(np.float32)
    view.show()
    frames = iter(images)
    taken = _painted(lambda: view.setImage(next(frames)))
    view.close()
    return taken


def _painted(change: Callable[[], object]) -> float:
    """The median time from a change until all that it causes has been painted."""
    app = application(on_screen=False)

    def change_and_paint() -> None:
        change()
        for _ in range(3):
            app.processEvents()

    return median(seconds(change_and_paint, repeats=1) for _ in range(_MOVES))
