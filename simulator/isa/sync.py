"""The synchronisation that a source asks for. It moves no data: it tells timing and checks what is ordered."""

from simulator.chip import Pipe
from simulator.isa.definition import Bench, Fields, Op, Sync
from simulator.native.marks import export

ALL_PIPES = 7
FLAGS_PER_CORE = 8 * 8 * 8


class Flag(Fields):
    source_pipe: int
    target_pipe: int
    flag: int


class Barrier(Fields):
    pipe: int  # or ALL_PIPES


class Meeting(Fields):
    """Between cores. A channel serves once: the front end takes a new one for each meeting."""

    channel: int
    pipe: int  # the pipe whose earlier work a signal follows


@export
def _flag_regions(flag: Flag, bench: Bench) -> None:
    bench.sync, bench.channel = bench.op.variant, (flag.source_pipe * 8 + flag.target_pipe) * 8 + flag.flag
    bench.pipe = flag.source_pipe if bench.sync == Sync.SET else flag.target_pipe


@export
def _barrier_regions(barrier: Barrier, bench: Bench) -> None:
    bench.sync, bench.pipe = (Sync.DRAIN_ALL, Pipe.S) if barrier.pipe == ALL_PIPES else (Sync.DRAIN, barrier.pipe)


@export
def _meeting_regions(meeting: Meeting, bench: Bench) -> None:
    bench.sync, bench.channel = bench.op.variant, meeting.channel
    bench.pipe = meeting.pipe if bench.sync == Sync.SIGNAL else Pipe.S


def _flag(flag: Flag) -> str:
    return f"{Pipe(flag.source_pipe).name}_{Pipe(flag.target_pipe).name} {flag.flag}"


def _pipes(barrier: Barrier) -> str:
    return "all pipes" if barrier.pipe == ALL_PIPES else Pipe(barrier.pipe).name


_PIPE = (0, max(Pipe))
_FLAG_LIMITS = {"source_pipe": _PIPE, "target_pipe": _PIPE, "flag": (0, 7)}
_MEETING_LIMITS = {"channel": (0, (1 << 26) - 1), "pipe": _PIPE}
OPS = [
    Op(
        "set_flag",
        Flag,
        _flag_regions,
        None,
        _flag,
        lambda flag: f"Raises flag {_flag(flag)} once {Pipe(flag.source_pipe).name} has finished its earlier work.",
        limits=_FLAG_LIMITS,
        variant=Sync.SET,
    ),
    Op(
        "wait_flag",
        Flag,
        _flag_regions,
        None,
        _flag,
        lambda flag: f"Holds {Pipe(flag.target_pipe).name} until flag {_flag(flag)} is up, then lowers it.",
        limits=_FLAG_LIMITS,
        variant=Sync.WAIT,
    ),
    Op(
        "barrier",
        Barrier,
        _barrier_regions,
        None,
        _pipes,
        lambda barrier: f"Lets the earlier work of {_pipes(barrier)} finish before any later work there starts.",
        limits={"pipe": (0, ALL_PIPES)},
        defaults={"pipe": ALL_PIPES},
    ),
    Op(
        "signal",
        Meeting,
        _meeting_regions,
        None,
        "to other cores",
        lambda meeting: f"Signals other cores once {Pipe(meeting.pipe).name} has finished its earlier work.",
        limits=_MEETING_LIMITS,
        variant=Sync.SIGNAL,
    ),
    Op(
        "await",
        Meeting,
        _meeting_regions,
        None,
        "for other cores",
        "Holds this core until the other cores have signalled.",
        limits=_MEETING_LIMITS,
        variant=Sync.AWAIT,
    ),
]
