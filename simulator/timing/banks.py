"""Conflicts between the operands of a vector instruction in UB. Those within one operand are in its own cost.

Consecutive blocks lie in consecutive bank groups. A group has one bank in each slab of `BANK_ROWS` rows.
"""

from simulator.engine.execution import start_address
from simulator.engine.machine import Machine
from simulator.isa.definition import ABSENT, BLOCK, Bench
from simulator.isa.lanes import Vector, bank_cycles, widest
from simulator.isa.numbers import size_of
from simulator.native.marks import native

BANK_ROWS = 128
_READ_WRITE_CYCLES = 2


@native
def _groups(bench: Bench, block: int, stride: int, count: int) -> int:
    """A bit for each group in which one of these blocks lies."""
    groups, first = bench.bank_groups, block % bench.bank_groups
    if stride == 1 and first + count <= groups:
        return ((1 << count) - 1) << first
    bits = 0
    for index in range(count):
        bits |= 1 << (first + index * stride) % groups
    return bits


@native
def _share_a_bank(bench: Bench, read: int, read_stride: int, written: int, written_stride: int) -> bool:
    """Of operands whose groups overlap. If they go through the banks in step, the write slips a repeat at no cost."""
    slab = bench.bank_groups * BANK_ROWS
    in_step = read_stride == written_stride and (read - written) % bench.bank_groups == 0
    return read // slab == written // slab and read_stride != 0 and not in_step


@native
def _repeat_cycles(machine: Machine, vector: Vector, repeat: int, writes_lanes: bool) -> int:
    bench, size, cycles = machine.bench, widest(vector), 1
    first = start_address(machine, 1) // BLOCK + repeat * vector.src0_rep
    first_groups = _groups(bench, first, vector.src0_blk, 8 * size_of(vector.src0.dtype) // size)
    second, second_groups = 0, 0
    if vector.src1.tensor != ABSENT:
        second = start_address(machine, 2) // BLOCK + repeat * vector.src1_rep
        second_groups = _groups(bench, second, vector.src1_blk, 8 * size_of(vector.src0.dtype) // size)
        if first_groups & second_groups and (first != second or vector.src0_blk != vector.src1_blk):
            cycles = bank_cycles(bench, vector.src0_blk) + bank_cycles(bench, vector.src1_blk)
    if writes_lanes and cycles < _READ_WRITE_CYCLES:
        written = start_address(machine, 0) // BLOCK + repeat * vector.dst_rep
        groups = _groups(bench, written, vector.dst_blk, 8 * size_of(vector.dst.dtype) // size)
        if groups & first_groups and _share_a_bank(bench, first, vector.src0_blk, written, vector.dst_blk):
            cycles = _READ_WRITE_CYCLES
        if groups & second_groups and _share_a_bank(bench, second, vector.src1_blk, written, vector.dst_blk):
            cycles = _READ_WRITE_CYCLES
    return cycles


@native
def conflict_cycles(machine: Machine, vector: Vector, writes_lanes: bool) -> int:
    """The least that all repeats take. The pattern recurs within `bank_groups` repeats, so those stand for the rest."""
    if vector.src0.tensor == ABSENT or vector.repeat == 0:
        return 0
    in_step = vector.src0_rep == vector.dst_rep and (vector.src1.tensor == ABSENT or vector.src1_rep == vector.dst_rep)
    period, total = 1 if in_step else min(vector.repeat, machine.bench.bank_groups), 0
    for repeat in range(period):
        total += _repeat_cycles(machine, vector, repeat, writes_lanes)
    return total * vector.repeat // period
