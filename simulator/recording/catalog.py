"""All the named things of a run, kept on disk as a line of JSON each."""

import json
from collections import Counter
from dataclasses import dataclass, field, fields
from math import prod
from pathlib import Path
from typing import Any, get_args

from simulator.chip import Buffer, Chip
from simulator.findings import Finding
from simulator.isa.definition import BLOCK
from simulator.recording.annotations import (
    CaseDoubt,
    CaseRun,
    L2Bypass,
    LaunchPlan,
    MatmulOperand,
    Pointer,
    ReturnAddress,
    TensorOperation,
    TiledStage,
    UnorderedUses,
    UnsyncedSites,
)
from simulator.recording.records import (
    Allocation,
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
    Tensor,
    Variable,
)
from simulator.recording.schema import from_plain, prepare_to_json, to_json

MAX_BUFFER_BYTES = 16 << 20  # how far a local buffer grows to hold tensors that overflow it


@dataclass(kw_only=True)
class Records:
    """The lists that a saved run holds just as they are. A record's type says which list it is in."""

    sources: list[Source] = field(default_factory=list)
    cores: list[Core] = field(default_factory=list)
    declarations: list[Declaration] = field(default_factory=list)
    placements: list[Placement] = field(default_factory=list)
    variables: list[Variable] = field(default_factory=list)
    scopes: list[Scope] = field(default_factory=list)
    launches: list[Launch] = field(default_factory=list)
    contexts: list[Context] = field(default_factory=list)
    prints: list[Print] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)  # the front end's; the checks find the rest
    launch_plans: list[LaunchPlan] = field(default_factory=list)
    cases: list[CaseRun] = field(default_factory=list)
    case_doubts: list[CaseDoubt] = field(default_factory=list)
    pointers: list[Pointer] = field(default_factory=list)
    return_addresses: list[ReturnAddress] = field(default_factory=list)
    l2_bypasses: list[L2Bypass] = field(default_factory=list)
    matmul_operands: list[MatmulOperand] = field(default_factory=list)
    unsynced: list[UnsyncedSites] = field(default_factory=list)
    unordered_uses: list[UnorderedUses] = field(default_factory=list)
    operations: list[TensorOperation] = field(default_factory=list)
    stages: list[TiledStage] = field(default_factory=list)

    def lists(self) -> dict[str, list[Any]]:
        """Those of this class, by name."""
        return {one.name: getattr(self, one.name) for one in fields(Records)}


@dataclass(kw_only=True)
class Catalog(Records):
    headers: list[Header] = field(default_factory=list)
    allocations: list[Allocation] = field(default_factory=list)
    sites: list[Site] = field(default_factory=list)
    expectations: list[Expectation] = field(default_factory=list)

    @classmethod
    def read(cls, path: Path) -> "Catalog":
        catalog = cls()
        lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []  # a kill may cut the last line short
        for name, plain, *position in json.loads(b"[" + b",".join(lines) + b"]"):
            catalog.add(from_plain(_KINDS[name], plain, check=False), *position)
        return catalog

    def add(self, record: Any, position: int | None = None) -> int:
        """Gives its position among those of its kind. With a position, it replaces what is there."""
        records = getattr(self, _LIST_NAMES[type(record)])
        if isinstance(record, Placement) and record.id < len(records):
            position = record.id
        if position is not None:
            records[position] = record
            return position
        records.append(record)
        return len(records) - 1

    def made_up(self) -> list[str]:
        """The inputs that nobody supplied, of all launches."""
        return list(dict.fromkeys(name for launch in self.launches for name in launch.made_up))

    def chain(self, scope: int) -> list[Scope]:
        """What is alive in a scope, outermost first."""
        links = []
        while scope >= 0:
            links.append(self.scopes[scope])
            scope = links[-1].parent
        return links[::-1]

    def tensors(self) -> list[Tensor]:
        totals, seen = Counter(declaration.name for declaration in self.declarations), Counter[str]()
        unique_names = []
        for declaration in self.declarations:
            seen[name := declaration.name] += 1
            unique_names.append(name if totals[name] == 1 else f"{name}#{seen[name]}")
        return [self.tensor(placement.id, unique_names[placement.declaration]) for placement in self.placements]

    def tensor(self, tensor_id: int, unique_name: str | None = None) -> Tensor:
        placement = self.placements[tensor_id]
        declared = self.declarations[placement.declaration]
        return Tensor(
            **vars(placement),
            name=declared.name,
            unique_name=unique_name or declared.name,
            alias=declared.alias,
            buffer=declared.buffer,
            dtype=declared.dtype,
            shape=_fit_shape(declared.shape, placement.size_bytes // declared.dtype.size),
            where=declared.where,
            format=declared.format,
        )

    def buffer_sizes(self, chip: Chip) -> list[int]:
        """The bytes of each local buffer in the simulation: 0 if it holds no tensor."""
        sizes = [0] * len(Buffer)
        for placement in self.placements:
            buffer = self.declarations[placement.declaration].buffer
            sizes[buffer] = max(sizes[buffer], size_to_hold(placement, buffer, chip))
        return sizes


def size_to_hold(placement: Placement, buffer: Buffer, chip: Chip) -> int:
    if buffer is Buffer.GM:
        return 0
    end = -(-(placement.address + placement.size_bytes) // BLOCK) * BLOCK
    return max(chip.capacity.get(buffer, BLOCK), min(end, MAX_BUFFER_BYTES))


def to_line(record: Any, *position: int) -> bytes:
    return to_json([_LIST_NAMES[type(record)], record, *position]) + b"\n"


def prepare_lines() -> None:
    """Ahead of `to_line`, in a process from which many runs are forked."""
    for kind in _KINDS.values():
        prepare_to_json(kind)


def _fit_shape(shape: tuple[int, ...], elements: int) -> tuple[int, ...]:
    known = prod(size for size in shape if size >= 0)
    if -1 not in shape and known == elements:
        return shape
    if shape.count(-1) == 1 and known and elements % known == 0:
        return tuple(elements // known if size < 0 else size for size in shape)
    return (elements,)


_KINDS = {one.name: get_args(one.type)[0] for one in fields(Catalog)}
_LIST_NAMES = {kind: name for name, kind in _KINDS.items()}
