"""Which of a core's flags are up at a step."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from simulator.chip import Pipe
from simulator.isa.table import OPS
from simulator.recording.recording import Recording

_PARTS = ("source_pipe", "target_pipe", "flag")


@dataclass(frozen=True)
class RaisedFlag:
    name: str  # such as "MTE2_V 0"
    step: int  # the set that raised it


class Flags:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._sets, waits = (
            np.array([site.op == op for site in recording.catalog.sites]) for op in ("set_flag", "wait_flag")
        )
        self._is_flag = self._sets | waits
        self._by_core: dict[int, tuple[NDArray[np.int32], NDArray[np.int64]]] = {}

    def raised_before(self, step: int) -> list[RaisedFlag]:
        """On that step's core, in its block."""
        rows = self._recording.rows
        steps, keys = self._of_core(int(rows["core"][step]))
        end = int(steps.searchsorted(step))
        found, from_end = np.unique(keys[:end][::-1], return_index=True)
        return [
            RaisedFlag(f"{Pipe(key >> 6).name}_{Pipe(key >> 3 & 7).name} {key & 7}", last)
            for key, last in zip(found.tolist(), steps[end - 1 - from_end].tolist(), strict=True)
            if self._sets[rows["site"][last]] and rows["context"][last] == rows["context"][step]
        ]

    def _of_core(self, core: int) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        if core not in self._by_core:
            steps = self._recording.core_steps[core]
            steps = steps[self._is_flag[self._recording.rows["site"][steps]]]
            source, target, flag = (self._field(steps, OPS["set_flag"].words[name]) for name in _PARTS)
            self._by_core[core] = (
                steps,
                np.clip(source, 0, max(Pipe)) << 6 | np.clip(target, 0, max(Pipe)) << 3 | flag & 7,
            )
        return self._by_core[core]

    def _field(self, steps: NDArray[np.int32], word: int) -> NDArray[np.int64]:
        """A site holds the words that are constant, followed by the positions of those that its rows hold."""
        tables, rows = self._recording.tables, self._recording.rows[steps]
        sites = tables["sites"][rows["site"]]
        values: NDArray[np.int64] = tables["pool"][sites["template"] + word]
        for position in range(int(sites["varying_count"].max(initial=0))):
            varying = np.flatnonzero(sites["varying_count"] > position)
            varying = varying[
                tables["pool"][sites["template"][varying] + len(OPS["set_flag"].words) + position] == word
            ]
            values[varying] = tables["values"][rows["values"][varying] + position]
        return values
