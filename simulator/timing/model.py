"""The state of the timing pass."""

from enum import IntEnum

from simulator.engine.machine import Machine
from simulator.native.structs import Bytes, Float32, Floats, Int16, Int32, Int32s, Ints, Ref, Struct, Table

PIPE_SLOTS = 8  # one for each pipe, and one spare
CALENDAR_SLOTS = 1 << 16
STREAMS = 32  # allocations beyond this many share entries
SCALAR_LINES = 256
NO_ROUTE = -1


class Flaw(IntEnum):
    """A way to lose time. The pass tallies them all, and can time a run as if one were mended."""

    NONE = 0
    BANK_CONFLICT = 1
    TINY_BURSTS = 2
    UNALIGNED_BURSTS = 3
    IDLE_LANES = 4
    BARRIER = 5
    FLAG = 6
    SINGLE_BUFFER = 7
    RELOAD = 8


FLAWS = len(Flaw)


class Shape(IntEnum):
    """What the pass may assume about an instruction's fields."""

    OTHER = 0
    READS_LANES = 1  # a `Vector` whose sources are laid out by its strides
    ELEMENTWISE = 2  # and so is its destination
    PRODUCT = 3  # an `Mmad`


class Moment(IntEnum):
    """In the life of a step."""

    ISSUE = 0
    START = 1
    FREE = 2  # it leaves its pipe
    END = 3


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
    issue_cycles: int
    burst_cycles: int
    line_bytes: int
    l2_kib: int
    l2_bytes_per_cycle: int
    read_miss_latency: int
    write_miss_latency: int


class Lane(Struct):
    """One pipe of one core."""

    free: int  # when it can start another instruction
    done: int  # when all that it has started is complete
    last: int  # 1 + its last step
    queue: Int32s  # 1 + each of its last `queue_depth` steps, in a ring
    slot: int  # the oldest of those


class Stream(Struct):
    """What one core last did with one allocation of global memory."""

    context: int
    memory: int
    source: int  # of the last load: its address there, its size, and where it went
    size_bytes: int
    target: int
    reader: int  # 1 + a step
    writer: int


class CoreClock(Struct):
    steps: Int32s
    step_count: int
    position: int
    is_running: bool  # it has steps left in this launch
    context: int
    clock: int  # when the scalar unit begins to issue the next instruction
    pacer: int  # the step, or -1, and its Moment, that set `clock`
    paced_by: int
    wake: int  # the cycle of what it was about to do when it gave way to another core
    awaited: int  # 1 + the channel on which it is blocked
    last_meeting: int  # 1 + its last await, after which other cores may have changed what it loaded
    l2_until: int  # when its last transfer through L2 ends
    memory_until: int  # likewise, for one that went on to memory
    work: int  # its busy cycles so far, had it met no rival for bandwidth
    hits_l2: bool  # its last read did not
    lanes: Table[Lane]
    flags: Int32s  # by channel: 1 + the step that raised it
    shadow: Int32s  # by pipe, then by block: 1 + the last step to read it. The spare slot has the last writer
    readers: Ints  # by buffer: a bit for each pipe that has read it
    streams: Table[Stream]
    scalar_lines: Ints  # the tags of the scalar unit's cache
    deferred: Int32s  # by site: 1 + the step for which its last execution did not wait, thanks to a second buffer


class Channel(Struct):
    pending: int  # signals not yet timed
    last: int  # 1 + the signal that arrives last


class CalendarSlot(Struct):
    period: int
    used_bytes: float


class Cache(Struct):
    """L2. Lines leave it in the order in which they came."""

    capacity: int  # lines
    line_shift: int
    admitted: int  # lines so far
    first_lines: Ints  # by allocation; one more entry ends the last
    arrivals: Ints  # by line: the value of `admitted` that it brought about, or 0
    dirty: Bytes  # by arrival, in a ring
    bypassed: Bytes  # by tensor


class Traffic(Struct):
    """The global side of the copy being timed."""

    bursts: int
    size_bytes: int
    straddled_bytes: int  # carried in vain by bursts that start inside a line and leave it
    memory_bytes: int  # fetched from behind L2, or written back there
    misses: bool


class Tally(Struct):
    """One flaw at one site."""

    count: int
    cycles: float
    step: int  # the first


class Link(Struct):
    """What decided the times of a step: other steps, each with a Moment. And the work that it did."""

    issued_after: Int32
    started_after: Int32
    ended_with: Int32  # itself, or an earlier step of its pipe that took longer
    issued_at: Int16
    started_at: Int16
    work: Float32  # bytes for a move, else operations
    least_cycles: Float32  # that work at the full rate of its path or unit
    memory_bytes: Float32
    route: Int32  # source * BUFFERS + target, or NO_ROUTE


class Timing(Struct):
    machine: Ref[Machine]
    costs: Ref[Costs]
    speeds: Floats  # by pipe: 1, unless the question is what a faster one would bring
    shapes: Bytes  # by op
    cores: Table[CoreClock]
    core_count: int
    channels: Table[Channel]
    l2_calendar: Table[CalendarSlot]
    memory_calendar: Table[CalendarSlot]
    cache: Ref[Cache]
    traffic: Ref[Traffic]
    first_blocks: Ints  # by buffer: where its blocks start in a shadow; one more entry ends the last
    # The flaw to leave out, and by site, where
    mended: int
    treated: Bytes
    carry: float  # the fraction of a cycle that rounding has left over
    # The instruction being timed, and what it must wait for
    step: int
    site: int
    ready: int
    cause: int
    deferred: int
    merged: float  # below 1, it stands for this share of a larger instruction
    # So far
    memory_bytes: float  # all that has come from behind L2, or gone there
    # The result, by step
    start: Ints
    end: Ints
    busy: Int32s
    waited_for: Int32s
    traced: bool  # else there are no links
    links: Table[Link]
    tallies: Table[Tally]  # by site * FLAWS + flaw
