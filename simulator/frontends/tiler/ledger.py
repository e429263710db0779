"""Which earlier stages an access to global memory must wait for."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from simulator.frontends.tiler.stages.base import Stage
from simulator.frontends.tiler.windows import Window

READS, WRITES, ADDS = 1, 2, 4
_CONFLICTS = {READS: WRITES | ADDS, WRITES: READS | WRITES | ADDS, ADDS: READS | WRITES}


@dataclass(eq=False)
class Booking:
    """A stage with its place in the schedule."""

    stage: Stage
    after: list["Booking"] = field(default_factory=list)
    cores: list[int] = field(default_factory=list)  # tile i goes to core i, wrapping around
    finish: int = 0  # a rough guess, in cycles
    channel: int | None = None  # on which its cores signal, if anything waits for it


class Ledger:
    """The accesses to one tensor."""

    def __init__(self, earlier: list[Booking] | None = None) -> None:
        self._earlier = earlier or []  # the users of the tensor that had this memory before
        self._entries: list[tuple[Window, Booking]] = []
        self._table: Any = np.zeros((3, 4), np.int64)  # the first byte, end byte and access of each
        self._seen = 0

    def successor(self) -> "Ledger":
        return Ledger(list(dict.fromkeys(booking for _, booking in self._entries)) or self._earlier)

    def enter(self, window: Window, access: int, booking: Booking) -> list[Booking]:
        """Notes an access, and gives those that it must follow."""
        (low, high), count, found = window.byte_span, len(self._entries), list(self._earlier)
        if self._seen & _CONFLICTS[access]:
            lows, highs, accesses = self._table[:, :count]
            near = (lows < high) & (highs > low) & (accesses & _CONFLICTS[access] != 0)
            for position in np.flatnonzero(near).tolist():
                other, user = self._entries[position]
                same = other.key == window.key
                if same or other.overlaps(window):
                    found.append(user)
                if same and access == WRITES:  # whatever follows this follows that
                    accesses[position] = 0
        if count == self._table.shape[1]:
            self._table = np.concatenate([self._table, self._table], axis=1)
        self._table[:, count] = low, high, access
        self._entries.append((window, booking))
        self._seen |= access
        return [user for user in found if user is not booking]
