"""Sync that a kernel builds itself: one core writes a flag to global memory, and another reads it until it changes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from simulator.chip import Buffer, Pipe
from simulator.recording.instruction import Decoder
from simulator.recording.recording import Recording

_MOST_FLAG_BYTES = 1 << 14  # a cache line or so for each core
_REREADS = 16  # of the same bytes, with no write by this core, that show a loop to be waiting
_MOST_UNMARKED_READS = 20_000
_ROWS_UNTIL_TEST = 64  # from a move of the flags to the scalar unit's look at them

_Watch = tuple[int, int, int, int]  # a context, and the allocation, start and end of the bytes that it reads


@dataclass
class Polls:
    sites: list[int] = field(default_factory=list)
    sightings: list[tuple[int, int]] = field(default_factory=list)  # a poll's step, and a write that it is first to see


def find_polls(recording: Recording, racing_steps: Iterable[int]) -> Polls:
    """Among the reads in loops that look like waits, and those that race and are seen to wait."""
    decoder, sites, polls = Decoder(recording), recording.rows["site"], Polls()
    marked = {position for position, site in enumerate(recording.catalog.sites) if site.may_poll}
    for site in sorted(marked | {int(sites[step]) for step in racing_steps}):
        steps = np.flatnonzero(sites == site)
        is_suspect = site in marked or _REREADS < len(steps) <= _MOST_UNMARKED_READS
        if not (is_suspect and len(steps) and _feeds_scalar_unit(recording, decoder, int(steps[0]))):
            continue
        watches = _watches(recording, decoder, steps.tolist())
        seen = [(reads, list(_sightings(recording, watch, reads))) for watch, reads in watches.items()]
        if site in marked or any(_waited(recording, reads, poll) for reads, found in seen for poll, _ in found):
            polls.sites.append(site)
            polls.sightings += [sighting for _, found in seen for sighting in found]
    polls.sightings.sort()
    return polls


def _feeds_scalar_unit(recording: Recording, decoder: Decoder, step: int) -> bool:
    instruction = decoder(step)
    shared = [access for access in instruction.accesses if access.tensor.buffer is Buffer.GM]
    if len(shared) != 1 or shared[0].writes or shared[0].size_bytes > _MOST_FLAG_BYTES:
        return False
    own = recording.core_steps[recording.rows["core"][step]]
    following = recording.rows["site"][own[np.searchsorted(own, step) :][:_ROWS_UNTIL_TEST]]
    return instruction.pipe is Pipe.S or any(recording.catalog.sites[site].op == "load" for site in following)


def _watches(recording: Recording, decoder: Decoder, steps: list[int]) -> dict[_Watch, list[int]]:
    watches = defaultdict(list)
    for step in steps:
        for access in decoder(step).accesses:
            if access.tensor.buffer is Buffer.GM:
                starts, lengths = access.runs()
                start, end = (access.tensor.address + int(edge) for edge in (starts.min(), (starts + lengths).max()))
                watches[int(recording.rows["context"][step]), access.tensor.memory, start, end].append(step)
    return watches


def _sightings(recording: Recording, watch: _Watch, reads: list[int]) -> Iterator[tuple[int, int]]:
    context, memory, start, end = watch
    began = recording.catalog.launches[recording.catalog.contexts[context].launch].first_step
    writes = _writes_between(recording, began, reads[-1])
    ends = writes["start"] + np.maximum((writes["count"] - 1) * writes["stride"], 0) + writes["length"]
    steps = np.unique(writes["order"][(writes["memory"] == memory) & (writes["start"] < end) & (start < ends)] // 2)
    steps = steps[recording.rows["context"][steps] != context]
    return zip(np.array(reads)[np.searchsorted(reads, steps)].tolist(), steps.tolist(), strict=True)


def _waited(recording: Recording, reads: list[int], poll: int) -> bool:
    earlier = reads.index(poll) - _REREADS
    if earlier < 0:
        return False
    return recording.rows["core"][poll] not in _writes_between(recording, reads[earlier], poll)["core"]


def _writes_between(recording: Recording, first: int, end: int) -> NDArray[np.void]:
    """Those of the cores, whose `order` is one more than twice their step."""
    writes = recording.tables["writes"]
    between: NDArray[np.void] = writes[slice(*np.searchsorted(writes["order"], [2 * first, 2 * end]))]
    return between[between["core"] >= 0]
