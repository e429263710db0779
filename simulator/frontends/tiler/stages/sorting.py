"""Sorting rows of records, highest score first. A record is two float32 elements: a score, and the bits of an index."""

from itertools import product
from typing import Any

from simulator.chip import Buffer
from simulator.dtypes import DType
from simulator.frontends.tiler import moves
from simulator.frontends.tiler.emitter import Emitter
from simulator.frontends.tiler.slots import Slot
from simulator.frontends.tiler.stages.base import Box, Cut, Stage
from simulator.frontends.tiler.stages.rows import RowWise
from simulator.frontends.tiler.windows import Shape, Window, ceil_div, replaced, round_up
from simulator.isa.lanes import Mask

GROUP = 32  # what sort32 sorts at once
LONGEST_RUN = 2048  # records that one tile sorts
_WAYS, _MAX_REPEATS = 4, 255


def _merge(emitter: Emitter, target: Window, lists: list[tuple[Window, int]], repeat: int = 1) -> None:
    fields: dict[str, Any] = {}
    for position, (window, length) in enumerate(lists):
        fields |= {f"src{position}": window, f"length{position}": length}
    emitter.emit("merge", dst=target, repeat=repeat, **fields)


class SortRuns(RowWise):
    """Sorts each run of `length` records: from scores and indices, or from records sorted in runs of `begun`."""

    def __init__(self, target: Window, sources: list[Window], length: int, begun: int = GROUP) -> None:
        self.reads, self.writes, self._length, self._begun = sources, [target], length, begun
        self.domain, self.whole_axes = replaced(target.shape, -1, target.shape[-1] // 2), (len(target.shape) - 1,)

    def first_tile(self) -> Shape:
        return replaced(super().first_tile(), -1, min(self._length, self.domain[-1]))

    def widths(self, columns: int) -> list[int]:
        return [2 * columns, 2 * columns] if len(self.reads) == 1 else [2 * columns, columns, columns]

    def starts(self, column: int) -> list[int]:
        return self.widths(column)

    def room(self, width: int) -> int:
        return round_up(width, 2 * GROUP)

    def slots(self) -> list[Slot]:
        self._spare = Slot(
            f"{self.operation.label}.runs", DType.float32, (self.room(2 * self.tile[-1]),), self.operation
        )
        return [*super().slots(), self._spare]

    def work(self, emitter: Emitter, result: Window, *sources: Window) -> None:
        count, runs = result.shape[0] // 2, [self._begun]
        while runs[-1] < count:
            runs.append(runs[-1] * _WAYS)
        places = [result, emitter.use(self._spare)]  # each pass turns to the other, and the last ends in the result
        records = sources[0]
        if len(sources) == 2:
            records = places[(len(runs) - 1) % 2]
            self._sort_groups(emitter, records, *sources)
        elif len(runs) == 1:
            runs.append(count)
        for position, run in enumerate(runs[:-1]):
            merged = places[(len(runs) - position) % 2]
            self._merge_pass(emitter, merged, records, count, run)
            records = merged

    def _sort_groups(self, emitter: Emitter, records: Window, scores: Window, indices: Window) -> None:
        full, rest = divmod(scores.shape[0], GROUP)
        if rest:  # the sort is stable, so what pads the last group stays behind all else
            beyond, lowest = (1 << GROUP) - (1 << rest), DType.float32.to_bits(float("-inf"))
            emitter.emit("dup", dst=scores.shifted(full * GROUP), mask_mode=Mask.BITS, mask=beyond, scalar=lowest)
        emitter.emit("sort32", dst=records, src=scores, indices=indices, repeat=full + bool(rest))

    def _merge_pass(self, emitter: Emitter, target: Window, source: Window, count: int, run: int) -> None:
        groups = count // (_WAYS * run)
        for done in range(0, groups, _MAX_REPEATS):
            first = 2 * done * _WAYS * run
            lists = [(source.shifted(first + 2 * way * run), run) for way in range(_WAYS)]
            _merge(emitter, target.shifted(first), lists, min(groups - done, _MAX_REPEATS))
        rest = range(groups * _WAYS * run, count, run)
        if rest:
            lists = [(source.shifted(2 * start), min(run, count - start)) for start in rest]
            _merge(emitter, target.shifted(2 * rest.start), lists)


class ExchangeRuns(Stage):
    """One layer of a bitonic network: of each pair of sorted runs, the first gets the higher records, in place."""

    def __init__(self, records: Window, length: int, pairs: list[tuple[int, int]]) -> None:
        self.reads = self.writes = [records]
        self.domain, self._length, self._pairs = replaced(records.shape, -1, len(pairs)), length, pairs

    def first_tile(self) -> Shape:
        return (1,) * len(self.domain)

    def cuts(self) -> list[Cut]:
        return []

    def slots(self) -> list[Slot]:
        widths = {"first": 2 * self._length, "second": 2 * self._length, "merged": 4 * self._length}
        label = self.operation.label
        self._slots = [Slot(f"{label}.{use}", DType.float32, (width,), self.operation) for use, width in widths.items()]
        return self._slots

    def run(self, emitter: Emitter, box: Box) -> None:
        emitter.step(self.operation)
        emitter.flip(Buffer.UB)
        row, width = self.reads[0].at(box.start[:-1]), 2 * self._length
        runs = [row.along(0, run * width, min(width, row.shape[0] - run * width)) for run in self._pairs[box.start[-1]]]
        *halves, merged = map(emitter.use, self._slots)
        for local, run in zip(halves, runs, strict=True):
            moves.load(emitter, local.crop(run.shape), run)
        _merge(emitter, merged, [(local, run.shape[0] // 2) for local, run in zip(halves, runs, strict=True)])
        for position, run in enumerate(runs):
            moves.store(emitter, run, merged.along(0, position * width, run.shape[0]))


def bitonic_layers(records: int, length: int) -> list[list[tuple[int, int]]]:
    """The pairs of runs that each layer exchanges. Runs past the end would always lose, and so are left out."""
    count, layers = ceil_div(records, length), []
    for span, step in product(range(1, (count - 1).bit_length() + 1), range(count.bit_length(), -1, -1)):
        if step < span:
            partner = (1 << span) - 1 if step == span - 1 else 1 << step
            layers.append([(run, run ^ partner) for run in range(count) if run < run ^ partner < count])
    return [layer for layer in layers if layer]
