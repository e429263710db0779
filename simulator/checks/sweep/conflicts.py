"""What it means that the current row meets bytes which an earlier one, perhaps not yet complete, has touched."""

from simulator.checks.sweep.clocks import is_complete, order_after, row_of
from simulator.checks.sweep.distances import is_far_ahead
from simulator.checks.sweep.model import FIRST_STAMP, Plane, Sign, Space, Sweep, add_clue
from simulator.checks.sweep.shadow import piece
from simulator.chip import Buffer, Pipe
from simulator.engine.decoding import buffer_of, operand
from simulator.engine.machine import Machine, Ordering, Row
from simulator.isa.definition import BLOCK, READ, UPDATE, WRITE, Region
from simulator.native.marks import native

_LARGE_PRODUCT = 10 * 1024  # bytes of L0C, from which the cube itself keeps products in order
ORDERED = -1


@native
def _first_entry(machine: Machine, order: int) -> int:
    low, high = 0, machine.counts.writes
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if machine.writes[middle].order < order else (low, middle)
    return low


@native
def _changes_nothing(machine: Machine, stamp: int, start: int, end: int) -> bool:
    """Whether a row's write left these bytes of global memory as they were."""
    order = 2 * (stamp - FIRST_STAMP) + 1
    for index in range(_first_entry(machine, order), machine.counts.writes):
        write = machine.writes[index]
        if write.order > order:
            break
        first_run = max((start - write.start - write.length) // write.stride, 0) if write.stride > 0 else 0
        for run in range(first_run, write.count):
            base = write.start + run * write.stride
            if base >= end and write.stride > 0:
                break
            for byte in range(max(start - base, 0), min(end - base, write.length)):
                if machine.deltas[write.deltas + run * write.length + byte]:
                    return False
    return True


@native
def _within_core(sweep: Sweep, earlier: Row, plane: int, region: Region) -> int:
    """The sign for two rows of one core that no sync in the source orders, or ORDERED if something else does."""
    machine, row = sweep.machine, row_of(sweep, sweep.stamp)
    mine, theirs = machine.sites[row.site].ordering, machine.sites[earlier.site].ordering
    if mine == Ordering.ALL:
        return ORDERED
    if row.pipe == earlier.pipe == Pipe.M:
        return ORDERED if region.length * region.count >= _LARGE_PRODUCT else Sign.SHORT_PRODUCT
    if mine == theirs == Ordering.UNIT_FLAG and buffer_of(machine, region.operand) == Buffer.L0C:
        return ORDERED
    is_covered = row.pipe == earlier.pipe == Pipe.V or Pipe.S in (row.pipe, earlier.pipe)
    if is_covered and Ordering.VECTOR_AUTO in (mine, theirs) and Ordering.NONE not in (mine, theirs):
        return ORDERED
    return Sign.SCALAR_LOAD_FIRST if earlier.pipe == Pipe.S and plane != Plane.WRITE else Sign.PIPE_RACE


@native
def _note_short_read(sweep: Sweep, stamp: int, region: Region, start: int, end: int) -> None:
    read = sweep.short_reads[sweep.short_read_count]
    read.later, read.earlier, read.start, read.end = sweep.stamp - FIRST_STAMP, stamp - FIRST_STAMP, start, end
    read.step = read.later if region.access == READ else read.earlier
    read.operand, read.tensor = region.operand, operand(sweep.machine, region.operand).tensor
    sweep.short_read_count += 1


@native
def _between_cores(sweep: Sweep, stamp: int, plane: int, region: Region, start: int, end: int) -> int:
    reads = region.access == READ
    reader = sweep.machine.bench.pipe if reads else row_of(sweep, stamp).pipe if plane >= Plane.READ else Pipe.S
    if reader != Pipe.S and end - start < BLOCK and sweep.short_read_count < sweep.short_read_capacity:
        _note_short_read(sweep, stamp, region, start, end)
        return Sign.TAIL_READ
    is_atomic = region.access == UPDATE or plane == Plane.ATOMIC
    if not is_atomic and _changes_nothing(sweep.machine, stamp if reads else sweep.stamp, start, end):
        return Sign.CORES_AGREE
    return Sign.CORE_RACE


@native
def meet(sweep: Sweep, space: Space, plane: int, region: Region, stamp: int, start: int, end: int) -> int:
    """The sign for bytes that bear `stamp` in a plane that conflicts with the region's access."""
    if stamp == sweep.stamp or (stamp <= sweep.core.began and not space.is_global) or is_complete(sweep, stamp):
        return ORDERED
    if plane == Plane.ATOMIC and sweep.atomic_kinds[stamp] == sweep.atomic_kinds[sweep.stamp]:
        return ORDERED  # atomics of one operation and type commute
    earlier = row_of(sweep, stamp)
    if earlier.context != sweep.core.context:
        if sweep.is_poll[earlier.site] or sweep.is_poll[row_of(sweep, sweep.stamp).site]:
            return ORDERED
        sign = _between_cores(sweep, stamp, plane, region, start, end)
    else:
        sign = _within_core(sweep, earlier, plane, region)
        rewrites = space.is_global and plane == Plane.WRITE and region.access == WRITE
        if sign == Sign.PIPE_RACE and rewrites and _changes_nothing(sweep.machine, sweep.stamp, start, end):
            add_clue(sweep, Sign.SAME_VALUES, sweep.stamp, stamp, region.operand, start, end)
            return Sign.SAME_VALUES
        if sign == Sign.PIPE_RACE and not space.is_global and is_far_ahead(sweep, stamp, plane, region.operand):
            add_clue(sweep, Sign.FAR_AHEAD, sweep.stamp, stamp, region.operand, start, end)
            return Sign.FAR_AHEAD  # with no order assumed, which would hide a nearer row
        # Going on as if the race were fixed keeps one missing flag to one finding.
        order_after(sweep, earlier.pipe)
    if sign != ORDERED:
        add_clue(sweep, sign, sweep.stamp, stamp, region.operand, start, end)
    return sign


@native
def meet_plane(sweep: Sweep, space: Space, plane: int, region: Region, start: int, end: int) -> None:
    while start < end:
        stamp, stop = piece(sweep, space, plane, start, end)
        meet(sweep, space, plane, region, stamp, start, stop)
        start = stop
