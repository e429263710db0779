"""Instructions go to the engine a tile at a time. Tiles that differ only in their place are worked out just once."""

from collections.abc import Sequence
from operator import add
from typing import Any, Self

import numpy as np

from simulator.engine.machine import Machine, Status
from simulator.native.marks import export
from simulator.native.primitives import address_of, at, call
from simulator.native.structs import Ints, raw_address
from simulator.recording.recorder import Recorder


@export
def _issue_all(machine: Machine, sites: Ints, count: int, values: Ints, progress: Ints) -> int:
    """`progress` has how many sites and values are done, so that it can go on after a Status other than DONE."""
    while progress[0] < count:
        site = sites[progress[0]]
        status = call(machine.issue, machine, site, at(address_of(values) + 8 * progress[1], np.int64))
        if status != Status.DONE:
            return status
        progress[0] += 1
        progress[1] += machine.sites[site].varying_count
    return Status.DONE


class Moving(int):
    """A number that depends on the tile: `slopes` is what one tile further along each axis of the grid adds to it."""

    slopes: tuple[int, ...]

    def __new__(cls, value: int, slopes: Any) -> Self:
        made = super().__new__(cls, value)
        made.slopes = tuple(slopes)
        return made

    def __add__(self, other: int) -> "Moving":
        return Moving(
            int(self) + int(other), map(add, self.slopes, other.slopes) if type(other) is Moving else self.slopes
        )

    def __mul__(self, factor: int) -> "Moving":
        return Moving(int(self) * factor, [slope * factor for slope in self.slopes])

    def __floordiv__(self, divisor: int) -> "Moving":
        """Only by what divides it in every tile."""
        return Moving(int(self) // divisor, [slope // divisor for slope in self.slopes])

    __radd__, __rmul__ = __add__, __mul__


def moving_start(start: Sequence[int], tile: Sequence[int]) -> tuple[int, ...]:
    axes = range(len(tile))
    return tuple(Moving(start[axis], [tile[axis] * (other == axis) for other in axes]) for axis in axes)


class Batch:
    def __init__(self, sites: list[int], values: list[int]) -> None:
        self._sites, self._values, self._given = np.array(sites, np.int64), np.array(values, np.int64), values
        self._slopes: Any = None

    def issue(self, recorder: Recorder, machine_address: int, tiles_on: Sequence[int] = ()) -> None:
        """For the tile that it was made for, or for one that lies so many tiles further along each axis."""
        values, progress = self._values, np.zeros(2, np.int64)
        if tiles_on:
            if self._slopes is None:
                still = (0,) * len(tiles_on)
                self._slopes = np.array([getattr(value, "slopes", still) for value in self._given], np.int64)
            values = values + self._slopes @ tiles_on
        arguments = (
            machine_address,
            raw_address(self._sites),
            len(self._sites),
            raw_address(values),
            raw_address(progress),
        )
        while status := _issue_all(*arguments):
            recorder.attend(status)
