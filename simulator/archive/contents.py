"""What a saved run lists, and the rules that those lists must keep."""

from dataclasses import dataclass
from math import prod

from simulator.archive.container import require
from simulator.chip import Buffer
from simulator.engine.machine import Ordering
from simulator.findings import Finding
from simulator.recording.memories import MAX_GLOBAL_BYTES
from simulator.recording.records import (
    Annotation,
    Context,
    Core,
    Declaration,
    Expectation,
    Header,
    Launch,
    Placement,
    Print,
    Scope,
    Site,
    Source,
    Variable,
)

_MAX_CORES = 4096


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


@dataclass(frozen=True)
class Contents:
    header: Header
    steps: int
    sources: list[Source]
    cores: list[Core]
    memories: list[SavedMemory]
    declarations: list[Declaration]
    placements: list[Placement]
    variables: list[Variable]
    scopes: list[Scope]
    sites: list[SavedSite]
    launches: list[Launch]
    contexts: list[Context]
    host_writes: list[HostWrite]
    prints: list[Print]
    findings: list[Finding]  # those of the front end; the checks find the rest again
    expectations: list[SavedExpectation]
    annotations: list[Annotation]
    attachments: list[str]

    def check(self) -> None:
        """That every record refers to things that are there."""
        require(self.steps >= 0 and len(self.cores) <= _MAX_CORES, "it has too many cores or too few steps")
        require(
            all(0 <= memory.size_bytes <= MAX_GLOBAL_BYTES for memory in self.memories),
            "an allocation has no such size",
        )
        require(all(name.isidentifier() for name in self.attachments), "an attachment has no such name")
        require(all(saved.site.stack for saved in self.sites), "an instruction has no line")
        require(all(size >= -1 for one in self.declarations for size in one.shape), "a tensor has no such shape")
        for position, placement in enumerate(self.placements):
            require(placement.id == position and self._is_placed(placement), "a tensor lies in no memory")
        for position, scope in enumerate(self.scopes):
            holds = _within(scope.declaration, len(self.declarations)) and _within(scope.variable, len(self.variables))
            require(holds and -1 <= scope.parent < position, "a scope refers to nothing")
        for context in self.contexts:
            require(
                _within(context.core, len(self.cores)) and _within(context.launch, len(self.launches)),
                "a block has no core",
            )
        global_tensors = {one.id for one in self.placements if one.memory >= 0}
        for launch in self.launches:
            require(
                self._is_step(launch.first_step) and {*launch.inputs, *launch.outputs} <= global_tensors,
                "a launch has no such tensor",
            )
        for write in self.host_writes:
            require(
                self._is_step(write.step) and self._is_global(write.memory, write.address, write.size_bytes),
                "the host writes nowhere",
            )
        self._check_reports()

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
            output = outputs[saved.expectation.name]
            count = output.size_bytes // self.declarations[output.declaration].dtype.size
            require(prod(saved.shape) == count, "an output's expected values do not fit it")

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
        return placement.memory == -1 and min(placement.address, placement.size_bytes, placement.copy) >= 0


def _within(position: int | None, count: int) -> bool:
    return position is None or 0 <= position < count
