"""The decorators that mark code for compilation."""

import ctypes
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import Any, Generic, ParamSpec, TypeVar

from simulator.native.library import symbol_address
from simulator.native.structs import raw_address

P = ParamSpec("P")
F = TypeVar("F", bound=Callable[..., Any])

MARKED: set[Callable[..., Any]] = set()
EXPORTS: dict[str, list["Export[...]"]] = defaultdict(list)  # by module: each module becomes one object file


def native(function: F) -> F:
    """Compiled code may call this. Its annotations fix its types; with an `Any`, it is compiled for each caller's."""
    MARKED.add(function)
    return function


class Export(Generic[P]):
    """A C function of integers and pointers that returns an integer. Calling it releases the GIL."""

    def __init__(self, function: Callable[P, int | None], name: str | None = None) -> None:
        self.function = native(function)
        self.symbol = f"{function.__module__}.{name or function.__name__}"
        EXPORTS[function.__module__].append(self)

    @cached_property
    def address(self) -> int:
        return symbol_address(self.function.__module__, self.symbol)

    @cached_property
    def _entry(self) -> Callable[..., int]:
        return ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * self.function.__code__.co_argcount)(self.address)

    def __call__(self, *arguments: Any) -> int:
        return self._entry(*map(raw_address, arguments))


export = Export
