"""A small tile for every core, with a lamp for each pipe that is at work."""

from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from npuviz.debugger.session import Session
from npuviz.debugger.wording import short_core_name
from npuviz.gui.core.canvas import Canvas, Spot
from npuviz.gui.heatmap.drawing import CENTRE, draw_box, draw_text, first_that_fits, font
from npuviz.gui.theme import current_theme
from simulator.chip import Pipe
from simulator.trace import Trace

GAP_PX = 3
NARROWEST_PX = 22
WIDEST_PX = 84


class CoreStrip(Canvas):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.running: list[dict[Pipe, int]] = []
        self._lamps: list[list[Pipe]] = []
        self._short_names: list[str] = []
        self._focused = 0

    def arrange(self) -> None:
        session, trace = self.session, self.session.trace
        assert trace is not None
        count = len(trace.cores)
        rows = -(-count // max((self.width() + GAP_PX) // (NARROWEST_PX + GAP_PX), 1))
        columns = -(-count // rows)
        pitch = min((self.width() + GAP_PX) / columns, WIDEST_PX)
        height = 36 if rows == 1 else 23 if rows == 2 else 19
        self._focused = session.core
        self.running = [trace.schedule.running(core, session.cycle) for core in range(count)]
        self._lamps = [trace.chip.pipes(core.kind) for core in trace.cores]
        self._short_names = [short_core_name(core) for core in trace.cores]
        self.spots = []
        for index, core in enumerate(trace.cores):
            row, column = divmod(index, columns)
            area = QRectF(round(column * pitch), row * (height + GAP_PX), int(pitch - GAP_PX), height)
            describe = partial(describe_core, trace, index, session.cycle)
            self.spots.append(Spot(core.name, area, describe, partial(session.focus_core, index)))
        self.setFixedHeight(rows * (height + GAP_PX) - GAP_PX)

    def draw(self, painter: QPainter) -> None:
        theme = current_theme()
        for index, spot in enumerate(self.spots):
            area, focused, roomy = spot.area, index == self._focused, spot.area.height() > 30
            draw_box(painter, area, 5 if roomy else 3, theme.card, theme.accent if focused else None, 1.5)
            face = font(12 if roomy else 9, bold=focused)
            names = [spot.name, self._short_names[index]]
            name = first_that_fits(names, area.width() - 3, face) or names[1].lstrip("CV")
            label = area.adjusted(0, 1, 0, -13 if roomy else -7)
            draw_text(painter, label, name, theme.text if focused else theme.muted, face, CENTRE)
            lamps = (
                area.adjusted(8, area.height() - 13, -8, -7) if roomy else area.adjusted(3, area.height() - 7, -3, -3)
            )
            draw_lamps(painter, lamps, self._lamps[index], self.running[index])


def draw_lamps(painter: QPainter, area: QRectF, pipes: list[Pipe], running: dict[Pipe, int]) -> None:
    theme, pitch = current_theme(), area.width() / len(pipes)
    if pitch < 6:  # too small to tell by position, so the lit ones share the room
        painter.fillRect(area, theme.border)
        pipes = [pipe for pipe in pipes if pipe in running]
        pitch = area.width() / max(len(pipes), 1)
        for at, pipe in enumerate(pipes):
            painter.fillRect(QRectF(area.left() + at * pitch, area.top(), pitch, area.height()), theme.pipes[pipe])
        return
    for at, pipe in enumerate(pipes):
        lamp = QRectF(area.left() + at * pitch + 1, area.top(), pitch - 2, area.height())
        draw_box(painter, lamp, 1.5, theme.pipes[pipe] if pipe in running else theme.border)


def describe_core(trace: Trace, core: int, cycle: int) -> str:
    running = {pipe: trace.instruction(step) for pipe, step in trace.schedule.running(core, cycle).items()}
    lines = [f"{pipe.name}: {instruction.op}  {instruction.text}" for pipe, instruction in running.items()]
    return "\n".join([trace.cores[core].name, *(lines or ["Idle"])])
