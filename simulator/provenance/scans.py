"""The compiled searches through a run's rows and its journal."""

import numpy as np

from simulator.chip import Buffer
from simulator.engine.decoding import buffer_of, decode_step, operand
from simulator.engine.execution import start_address
from simulator.engine.machine import Machine, Write
from simulator.isa.definition import WRITE, Region
from simulator.native.marks import export, native
from simulator.native.primitives import address_of, at
from simulator.native.structs import Bytes, Int32s, Ints, Ref, Struct, Table

CHUNK_ROWS = 256
SUMMARY_WORDS = 64  # for each chunk of a core's rows, a bit for each granule of local memory that they write
MAX_CELL_BYTES = 8


class Query(Struct):
    """Cells of one memory, in order of address, whose last writers are wanted."""

    firsts: Ints
    ends: Ints
    found: Ints  # -1 until one is
    count: int
    left: int


class CoreRows(Struct):
    machine: Ref[Machine]
    steps: Int32s
    count: int
    summaries: Ints
    summarised: Bytes  # by chunk: they are made as searches pass
    bases: Ints  # by buffer: where it starts if all are laid end to end
    shift: int  # a granule is 2 ** shift bytes


@native
def _meets(first: int, end: int, start: int, length: int, count: int, stride: int) -> bool:
    """Whether any of `count` runs holds a byte from `first` up to `end`."""
    if stride < 0:
        start, stride = start + (count - 1) * stride, -stride
    run = min((end - 1 - start) // max(stride, 1), count - 1)
    return run >= 0 and start + run * stride + length > first


@native
def _settle(query: Query, writer: int, start: int, length: int, count: int, stride: int) -> None:
    """Gives this writer to the cells that its runs meet, unless they have a later one."""
    reach = (count - 1) * stride
    low, high = start + min(reach, 0), start + max(reach, 0) + length
    index, above = 0, query.count
    while index < above:
        middle = (index + above) >> 1
        index, above = (middle + 1, above) if query.firsts[middle] + MAX_CELL_BYTES <= low else (index, middle)
    while index < query.count and query.firsts[index] < high:
        if query.found[index] < 0 and _meets(query.firsts[index], query.ends[index], start, length, count, stride):
            query.found[index] = writer
            query.left -= 1
        index += 1


@native
def _load(machine: Machine, step: int) -> int:
    """Decodes a step, and gives its number of regions: none if it could not be executed."""
    decode_step(machine, step)
    return 0 if machine.counts.halted and step == machine.counts.rows - 1 else machine.bench.region_count


@native
def _group_start(machine: Machine, region: Region, group: int) -> int:
    return start_address(machine, region.operand) + region.start + group * region.outer_stride


@native
def _granule(rows: CoreRows, buffer: int, address: int) -> int:
    return max(0, min((rows.bases[buffer] + address) >> rows.shift, 64 * SUMMARY_WORDS - 1))


@native
def _bits_between(low: int, high: int, word: int) -> int:
    """One word of a summary in which the granules from `low` to `high` are set."""
    return (-1 << max(low - 64 * word, 0)) & ~(-2 << min(high - 64 * word, 63))


@native
def _summary(rows: CoreRows, chunk: int) -> Ints:
    machine, words = rows.machine, at(address_of(rows.summaries) + 8 * SUMMARY_WORDS * chunk, np.int64)
    if rows.summarised[chunk]:
        return words
    rows.summarised[chunk] = 1
    for position in range(chunk * CHUNK_ROWS, min((chunk + 1) * CHUNK_ROWS, rows.count)):
        for index in range(_load(machine, rows.steps[position])):
            region = machine.bench.regions[index]
            buffer = buffer_of(machine, region.operand)
            if region.access & WRITE and buffer != Buffer.GM:
                start = start_address(machine, region.operand)
                low = _granule(rows, buffer, start + machine.spans[2 * region.operand])
                high = _granule(rows, buffer, start + machine.spans[2 * region.operand + 1] - 1)
                for word in range(low >> 6, (high >> 6) + 1):
                    words[word] |= _bits_between(low, high, word)
    return words


@export
def find_local_writers(rows: CoreRows, query: Query, buffer: int, end: int) -> None:
    """Among the first `end` of a core's rows. What it finds are steps."""
    machine = rows.machine
    low, high = (
        _granule(rows, buffer, query.firsts[0]),
        _granule(rows, buffer, query.ends[query.count - 1] + MAX_CELL_BYTES),
    )
    while end > 0 and query.left:
        chunk = (end - 1) // CHUNK_ROWS
        words, written = _summary(rows, chunk), 0
        for word in range(low >> 6, (high >> 6) + 1):
            written |= words[word] & _bits_between(low, high, word)
        while written and end > chunk * CHUNK_ROWS and query.left:
            end -= 1
            for index in range(_load(machine, rows.steps[end])):
                region = machine.bench.regions[index]
                if region.access & WRITE and buffer_of(machine, region.operand) == buffer:
                    for group in range(region.outer_count):
                        start = _group_start(machine, region, group)
                        _settle(query, rows.steps[end], start, region.length, region.count, region.stride)
        end = chunk * CHUNK_ROWS


@export
def find_global_writers(writes: Table[Write], query: Query, end: int) -> None:
    """Among the first `end` writes to an allocation. What it finds are positions among those."""
    while end > 0 and query.left:
        end -= 1
        write = writes[end]
        _settle(query, end, write.start, write.length, write.count, write.stride)


class Watch(Struct):
    """Bytes of one memory, and how the rows use them."""

    buffer: int
    memory: int
    first: int
    end: int
    until_written: bool
    accesses: Bytes  # for each row searched: READ, WRITE, both or neither


@export
def mark_accesses(machine: Machine, watch: Watch, steps: Int32s, count: int) -> None:
    for position in range(count):
        for index in range(_load(machine, steps[position])):
            region = machine.bench.regions[index]
            tensor = machine.tensors[operand(machine, region.operand).tensor]
            if tensor.buffer == watch.buffer and tensor.memory == watch.memory:
                for group in range(region.outer_count):
                    start = _group_start(machine, region, group)
                    if _meets(watch.first, watch.end, start, region.length, region.count, region.stride):
                        watch.accesses[position] |= region.access
        if watch.until_written and watch.accesses[position] & WRITE:
            return
