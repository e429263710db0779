"""Operations in which each element depends on the same element of the operands."""

from collections.abc import Callable
from functools import partial
from typing import Any

from simulator.dtypes import DType
from simulator.errors import LoadError
from simulator.frontends.pypto.enums import CastMode, DataType, PrecisionType, SaturationMode, stored_as
from simulator.frontends.pypto.tensors import Tensor, axis_of, like, operand, result, tiled, value_of
from simulator.frontends.tiler import arithmetic, functions
from simulator.frontends.tiler.arithmetic import Operand, apply, choose, compare, rounded, widened
from simulator.frontends.tiler.functions import routine
from simulator.frontends.tiler.values import Value
from simulator.isa.numbers import Rounding
from simulator.isa.selection import Relation

Function = Callable[..., Value]

_ROUNDINGS = {"RINT": "NEAREST_EVEN", "ROUND": "NEAREST_AWAY", "TRUNC": "TRUNCATE"}


def _in_float32(function: Function) -> Function:
    """Integers give float32; a narrow float gets its type back."""

    def widening(*operands: Operand) -> Value:
        dtype = arithmetic.dtype_among(*operands)
        return arithmetic.cast(function(*map(widened, operands)), dtype if dtype.is_float else DType.float32)

    return widening


def _on_floats(op: str) -> Function:
    return lambda *operands: apply(
        op, *(operands if arithmetic.dtype_among(*operands).is_float else map(widened, operands))
    )


def _on_integers(function: Function) -> Function:
    def checked(*operands: Operand) -> Value:
        if (dtype := arithmetic.dtype_among(*operands)).is_float:
            raise LoadError(f"it takes integers, not {dtype.name}")
        return function(*operands)

    return checked


def _power(base: Operand, exponent: Operand) -> Value:
    if exponent in (0.5, 2) and isinstance(base, Value) and base.dtype.is_float:
        return apply("sqrt", base) if exponent == 0.5 else apply("mul", base, base)
    power = partial(routine, "POWER")
    return (_in_float32(power) if arithmetic.dtype_among(base, exponent).is_float else power)(base, exponent)


def _truth(value: Operand) -> Operand:
    return compare(value, Relation.NE, 0) if isinstance(value, Value) else int(value != 0)


_ROUTINES = (
    "sin",
    "cos",
    "tan",
    "sinh",
    "cosh",
    "tanh",
    "asin",
    "acos",
    "atan",
    "asinh",
    "acosh",
    "atanh",
    "erf",
    "erfc",
)
_UNARY: dict[str, Function] = {
    **{name: _in_float32(partial(routine, name.upper())) for name in (*_ROUTINES, "log2", "log10")},
    **{name: _on_floats(name) for name in ("exp", "expm1", "sqrt")},
    **{name: partial(apply, name) for name in ("abs", "relu")},
    **{name: partial(rounded, rounding=Rounding[name.upper()]) for name in ("ceil", "floor")},
    "trunc": partial(rounded, rounding=Rounding.TRUNCATE),
    "neg": functions.negated,
    "sign": partial(routine, "SIGN"),
    "log": _on_floats("ln"),
    "reciprocal": partial(_on_floats("div"), 1),
    "rsqrt": _in_float32(lambda value: apply("div", 1, apply("sqrt", value))),
    "exp2": _in_float32(partial(routine, "POWER", 2)),
    "log1p": _in_float32(functions.log1p),
    "cbrt": _in_float32(functions.cbrt),
    "sigmoid": _in_float32(partial(routine, "SIGMOID")),
    "bitwise_not": _on_integers(partial(apply, "not")),
}
_BINARY: dict[str, Function] = {
    **{name: partial(apply, name) for name in ("add", "sub", "mul")},
    "div": _on_floats("div"),
    "maximum": partial(apply, "max"),
    "minimum": partial(apply, "min"),
    "pow": _power,
    "fmod": partial(routine, "FMOD"),
    "remainder": functions.remainder,
    "floor_div": functions.floor_divide,
    "ceil_div": functions.ceil_divide,
    "hypot": _in_float32(functions.hypot),
    "atan2": _in_float32(functions.atan2),
    "copysign": functions.copysign,
    "expand_exp_dif": _in_float32(lambda value, other: apply("exp", apply("sub", value, other))),
    "gcd": _on_integers(functions.gcd),
    "bitwise_and": _on_integers(partial(apply, "and")),
    "bitwise_or": _on_integers(partial(apply, "or")),
    "bitwise_xor": _on_integers(functions.xor),
    "bitwise_left_shift": _on_integers(partial(functions.shift, "shl")),
    "bitwise_right_shift": _on_integers(partial(functions.shift, "shr")),
}
_UNARY_TESTS: dict[str, Function] = {
    "logical_not": lambda value: compare(value, Relation.EQ, 0),
    "isnan": lambda value: compare(value, Relation.NE, value),
    "isfinite": lambda value: compare(apply("sub", value, value), Relation.EQ, 0),
    "signbit": lambda value: compare(functions.sign_bit(value), Relation.LT, 0),
}
_BINARY_TESTS: dict[str, Function] = {
    **{each.name.lower(): lambda left, right, each=each: compare(left, each, right) for each in Relation},
    "greater": lambda left, right: compare(left, Relation.GT, right),
    "logical_and": lambda left, right: apply("and", _truth(left), _truth(right)),
}


