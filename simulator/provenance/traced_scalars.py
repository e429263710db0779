"""Which loads a scalar came from, where the front end has traced that."""

import numpy as np

from simulator.dtypes import DType
from simulator.isa.sources import Scalar
from simulator.recording.instruction import Decoder
from simulator.recording.recording import Recording
from simulator.recording.scalar_log import PAIRS, SOURCES, pairs_in

_MAX_LOADS = 1 << 16


class TracedScalars:
    def __init__(self, recording: Recording) -> None:
        self._recording, self._decoder = recording, Decoder(recording)
        self._sources, self._pairs = (pairs_in(recording.attachments, name) for name in (SOURCES, PAIRS))

    def loads_behind(self, step: int, scalar: Scalar) -> tuple[list[int], bool]:
        """The steps that loaded it, none for a constant; and whether it is plainly the value of one."""
        position = int(self._sources[:, 0].searchsorted(np.uint32(step)))
        if position == len(self._sources) or self._sources[position, 0] != step:
            return [], False
        loads = self._loads_in(int(self._sources[position, 1]), step)
        if len(loads) != 1:
            return loads, False
        load, dtype = self._decoder(loads[0]), DType(scalar.dtype)
        differing = (load.fields["value"] ^ self._decoder(step).fields[scalar.field]) % (1 << 8 * dtype.size)
        return loads, not differing and load.accesses[0].dtype.size == dtype.size

    def _loads_in(self, source: int, before: int) -> list[int]:
        met, waiting = {source}, [source]
        while waiting and len(met) < 2 * _MAX_LOADS:
            if (source := waiting.pop()) % 2 == 0 and source // 2 < len(self._pairs):
                new = set(self._pairs[source // 2].tolist()) - met
                met |= new
                waiting += new
        sites, steps = self._recording.catalog.sites, sorted(one // 2 for one in met if one % 2 and one // 2 < before)
        return [step for step in steps if sites[self._recording.rows["site"][step]].op == "load"]
