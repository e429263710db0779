"""Global memory: what L2 holds, and the two bandwidths that cores share."""

import math

from simulator.engine.decoding import operand, run_start
from simulator.engine.execution import start_address
from simulator.native.marks import native
from simulator.native.structs import Table
from simulator.timing.model import CALENDAR_SLOTS, Cache, CalendarSlot, CoreClock, Timing, Traffic

PERIOD = 64  # cycles in which a shared bandwidth is booked


@native
def _touch_line(cache: Cache, traffic: Traffic, line: int, writes: bool) -> None:
    arrival = cache.arrivals[line]
    if arrival == 0 or cache.admitted - arrival >= cache.capacity:
        cache.admitted += 1
        arrival = cache.arrivals[line] = cache.admitted
        slot = arrival % cache.capacity
        traffic.memory_bytes += (int(cache.dirty[slot]) + (0 if writes else 1)) << cache.line_shift
        traffic.misses = True
        cache.dirty[slot] = 0
    if writes:
        cache.dirty[arrival % cache.capacity] = 1


@native
def survey_traffic(timing: Timing, side: int) -> None:
    """Takes operand `side` of a copy through L2, and describes that in `timing.traffic`."""
    machine, cache, traffic = timing.machine, timing.cache, timing.traffic
    tensor, address, shift = operand(machine, side).tensor, start_address(machine, side), cache.line_shift
    memory = machine.tensors[tensor].memory
    first_line, lines = cache.first_lines[memory], cache.first_lines[memory + 1] - cache.first_lines[memory]
    cached = cache.capacity > 0 and not cache.bypassed[tensor]
    traffic.bursts, traffic.size_bytes, traffic.straddled_bytes, traffic.memory_bytes = 0, 0, 0, 0
    traffic.misses = not cached
    for index in range(machine.bench.region_count):
        region = machine.bench.regions[index]
        if region.operand != side:
            continue
        runs = region.count * region.outer_count
        traffic.bursts += runs
        traffic.size_bytes += runs * region.length
        for run in range(runs):
            start = address + run_start(region, run)
            first, end = start >> shift, ((start + region.length - 1) >> shift) + 1
            if end - first > 1 and start != first << shift:
                traffic.straddled_bytes += min(((end - first) << shift) - region.length, region.length)
            if cached:
                for line in range(max(first, 0), min(end, lines)):
                    _touch_line(cache, traffic, first_line + line, side == 0)
    if not cached:
        traffic.memory_bytes = traffic.size_bytes


@native
def _book(calendar: Table[CalendarSlot], limit: int, start: int, size_bytes: float, rate: float) -> int:
    """Takes what other cores have left of `limit` bytes a cycle, up to `rate`, and gives the cycles needed."""
    now, left = start, size_bytes
    while left > 0:
        period = now // PERIOD
        slot, end = calendar[period % CALENDAR_SLOTS], (period + 1) * PERIOD
        if slot.period != period:
            slot.period, slot.used_bytes = period, 0
        taken = min(left, rate * (end - now), limit * PERIOD - slot.used_bytes)
        slot.used_bytes += taken
        left -= taken
        now = end if left > 0 else now + math.ceil(taken / rate)
    return now - start


@native
def _rivals(timing: Timing, start: int, end: int) -> tuple[int, int]:
    """The cores that use L2 between these cycles, or are about to, and those that use the memory behind it."""
    in_l2, in_memory = 0, 0
    for index in range(timing.core_count):
        other = timing.cores[index]
        is_due = other.is_running and not other.awaited and other.wake <= end + PERIOD
        in_l2 += 1 if is_due or other.l2_until > start else 0
        in_memory += 1 if (is_due and not other.hits_l2) or other.memory_until > start else 0
    return max(in_l2, 1), max(in_memory, 1)


@native
def share_bandwidth(
    timing: Timing, core: CoreClock, start: int, cycles: int, l2_bytes: float, memory_bytes: float
) -> int:
    """How long a transfer takes that would take `cycles` alone. Rivals get equal shares."""
    costs, alone = timing.costs, cycles
    l2_rate, memory_rate = float(costs.l2_bytes_per_cycle), float(costs.global_bytes_per_cycle)
    if max(l2_bytes / l2_rate, memory_bytes / memory_rate) * timing.core_count > cycles:
        in_l2, in_memory = _rivals(timing, start, start + cycles)
        l2_rate, memory_rate = l2_rate / in_l2, memory_rate / in_memory
    l2_rate, memory_rate = min(l2_rate, l2_bytes / cycles), min(memory_rate, memory_bytes / cycles)
    # A hair faster, so that rounding adds no cycle to a transfer that meets no rival.
    cycles = max(cycles, _book(timing.l2_calendar, costs.l2_bytes_per_cycle, start, l2_bytes, l2_rate * 1.000001))
    core.l2_until = max(core.l2_until, start + cycles)
    if memory_bytes > 0:
        booked = _book(
            timing.memory_calendar, costs.global_bytes_per_cycle, start, memory_bytes, memory_rate * 1.000001
        )
        cycles = max(cycles, booked)
        core.memory_until = max(core.memory_until, start + cycles)
    timing.memory_bytes += memory_bytes
    core.work -= cycles - alone
    return cycles
