"""What steps move and which flags they use, as columns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from simulator.engine.decoding import decode_step, operand
from simulator.engine.machine import Machine
from simulator.isa.definition import ABSENT, READ, WRITE
from simulator.native.marks import export
from simulator.native.structs import Int32s, Ints

NAMED_OPERANDS = 3
_SYNC, _CHANNEL, _READ_BYTES, _WRITTEN_BYTES, _TENSORS = range(5)
_WIDTH = _TENSORS + NAMED_OPERANDS


@export
def _describe(machine: Machine, steps: Int32s, count: int, table: Ints) -> None:
    bench = machine.bench
    for position in range(count):
        decode_step(machine, steps[position])
        row = position * _WIDTH
        table[row + _SYNC], table[row + _CHANNEL] = bench.sync, bench.channel
        for index in range(bench.region_count):
            region = bench.regions[index]
            size_bytes = region.length * region.count * region.outer_count
            table[row + _READ_BYTES] += size_bytes if region.access & READ else 0
            table[row + _WRITTEN_BYTES] += size_bytes if region.access & WRITE else 0
        for index in range(NAMED_OPERANDS):
            table[row + _TENSORS + index] = operand(machine, index).tensor if index < bench.op.operand_count else ABSENT


@dataclass(frozen=True, eq=False)
class Columns:
    """An entry for each step asked about. `channel` means something only where `sync` is not NONE."""

    sync: NDArray[np.int64]
    channel: NDArray[np.int64]
    read_bytes: NDArray[np.int64]
    written_bytes: NDArray[np.int64]
    tensors: NDArray[np.int64]  # the ids of the first operands, the destination first, or ABSENT


def describe_steps(machine: Machine, steps: NDArray[np.int32]) -> Columns:
    table = np.zeros((len(steps), _WIDTH), np.int64)
    _describe(machine, steps, len(steps), table)
    return Columns(
        table[:, _SYNC], table[:, _CHANNEL], table[:, _READ_BYTES], table[:, _WRITTEN_BYTES], table[:, _TENSORS:]
    )
