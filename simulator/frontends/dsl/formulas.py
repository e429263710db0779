"""`tvm.compute` where it is elementwise: each index of an operand is a constant, or one of the result's own."""

import inspect
from collections.abc import Callable
from typing import Any, NoReturn

from simulator.errors import LoadError
from simulator.frontends.dsl.tensors import Const, Index, Tensor, call, elementwise, operand, parse_dtype, parse_shape
from simulator.frontends.tiler import arithmetic

__all__ = ["abs", "compute", "exp", "log", "max", "min", "reduce_axis", "select", "sqrt"]


@call
def compute(shape: Any, fcompute: Callable[..., Any], name: str = "", tag: str = "", attrs: Any = None) -> Tensor:
    sizes = parse_shape(shape)
    indices = [Index(axis, sizes) for axis in range(len(sizes))]
    try:
        inspect.signature(fcompute).bind(*indices)
    except TypeError:
        raise LoadError(f"the function must take an index for each of the {len(sizes)} axes") from None
    element = fcompute(*indices)
    if isinstance(element, Tensor):
        return Tensor(element.value.broadcast(sizes), element.dtype, attrs)
    constant = Const(element)
    return Tensor(arithmetic.fill(parse_dtype(constant.dtype), sizes, constant.value), constant.dtype, attrs)


abs, exp, log, sqrt = (elementwise(name, name.replace("log", "ln")) for name in ("abs", "exp", "log", "sqrt"))
max, min = elementwise("max", "max"), elementwise("min", "min")


@call
def select(condition: Any, then: Any, otherwise: Any) -> Any:
    if not isinstance(condition, Tensor):
        return then if condition else otherwise
    return Tensor(arithmetic.where(condition.value, operand(then), operand(otherwise)))


def reduce_axis(*_: Any, **__: Any) -> NoReturn:
    raise LoadError("npuviz does not support a reduction written by hand in tvm.compute: use the DSL's reduce calls")
