"""A pass with a model of each core's scalar cache, which nothing keeps in step with global memory.

The model is smaller than the chip's cache and has one place for each line, so it forgets a line sooner, not later.
"""

from enum import IntEnum

from simulator.checks.sweep.model import CACHE_LINE
from simulator.chip import Buffer
from simulator.engine.decoding import decode_step, operand
from simulator.engine.execution import start_address
from simulator.engine.machine import Machine, Write
from simulator.isa.definition import ABSENT
from simulator.isa.numbers import size_of
from simulator.isa.scalar_cache import Flush
from simulator.native.marks import export, native
from simulator.native.primitives import address_of, at
from simulator.native.structs import Bytes, Ints, Ref, Struct, Table

PLACES = 256


class Role(IntEnum):
    NONE = 0
    LOADS = 1
    STORES = 2
    FLUSHES = 3


class Line(Struct):
    number: int  # 1 + its position among the lines of all allocations; 0 in an empty place
    context: int
    address: int  # in its allocation
    fetched: int  # the step
    stored: int  # the latest step that did, or -1
    outdated: int  # a bit for each byte that has changed in global memory
    writer: int  # the latest step that changed any


class Staleness(Struct):
    """For one site: how often it used an outdated line, and the first time."""

    count: int
    step: int
    fetched: int
    writer: int
    address: int
    outdated: int
    is_flushed: bool  # a store's line is written back by a call, and not just when the kernel ends


class Caches(Struct):
    machine: Ref[Machine]
    roles: Bytes  # by site
    first_lines: Ints  # by allocation, and one more
    was_fetched: Bytes  # by line
    lines: Table[Line]  # by core * PLACES + place
    cores: int
    last_steps: Ints  # by context, whose lines are gone from then on
    found: Table[Staleness]  # by site


@native
def _note(caches: Caches, step: int, line: Line, outdated: int, is_flushed: bool) -> None:
    found = caches.found[caches.machine.rows[step].site]
    if found.count == 0:
        found.step, found.fetched, found.writer, found.is_flushed = step, line.fetched, line.writer, is_flushed
        found.address, found.outdated = line.address, outdated
    found.count += 1


@native
def _write_back(caches: Caches, line: Line, is_flushed: bool) -> None:
    if line.number and line.stored >= 0 and line.outdated:
        _note(caches, line.stored, line, line.outdated, is_flushed)
    line.number = 0


@native
def _line_number(caches: Caches, memory: int, address: int) -> int:
    """0 if it lies outside what is watched."""
    position = caches.first_lines[memory] + address // CACHE_LINE
    return position + 1 if address >= 0 and position < caches.first_lines[memory + 1] else 0


@native
def _access(caches: Caches, step: int, role: int) -> None:
    machine, row = caches.machine, caches.machine.rows[step]
    if role == Role.FLUSHES and at(address_of(machine.words), Flush).entire:
        for place in range(PLACES):
            _write_back(caches, caches.lines[row.core * PLACES + place], True)
        return
    used = operand(machine, 0)
    if used.tensor == ABSENT or machine.tensors[used.tensor].buffer != Buffer.GM:
        return
    address = start_address(machine, 0)
    number = _line_number(caches, machine.tensors[used.tensor].memory, address)
    if number == 0:
        return
    line = caches.lines[row.core * PLACES + number % PLACES]
    if line.context != row.context:
        _write_back(caches, line, False)
    if role == Role.FLUSHES:
        if line.number == number:
            _write_back(caches, line, True)
        return
    if line.number != number:
        line.number, line.context, line.address = number, row.context, address & -CACHE_LINE
        line.fetched, line.stored, line.outdated = step, -1, 0
        caches.was_fetched[number] = 1
    touched = ((1 << size_of(used.dtype)) - 1) << address % CACHE_LINE
    if role == Role.STORES:
        line.stored, line.outdated = step, line.outdated & ~touched
    elif line.outdated & touched:
        _note(caches, step, line, line.outdated & touched, False)


@native
def _outdate(caches: Caches, write: Write, number: int, changed: int) -> None:
    machine, step = caches.machine, write.order // 2
    is_cached = caches.roles[machine.rows[step].site] == Role.STORES
    for core in range(caches.cores):
        line = caches.lines[core * PLACES + number % PLACES]
        if line.number != number or caches.last_steps[line.context] < step:
            continue
        # Two cores that store to one line have another finding.
        if not is_cached or (core != write.core and line.stored < 0):
            line.outdated, line.writer = line.outdated | changed, step


@native
def _follow_write(caches: Caches, write: Write) -> None:
    for run in range(write.count):
        start, deltas = write.start + run * write.stride, write.deltas + run * write.length
        for address in range(start & -CACHE_LINE, start + write.length, CACHE_LINE):
            number, changed = _line_number(caches, write.memory, address), 0
            if not caches.was_fetched[number]:
                continue
            for byte in range(max(start, address), min(start + write.length, address + CACHE_LINE)):
                if caches.machine.deltas[deltas + byte - start]:
                    changed |= 1 << byte - address
            if changed:
                _outdate(caches, write, number, changed)


@export
def follow_caches(caches: Caches, steps: int) -> None:
    machine, next_write = caches.machine, 0
    for step in range(steps):
        caches.last_steps[machine.rows[step].context] = step
    for step in range(steps):
        role = caches.roles[machine.rows[step].site]
        if role != Role.NONE:
            decode_step(machine, step)
            _access(caches, step, role)
        while next_write < machine.counts.writes and machine.writes[next_write].order <= 2 * step + 1:
            if machine.writes[next_write].core >= 0:
                _follow_write(caches, machine.writes[next_write])
            next_write += 1
    for place in range(caches.cores * PLACES):
        _write_back(caches, caches.lines[place], False)
