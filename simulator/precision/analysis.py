"""The questions that can be put to a run without rounding."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulator.dtypes import DType
from simulator.precision.exact_run import MAX_VALUES, Elements, ExactRun
from simulator.precision.rounding import Account, account_for
from simulator.recording.recording import Recording
from simulator.recording.records import Tensor


class Place(NamedTuple):
    """Where some consecutive elements lie, and the step before which they are wanted."""

    tensor: Tensor
    core: int
    offset_bytes: int
    dtype: DType
    step: int


class Precision:
    """Nothing is computed until it is asked for, and any thread may ask. Steps take effect in program order.

    A run that is too long for the tape raises `TooLarge`.
    """

    def __init__(self, recording: Recording, max_values: int = MAX_VALUES) -> None:
        self._recording, self._max_values, self._lock = recording, max_values, threading.RLock()
        self._run: ExactRun | None = None
        self._accounts: dict[str, Account] = {}

    def output(self, name: str) -> Elements:
        """Flat, in the order of storage."""
        tensor = self._recording.arguments("outputs")[name]
        place = Place(tensor, 0, 0, tensor.dtype, self._recording.steps)
        return self._read(place, tensor.size_bytes // tensor.dtype.size)

    def account(self, name: str, chosen: NDArray[np.bool_] | None = None) -> Account:
        """Of an output's error: in all its elements, or in the chosen ones."""
        with self._lock:
            if chosen is None and name in self._accounts:
                return self._accounts[name]
            output = self._recording.arguments("outputs")[name]
            account = account_for(self._recording, self._at(self._recording.steps), output, chosen)
            return self._accounts.setdefault(name, account) if chosen is None else account

    def exact(self, place: Place, rounded: NDArray[np.float64]) -> NDArray[np.float64]:
        """Of elements that hold these values. One that holds another in program order is taken as it is."""
        found = self._read(place, len(rounded))
        is_same = (found.rounded == rounded) | (np.isnan(rounded) & (found.nodes > 0))
        return np.where(is_same, found.exact, rounded)

    def exact_each(self, places: Sequence[Place | None], rounded: Sequence[float]) -> list[float]:
        """Of single elements, in one pass. One without a place is exact."""
        values = list(rounded)
        wanted = [(index, place) for index, place in enumerate(places) if place and place.dtype.is_float]
        with self._lock:
            for index, place in sorted(wanted, key=lambda pair: pair[1].step):
                values[index] = float(self.exact(place, np.array([values[index]]))[0])
        return values

    def _read(self, place: Place, count: int) -> Elements:
        with self._lock:
            return self._at(place.step).read(place.tensor, place.core, place.offset_bytes, place.dtype, count)

    def _at(self, step: int) -> ExactRun:
        if self._run is None or self._run.step > step:
            self._run = None  # frees the old one first
            self._run = ExactRun(self._recording, self._max_values)
        run, self._run = self._run, None  # one that fails is not kept
        run.go_to(step)
        self._run = run
        return run
