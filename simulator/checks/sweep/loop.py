"""The sweep's loop over rows, regions and runs."""

from simulator.checks.sweep.cache_lines import note_flush, note_read_of, note_scalar_store, note_unflushed
from simulator.checks.sweep.clocks import drain, end_block, follow_polls, row_of, synchronise
from simulator.checks.sweep.conflicts import meet, meet_plane
from simulator.checks.sweep.distances import note_progress
from simulator.checks.sweep.model import FIRST_STAMP, HOST, NEVER, PLANES, SHARED, Plane, Space, Sweep, Trait
from simulator.checks.sweep.overlaps import check_overlap
from simulator.checks.sweep.shadow import mark, piece
from simulator.checks.sweep.sharers import mark_shared, meet_sharers, note_atomic
from simulator.chip import Buffer, Pipe
from simulator.engine.decoding import decode_step, operand
from simulator.engine.execution import start_address
from simulator.engine.machine import BUFFERS, Machine, Row
from simulator.isa.definition import BLOCK, READ, UPDATE, WRITE, Region, Sync, ceil_div
from simulator.native.marks import export, native
from simulator.native.structs import Int32s, Ints


@native
def _note_junk(sweep: Sweep, space: Space, index: int, start: int, end: int, floor: int) -> None:
    """Lists the bytes of a read that nothing has written, unless an earlier read has listed them."""
    while start < end and not space.defined and sweep.junk_read_count < sweep.junk_read_capacity:
        stamp, stop = piece(sweep, space, Plane.JUNK_READ, start, end)
        if stamp <= floor:
            mark(sweep, space, Plane.JUNK_READ, start, stop, sweep.stamp)
            patch = sweep.junk_reads[sweep.junk_read_count]
            patch.step, patch.operand, patch.start, patch.end = sweep.stamp - FIRST_STAMP, index, start, stop
            patch.tensor = operand(sweep.machine, index).tensor
            sweep.junk_read_count += 1
        start = stop


@native
def _is_left_over(sweep: Sweep, index: int, stamp: int, start: int) -> bool:
    """Whether the bytes that an operand reads were written for an earlier tensor in the same place."""
    tensor = operand(sweep.machine, index).tensor
    owner, placed = sweep.owners[tensor], sweep.machine.tensors[tensor]
    if owner == SHARED or not placed.address <= start < placed.address + placed.size:
        return False
    written_for = sweep.written_owners[row_of(sweep, stamp).site]
    return written_for != owner and written_for != SHARED


@native
def _note_owner(sweep: Sweep, row: Row, index: int) -> None:
    owner, known = sweep.owners[operand(sweep.machine, index).tensor], sweep.written_owners[row.site]
    sweep.written_owners[row.site] = owner if known == 0 or known == owner else SHARED


@native
def _meet_writers(sweep: Sweep, space: Space, region: Region, start: int, end: int) -> None:
    floor = NEVER if space.is_global else sweep.core.began  # what another block left behind is junk to this one
    while start < end:
        stamp, stop = piece(sweep, space, Plane.WRITE, start, end)
        if region.access & READ and (stamp <= floor or _is_left_over(sweep, region.operand, stamp, start)):
            _note_junk(sweep, space, region.operand, start, stop, max(floor, stamp))
        if stamp > floor and space.can_race:
            meet(sweep, space, Plane.WRITE, region, stamp, start, stop)
            if region.access & READ and space.used >> Plane.SCALAR_STORE & 1:
                note_read_of(sweep, space, region.operand, stamp, start, stop)
        start = stop


@native
def _visit_run(sweep: Sweep, space: Space, region: Region, start: int, end: int) -> None:
    pipe, atomic = sweep.machine.bench.pipe, space.is_global and region.access == UPDATE
    # The writer comes last, as a flag from one of its readers would order it too.
    if space.is_global and space.can_race:
        if region.access & WRITE:
            meet_sharers(sweep, space, Plane.READ, region, start, end)
        if space.mixes_atomics or not atomic:
            meet_sharers(sweep, space, Plane.ATOMIC, region, start, end)
    elif region.access & WRITE and space.used >> Plane.READ:
        for plane in range(PLANES - 1, Plane.READ - 1, -1):
            if space.used >> plane & 1:
                meet_plane(sweep, space, plane, region, start, end)
    if space.can_race or region.access & READ:
        _meet_writers(sweep, space, region, start, end)
    if atomic:
        mark_shared(sweep, space, Plane.ATOMIC, start, end)
    elif region.access & WRITE:
        mark(sweep, space, Plane.WRITE, start, end, sweep.stamp)
        if space.is_global and pipe == Pipe.S:
            note_scalar_store(sweep, space, start, end)
    elif space.can_race and space.is_global:
        mark_shared(sweep, space, Plane.READ, start, end)
    elif space.can_race:
        mark(sweep, space, Plane.READ + pipe, start, end, sweep.stamp)


@native
def _space_of(sweep: Sweep, row: Row, index: int) -> Space:
    tensor = sweep.machine.tensors[operand(sweep.machine, index).tensor]
    if tensor.buffer == Buffer.GM:
        return sweep.global_spaces[tensor.memory]
    return sweep.local_spaces[row.core * BUFFERS + tensor.buffer]


