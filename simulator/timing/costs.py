"""How long an instruction holds its pipe, and how much later it is complete."""

import math

from simulator.chip import Buffer, Pipe
from simulator.engine.decoding import buffer_of, operand, route_of
from simulator.engine.machine import BUFFERS, Machine
from simulator.isa.cube import Mmad
from simulator.isa.definition import ABSENT, Bench, Sync
from simulator.isa.lanes import REPEAT, Mask, Vector, lanes_for, widest
from simulator.isa.numbers import size_of
from simulator.native.marks import native
from simulator.native.primitives import address_of, at, call
from simulator.timing.banks import conflict_cycles
from simulator.timing.flaws import is_mended, portion
from simulator.timing.model import NO_ROUTE, CoreClock, Flaw, Shape, Timing
from simulator.timing.transfers import scalar_global_cost, transfer_cost

_MAX_BYTES = 1 << 28  # more than any instruction that can be executed


@native
def _bytes_of(bench: Bench, side: int) -> int:
    total = 0
    for index in range(bench.region_count):
        region = bench.regions[index]
        if region.operand == side:
            total += region.length * region.count * region.outer_count
    return total


@native
def uses_global_bandwidth(machine: Machine) -> bool:
    return machine.bench.op.pipe < 0 and Buffer.GM in (buffer_of(machine, 0), buffer_of(machine, 1))


@native
def _note_work(timing: Timing, route: int, work: float, least_cycles: float) -> None:
    if timing.traced:
        link = timing.links[timing.step]
        link.route, link.work, link.least_cycles = route, work, least_cycles


@native
def _move_cost(timing: Timing, core: CoreClock, start: int) -> tuple[int, int]:
    """By what it writes; out of L0C, where it may narrow, by what it reads."""
    machine, route = timing.machine, route_of(timing.machine)
    source, target = buffer_of(machine, 1), buffer_of(machine, 0)
    size_bytes = _bytes_of(machine.bench, 1 if source == Buffer.L0C else 0)
    if route.pipe < 0 or max(size_bytes, _bytes_of(machine.bench, 1)) > _MAX_BYTES:
        return 1, 0
    rate = route.bytes_per_cycle * timing.speeds[route.pipe]
    if not uses_global_bandwidth(machine):
        _note_work(timing, source * BUFFERS + target, float(size_bytes), size_bytes / rate)
        return max(route.min_cycles, route.setup_cycles + math.ceil(size_bytes / rate), 1), route.latency
    cost = transfer_cost(timing, core, start, 0 if target == Buffer.GM else 1, size_bytes, rate)
    if timing.traced:
        _note_work(timing, source * BUFFERS + target, float(timing.traffic.size_bytes), size_bytes / rate)
        timing.links[timing.step].memory_bytes = timing.traffic.memory_bytes
    return cost


@native
def _cost_when_dense(vector: Vector, bench: Bench) -> int:
    dst_blk, src0_blk, src1_blk = vector.dst_blk, vector.src0_blk, vector.src1_blk
    vector.dst_blk, vector.src0_blk, vector.src1_blk = 1, 1, 1
    cycles = call(bench.op.cost, bench.fields, bench)
    vector.dst_blk, vector.src0_blk, vector.src1_blk = dst_blk, src0_blk, src1_blk
    return cycles


@native
def _elements(vector: Vector, bench: Bench) -> int:
    if vector.mask_mode == Mask.COUNTER:
        return vector.mask
    lanes = 0
    for run in range(bench.lane_run_count):
        lanes += bench.lane_runs[2 * run + 1] - bench.lane_runs[2 * run]
    return lanes * vector.repeat


@native
def _lanes_cost(timing: Timing, own_cycles: int, is_elementwise: bool) -> tuple[int, int]:
    bench, costs = timing.machine.bench, timing.costs
    vector = at(address_of(bench.fields), Vector)
    strided = max(vector.dst_blk, vector.src0_blk, vector.src1_blk) > 1
    dense = max(_cost_when_dense(vector, bench) if strided else own_cycles, costs.vector_min)
    cycles = max(own_cycles, costs.vector_min)
    if strided or 2 * vector.repeat > dense:  # else no conflict could show
        cycles = max(cycles, conflict_cycles(timing.machine, vector, is_elementwise))
    if cycles > dense and is_mended(timing, Flaw.BANK_CONFLICT, float(cycles - dense)):
        cycles = dense
    elements, lanes = _elements(vector, bench), lanes_for(widest(vector))
    _note_work(timing, NO_ROUTE, float(elements), elements / lanes)
    if is_elementwise and 0 < 2 * elements <= lanes * vector.repeat:
        used = elements / (lanes * vector.repeat)
        if is_mended(timing, Flaw.IDLE_LANES, (cycles + costs.vector_latency) * (1 - used)):
            timing.merged = used if vector.repeat == 1 else 1.0
            return portion(timing, cycles * used), portion(timing, costs.vector_latency * timing.merged)
    return cycles, costs.vector_latency


@native
def _compute_cost(timing: Timing) -> tuple[int, int]:
    machine, costs = timing.machine, timing.costs
    bench, shape = machine.bench, timing.shapes[machine.sites[timing.site].op]
    cycles = call(bench.op.cost, bench.fields, bench) if bench.op.cost else 1
    if shape in (Shape.READS_LANES, Shape.ELEMENTWISE):
        return _lanes_cost(timing, cycles, shape == Shape.ELEMENTWISE)
    if shape == Shape.PRODUCT:
        mmad = at(address_of(bench.fields), Mmad)
        filled = mmad.m * mmad.n / max(((mmad.m + 15) & -16) * ((mmad.n + 15) & -16), 1)
        _note_work(timing, NO_ROUTE, 2.0 * mmad.m * mmad.k * mmad.n, cycles * filled)
    elif timing.traced and bench.pipe == Pipe.V and bench.region_count:
        written = _bytes_of(bench, 0)
        _note_work(timing, NO_ROUTE, written / size_of(operand(machine, 0).dtype), written / REPEAT)
    if bench.pipe == Pipe.M:
        return costs.cube_setup + cycles, costs.cube_latency
    return max(costs.vector_min, cycles), costs.vector_latency


@native
def busy_and_latency(timing: Timing, core: CoreClock, start: int) -> tuple[int, int]:
    machine, bench = timing.machine, timing.machine.bench
    _note_work(timing, NO_ROUTE, 0.0, 0.0)
    if bench.sync != Sync.NONE:
        return 1, 0
    if bench.op.pipe < 0:
        return _move_cost(timing, core, start)
    if bench.pipe != Pipe.S:
        busy, latency = _compute_cost(timing)
    elif operand(machine, 0).tensor == ABSENT or buffer_of(machine, 0) == Buffer.GM:
        busy, latency = scalar_global_cost(timing, core), 0
    else:
        busy, latency = timing.costs.scalar_local, 0
    speed = timing.speeds[bench.pipe]
    return busy if speed == 1 else portion(timing, busy / speed), latency
