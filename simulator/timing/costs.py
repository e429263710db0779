"""How long an instruction holds its pipe, and how much later it is complete."""

import math

from simulator.chip import Buffer, Pipe
from simulator.engine.decoding import buffer_of, route_of
from simulator.engine.machine import Machine
from simulator.isa.definition import Sync
from simulator.native.marks import native
from simulator.native.primitives import call
from simulator.timing.model import CALENDAR_SLOTS, Timing

_PERIOD = 64  # cycles in which the shared bandwidth is booked
_MAX_BYTES = 1 << 28  # more than any instruction that can be executed


@native
def _moved_bytes(machine: Machine) -> int:
    """What a move writes; out of L0C, where it may narrow, what it reads."""
    counted, total = 1 if buffer_of(machine, 1) == Buffer.L0C else 0, 0
    for index in range(machine.bench.region_count):
        region = machine.bench.regions[index]
        if region.operand == counted:
            total += region.length * region.count * region.outer_count
    return min(total, _MAX_BYTES)


@native
def uses_global_bandwidth(machine: Machine) -> bool:
    return machine.bench.op.pipe < 0 and Buffer.GM in (buffer_of(machine, 0), buffer_of(machine, 1))


@native
def _book(timing: Timing, start: int, size_bytes: int, rate: float) -> int:
    """Takes what the other cores have left of the shared bandwidth, up to `rate`, and gives the cycles needed."""
    now, left = start, float(size_bytes)
    while left > 0:
        period = now // _PERIOD
        slot, end = timing.calendar[period % CALENDAR_SLOTS], (period + 1) * _PERIOD
        if slot.period != period:
            slot.period, slot.used_bytes = period, 0
        taken = min(left, rate * (end - now), timing.costs.global_bytes_per_cycle * _PERIOD - slot.used_bytes)
        slot.used_bytes += taken
        left -= taken
        now = end if left > 0 else now + math.ceil(taken / rate)
    return now - start


@native
def busy_and_latency(timing: Timing, start: int) -> tuple[int, int]:
    machine, costs = timing.machine, timing.costs
    bench = machine.bench
    if bench.sync != Sync.NONE:
        return 1, 0
    if bench.op.pipe < 0:
        route, size_bytes = route_of(machine), _moved_bytes(machine)
        if route.pipe < 0:
            return 1, 0
        if uses_global_bandwidth(machine):
            cycles = _book(timing, start, size_bytes, route.bytes_per_cycle)
        else:
            cycles = math.ceil(size_bytes / route.bytes_per_cycle)
        return max(route.min_cycles, route.setup_cycles + cycles, 1), route.latency
    if bench.pipe == Pipe.S:
        return costs.scalar_global if buffer_of(machine, 0) == Buffer.GM else costs.scalar_local, 0
    cycles = call(bench.op.cost, bench.fields, bench) if bench.op.cost else 1
    if bench.pipe == Pipe.M:
        return costs.cube_setup + cycles, costs.cube_latency
    return max(costs.vector_min, cycles), costs.vector_latency
