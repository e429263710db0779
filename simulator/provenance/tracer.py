"""Follows a value back: find the last write to its cell, ask that instruction for its sources, and repeat."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache, partial

from simulator.chip import Buffer
from simulator.dtypes import DType
from simulator.isa.sources import Scalar
from simulator.provenance.cells import Cell, Hop, Kind
from simulator.provenance.host_copies import copied_by_host
from simulator.provenance.recipe import Ingredient, Maker, Recipe, Role
from simulator.provenance.scalars import ScalarFlow
from simulator.provenance.traced_scalars import TracedScalars
from simulator.provenance.writers import NEVER, Writers
from simulator.recording.instruction import Decoder, Instruction
from simulator.recording.scalar_log import PAIRS, SCALAR_LOG
from simulator.replay.state import Replay, State

_Found = tuple[Hop, Recipe | None]  # a hop, and how its instruction made it


class Tracer:
    def __init__(self, replay: Replay) -> None:
        self._replay, self._order, self._recording = replay, replay.order, replay.recording
        self._decoder, self._writers = Decoder(replay.recording), Writers(replay)
        program = replay.order.program or replay.recording
        # Our tiler loads only indices. Runs that an earlier release saved have no trace.
        self._is_traced = program.dialect.chooses_instructions or bool({SCALAR_LOG, PAIRS} & program.attachments.keys())
        self._loads_behind = lru_cache(4096)((TracedScalars if self._is_traced else ScalarFlow)(program).loads_behind)
        self._maker = lru_cache(4096)(self._new_maker)
        self._host_source = lru_cache(64)(partial(copied_by_host, replay))
        self._inputs = {tensor for launch in self._recording.catalog.launches for tensor in launch.inputs}

    def hop(self, cell: Cell, moment: int | State) -> Hop:
        """A cell's value in a state, or just before a step of a run in program order."""
        hop = Hop(cell, moment if isinstance(moment, int) else self._seen_in(moment, cell))
        return self._completed([hop])[0]

    def sources(self, hop: Hop) -> list[Hop]:
        """What went into a value."""
        return self._completed(self._ingredients(*self._resolve([hop])[0]))

    def origin(
        self, start: Hop, limit: int, follow: Callable[[Hop], bool] | None = None, breadth: int | None = None
    ) -> list[Hop]:
        """Breadth first, at most `limit` hops. A value that is met again is listed again, without its sources.

        With `follow`, only the sources that it accepts are listed. With `breadth`, only so many of the elements that
        one site reads from one tensor, so that a wide tree is seen to its full depth.
        """
        hops = [Hop(start.cell, start.seen)]
        level, met, taken = self._resolve(hops), dict[object, int](), Counter[tuple[int, int]]()
        while level:
            sources: list[Hop] = []
            for index, (hop, recipe) in enumerate(level, len(hops) - len(level)):
                value = hop.cell.place, hop.cell.address, hop.cell.dtype.size, hop.settled, hop.step
                if hop.written >= 0 and met.setdefault(value, index) != index:
                    hop.same_as = met[value]
                    continue
                found = self._ingredients(hop, recipe)
                if follow:
                    found = list(filter(follow, self._completed(found)))
                listed = found if breadth is None else self._narrowed(hop, found, taken, breadth)
                listed = listed[: limit - len(hops) - len(sources)]
                hop.cut = len(listed) < len(found)
                for source in listed:
                    source.parent = index
                sources += listed
            level = self._resolve(sources)
            hops += sources
        self._read_values(hops)
        return hops

    def _narrowed(self, hop: Hop, sources: list[Hop], taken: Counter[tuple[int, int]], breadth: int) -> list[Hop]:
        """Always kept are a copy's source and a cell's own earlier value: the ways through a sort and a running sum."""
        site, kept = -1 if hop.step is None else int(self._recording.rows["site"][hop.written]), []
        for source in sources:
            key = site, source.cell.tensor.declaration
            taken[key] += 1
            if taken[key] <= breadth or source.role is Role.COPIED or source.cell == hop.cell:
                kept.append(source)
        return kept

    def _completed(self, hops: list[Hop]) -> list[Hop]:
        self._resolve(hops)
        self._read_values(hops)
        return hops

    def _seen_in(self, state: State, cell: Cell) -> int:
        """A position before which the cell has the last write that the state holds."""
        if cell.tensor.buffer is not Buffer.GM:
            return int(state.limits[cell.core])
        position, span = self._recording.steps, (cell.address, cell.address + cell.dtype.size)
        while (write := self._writers.last(cell.place, [span], position)[0]) != NEVER:
            if write <= 2 * state.limits[self._recording.rows["core"][write // 2] if write % 2 else -1]:
                break
            position = (write - 1) // 2
        return position

    def _resolve(self, hops: list[Hop]) -> list[_Found]:
        """Finds each hop's writer. Those that were read together are searched for together."""
        groups = defaultdict(list)
        for index, hop in enumerate(hops):
            groups[hop.cell.place, hop.seen].append(index)
        found: dict[int, _Found] = {}
        for (place, seen), indices in groups.items():
            spans = [(cell.address, cell.address + cell.dtype.size) for cell in (hops[index].cell for index in indices)]
            for index, span, write in zip(indices, spans, self._writers.last(place, spans, seen), strict=True):
                while (recipe := self._recipe(hops[index].cell, write)) and len(recipe.kept) == span[1] - span[0]:
                    [write] = self._writers.last(place, [span], write // 2)
                self._describe(hops[index], write, recipe)
                found[index] = hops[index], recipe
        return [found[index] for index in range(len(hops))]

    def _recipe(self, cell: Cell, write: int) -> Recipe | None:
        if write == NEVER or write % 2 == 0:
            return None
        return self._maker(write // 2).recipe(cell.tensor, cell.offset, cell.dtype.size)

    def _describe(self, hop: Hop, write: int, recipe: Recipe | None) -> None:
        tensor, hop.written = hop.cell.tensor, write // 2
        if recipe:
            hop.step, roles = self._order.step(hop.written), {ingredient.role for ingredient in recipe.ingredients}
            instruction, hop.constants = self._maker(hop.written).instruction, []
            for scalar in recipe.scalars:
                loads, exact = self._loads_behind(hop.step, scalar)
                if loads:
                    roles.add(Role.COPIED if exact else Role.USED)
                else:
                    hop.constants.append(DType(scalar.dtype).from_bits(instruction.fields[scalar.field]))
            if Role.USED in roles:
                hop.kind = Kind.COMPUTED
            else:
                hop.kind = Kind.COPY if Role.COPIED in roles else Kind.PADDING if recipe.padded else Kind.CONSTANT
        elif tensor.buffer is Buffer.GM:
            allocation = self._recording.catalog.allocations[tensor.memory]
            if write != NEVER or (allocation.defined and 0 <= hop.cell.address < allocation.size_bytes):
                given = tensor.id in self._inputs and hop.cell.is_inside and not self._before_host(hop)
                hop.kind = Kind.INPUT if given else Kind.HOST

    def _ingredients(self, hop: Hop, recipe: Recipe | None) -> list[Hop]:
        if recipe is None:
            return self._before_host(hop)
        instruction, core = self._maker(hop.written).instruction, int(self._recording.rows["core"][hop.written])
        seen, destination = self._order.seen(hop.written), instruction.definition.operands[0]
        sources = [
            Hop(
                _cell(instruction, part, hop.cell, core),
                hop.written if part.operand == destination else seen,
                part.role,
            )
            for part in recipe.ingredients
        ]
        if recipe.kept:
            sources.append(Hop(hop.cell, hop.written))
        for scalar in recipe.scalars:
            sources += self._scalar_sources(hop.written, scalar, core)
        return sources

    def _scalar_sources(self, position: int, scalar: Scalar, core: int) -> list[Hop]:
        loads, exact = self._loads_behind(self._order.step(position), scalar)
        read = [
            (self._maker(load).instruction.accesses[0], self._order.seen(load))
            for load in map(self._order.position, loads)
        ]
        role = Role.SCALAR if exact or self._is_traced else Role.GUESSED
        return [Hop(Cell(access.tensor, access.offset_bytes, access.dtype, core), seen, role) for access, seen in read]

    def _before_host(self, hop: Hop) -> list[Hop]:
        """Where the host took a value from, if it copied another tensor whole."""
        cell = hop.cell
        if hop.written > 0 and cell.is_inside and (source := self._host_source(cell.tensor, hop.written)):
            return [Hop(cell._replace(tensor=source), hop.written)]
        return []

    def _read_values(self, hops: Iterable[Hop]) -> None:
        """In order of time, so that each core replays once."""
        for hop in sorted(hops, key=lambda hop: hop.settled):
            hop.bits = hop.cell.bits(self._replay, hop.settled)

    def _new_maker(self, position: int) -> Maker:
        core, seen = int(self._recording.rows["core"][position]), self._order.seen(position)
        return Maker(
            self._decoder(position), lambda tensor, offset, count: self._replay.peek(tensor, core, offset, count, seen)
        )


def _cell(instruction: Instruction, part: Ingredient, made: Cell, core: int) -> Cell:
    """In the type of its operand, or else of its tensor, or else of what it is part of."""
    access = instruction.operands[part.operand]
    fitting = (dtype for dtype in (access.dtype, access.tensor.dtype, made.dtype) if dtype.size == part.size)
    return Cell(access.tensor, part.offset, next(fitting, None) or DType(1 << (part.size - 1).bit_length()), core)
