"""What DSL operators use of `tvm`."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, NoReturn

from simulator.errors import LoadError
from simulator.frontends.dsl.tensors import PROGRAM, Const, Length, Tensor, call, parse_dtype, parse_shape

__all__ = [
    *("ConstExpr", "Expr", "FloatImm", "IntImm", "Tensor", "UIntImm", "Var", "build", "cce", "const"),
    *("convert", "create_schedule", "extern", "placeholder", "tag_scope"),
]

const = FloatImm = Const
IntImm = UIntImm = Length
Expr = ConstExpr = (Const, Length)  # operators only ask whether something is one


class Var:
    """A size that is known only at run time. None is: npuviz builds for the shapes that it is given."""


@call
def placeholder(shape: Any, dtype: str | None = None, name: str = "", attrs: dict[str, Any] | None = None) -> Tensor:
    value = PROGRAM.new(parse_dtype(dtype or "float32"), parse_shape(shape))
    tensor = Tensor(value, (dtype or "float32").lower(), attrs)
    tensor.name, tensor.is_placeholder = name, True
    return tensor


def convert(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [convert(each) for each in value]
    return Length(value) if isinstance(value, int) else Const(value) if isinstance(value, float) else value


def cce(*_: Any, **__: Any) -> AbstractContextManager[None]:
    return nullcontext()


@contextmanager
def tag_scope(*_: Any, **__: Any) -> Iterator[None]:
    """Also a decorator. Tags tell the vendor's schedule which instruction to use."""
    yield


def _by_hand(name: str) -> Any:
    def refuse(*_: Any, **__: Any) -> NoReturn:
        raise LoadError(
            f"npuviz does not support tvm.{name}: it belongs to computations and schedules written by hand, which need "
            "the vendor's compiler. It runs operators that are made of DSL calls and use auto_schedule"
        )

    return refuse


build, create_schedule, extern = map(_by_hand, ("build", "create_schedule", "extern"))