def same_type(*given: Any) -> list[Operand]:
    """Operands of one dtype, at least one of them a tensor."""
    operands, tensors = [operand(each) for each in given], [each for each in given if isinstance(each, Tensor)]
    if not tensors:
        raise LoadError("at least one operand must be a tensor")
    if len({each.dtype for each in tensors}) > 1:
        raise LoadError(f"the operands are {' and '.join(each.dtype.name for each in tensors)}: cast one of them")
    if not tensors[0].value.dtype.is_float and any(isinstance(each, float) and each % 1 != 0 for each in operands):
        raise LoadError(f"a float scalar does not go with a {tensors[0].dtype.name} tensor: cast the tensor")
    return operands


def _check_precision(given: Any) -> None:
    """Both give the same here."""
    if given is not None and not isinstance(given, PrecisionType):
        raise LoadError(f"precision_type must be a pypto.PrecisionType, not {given!r}")


def _typed(value: Value, *sources: Any) -> Tensor:
    """A bool stays one."""
    dtype = next(each.dtype for each in sources if isinstance(each, Tensor))
    return result(value, dtype if stored_as(dtype) is value.dtype else None)


def _unary(function: Function, tests: bool) -> Callable[..., Tensor]:
    def unary(input: Tensor, precision_type: Any = None) -> Tensor:
        _check_precision(precision_type)
        value = function(value_of(input))
        if tests or input.dtype is not DataType.DT_BOOL:
            return result(value, DataType.DT_BOOL if tests else None)
        return _typed(apply("and", value, 1) if value.dtype is arithmetic.BOOL else value, input)

    return unary


def _binary(function: Function, tests: bool) -> Callable[..., Tensor]:
    def binary(input: Any, other: Any, precision_type: Any = None) -> Tensor:
        _check_precision(precision_type)
        value = function(*same_type(input, other))
        return result(value, DataType.DT_BOOL) if tests else _typed(value, input, other)

    return binary


for _table, _make in ((_UNARY | _UNARY_TESTS, _unary), (_BINARY | _BINARY_TESTS, _binary)):
    for _name, _function in _table.items():
        globals()[_name] = tiled(_make(_function, _name in _UNARY_TESTS | _BINARY_TESTS), _name)

__all__ = [*_UNARY, *_UNARY_TESTS, *_BINARY, *_BINARY_TESTS]
__all__ += ["axpy_", "cast", "clip", "dequantize", "lrelu", "prelu", "quantize", "round", "where"]


