"""Collects a program's work as its operations are called."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from simulator.dtypes import DType
from simulator.errors import LoadError
from simulator.frontends.tiler.operations import CallSites, Operation
from simulator.frontends.tiler.values import Value
from simulator.frontends.tiler.windows import Shape, Storage, Window, shape_text
from simulator.recording.records import Frame

P = ParamSpec("P")
R = TypeVar("R")

_MOST_RESULTS = 8  # that the graph lists for one operation


@dataclass(frozen=True)
class LoopIndex:
    name: str
    where: Frame
    value: int


class Node:
    """Work on global memory. `Graph.add` says when, and with what tile, it was asked for."""

    reads: list[Window]
    writes: list[Window]
    atomic_writes: Sequence[Window] = ()  # those of `writes` that add to what is there
    operation: Operation
    loops: tuple[LoopIndex, ...]
    asked_tile: Shape | None  # None leaves the choice to the tiler
    essential = False  # kept even if nothing uses what it writes


class Traced:
    """What the tensors of both languages have in common."""

    value: Value
    name: str = ""
    makers: tuple[Operation, ...] = ()  # the operations that gave it its contents

    @property
    def type_text(self) -> str:
        return f"{self.value.dtype.name}{shape_text(self.value.shape)}"


class Graph:
    def __init__(self, call_sites: CallSites | None = None) -> None:
        self.nodes: list[Node] = []
        self.call_sites = call_sites or CallSites()
        self.operations: dict[Operation, None] = {}
        self.operation: Operation | None = None  # the one being called
        self.loops: tuple[LoopIndex, ...] = ()
        self.tile: Shape | None = None

    def new(self, dtype: DType, shape: Shape, valid: Shape | None = None, *, mutable: bool = False) -> Value:
        storage = Storage(dtype, shape, maker=self.operation, mutable=mutable)
        return Value(storage.whole(), shape if valid is None else valid)

    def add(self, node: Node) -> None:
        assert self.operation
        if all(0 not in window.shape for window in node.writes):
            node.operation, node.loops, node.asked_tile = self.operation, self.loops, self.tile
            self.nodes.append(node)

    @contextmanager
    def tiled_by(self, tile: Shape | None) -> Iterator[None]:
        before, self.tile = self.tile, tile
        try:
            yield
        finally:
            self.tile = before

    def begin(self, name: str, arguments: Iterable[Any]) -> Operation:
        self.operation = made = self.call_sites.here(name)
        self.operations[made] = None
        made.calls += 1
        for tensor in tensors_in(arguments):
            if made.calls == 1:
                made.operands.append(tensor.name)
            made.sources |= {maker: None for maker in tensor.makers if maker is not made}
        return made

    def introduce(self, tensor: Traced, operation: Operation, name: str) -> None:
        """Makes a tensor known as a result of an operation."""
        tensor.name, tensor.makers = tensor.name or name, (operation,)
        storage = tensor.value.window.storage
        if storage.maker is operation and not storage.name:
            storage.name = tensor.name
        if len(operation.results) < _MOST_RESULTS and tensor.name not in dict(operation.results):
            operation.results.append((tensor.name, tensor.type_text))


ACTIVE: ContextVar[Graph | None] = ContextVar("graph", default=None)


def graph() -> Graph:
    active = ACTIVE.get()
    if active is None:
        raise LoadError("tensor operations work only inside a kernel: decorate the function with pypto.jit")
    return active


def own_tiles() -> AbstractContextManager[None]:
    """For the inner steps of an operation, whose shapes the user's tile was not meant for."""
    return graph().tiled_by(None)


def tensors_in(items: Iterable[Any]) -> Iterator[Traced]:
    for item in items:
        if isinstance(item, Traced):
            yield item
        elif isinstance(item, list | tuple | dict):
            yield from tensors_in(item.values() if isinstance(item, dict) else item)


def _check_call(name: str, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
    signature = inspect.signature(function)
    try:
        signature.bind(*args, **kwargs)
    except TypeError as error:
        raise LoadError(f"cannot call {name}({', '.join(signature.parameters)}): {error}") from None


def operation(function: Callable[P, R], name: str = "") -> Callable[P, R]:
    """Marks a call of the user's API. One that another makes is part of that other.

    A keyword named `into` is a tensor that the call only writes.
    """
    name = name or function.__name__.strip("_")

    @wraps(function)
    def traced(*args: P.args, **kwargs: P.kwargs) -> R:
        active = graph()
        if active.operation:
            return function(*args, **kwargs)
        called = active.begin(name, (args, {**kwargs, "into": None}))
        try:
            result = function(*args, **kwargs)
        except LoadError as error:
            where = called.stack[0]
            raise error if error.file else LoadError(f"{name}: {error.message}", where.file, where.line) from None
        except TypeError:
            _check_call(name, function, args, kwargs)
            raise
        finally:
            active.operation = None
        fresh = [tensor for tensor in tensors_in([result]) if not tensor.makers]
        for position, tensor in enumerate(fresh):
            active.introduce(tensor, called, called.result_name(position, len(fresh)))
        return result

    return traced
