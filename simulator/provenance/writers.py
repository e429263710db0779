"""The last write to some cells before a moment."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from simulator.chip import Buffer
from simulator.provenance.cells import Place
from simulator.provenance.scans import (
    CHUNK_ROWS,
    SUMMARY_WORDS,
    CoreRows,
    Query,
    find_global_writers,
    find_local_writers,
)
from simulator.replay.state import Replay

NEVER = -1
Span = tuple[int, int]  # the first and the end address of a cell
_MAX_REMEMBERED = 200_000


class Writers:
    """A write is named as the journal orders them: 2 × position + 1 for a row, and 2 × position for the host."""

    def __init__(self, replay: Replay) -> None:
        self._replay, self._machine = replay, replay.recording.new_machine()
        self._rows: dict[int, CoreRows] = {}
        self._orders: dict[int, NDArray[np.int32]] = {}
        self._remembered: dict[
            tuple[Place, Span], tuple[int, int]
        ] = {}  # the write, and the position it was last before

    def last(self, place: Place, spans: Sequence[Span], position: int) -> list[int]:
        """For each cell, its last write before a position, or NEVER."""
        if len(self._remembered) > _MAX_REMEMBERED:
            self._remembered.clear()
        unknown = sorted({span for span in spans if not self._knows(place, span, position)})
        if unknown:
            for span, write in zip(unknown, self._search(place, unknown, position), strict=True):
                self._remembered[place, span] = write, position
        return [self._remembered[place, span][0] for span in spans]

    def _knows(self, place: Place, span: Span, position: int) -> bool:
        known = self._remembered.get((place, span))
        return known is not None and known[0] <= 2 * position <= 2 * known[1]

    def _search(self, place: Place, spans: list[Span], position: int) -> list[int]:
        table = np.array([*zip(*spans, strict=True), [-1] * len(spans)], np.int64)
        query = Query(firsts=table[0], ends=table[1], found=table[2], count=len(spans), left=len(spans))
        if place.buffer is not Buffer.GM:
            rows = self._core_rows(place.owner)
            find_local_writers(rows, query, place.buffer, rows.steps.searchsorted(np.int32(position)))
            return (2 * table[2] + 1).tolist()
        writes = self._replay.memories[place.owner].writes
        if place.owner not in self._orders:
            self._orders[place.owner] = np.append(writes["order"], np.int32(NEVER))
        orders = self._orders[place.owner]
        find_global_writers(writes, query, orders[:-1].searchsorted(np.int32(2 * position), side="right"))
        return orders[table[2]].tolist()

    def _core_rows(self, core: int) -> CoreRows:
        if core not in self._rows:
            recording = self._replay.recording
            steps, bases = recording.core_steps[core], np.append(0, np.cumsum(recording.extents))
            chunks = len(steps) // CHUNK_ROWS + 1
            self._rows[core] = CoreRows(
                machine=self._machine,
                steps=steps,
                count=len(steps),
                summaries=np.zeros(chunks * SUMMARY_WORDS, np.int64),
                summarised=np.zeros(chunks, np.uint8),
                bases=bases,
                shift=(int(bases[-1]) // (64 * SUMMARY_WORDS)).bit_length(),
            )
        return self._rows[core]
