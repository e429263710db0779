"""The questions about speed that views and reports put to a run."""

from functools import cached_property
from typing import Any

from numpy.typing import NDArray

from simulator.performance.critical_path import CriticalPath, find_stretches
from simulator.performance.profile import Profile
from simulator.recording.recording import Recording
from simulator.timing.passes import Change
from simulator.timing.schedule import Schedule

Span = tuple[int, int]


class Performance:
    """A span is a first and an end cycle; None is the whole run. The first profile or path times the run again."""

    def __init__(self, recording: Recording, schedule: Schedule) -> None:
        self._recording, self._schedule = recording, schedule

    def profile(self, span: Span | None = None) -> Profile:
        return Profile(self._recording, self._schedule, self._links, span) if span else self._whole_profile

    def critical_path(self, span: Span | None = None) -> CriticalPath:
        return CriticalPath(self._recording, self._stretches, span or (0, self._schedule.cycles))

    def speedup(self, change: Change) -> float:
        """By the clock on the wall, since another chip's cycles are of another length."""
        chip, cycles = self._recording.chip, self._schedule.timer.time(change).cycles
        return self._schedule.cycles / cycles * (change.chip or chip).clock_mhz / chip.clock_mhz if cycles else 1.0

    @cached_property
    def _whole_profile(self) -> Profile:
        return self.profile((0, self._schedule.cycles))

    @cached_property
    def _links(self) -> NDArray[Any]:
        return self._schedule.timer.time(traced=True).links

    @cached_property
    def _stretches(self) -> NDArray[Any]:
        return find_stretches(self._recording, self._schedule, self._links)
