"""Happens-before, as vector clocks. A pipe starts its rows in order, but only sync tells that one is complete."""

import numpy as np

from simulator.checks.sweep.model import FIRST_STAMP, LANES, NEVER, CoreView, Sign, Sweep, add_clue
from simulator.chip import Pipe
from simulator.engine.machine import Ordering, Row
from simulator.isa.definition import Sync
from simulator.isa.sync import FLAGS_PER_CORE
from simulator.native.marks import native
from simulator.native.primitives import address_of, at, fill_bytes
from simulator.native.structs import Int32s


@native
def row_of(sweep: Sweep, stamp: int) -> Row:
    return sweep.machine.rows[stamp - FIRST_STAMP]


@native
def _clock(clocks: Int32s, index: int) -> Int32s:
    return at(address_of(clocks) + 4 * LANES * index, np.int32)


@native
def _join(target: Int32s, source: Int32s, length: int) -> None:
    for lane in range(length):
        target[lane] = max(target[lane], source[lane])


@native
def _learn(target: Int32s, core: CoreView, pipe: int) -> None:
    """Adds what is complete once a pipe has finished all that was issued to it."""
    _join(target, _clock(core.known, pipe), LANES)
    _join(target, _clock(core.known, Pipe.S), LANES)
    target[pipe] = max(target[pipe], core.last[pipe])


@native
def order_after(sweep: Sweep, pipe: int) -> None:
    """As if a flag from `pipe`, or a barrier, stood just before the current row."""
    _learn(_clock(sweep.core.known, sweep.machine.bench.pipe), sweep.core, pipe)


@native
def drain(core: CoreView) -> None:
    _join(_clock(core.known, Pipe.S), core.last, LANES)


@native
def is_complete(sweep: Sweep, stamp: int) -> bool:
    """Whether an earlier row is surely over before the current one starts."""
    core = sweep.core
    if stamp <= sweep.launch_began[core.context]:
        return True
    row, pipe = row_of(sweep, stamp), sweep.machine.bench.pipe
    if row.context != core.context:  # even on one core, as the chip gives blocks to cores in no set order
        return stamp <= core.foreign[row.core * LANES + row.pipe]
    known = max(core.known[pipe * LANES + row.pipe], core.known[Pipe.S * LANES + row.pipe])
    return stamp <= known or pipe == row.pipe == Pipe.S


@native
def _meeting_clock(sweep: Sweep, slot: int) -> Int32s:
    return _clock(sweep.meeting_clocks, (slot - 1) * sweep.core_count)


@native
def _signal(sweep: Sweep, row: Row, channel: int) -> None:
    meeting, width = sweep.meetings[channel], sweep.core_count * LANES
    if meeting.awaits_left == 0:
        return
    if meeting.slot == 0:
        if sweep.free_meeting_slot:
            meeting.slot = sweep.free_meeting_slot
            sweep.free_meeting_slot = _meeting_clock(sweep, meeting.slot)[0]
        else:
            sweep.meeting_slots += 1
            meeting.slot = sweep.meeting_slots
        fill_bytes(address_of(_meeting_clock(sweep, meeting.slot)), 0, 4 * width)
    clock = _meeting_clock(sweep, meeting.slot)
    _join(clock, sweep.core.foreign, width)
    _learn(_clock(clock, row.core), sweep.core, row.pipe)
    if sweep.machine.sites[row.site].ordering == Ordering.ALL:
        _join(_clock(clock, row.core), sweep.core.last, LANES)


@native
def _await(sweep: Sweep, row: Row, channel: int) -> None:
    meeting = sweep.meetings[channel]
    meeting.awaits_left -= 1
    if meeting.slot == 0:
        return
    clock = _meeting_clock(sweep, meeting.slot)
    _join(sweep.core.foreign, clock, sweep.core_count * LANES)
    _join(_clock(sweep.core.known, Pipe.S), _clock(clock, row.core), LANES)
    if meeting.awaits_left == 0:
        clock[0], sweep.free_meeting_slot = sweep.free_meeting_slot, meeting.slot


@native
def synchronise(sweep: Sweep, row: Row) -> None:
    bench, core = sweep.machine.bench, sweep.core
    if bench.sync == Sync.SET:
        if core.flag_sets[bench.channel]:
            add_clue(sweep, Sign.SET_TWICE, sweep.stamp, core.flag_sets[bench.channel], -1, 0, 0)
        else:
            core.raised += 1
        core.flag_sets[bench.channel] = sweep.stamp
        _learn(_clock(core.flag_clocks, bench.channel), core, row.pipe)
    elif bench.sync == Sync.WAIT:
        core.raised -= core.flag_sets[bench.channel] != NEVER
        core.flag_sets[bench.channel] = NEVER
        _join(_clock(core.known, row.pipe), _clock(core.flag_clocks, bench.channel), LANES)
    elif bench.sync == Sync.DRAIN:
        order_after(sweep, row.pipe)
    elif bench.sync == Sync.DRAIN_ALL:
        drain(core)
    elif bench.sync == Sync.SIGNAL:
        _signal(sweep, row, bench.channel)
    elif bench.sync == Sync.AWAIT:
        _await(sweep, row, bench.channel)


@native
def follow_polls(sweep: Sweep, row: Row) -> None:
    """Once the row is issued: a flag's write is a signal, and a poll that sees it awaits that."""
    step = sweep.stamp - FIRST_STAMP
    if sweep.flag_writes[sweep.next_flag_write].step == step:
        _signal(sweep, row, sweep.flag_writes[sweep.next_flag_write].channel)
        sweep.next_flag_write += 1
    while sweep.sightings[sweep.next_sighting].step == step:
        _await(sweep, row, sweep.sightings[sweep.next_sighting].channel)
        sweep.next_sighting += 1


@native
def end_block(sweep: Sweep, core: CoreView) -> None:
    for flag in range(FLAGS_PER_CORE if core.raised else 0):
        if core.flag_sets[flag]:
            add_clue(sweep, Sign.LEFT_SET, core.flag_sets[flag], NEVER, -1, 0, 0)
            core.flag_sets[flag] = NEVER
    core.raised = 0
