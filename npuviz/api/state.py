"""The chip's memory at one moment of a run."""

import operator
from dataclasses import InitVar, dataclass
from functools import cached_property
from math import prod
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from npuviz.model.cores import core_index
from simulator.chip import Buffer

if TYPE_CHECKING:
    from simulator.provenance import cells
    from simulator.trace import Trace


@dataclass(frozen=True)
class TensorInfo:
    """`address` is in bytes, `shape` is physical, and `live` says that the tensor is in scope."""

    name: str
    buffer: str
    address: int
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    layout: str
    live: bool


class _ExactValues:
    """Those of one origin's hops. They take a pass over the run, so they wait until one is wanted."""

    def __init__(self, trace: "Trace", hops: list["cells.Hop"]) -> None:
        self._precision, self._hops = trace.precision, hops

    def __getstate__(self) -> dict[str, Any]:
        return {"values": self.values}

    @cached_property
    def values(self) -> list[float]:
        from simulator.provenance.exact_values import exact_values

        return exact_values(self._precision, self._hops)


@dataclass(frozen=True)
class Hop:
    """An element on the way to another. `step`, `core`, `op`, `file` and `line` wrote it, and are None if no step did.

    `kind` is `copy`, `computed`, `constant`, `padding`, `input`, `host` or `unwritten`. `role` is what it was to its
    `parent`: `copied`, `used`, `steered` (an index, a condition or a sort key), `scalar`, or `guessed` (loaded before a
    scalar was computed). `same_as` is an earlier hop that has its sources, and `cut` says that `limit` left some out.
    """

    tensor: str
    index: int
    value: float
    step: int | None
    core: int | None
    op: str | None
    file: str | None
    line: int | None
    parent: int | None
    kind: str
    role: str
    same_as: int | None
    cut: bool
    dtype: np.dtype[Any]
    _among: InitVar[tuple[_ExactValues, int] | None] = None

    def __post_init__(self, _among: tuple[_ExactValues, int] | None) -> None:
        object.__setattr__(self, "_among", _among)

    @property
    def exact(self) -> float:
        """Its value had nothing been rounded since the inputs."""
        exacts, position = vars(self)["_among"]
        return exacts.values[position]


class State:
    """Made by `Run.at`. A core is an index into `Run.cores`, or one of those names."""

    def __init__(self, trace: "Trace", step: int) -> None:
        self._trace, self._step = trace, step
        self._memory = trace.at(step)

    def __repr__(self) -> str:
        return f"<npuviz.State after {self._step:,} of {self._trace.steps:,} steps>"

    def tensors(self, core: int | str = 0) -> list[TensorInfo]:
        """The global tensors and that core's own. A double-buffered tensor is listed once for each copy."""
        return [
            TensorInfo(
                name=tensor.unique_name,
                buffer=tensor.buffer.name,
                address=tensor.address,
                dtype=tensor.dtype.numpy,
                shape=tensor.shape,
                layout=self._trace.layout(tensor).name,
                live=bool(live),
            )
            for tensor, live in self._trace.tensors_at(core_index(self._trace, core), self._step)
            if tensor.buffer is not Buffer.REG
        ]

    def read(self, name: str, core: int | str = 0, logical: bool = False) -> NDArray[Any]:
        """A copy of a tensor. `logical=True` undoes its fractal layout."""
        index = core_index(self._trace, core)
        tensor = self._trace.find_tensor(str(name), index, self._step)
        stored = self._memory.read(tensor, index)
        return self._trace.layout(tensor).to_logical(stored) if logical else stored

    def origin(self, name: str, index: int | tuple[int, ...], core: int | str = 0, limit: int = 10_000) -> list[Hop]:
        """Where an element came from: a tree, as a breadth-first list of at most `limit` hops that starts with it."""
        from simulator.provenance.cells import Cell

        if operator.index(limit) < 1:
            raise ValueError(f"limit is the most hops to list, so at least 1, not {limit}")
        trace, on_core = self._trace, core_index(self._trace, core)
        tensor = trace.find_tensor(str(name), on_core, self._step)
        if tensor.buffer is not Buffer.GM and not trace.cores:
            raise IndexError(f"{name} is in {tensor.buffer.name}, but no core has run")
        start = trace.tracer.hop(Cell.of(tensor, _flat_index(name, index, tensor.shape), on_core), self._memory)
        hops = trace.tracer.origin(start, limit)
        exacts = _ExactValues(trace, hops)
        return [self._public_hop(hop, (exacts, position)) for position, hop in enumerate(hops)]

    def _public_hop(self, hop: "cells.Hop", among: tuple[_ExactValues, int]) -> Hop:
        step = hop.step
        site = None if step is None else self._trace.sites[self._trace.site_of[step]]
        return Hop(
            tensor=hop.cell.tensor.unique_name,
            index=hop.cell.flat,
            value=hop.value,
            step=step,
            core=None if step is None else int(self._trace.core_of[step]),
            op=site.op if site else None,
            file=site.stack[0].file if site else None,
            line=site.stack[0].line if site else None,
            parent=hop.parent,
            kind=hop.kind.value,
            role=hop.role.name.lower(),
            same_as=hop.same_as,
            cut=hop.cut,
            dtype=hop.cell.dtype.numpy,
            _among=among,
        )


def _flat_index(name: str, index: int | tuple[int, ...], shape: tuple[int, ...]) -> int:
    """Negative positions count from the end, as in NumPy."""
    positions, sizes = (index, shape) if isinstance(index, tuple | list) else ((index,), (prod(shape),))
    whole = [operator.index(position) for position in positions]
    if len(whole) != len(sizes) or not all(
        -size <= position < size for position, size in zip(whole, sizes, strict=True)
    ):
        raise IndexError(f"{name} has no element {index}: its shape is {shape}")
    return int(np.ravel_multi_index(whole, sizes, mode="wrap"))
