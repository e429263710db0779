"""The sites of a running program, and the log of its stack frames."""

import numpy as np
import zstandard

from simulator.engine.machine import Ordering
from simulator.frontends.ascendc.host.global_memory import bytes_at
from simulator.frontends.ascendc.host.places import Places
from simulator.frontends.ascendc.host.wait_loops import is_in_wait_loop
from simulator.isa.table import OPS
from simulator.recording.recorder import Recorder
from simulator.recording.records import Site
from simulator.recording.stack_log import STACK_LOG, chunk_bytes

# The vendor's names for the fields that findings mention.
_SPELLING = {
    "bursts": "blockCount",
    "burst_blocks": "blockLen",
    "burst_bytes": "blockLen",
    "src_gap_blocks": "srcStride",
    "dst_gap_blocks": "dstStride",
    "src_gap": "srcStride",
    "dst_gap": "dstStride",
    "left_pad": "leftPadding",
    "right_pad": "rightPadding",
    "repeat": "repeatTime",
    "flag": "eventID",
} | {
    f"{operand}_{unit}": f"{operand}{unit.title()}Stride"
    for operand in ("dst", "src", "src0", "src1")
    for unit in ("blk", "rep")
}


class Sites:
    def __init__(self, recorder: Recorder, places: Places) -> None:
        self._recorder, self._places, self._ops = recorder, places, list(OPS.values())
        self._compressor = zstandard.ZstdCompressor(1)

    def on_site(self, place: int, opcode: int, ordering: int, *words: int) -> int:
        """The words are the instruction's, then the positions of those that vary."""
        op = self._ops[opcode]
        names = {position: name for name, position in op.words.items()}
        fields = {name: words[position] for position, name in names.items()}
        spelling = {name: theirs for name, theirs in _SPELLING.items() if name in fields}
        at = self._places[place]
        site = Site(
            op.name,
            at.call,
            at.stack,
            spelling,
            library=at.frames[: at.library_depth],
            may_poll=is_in_wait_loop(at.frames),
        )
        varying = [names[position] for position in words[len(names) :]]
        return self._recorder.add_site(site, fields, varying, Ordering(ordering))

    def on_is_in_wait_loop(self, place: int) -> int:
        return is_in_wait_loop(self._places[place].frames)

    def on_attend(self, status: int) -> None:
        self._recorder.attend(status)

    def on_log_stack(self, context: int, top: int, depths: int, values: int, count: int) -> None:
        changes = bytes_at(depths, 4 * count).view(np.uint32), bytes_at(values, 8 * count).view(np.uint64)
        self._recorder.attach(STACK_LOG, chunk_bytes(context, top, *changes, self._compressor))
