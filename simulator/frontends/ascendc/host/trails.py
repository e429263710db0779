"""The last lines that each block has run, which tell where it left the way to a meeting."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.frontends.ascendc.host.places import Places
from simulator.recording.records import Frame
from simulator.recording.scalar_events import Kind
from simulator.recording.scalar_log import CodeLine

_KEPT_BLOCKS = 256  # more than a chip runs at once
_KIND_BITS = 15


class Trails:
    def __init__(self, places: Places) -> None:
        self._places = places
        self._lines: dict[int, Frame] = {}  # by an event's place
        self._trails: dict[int, NDArray[np.uint32]] = {}  # by context, the latest last
        self._turnings: dict[Frame, int] = {}

    def learn(self, lines: Iterable[CodeLine]) -> None:
        self._lines |= {line.place: Frame(line.file, line.line, line.function) for line in lines}

    def follow(self, context: int, events: NDArray[Any]) -> None:
        kinds = events["code"] & _KIND_BITS
        self._trails.pop(context, None)
        self._trails[context] = events["place"][(kinds == Kind.LINE) | (kinds == Kind.CALLER)]
        if len(self._trails) > _KEPT_BLOCKS:
            del self._trails[next(iter(self._trails))]

    def on_turning(self, context: int, place: int) -> int:
        """The place at which a block that has ended turned off the way to another; -1 if that is not known.

        In each function on that way, it is the last line that the block ran and that is not beyond the next call.
        """
        places = self._trails[context].tolist() if context in self._trails else []
        backwards = [self._lines[each] for each in dict.fromkeys(reversed(places)) if each in self._lines]
        turning = None
        for call in reversed(self._places[place].stack):
            own = (line for line in backwards if (line.file, line.function) == (call.file, call.function))
            turning = next((line for line in own if line.line <= call.line), turning)
            if turning != call:
                break
        if turning and turning not in self._turnings:
            self._turnings[turning] = self._places.add((turning,), "")
        return self._turnings[turning] if turning else -1
