"""A test case as its source states it, before it is fitted to the operator's definition."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.dtypes import DType
from simulator.errors import LoadError
from simulator.frontends.ascendc.build.cache import Progress
from simulator.frontends.ascendc.build.graph_types import GRAPH_DTYPES
from simulator.frontends.job import Job
from simulator.messages import Message

UNKNOWN_SIZE = 1 << 14  # stands for the elements of a case whose shapes are known only once its script has run

# What a case raises where it has something else than its format allows.
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, SyntaxError, RecursionError)
GRAPH_NAMES = GRAPH_DTYPES | {"complex64": "DT_COMPLEX64"}  # of the types that a case may have

_LARGE = 1 << 24  # elements that take minutes to simulate
_SPELLINGS = {"fp16": "float16", "half": "float16", "fp32": "float32", "float": "float32", "bf16": "bfloat16"}


class Unusable(LoadError):
    """This case cannot run, though another may."""

    message: Message


class Unreadable(ValueError):
    """A case that is no use on any chip that we have, or that its reader does not understand. It is not listed."""


@dataclass(frozen=True)
class Spread:
    """Values between two bounds or, with `deviation`, normal ones whose mean lies there."""

    low: float
    high: float
    deviation: tuple[float, float] | None = None


@dataclass(frozen=True, eq=False)
class Operand:
    dtype: str  # as in tensor specs
    shape: tuple[int, ...]
    format: str = "ND"
    spread: Spread | None = None
    contents: NDArray[Any] | None = None  # before the kernel runs
    expected: tuple[NDArray[Any], ...] = ()  # afterwards; a second is the same reference in a wider type
    axes: tuple[int, ...] = ()  # if it is transposed for the launch: the axis of the case that each of these is

    def __post_init__(self) -> None:
        if not all(isinstance(size, int) and size >= 0 for size in self.shape):
            raise Unreadable(self.shape)

    @property
    def size(self) -> int:
        return prod(self.shape)


Tensors = Operand | list[Operand] | None  # at one port


@dataclass(frozen=True)
class Argument:
    name: str  # it may be empty
    value: Any  # Tensors, or else a number, a text, a list of numbers or None
    is_tensor: bool = True


@dataclass(frozen=True)
class Limits:
    rtol: float | None = None
    atol: float | None = None
    share: float | None = None  # of the elements, which may miss


@dataclass(frozen=True)
class Script:
    """A reference in Python. `kind` names the function of `reference_runner` that knows how to call it."""

    kind: str
    files: tuple[Path, ...]
    settings: Mapping[str, Any]


class Order(Enum):
    """Of a case's arguments."""

    DEFINITION = auto()
    CALL = auto()  # of an aclnn function
    FILES = auto()  # as a script wrote them


@dataclass(frozen=True)
class Material:
    order: Order
    arguments: list[Argument]
    results: list[Argument] = field(default_factory=list)
    attributes: Mapping[str, Any] = field(default_factory=dict)  # beside the arguments, by name
    has_attributes_in_order: bool = False
    has_blanks: bool = False  # an optional input with no axes is one that is left out
    variables: Mapping[str, Any] = field(default_factory=dict)  # the small ones of the script that wrote the FILES
    places: Mapping[str, int] = field(default_factory=dict)  # of FILES among the inputs, by how their names end
    function: str = ""  # of a CALL
    has_results_among_arguments: bool = False
    goldens: Mapping[str, NDArray[Any]] = field(default_factory=dict)  # by file, where `results` do not hold them
    script: Script | None = None
    limits: Mapping[int | str, Limits] = field(default_factory=dict)  # by output's position, by type, or "" for all
    doubts: tuple[Message, ...] = ()  # why its reference may be for another computation
    failure: Message | None = None  # why its reference is missing


@dataclass(frozen=True)
class Case:
    """`load` is None for a sample's gen_data.py, which `SampleData` provides."""

    name: str
    file: Path
    size: int  # the elements of its inputs, or of its outputs where those are more
    load: Callable[[Job, Progress], Material] | None
    has_reference: bool = True
    is_odd: bool = False  # it has an empty tensor, only single elements, complex numbers, infinities or NaNs

    @property
    def lateness(self) -> tuple[bool, bool]:
        """A key for sorting: the odd cases come late, and the large ones last."""
        return self.size > _LARGE, self.is_odd


def stated_case(name: object, file: Path, material: Material) -> Case:
    """One whose source gives all its shapes."""
    inputs = list(operands_of(argument.value for argument in material.arguments))
    bounds = [bound for each in inputs if each.spread for bound in (each.spread.low, each.spread.high)]
    is_odd = not all(each.size and each.dtype != "complex64" for each in inputs) or not np.isfinite(bounds).all()
    outputs = operands_of(result.value for result in material.results)
    size = max(sum(each.size for each in tensors) for tensors in (inputs, outputs))
    is_trivial = all(each.size == 1 for each in inputs)
    return Case(str(name), file, size, lambda *_: material, material.script is not None, is_odd or is_trivial)


def members(value: Any) -> list[Operand]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, Operand)]


def operands_of(values: Iterable[Any]) -> Iterator[Operand]:
    return (operand for value in values for operand in members(value))


def mapped(change: Callable[[Operand], Any], value: Any) -> Any:
    """Whatever is no tensor stays as it is."""
    if isinstance(value, list):
        return [mapped(change, each) for each in value]
    return change(value) if isinstance(value, Operand) else value


def dtype_name(spelling: str) -> str:
    name = spelling.lower().removeprefix("dt_").removesuffix("_t")
    name = _SPELLINGS.get(name, name)
    if name not in GRAPH_NAMES:
        raise Unreadable(spelling)
    return name


def numpy_type(dtype: str) -> np.dtype[Any]:
    return DType.bfloat16.numpy if dtype == "bfloat16" else np.dtype(dtype)


def spread_of(stated: Any) -> Spread | None:
    """From a number, or a list that starts with the bounds. Text may spell an infinity or a NaN."""
    listed = list(stated) if isinstance(stated, list | tuple) else [stated]
    if not listed or None in listed:
        return None
    bounds = [float(bound) for bound in listed[:2]]
    return Spread(min(bounds), max(bounds))


def plain_name(name: str) -> str:
    """The same for `weight_scale` and `weightScaleOptional`."""
    return name.replace("_", "").lower().removesuffix("optional").removesuffix("ref")
