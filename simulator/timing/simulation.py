"""The timing pass. A core's scalar unit issues in order to its pipes' queues; each pipe runs its queue in order.

Cores take turns by the simulated clock, so that they book the shared bandwidth in the order in which they ask for it.
"""

from simulator.chip import Pipe
from simulator.engine.decoding import decode_step
from simulator.engine.machine import Ordering
from simulator.isa.definition import Sync
from simulator.native.marks import export, native
from simulator.native.structs import Int32s
from simulator.timing.costs import busy_and_latency, uses_global_bandwidth
from simulator.timing.hazards import note_accesses, wait_for, wait_for_hazards
from simulator.timing.model import PIPE_SLOTS, CoreClock, Timing

_NEVER = 1 << 62
_SLACK = 64  # cycles that a core may run ahead of the others


@export
def list_meetings(timing: Timing, channels: Int32s) -> None:
    """For each step: 1 + the channel that it signals, -1 - the one that it awaits, or 0."""
    machine = timing.machine
    for step in range(machine.counts.rows):
        if machine.ops[machine.sites[machine.rows[step].site].op].operand_count == 0:
            decode_step(machine, step)
            if machine.bench.sync in (Sync.SIGNAL, Sync.AWAIT):
                channels[step] = (machine.bench.channel + 1) * (1 if machine.bench.sync == Sync.SIGNAL else -1)


@native
def _drained(core: CoreClock) -> int:
    cycle = core.clock
    for pipe in range(PIPE_SLOTS):
        cycle = max(cycle, core.lanes[pipe].done)
    return cycle


@native
def _wait_for_sync(timing: Timing, core: CoreClock) -> None:
    bench = timing.machine.bench
    if bench.sync == Sync.WAIT:
        wait_for(timing, core.flags[bench.channel] - 1)
    elif bench.sync == Sync.AWAIT:
        wait_for(timing, timing.channels[bench.channel].last - 1)
    elif bench.sync in (Sync.DRAIN, Sync.DRAIN_ALL):
        for pipe in range(PIPE_SLOTS):
            if bench.sync == Sync.DRAIN_ALL or pipe == bench.pipe:
                wait_for(timing, core.lanes[pipe].last - 1)


@native
def _publish_sync(timing: Timing, core: CoreClock, step: int) -> None:
    bench = timing.machine.bench
    if bench.sync in (Sync.SET, Sync.WAIT):
        core.flags[bench.channel] = step + 1 if bench.sync == Sync.SET else 0
    elif bench.sync == Sync.SIGNAL:
        channel = timing.channels[bench.channel]
        channel.pending -= 1
        if channel.last == 0 or timing.end[step] > timing.end[channel.last - 1]:
            channel.last = step + 1


@native
def _time_step(timing: Timing, core: CoreClock, step: int, horizon: int) -> bool:
    """False if other cores must go first."""
    machine = timing.machine
    bench, row = machine.bench, machine.rows[step]
    decode_step(machine, step)
    if bench.sync == Sync.AWAIT and timing.channels[bench.channel].pending > 0:
        core.awaited = bench.channel + 1
        return False
    if row.context != core.context:
        core.clock, core.context = _drained(core), row.context
    lane, site = core.lanes[bench.pipe], machine.sites[row.site]
    ring = lane.issued % timing.costs.queue_depth
    # A cycle to issue it, and one to work out each operand that varies; then it needs a place in the queue.
    issue = max(core.clock + 1 + site.varying_count, lane.starts[ring])
    timing.ready, timing.cause = max(issue, lane.free), -1
    if site.ordering != Ordering.NONE:
        wait_for_hazards(timing, core, site.ordering)
    _wait_for_sync(timing, core)
    start = timing.ready
    if start > horizon and uses_global_bandwidth(machine):
        core.wake = start
        return False
    busy, latency = busy_and_latency(timing, start)
    end = max(start + busy + latency, lane.done)
    timing.start[step], timing.busy[step], timing.end[step], timing.waited_for[step] = start, busy, end, timing.cause
    lane.free, lane.done, lane.last, lane.starts[ring] = start + busy, end, step + 1, start
    lane.issued += 1
    core.clock = end if bench.pipe == Pipe.S else issue
    note_accesses(timing, core, step)
    _publish_sync(timing, core, step)
    return True


@native
def _pick_core(timing: Timing, end_step: int) -> tuple[int, int]:
    """The core that is furthest behind, or -1, and the cycle up to which it may run."""
    chosen, earliest, second, blocked = -1, _NEVER, _NEVER, -1
    for index in range(timing.core_count):
        core = timing.cores[index]
        if core.position == core.step_count or core.steps[core.position] >= end_step:
            continue
        if core.awaited and timing.channels[core.awaited - 1].pending > 0:
            blocked = index
        elif core.wake < earliest:
            chosen, earliest, second = index, core.wake, earliest
        else:
            second = min(second, core.wake)
    if chosen < 0 and blocked >= 0:  # the signals that it waits for come after waits of their own
        timing.channels[timing.cores[blocked].awaited - 1].pending = 0
        chosen = blocked
    return chosen, second + _SLACK


@export
def time_launch(timing: Timing, end_step: int) -> None:
    """Times the steps that are left before `end_step`, from when every core has finished the last launch."""
    began = 0
    for index in range(timing.core_count):
        began = max(began, _drained(timing.cores[index]))
    for index in range(timing.core_count):
        timing.cores[index].clock = timing.cores[index].wake = began
    while True:
        chosen, horizon = _pick_core(timing, end_step)
        if chosen < 0:
            return
        core = timing.cores[chosen]
        core.awaited = 0
        while core.position < core.step_count and core.steps[core.position] < end_step:
            if not _time_step(timing, core, core.steps[core.position], horizon):
                break
            core.position += 1
