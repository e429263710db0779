"""Which loads a scalar came from. Where scalar arithmetic is not traced, this goes by the values and their order."""

from collections import defaultdict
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
        self._histories: dict[tuple[int, str], tuple[NDArray[np.intp], bool]] = {}

    def loads_behind(self, step: int, scalar: Scalar) -> tuple[list[int], bool]:
        """The steps that loaded it, none for a constant; and whether it is plainly the value of one."""
        rows, dtype = self._recording.rows, DType(scalar.dtype)
        site, context, _, core, _ = rows[step].item()
        knows_constants = self._recording.dialect.knows_constants
        if knows_constants and self._slot(site, scalar.field) is None:
            return [], False
        loads = self._core_loads(core)
        loads = loads[: loads.searchsorted(np.int32(step))][-_REACH:]
        loads = loads[rows["context"][loads] == context]
        if not loads.size:
            return [], False
        executions, steady = self._history(int(self._calls[site]), scalar.field)
        earlier = executions[: executions.searchsorted(int(loads[-1]))][-_REACH:]
        earlier = earlier[rows["core"][earlier] == core]
        sites = rows["site"][loads]
        recent = _are_recent(loads, self._calls[sites], int(earlier[-1]) if earlier.size else -1)
        bits, spare = int(self._given(site, scalar.field, np.array([step]))[0]), 64 - 8 * dtype.size
        tables, types = self._recording.tables, self._load_types[sites]
        loaded = tables["values"][rows["values"][loads] + tables["sites"]["varying_count"][sites]]
        equal = ((loaded ^ bits) << spare == 0) & (types & 15 == dtype.size)
        if equal.any() and (bits or not steady):
            matches = loads[equal & recent].tolist() or [int(loads[equal][-1])]
            return matches, len(matches) == 1
        if steady and (not dtype.is_float or (not knows_constants and _looks_written(dtype, bits))):
            return [], False
        return loads[recent & ((types >= DType.float16) == dtype.is_float)].tolist(), False

    def _slot(self, site: int, field: str) -> int | None:
        """Where among a row's values a field is, unless the site always has the same."""
        op, entry = OPS[self._recording.catalog.sites[site].op], self._recording.tables["sites"][site]
        first = entry["template"] + op.fields.record_dtype.itemsize // 8
        varying = self._recording.tables["pool"][first : first + entry["varying_count"]].tolist()
        return varying.index(op.words[field]) if op.words[field] in varying else None

    def _given(self, site: int, field: str, steps: NDArray[np.intp]) -> NDArray[np.int64]:
        """A field, at some steps of one site."""
        recording, slot = self._recording, self._slot(site, field)
        if slot is not None:
            return recording.tables["values"][recording.rows["values"][steps] + slot]
        word = recording.tables["sites"]["template"][site] + OPS[recording.catalog.sites[site].op].words[field]
        return np.full(len(steps), recording.tables["pool"][word])

    def _history(self, call: int, field: str) -> tuple[NDArray[np.intp], bool]:
        """The steps of a call, and whether the field has one value in them all."""
        if (call, field) not in self._histories:
            sites = self._recording.rows["site"]
            steps = np.flatnonzero((self._calls == call)[sites])
            given = [self._given(site, field, steps[sites[steps] == site]) for site in np.unique(sites[steps])]
            self._histories[call, field] = steps, bool((np.concatenate(given) == given[0][0]).all())
        return self._histories[call, field]

    @cached_property
    def _calls(self) -> NDArray[np.int64]:
        """By site: a number that it shares with the others of its instruction and place in the source."""
        numbers: dict[object, int] = defaultdict(lambda: len(numbers))
        return np.array([numbers[site.op, site.frames] for site in self._recording.catalog.sites], np.int64)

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


def _are_recent(loads: NDArray[np.int32], calls: NDArray[np.int64], since: int) -> NDArray[np.bool_]:
    """The loads after a step, and the last of each call."""
    recent = loads > since
    recent[len(calls) - 1 - np.unique(calls[::-1], return_index=True)[1]] = True
    return recent


def _looks_written(dtype: DType, bits: int) -> bool:
    """Whether a number is as short as those that people type, which a computed one seldom is."""
    value, digits = dtype.from_bits(bits), 1 if dtype.size == 2 else 5
    return dtype.from_bits(dtype.to_bits(float(f"{value:.{digits}g}"))) == value
