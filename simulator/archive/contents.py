"""What a saved run lists, and the rules that those lists must keep."""

from collections.abc import Iterable, Sized
from dataclasses import dataclass
from itertools import pairwise
from math import prod

from simulator.archive.container import require
from simulator.chip import Buffer
from simulator.engine.machine import Ordering
from simulator.findings import Finding
from simulator.recording.annotations import MemoryUse, TiledStage, TiledTensor
from simulator.recording.catalog import Records
from simulator.recording.memories import MAX_GLOBAL_BYTES
from simulator.recording.records import Expectation, Header, Placement, Print, Site

_MAX_CORES = 4096
_MAX_OPERATIONS = 1 << 24
_MAX_AXES = 32
_INT32_END = 1 << 31


@dataclass(frozen=True)
class SavedSite:
    site: Site
    ordering: Ordering
    constants: dict[str, int]  # by the names of the instruction's fields
    varying: tuple[str, ...]  # each row has a value for these, and then for `results`, which are worked out again
    results: tuple[str, ...]


@dataclass(frozen=True)
class SavedMemory:
    size_bytes: int
    defined: bool


@dataclass(frozen=True)
class HostWrite:
    step: int
    memory: int
    address: int
    size_bytes: int


@dataclass(frozen=True)
class SavedExpectation:
    expectation: Expectation
    dtype: str
    shape: tuple[int, ...]


