"""The state of the sweep. It names a row by its stamp, `step + FIRST_STAMP`."""

from enum import IntEnum

from simulator.engine.machine import Machine
from simulator.native.marks import native
from simulator.native.structs import Int16s, Int32, Int32s, Ints, Ref, Struct, Table

NEVER, HOST, FIRST_STAMP = 0, 1, 2
SHARED = -1  # as an owner: none, or several
LANES = 8  # a clock has a stamp for each pipe of a core
CACHE_LINE = 64  # bytes
RECENT_LINKS = 1024


class Plane(IntEnum):
    """What a shadow holds for each byte: the stamp of the last row that did this to it."""

    WRITE = 0
    JUNK_READ = 1
    SCALAR_STORE = 2  # anywhere in its cache line
    FLUSH = 3
    ATOMIC = 4  # the next plane has, in place of a stamp, the first `Link` of a list of the earlier ones
    READ = 6  # likewise in global memory; in a local buffer, each pipe has a plane from here on


PLANES = Plane.READ + LANES - 1


class Sign(IntEnum):
    PIPE_RACE = 0
    SAME_VALUES = 1  # two writes of a core race, but the later changes nothing
    SHORT_PRODUCT = 2  # the cube orders its products only if they are large
    SCALAR_LOAD_FIRST = 3  # in practice, a load is over before what follows it starts
    CORE_RACE = 4
    TAIL_READ = 5  # a move reads less than a block of what another core writes, perhaps only to fill its last
    CORES_AGREE = 6  # two cores race, but the write changes nothing
    SET_TWICE = 7
    LEFT_SET = 8
    FEEDS_ITSELF = 9  # an instruction reads what it has just written
    OVERLAPS_AHEAD = 10  # within a repeat, a source lies partly on the destination, further on
    SHARED_LINE = 11
    READ_UNFLUSHED = 12
    NEVER_FLUSHED = 13
    FAR_AHEAD = 14  # nothing orders two rows of a core, but the later cannot catch the earlier


SIGNS = len(Sign)


class Trait(IntEnum):
    """What the sweep must know of an instruction beyond its regions."""

    NONE = 0
    LANEWISE = 1  # its fields are a `Vector`, and each lane of the result depends on the same lane of the sources
    MOVE = 2
    FLUSH = 3  # its fields are a `Flush`


class Clue(Struct):
    """All repeats of one sign at one site, described by the first."""

    sign: int
    step: int
    other: int  # the earlier step involved, or -1
    operand: int  # of `step`, or -1
    start: int  # the first bytes involved, in that operand's buffer or allocation
    end: int
    count: int
    latest: int  # the step that was counted last


class Patch(Struct):
    """Bytes that `step` reads or writes through `operand`, in the buffer or allocation of `tensor`."""

    step: Int32
    operand: Int32
    tensor: Int32
    pattern: Int32  # the 16 bits with which an experiment fills them
    start: int
    end: int


class ShortRead(Patch):
    """One occurrence of `Sign.TAIL_READ`. `step` is the reader; `operand` and `tensor` are those of the later step."""

    later: Int32
    earlier: Int32


class Link(Struct):
    stamp: Int32
    rest: Int32  # the next link, or 0
    clear_for: int  # a context, pipe and kind of access with which nothing from here on races; else -1


class Space(Struct):
    """The shadow of a local buffer or a global allocation: PLANES planes of one entry a block."""

    entries: Int32s
    blocks: int
    is_global: bool
    defined: bool  # it had contents from the start
    can_race: bool
    used: int  # a bit for each plane that has been marked
    atomic_kind: int  # of the latest atomic write
    mixes_atomics: bool


class CoreView(Struct):
    """What a core knows to be complete. A stamp in a clock stands for that row and all before it on its pipe."""

    context: int
    began: int  # the stamp just before its context's first row
    last: Int32s  # by pipe: the latest row issued
    known: Int32s  # a clock for each pipe. That of S holds for all, as S issues to them
    foreign: Int32s  # a clock for each core
    flag_clocks: Int32s
    flag_sets: Int32s  # by flag: the row that raised it, if it is up
    raised: int  # how many are up
    last_site: int
    progress: Int32s  # by pipe: V's count of repeats, MTE2's latest move, and the latest flag that S set
    streamed: int  # the latest vector row, if it wrote from its address upwards
    streamed_end: int


class Meeting(Struct):
    awaits_left: Int32
    slot: Int32  # 1 + its place in `Sweep.meeting_clocks`


class Sighting(Struct):
    """A poll that is the first of its core to see a write, and the meeting that this amounts to."""

    step: int
    channel: int


class Sweep(Struct):
    machine: Ref[Machine]
    traits: Ints  # by op
    atomic_words: Ints  # by op: the position of its field `atomic`
    groups: Int32s  # by site: the scope without automatic sync that holds it, from 1; else 0
    owners: Int32s  # by tensor: 1 + its declaration, if it starts as junk wherever it is placed; else SHARED
    written_owners: Int32s  # by site: the owner of all that it has written; 0 until it writes
    launch_began: Int32s  # by context: the stamp just before its launch
    flushed: Int32s  # by context: the last row that flushed its whole cache
    cores: Table[CoreView]
    core_count: int
    local_spaces: Table[Space]  # by core * BUFFERS + buffer
    global_spaces: Table[Space]
    meetings: Table[Meeting]
    meeting_clocks: Int32s
    meeting_slots: int  # how many have been used
    free_meeting_slot: int  # 1 + the head of a list
    is_poll: Int16s  # by site
    sightings: Table[Sighting]  # in order of step, and ending with one at no step
    flag_writes: Table[Sighting]  # likewise, the writes that those see
    next_sighting: int
    next_flag_write: int
    # A block whose bytes differ has a negative entry, and a row of stamps here
    splits: Int32s
    split_count: int
    split_capacity: int  # if this is reached, the sweep must start again with more
    free_split: int
    links: Table[Link]  # from 1
    link_count: int
    link_capacity: int  # as `split_capacity`
    recent_links: Int32s  # by a hash of their fields, so that an equal one is seldom made twice
    atomic_kinds: Int16s  # by stamp: the operation and type of an atomic write; else 0
    progress: Int32s  # by stamp: that of its core and pipe, once the row is issued
    # For overlaps: by block of UB, `epoch` + the place among its instruction's blocks at which it was written
    written_blocks: Ints
    epoch: int
    # The current row
    stamp: int
    core: Ref[CoreView]
    next_write: int  # the first entry of the journal that is not before it
    # The results
    clue_slots: Int32s  # by site * SIGNS + sign: 1 + the position in `clues`
    clues: Table[Clue]
    clue_count: int
    junk_reads: Table[Patch]
    junk_read_count: int
    junk_read_capacity: int
    short_reads: Table[ShortRead]
    short_read_count: int
    short_read_capacity: int  # any more count as races, untested


@native
def add_clue(sweep: Sweep, sign: int, stamp: int, other: int, operand: int, start: int, end: int) -> None:
    step = stamp - FIRST_STAMP
    slot = sweep.machine.rows[step].site * SIGNS + sign
    if sweep.clue_slots[slot] == 0:
        clue = sweep.clues[sweep.clue_count]
        clue.sign, clue.step, clue.other, clue.count, clue.latest = sign, step, max(other - FIRST_STAMP, -1), 0, -1
        clue.operand, clue.start, clue.end = operand, start, end
        sweep.clue_count += 1
        sweep.clue_slots[slot] = sweep.clue_count
    clue = sweep.clues[sweep.clue_slots[slot] - 1]
    clue.count += clue.latest != step
    clue.latest = step
