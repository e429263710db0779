"""The order in which a run's steps take effect."""

import numpy as np
from numpy.typing import NDArray

from simulator.recording.recording import Recording
from simulator.replay.patches import Patches


class Order:
    """The order of the program: a step's position is its number, and it sees all the steps before it."""

    def __init__(self) -> None:
        self.patches = Patches()
        self.program: Recording | None = None  # the recording in program order, if this is another

    def position(self, step: int) -> int:
        return step

    def step(self, position: int) -> int:
        return position

    def seen(self, position: int) -> int:
        """How many positions had taken effect when this one read its sources."""
        return position


class TimedOrder(Order):
    """By the cycle at which each step is complete."""

    def __init__(self, program: Recording, steps: NDArray[np.int32], seen: NDArray[np.int32], patches: Patches) -> None:
        self.program, self._steps, self._seen, self.patches = program, steps, seen, patches
        self.positions = np.empty_like(steps)
        self.positions[steps] = np.arange(len(steps), dtype=np.int32)

    def position(self, step: int) -> int:
        return int(self.positions[step])

    def step(self, position: int) -> int:
        return int(self._steps[position])

    def seen(self, position: int) -> int:
        return int(self._seen[position])