@dataclass(kw_only=True)
class Contents(Records):
    header: Header
    steps: int
    global_bytes: int  # of all `memories`: one that is only garbage has no member to bear out its size
    memories: list[SavedMemory]
    sites: list[SavedSite]
    host_writes: list[HostWrite]
    expectations: list[SavedExpectation]
    attachments: list[str]

    def check(self) -> None:
        """That every record refers to things that are there."""
        require(self.steps >= 0 and len(self.cores) <= _MAX_CORES, "it has too many cores or too few steps")
        require(all(name.isidentifier() for name in self.attachments), "an attachment has no such name")
        self._check_tensors()
        self._check_launches()
        self._check_lines()
        self._check_reports()
        self._check_annotations()
        self._check_graph()

    def _check_tensors(self) -> None:
        sizes = [memory.size_bytes for memory in self.memories]
        require(
            min(sizes, default=0) >= 0 and sum(sizes) == self.global_bytes <= MAX_GLOBAL_BYTES,
            "an allocation has no such size",
        )
        require(all(_is_shape(one.shape, least=-1) for one in self.declarations), "a tensor has no such shape")
        for position, placement in enumerate(self.placements):
            require(placement.id == position and self._is_placed(placement), "a tensor lies in no memory")
        for position, scope in enumerate(self.scopes):
            holds = _within(scope.declaration, len(self.declarations)) and _within(scope.variable, len(self.variables))
            require(holds and -1 <= scope.parent < position, "a scope refers to nothing")

    def _check_launches(self) -> None:
        for context in self.contexts:
            holds = _within(context.core, len(self.cores)) and _within(context.launch, len(self.launches))
            require(holds and _within(context.block, _INT32_END), "a block has no core")
        require(all(_within(core.device, _MAX_CORES) for core in self.cores), "a core is on no device")
        global_tensors = {one.id for one in self.placements if one.memory >= 0}
        for launch in self.launches:
            require({*launch.inputs, *launch.outputs} <= global_tensors, "a launch has no such tensor")
        require(self._are_steps_in_order([one.first_step for one in self.launches]), "a launch begins at no step")
        require(self._are_steps_in_order([one.step for one in self.host_writes]), "the host writes at no step")
        for write in self.host_writes:
            require(self._is_global(write.memory, write.address, write.size_bytes), "the host writes nowhere")

    def _check_lines(self) -> None:
        require(all(saved.site.stack for saved in self.sites), "an instruction has no line")
        frames = [frame for saved in self.sites for frame in saved.site.frames]
        frames += [one.where for of in (self.declarations, self.variables, self.prints) for one in of if one.where]
        lines = [one.line for placed in (frames, self.findings, self.operations) for one in placed]
        require(all(_within(line, _INT32_END) for line in lines), "a source has no such line")

    def _check_reports(self) -> None:
        for said in (*self.prints, *self.findings):
            assert isinstance(said, Print | Finding)
            require(self._is_step(said.step) and _within(said.core, len(self.cores)), "a message has no such step")
        for finding in self.findings:
            cells = all(
                _within(one.tensor, len(self.placements)) and _within(one.core, len(self.cores))
                for one in finding.cells
            )
            require(cells and all(map(self._is_step, finding.related)), "a finding refers to nothing")
        outputs = {
            self.declarations[self.placements[tensor].declaration].name: self.placements[tensor]
            for launch in self.launches
            for tensor in launch.outputs
        }
        for saved in self.expectations:
            output = outputs.get(saved.expectation.name)
            count = output and output.size_bytes // self.declarations[output.declaration].dtype.size
            require(_is_shape(saved.shape) and prod(saved.shape) == count, "expected values fit no output")
            limits = saved.expectation.rtol, saved.expectation.atol, saved.expectation.max_mismatch
            require(all(limit is None or limit >= 0 for limit in limits), "a tolerance is negative")

    def _check_annotations(self) -> None:
        require(
            _all_within([one.launch for one in self.launch_plans], self.launches)
            and _all_within([one.tensor for one in self.pointers], self.placements)
            and _all_within([one.tensor for one in self.l2_bypasses], self.placements)
            and all(_all_within(one.sites, self.sites) for one in self.unsynced)
            and all(self._is_use(one.memory, use) for one in self.unordered_uses for use in (one.earlier, one.later)),
            "an annotation refers to nothing",
        )
        for one in self.matmul_operands:
            is_matrix = one.role in ("A", "B", "C") and min(one.rows, one.columns, one.c0 + 1) > 0
            require(is_matrix and _within(one.tensor, len(self.placements)), "a Matmul's operand is no matrix")

    def _check_graph(self) -> None:
        launch_of = {operation.number: operation.launch for operation in self.operations}
        for operation in self.operations:
            require(
                _within(operation.number, _MAX_OPERATIONS)
                and _within(operation.launch, len(self.launches))
                and all(launch_of.get(source) == operation.launch for source in operation.sources)
                and _all_within(operation.sites, self.sites)
                and _all_within(operation.declarations, self.declarations),
                "an operation refers to nothing",
            )
        require(len(launch_of) == len(self.operations), "two operations have one number")
        steps = [step for stage in self.stages for step in (stage.first_step, *stage.starts, stage.end_step)]
        require(self._are_steps_in_order(steps), "a tile begins at no step")
        require(all(map(self._is_tiled, self.stages)), "a stage has no such tiles")

    def _is_use(self, memory: int, use: MemoryUse) -> bool:
        is_placed = (
            self._is_step(use.step) and _within(use.line, _INT32_END) and _within(use.launch, len(self.launches))
        )
        return is_placed and self._is_global(memory, use.start, use.end - use.start)

    def _is_tiled(self, stage: TiledStage) -> bool:
        return (
            _is_grid(stage.domain, stage.tile)
            and prod(stage.grid) == len(stage.starts)
            and bool(stage.cores or not stage.starts)
            and _all_within(stage.cores, self.cores)
            and all(map(self._is_part, stage.tensors))
        )

    def _is_part(self, part: TiledTensor) -> bool:
        return (
            _within(part.tensor, len(self.placements))
            and part.element_bytes > 0
            and _is_grid(part.shape, part.tile)
            and len(part.shape) == len(part.strides) == len(part.numbering)
        )

    def _are_steps_in_order(self, steps: list[int]) -> bool:
        return all(earlier <= later for earlier, later in pairwise([0, *steps, self.steps]))

    def _is_step(self, step: int | None) -> bool:
        return _within(step, self.steps + 1)

    def _is_global(self, memory: int, address: int, size_bytes: int) -> bool:
        return (
            _within(memory, len(self.memories))
            and 0 <= address <= address + size_bytes <= self.memories[memory].size_bytes
        )

    def _is_placed(self, placement: Placement) -> bool:
        if not _within(placement.declaration, len(self.declarations)):
            return False
        if self.declarations[placement.declaration].buffer is Buffer.GM:
            return self._is_global(placement.memory, placement.address, placement.size_bytes)
        is_sized = 0 <= placement.size_bytes <= MAX_GLOBAL_BYTES
        return placement.memory == -1 and is_sized and min(placement.address, placement.copy) >= 0


def _within(position: int | None, count: int) -> bool:
    return position is None or 0 <= position < count


def _all_within(positions: Iterable[int], records: Sized) -> bool:
    return all(0 <= position < len(records) for position in positions)


def _is_shape(shape: tuple[int, ...], least: int = 0) -> bool:
    return len(shape) <= _MAX_AXES and all(size >= least for size in shape)


def _is_grid(shape: tuple[int, ...], tile: tuple[int, ...]) -> bool:
    return len(shape) == len(tile) and _is_shape(shape) and _is_shape(tile, least=1)
