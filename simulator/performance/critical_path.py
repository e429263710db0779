"""The chain of steps, each waiting for the one before, that makes a run as long as it is."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.chip import Pipe
from simulator.performance.profile import LineCost, line_costs
from simulator.recording.recording import Recording
from simulator.timing.backtrack import Stretch, backtrack
from simulator.timing.schedule import Schedule


def find_stretches(recording: Recording, schedule: Schedule, links: NDArray[Any]) -> NDArray[Any]:
    """In order. Each begins where the last one ends."""
    path = Stretch.new_table(2 * recording.steps)
    if not recording.steps:
        return path
    last, issue_cycles = int(schedule.end.argmax()), recording.chip.costs.issue_cycles
    return path[: backtrack(links, schedule.start, last, schedule.cycles, issue_cycles, path)][::-1].copy()


class CriticalPath:
    """The part of it that lies in a span of cycles."""

    def __init__(self, recording: Recording, stretches: NDArray[Any], span: tuple[int, int]) -> None:
        self._recording = recording
        cycles = np.minimum(stretches["ends"], span[1]) - np.maximum(stretches["begins"], span[0])
        self.stretches, self.cycles = stretches[cycles > 0], cycles[cycles > 0]

    @property
    def steps(self) -> NDArray[np.int32]:
        return np.unique(self.stretches["step"])

    @cached_property
    def lines(self) -> list[LineCost]:
        return line_costs(self._recording, self.stretches["step"], self.cycles)

    @cached_property
    def pipes(self) -> dict[Pipe, int]:
        """Cycles, latencies included. Issuing counts for the scalar unit."""
        pipes = np.where(self.stretches["issuing"], Pipe.S, self._recording.rows["pipe"][self.stretches["step"]])
        totals = np.bincount(pipes, self.cycles, len(Pipe))
        return {pipe: int(totals[pipe]) for pipe in Pipe if totals[pipe]}
