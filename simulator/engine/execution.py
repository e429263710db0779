"""Runs a decoded instruction, never touching a byte of the host that is not the chip's."""

from simulator.chip import Buffer
from simulator.engine.decoding import buffer_of, is_touched, operand, route_of
from simulator.engine.garbage import fill_garbage
from simulator.engine.machine import BOUNCE_BYTES, BUFFERS, Machine
from simulator.isa.definition import ABSENT, READ
from simulator.native.marks import native
from simulator.native.primitives import address_of, call, copy_bytes


@native
def is_at_home(machine: Machine, index: int) -> bool:
    return machine.bench.op.homes[index] >> buffer_of(machine, index) & 1 == 1


@native
def lacks_route(machine: Machine) -> bool:
    return machine.bench.op.pipe < 0 and route_of(machine).pipe < 0


@native
def start_address(machine: Machine, index: int) -> int:
    """Where an operand starts in its buffer or allocation."""
    used = operand(machine, index)
    return machine.tensors[used.tensor].address + used.offset


@native
def locate(machine: Machine) -> bool:
    """Gives each operand its pointer. False if the instruction cannot be executed."""
    machine.bounced = -1
    for index in range(machine.bench.op.operand_count):
        used = operand(machine, index)
        if used.tensor == ABSENT:
            continue
        if not is_at_home(machine, index):
            return False
        tensor, address = machine.tensors[used.tensor], start_address(machine, index)
        if tensor.buffer == Buffer.GM:
            base, size = machine.memories[tensor.memory].pointer, machine.memories[tensor.memory].size
        else:
            base, size = machine.local[machine.core * BUFFERS + tensor.buffer], machine.sizes[tensor.buffer]
        used.pointer, used.room = base + address, size - address if address >= 0 else 0
        low, high = machine.spans[2 * index], machine.spans[2 * index + 1]
        if low < high and (address + low < 0 or address + high > size):
            if tensor.buffer != Buffer.GM or high - low > BOUNCE_BYTES:
                return False
            used.pointer, machine.bounced = address_of(machine.bounce) - low, index
    return not lacks_route(machine)


@native
def _exchange(machine: Machine, inward: bool) -> None:
    """Copies between the bounce buffer and the part of the allocation that it stands for."""
    index = machine.bounced
    memory = machine.memories[machine.tensors[operand(machine, index).tensor].memory]
    low = start_address(machine, index) + machine.spans[2 * index]
    high = start_address(machine, index) + machine.spans[2 * index + 1]
    if inward:
        fill_garbage(address_of(machine.bounce), high - low, machine.seed + 1, low)
    first, end = max(low, 0), min(high, memory.size)
    if first < end:
        real, stand_in = memory.pointer + first, address_of(machine.bounce) + first - low
        copy_bytes(stand_in if inward else real, real if inward else stand_in, end - first)


@native
def execute(machine: Machine) -> None:
    """Outside a global allocation, reads get garbage and writes are lost."""
    bench = machine.bench
    if bench.op.execute == 0 or bench.region_count == 0:
        return
    if machine.bounced >= 0:
        _exchange(machine, True)
    call(bench.op.execute, bench.fields, bench)
    if machine.bounced == 0:
        _exchange(machine, False)


@native
def writes_global(machine: Machine) -> bool:
    if machine.bench.op.operand_count == 0 or not is_touched(machine, 0) or buffer_of(machine, 0) != Buffer.GM:
        return False
    return machine.bench.regions[0].access != READ
