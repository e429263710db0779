"""All the named things of a run, kept on disk as a line of JSON each."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import is_dataclass
from enum import IntEnum
from functools import cache
from math import prod
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin

from simulator.chip import Buffer, Chip
from simulator.findings import Finding
from simulator.isa.definition import BLOCK
from simulator.recording.records import (
    Allocation,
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
    Tensor,
    Variable,
)

MAX_BUFFER_BYTES = 16 << 20  # how far a local buffer grows to hold tensors that overflow it


class Catalog:
    def __init__(self) -> None:
        self.headers: list[Header] = []
        self.sources: list[Source] = []
        self.cores: list[Core] = []
        self.declarations: list[Declaration] = []
        self.placements: list[Placement] = []
        self.allocations: list[Allocation] = []
        self.variables: list[Variable] = []
        self.scopes: list[Scope] = []
        self.sites: list[Site] = []
        self.launches: list[Launch] = []
        self.contexts: list[Context] = []
        self.prints: list[Print] = []
        self.findings: list[Finding] = []
        self.expectations: list[Expectation] = []
        self.annotations: list[Annotation] = []

    @classmethod
    def read(cls, path: Path) -> "Catalog":
        catalog = cls()
        lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []  # a kill may cut the last line short
        for kind, fields, *position in json.loads(b"[" + b",".join(lines) + b"]"):
            catalog.add(_builder(_KINDS[kind])(fields), *position)
        return catalog

    def add(self, record: Any, position: int | None = None) -> int:
        """Gives its position among those of its kind. With a position, it replaces what is there."""
        records = getattr(self, _list_name(type(record)))
        if isinstance(record, Placement) and record.id < len(records):
            position = record.id
        if position is not None:
            records[position] = record
            return position
        records.append(record)
        return len(records) - 1

    def annotated(self, topic: str) -> list[Any]:
        return [annotation.data for annotation in self.annotations if annotation.topic == topic]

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
    return json.dumps([_list_name(type(record)), record, *position], default=_plain).encode() + b"\n"


def _plain(value: Any) -> Any:
    return list(vars(value).values()) if is_dataclass(value) else value.item()


def _fit_shape(shape: tuple[int, ...], elements: int) -> tuple[int, ...]:
    known = prod(size for size in shape if size >= 0)
    if -1 not in shape and known == elements:
        return shape
    if shape.count(-1) == 1 and known and elements % known == 0:
        return tuple(elements // known if size < 0 else size for size in shape)
    return (elements,)


def _list_name(kind: type) -> str:
    return "launches" if kind is Launch else f"{kind.__name__.lower()}s"


_RECORDS = (Allocation, Context, Core, Declaration, Expectation, Finding, Header, Launch, Placement, Print, Scope)
_KINDS = {_list_name(kind): kind for kind in (*_RECORDS, Annotation, Site, Source, Variable)}


@cache
def _builder(annotation: Any) -> Callable[[Any], Any]:
    """Makes a value of this type from its JSON."""
    if get_origin(annotation) in (tuple, UnionType):
        inner = _builder(get_args(annotation)[0])
        if get_origin(annotation) is tuple:
            return lambda items: tuple(map(inner, items))
        return lambda value: None if value is None else inner(value)
    if isinstance(annotation, type) and is_dataclass(annotation):
        builders = [_builder(field) for field in annotation.__annotations__.values()]
        return lambda values: annotation(*[build(value) for build, value in zip(builders, values, strict=True)])
    return annotation if isinstance(annotation, type) and issubclass(annotation, IntEnum) else lambda value: value
