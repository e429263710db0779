"""The compiled part of an experiment. Rows stay as recorded, so a changed scalar load is noted but not followed."""

import numpy as np

from simulator.checks.sweep.model import Patch
from simulator.chip import Buffer
from simulator.dtypes import DType
from simulator.engine.decoding import decode, operand, row_values, run_start
from simulator.engine.execution import execute, locate, start_address
from simulator.engine.journal import toggle
from simulator.engine.machine import BUFFERS, Machine
from simulator.isa.definition import WRITE
from simulator.isa.moves import Load, Store
from simulator.isa.numbers import is_float, load_bits, size_of
from simulator.native.marks import export, native
from simulator.native.primitives import address_of, at, copy_bytes
from simulator.native.structs import Bytes, Ref, Struct, Table

LOADS, STORES, PROBED = 1, 2, 4  # the roles of a site
PROBE_BYTES = 16 << 20
SWAP = -1  # as a pattern: the bytes change places with those of `Rerun.spare`
_RECENT_LOADS = 16


class ChangedLoad(Struct):
    step: int
    recorded: int
    found: int
    stored: bool  # the scalar unit only carried it to another place


class Rerun(Struct):
    machine: Ref[Machine]
    roles: Bytes  # by site
    host_bytes: int  # the address of the end of what the host wrote, all in order
    patches: Table[Patch]
    patch_count: int
    lag: int  # 0: a patch is applied before its step; 1: after it
    loads: Table[ChangedLoad]
    load_count: int
    extremes: Table[Patch]  # results of PROBED sites that are not finite, or were held to the largest value
    extreme_count: int
    capacity: int  # of both
    spare: int  # the address of 2 PROBE_BYTES


@export
def rewind(rerun: Rerun) -> int:
    """Undoes the whole journal, keeping what the host wrote, and gives where that starts."""
    machine, kept = rerun.machine, rerun.host_bytes
    for back in range(machine.counts.writes):
        write = machine.writes[machine.counts.writes - 1 - back]
        if write.core < 0:
            kept -= write.length
            copy_bytes(kept, machine.memories[write.memory].pointer + write.start, write.length)
        toggle(machine, write, machine.memories[write.memory].pointer)
    return kept


@native
def _apply(rerun: Rerun, patch: Patch) -> None:
    machine, tensor = rerun.machine, rerun.machine.tensors[patch.tensor]
    if tensor.buffer == Buffer.GM:
        base, size = machine.memories[tensor.memory].pointer, machine.memories[tensor.memory].size
    else:
        base, size = (
            machine.local[machine.rows[patch.step].core * BUFFERS + tensor.buffer],
            machine.sizes[tensor.buffer],
        )
    for address in range(patch.start, min(patch.end, size)):
        byte, held = at(base + address, np.uint8), at(rerun.spare + address % PROBE_BYTES, np.uint8)
        if patch.pattern == SWAP:
            byte[0], held[0] = held[0], byte[0]
        else:
            byte[0] = patch.pattern >> 8 * (address & 1)


@native
def _note_load(rerun: Rerun, step: int) -> None:
    machine, load = rerun.machine, at(address_of(rerun.machine.words), Load)
    recorded = row_values(machine, step)[machine.sites[machine.rows[step].site].varying_count]
    if load.value != recorded and rerun.load_count < rerun.capacity:
        changed = rerun.loads[rerun.load_count]
        changed.step, changed.recorded, changed.found, changed.stored = step, recorded, load.value, False
        rerun.load_count += 1


@native
def _follow_store(rerun: Rerun) -> None:
    """A store of the very bits that a changed load once gave is a copy, so it carries the change."""
    store = at(address_of(rerun.machine.words), Store)
    spare_bits = 64 - 8 * size_of(store.dst.dtype)
    for back in range(min(rerun.load_count, _RECENT_LOADS)):
        changed = rerun.loads[rerun.load_count - 1 - back]
        if (changed.recorded ^ store.value) << spare_bits == 0:
            store.value, changed.stored = changed.found, True
            return


@native
def _note_extreme(rerun: Rerun, step: int, start: int, size: int, pattern: int) -> None:
    last = rerun.extremes[max(rerun.extreme_count - 1, 0)]
    if rerun.extreme_count and last.step == step and last.end == start and last.pattern == pattern:
        last.end += size
    elif rerun.extreme_count < rerun.capacity:
        patch = rerun.extremes[rerun.extreme_count]
        patch.step, patch.operand, patch.tensor, patch.pattern = step, 0, operand(rerun.machine, 0).tensor, pattern
        patch.start, patch.end = start, start + size
        rerun.extreme_count += 1


@native
def _probe(rerun: Rerun, step: int) -> None:
    """Executes a row, and lists its extreme results with half the largest value of their sign as the pattern."""
    machine, bench, target = rerun.machine, rerun.machine.bench, operand(rerun.machine, 0)
    low, span, size = machine.spans[0], machine.spans[1] - machine.spans[0], size_of(target.dtype)
    halves, free = target.dtype == DType.float16, target.pointer
    if halves and bench.saturates and span <= PROBE_BYTES:  # saturation shows only beside a run without it
        free = rerun.spare + PROBE_BYTES - low
        copy_bytes(rerun.spare, target.pointer + low, span)
        bench.saturates = False
        execute(machine)
        bench.saturates = True
        copy_bytes(free + low, target.pointer + low, span)
        copy_bytes(target.pointer + low, rerun.spare, span)
    execute(machine)
    exponent = 0x7C00 if halves else 0x7F80
    for index in range(bench.region_count):
        region = bench.regions[index]
        for run in range(region.count * region.outer_count if region.operand == 0 and region.access & WRITE else 0):
            for offset in range(run_start(region, run), run_start(region, run) + region.length - size + 1, size):
                high_bits = load_bits(free + offset + size - 2, 2)
                if high_bits & exponent == exponent:
                    pattern = high_bits & 0x8000 | (0x77FF if halves else 0x7EFF)
                    _note_extreme(rerun, step, start_address(machine, 0) + offset, size, pattern)


@export
def run_again(rerun: Rerun, steps: int, host_bytes: int) -> None:
    machine, next_write, next_patch = rerun.machine, 0, 0
    for step in range(steps + 1):
        while next_write < machine.counts.writes and machine.writes[next_write].order <= 2 * step:
            write = machine.writes[next_write]
            if write.core < 0:
                copy_bytes(machine.memories[write.memory].pointer + write.start, host_bytes, write.length)
                host_bytes += write.length
            next_write += 1
        while next_patch < rerun.patch_count and rerun.patches[next_patch].step + rerun.lag <= step:
            _apply(rerun, rerun.patches[next_patch])
            next_patch += 1
        if step == steps:
            return
        row = machine.rows[step]
        machine.core, role = row.core, rerun.roles[row.site]
        decode(machine, row.site, row_values(machine, step), False)
        if machine.bench.region_count == 0 or not locate(machine):
            continue
        if role & STORES:
            _follow_store(rerun)
        if role & PROBED and machine.bounced != 0 and is_float(operand(machine, 0).dtype):
            _probe(rerun, step)
        else:
            execute(machine)
        if role & LOADS:
            _note_load(rerun, step)
