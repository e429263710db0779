"""From a program's nodes to stages: drops what nothing uses, and joins neighbours into chains."""

from collections.abc import Collection, Iterator
from math import prod

from simulator.chip import Chip
from simulator.frontends.tiler.graph import Node
from simulator.frontends.tiler.stages.base import Stage, clipped
from simulator.frontends.tiler.stages.chain import Chain, Link
from simulator.frontends.tiler.stages.cube import Matmul
from simulator.frontends.tiler.stages.small import ScalarRead
from simulator.frontends.tiler.windows import Shape, Storage, Window

_MAX_LINKS = 256
_LONGEST_FUSED_REDUCTION = 4096  # elements, where the tile is ours to choose


def plan(nodes: list[Node], kept: Collection[Storage], chip: Chip) -> list[Stage]:
    """What is `kept` may be read by nodes that are yet to come."""
    return list(_Planner(_needed(nodes, kept), kept, chip).stages())


def _needed(nodes: list[Node], kept: Collection[Storage]) -> list[Node]:
    wanted, needed = set(kept), []
    for node in reversed(nodes):
        if node.essential or any(window.storage.external or window.storage in wanted for window in node.writes):
            wanted.update(window.storage for window in node.reads)
            needed.append(node)
    return needed[::-1]


class _Run:
    """Links that can share a chain."""

    def __init__(self, first: Link) -> None:
        self.links: list[Link] = []
        self.domain: Shape = ()
        self.tile: Shape | None = None if first.asked_tile is None else ()
        self.reads: dict[Storage, list[Window]] = {}
        self.writers: dict[Storage, list[Link]] = {}
        self.add(first)

    def add(self, link: Link) -> bool:
        """False if it cannot join."""
        grid = self._joined_grid(link)
        if self.links and not (grid and self._is_safe(link)):
            return False
        assert grid
        self.domain, self.tile = grid
        self.links.append(link)
        self.writers.setdefault(link.target.storage, []).append(link)
        for window in link.reads:
            self.reads.setdefault(window.storage, []).append(window)
        return True

    def _joined_grid(self, link: Link) -> tuple[Shape, Shape | None] | None:
        if (self.tile is None) != (link.asked_tile is None):
            return None
        rank = max(len(self.domain), len(link.extents))
        ours = zip(_padded(self.domain, rank), _padded(self.tile or self.domain, rank), strict=True)
        tile = clipped(link.asked_tile or (), link.extents)
        theirs = zip(_padded(link.extents, rank), _padded(tile, rank), strict=True)
        axes = []
        for one, other in zip(ours, theirs, strict=True):
            if one != other and one[0] > 1 and other[0] > 1:
                return None
            axes.append(max(one, other))
        domain, tile = zip(*axes, strict=True)
        if prod(domain) > max(prod(self.domain), prod(link.extents)):  # each would be repeated along the other's axes
            return None
        return domain, None if self.tile is None else tile

    def _is_safe(self, link: Link) -> bool:
        """Whether no tile would depend on another."""
        if link.loops != self.links[0].loops or len(self.links) >= _MAX_LINKS:
            return False
        for window in link.reads:
            for writer in self.writers.get(window.storage, ()):
                if not self._is_in_ub(writer) if writer.target.key == window.key else writer.target.overlaps(window):
                    return False
        storage = link.target.storage
        touched = [*self.reads.get(storage, ()), *(writer.target for writer in self.writers.get(storage, ()))]
        return not any(map(link.target.overlaps, touched))

    def _is_in_ub(self, link: Link) -> bool:
        """Whether each tile has its part of the link's final result."""
        if self.tile is None:
            return not link.atomic and prod(link.extents[axis] for axis in link.axes) <= _LONGEST_FUSED_REDUCTION
        return not link.atomic and all(self.tile[axis] == self.domain[axis] for axis in link.axes)


def _padded(shape: Shape, rank: int) -> Shape:
    return (1,) * (rank - len(shape)) + shape


class _Planner:
    def __init__(self, nodes: list[Node], kept: Collection[Storage], chip: Chip) -> None:
        self._nodes, self._kept, self._chip = nodes, kept, chip
        self._positions = {node: position for position, node in enumerate(nodes)}
        self._readers: dict[Storage, list[Node]] = {}
        for node in nodes:
            for window in node.reads:
                self._readers.setdefault(window.storage, []).append(node)

    def stages(self) -> Iterator[Stage]:
        run: _Run | None = None
        needed_until, absorbed = -1, None
        for position, node in enumerate(self._nodes):
            if node is absorbed:
                continue
            # With none of its results still awaited, a chain ends, so that what follows can take other cores.
            joins = run and isinstance(node, Link) and position <= needed_until and run.add(node)
            overtakes = run and isinstance(node, ScalarRead) and node.reads[0].storage not in run.writers
            if run and not (joins or overtakes):
                yield from self._chains(run)
                run, needed_until = None, -1
            if isinstance(node, Link):
                run = run or _Run(node)
                if not node.target.storage.mutable and (readers := self._readers.get(node.target.storage)):
                    needed_until = max(needed_until, self._positions[readers[-1]])
            elif isinstance(node, Stage):
                absorbed = self._absorb_copy(node, position) if isinstance(node, Matmul) else absorbed
                node.plan(self._chip)
                yield node
        if run:
            yield from self._chains(run)

    def _absorb_copy(self, product: Matmul, position: int) -> Node | None:
        """Lets a product go straight to the place where the next node would copy it."""
        result, following = product.writes[0], self._nodes[position + 1 : position + 2]
        if self._outlives(result.storage) or not following or self._readers.get(result.storage) != following:
            return None
        copy = following[0]
        if not isinstance(copy, Link) or copy.op != "move" or copy.atomic or copy.target.storage.shared:
            return None
        reads_target = any(window.storage is copy.target.storage for window in product.reads)
        same = copy.reads[0].key == result.key and copy.target.shape == result.shape
        if reads_target or not same or not copy.target.has_dense_rows:
            return None
        product.writes = [copy.target]
        return copy

    def _outlives(self, storage: Storage) -> bool:
        return storage.external or storage.mutable or storage in self._kept

    def _chains(self, run: _Run) -> Iterator[Stage]:
        members = set(run.links)

        def leaves(storage: Storage) -> bool:
            readers = self._readers.get(storage)
            if self._outlives(storage) or not readers or not members.issuperset(readers):
                return True
            key = run.writers[storage][0].target.key
            return any(window.key != key for window in run.reads[storage])

        chain = Chain(run.links, run.domain, run.tile, leaves)
        if len(run.links) == 1:
            chain.plan(self._chip)
        elif not chain.fit(self._chip):
            for half in (run.links[: len(run.links) // 2], run.links[len(run.links) // 2 :]):
                part = _Run(half[0])
                for link in half[1:]:
                    part.add(link)
                yield from self._chains(part)
            return
        rests = chain.split_reductions()
        yield chain
        for rest in rests:
            yield from self._chains(_Run(rest))
