"""Replay's inner loops."""

import numpy as np

from simulator.chip import Buffer
from simulator.engine.decoding import buffer_of, decode, find_regions, is_touched, operand, row_values, run_start
from simulator.engine.execution import execute, locate, start_address
from simulator.engine.journal import toggle
from simulator.engine.machine import BUFFERS, Machine, Memory, Write
from simulator.isa.definition import WRITE
from simulator.isa.numbers import is_float, load_bits, load_float, size_of, store_bits, store_float
from simulator.native.marks import export, native
from simulator.native.primitives import address_of, at, copy_bytes, fill_bytes
from simulator.native.structs import Bytes, Int16s, Int32s, Ints
from simulator.replay.patches import Patches, apply_patch, is_patched

_ROW_WORK = 1000  # what a row costs to replay, beyond its bytes, in bytes
SHARED, MIXED = 1, 2


@export
def choose_writes(machine: Machine, memory: Memory, wanted: Bytes) -> None:
    for index in range(memory.write_count):
        if memory.applied[index] != wanted[index]:
            toggle(machine, memory.writes[index], memory.pointer)
            memory.applied[index] = wanted[index]
    memory.cursor = -1


@export
def wind(machine: Machine, memory: Memory, step: int) -> None:
    """Makes an allocation hold exactly the writes before a step."""
    if memory.cursor < 0:
        memory.cursor = 0
        for index in range(memory.write_count):
            wanted = memory.writes[index].order <= 2 * step
            if memory.applied[index] != wanted:
                toggle(machine, memory.writes[index], memory.pointer)
                memory.applied[index] = wanted
            memory.cursor += wanted
    while memory.cursor < memory.write_count and memory.writes[memory.cursor].order <= 2 * step:
        toggle(machine, memory.writes[memory.cursor], memory.pointer)
        memory.applied[memory.cursor] = 1
        memory.cursor += 1
    while memory.cursor > 0 and memory.writes[memory.cursor - 1].order > 2 * step:
        memory.cursor -= 1
        toggle(machine, memory.writes[memory.cursor], memory.pointer)
        memory.applied[memory.cursor] = 0


@native
def _mark_written(machine: Machine) -> int:
    """Each local buffer is followed by a byte for each of its bytes, 1 once written. Gives the work done."""
    work = 0
    for index in range(machine.bench.region_count):
        region = machine.bench.regions[index]
        work += region.length * region.count * region.outer_count
        if region.access & WRITE:
            buffer, address = buffer_of(machine, region.operand), start_address(machine, region.operand)
            size = machine.sizes[buffer]
            marks = machine.local[machine.core * BUFFERS + buffer] + size
            for run in range(region.count * region.outer_count):
                start = address + run_start(region, run)
                first, end = max(start, 0), min(start + region.length, size)
                if first < end:
                    fill_bytes(marks + first, 1, end - first)
    return work


@export
def replay(machine: Machine, patches: Patches, steps: Int32s, first: int, end: int, work: Ints) -> int:
    """Runs `steps[first:end]` of `machine.core` until `work[0]` is spent, and gives the position reached."""
    bench = machine.bench
    for position in range(first, end):
        if work[0] <= 0:
            return position
        step = steps[position]
        work[0] -= _ROW_WORK
        decode(machine, machine.rows[step].site, row_values(machine, step), is_patched(patches, step))
        if bench.region_count == 0 or buffer_of(machine, 0) == Buffer.GM:
            continue
        if machine.counts.halted and step == machine.counts.rows - 1:
            continue
        for index in range(1, bench.op.operand_count):
            if is_touched(machine, index) and buffer_of(machine, index) == Buffer.GM:
                wind(machine, machine.memories[machine.tensors[operand(machine, index).tensor].memory], step)
        if locate(machine):
            if is_patched(patches, step):
                apply_patch(machine, patches, step)
            else:
                execute(machine)
            if bench.op.result_count:
                find_regions(machine)
            work[0] -= _mark_written(machine)
    return end


@export
def classify_writes(memory: Memory, owners: Int16s, fresh: Bytes) -> int:
    """Notes which writes meet only unwritten bytes. Gives SHARED if two cores write one byte, and MIXED if a write
    meets both written and unwritten bytes. `owners` is zeros, one for each byte."""
    found = 0
    for index in range(memory.write_count):
        write = memory.writes[index]
        owner, length, unwritten, foreign = write.core + 2, write.length, 0, 0
        for run in range(write.count):
            before = at(address_of(owners) + 2 * (write.start + run * write.stride), np.int16)
            for byte in range(length):
                unwritten += before[byte] == 0
                foreign += (before[byte] > 1) & (before[byte] != owner)
                before[byte] = owner
        fresh[index] = unwritten > 0
        found |= SHARED if foreign and write.core >= 0 else 0
        found |= MIXED if 0 < unwritten < write.count * length else 0
    return found


@export
def paint_writes(memory: Memory, chosen: Bytes, marks: int, value: int) -> None:
    for index in range(memory.write_count):
        if chosen[index]:
            write = memory.writes[index]
            for run in range(write.count):
                fill_bytes(marks + write.start + run * write.stride, value, write.length)


@native
def _add_image(write: Write, target: int, source: int, sign: int) -> None:
    dtype, size = write.sum_dtype, size_of(write.sum_dtype)
    for run in range(write.count):
        for element in range(write.length // size):
            offset = write.start + run * write.stride + element * size
            if is_float(dtype):
                total = load_float(target + offset, dtype) + sign * load_float(source + offset, dtype)
                store_float(target + offset, dtype, total, False)
            else:
                total_bits = load_bits(target + offset, size) + sign * load_bits(source + offset, size)
                store_bits(target + offset, size, total_bits)


@export
def rebuild_shared(machine: Machine, memory: Memory, wanted: Bytes, image: int) -> None:
    """An image with only the wanted writes, where cores overlap. Deltas cannot be skipped there, so the allocation
    runs through all of them, and each wanted one hands over its new bytes, or for an atomic its change."""
    wind(machine, memory, -1)
    copy_bytes(image, memory.pointer, memory.size)
    skipped = False
    for index in range(memory.write_count):
        write = memory.writes[index]
        sums = wanted[index] and write.sum_dtype and skipped
        if sums:
            _add_image(write, image, memory.pointer, -1)
        toggle(machine, write, memory.pointer)
        memory.applied[index], memory.cursor = 1, index + 1
        if sums:
            _add_image(write, image, memory.pointer, 1)
        elif wanted[index]:
            for run in range(write.count):
                offset = write.start + run * write.stride
                copy_bytes(image + offset, memory.pointer + offset, write.length)
        else:
            skipped = True
