"""Decorators and records that describe an operator to its framework. A kernel runs the same without them."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, Self

__all__ = ["DataType", "TBERegOp", "fusion_manager", "op_info_register"]


def leave_undecorated(*_: Any, **__: Any) -> Callable[[Any], Any]:
    return lambda function: function


class _Description:
    """Takes any chain of attributes and calls."""

    def __getattr__(self, name: str) -> Self:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *_: Any, **__: Any) -> Self:
        return self


TBERegOp = DataType = _Description()
op_info_register = leave_undecorated
fusion_manager = SimpleNamespace(register=leave_undecorated)
