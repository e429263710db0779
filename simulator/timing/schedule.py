"""When each step runs, and the questions that views ask about it."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from simulator.chip import Pipe
from simulator.recording.recording import Recording, group_steps
from simulator.timing.model import PIPE_SLOTS
from simulator.timing.passes import Timer


class Schedule:
    """A step holds its pipe from `start` for `busy` cycles, and is complete at `end`. A pipe completes in order.

    `waited_for` is the step whose completion held it back after its pipe was free, or -1.
    """

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self.timer = Timer(recording)
        self.timed = timed = self.timer.time()
        self.start, self.end, self.busy, self.waited_for = timed.start, timed.end, timed.busy, timed.waited_for
        self.cycles = timed.cycles
        self._lane_times: dict[tuple[int, Pipe], tuple[NDArray[np.int64], NDArray[np.int64]]] = {}
        self._finish_times: dict[int, NDArray[np.int64]] = {}

    def lane(self, core: int, pipe: Pipe) -> NDArray[np.int32]:
        return self._lanes[core * PIPE_SLOTS + pipe]

    def busy_between(self, core: int, pipe: Pipe, edges: NDArray[np.floating]) -> NDArray[np.float64]:
        """The cycles for which a pipe is busy between each two of these."""
        starts, busy_before = self._times(core, pipe)
        if not starts.size:
            return np.zeros(len(edges) - 1)
        # Integers, as searching for floats would first convert the whole lane.
        last = np.maximum(starts.searchsorted(np.floor(edges).astype(np.int64), side="right") - 1, 0)
        within = np.clip(np.asarray(edges, np.float64) - starts[last], 0, busy_before[last + 1] - busy_before[last])
        return np.diff(busy_before[last] + within)

    def busy_share(self, pipe: Pipe, core: int | None = None) -> float:
        """Of the whole run; for no one core, the mean of those that have this pipe."""
        totals = self._busy_totals[:, pipe]
        if core is not None:
            return float(totals[core]) / max(self.cycles, 1)
        chip, cores = self._recording.chip, self._recording.catalog.cores
        having = sum(pipe in chip.pipes(core.kind) or bool(total) for core, total in zip(cores, totals, strict=True))
        return float(totals.sum()) / max(self.cycles * having, 1)

    def finished_by(self, core: int, cycle: float) -> int:
        """How many of a core's steps, from its first, are all complete."""
        if core not in self._finish_times:
            self._finish_times[core] = np.maximum.accumulate(self.end[self._recording.core_steps[core]])
        return int(self._finish_times[core].searchsorted(int(cycle), side="right"))

    def step_at(self, core: int, cycle: float) -> int:
        """A core's first step that is not complete by then, else its last; -1 if it has none."""
        steps = self._recording.core_steps[core]
        return int(steps[min(self.finished_by(core, cycle), len(steps) - 1)]) if len(steps) else -1

    def running(self, core: int, cycle: float) -> dict[Pipe, int]:
        in_flight = {}
        for pipe in Pipe:
            if (steps := self.lane(core, pipe)).size:
                started = self._times(core, pipe)[0].searchsorted(int(cycle), side="right")
                if started and self.end[steps[started - 1]] > cycle:
                    in_flight[pipe] = int(steps[started - 1])
        return in_flight

    def limits_around(self, step: int, done: bool) -> NDArray[np.int64]:
        """For each core and then the host, the first step not yet run when `step` starts, or when it is complete."""
        recording, cycle = self._recording, (self.end if done else self.start)[step]
        limits = np.full(len(recording.core_steps) + 1, step, np.int64)
        for core, steps in enumerate(recording.core_steps):
            finished = self.finished_by(core, cycle)
            limits[core] = steps[finished - 1] + 1 if finished else 0
        limits[recording.rows["core"][step]] = step + done
        # A signal may be complete before earlier work on other pipes of its core, but who awaited it needs it.
        core_of, (signals, signalled), (awaits, awaited) = recording.rows["core"], *self.timer.meetings
        while awaits.size:
            needed = signals[np.isin(signalled, awaited[awaits < limits[core_of[awaits]]])]
            needed = needed[needed >= limits[core_of[needed]]]
            if not needed.size:
                break
            np.maximum.at(limits, core_of[needed], needed + 1)
        return limits

    @cached_property
    def _lane_keys(self) -> NDArray[np.int16]:
        return self._recording.rows["core"] * np.int16(PIPE_SLOTS) + self._recording.rows["pipe"]

    @cached_property
    def _lanes(self) -> list[NDArray[np.int32]]:
        return group_steps(self._lane_keys, len(self._recording.catalog.cores) * PIPE_SLOTS)

    @cached_property
    def _busy_totals(self) -> NDArray[np.float64]:
        lanes = len(self._recording.catalog.cores) * PIPE_SLOTS
        return np.bincount(self._lane_keys, self.busy, lanes).reshape(-1, PIPE_SLOTS)  # type: ignore[return-value]

    def _times(self, core: int, pipe: Pipe) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """A lane's starts, and the busy cycles before each and after the last."""
        if (core, pipe) not in self._lane_times:
            steps = self.lane(core, pipe)
            self._lane_times[core, pipe] = self.start[steps], np.append(0, np.cumsum(self.busy[steps], dtype=np.int64))
        return self._lane_times[core, pipe]
