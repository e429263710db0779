"""Hardware order: each step reads when it starts and writes when it is complete, so that a race corrupts data.

The result is a second recording, with the rows in order of completion and its own journal. It replays like any other.
"""

import copy
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.engine.garbage import fill_local
from simulator.engine.machine import BUFFERS, Counts, Machine, Memory
from simulator.native.structs import raw_address
from simulator.recording.recording import Recording
from simulator.replay.order import TimedOrder
from simulator.replay.patches import Patches
from simulator.replay.state import Replay
from simulator.replay.timed_pass import FINISHED, FULL, TimedPass, measure_reads, run_until

_MOST_IN_FLIGHT = 4096  # more steps than a core's queues hold


class HardwareRun:
    """`diverged` is the step at which it stopped, because the scalar unit would get another value there; or None."""

    def __init__(self, recording: Recording, start: NDArray[np.int64], end: NDArray[np.int64]) -> None:
        steps = np.argsort(end[: recording.steps - recording.counts.halted], kind="stable").astype(np.int32)
        seen = np.minimum(end[steps].searchsorted(start[steps], side="right"), np.arange(len(steps))).astype(np.int32)
        rerun = _Rerun(recording, steps, seen)
        self.diverged = None if rerun.finished else int(steps[rerun.recording.steps])
        self._program, self._order = recording, TimedOrder(recording, steps, seen, rerun.patches)
        self.replay = Replay(rerun.recording, self._order)

    def complete_before(self, step: int, reads: bool) -> int:
        """The positions complete as a step starts; if it `reads` nothing, once its core's earlier steps are too."""
        positions = self._order.positions
        if step >= len(positions):
            return len(positions)
        seen, steps = self._order.seen(positions[step]), self._program.core_steps[self._program.rows["core"][step]]
        earlier = steps[: steps.searchsorted(np.int32(step))][-_MOST_IN_FLIGHT:]
        return seen if reads else max(seen, int(positions[earlier].max(initial=-1)) + 1)

    def complete_after(self, step: int) -> int:
        positions = self._order.positions
        return int(positions[step]) + 1 if step < len(positions) else len(positions)


class _Rerun:
    def __init__(self, recording: Recording, steps: NDArray[np.int32], seen: NDArray[np.int32]) -> None:
        self._program = Replay(recording)
        self.recording = made = _blank(self._program, steps)
        self._timed = _new_pass(_running_machine(made), seen)
        self.finished, self.patches = self._run(), self._timed.patches
        for name in ("rows", "writes", "deltas"):
            made.tables[name] = made.tables[name][: getattr(made.counts, name)]
        made.rows = made.tables["rows"]

    def _run(self) -> bool:
        writes = self._program.recording.tables["writes"]
        for write in writes[writes["core"] < 0]:
            if not self._run_until(min(int(write["order"]) // 2, self._timed.row_count)):
                return False
            self._repeat_host_write(write)
        return self._run_until(self._timed.row_count)

    def _run_until(self, end: int) -> bool:
        timed = self._timed
        while (status := run_until(timed, end)) == FULL:
            timed.patch_capacity *= 2
            timed.patches.data = np.resize(timed.patches.data, timed.patch_capacity)
        return status == FINISHED

    def _repeat_host_write(self, write: Any) -> None:
        """The host writes what it wrote in program order."""
        reordered, counts, span = (
            self.recording,
            self.recording.counts,
            slice(write["start"], write["start"] + write["length"]),
        )
        data = self._program.memories[write["memory"]].before(int(write["order"]) // 2)[span]
        target = reordered.image(write["memory"], reordered.final_memory)[span]
        reordered.tables["deltas"][counts.deltas :][: data.size] = target ^ data
        reordered.tables["writes"][counts.writes] = write
        reordered.tables["writes"]["deltas"][counts.writes] = counts.deltas
        counts.assign(writes=counts.writes + 1, deltas=counts.deltas + data.size)
        target[:] = data


def _blank(program: Replay, steps: NDArray[np.int32]) -> Recording:
    """The recording with its rows in this order and none of them run."""
    recording = program.recording
    blank = copy.copy(recording)
    for name, member in vars(Recording).items():
        if isinstance(member, cached_property):
            vars(blank).pop(name, None)
    journal = {name: np.zeros_like(recording.tables[name]) for name in ("writes", "deltas")}
    blank.tables = recording.tables | journal | {"rows": recording.rows[steps]}
    blank.counts, blank.final_memory = Counts(), np.zeros(recording.final_memory.size, np.uint8)
    for number, memory in enumerate(program.memories):
        blank.image(number, blank.final_memory)[:] = memory.before(-1)
    return blank


def _running_machine(recording: Recording) -> Machine:
    """With every core's buffers as a run finds them, and the recording's own global memory."""
    machine, catalog = recording.new_machine(), recording.catalog
    images = [recording.image(number, recording.final_memory) for number in range(len(catalog.allocations))]
    memories = Memory.new_table(len(images))
    memories["pointer"], memories["size"] = [raw_address(image) for image in images], [image.size for image in images]
    buffers = [np.empty(size, np.uint8) for _ in catalog.cores for size in recording.buffer_sizes]
    for slot, buffer in enumerate(buffers):
        fill_local(buffer, recording.seed, *divmod(slot, BUFFERS))
    machine.assign(memories=memories, local=np.array([raw_address(buffer) for buffer in buffers], np.int64))
    machine.pointees["buffers"] = buffers
    return machine


def _new_pass(machine: Machine, seen: NDArray[np.int32]) -> TimedPass:
    """Sources wait in a ring, taken in order of start, that is longer than all that starts while any one row runs."""
    count, starters = len(seen), np.argsort(seen, kind="stable").astype(np.int32)
    patches = Patches(starts=np.zeros(count, np.int64), data=np.empty(1 << 16, np.uint8))
    timed = TimedPass(
        machine=machine, row_count=count, seen=seen, starters=starters, read_bytes=np.zeros(count, np.int64)
    )
    measure_reads(timed)
    taken = np.append(0, np.cumsum(timed.read_bytes[starters]))
    held_at = np.empty(count, np.int64)
    held_at[starters] = taken[:-1]
    taken_by_end = taken[seen[starters].searchsorted(np.arange(count, dtype=np.int32), side="right")]
    ring, widest = int((taken_by_end - held_at).max(initial=0)) + 1, int(timed.read_bytes.max(initial=0))
    timed.assign(held_at=held_at % ring, held=np.empty(ring + widest, np.uint8), spare=np.empty(widest, np.uint8))
    timed.assign(patches=patches, patch_capacity=patches.data.size)
    return timed
