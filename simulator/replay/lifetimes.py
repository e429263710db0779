"""When each of a core's local tensors is alive, and when it is used."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from simulator.chip import Buffer
from simulator.engine.decoding import fill_words, operand, row_values
from simulator.engine.machine import Machine
from simulator.isa.definition import ABSENT, READ, WRITE
from simulator.native.marks import export
from simulator.native.structs import Bytes, Int32s
from simulator.recording.recording import Recording
from simulator.recording.records import Tensor


@export
def _survey(machine: Machine, steps: Int32s, count: int, spans: Int32s, bins: int, uses: Bytes, scopes: Int32s) -> None:
    for position in range(count):
        step = steps[position]
        fill_words(machine, machine.rows[step].site, row_values(machine, step), False)
        scopes[position] = machine.bench.fields.scope
        for index in range(machine.bench.op.operand_count):
            tensor = operand(machine, index).tensor
            if tensor != ABSENT:
                for stretch in range(max(spans[2 * position], 0), min(spans[2 * position + 1] + 1, bins)):
                    uses[tensor * bins + stretch] |= READ if index else WRITE


@dataclass(frozen=True, eq=False)
class Lifetime:
    """An entry for each stretch of time. `uses` has the bits READ and WRITE."""

    tensor: Tensor
    alive: NDArray[np.bool_]
    uses: NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class BufferUse:
    """`live_bytes` is the most that is alive at once within each stretch. Bytes that tensors share count once."""

    buffer: Buffer
    lives: list[Lifetime]
    live_bytes: NDArray[np.int64]

    @property
    def highest_address(self) -> int:
        return max(life.tensor.address + life.tensor.size_bytes for life in self.lives)


def buffer_uses(
    recording: Recording, steps: NDArray[np.int32], held: NDArray[np.int64], edges: NDArray[np.floating]
) -> list[BufferUse]:
    """For one core's `steps`, in the stretches between `edges`. `held` has each one's first and last cycle.

    A tensor is alive while its declaration is in scope. One that has no scope, or is one of several placings
    of its declaration, is alive from its first use to its last.
    """
    if not len(steps):
        return []
    bins, catalog = len(edges) - 1, recording.catalog
    spans = (edges.searchsorted(held, side="right") - 1).astype(np.int32)
    uses, scopes = np.zeros((len(recording.tensors), bins), np.uint8), np.zeros(len(steps), np.int32)
    _survey(recording.new_machine(), steps, len(steps), spans, bins, uses, scopes)
    moment_bins, moment_scopes = _moments(spans[:, 0], scopes, bins)
    in_scope = np.zeros((len(catalog.declarations), len(moment_bins)), np.bool_)
    for scope in np.unique(moment_scopes).tolist():
        declared = [link.declaration for link in catalog.chain(scope) if link.declaration is not None]
        in_scope[np.ix_(declared, moment_scopes == scope)] = True
    scoped = {link.declaration for link in catalog.scopes}
    placings = Counter((tensor.declaration, tensor.copy) for tensor in recording.tensors)

    def alive_at_moments(tensor: Tensor) -> NDArray[np.bool_]:
        used = uses[tensor.id] > 0
        between_uses = (np.logical_or.accumulate(used) & np.logical_or.accumulate(used[::-1])[::-1])[moment_bins]
        if tensor.declaration not in scoped:
            return between_uses
        return in_scope[tensor.declaration] & (between_uses | (placings[tensor.declaration, tensor.copy] == 1))

    found, firsts = [], moment_bins.searchsorted(np.arange(bins))
    for buffer in sorted({tensor.buffer for tensor in recording.tensors} - {Buffer.GM, Buffer.REG}):
        lives, total, reached = [], np.zeros(len(moment_bins), np.int64), np.zeros(len(moment_bins), np.int64)
        for tensor in sorted((each for each in recording.tensors if each.buffer is buffer), key=lambda t: t.address):
            alive, end = alive_at_moments(tensor), tensor.address + tensor.size_bytes
            if alive.any() or uses[tensor.id].any():
                lives.append(
                    Lifetime(tensor, np.logical_or.reduceat(alive, firsts) | (uses[tensor.id] > 0), uses[tensor.id])
                )
                total += alive * (end - np.maximum(reached, tensor.address)).clip(min=0)
                reached = np.maximum(reached, alive * end)
        if lives:
            found.append(BufferUse(buffer, lives, np.maximum.reduceat(total, firsts)))
    return found


def _moments(
    bin_of: NDArray[np.int32], scopes: NDArray[np.int32], bins: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each scope that is current at some time in each stretch, in order of stretch."""
    reached = np.maximum.accumulate(bin_of)  # pipes overlap, so a step may start before an earlier one
    carried = scopes[(reached.searchsorted(np.arange(bins)) - 1).clip(min=0)]
    entered = np.flatnonzero((np.diff(scopes, prepend=-2) != 0) & (reached >= 0) & (reached < bins))
    keys = np.append(np.arange(bins), reached[entered]).astype(np.int64) << 32 | np.append(carried, scopes[entered]) + 1
    keys = np.unique(keys)
    return keys >> 32, (keys & 0xFFFFFFFF) - 1
