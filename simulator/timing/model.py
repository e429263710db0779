"""The state of the timing pass."""

from simulator.engine.machine import Machine
from simulator.native.structs import Int32s, Ints, Ref, Struct, Table

PIPE_SLOTS = 8  # one for each pipe, and one spare
CALENDAR_SLOTS = 1 << 16


class Costs(Struct):
    """The chip's `Costs`."""

    vector_latency: int
    vector_min: int
    cube_setup: int
    cube_latency: int
    scalar_local: int
    scalar_global: int
    queue_depth: int
    bank_groups: int
    global_bytes_per_cycle: int


class Lane(Struct):
    """One pipe of one core."""

    free: int  # when it can start another instruction
    done: int  # when all that it has started is complete
    last: int  # 1 + its last step
    issued: int
    starts: Ints  # of the last `queue_depth` instructions, in a ring


class CoreClock(Struct):
    steps: Int32s
    step_count: int
    position: int
    context: int
    clock: int  # when the scalar unit issues the next instruction
    wake: int  # the cycle of what it was about to do when it gave way to another core
    awaited: int  # 1 + the channel on which it is blocked
    lanes: Table[Lane]
    flags: Int32s  # by channel: 1 + the step that raised it
    shadow: Int32s  # by pipe, then by block: 1 + the last step to read it. The spare slot has the last writer
    readers: Ints  # by buffer: a bit for each pipe that has read it


class Channel(Struct):
    pending: int  # signals not yet timed
    last: int  # 1 + the signal that arrives last


class CalendarSlot(Struct):
    period: int
    used_bytes: float


class Timing(Struct):
    machine: Ref[Machine]
    costs: Ref[Costs]
    cores: Table[CoreClock]
    core_count: int
    channels: Table[Channel]
    calendar: Table[CalendarSlot]
    first_blocks: Ints  # by buffer: where its blocks start in a shadow; one more entry ends the last
    # What the instruction being timed must wait for
    ready: int
    cause: int
    # The result, by step
    start: Ints
    end: Ints
    busy: Int32s
    waited_for: Int32s
