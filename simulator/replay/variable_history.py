"""A loop index or scalar at many steps at once."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from simulator.recording.recording import Recording


class VariableHistory:
    """Of several variables, such as those that share a name, the one that a step's block set last counts."""

    def __init__(self, recording: Recording, variables: Sequence[int]) -> None:
        changes, self._contexts = recording.tables["changes"], recording.rows["context"]
        # A switch of block is logged as a negative variable whose value is the block that was left.
        switches, chosen = (
            np.flatnonzero(changes["variable"] < 0),
            np.flatnonzero(np.isin(changes["variable"], variables)),
        )
        owners = np.append(changes["value"][switches], self._contexts[-1:])[switches.searchsorted(chosen)]
        values = np.zeros(len(chosen))
        for variable in variables:
            dtype, mine = recording.catalog.variables[variable].dtype, changes["variable"][chosen] == variable
            values[mine] = changes["value"][chosen[mine]].astype(f"u{dtype.size}").view(dtype.numpy)
        keys = owners.astype(np.int64) << 32 | changes["step"][chosen]
        order = np.argsort(keys, kind="stable")
        self._keys, self._values = np.append(-1, keys[order]), np.append(np.nan, values[order])

    def __call__(self, steps: NDArray[np.integer]) -> NDArray[np.float64]:
        """NaN where it has not been set."""
        contexts = self._contexts[steps].astype(np.int64)
        last = self._keys.searchsorted(contexts << 32 | steps, side="right") - 1
        return np.where(self._keys[last] >> 32 == contexts, self._values[last], np.nan)
