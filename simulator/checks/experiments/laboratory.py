"""Sets experiments up, compares their outcome with the recording, and narrows a change down to its cause."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.checks.experiments.fillers import list_fillers
from simulator.checks.experiments.loop import (
    LOADS,
    PROBE_BYTES,
    PROBED,
    STORES,
    SWAP,
    ChangedLoad,
    Rerun,
    rewind,
    run_again,
)
from simulator.checks.experiments.overreads import list_overreads
from simulator.checks.ranges import Ranges, merged
from simulator.checks.sweep.model import Patch
from simulator.checks.sweep.survey import Survey
from simulator.chip import Buffer
from simulator.engine.garbage import fill_local
from simulator.engine.machine import BUFFERS, Memory
from simulator.isa.moves import Load, Store
from simulator.isa.table import OPS
from simulator.native.structs import raw_address
from simulator.recording.files import GUARD_BYTES
from simulator.recording.recording import Recording
from simulator.recording.records import Tensor

Patches = NDArray[Any]  # of Patch records, in order of step

ORDINARY = 0x3C3C  # as any float type, a small positive number
_CAPACITY = 1 << 20
_EXTREME_BYTES = (0xFF, 0x7B, 0xC3)  # repeated, as any type: a NaN or -1, a large number, and a negative one
_STRETCH = 1 << 40  # more than the bytes of any allocation
_SEARCH_RUNS, _SEARCH_ROWS = 12, 200_000  # narrowing down may cost so many whole runs, and so many rows more


@dataclass(frozen=True)
class Change:
    """The elements of an output that an experiment changed."""

    tensor: Tensor
    flats: NDArray[np.intp]
    recorded: NDArray[Any]
    found: NDArray[Any]


def with_pattern(patches: Patches, pattern: int) -> Patches:
    patches = patches.copy()
    patches["pattern"] = pattern
    return patches


def reads_of(step: int, tensor: Tensor, ranges: Ranges) -> Patches:
    return np.array([(step, 0, tensor.id, 0, start, end) for start, end in ranges], Patch.record_dtype)


class Laboratory:
    def __init__(self, recording: Recording, survey: Survey) -> None:
        self._recording, self._survey, self._machine = recording, survey, recording.new_machine()
        self._extremes: Any = None
        self._rows_left = _SEARCH_RUNS * survey.steps + _SEARCH_ROWS
        kinds = [OPS[site.op].fields for site in recording.catalog.sites]
        self._roles = np.array([LOADS * (kind is Load) | STORES * (kind is Store) for kind in kinds], np.uint8)
        writes = recording.tables["writes"]
        self._host_bytes = np.empty(writes["length"][writes["core"] < 0].sum(), np.uint8)
        self._spare = np.empty(2 * PROBE_BYTES, np.uint8)
        self._rerun = Rerun(
            machine=self._machine,
            host_bytes=raw_address(self._host_bytes) + self._host_bytes.size,
            loads=np.empty(_CAPACITY, ChangedLoad.record_dtype),
            extremes=np.empty(_CAPACITY, Patch.record_dtype),
            capacity=_CAPACITY,
            spare=raw_address(self._spare),
        )
        self._finals = [recording.image(memory, recording.final_memory) for memory in range(len(survey.defined))]
        changing = ~survey.defined | np.isin(np.arange(len(self._finals)), writes["memory"])
        self._images = [
            np.zeros(final.size, np.uint8) if changes else final
            for final, changes in zip(self._finals, changing, strict=True)
        ]
        memories = Memory.new_table(len(self._images))
        memories["pointer"] = [raw_address(image) for image in self._images]
        memories["size"] = [image.size for image in self._images]
        cores, sizes = len(recording.catalog.cores), recording.buffer_sizes
        self._locals = {
            (core, int(buffer)): np.empty(sizes[buffer], np.uint8)
            for core in range(cores)
            for buffer in np.flatnonzero(sizes)
        }
        self._machine.assign(memories=memories, local=np.zeros(cores * BUFFERS, np.int64))
        for (core, buffer), memory in self._locals.items():
            self._machine.local[core * BUFFERS + buffer] = raw_address(memory)

    def run(self, patches: Patches, *, after: bool = False, end: int | None = None, probes: bool = False) -> None:
        """Runs the steps before `end`, with each patch applied before its step, or `after` it."""
        for memory, (image, final) in enumerate(zip(self._images, self._finals, strict=True)):
            if image is not final:
                used = final.size if self._survey.defined[memory] else self._survey.watched_bytes[memory] + GUARD_BYTES
                image[:used] = final[:used]
        for (core, buffer), contents in self._locals.items():
            fill_local(contents, self._recording.seed, core, buffer)
        roles = self._roles.copy()
        roles[self._survey.extreme_sites if probes else []] |= PROBED
        self._rerun.assign(roles=roles, patches=patches, patch_count=len(patches), lag=after)
        self._rerun.assign(load_count=0, extreme_count=0)
        run_again(self._rerun, self._survey.steps if end is None else end, rewind(self._rerun))
        if probes and self._extremes is None:
            self._extremes = self._rerun.pointees["extremes"][: self._rerun.extreme_count].copy()

    def matters(self, reads: Patches, junk: int = 0xFF) -> bool:
        """Whether an output or a scalar load depends on what some steps read in some bytes."""
        self.run(self._misreading(reads, junk))
        return any(self.changes()) or self.changed_loads().size > 0

    def overreads(self, step: int, operand: int) -> Patches:
        """All that the site of a step reads past an operand's tensor. Nothing, if that may do more than bring junk."""
        sites = self._recording.rows["site"][: self._survey.steps]
        steps, patches = np.flatnonzero(sites == sites[step]).astype(np.int32), np.zeros(_CAPACITY, Patch.record_dtype)
        return patches[: max(list_overreads(self._machine, steps, len(steps), operand, patches, _CAPACITY), 0)].copy()

    def fillers(self, steps: NDArray[np.int32]) -> Patches:
        """What some copies into local memory write behind their bursts, unasked."""
        patches = np.zeros(_CAPACITY, Patch.record_dtype)
        return patches[: list_fillers(self._machine, steps, len(steps), patches, _CAPACITY)].copy()

    def is_idle(self, reads: Patches) -> bool:
        """Whether the run's results are the same whatever some steps read in some bytes, of any buffer."""
        self._copy_inputs(reads)
        return not any(self.matters(reads, junk) for junk in _EXTREME_BYTES)

    def loads_changed_by(self, patches: Patches) -> NDArray[np.int64]:
        """Of a run in which inputs are patched."""
        self._copy_inputs(patches)
        self.run(patches)
        return self._rerun.pointees["loads"]["step"][: self._rerun.load_count].copy()

    def _copy_inputs(self, patches: Patches) -> None:
        """An allocation that no step writes is the recording's own, until it is to be patched."""
        for tensor in (self._recording.tensors[each] for each in np.unique(patches["tensor"])):
            if tensor.buffer is Buffer.GM and self._images[tensor.memory] is self._finals[tensor.memory]:
                self._images[tensor.memory] = self._finals[tensor.memory].copy()
                self._machine.pointees["memories"]["pointer"][tensor.memory] = raw_address(self._images[tensor.memory])

    def overwrites(self, step: int, end: int, tensor: Tensor, ranges: Ranges) -> bool:
        """Whether some bytes of global memory have their final values before `end`, whatever a step reads in them."""
        self.run(self._misreading(reads_of(step, tensor, ranges)), end=end)
        found, final = self._images[tensor.memory], self._finals[tensor.memory]
        return all(np.array_equal(found[start:stop], final[start:stop]) for start, stop in ranges)

    def _misreading(self, reads: Patches, junk: int = 0xFF) -> Patches:
        """Swaps that put junk in the bytes just before each step, and take it out again, in reverse, just after."""
        places = [BUFFERS + one.memory if one.buffer is Buffer.GM else one.buffer for one in self._recording.tensors]
        readings = reads["step"].astype(np.int64) << 32 | np.array(places)[reads["tensor"]]
        _, firsts, ranks = np.unique(readings, return_index=True, return_inverse=True)
        # Two swaps of a byte would cancel, so each reading's ranges are merged, in its own stretch of one long line.
        starts, ends = np.array(merged(ranks * _STRETCH + reads["start"], ranks * _STRETCH + reads["end"])).T
        before = np.zeros(len(starts), Patch.record_dtype)
        before["step"], before["tensor"] = (reads[name][firsts[starts // _STRETCH]] for name in ("step", "tensor"))
        before["pattern"], before["start"], before["end"] = SWAP, starts % _STRETCH, ends % _STRETCH
        self._spare[: min(before["end"].max(), PROBE_BYTES)] = junk
        after = before[::-1].copy()
        after["step"] += 1
        swaps = np.concatenate([after, before])
        return swaps[np.argsort(swaps["step"], kind="stable")]

    def changes(self) -> Iterator[Change]:
        """How the last run's outputs differ from the recorded ones, where a core wrote them."""
        for tensor in self._recording.arguments("outputs").values():
            if not self._survey.written[tensor.memory]:
                continue
            watched = (self._survey.watched_bytes[tensor.memory] - tensor.address) // tensor.dtype.size
            recorded, found = (
                tensor.view(images[tensor.memory]).reshape(-1)[: max(watched, 0)]
                for images in (self._finals, self._images)
            )
            flats = np.flatnonzero(recorded.view(f"u{tensor.dtype.size}") != found.view(f"u{tensor.dtype.size}"))
            if flats.size:
                yield Change(tensor, flats, recorded[flats], found[flats])

    def has_changed(self, tensor: Tensor, flat: int) -> bool:
        span = slice(tensor.address + flat * tensor.dtype.size, tensor.address + (flat + 1) * tensor.dtype.size)
        return not np.array_equal(self._images[tensor.memory][span], self._finals[tensor.memory][span])

    def changed_loads(self) -> NDArray[np.int64]:
        """The steps of the last run at which the scalar unit got another value, and did more than copy it."""
        loads = self._rerun.pointees["loads"][: self._rerun.load_count]
        return loads["step"][loads["stored"] == 0]

    def extremes(self) -> Patches:
        """The results that overflow or are NaN, in the first run that `probes`. Junk is ORDINARY in that."""
        if self._extremes is None:
            self.run(with_pattern(self._survey.junk_reads, ORDINARY), probes=True)
        return self._extremes

    def culprit(self, patches: Patches, step: int, shows: Callable[[], bool], *, after: bool = False) -> Patch:
        """The first patch with which an effect `shows` once `step` is done. In a long run it may be a later one."""
        patches = patches[patches["step"] <= step]

        def shows_with(chosen: Patches) -> bool:
            self._rows_left -= step
            self.run(chosen, after=after, end=step + 1)
            return shows()

        contexts = self._recording.rows["context"]
        nearby = patches[contexts[patches["step"]] == contexts[step]]
        if 0 < len(nearby) < len(patches) and shows_with(nearby):
            patches = nearby
        innocent, enough = 0, len(patches)
        while enough - innocent > 1 and self._rows_left > 0:
            middle = (innocent + enough) // 2 if innocent else 1
            innocent, enough = (innocent, middle) if shows_with(patches[:middle]) else (middle, enough)
        return Patch.over(patches[enough - 1 :])
