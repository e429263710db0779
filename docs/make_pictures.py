"""Remakes the manual's pictures: `python docs/make_pictures.py`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import finding_bugs_pictures
import numpy as np
from PIL import Image
from PySide6.QtCore import QSize
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

import npuviz
from npuviz.debugger.settings import Settings
from npuviz.gui.application import application
from npuviz.gui.panels.inspector.panel import InspectorPanel
from npuviz.gui.shell.window import MainWindow
from npuviz.launch.bundled import bundled

FOLDER = Path(__file__).with_name("images")
LARGE, LAPTOP = QSize(1680, 1000), QSize(1366, 768)
ANIMATION_PX, FRAME_MS = (1024, 576), 200
ALREADY_RUN = ("vector_add", "softmax_dynamic", "faulty_mismatch", "fake_quant_grad", "matmul_dds")
ANIMATED, STILL_TO_RUN = ("tiled_matmul", "conv2d"), ("topk", "maxpool")


def make_pictures() -> None:
    make_animation()
    with _opened("matmul_dds", LARGE) as window:
        _click_a_product(window)
        _save(window, "window")
    with _opened("tiled_matmul", LAPTOP) as window:
        _save(window, "timeline", "timeline")
        for panel in ("memory-map", "tiling"):
            window.workspace.show_panel(panel)
            _save(window, panel, panel)
        window.workspace.toggle_enlarged("inspector")
        window.workspace.docks["inspector"].setFixedSize(640, 460)
        _save(window, "product", "inspector")
        window.commands["previous-instruction"].trigger()
        _settle()
        pair = window.workspace.shown("inspector", InspectorPanel).pair
        pair.logical.hovered.emit((52, 40))
        _save(window, "fractals", "inspector")
    with _opened("faulty_core_race", LAPTOP) as window:
        window.workspace.show_panel("tiling")
        _save(window, "finding")
    with _opened("faulty_integer_overflow", LAPTOP) as window:
        window.workspace.show_panel("variables")
        for _ in range(2):
            _settle()
            window.commands["step-over"].trigger()
        _save(window, "scalar-code")
    _save_tuning()
    with _opened(None, LAPTOP) as window:
        _save(window, "start")


def make_animation() -> None:
    """A short suite, with a frame for every other move of its cursor."""
    frames: list[Image.Image] = []
    kernels = {kernel.name: kernel for kernel in bundled()}
    few = [kernels[name] for name in (*ALREADY_RUN, *ANIMATED, *STILL_TO_RUN)]
    with _opened(None, LAPTOP) as window, patch("npuviz.launch.suite.bundled", return_value=few):
        window.run_suite()
        assert window.suite is not None
        screen = window.suite.playing
        screen.set_paused(True)  # the suite goes on, and the frames are turned from here
        while screen.name not in STILL_TO_RUN:
            if screen.is_taken:
                while screen.cores.grid.stale:
                    _settle()
                if screen.name in ANIMATED:
                    frames.append(_picture(window).resize(ANIMATION_PX, Image.Resampling.LANCZOS))
                screen.next_frame()
            _settle()
    frames = frames[::2]
    strip = Image.fromarray(np.concatenate(frames[:: len(frames) // 8]))
    palette = strip.quantize(255, Image.Quantize.FASTOCTREE)  # one for all, so that a frame holds only what changed
    first, *others = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(FOLDER / "suite.gif", save_all=True, append_images=others, duration=FRAME_MS, loop=0)


def _picture(widget: MainWindow) -> Image.Image:
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGB888)
    return Image.frombytes(
        "RGB", (image.width(), image.height()), bytes(image.constBits()), "raw", "RGB", image.bytesPerLine()
    )


def _save_tuning() -> None:
    with _opened(None, LARGE) as window:
        window.runs.adopt(npuviz.run("add_tuning", defines={"STEP": 1}).result)
        window.workspace.show_panel("performance")
        _save(window, "performance", "performance")
        window.session.go_to_finding(window.session.trace.advice[-1].finding)
        _save(window, "advice", "performance")
        window.runs.adopt(npuviz.run("add_tuning", defines={"STEP": 4}).result)
        window.workspace.show_panel("compare")
        _save(window, "compare", "compare")


@contextmanager
def _opened(kernel: str | None, size: QSize) -> Iterator[MainWindow]:
    window = MainWindow(Settings(theme="dark"))
    window.resize(size)
    window.show()
    if kernel:
        window.runs.adopt(npuviz.run(kernel).result)
    _settle()
    yield window
    window.close()


def _click_a_product(window: MainWindow) -> None:
    view, cell = window.workspace.shown("inspector", InspectorPanel).product.b, (20, 40)
    view.chosen.emit(cell)
    _settle()
    view.hovered.emit(cell)


def _settle() -> None:
    for _ in range(5):
        QApplication.processEvents()


def _save(window: MainWindow, name: str, panel: str = "") -> None:
    _settle()
    image = (
        (window.workspace.picture_of(panel) if panel else window.grab())
        .toImage()
        .convertToFormat(QImage.Format.Format_RGB888)
    )
    if not image.save(str(FOLDER / f"{name}.png"), quality=0):  # the tightest packing, still lossless
        raise OSError(f"cannot write {FOLDER / name}.png")


if __name__ == "__main__":
    application(on_screen=False)
    make_pictures()
    finding_bugs_pictures.make_pictures(FOLDER)
