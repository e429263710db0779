"""The chip's memory at one moment of a run."""

import operator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from simulator.chip import Buffer

if TYPE_CHECKING:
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
            for tensor, live in self._trace.tensors_at(self._core_index(core), self._step)
            if tensor.buffer is not Buffer.REG
        ]

    def read(self, name: str, core: int | str = 0, logical: bool = False) -> NDArray[Any]:
        """A copy of a tensor. `logical=True` undoes its fractal layout."""
        index = self._core_index(core)
        tensor = self._trace.find_tensor(str(name), index, self._step)
        stored = self._memory.read(tensor, index)
        return self._trace.layout(tensor).to_logical(stored) if logical else stored

    def origin(self, name: str, index: int | tuple[int, ...], core: int | str = 0, limit: int = 10_000) -> list[Any]:
        """Reserved for tracing where an element came from."""
        raise NotImplementedError("this version of npuviz cannot trace an element's origin")

    def _core_index(self, core: int | str) -> int:
        names = [known.name for known in self._trace.cores]
        if isinstance(core, str):
            if core not in names:
                raise KeyError(f"no core is named {core!r}; this run used {', '.join(names) or 'none'}")
            return names.index(core)
        index = operator.index(core)
        if not 0 <= index < max(len(names), 1):  # a run that stopped before its first step still has global tensors
            raise IndexError(f"there is no core {index}; this run used {len(names)}")
        return index
