"""Scalar stores to global memory, which stay in their core's cache until they are flushed, a whole line at a time."""

from simulator.checks.sweep.clocks import is_complete, row_of
from simulator.checks.sweep.model import CACHE_LINE, NEVER, Plane, Sign, Space, Sweep, add_clue
from simulator.checks.sweep.shadow import mark, piece
from simulator.chip import Buffer, Pipe
from simulator.engine.execution import start_address
from simulator.engine.machine import Ordering
from simulator.isa.definition import ABSENT, BLOCK
from simulator.isa.scalar_cache import Flush
from simulator.native.marks import native
from simulator.native.primitives import address_of, at


@native
def _line_stamp(sweep: Sweep, space: Space, plane: int, address: int) -> int:
    return piece(sweep, space, plane, address, address + 1)[0]


@native
def _is_unflushed(sweep: Sweep, space: Space, stamp: int, address: int) -> bool:
    row = row_of(sweep, stamp)
    if row.pipe != Pipe.S or sweep.machine.sites[row.site].ordering == Ordering.ALL or sweep.groups[row.site]:
        return False
    return stamp > max(sweep.flushed[row.context], _line_stamp(sweep, space, Plane.FLUSH, address))


@native
def note_scalar_store(sweep: Sweep, space: Space, start: int, end: int) -> None:
    for line in range(start & -CACHE_LINE, end, CACHE_LINE):
        earlier = _line_stamp(sweep, space, Plane.SCALAR_STORE, line)
        if not is_complete(sweep, earlier):
            add_clue(sweep, Sign.SHARED_LINE, sweep.stamp, earlier, 0, line, line + CACHE_LINE)
        mark(sweep, space, Plane.SCALAR_STORE, line, line + CACHE_LINE, sweep.stamp)


@native
def note_flush(sweep: Sweep) -> None:
    machine, flush = sweep.machine, at(address_of(sweep.machine.words), Flush)
    if flush.entire:
        sweep.flushed[sweep.core.context] = sweep.stamp
    elif flush.line.tensor != ABSENT and machine.tensors[flush.line.tensor].buffer == Buffer.GM:
        space = sweep.global_spaces[machine.tensors[flush.line.tensor].memory]
        line = start_address(machine, 0) & -CACHE_LINE
        store = _line_stamp(sweep, space, Plane.SCALAR_STORE, line) if 0 <= line < space.blocks * BLOCK else NEVER
        if store != NEVER and row_of(sweep, store).context == sweep.core.context:
            mark(sweep, space, Plane.FLUSH, line, line + CACHE_LINE, sweep.stamp)


@native
def note_read_of(sweep: Sweep, space: Space, operand: int, stamp: int, start: int, end: int) -> None:
    """The current row reads global memory that the row `stamp` wrote."""
    if stamp <= sweep.launch_began[sweep.core.context] or not _is_unflushed(sweep, space, stamp, start):
        return
    if row_of(sweep, stamp).context != sweep.core.context or sweep.machine.bench.pipe != Pipe.S:
        add_clue(sweep, Sign.READ_UNFLUSHED, sweep.stamp, stamp, operand, start, end)


@native
def note_unflushed(sweep: Sweep, space: Space) -> None:
    for line in range(0, space.blocks * BLOCK if space.used >> Plane.SCALAR_STORE & 1 else 0, CACHE_LINE):
        store = _line_stamp(sweep, space, Plane.SCALAR_STORE, line)
        if store != NEVER and _is_unflushed(sweep, space, store, line):
            add_clue(sweep, Sign.NEVER_FLUSHED, store, NEVER, 0, line, line + CACHE_LINE)
