"""Which loads a scalar came from. Scalar arithmetic is not recorded, so this goes by the values and their order."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from simulator.chip import Pipe
from simulator.dtypes import DType
from simulator.isa.sources import Scalar
from simulator.isa.table import OPS
from simulator.recording.instruction import Decoder
from simulator.recording.recording import Recording

_REACH = 4096  # how many of a core's latest loads are considered


class ScalarFlow:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._loads: dict[int, NDArray[np.int32]] = {}  # by core
        self._executions: dict[tuple[int, int], tuple[NDArray[np.intp], bool]] = {}

    def loads_behind(self, step: int, scalar: Scalar) -> tuple[list[int], bool]:
        """The steps that loaded it, none for a constant; and whether it is plainly the value of one."""
        rows, dtype = self._recording.rows, DType(scalar.dtype)
        site, context, _, core, _ = rows[step].item()
        slot = self._varying_slot(site, scalar.field)
        if slot is None:
            return [], False
        loads = self._core_loads(core)
        loads = loads[: loads.searchsorted(np.int32(step))][-_REACH:]
        loads = loads[rows["context"][loads] == context]
        if not loads.size:
            return [], False
        values, spare = self._recording.tables["values"], 64 - 8 * dtype.size
        bits, load_sites = values[rows["values"][step] + slot] << spare, rows["site"][loads]
        loaded = values[rows["values"][loads] + self._recording.tables["sites"]["varying_count"][load_sites]]
        executions, steady = self._site_executions(site, slot)
        earlier = executions[: executions.searchsorted(int(loads[-1]))][-_REACH:]
        earlier = earlier[rows["core"][earlier] == core]
        recent = _are_recent(loads, load_sites, int(earlier[-1]) if earlier.size else -1)
        equal = (loaded << spare == bits) & (self._load_types[load_sites] & 15 == dtype.size)
        if equal.any() and (bits or not steady):
            matches = loads[equal & recent].tolist() or [int(loads[equal][-1])]
            return matches, len(matches) == 1
        alike = (self._load_types[load_sites] >= DType.float16) == dtype.is_float
        return [] if steady else loads[alike & recent].tolist(), False

    def _varying_slot(self, site: int, field: str) -> int | None:
        """Where among a row's values a field is, unless the site always has the same."""
        op, entry = OPS[self._recording.catalog.sites[site].op], self._recording.tables["sites"][site]
        first, varying_count = entry["template"] + op.fields.record_dtype.itemsize // 8, entry["varying_count"]
        varying = self._recording.tables["pool"][first : first + varying_count].tolist()
        return varying.index(op.words[field]) if op.words[field] in varying else None

    @cached_property
    def _load_types(self) -> NDArray[np.int64]:
        """By site: the type that it loads into the scalar unit, or 0."""
        types, decoder = np.zeros(len(self._recording.catalog.sites), np.int64), Decoder(self._recording)
        for site, step in enumerate(self._recording.first_steps.tolist()):
            op = OPS[self._recording.catalog.sites[site].op]
            if step >= 0 and op.pipe is Pipe.S and op.results and (accesses := decoder(step).accesses):
                types[site] = accesses[0].dtype
        return types

    def _core_loads(self, core: int) -> NDArray[np.int32]:
        if core not in self._loads:
            steps = self._recording.core_steps[core]
            self._loads[core] = steps[self._load_types[self._recording.rows["site"][steps]] > 0]
        return self._loads[core]

    def _site_executions(self, site: int, slot: int) -> tuple[NDArray[np.intp], bool]:
        """Its steps, and whether there are several and all have one value in this slot."""
        if (site, slot) not in self._executions:
            steps = np.flatnonzero(self._recording.rows["site"] == site)
            given = self._recording.tables["values"][self._recording.rows["values"][steps] + slot]
            self._executions[site, slot] = steps, len(steps) > 1 and bool((given == given[0]).all())
        return self._executions[site, slot]


def _are_recent(loads: NDArray[np.int32], sites: NDArray[np.int32], since: int) -> NDArray[np.bool_]:
    """The loads after a step, and the last of each site."""
    recent = loads > since
    recent[len(sites) - 1 - np.unique(sites[::-1], return_index=True)[1]] = True
    return recent
