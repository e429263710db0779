"""Whether an instruction that nothing orders before the current one is too far ahead of it to be caught.

The vector pipe runs its repeats in order, and a result lands some cycles after its repeat. The scalar unit issues all
that follows a store of its own. So the sync that the manual asks for there covers only a short delay, and shipped
kernels leave it out where that delay has passed anyway.
"""

from simulator.checks.sweep.clocks import row_of
from simulator.checks.sweep.model import LANES, Plane, Sweep, Trait
from simulator.chip import Pipe
from simulator.engine.execution import start_address
from simulator.engine.machine import Row
from simulator.isa.definition import BLOCK, Sync
from simulator.isa.lanes import REPEAT, Vector
from simulator.native.marks import native
from simulator.native.primitives import address_of, at

_SAFE_REPEATS = 64  # each takes a cycle or more, and a result lands in under half as many
_WRAP = (1 << 31) - 1


@native
def _streams(sweep: Sweep, row: Row, index: int) -> bool:
    """Whether the current row goes through an operand from its start, at most a whole repeat at a time."""
    if sweep.traits[sweep.machine.sites[row.site].op] != Trait.LANEWISE or index > 2:
        return False
    vector = at(address_of(sweep.machine.words), Vector)
    blk = vector.dst_blk if index == 0 else vector.src0_blk if index == 1 else vector.src1_blk
    rep = vector.dst_rep if index == 0 else vector.src0_rep if index == 1 else vector.src1_rep
    return blk == 1 and 0 < rep * BLOCK <= REPEAT


@native
def note_progress(sweep: Sweep, row: Row) -> None:
    """After the current row's regions are visited."""
    core, bench = sweep.core, sweep.machine.bench
    if row.pipe == Pipe.V and bench.region_count:
        most = 0
        for index in range(bench.region_count):
            region = bench.regions[index]
            most = max(most, region.length * region.count * region.outer_count)
        core.progress[Pipe.V] = (core.progress[Pipe.V] + max(most // REPEAT, 1)) & _WRAP
        core.streamed = sweep.stamp if _streams(sweep, row, 0) else 0
        core.streamed_end = start_address(sweep.machine, 0) + sweep.machine.spans[1] if core.streamed else 0
    elif (row.pipe == Pipe.MTE2 and bench.region_count) or (row.pipe == Pipe.S and bench.sync == Sync.SET):
        core.progress[row.pipe] = sweep.stamp
    sweep.progress[sweep.stamp] = core.progress[row.pipe]


@native
def _awaits_later_load(sweep: Sweep, stamp: int) -> bool:
    known, pipe = sweep.core.known, sweep.machine.bench.pipe
    return sweep.progress[max(known[pipe * LANES + Pipe.MTE2], known[Pipe.S * LANES + Pipe.MTE2])] > stamp


@native
def is_far_ahead(sweep: Sweep, stamp: int, plane: int, index: int) -> bool:
    """`stamp` is in a plane of a local buffer, where the current row meets it through its operand `index`."""
    core, row, pipe = sweep.core, row_of(sweep, sweep.stamp), row_of(sweep, stamp).pipe
    if pipe == Pipe.S:
        return core.progress[Pipe.S] > stamp or _awaits_later_load(sweep, stamp)
    if pipe != Pipe.V or row.pipe != Pipe.V:
        return False
    repeats = (core.progress[Pipe.V] - sweep.progress[stamp]) & _WRAP
    if stamp == core.streamed and plane == Plane.WRITE and _streams(sweep, row, index):
        repeats += (core.streamed_end - start_address(sweep.machine, index)) // REPEAT
    return repeats >= _SAFE_REPEATS or _awaits_later_load(sweep, stamp)
