"""Runs the rows in the order in which they complete, each on its sources as they were when it started."""

import numpy as np

from simulator.engine.decoding import decode, decode_step, row_values
from simulator.engine.execution import execute, locate, writes_global
from simulator.engine.journal import close_writes, open_writes
from simulator.engine.machine import Machine
from simulator.isa.definition import READ, WRITE
from simulator.native.marks import export, native
from simulator.native.primitives import address_of, at
from simulator.native.structs import Bytes, Int32s, Ints, Ref, Struct
from simulator.replay.patches import Patches, bytes_of, exchange

FINISHED, FULL, DIVERGED = 0, 1, 2


class TimedPass(Struct):
    """The machine's rows are in order of completion, and its `counts.rows` is how far the pass has come."""

    machine: Ref[Machine]
    row_count: int
    seen: Int32s  # by row: how many are complete when it starts
    starters: Int32s  # the rows, in order of start
    started: int
    read_bytes: Ints  # by row; 0 if it simply reads when it completes
    held_at: Ints  # by row: where in `held` its sources wait meanwhile
    held: Bytes
    spare: Bytes  # room for any row's sources
    patches: Ref[Patches]
    patch_capacity: int


@native
def _prepare(machine: Machine, row: int) -> bool:
    machine.core = machine.rows[row].core
    decode_step(machine, row)
    return locate(machine) and machine.bounced < 0


@export
def measure_reads(timed: TimedPass) -> None:
    for row in range(timed.row_count):
        if timed.seen[row] < row and _prepare(timed.machine, row):
            timed.read_bytes[row] = bytes_of(timed.machine, READ)


@native
def _is_stale(timed: TimedPass, row: int) -> bool:
    """Whether its sources have changed since it started. Leaves them, as they are now, in `spare`."""
    if timed.read_bytes[row] == 0:
        return False
    _prepare(timed.machine, row)
    exchange(timed.machine, READ, address_of(timed.spare), False)
    held, changes = at(address_of(timed.held) + timed.held_at[row], np.uint8), 0
    for index in range(timed.read_bytes[row]):
        changes += held[index] != timed.spare[index]
    return changes > 0


@native
def _execute_stale(timed: TimedPass, row: int) -> None:
    machine, patches = timed.machine, timed.patches
    result = address_of(patches.data) + patches.size
    exchange(machine, READ, address_of(timed.held) + timed.held_at[row], True)
    execute(machine)
    exchange(machine, WRITE, result, False)
    exchange(machine, READ, address_of(timed.spare), True)
    exchange(machine, WRITE, result, True)
    if not writes_global(machine) and bytes_of(machine, WRITE):
        patches.starts[row] = patches.size + 1
        patches.size += bytes_of(machine, WRITE)


@native
def _has_recorded_results(machine: Machine, row: int) -> bool:
    site, op, values = machine.sites[machine.rows[row].site], machine.bench.op, row_values(machine, row)
    for index in range(site.varying_count, site.varying_count + op.result_count):
        if machine.words[machine.pool[site.template + op.words + index]] != values[index]:
            return False
    return True


@export
def run_until(timed: TimedPass, end: int) -> int:
    """FULL: the patches need more room. DIVERGED: the next row gives the scalar unit other results than it recorded."""
    machine = timed.machine
    for row in range(machine.counts.rows, end):
        while timed.started < timed.row_count and timed.seen[timed.starters[timed.started]] <= row:
            starter = timed.starters[timed.started]
            timed.started += 1
            if timed.read_bytes[starter] and _prepare(machine, starter):
                exchange(machine, READ, address_of(timed.held) + timed.held_at[starter], False)
        stale = _is_stale(timed, row)
        if stale and timed.patches.size + bytes_of(machine, WRITE) > timed.patch_capacity:
            return FULL
        if not stale:
            machine.core = machine.rows[row].core
            decode(machine, machine.rows[row].site, row_values(machine, row), False)
        if locate(machine):
            journals = writes_global(machine)
            last_write = open_writes(machine) if journals else 0
            if stale:
                _execute_stale(timed, row)
            else:
                execute(machine)
            if journals:
                close_writes(machine, last_write)
            if not _has_recorded_results(machine, row):
                return DIVERGED
        machine.counts.rows = row + 1
    return FINISHED
