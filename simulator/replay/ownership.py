"""Which core reads, and which writes, each element of global memory in a launch."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from simulator.chip import Buffer
from simulator.engine.decoding import decode, operand, row_values, run_start
from simulator.engine.machine import Machine
from simulator.isa.definition import READ, WRITE
from simulator.native.marks import export, native
from simulator.native.primitives import at
from simulator.native.structs import Bytes, Struct, Table, raw_address
from simulator.recording.recording import Recording
from simulator.recording.records import Tensor

UNTOUCHED, CONTESTED = 0, 255  # any other mark is one more than a core's index


class _Claims(Struct):
    readers: int
    writers: int
    element_bytes: int
    count: int


@native
def _claim(marks: Bytes, first: int, end: int, mark: int) -> None:
    for element in range(first, end):
        marks[element] = mark if marks[element] == UNTOUCHED or marks[element] == mark else CONTESTED


@export
def _mark_owners(machine: Machine, first_step: int, end_step: int, claims_of_memory: Table[_Claims]) -> None:
    bench = machine.bench
    for step in range(first_step, end_step):
        decode(machine, machine.rows[step].site, row_values(machine, step), True)
        mark = machine.rows[step].core % (CONTESTED - 1) + 1
        for index in range(bench.region_count):
            region = bench.regions[index]
            used = operand(machine, region.operand)
            tensor = machine.tensors[used.tensor]
            if tensor.buffer != Buffer.GM or claims_of_memory[tensor.memory].count == 0:
                continue
            claims = claims_of_memory[tensor.memory]
            for run in range(region.count * region.outer_count):
                start = tensor.address + used.offset + run_start(region, run)
                first = max(start, 0) // claims.element_bytes
                end = min((start + region.length - 1) // claims.element_bytes + 1, claims.count)
                if region.access & READ:
                    _claim(at(claims.readers, np.uint8), first, end, mark)
                if region.access & WRITE:
                    _claim(at(claims.writers, np.uint8), first, end, mark)


@dataclass(frozen=True, eq=False)
class Owners:
    """A mark for each element of the tensor, in storage order."""

    tensor: Tensor
    readers: NDArray[np.uint8]
    writers: NDArray[np.uint8]


def launch_owners(recording: Recording, launch: int) -> list[Owners]:
    """Of the launch's arguments, and then of any other allocation that it touches."""
    launches = recording.catalog.launches
    arguments = [
        recording.tensors[tensor] for tensor in dict.fromkeys(launches[launch].inputs + launches[launch].outputs)
    ]
    others = sorted((tensor for tensor in recording.tensors if tensor.buffer is Buffer.GM), key=lambda t: -t.size_bytes)
    by_memory: dict[int, list[Tensor]] = {}
    for tensor in arguments:
        by_memory.setdefault(tensor.memory, []).append(tensor)
    for tensor in others:
        by_memory.setdefault(tensor.memory, [tensor])
    claims, found = _Claims.new_table(len(recording.catalog.allocations)), []
    for memory, tensors in by_memory.items():
        size = min(tensor.dtype.size for tensor in tensors)
        count = -(-max(tensor.address + tensor.size_bytes for tensor in tensors) // size)
        readers, writers = np.zeros(count, np.uint8), np.zeros(count, np.uint8)
        claims[memory] = (raw_address(readers), raw_address(writers), size, count)
        for tensor in tensors:
            stride, first = tensor.dtype.size // size, tensor.address // size
            part = slice(first, first + tensor.size_bytes // tensor.dtype.size * stride, stride)
            found.append(Owners(tensor, readers[part], writers[part]))
    end_step = launches[launch + 1].first_step if launch + 1 < len(launches) else recording.steps
    _mark_owners(recording.new_machine(), launches[launch].first_step, end_step, claims)
    return [each for each in found if each.tensor in arguments or each.readers.any() or each.writers.any()]
