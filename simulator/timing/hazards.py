"""The sync that a compiler adds: an instruction waits for earlier ones that touch its local blocks, if one writes."""

import numpy as np

from simulator.chip import Buffer, Pipe
from simulator.engine.decoding import buffer_of, run_start
from simulator.engine.execution import start_address
from simulator.engine.machine import BUFFERS, Ordering
from simulator.isa.definition import BLOCK, WRITE, Region, ceil_div
from simulator.native.marks import native
from simulator.native.primitives import address_of, at
from simulator.native.structs import Int32s
from simulator.timing.model import PIPE_SLOTS, CoreClock, Flaw, Timing

_WRITER = PIPE_SLOTS - 1


@native
def wait_for(timing: Timing, step: int) -> None:
    if step >= 0 and timing.end[step] > timing.ready:
        timing.ready, timing.cause = timing.end[step], step


@native
def wait_for_reuse(timing: Timing, step: int) -> None:
    """A wait until a buffer is free again. With a second buffer, only the next round would have to wait for it."""
    if timing.mended != Flaw.SINGLE_BUFFER or step < 0:
        wait_for(timing, step)
        return
    pipe, earlier = timing.machine.bench.pipe, timing.machine.rows[step].pipe
    if pipe == Pipe.S or earlier == Pipe.S or not (pipe == Pipe.MTE2 or earlier in (Pipe.MTE3, Pipe.FIX)):
        wait_for(timing, step)
    elif timing.deferred < 0 or timing.end[step] > timing.end[timing.deferred]:
        timing.deferred = step


@native
def _shadow(timing: Timing, core: CoreClock, slot: int, buffer: int) -> Int32s:
    return at(
        address_of(core.shadow) + 4 * (slot * timing.first_blocks[BUFFERS] + timing.first_blocks[buffer]), np.int32
    )


@native
def _blocks(timing: Timing, region: Region, run: int, buffer: int) -> tuple[int, int]:
    start = start_address(timing.machine, region.operand) + (run_start(region, run) if run else region.start)
    count = timing.first_blocks[buffer + 1] - timing.first_blocks[buffer]
    return max(start // BLOCK, 0), min(ceil_div(start + region.length, BLOCK), count)


@native
def _wait_unless_in_order(timing: Timing, step: int, ordering: int, overwrites: bool) -> None:
    """The cube keeps its own products in order without a barrier."""
    pipe, earlier = timing.machine.bench.pipe, timing.machine.rows[step].pipe
    if ordering == Ordering.VECTOR_AUTO:
        if pipe == earlier == Pipe.V or pipe == Pipe.S or earlier == Pipe.S:
            wait_for(timing, step)
    elif not pipe == earlier == Pipe.M:
        if overwrites:
            wait_for_reuse(timing, step)
        else:
            wait_for(timing, step)


@native
def wait_for_hazards(timing: Timing, core: CoreClock, ordering: int) -> None:
    bench = timing.machine.bench
    for index in range(bench.region_count):
        region = bench.regions[index]
        buffer = buffer_of(timing.machine, region.operand)
        if buffer == Buffer.GM:
            continue
        writers, seen = _shadow(timing, core, _WRITER, buffer), 0
        readers = core.readers[buffer] if region.access & WRITE else 0
        for run in range(region.count * region.outer_count):
            first, end = _blocks(timing, region, run, buffer)
            for block in range(first, end):
                if writers[block] != seen:
                    seen = writers[block]
                    if seen:
                        _wait_unless_in_order(timing, seen - 1, ordering, region.access == WRITE)
            for pipe in range(_WRITER):
                if readers >> pipe & 1:
                    steps, latest = _shadow(timing, core, pipe, buffer), np.int32(0)
                    for block in range(first, end):
                        latest = max(latest, steps[block])
                    if latest:
                        _wait_unless_in_order(timing, latest - 1, ordering, True)  # type: ignore[arg-type]


@native
def note_accesses(timing: Timing, core: CoreClock, step: int) -> None:
    bench = timing.machine.bench
    for index in range(bench.region_count):
        region = bench.regions[index]
        buffer = buffer_of(timing.machine, region.operand)
        if buffer == Buffer.GM:
            continue
        if not region.access & WRITE:
            core.readers[buffer] |= 1 << bench.pipe
        steps = _shadow(timing, core, _WRITER if region.access & WRITE else bench.pipe, buffer)
        for run in range(region.count * region.outer_count):
            first, end = _blocks(timing, region, run, buffer)
            for block in range(first, end):
                steps[block] = step + 1
