"""The steps of one core, searched by call stack.

A *visit* is a stretch of a core's steps issued by one execution of one source line, including the calls that it makes.
Positions count a core's own steps; the position after the last one is "done".
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from npuviz.debugger.session import Cursor, Session, cursor_after, cursor_at
from simulator.recording.records import Frame

if TYPE_CHECKING:
    from simulator.recording.instruction import Instruction
    from simulator.trace import Trace

Path = tuple[Frame, ...]  # a call stack, outermost first
LONGEST_STRETCH = 1 << 16


class Walk:
    def __init__(self, trace: Trace, core: int) -> None:
        self.trace, self.core = trace, core
        self.steps = trace.steps_of(core)

    def position(self, cursor: Cursor) -> int:
        assert cursor.step is not None
        return bisect_left(self.steps, cursor.step) + cursor.done

    def path(self, position: int) -> Path:
        return self.trace.sites[self.trace.site_of[self.steps[position]]].frames[::-1]

    def cursor(self, position: int, depth: int | None = None) -> Cursor:
        """The cursor at `position`, looking at the frame `depth` calls deep (by default the user's innermost)."""
        if position >= len(self.steps):
            finish = int(self.trace.schedule.end[self.steps].max())
            return cursor_after(self.trace, int(self.steps[-1]), finish)
        position = max(position, 0)
        frame = max(len(self.path(position)) - depth, 0) if depth else None
        return cursor_at(self.trace, int(self.steps[position]), frame)

    def sites(self, test: Callable[[Path], bool]) -> NDArray[np.bool_]:
        return np.array([test(site.frames[::-1]) for site in self.trace.sites])

    def stretches(self, start: int, direction: int, stop: int) -> Iterator[NDArray[np.int64]]:
        """The positions from `start` up to `stop`, in ever longer pieces, so that what is near is found at once."""
        span = 256
        while (left := (stop - start) * direction) > 0:
            yield start + direction * np.arange(min(span, left))
            start, span = start + direction * span, min(span * 4, LONGEST_STRETCH)

    def find(self, sites: NDArray[np.bool_], start: int, direction: int) -> int:
        """The first position from `start` whose site is marked, else the one just off that end."""
        stop = len(self.steps) if direction > 0 else -1
        for positions in self.stretches(start, direction, stop):
            marked = sites[self.trace.site_of[self.steps[positions]]]
            if marked.any():
                return int(positions[marked.argmax()])
        return stop

    def leave(self, position: int, depth: int, direction: int) -> int:
        """The nearest position outside the visit, `depth` calls deep, that holds `position`."""
        prefix = self.path(position)[:depth]
        outside = self.find(self.sites(lambda path: path[:depth] != prefix), position, direction)
        # A loop whose body is that one line never leaves it, so its turns are told apart by the loop indices.
        stretch = range(position + direction, outside, direction)
        if not stretch:
            return outside
        turn = self._turn(position, prefix)
        low, high = 0, 1
        while high < len(stretch) and self._turn(stretch[high - 1], prefix) == turn:
            low, high = high, 2 * high
        same = bisect_left(stretch, True, low, min(high, len(stretch)), key=lambda p: self._turn(p, prefix) != turn)
        return position + direction * (same + 1)

    def visit_start(self, position: int, depth: int) -> int:
        return self.leave(position, depth, -1) + 1

    def _turn(self, position: int, prefix: Path) -> list[object]:
        functions = {(frame.file, frame.function) for frame in prefix}
        step = int(self.steps[position])
        indices = [
            value
            for variable, value in self.trace.variables(step)
            if variable.is_loop_index
            and (not variable.where or (variable.where.file, variable.where.function) in functions)
        ]
        return [self.trace.launch_of[step], self.trace.block_of[step], *indices]


def walk_of(session: Session) -> Walk | None:
    return None if session.trace is None or session.step is None else Walk(session.trace, session.core)


def sites_with_data(trace: Trace) -> NDArray[np.bool_]:
    """Those that move or compute something, as flags and barriers do not."""
    from simulator.isa.table import OPS

    return np.array([bool(OPS[site.op].operands) for site in trace.sites], np.bool_)


def data_instruction(session: Session) -> Instruction | None:
    """The current one; at a flag or a barrier, the next that has operands."""
    instruction, walk = session.instruction, walk_of(session)
    if walk is None or instruction is None or instruction.operands:
        return instruction
    position = walk.find(sites_with_data(walk.trace), walk.position(session.cursor), 1)
    return walk.trace.instruction(int(walk.steps[position])) if position < len(walk.steps) else None
