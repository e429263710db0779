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
def _survey(
    machine: Machine, steps: Int32s, count: int, bin_of: Int32s, bins: int, uses: Bytes, scopes: Int32s
) -> None:
    for position in range(count):
        step = steps[position]
        fill_words(machine, machine.rows[step].site, row_values(machine, step), False)
        scopes[position] = machine.bench.fields.scope
        for index in range(machine.bench.op.operand_count):
            tensor = operand(machine, index).tensor
            if tensor != ABSENT and 0 <= bin_of[position] < bins:
                uses[tensor * bins + bin_of[position]] |= READ if index else WRITE


@dataclass(frozen=True, eq=False)
class Lifetime:
    """An entry for each stretch of time. `uses` has the bits READ and WRITE."""

    tensor: Tensor
    alive: NDArray[np.bool_]
    uses: NDArray[np.uint8]


def lifetimes(
    recording: Recording, steps: NDArray[np.int32], starts: NDArray[np.int64], edges: NDArray[np.floating]
) -> list[Lifetime]:
    """For one core's `steps`, which start at `starts`, in the stretches between `edges`.

    A tensor is alive while its declaration is in scope. One that is in no scope, or is one of several placings
    of its declaration, is alive from its first use to its last.
    """
    bins, catalog = len(edges) - 1, recording.catalog
    bin_of = (edges.searchsorted(starts, side="right") - 1).astype(np.int32)
    uses, scopes = np.zeros((len(recording.tensors), bins), np.uint8), np.zeros(len(steps), np.int32)
    _survey(recording.new_machine(), steps, len(steps), bin_of, bins, uses, scopes)
    # Pipes overlap, so an instruction may start before an earlier one; scopes follow the latest start so far.
    reached = edges.searchsorted(np.maximum.accumulate(starts), side="right") - 1
    current = (reached.searchsorted(np.arange(bins), side="right") - 1).clip(min=0)
    in_scope = np.zeros((len(catalog.declarations), bins), np.bool_)
    for scope in np.unique(scopes[current]).tolist():
        declared = [link.declaration for link in catalog.chain(scope) if link.declaration is not None]
        in_scope[np.ix_(declared, scopes[current] == scope)] = True
    placings = Counter((tensor.declaration, tensor.copy) for tensor in recording.tensors)
    found = []
    for tensor in recording.tensors:
        used, alive = uses[tensor.id] > 0, in_scope[tensor.declaration]
        between_uses = np.logical_or.accumulate(used) & np.logical_or.accumulate(used[::-1])[::-1]
        if not alive.any():
            alive = between_uses
        elif placings[tensor.declaration, tensor.copy] > 1:
            alive = alive & between_uses
        if tensor.buffer not in (Buffer.GM, Buffer.REG) and (alive | used).any():
            found.append(Lifetime(tensor, alive | used, uses[tensor.id]))
    return found
