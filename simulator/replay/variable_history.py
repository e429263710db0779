"""A loop index or scalar at many steps at once."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from simulator.recording.recording import Recording

_CHUNK = 1 << 18


class VariableHistory:
    """Of several variables, such as those that share a name, the one that a step's block set last counts."""

    def __init__(self, recording: Recording, variables: Sequence[int]) -> None:
        changes, self._contexts = recording.tables["changes"], recording.rows["context"]
        # A switch of block is logged as a negative variable whose value is the block that was left.
        switches, chosen = (
            np.flatnonzero(changes["variable"] < 0),
            np.flatnonzero(np.isin(changes["variable"], variables)),
        )
        owners = np.append(changes["value"][switches], self._contexts[-1:])
        self._keys, self._values = np.full(len(chosen) + 1, -1), np.full(len(chosen) + 1, np.nan)
        for start in range(0, len(chosen), _CHUNK):
            part = chosen[start : start + _CHUNK]
            found, into = changes[part], slice(start + 1, start + 1 + len(part))
            self._keys[into] = owners[switches.searchsorted(part)] << 32 | found["step"]
            for variable in variables:
                dtype, mine = recording.catalog.variables[variable].dtype, found["variable"] == variable
                self._values[into][mine] = found["value"][mine].astype(f"u{dtype.size}").view(dtype.numpy)
        if (self._keys[1:] < self._keys[:-1]).any():  # the blocks took turns
            order = np.argsort(self._keys, kind="stable")
            self._keys, self._values = self._keys[order], self._values[order]

    def __call__(self, steps: NDArray[np.integer]) -> NDArray[np.float64]:
        """NaN where it has not been set."""
        contexts = self._contexts[steps].astype(np.int64)
        last = self._keys.searchsorted(contexts << 32 | steps, side="right") - 1
        return np.where(self._keys[last] >> 32 == contexts, self._values[last], np.nan)
