"""What an operator is, as its host says by running. Types and formats go by the graph engine's names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any


@dataclass(frozen=True)
class Port:
    name: str
    is_output: bool
    is_optional: bool = False
    is_list: bool = False
    dtypes: tuple[str, ...] = ()  # such as DT_FLOAT16; the ports' lists usually pair up by position
    formats: tuple[str, ...] = ()  # such as ND
    has_computed_shape: bool = False
    initial_values: tuple[bytes, ...] = ()  # one element's bytes: for all of `dtypes`, or for each

    def initial_value(self, dtype: str) -> bytes:
        """What fills an output of this type before the kernel runs, or nothing."""
        by_dtype = dict(zip(self.dtypes, self.initial_values, strict=False))
        return by_dtype.get(dtype, self.initial_values[0]) if self.is_output and self.initial_values else b""


class Kind(IntEnum):
    """Of an attribute, as in register/op_def.h."""

    INT = 0
    FLOAT = 1
    BOOL = 2
    STRING = 3
    LIST_INT = 4
    LIST_FLOAT = 5
    LIST_BOOL = 6

    @property
    def is_list(self) -> bool:
        return self >= Kind.LIST_INT

    @property
    def element(self) -> str:
        """As the `struct` module spells it."""
        return "qf?cqf?"[self]


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: Kind
    default: Any = None  # None where it has none


@dataclass(frozen=True)
class Field:
    """Of a tiling struct."""

    name: str
    type: str
    length: int  # 0 unless it is an array
    is_struct: bool


@dataclass
class Configuration:
    ports: list[Port] = field(default_factory=list)
    settings: dict[str, str] = field(default_factory=dict)  # those of ExtendCfgInfo


@dataclass(frozen=True)
class Operator:
    name: str
    has_tiling: bool
    infers_shapes: bool
    defined: Configuration = field(default_factory=Configuration)
    attributes: list[Attribute] = field(default_factory=list)
    chips: dict[str, Configuration] = field(default_factory=dict)  # what each changes, by names such as ascend910b

    def ports(self, chip: str) -> list[Port]:
        """The inputs and then the outputs. An output with an input's name gets the suffix `_ref`."""
        changed = {(port.name, port.is_output): port for port in self.chips.get(chip, Configuration()).ports}
        listed = self.defined.ports or list(changed.values())  # some define their ports for each chip alone
        inputs = {port.name for port in listed if not port.is_output}
        ports = []
        for port in sorted(listed, key=lambda port: port.is_output):
            own = changed.get((port.name, port.is_output), port)
            name = f"{port.name}_ref" if port.is_output and port.name in inputs else port.name
            lists = {key: getattr(own, key) or getattr(port, key) for key in ("dtypes", "formats", "initial_values")}
            ports.append(replace(port, name=name, **lists))
        return ports


@dataclass(frozen=True)
class Registrations:
    operators: list[Operator] = field(default_factory=list)
    structs: dict[str, list[Field]] = field(default_factory=dict)  # in the order of their definitions
    struct_names: dict[str, str] = field(default_factory=dict)  # by operator, or by operator, underscore and key


@dataclass(frozen=True)
class Tensor:
    dtype: str
    shape: tuple[int, ...]
    format: str = "ND"
    origin_shape: tuple[int, ...] | None = None  # before it was cut into fractals
    data: bytes | None = None


@dataclass(frozen=True)
class Invocation:
    """For each port its tensors: none for one that is left out, and any number for a list."""

    operator: str
    inputs: Sequence[Sequence[Tensor]]
    outputs: Sequence[Sequence[Tensor]]
    attributes: Sequence[tuple[int, bytes]]  # how many values each has, and their bytes


@dataclass(frozen=True)
class Tiling:
    blocks: int
    key: int
    workspace_bytes: int
    needs_zeros: bool  # in every output
    is_batched: bool  # its blocks start only once there are cores for them all
    data: bytes
    read_inputs: tuple[int, ...]  # the positions, among the input tensors, of those whose values it asked for


Attributes = Mapping[str, Any]