@tiled
def round(input: Tensor, decimals: int = 0) -> Tensor:
    if decimals == 0:
        return result(rounded(value_of(input), Rounding.NEAREST_EVEN))
    there, back = ("mul", "div") if decimals > 0 else ("div", "mul")
    scale = 10.0 ** max(decimals, -decimals)
    scaled = rounded(apply(there, widened(value_of(input)), scale), Rounding.NEAREST_EVEN)
    return result(arithmetic.cast(apply(back, scaled, scale), input.value.dtype))


@tiled
def clip(input: Tensor, min: Any = None, max: Any = None) -> Tensor:
    clipped = like(input, value_of(input))
    for op, bound in (("max", min), ("min", max)):
        clipped = clipped if bound is None else result(apply(op, *same_type(clipped, bound)))
    return clipped


@tiled
def lrelu(input: Tensor, negative_slope: Any = 0.01) -> Tensor:
    return result(apply("lrelu", *same_type(input, negative_slope)))


@tiled
def prelu(input: Tensor, weight: Tensor) -> Tensor:
    value, slopes = value_of(input), value_of(weight)
    for _ in range(value.rank - 2):
        slopes = slopes.with_unit_axis(1)
    return result(choose(value, Relation.LT, 0, apply("mul", value, slopes), value))


@tiled
def axpy_(y: Tensor, x: Tensor, alpha: Any = 1.0) -> Tensor:
    scaled = apply("mul", arithmetic.cast(value_of(x), value_of(y).dtype), operand(alpha))
    y.move(result(apply("add", y.value, scaled)))
    return y


@tiled
def where(condition: Tensor, input: Any, other: Any) -> Tensor:
    if value_of(condition).dtype is not arithmetic.BOOL:
        raise LoadError(f"the condition must be DT_BOOL, as a comparison gives, not {condition.dtype.name}")
    if not isinstance(input, Tensor) and not isinstance(other, Tensor):
        dtype = stored_as(getattr(input, "dtype", DataType.DT_FP32))
        return result(arithmetic.where(condition.value, arithmetic.as_value(operand(input), dtype), operand(other)))
    return _typed(arithmetic.where(condition.value, *same_type(input, other)), input, other)


@tiled
def cast(input: Tensor, dtype: Any, mode: Any = CastMode.CAST_NONE, satmode: Any = SaturationMode.OFF) -> Tensor:
    value, target, name = value_of(input), stored_as(dtype), mode.name.removeprefix("CAST_")
    if dtype is DataType.DT_BOOL:
        return result(compare(value, Relation.NE, 0), dtype)
    if mode is CastMode.CAST_NONE:
        name = "RINT" if target.is_float else "TRUNC"
    if value.dtype is target and mode is not CastMode.CAST_NONE:
        return result(rounded(value, Rounding[_ROUNDINGS.get(name, name)]), dtype)
    converted = functions.convert(value, target, Rounding[_ROUNDINGS.get(name, name)], satmode is SaturationMode.ON)
    return like(input, converted) if converted is value and dtype is input.dtype else result(converted, dtype)


def _along(parameter: Tensor, value: Value, axis: int) -> Value:
    """One number for each line along the axis."""
    own = arithmetic.cast(value_of(parameter), DType.float32)
    return own if own.rank == value.rank else own.with_unit_axis(axis_of(axis, value.rank))


@tiled
def quantize(input: Tensor, scale: Tensor, otype: Any, axis: int, zero_points: Tensor | None = None) -> Tensor:
    scaled = apply("mul", widened(value_of(input)), _along(scale, input.value, axis))
    scaled = apply("add", scaled, _along(zero_points, input.value, axis)) if zero_points else scaled
    return result(arithmetic.cast(scaled, stored_as(otype)))


@tiled
def dequantize(input: Tensor, scale: Tensor, otype: Any, axis: int, zero_points: Tensor | None = None) -> Tensor:
    value = widened(value_of(input))
    value = apply("sub", value, _along(zero_points, input.value, axis)) if zero_points else value
    return result(arithmetic.cast(apply("mul", value, _along(scale, input.value, axis)), stored_as(otype)))
