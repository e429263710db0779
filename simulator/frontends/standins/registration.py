"""Decorators and records that describe an operator to its framework. A kernel runs the same without them."""

from collections.abc import Callable
from typing import Any, Self

__all__ = [
    "DataType",
    "TBERegOp",
    "add_compile_info",
    "get_context",
    "op_info_register",
    "register",
    "register_op_compute",
    "register_operator",
    "register_operator_compute",
    "register_param_generalization",
    "register_tune_param_check_supported",
    "register_tune_space",
    "set_tik_tensor",
]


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


class _Context:
    """Holds what an operator tells its tiling code, which runs on the host and so not here."""

    def __init__(self) -> None:
        self._compile_info: dict[str, Any] = {}

    def add_compile_info(self, key: str, value: Any) -> None:
        self._compile_info[key] = value

    def get_compile_info(self, key: str | None = None) -> Any:
        return self._compile_info if key is None else self._compile_info.get(key)

    def get_addition(self, key: str) -> None:
        """The framework has added nothing."""

    def get_build_type(self) -> str:
        return "accurately_build"

    def get_op_mode(self) -> str:
        return "static"


_context = _Context()
add_compile_info = _context.add_compile_info


def get_context() -> _Context:
    return _context


TBERegOp = DataType = set_tik_tensor = _Description()
op_info_register = register = register_operator = register_op_compute = register_operator_compute = leave_undecorated
register_param_generalization = register_tune_param_check_supported = register_tune_space = leave_undecorated
