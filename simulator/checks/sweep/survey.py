"""Sets the sweep up, runs it, and holds what it found."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.checks.sweep.loop import end_run, find_unwritten, find_writer, list_channels, sweep_rows
from simulator.checks.sweep.model import (
    CACHE_LINE,
    FIRST_STAMP,
    LANES,
    PLANES,
    RECENT_LINKS,
    SHARED,
    SIGNS,
    Clue,
    CoreView,
    Link,
    Meeting,
    Patch,
    ShortRead,
    Sighting,
    Sign,
    Space,
    Sweep,
    Trait,
)
from simulator.checks.sweep.owners import tensor_owners
from simulator.checks.sweep.polls import Polls, find_polls
from simulator.chip import Buffer
from simulator.engine.machine import BUFFERS, Machine, Ordering, Problem
from simulator.isa.definition import BLOCK, Op, Sync
from simulator.isa.elementwise import elementwise_regions
from simulator.isa.scalar_cache import Flush
from simulator.isa.sync import FLAGS_PER_CORE
from simulator.isa.sync import Meeting as MeetingFields
from simulator.isa.table import OPS
from simulator.native.structs import raw_address
from simulator.recording.recording import Recording
from simulator.recording.records import Tensor

_FIRST_SPLITS = _FIRST_LINKS = 1 << 16
_MAX_JUNK_READS = _MAX_SHORT_READS = 1 << 20
_MAX_GAPS = 256
_WATCHED_BEYOND_WRITES = 64 << 20  # bytes. Kernels of dynamic shape declare tensors far larger than they use
_WATCHED_IN_ALL = 1 << 30  # beyond writes, shared out: a host loop may allocate and free any number of those


def sites_with(recording: Recording, problem: Problem) -> list[int]:
    faults = recording.tables["faults"]
    steps = faults["step"][(faults["problem"] == problem) & (faults["step"] < recording.steps)]
    return recording.rows["site"][steps].tolist()


class Survey:
    def __init__(self, recording: Recording, stopped: bool) -> None:
        """If the run was `stopped` early, what it left unfinished is no fault."""
        self._recording, self._machine = recording, recording.new_machine()
        self.is_stopped = stopped
        self.steps = recording.steps - recording.counts.halted  # those that were executed
        self.defined, self.watched_bytes, self.written = _global_extents(recording)
        self.extreme_sites = sites_with(recording, Problem.EXTREME)
        sweep = self._sweep = self._swept(Polls())
        if (racing := _racing_steps(sweep)) and (polls := find_polls(recording, racing)).sightings:
            sweep = self._sweep = self._swept(polls)
        if not stopped:
            end_run(sweep, len(self.defined))
        self.junk_reads: NDArray[Any] = sweep.pointees["junk_reads"][: sweep.junk_read_count]
        self.has_all_junk_reads = sweep.junk_read_count < sweep.junk_read_capacity
        self.short_reads: NDArray[Any] = sweep.pointees["short_reads"][: sweep.short_read_count]
        table = sweep.pointees["clues"]
        self._clues = [Clue.over(table[position:]) for position in range(sweep.clue_count)]

    def clues(self, *signs: Sign) -> list[Clue]:
        return [clue for clue in self._clues if clue.sign in signs]

    def unwritten(self, tensor: Tensor) -> tuple[int, list[tuple[int, int]]]:
        """How many bytes of a global tensor nothing wrote, and the first such ranges of its allocation."""
        if self.defined[tensor.memory]:
            return 0, []
        gaps = np.zeros((_MAX_GAPS, 2), np.int64)
        end = tensor.address + tensor.size_bytes
        missing = find_unwritten(self._sweep, tensor.memory, tensor.address, end, gaps, _MAX_GAPS)
        return missing, [(start, stop) for start, stop in gaps.tolist() if stop]

    def last_writer(self, memory: int, address: int) -> int:
        """The step that wrote a byte of an allocation last; -1 if it was the host, or nothing."""
        return find_writer(self._sweep, memory, address)

    def _swept(self, polls: Polls) -> Sweep:
        splits, links = _FIRST_SPLITS, _FIRST_LINKS + self.steps
        while True:
            sweep = self._new_sweep(splits, links, polls)
            sweep_rows(sweep, self.steps)
            if sweep.split_count == splits:
                splits *= 16
            elif sweep.link_count == links:
                links *= 16
            else:
                return sweep

    def _new_sweep(self, splits: int, links: int, polls: Polls) -> Sweep:
        recording, catalog = self._recording, self._recording.catalog
        cores, sites = len(catalog.cores), len(catalog.sites)
        meetings, sightings, flag_writes = _with_polls(_meetings(recording, self._machine), polls)
        began = [
            catalog.launches[context.launch].first_step if context.launch >= 0 else 0 for context in catalog.contexts
        ]
        groups = np.zeros(sites, np.int32)
        for number, unsynced in enumerate(catalog.unsynced, 1):
            groups[list(unsynced.sites)] = number
        views, clocks = _core_views(cores)
        spaces, entries = self._spaces()
        sweep = Sweep(
            machine=self._machine,
            traits=np.array([_trait(op) for op in OPS.values()], np.int64),
            atomic_words=np.array([op.words.get("atomic", 0) for op in OPS.values()], np.int64),
            groups=groups,
            owners=tensor_owners(recording),
            written_owners=_written_owners(recording),
            launch_began=np.array(began, np.int32) + (FIRST_STAMP - 1),
            flushed=np.zeros(len(began), np.int32),
            cores=views,
            core_count=cores,
            local_spaces=spaces[: cores * BUFFERS],
            global_spaces=spaces[cores * BUFFERS :],
            meetings=meetings,
            is_poll=np.isin(np.arange(sites), polls.sites).astype(np.int16),
            sightings=sightings,
            flag_writes=flag_writes,
            meeting_clocks=np.empty((np.count_nonzero(meetings["awaits_left"]), cores, LANES), np.int32),
            splits=np.empty((splits, BLOCK), np.int32),
            split_capacity=splits,
            links=np.empty(1 + links, Link.record_dtype),
            link_capacity=links,
            recent_links=np.zeros(RECENT_LINKS, np.int32),
            atomic_kinds=np.zeros(FIRST_STAMP + self.steps, np.int16),
            progress=np.zeros(FIRST_STAMP + self.steps, np.int32),
            written_blocks=np.zeros(_blocks(recording.extents.max()), np.int64),
            epoch=1,
            clue_slots=np.zeros(sites * SIGNS, np.int32),
            clues=np.empty(sites * SIGNS, Clue.record_dtype),
            junk_reads=np.empty(_MAX_JUNK_READS, Patch.record_dtype),
            junk_read_capacity=_MAX_JUNK_READS,
            short_reads=np.empty(_MAX_SHORT_READS, ShortRead.record_dtype),
            short_read_capacity=_MAX_SHORT_READS,
        )
        sweep.pointees["arenas"] = clocks, entries
        return sweep

    def _spaces(self) -> tuple[NDArray[Any], NDArray[np.int32]]:
        """Each core's buffers, then the allocations; and the memory of their planes."""
        recording, cores = self._recording, len(self._recording.catalog.cores)
        spaces = Space.new_table(cores * BUFFERS + len(self.defined))
        local, shared = spaces[: cores * BUFFERS].reshape(cores, BUFFERS), spaces[cores * BUFFERS :]
        orderings = recording.tables["sites"]["ordering"][: len(recording.catalog.sites)]
        local["blocks"], local["can_race"] = _blocks(recording.extents), (orderings != Ordering.ALL).any()
        local["blocks"][:, Buffer.REG] = 0  # the hardware orders its registers
        shared["blocks"], shared["is_global"] = _blocks(self.watched_bytes), True
        shared["defined"], shared["can_race"] = self.defined, self.written
        sizes = spaces["blocks"] * PLANES
        entries = np.zeros(sizes.sum(), np.int32)
        spaces["entries"] = raw_address(entries) + entries.itemsize * (np.cumsum(sizes) - sizes)
        return spaces, entries


