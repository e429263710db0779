"""Operations along an axis."""

from collections.abc import Callable, Sequence
from functools import partial
from math import prod as product
from typing import Any

from simulator.dtypes import DType
from simulator.errors import LoadError
from simulator.frontends.pypto.tensors import Tensor, axis_of, public, result, tiled, value_of
from simulator.frontends.tiler.arithmetic import apply, cast, reduce
from simulator.frontends.tiler.functions import position_of
from simulator.frontends.tiler.shaping import accumulated, reshaped
from simulator.frontends.tiler.values import Value

__all__ = ["amax", "amin", "argmax", "argmin", "cumprod", "cumsum", "prod", "rms_norm", "softmax", "sum", "var"]


def _reduction(name: str, function: Callable[[Value, int], Value]) -> Callable[..., Tensor]:
    def reduction(input: Tensor, dim: int = -1, keepdim: bool = False) -> Tensor:
        axis = axis_of(dim, value_of(input).rank)
        reduced = function(input.value, axis)
        return result(reduced if keepdim else reduced.without_axes([axis]))

    return tiled(reduction, name)


def _by(op: str) -> Callable[[Value, int], Value]:
    return lambda value, axis: reduce(op, value, [axis])


def _running(name: str, op: str) -> Callable[..., Tensor]:
    def running(input: Tensor, dim: int) -> Tensor:
        value = value_of(input)
        wide = cast(value, DType.float32 if value.dtype.is_float else DType.int64)
        total = accumulated(op, wide, axis_of(dim, value.rank))
        return result(cast(total, value.dtype) if value.dtype.is_float else total)

    return public(running, name)


sum, prod = _reduction("sum", _by("add")), _reduction("prod", _by("mul"))
amax, amin = _reduction("amax", _by("max")), _reduction("amin", _by("min"))
argmax, argmin = _reduction("argmax", partial(position_of, "max")), _reduction("argmin", partial(position_of, "min"))
cumsum, cumprod = _running("cumsum", "add"), _running("cumprod", "mul")


def _as_float32(input: Tensor) -> Value:
    if not value_of(input).dtype.is_float:
        raise LoadError(f"it takes floats, not {input.dtype.name}")
    return cast(input.value, DType.float32)


@tiled
def softmax(input: Tensor, dim: int) -> Tensor:
    value, axes = _as_float32(input), [axis_of(dim, input.dim)]
    powers = apply("exp", apply("sub", value, reduce("max", value, axes)))
    return result(cast(apply("div", powers, reduce("add", powers, axes)), input.value.dtype))


@tiled
def rms_norm(input: Tensor, gamma: Tensor | None = None, epsilon: float = 1e-6) -> Tensor:
    value = _as_float32(input)
    mean = apply("mul", reduce("add", apply("mul", value, value), [value.rank - 1]), 1 / value.shape[-1])
    scaled = apply("div", value, apply("sqrt", apply("add", mean, epsilon)))
    if gamma is not None:
        row = reshaped(value_of(gamma), (*[1] * (value.rank - 1), product(gamma.value.shape)))
        scaled = apply("mul", scaled, cast(row, DType.float32))
    return result(cast(scaled, input.value.dtype))


@tiled
def var(input: Tensor, dim: Any = None, correction: float = 1, keepdim: bool = False) -> Tensor:
    value = _as_float32(input)
    asked = dim if isinstance(dim, Sequence) else [] if dim is None else [dim]
    axes = sorted({axis_of(each, value.rank) for each in asked or range(value.rank)})
    count = product(value.valid[axis] for axis in axes)
    deviations = apply("sub", value, apply("div", reduce("add", value, axes), count))
    squares = reduce("add", apply("mul", deviations, deviations), axes)
    variance = cast(apply("div", squares, max(count - correction, 0)), input.value.dtype)
    return result(variance if keepdim else variance.without_axes(axes))
