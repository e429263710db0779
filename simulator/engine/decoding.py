"""From a site and its varying words to an instruction with its regions and pipe."""

import numpy as np

from simulator.chip import Pipe
from simulator.engine.machine import BUFFERS, Machine, RouteEntry
from simulator.isa.definition import HEADER_BYTES, OPERAND_BYTES, Operand, Region, Sync, legal
from simulator.native.marks import export, native
from simulator.native.primitives import address_of, at, call, copy_bytes
from simulator.native.structs import Ints

_FAR = 1 << 48  # offsets are held to this, so that no sum of them can wrap back into memory


@native
def operand(machine: Machine, index: int) -> Operand:
    return at(address_of(machine.words) + HEADER_BYTES + index * OPERAND_BYTES, Operand)


@native
def buffer_of(machine: Machine, index: int) -> int:
    return machine.tensors[operand(machine, index).tensor].buffer


@native
def route_of(machine: Machine) -> RouteEntry:
    return machine.routes[buffer_of(machine, 1) * BUFFERS + buffer_of(machine, 0)]


@native
def run_start(region: Region, run: int) -> int:
    return region.start + run // region.count * region.outer_stride + run % region.count * region.stride


@native
def fill_words(machine: Machine, site: int, values: Ints, with_results: bool) -> None:
    entry, words = machine.sites[site], machine.words
    op = machine.ops[entry.op]
    machine.bench.op = op
    copy_bytes(address_of(words), address_of(machine.pool) + 8 * entry.template, 8 * op.words)
    positions = at(address_of(machine.pool) + 8 * (entry.template + op.words), np.int64)
    for index in range(entry.varying_count + (op.result_count if with_results else 0)):
        words[positions[index]] = values[index]


@native
def find_regions(machine: Machine) -> None:
    """Asks the instruction for its regions, and works out each operand's span."""
    bench, spans = machine.bench, machine.spans
    bench.region_count = 0
    call(bench.op.regions, bench.fields, bench)
    for index in range(bench.op.operand_count):
        spans[2 * index], spans[2 * index + 1] = _FAR << 8, -_FAR << 8
    for index in range(bench.region_count):
        region = bench.regions[index]
        inner, outer = (region.count - 1) * region.stride, (region.outer_count - 1) * region.outer_stride
        low, high = region.start + min(inner, 0) + min(outer, 0), region.start + max(inner, 0) + max(outer, 0)
        spans[2 * region.operand] = min(spans[2 * region.operand], low)
        spans[2 * region.operand + 1] = max(spans[2 * region.operand + 1], high + region.length)


@native
def is_touched(machine: Machine, index: int) -> bool:
    return machine.spans[2 * index] < machine.spans[2 * index + 1]


@native
def decode(machine: Machine, site: int, values: Ints, with_results: bool) -> None:
    fill_words(machine, site, values, with_results)
    bench, words = machine.bench, machine.words
    op = bench.op
    bench.illegal_word, bench.sync, bench.pipe = 0, Sync.NONE, op.pipe
    for index in range(op.limit_count):
        limit = op.limits[index]
        if not limit.low <= words[limit.word] <= limit.high:
            words[limit.word] = legal(bench, limit.word, words[limit.word], limit.low, limit.high)
    for index in range(op.operand_count):
        used = operand(machine, index)
        used.offset = max(-_FAR, min(used.offset, _FAR))
    find_regions(machine)
    if bench.pipe < 0:
        bench.pipe = Pipe.MTE2 if route_of(machine).pipe < 0 else route_of(machine).pipe


@native
def row_values(machine: Machine, step: int) -> Ints:
    return at(address_of(machine.values) + 8 * machine.rows[step].values, np.int64)


@export
def decode_step(machine: Machine, step: int) -> None:
    decode(machine, machine.rows[step].site, row_values(machine, step), True)