def _blocks(size_bytes: Any) -> Any:
    return -(-size_bytes // CACHE_LINE) * (CACHE_LINE // BLOCK)


def _trait(op: Op) -> Trait:
    if op.regions is elementwise_regions:
        return Trait.LANEWISE
    return Trait.FLUSH if op.fields is Flush else Trait.MOVE if op.pipe is None else Trait.NONE


def _global_extents(recording: Recording) -> tuple[NDArray[np.bool_], NDArray[np.int64], NDArray[np.bool_]]:
    """By allocation: whether it has contents from the start, the bytes to watch, and whether any core writes it."""
    allocations, writes = recording.catalog.allocations, recording.tables["writes"]
    sizes = np.array([allocation.size_bytes for allocation in allocations], np.int64)
    defined = np.array([allocation.defined for allocation in allocations], np.bool_)
    by_host = writes[writes["core"] < 0]
    defined[by_host["memory"][(by_host["order"] == 0) & (by_host["length"] >= sizes[by_host["memory"]])]] = True
    written, reach = np.zeros(len(sizes), np.bool_), np.zeros(len(sizes), np.int64)
    written[writes["memory"][writes["core"] >= 0]] = True
    ends = writes["start"] + np.maximum((writes["count"] - 1) * writes["stride"], 0) + writes["length"]
    np.maximum.at(reach, writes["memory"], ends)
    large = int(np.count_nonzero(~defined & (sizes - reach > _WATCHED_IN_ALL // max(len(sizes), 1))))
    beyond = min(_WATCHED_BEYOND_WRITES, _WATCHED_IN_ALL // max(large, 1))
    return defined, np.minimum(sizes, np.where(defined, reach * written, reach + beyond)), written


def _written_owners(recording: Recording) -> NDArray[np.int32]:
    """A site that overruns its tensor writes others too, and has a finding for that already."""
    owners = np.zeros(len(recording.catalog.sites), np.int32)
    owners[sites_with(recording, Problem.OUT_OF_BOUNDS)] = SHARED
    return owners


def _meetings(recording: Recording, machine: Machine) -> NDArray[Any]:
    ops = [OPS[site.op] for site in recording.catalog.sites]
    roles = np.array([op.variant if op.fields is MeetingFields else Sync.NONE for op in ops], np.int8)
    steps = np.flatnonzero(roles[recording.rows["site"]] if roles.any() else []).astype(np.int32)
    channels = np.zeros(len(steps), np.int32)
    list_channels(machine, steps, len(steps), channels)
    meetings = Meeting.new_table(channels.max(initial=-1) + 1)
    awaited = channels[roles[recording.rows["site"][steps]] == Sync.AWAIT]
    meetings["awaits_left"] = np.bincount(awaited, minlength=len(meetings))
    return meetings


def _racing_steps(sweep: Sweep) -> list[int]:
    clues = sweep.pointees["clues"][: sweep.clue_count]
    between_cores = clues[np.isin(clues["sign"], (Sign.CORE_RACE, Sign.TAIL_READ, Sign.CORES_AGREE))]
    return [*between_cores["step"].tolist(), *between_cores["other"].tolist()]


def _with_polls(meetings: NDArray[Any], polls: Polls) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """The meetings, with one more for each write that a poll sees; and the tables of those polls and writes."""
    steps, writes = np.array(polls.sightings, np.int64).reshape(-1, 2).T
    seen, channels, counts = np.unique(writes, return_inverse=True, return_counts=True)
    added = Meeting.new_table(len(seen))
    added["awaits_left"] = counts

    def table(at: NDArray[np.int64], channel: NDArray[np.int64]) -> NDArray[Any]:
        rows = Sighting.new_table(len(at) + 1)
        rows["step"], rows["channel"][:-1] = np.append(at, -1), len(meetings) + channel
        return rows

    return np.concatenate([meetings, added]), table(steps, channels), table(seen, np.arange(len(seen)))


def _core_views(count: int) -> tuple[NDArray[Any], list[NDArray[np.int32]]]:
    lengths = {"last": LANES, "progress": LANES, "known": LANES * LANES, "foreign": count * LANES}
    lengths |= {"flag_clocks": FLAGS_PER_CORE * LANES, "flag_sets": FLAGS_PER_CORE}
    views, arrays = CoreView.new_table(count), [np.zeros((count, length), np.int32) for length in lengths.values()]
    views["context"] = -1
    for name, array in zip(lengths, arrays, strict=True):
        views[name] = raw_address(array) + array.strides[0] * np.arange(count)
    return views, arrays
