"""Notes what is unsafe about a decoded instruction. `checks` puts it into words."""

from simulator.chip import Buffer, Pipe
from simulator.engine.decoding import buffer_of, is_touched, operand
from simulator.engine.execution import is_at_home, lacks_route, start_address
from simulator.engine.extremes import made_extreme
from simulator.engine.machine import Machine, Problem
from simulator.isa.definition import ABSENT, BLOCK, FRACTAL, MAX_OPERANDS, ceil_div
from simulator.isa.numbers import size_of
from simulator.native.marks import native

MAX_NEW_FAULTS = 3 * MAX_OPERANDS + 3  # from one instruction


@native
def _note(machine: Machine, site: int, problem: int, subject: int, value: int, low: int, high: int) -> None:
    entry, counts = machine.sites[site], machine.counts
    link = entry.last_fault
    while link:
        fault = machine.faults[link - 1]
        if fault.problem == problem and fault.subject == subject:
            fault.count += 1
            return
        link = fault.previous
    fault = machine.faults[counts.faults]
    fault.problem, fault.subject, fault.step, fault.count = problem, subject, counts.rows, 1
    fault.value, fault.low, fault.high, fault.previous = value, low, high, entry.last_fault
    counts.faults += 1
    entry.last_fault = counts.faults


@native
def _alignment(machine: Machine, index: int, buffer: int) -> int:
    if buffer in (Buffer.GM, Buffer.REG):
        return 1
    asked = machine.bench.op.alignments[index]
    if asked:
        return asked if asked > 0 else -asked * size_of(operand(machine, index).dtype)
    return FRACTAL if buffer in (Buffer.L0A, Buffer.L0B) else BLOCK if buffer in (Buffer.UB, Buffer.L1) else 2 * BLOCK


@native
def _check_operand(machine: Machine, site: int, index: int) -> None:
    used, address = operand(machine, index), start_address(machine, index)
    tensor = machine.tensors[used.tensor]
    low, high = used.offset + machine.spans[2 * index], used.offset + machine.spans[2 * index + 1]
    if tensor.buffer == Buffer.GM:
        if low < 0 or high > tensor.size:
            slight = low >= 0 and high - tensor.size < BLOCK
            _note(machine, site, Problem.OVERSHOOT if slight else Problem.OUT_OF_BOUNDS, index, 0, low, high)
        return
    # A local tensor owns the rest of its last block.
    if low < 0 or high > ceil_div(tensor.size, BLOCK) * BLOCK or tensor.address + high > machine.sizes[tensor.buffer]:
        _note(machine, site, Problem.OUT_OF_BOUNDS, index, 0, low, high)
    alignment = _alignment(machine, index, tensor.buffer)
    if address & (alignment - 1):
        _note(machine, site, Problem.MISALIGNED, index, address, 0, alignment)
    reached = min(tensor.address + high, machine.sizes[tensor.buffer])
    machine.extents[tensor.buffer] = max(machine.extents[tensor.buffer], reached)


@native
def note_faults(machine: Machine, site: int, executed: bool) -> None:
    bench, at_home = machine.bench, True
    if executed and made_extreme(machine):
        _note(machine, site, Problem.EXTREME, 0, 0, 0, 0)
    if bench.illegal_word:
        word, value = bench.illegal_word, bench.illegal_value
        _note(machine, site, Problem.OUT_OF_RANGE, word, value, bench.illegal_low, bench.illegal_high)
    for index in range(bench.op.operand_count):
        if operand(machine, index).tensor == ABSENT:
            continue
        if not is_at_home(machine, index):
            at_home = False
            _note(machine, site, Problem.WRONG_BUFFER, index, 0, 0, 0)
        elif is_touched(machine, index):
            _check_operand(machine, site, index)
        elif bench.op.pipe == Pipe.V and start_address(machine, index) >= machine.sizes[buffer_of(machine, index)]:
            offset = operand(machine, index).offset  # the chip faults on this, though no lane is enabled
            _note(machine, site, Problem.OUT_OF_BOUNDS, index, 0, offset, offset)
    if at_home and lacks_route(machine):
        _note(machine, site, Problem.NO_ROUTE, 0, 0, 0, 0)
