"""The timing pass. A core's scalar unit issues in order to its pipes' queues; each pipe runs its queue in order.

Cores take turns by the simulated clock, so that they book the shared bandwidth in the order in which they ask for it.
"""

from simulator.chip import Buffer, Pipe
from simulator.engine.decoding import buffer_of, decode_step
from simulator.engine.machine import Ordering
from simulator.isa.definition import WRITE, Sync
from simulator.native.marks import export, native
from simulator.native.structs import Int32s
from simulator.timing.costs import busy_and_latency, uses_global_bandwidth
from simulator.timing.flaws import is_mended, portion
from simulator.timing.hazards import note_accesses, wait_for, wait_for_hazards, wait_for_reuse
from simulator.timing.model import PIPE_SLOTS, CoreClock, Flaw, Moment, Timing
from simulator.timing.transfers import stream_of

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
def _catch_up(core: CoreClock, other: CoreClock) -> None:
    """Holds a core's scalar unit until all the work of a core is complete."""
    for pipe in range(PIPE_SLOTS):
        lane = other.lanes[pipe]
        if lane.done > core.clock:
            core.clock, core.pacer, core.paced_by = lane.done, lane.last - 1, Moment.END


@native
def _wait_for_sync(timing: Timing, core: CoreClock) -> None:
    bench = timing.machine.bench
    if bench.sync == Sync.WAIT:
        wait_for_reuse(timing, core.flags[bench.channel] - 1)
    elif bench.sync == Sync.AWAIT:
        wait_for(timing, timing.channels[bench.channel].last - 1)
    elif bench.sync in (Sync.DRAIN, Sync.DRAIN_ALL):
        for pipe in range(PIPE_SLOTS):
            if bench.sync == Sync.DRAIN_ALL or pipe == bench.pipe:
                wait_for(timing, core.lanes[pipe].last - 1)


@native
def _wait_for_data_only(timing: Timing, core: CoreClock) -> None:
    """What takes the place of sync that is left out: every wait that the data needs, and no other."""
    machine = timing.machine
    wait_for_hazards(timing, core, Ordering.ALL)
    for index in range(machine.bench.region_count):
        region = machine.bench.regions[index]
        if buffer_of(machine, region.operand) == Buffer.GM:
            stream = stream_of(timing, core, region.operand)
            wait_for(timing, (stream.reader if region.access & WRITE else stream.writer) - 1)
    if machine.bench.sync == Sync.SIGNAL:
        for pipe in range(PIPE_SLOTS):
            wait_for(timing, core.lanes[pipe].last - 1)


@native
def _gather_waits(timing: Timing, core: CoreClock) -> None:
    ordering = timing.machine.sites[timing.site].ordering
    if timing.mended in (Flaw.BARRIER, Flaw.FLAG):
        _wait_for_data_only(timing, core)
        if timing.treated[timing.site]:
            return
    elif ordering != Ordering.NONE:
        wait_for_hazards(timing, core, ordering)
    _wait_for_sync(timing, core)
    if timing.mended == Flaw.SINGLE_BUFFER:
        wait_for(timing, core.deferred[timing.site] - 1)


@native
def _link(timing: Timing, core: CoreClock, issue: int, latency: int) -> None:
    """Notes what decided the times of the step, before its core and lane move on."""
    step, lane = timing.step, core.lanes[timing.machine.bench.pipe]
    link, start = timing.links[step], timing.start[step]
    if issue > core.clock + timing.costs.issue_cycles:
        link.issued_after, link.issued_at = lane.queue[lane.slot] - 1, Moment.START
    else:
        link.issued_after, link.issued_at = core.pacer, core.paced_by
    if timing.cause >= 0:
        link.started_after, link.started_at = timing.cause, Moment.END
    elif start == lane.free:
        link.started_after, link.started_at = lane.last - 1, Moment.FREE
    else:
        link.started_after, link.started_at = step, Moment.ISSUE
    ends_itself = timing.end[step] == start + timing.busy[step] + latency
    link.ended_with = step if ends_itself else timing.links[lane.last - 1].ended_with


@native
def _publish_sync(timing: Timing, core: CoreClock, step: int) -> None:
    bench = timing.machine.bench
    if bench.sync in (Sync.SET, Sync.WAIT):
        core.flags[bench.channel] = step + 1 if bench.sync == Sync.SET else 0
    elif bench.sync == Sync.AWAIT:
        core.last_meeting = step + 1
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
        _catch_up(core, core)
        core.context = row.context
    lane = core.lanes[bench.pipe]
    issue, oldest = core.clock + timing.costs.issue_cycles, lane.queue[lane.slot] - 1
    if oldest >= 0:  # it needs a place in the queue
        issue = max(issue, timing.start[oldest])
    unhindered = max(issue, lane.free)
    timing.step, timing.site, timing.ready, timing.cause, timing.deferred = step, row.site, unhindered, -1, -1
    _gather_waits(timing, core)
    start = timing.ready
    if start > horizon and uses_global_bandwidth(machine):
        core.wake = start
        return False
    if start > unhindered and bench.sync in (Sync.WAIT, Sync.DRAIN, Sync.DRAIN_ALL):
        is_mended(timing, Flaw.FLAG if bench.sync == Sync.WAIT else Flaw.BARRIER, float(start - unhindered))
    timing.merged = 1.0
    busy, latency = busy_and_latency(timing, core, start)
    core.work += busy
    end = max(start + busy + latency, lane.done)
    timing.start[step], timing.busy[step], timing.end[step], timing.waited_for[step] = start, busy, end, timing.cause
    if timing.traced:
        _link(timing, core, issue, latency)
    if timing.mended == Flaw.SINGLE_BUFFER:
        core.deferred[row.site] = timing.deferred + 1
    lane.free, lane.done, lane.last, lane.queue[lane.slot] = start + busy, end, step + 1, step + 1
    lane.slot = lane.slot + 1 if lane.slot + 1 < timing.costs.queue_depth else 0
    if bench.pipe == Pipe.S:
        core.clock, core.pacer, core.paced_by = end, step, Moment.END
    else:
        core.clock, core.pacer, core.paced_by = issue, step, Moment.ISSUE
    if timing.merged < 1:
        core.clock -= portion(timing, timing.costs.issue_cycles * (1 - timing.merged))
    note_accesses(timing, core, step)
    _publish_sync(timing, core, step)
    return True


@native
def _pick_core(timing: Timing, end_step: int) -> tuple[int, int]:
    """The core that is furthest behind, or -1, and the cycle up to which it may run."""
    chosen, earliest, second, blocked = -1, _NEVER, _NEVER, -1
    for index in range(timing.core_count):
        core = timing.cores[index]
        if not core.is_running:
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
    first = timing.cores[0]
    for index in range(timing.core_count):
        _catch_up(first, timing.cores[index])
    for index in range(timing.core_count):
        core = timing.cores[index]
        core.clock, core.wake, core.pacer, core.paced_by = first.clock, first.clock, first.pacer, first.paced_by
        core.is_running = core.position < core.step_count and core.steps[core.position] < end_step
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
        core.is_running = core.position < core.step_count and core.steps[core.position] < end_step
