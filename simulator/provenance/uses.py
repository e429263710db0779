"""Forward from a cell: who reads it next, and the values that it has over the run."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from simulator.chip import Buffer
from simulator.isa.definition import READ, WRITE
from simulator.provenance.cells import Cell, Hop
from simulator.provenance.scans import Watch, mark_accesses
from simulator.replay.state import Replay


@dataclass(frozen=True)
class Readers:
    """The steps that read a value, and the one that then replaces it."""

    steps: list[int]
    count: int  # more than are listed, if they are many
    overwritten_by: int | None


@dataclass(frozen=True)
class History:
    """A cell's value after each of some steps. If there are many writes, these are evenly spaced among them."""

    steps: list[int]
    values: list[float]
    write_count: int


class Uses:
    def __init__(self, replay: Replay) -> None:
        self._replay, self._machine = replay, replay.recording.new_machine()

    def readers(self, hop: Hop, limit: int) -> Readers:
        """From the hop's moment on."""
        order, rows = self._replay.order, self._rows(hop.cell)
        rows = rows[rows.searchsorted(np.int32(hop.seen)) :]
        accesses = self._accesses(hop.cell, rows, until_written=True)
        reads, writes = rows[accesses & READ > 0], rows[accesses & WRITE > 0]
        steps = [order.step(position) for position in reads[:limit].tolist() if order.seen(position) >= hop.settled]
        return Readers(steps, len(steps) + len(reads[limit:]), order.step(int(writes[0])) if writes.size else None)

    def history(self, cell: Cell, limit: int) -> History:
        rows = self._rows(cell)
        writes = rows[self._accesses(cell, rows, until_written=False) & WRITE > 0]
        shown = writes[np.linspace(0, len(writes) - 1, min(limit, len(writes))).round().astype(np.intp)].tolist()
        values = [cell.dtype.from_bits(cell.bits(self._replay, position + 1)) for position in shown]
        return History([self._replay.order.step(position) for position in shown], values, len(writes))

    def _rows(self, cell: Cell) -> NDArray[np.int32]:
        recording = self._replay.recording
        return (
            np.arange(recording.steps, dtype=np.int32)
            if cell.tensor.buffer is Buffer.GM
            else recording.core_steps[cell.core]
        )

    def _accesses(self, cell: Cell, rows: NDArray[np.int32], until_written: bool) -> NDArray[np.uint8]:
        watch = Watch(
            buffer=cell.tensor.buffer, memory=cell.tensor.memory, first=cell.address, end=cell.address + cell.dtype.size
        )
        watch.assign(until_written=until_written, accesses=np.zeros(len(rows), np.uint8))
        mark_accesses(self._machine, watch, rows, len(rows))
        return watch.accesses
