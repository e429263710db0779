"""What a change would save, found by timing the run again; of a long run, only a window of it."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from simulator.recording.recording import Recording
from simulator.timing.passes import UNCHANGED, Change, Steps
from simulator.timing.schedule import Schedule

_LEAST_WINDOW_STEPS = 12_000
_MOST_WINDOWS = 100


class Sampler:
    """Each question names a step, and is answered from the window of cycles in which that step ends."""

    def __init__(self, recording: Recording, schedule: Schedule) -> None:
        self._recording, self._schedule = recording, schedule
        self._count = min(max(recording.steps // _LEAST_WINDOW_STEPS, 1), _MOST_WINDOWS)
        self._windows = {0: (recording.core_steps, schedule.cycles)} if self._count == 1 else {}

    def slowdown(self, change: Change, step: int) -> float:
        part, cycles = self._window(step)
        return self._schedule.timer.time(change, part).cycles / cycles if cycles else 1.0

    def saving(self, change: Change, step: int) -> int:
        """The cycles that mending a flaw takes off the whole run: as many for each execution as in the window."""
        (part, cycles), sites = self._window(step), list(change.sites)
        seen = int(np.isin(self._recording.rows["site"][np.concatenate(part)], sites).sum())
        affected = min(cycles * int(self._executions[sites].sum()) / max(seen, 1), self._schedule.cycles)
        return round(affected * (1 - self.slowdown(change, step)))

    @cached_property
    def _executions(self) -> NDArray[np.intp]:
        return np.bincount(self._recording.rows["site"], minlength=len(self._recording.catalog.sites))

    def _window(self, step: int) -> tuple[list[Steps], int]:
        """Its steps by core, and their cycles when timed alone."""
        schedule = self._schedule
        window = (int(schedule.end[step]) - 1) * self._count // schedule.cycles
        if window not in self._windows:
            first, end = (-(-schedule.cycles * edge // self._count) for edge in (window, window + 1))
            part = [
                steps[schedule.finished_by(core, first) : schedule.finished_by(core, end)]
                for core, steps in enumerate(self._recording.core_steps)
            ]
            self._windows[window] = part, schedule.timer.time(UNCHANGED, part).cycles
        return self._windows[window]
