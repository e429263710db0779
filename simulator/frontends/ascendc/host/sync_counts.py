"""The workspace of the software SyncAll, in which each core counts its arrivals up from zero."""

import numpy as np

from simulator.frontends.ascendc.host.global_memory import GlobalMemory
from simulator.frontends.ascendc.host.places import Places
from simulator.isa.definition import BLOCK
from simulator.messages import Message, sentences
from simulator.recording.recorder import Recorder


class SyncCounts:
    def __init__(self, recorder: Recorder, memory: GlobalMemory, places: Places) -> None:
        self._recorder, self._memory, self._places = recorder, memory, places

    def on_check_counts(self, place: int, tensor_id: int, offset: int, cores: int) -> None:
        """Once all the cores have arrived, so that whatever any of them has zeroed counts."""
        tensor, at = self._recorder.tensor(tensor_id), self._places[place]
        if offset < 0 or tensor.name in self._recorder.launches[-1].made_up:
            return
        slots = tensor.address + offset + BLOCK * np.arange(cores)
        counts = self._memory.contents(tensor.memory)[slots[:, None] + np.arange(4)].view(np.int32).ravel()
        if counts.any():
            core = int(np.flatnonzero(counts)[0])
            fault = Message(
                "meetings.counts-not-zero", call=at.call, tensor=tensor.name, core=core, value=int(counts[core])
            )
        elif not all(self._is_written(tensor.memory, slot) for slot in slots.tolist()):
            fault = Message("meetings.counts-unwritten", call=at.call, tensor=tensor.name)
        else:
            return
        message = sentences(fault, Message("meetings.zero-counts", size=BLOCK * cores))
        # Counts that start alike stay in step.
        self._recorder.report("uninitialized", "error" if (counts != counts[0]).any() else "warning", message, at.where)

    def _is_written(self, memory: int, address: int) -> bool:
        if self._memory.pieces[memory].has_contents:
            return True
        machine = self._recorder.machine
        writes = machine.pointees["writes"][: machine.counts.writes]
        writes = writes[(writes["memory"] == memory) & (writes["start"] <= address)]
        ahead = address - writes["start"]
        runs = np.minimum(ahead // np.maximum(writes["stride"], 1), writes["count"] - 1)
        return bool((ahead - runs * writes["stride"] < writes["length"]).any())
