"""Functions that the chip has no instruction for: the library's routines, and what is composed of them."""

import math

from simulator.dtypes import DType
from simulator.frontends.tiler.arithmetic import (
    Operand,
    apply,
    as_value,
    cast,
    choose,
    dtype_among,
    lanewise,
    positions,
    reduce,
    rounded,
    wrapped,
)
from simulator.frontends.tiler.values import Value
from simulator.isa.formulas import Formula
from simulator.isa.numbers import Rounding
from simulator.isa.selection import Relation

EQ, LT, NE = Relation.EQ, Relation.LT, Relation.NE
_SIGNED = {2: DType.int16, 4: DType.int32}


def routine(name: str, *operands: Operand) -> Value:
    dtype = dtype_among(*operands)
    return lanewise("formula", dtype, [as_value(each, dtype) for each in operands], formula=Formula[name])


def negated(value: Value) -> Value:
    return apply("mul", value, -1)


def sign_bit(value: Value) -> Value:
    """As a number of the same size that is negative where the bit is set."""
    return (
        value._replace(window=value.window._replace(dtype=_SIGNED[value.dtype.size])) if value.dtype.is_float else value
    )


def copysign(size: Value, sign: Operand) -> Value:
    size = apply("abs", size)
    return choose(sign_bit(as_value(sign, size.dtype)), LT, 0, negated(size), size)


def log1p(value: Value) -> Value:
    """The quotient corrects for what was lost in adding 1."""
    total = apply("add", value, 1)
    added, logarithm = apply("add", total, -1), apply("ln", total)
    corrected = choose(added, EQ, value, logarithm, apply("mul", logarithm, apply("div", value, added)))
    return choose(total, EQ, 1, value, corrected)


def cbrt(value: Value) -> Value:
    root = routine("POWER", apply("abs", value), 1 / 3)
    return choose(value, LT, 0, negated(root), root)


def hypot(first: Value, second: Operand) -> Value:
    sizes = apply("abs", first), apply("abs", as_value(second, first.dtype))
    larger, smaller = apply("max", *sizes), apply("min", *sizes)
    ratio = choose(larger, EQ, smaller, 1, apply("div", smaller, larger))
    return apply("mul", larger, apply("sqrt", apply("add", apply("mul", ratio, ratio), 1)))


def atan2(y: Value, x: Operand) -> Value:
    x = as_value(x, y.dtype)
    rise, run = apply("abs", y), apply("abs", x)
    slope = choose(rise, EQ, 0, 0, choose(rise, EQ, run, 1, apply("div", rise, run)))
    angle = routine("ATAN", slope)
    return copysign(choose(sign_bit(x), LT, 0, apply("sub", math.pi, angle), angle), y)


def remainder(dividend: Operand, divisor: Operand) -> Value:
    """With the sign of the divisor."""
    divisor = as_value(divisor, dtype_among(dividend, divisor))
    rest = routine("FMOD", dividend, divisor)
    agreement = apply("mul", routine("SIGN", rest), routine("SIGN", divisor))
    return choose(agreement, LT, 0, apply("add", rest, divisor), rest)


def floor_divide(dividend: Operand, divisor: Operand) -> Value:
    if dtype_among(dividend, divisor).is_float:
        return rounded(apply("div", dividend, divisor), Rounding.FLOOR)
    quotient, rest = routine("DIVIDE", dividend, divisor), routine("FMOD", dividend, divisor)
    agreement = apply("mul", routine("SIGN", rest), routine("SIGN", as_value(divisor, rest.dtype)))
    return apply("add", quotient, apply("min", agreement, 0))


def ceil_divide(dividend: Value, divisor: Operand) -> Value:
    return negated(floor_divide(negated(dividend), divisor))


def gcd(first: Value, second: Operand) -> Value:
    """Euclid's algorithm, for as many steps as the type's worst case takes."""
    first, second = apply("abs", first), apply("abs", as_value(second, first.dtype))
    for _ in range(12 * first.dtype.size + 1):
        first, second = choose(second, EQ, 0, first, second), routine("FMOD", first, second)
    return first


def xor(first: Operand, second: Operand) -> Value:
    return apply("sub", apply("or", first, second), apply("and", first, second))


def shift(op: str, value: Operand, count: Operand) -> Value:
    """The chip shifts only by a scalar, so a tensor of counts is taken a bit at a time."""
    result = as_value(value, dtype_among(value, count))
    if not isinstance(count, Value):
        return apply(op, result, count)
    width = 8 * result.dtype.size
    count = choose(count, LT, 0, width, apply("min", count, width))
    for bit in range(width.bit_length()):
        result = choose(apply("and", count, 1 << bit), NE, 0, apply(op, result, 1 << bit), result)
    return result


def convert(value: Value, dtype: DType, rounding: Rounding, saturates: bool) -> Value:
    if saturates or dtype.is_float or (value.dtype.is_float and dtype.size >= 4):
        return cast(value, dtype, rounding)
    return wrapped(cast(value, DType.int32, rounding) if value.dtype.is_float else value, dtype)


def position_of(op: str, value: Value, axis: int) -> Value:
    """That of the first maximum or minimum along an axis, as int32. A NaN counts as one."""
    value = cast(value, DType.float32) if value.dtype.is_float else value
    counter = DType.float32 if value.dtype.is_float and value.shape[axis] <= 1 << 24 else DType.int32
    places = positions(value.shape[axis], counter, value.rank - 1 - axis)
    found = choose(value, EQ, reduce(op, value, [axis]), places, value.shape[axis])
    return cast(reduce("min", choose(value, NE, value, places, found), [axis]), DType.int32)
