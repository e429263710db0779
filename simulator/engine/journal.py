"""The journal of writes to global memory."""

import numpy as np

from simulator.engine.decoding import operand, run_start
from simulator.engine.execution import start_address
from simulator.engine.machine import Machine, Write
from simulator.isa.definition import UPDATE
from simulator.native.marks import export, native
from simulator.native.primitives import address_of, at, copy_bytes


@export
def toggle(machine: Machine, write: Write, image: int) -> None:
    """Applies a write to an image of its allocation, or undoes it."""
    length = write.length
    for run in range(write.count):
        target = at(image + write.start + run * write.stride, np.uint8)
        deltas = at(address_of(machine.deltas) + write.deltas + run * length, np.uint8)
        for index in range(length):
            target[index] ^= deltas[index]


@native
def want_journal_room(machine: Machine) -> None:
    """Adds to `wanted` what the current instruction's writes need."""
    for index in range(machine.bench.region_count):
        region = machine.bench.regions[index]
        if region.operand == 0:
            machine.wanted.writes += region.outer_count * (region.count if machine.bounced == 0 else 1)
            machine.wanted.deltas += region.outer_count * region.count * region.length


@native
def _keep_old(machine: Machine, slot: int, start: int, length: int, count: int, stride: int, combines: bool) -> None:
    write, counts, used = machine.writes[slot], machine.counts, operand(machine, 0)
    write.order, write.core, write.memory = 2 * counts.rows + 1, machine.core, machine.tensors[used.tensor].memory
    write.sum_dtype = used.dtype if combines else 0
    write.start, write.length, write.count, write.stride, write.deltas = start, length, count, stride, counts.deltas
    source = machine.memories[write.memory].pointer + start
    for run in range(count):
        copy_bytes(address_of(machine.deltas) + write.deltas + run * length, source + run * stride, length)
    counts.deltas += count * length


@native
def open_writes(machine: Machine) -> int:
    """Saves the bytes that the current instruction is about to change, and gives the end of their entries."""
    slot, address = machine.counts.writes, start_address(machine, 0)
    size = machine.memories[machine.tensors[operand(machine, 0).tensor].memory].size
    for index in range(machine.bench.region_count):
        region = machine.bench.regions[index]
        if region.operand != 0:
            continue
        count = 1 if machine.bounced == 0 else region.count
        for group in range(region.outer_count * region.count // count):
            start = address + run_start(region, group * count)
            first, end = max(start, 0), min(start + region.length, size)
            if first < end:
                _keep_old(machine, slot, first, end - first, count, region.stride, region.access == UPDATE)
                slot += 1
    return slot


@native
def close_writes(machine: Machine, end: int) -> None:
    """Turns the saved bytes into deltas. Putting them back on the way makes runs that overlap count once."""
    for slot in range(machine.counts.writes, end):
        write = machine.writes[slot]
        length = write.length
        for run in range(write.count):
            image = at(machine.memories[write.memory].pointer + write.start + run * write.stride, np.uint8)
            saved = at(address_of(machine.deltas) + write.deltas + run * length, np.uint8)
            for index in range(length):
                old = saved[index]
                saved[index], image[index] = old ^ image[index], old
    for slot in range(machine.counts.writes, end):
        toggle(machine, machine.writes[slot], machine.memories[machine.writes[slot].memory].pointer)
    machine.counts.writes = end
