"""A core's buffers after any number of its instructions. Each core replays alone, from its nearest checkpoint."""

from bisect import bisect_right
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from simulator.engine.garbage import fill_local
from simulator.engine.machine import BUFFERS, Machine
from simulator.native.structs import raw_address
from simulator.recording.recording import Recording
from simulator.replay.loops import replay
from simulator.replay.patches import Patches

_CHECKPOINT_BUDGET = 192 << 20  # bytes, for all cores
_MIN_SPACING = 2_000_000  # work between checkpoints, in bytes moved: about a quarter of a millisecond


@dataclass(frozen=True)
class _Checkpoint:
    position: int
    contents: dict[int, tuple[NDArray[np.uint8], NDArray[np.uint8]]]  # by buffer: bytes, and written bits


class LocalMemory:
    """Checkpoints are a cache: they are made on the way to a step, and thinned when they outgrow their share."""

    def __init__(self, recording: Recording, machine: Machine, patches: Patches, core: int) -> None:
        self._machine, self._patches, self._core, self._steps = machine, patches, core, recording.core_steps[core]
        self._extents = {buffer: int(extent) for buffer, extent in enumerate(recording.extents) if extent}
        self._buffers: dict[int, NDArray[np.uint8]] = {}  # two rows: the bytes, and whether each is written
        self._seed, self._sizes, self._capacity = recording.seed, recording.buffer_sizes, recording.chip.capacity
        for buffer in np.flatnonzero(recording.buffer_sizes):
            machine.local[core * BUFFERS + buffer] = raw_address(self._buffer(int(buffer)))
        checkpoint_bytes = sum(self._extents.values()) + 1
        self._max_checkpoints = max(2, _CHECKPOINT_BUDGET // len(recording.catalog.cores) // checkpoint_bytes)
        self._spacing = max(_MIN_SPACING, 8 * checkpoint_bytes)
        self._position, self._work = 0, np.array([self._spacing], np.int64)
        self._checkpoints = [self._save()]

    def after(self, position: int, buffer: int) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
        """A buffer's bytes and which are written, valid until this core next moves."""
        self._seek(position)
        data, written = self._buffer(buffer)
        return data, written.view(np.bool_)

    def _buffer(self, buffer: int) -> NDArray[np.uint8]:
        if buffer not in self._buffers:
            size = self._sizes[buffer] or self._capacity.get(buffer, 0)  # type: ignore[call-overload]
            self._buffers[buffer] = np.zeros((2, size), np.uint8)
            fill_local(self._buffers[buffer][0], self._seed, self._core, buffer)
        return self._buffers[buffer]

    def _seek(self, position: int) -> None:
        nearest = self._checkpoints[bisect_right(self._checkpoints, position, key=lambda saved: saved.position) - 1]
        if not nearest.position <= self._position <= position:
            self._restore(nearest)
        self._machine.core = self._core
        while self._position < position:
            self._position = replay(self._machine, self._patches, self._steps, self._position, position, self._work)
            if self._work[0] <= 0:
                self._add_checkpoint()

    def _add_checkpoint(self) -> None:
        if self._position > self._checkpoints[-1].position:
            self._checkpoints.append(self._save())
            if len(self._checkpoints) > self._max_checkpoints:
                self._checkpoints, self._spacing = self._checkpoints[::2], 2 * self._spacing
        self._work[0] = self._spacing

    def _save(self) -> _Checkpoint:
        used = {buffer: self._buffers[buffer][:, :extent] for buffer, extent in self._extents.items()}
        return _Checkpoint(
            self._position, {key: (data.copy(), np.packbits(marks)) for key, (data, marks) in used.items()}
        )

    def _restore(self, checkpoint: _Checkpoint) -> None:
        for buffer, (data, bits) in checkpoint.contents.items():
            self._buffers[buffer][0, : data.size] = data
            self._buffers[buffer][1, : data.size] = np.unpackbits(bits, count=data.size)
        self._position, self._work[0] = checkpoint.position, self._spacing
