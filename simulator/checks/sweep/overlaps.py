"""A source that lies on its own destination, other than exactly."""

from simulator.checks.sweep.model import NEVER, Plane, Sign, Space, Sweep, Trait, add_clue
from simulator.checks.sweep.shadow import piece
from simulator.engine.decoding import buffer_of, is_touched, operand, run_start
from simulator.engine.execution import start_address
from simulator.isa.definition import BLOCK, ceil_div
from simulator.isa.lanes import Vector, lane_end
from simulator.isa.numbers import size_of
from simulator.native.marks import native
from simulator.native.primitives import address_of, at


@native
def _first_rewritten(sweep: Sweep, space: Space, index: int) -> tuple[int, int]:
    """The first bytes of a source that the current row has written, if any."""
    machine = sweep.machine
    for position in range(machine.bench.region_count):
        region = machine.bench.regions[position]
        for run in range(region.count * region.outer_count if region.operand == index else 0):
            start = start_address(machine, index) + run_start(region, run)
            end = min(start + region.length, space.blocks * BLOCK)
            while 0 <= start < end:
                stamp, stop = piece(sweep, space, Plane.WRITE, start, end)
                if stamp == sweep.stamp:
                    return start, stop
                start = stop
    return 0, 0


@native
def _is_in_place(sweep: Sweep, vector: Vector, index: int, blk: int, rep: int) -> bool:
    """Each lane replaces its own source. With repeat strides of 0 that accumulates, which the chip supports."""
    machine, size = sweep.machine, size_of(vector.dst.dtype)
    if start_address(machine, index) != start_address(machine, 0) or size_of(operand(machine, index).dtype) != size:
        return False
    apart = rep == 0 or (blk == 1 and rep * BLOCK >= lane_end(vector, machine.bench, 0) * size)
    return blk == vector.dst_blk and (vector.repeat == 1 or (rep == vector.dst_rep and apart))


@native
def _check_lanes(sweep: Sweep, space: Space, vector: Vector, index: int, blk: int, rep: int) -> None:
    machine, written = sweep.machine, sweep.written_blocks
    source, target = start_address(machine, index) >> 5, start_address(machine, 0) >> 5
    source_size, target_size = size_of(operand(machine, index).dtype), size_of(vector.dst.dtype)
    epoch = sweep.epoch
    sweep.epoch += 8 * vector.repeat
    for repeat in range(vector.repeat):
        lanes, now = lane_end(vector, machine.bench, repeat), epoch + 8 * repeat
        for place in range(ceil_div(lanes * source_size, BLOCK)):
            block = source + repeat * rep + place * blk
            if 0 <= block < space.blocks and written[block] >= epoch:
                add_clue(sweep, Sign.FEEDS_ITSELF, sweep.stamp, NEVER, index, block * BLOCK, (block + 1) * BLOCK)
                return
        for place in range(ceil_div(lanes * target_size, BLOCK)):
            block = target + repeat * vector.dst_rep + place * vector.dst_blk
            if 0 <= block < space.blocks:
                written[block] = now + place
        for place in range(ceil_div(lanes * source_size, BLOCK) if source_size == target_size else 0):
            block = source + repeat * rep + place * blk
            if 0 <= block < space.blocks and now <= written[block] != now + place:
                sign = Sign.FEEDS_ITSELF if written[block] < now + place else Sign.OVERLAPS_AHEAD
                add_clue(sweep, sign, sweep.stamp, NEVER, index, block * BLOCK, (block + 1) * BLOCK)
                return


@native
def check_overlap(sweep: Sweep, space: Space, trait: int) -> None:
    """After the current row's writes to `space` are marked."""
    machine, vector = sweep.machine, at(address_of(sweep.machine.words), Vector)
    target, spans = start_address(machine, 0), machine.spans
    for index in range(1, 3 if trait == Trait.LANEWISE else 2):
        if not is_touched(machine, index) or buffer_of(machine, index) != buffer_of(machine, 0):
            continue
        source = start_address(machine, index)
        if source + spans[2 * index] >= target + spans[1] or target + spans[0] >= source + spans[2 * index + 1]:
            continue
        if trait == Trait.LANEWISE:
            blk, rep = (vector.src0_blk, vector.src0_rep) if index == 1 else (vector.src1_blk, vector.src1_rep)
            if not _is_in_place(sweep, vector, index, blk, rep) and _first_rewritten(sweep, space, index)[1]:
                _check_lanes(sweep, space, vector, index, blk, rep)
        elif source < target:  # a move towards lower addresses reads each byte before it is overwritten
            start, end = _first_rewritten(sweep, space, index)
            if end:
                add_clue(sweep, Sign.FEEDS_ITSELF, sweep.stamp, NEVER, index, start, end)
