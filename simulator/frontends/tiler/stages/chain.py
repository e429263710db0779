"""Elementwise operations and reductions that run one after another on each tile, without leaving UB."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import Any

from simulator.chip import Buffer, Pipe
from simulator.dtypes import DType
from simulator.frontends.tiler import moves, vector
from simulator.frontends.tiler.emitter import Emitter
from simulator.frontends.tiler.graph import Node
from simulator.frontends.tiler.operations import Operation
from simulator.frontends.tiler.slots import Slot
from simulator.frontends.tiler.stages.base import Box, Cut, Stage
from simulator.frontends.tiler.windows import Shape, Storage, Window, merge_axes, round_up
from simulator.isa.moves import Atomic


@dataclass(eq=False)
class Link(Node):
    """One vector instruction over whole tensors, `choose`, a library `formula`, or with `axes` a reduction by `op`.

    The operands broadcast to the target, but for a reduction's. An int among them is the bits of a scalar.
    """

    op: str
    target: Window
    operands: tuple[Window | int, ...]
    fields: dict[str, int] = field(default_factory=dict)
    axes: Shape = ()  # counted from the end, so negative
    atomic: int = Atomic.NONE

    def __post_init__(self) -> None:
        self.reads, self.writes = [each for each in self.operands if isinstance(each, Window)], [self.target]

    @property
    def extents(self) -> Shape:
        return self.reads[0].shape if self.axes else self.target.shape

    @property
    def folds_lanes(self) -> bool:
        """Whether the chip can reduce this along a row."""
        return self.op in vector.ACROSS_LANES and self.target.dtype.is_float


@dataclass
class _Work:
    """A link with its slots."""

    link: Link
    loads: list[tuple[Slot, Window]]
    sources: list[Slot | int]
    result: Slot
    scratch: list[Slot]
    is_alias: bool  # a copy that needs no instruction, as its source's slot serves


class Chain(Stage):
    is_regular = True

    def __init__(self, links: list[Link], domain: Shape, asked_tile: Shape | None, leaves: Callable[[Storage], bool]):
        """`leaves` tells whether a result is needed in global memory."""
        self.links, self.operation, self.loops = links, links[0].operation, links[0].loops
        self._leaves = leaves
        made = {link.target.key for link in links}
        self.reads = list({each.key: each for link in links for each in link.reads if each.key not in made}.values())
        self.writes = [link.target for link in links if leaves(link.target.storage)]
        self.atomic_writes = [link.target for link in links if link.atomic]
        self._lay_out(domain, asked_tile)
        used = {window.key for link in links for window in link.reads}
        self.folded_axes = [axis for link in links for axis in self._folds(link)]
        self.whole_axes = [axis for link in links if link.target.key in used for axis in self._folds(link)]
        self._stores = {link: self._windows[link.target] for link in links if leaves(link.target.storage)}
        if any(window.repeats for window in self._stores.values()):  # some tiles then load what they do not store
            self.last_pipes = (Pipe.MTE2, Pipe.MTE3)

    @property
    def operations(self) -> list[Operation]:
        return list(dict.fromkeys(link.operation for link in self.links))

    def cuts(self) -> list[Cut]:
        windows = [self._windows[window] for window in (*self.writes, *self.reads) if window in self._windows]
        return [Cut(window, range(len(self.domain))) for window in windows]

    def split_reductions(self) -> list[Link]:
        """Makes each reduction that spans several tiles store a result for each; gives the links that combine those."""
        rests = []
        for link, target in self._stores.items():
            axes = [axis for axis in self._folds(link) if self.grid[axis] > 1]
            if axes:
                kept = [size if stride else 1 for size, stride in zip(self.domain, target.strides, strict=True)]
                shape = tuple(self.grid[axis] if axis in axes else size for axis, size in enumerate(kept))
                partial = Storage(target.dtype, shape, f"{link.operation.label}.partial", link.operation).whole()
                self.writes = [partial if window is link.target else window for window in self.writes]
                self._stores[link] = partial.broadcast(self.domain)
                rest = Link(link.op, target.crop(kept), (partial,), axes=tuple(axis - len(shape) for axis in axes))
                rest.operation, rest.loops, rest.asked_tile = link.operation, link.loops, None
                rests.append(rest)
        return rests

    def _lay_out(self, domain: Shape, asked_tile: Shape | None) -> None:
        """Finds the stage's axes, and every window in them."""
        windows = list({window: None for link in self.links for window in (*link.reads, link.target)})
        strides = [window.broadcast(domain).strides for window in windows]
        axes = list(zip(domain, *strides, strict=True)) if asked_tile else merge_axes(domain, strides)
        last = dict(zip(windows, axes[-1][1:], strict=True)) if axes else {}
        stuck = (
            link.axes and not link.folds_lanes and last[link.reads[0]] and not last[link.target] for link in self.links
        )
        if not axes or max(last.values()) > 1 or any(stuck):  # then each element is a row
            axes.append((1, *[0] * len(windows)))
            asked_tile = asked_tile and (*asked_tile, 1)
        self.domain, *strides = zip(*axes, strict=True)
        self.asked_tile = asked_tile
        self._windows = {
            window: window._replace(shape=self.domain, strides=own)
            for window, own in zip(windows, strides, strict=True)
        }

    def _folds(self, link: Link) -> list[int]:
        if not link.axes:
            return []
        pairs = zip(self._windows[link.reads[0]].strides, self._windows[link.target].strides, strict=True)
        return [axis for axis, (before, after) in enumerate(pairs) if before and not after]

    def slots(self) -> list[Slot]:
        self._works: list[_Work] = []
        held: dict[tuple[Any, ...], Slot] = {}
        for position, link in enumerate(self.links):
            loads = []
            for window in link.reads:
                if window.key not in held:
                    held[window.key] = self._slot(f"{window.storage.title}_ub", window, link, position)
                    loads.append((held[window.key], self._windows[window]))
                held[window.key].last = position
            sources = [held[each.key] if isinstance(each, Window) else each for each in link.operands]
            storage = link.target.storage
            result = self._slot(storage.title + "_ub" * self._leaves(storage), link.target, link, position)
            is_alias = link.op == "move" and held[link.reads[0].key].tile == result.tile
            held[link.target.key] = result = held[link.reads[0].key] if is_alias else result
            self._works.append(_Work(link, loads, sources, result, self._scratch(link, sources, result), is_alias))
        slots = (slot for work in self._works for slot in (*dict(work.loads), work.result, *work.scratch))
        return list(dict.fromkeys(slots))

    def _slot(self, name: str, window: Window, link: Link, position: int) -> Slot:
        tile = _where_spanned(self.tile, self._windows[window].strides)
        return Slot(name, window.dtype, tile, link.operation, Buffer.UB, position, position)

    def _scratch(self, link: Link, sources: Sequence[Slot | int], result: Slot) -> list[Slot]:
        needs: dict[str, tuple[DType, Shape]] = {}
        if link.op == "choose":
            needs["mask"] = DType.uint8, (min(vector.BITS_BYTES, 32 + result.size_bytes // 2),)
        elif link.axes and isinstance(source := sources[0], Slot):
            needs["halves"] = source.dtype, source.tile
            if source.tile[-1] > result.tile[-1]:
                rows = round_up(prod(result.tile), 8)
                needs["packed"] = source.dtype, (rows,)
                if rows != prod(result.tile):
                    needs["spread"] = source.dtype, (rows, 1)
        label, step = link.operation.label, result.first
        return [Slot(f"{label}.{use}", *need, link.operation, Buffer.UB, step, step) for use, need in needs.items()]

    def run(self, emitter: Emitter, box: Box) -> None:
        emitter.flip(Buffer.UB)
        for position, work in enumerate(self._works):
            link = work.link
            emitter.step(link.operation, position)
            for slot, window in work.loads:
                local = _local(emitter, slot, box)
                moves.load(emitter, local, window.part(box.start, local.shape))
            result = _local(emitter, work.result, box)
            if not work.is_alias:
                self._compute(emitter, work, result, box)
            if link in self._stores:
                self._store(emitter, link, result, box)

    def _compute(self, emitter: Emitter, work: _Work, result: Window, box: Box) -> None:
        link, scratch = work.link, [emitter.use(slot) for slot in work.scratch]
        sources = [_local(emitter, each, box) if isinstance(each, Slot) else each for each in work.sources]
        windows = [each for each in sources if isinstance(each, Window)]
        if link.op == "choose":
            vector.choose(emitter, link.fields["mode"], result, sources, scratch[0])
        elif link.op == "formula":
            vector.formula(emitter, link.fields["formula"], result, *windows)
        elif link.axes:
            _reduce(emitter, link.op, self._folds(link), result, windows[0], scratch)
        else:
            vector.lanewise(emitter, link.op, result, *windows, **link.fields)

    def _store(self, emitter: Emitter, link: Link, result: Window, box: Box) -> None:
        target, start = self._stores[link], box.start
        if link.axes:
            folds = self._folds(link)
            start = tuple(at // self.tile[axis] if axis in folds else at for axis, at in enumerate(start))
        # What is the same in every tile along an axis is stored by the first.
        if not any(at and not stride for at, stride in zip(start, target.strides, strict=True)):
            moves.store(emitter, target.part(start, result.shape), result, link.atomic)


def _where_spanned(shape: Shape, strides: Shape) -> Shape:
    return tuple([size if stride else 1 for size, stride in zip(shape, strides, strict=True)])


def _local(emitter: Emitter, slot: Slot, box: Box) -> Window:
    window = emitter.use(slot)
    return window if window.shape == box.shape else window.crop(_where_spanned(box.shape, window.strides))


def _reduce(emitter: Emitter, op: str, axes: list[int], result: Window, source: Window, scratch: list[Window]) -> None:
    halves, *for_rows = scratch
    last = len(source.shape) - 1
    for axis in axes:
        source = vector.halve(emitter, op, source, halves, axis, vector.lane_count(source) if axis == last else 1)
    if not for_rows:
        vector.lanewise(emitter, "move", result, source)
        return
    column = result._replace(storage=for_rows[1].storage) if len(for_rows) > 1 else result
    vector.fold_rows(emitter, op, column, source, for_rows[0])
    if column is not result:
        vector.lanewise(emitter, "move", result, column)
