"""The cost of a copy to or from global memory, and of the scalar unit's accesses there."""

import math

from simulator.engine.decoding import buffer_of, operand, route_of
from simulator.engine.execution import start_address
from simulator.isa.definition import ABSENT, WRITE
from simulator.native.marks import native
from simulator.timing.flaws import is_mended, portion
from simulator.timing.memory import share_bandwidth, survey_traffic
from simulator.timing.model import SCALAR_LINES, STREAMS, CoreClock, Flaw, Stream, Timing

TINY_COPY_BYTES = 2048  # up to here a copy is tiny
AMPLE_COPY_BYTES = 8192  # what tiny ones are taken to be merged into
_SCALAR_LINE_BYTES = 64


@native
def _memory_of(timing: Timing, side: int) -> int:
    return timing.machine.tensors[operand(timing.machine, side).tensor].memory


@native
def stream_of(timing: Timing, core: CoreClock, side: int) -> Stream:
    return core.streams[_memory_of(timing, side) % STREAMS]


@native
def _follow_load(timing: Timing, core: CoreClock, size_bytes: int, cycles: float) -> bool:
    """Compares a load with the block's last one from the same allocation. True if it is to be left out."""
    machine, stream, memory = timing.machine, stream_of(timing, core, 1), _memory_of(timing, 1)
    source, target = start_address(machine, 1), start_address(machine, 0) * 16 + buffer_of(machine, 0)
    left_out = False
    if stream.reader and stream.context == core.context and stream.memory == memory and stream.target == target:
        if stream.source != source or stream.size_bytes != size_bytes:
            is_mended(timing, Flaw.SINGLE_BUFFER, cycles)
        elif max(stream.writer, core.last_meeting) < stream.reader:
            left_out = is_mended(timing, Flaw.RELOAD, cycles)
    stream.context, stream.memory, stream.source, stream.target = core.context, memory, source, target
    stream.size_bytes, stream.reader = size_bytes, timing.step + 1
    return left_out


@native
def transfer_cost(
    timing: Timing, core: CoreClock, start: int, side: int, size_bytes: int, rate: float
) -> tuple[int, int]:
    """Busy cycles and latency. Operand `side` is the one in global memory."""
    route, costs, traffic = route_of(timing.machine), timing.costs, timing.traffic
    survey_traffic(timing, side)
    if traffic.size_bytes == 0:
        return max(route.min_cycles, 1), route.latency
    latency, streaming = route.latency, size_bytes / rate
    if traffic.misses:
        latency += costs.read_miss_latency if side else costs.write_miss_latency
    if side == 0:
        stream_of(timing, core, 0).writer = timing.step + 1
    else:
        core.hits_l2 = not traffic.misses
        if _follow_load(timing, core, size_bytes, max(streaming, route.min_cycles) + latency):
            return 0, 0
    weight = 1 + traffic.straddled_bytes / traffic.size_bytes
    if weight > 1.1 and is_mended(timing, Flaw.UNALIGNED_BURSTS, streaming * (weight - 1)):
        weight = 1.0
    cycles = route.setup_cycles + math.ceil(streaming * weight)
    least = math.ceil(max(route.min_cycles, traffic.bursts * costs.burst_cycles) / timing.speeds[route.pipe])
    if size_bytes <= TINY_COPY_BYTES or least > 2 * streaming:
        merged = min(size_bytes / AMPLE_COPY_BYTES, 1.0)
        if is_mended(timing, Flaw.TINY_BURSTS, max(least - cycles, 0) + latency * (1 - merged)):
            timing.merged, least, latency = merged, 1, portion(timing, latency * merged)
    l2_bytes, memory_bytes = traffic.size_bytes * weight, traffic.memory_bytes * weight
    return share_bandwidth(timing, core, start, max(cycles, least, 1), l2_bytes, memory_bytes), latency


@native
def scalar_global_cost(timing: Timing, core: CoreClock) -> int:
    """Of a load, a store, or a flush, which touches no bytes and empties a line of the cache or all of them."""
    machine, costs = timing.machine, timing.costs
    if operand(machine, 0).tensor == ABSENT:
        for slot in range(SCALAR_LINES):
            core.scalar_lines[slot] = 0
        return costs.scalar_global
    memory, line = _memory_of(timing, 0), start_address(machine, 0) // _SCALAR_LINE_BYTES
    slot, tag = (line + 37 * memory) % SCALAR_LINES, (line << 20) + memory + 1
    if machine.bench.region_count == 0:
        core.scalar_lines[slot] = 0
        return costs.scalar_global
    if machine.bench.regions[0].access & WRITE:
        stream_of(timing, core, 0).writer = timing.step + 1
    hits = core.scalar_lines[slot] == tag
    core.scalar_lines[slot] = tag
    return costs.scalar_local if hits else costs.scalar_global