@native
def _visit_region(sweep: Sweep, space: Space, region: Region) -> None:
    base, size = start_address(sweep.machine, region.operand) + region.start, space.blocks * BLOCK
    length, groups = region.length, region.outer_count
    if region.access == READ and not space.is_global:  # whether the bytes past its end matter is another finding
        tensor = sweep.machine.tensors[operand(sweep.machine, region.operand).tensor]
        size = min(size, ceil_div(tensor.address + tensor.size, BLOCK) * BLOCK)
    if space.is_global and region.access == UPDATE:
        note_atomic(sweep, space, region)
    if region.outer_stride == length:
        length, groups = length * groups, 1
    for group in range(groups if size else 0):
        for run in range(region.count):
            start = base + group * region.outer_stride + run * region.stride
            first, end = max(start, 0), min(start + length, size)
            if first < end:
                _visit_run(sweep, space, region, first, end)


@native
def _follow_journal(sweep: Sweep, step: int) -> None:
    """Moves on to a step's own entries, and marks what the host wrote on the way."""
    machine = sweep.machine
    while sweep.next_write < machine.counts.writes and machine.writes[sweep.next_write].order <= 2 * step:
        write = machine.writes[sweep.next_write]
        space = sweep.global_spaces[write.memory]
        end = min(write.start + write.length, space.blocks * BLOCK)
        if write.core < 0 and write.start < end:
            mark(sweep, space, Plane.WRITE, write.start, end, HOST)
        sweep.next_write += 1


@native
def _enter_row(sweep: Sweep, row: Row) -> None:
    core = sweep.core = sweep.cores[row.core]
    if row.context != core.context:
        end_block(sweep, core)
        core.context, core.began = row.context, sweep.stamp - 1
    # The compiler orders a scope without sync as a whole. Going back to an earlier site may be entering it again.
    group = sweep.groups[row.site]
    if group and (group != sweep.groups[core.last_site] or row.site <= core.last_site):
        drain(core)
    core.last_site = row.site


@export
def sweep_rows(sweep: Sweep, steps: int) -> None:
    machine, bench = sweep.machine, sweep.machine.bench
    for step in range(steps):
        row, sweep.stamp = machine.rows[step], step + FIRST_STAMP
        _follow_journal(sweep, step)
        _enter_row(sweep, row)
        decode_step(machine, step)
        for turn in range(2):  # reads come first, as they see what was there before the row
            for index in range(bench.region_count):
                region = bench.regions[index]
                if (region.access != READ) == turn:
                    _visit_region(sweep, _space_of(sweep, row, region.operand), region)
                    if turn:
                        _note_owner(sweep, row, region.operand)
        trait = sweep.traits[machine.sites[row.site].op]
        if bench.sync != Sync.NONE:
            synchronise(sweep, row)
        elif trait == Trait.FLUSH:
            note_flush(sweep)
        elif trait != Trait.NONE and bench.region_count:
            check_overlap(sweep, _space_of(sweep, row, 0), trait)
        note_progress(sweep, row)
        sweep.core.last[row.pipe] = sweep.stamp
        follow_polls(sweep, row)
        if sweep.split_count == sweep.split_capacity or sweep.link_count == sweep.link_capacity:
            return
    _follow_journal(sweep, steps)


@export
def end_run(sweep: Sweep, memories: int) -> None:
    for core in range(sweep.core_count):
        end_block(sweep, sweep.cores[core])
    for memory in range(memories):
        note_unflushed(sweep, sweep.global_spaces[memory])


@export
def list_channels(machine: Machine, steps: Int32s, count: int, channels: Int32s) -> None:
    for position in range(count):
        decode_step(machine, steps[position])
        channels[position] = machine.bench.channel


@export
def find_unwritten(sweep: Sweep, memory: int, start: int, end: int, gaps: Ints, capacity: int) -> int:
    """Counts the bytes of an allocation that nothing wrote, and lists the start and end of the first gaps."""
    space, missing, found = sweep.global_spaces[memory], 0, 0
    while start < end:
        stamp, stop = NEVER, end
        if start < space.blocks * BLOCK:
            stamp, stop = piece(sweep, space, Plane.WRITE, start, min(end, space.blocks * BLOCK))
            if stamp == NEVER:
                stamp, stop = piece(sweep, space, Plane.ATOMIC, start, stop)
        if stamp == NEVER:
            missing += stop - start
            if found and gaps[2 * found - 1] == start:
                gaps[2 * found - 1] = stop
            elif found < capacity:
                gaps[2 * found], gaps[2 * found + 1] = start, stop
                found += 1
        start = stop
    return missing


@export
def find_writer(sweep: Sweep, memory: int, address: int) -> int:
    space = sweep.global_spaces[memory]
    if not 0 <= address < space.blocks * BLOCK:
        return -1
    plain, _ = piece(sweep, space, Plane.WRITE, address, address + 1)
    atomic, _ = piece(sweep, space, Plane.ATOMIC, address, address + 1)
    return max(max(plain, atomic) - FIRST_STAMP, -1)
