"""The library's formulas with each step rounded, as the chip's vector instructions round it.

Those that the vendor builds from polynomials, such as the sine, are left as the function itself, rounded once.
"""
# ruff: noqa: E701

import math
from typing import Any

import numpy as np

from simulator.dtypes import DType
from simulator.isa.elementwise import _reciprocal_estimate
from simulator.isa.formulas import Formula, evaluate
from simulator.isa.numbers import rounded
from simulator.native.marks import native
from simulator.native.structs import Struct

_LN_2 = math.log(2)
_TANH_LIMIT = 8.8


class Arithmetic(Struct):
    dtype: int
    saturates: int
    estimates: int  # divides by way of the reciprocal's estimate


@native
def step(value: float, how: Arithmetic) -> float:
    if how.dtype == DType.float32:
        return np.float64(np.float32(value))
    return np.float64(rounded(value, how.dtype, how.saturates != 0))


@native
def _scaled(value: float, constant: float, how: Arithmetic) -> float:
    return step(value * step(constant, how), how)


@native
def _shifted(value: float, constant: float, how: Arithmetic) -> float:
    return step(value + step(constant, how), how)


@native
def _quotient(top: float, bottom: float, how: Arithmetic) -> float:
    return step(top * step(_reciprocal_estimate(bottom), how) if how.estimates else top / bottom, how)


@native
def _exp(value: float, how: Arithmetic) -> float:
    return step(math.exp(value), how)


@native
def _ln(value: float, how: Arithmetic) -> float:
    return step(math.log(value), how)


@native
def _over_one_plus_exp(top: float, exponent: float, how: Arithmetic) -> float:
    return _quotient(top, _shifted(_exp(exponent, how), 1.0, how), how)


@native
def _plus_root(value: float, addend: float, how: Arithmetic) -> float:
    """value + sqrt(value² + addend)"""
    return step(value + step(np.sqrt(_shifted(step(value * value, how), addend, how)), how), how)


# fmt: off
@native
def evaluate_in_steps(formula: int, values: Any, index: int, how: Arithmetic) -> float:
    """The last step is left for the caller to round."""
    a, b, c, d, e = values[0], values[1], values[2], values[3], values[4]
    match formula:
        case Formula.MULTIPLY_ADD: return step(a * b, how) + c
        case Formula.FMOD: return a - step(np.trunc(step(a / b, how)) * b, how)
        case Formula.LOG2: return _scaled(_ln(a, how), 1 / _LN_2, how)
        case Formula.LOG10: return _scaled(_ln(a, how), 1 / math.log(10), how)
        case Formula.SINH: return _exp(_shifted(a, -_LN_2, how), how) - _exp(_shifted(-a, -_LN_2, how), how)
        case Formula.COSH:
            rising = _exp(_shifted(a, -_LN_2, how), how)
            return rising + step(0.25 / rising, how)
        case Formula.TANH:
            power = _exp(2 * (step(math.copysign(_TANH_LIMIT, a), how) if abs(a) > _TANH_LIMIT else a), how)
            return step(power - 1, how) / step(power + 1, how)
        case Formula.ASINH: return math.copysign(_ln(_plus_root(abs(a), 1.0, how), how), a)
        case Formula.ACOSH: return math.log(_plus_root(a, -1.0, how))
        case Formula.ATANH: return _ln(step(step(1 + a, how) / step(1 - a, how), how), how) / 2
        case Formula.SIGMOID: return _over_one_plus_exp(1.0, -a, how)
        case Formula.SWISH: return _over_one_plus_exp(a, _scaled(a, -b, how), how)
        case Formula.GELU:
            cubic = step(a + _scaled(step(a * step(a * a, how), how), 0.044715, how), how)
            exponent = _scaled(cubic, 1.5957691216057308, how)
            return _over_one_plus_exp(a, -abs(exponent), how) * _exp(0.0 if exponent > 0 else exponent, how)
        case Formula.PARABOLIC_GELU:
            limit = step(1.769, how)
            below = step(min(abs(_scaled(a, 0.7071, how)), limit) - limit, how)
            height = _shifted(_scaled(step(below * below, how), -0.1444, how), 0.5, how)
            nudged = _shifted(a, 1e-12, how)
            return a * _shifted(step(height * _quotient(nudged, abs(nudged), how), how), 0.5, how)
        case Formula.SWIGLU: return a * _over_one_plus_exp(b, _scaled(b, -c, how), how)
        case Formula.GEGLU:
            cubic = step(_shifted(step(b * b, how), 1 / 0.044715, how) * b, how)
            return a * _over_one_plus_exp(b, _scaled(cubic, -0.0713548162726, how), how)
        case Formula.SHIFTED_EXP: return math.exp(step(a - b, how))
        case Formula.SOFTMAX: return _exp(step(a - b, how), how) / c
        case Formula.LOG_SOFTMAX:
            return _scaled(_ln(step(_exp(step(a - b, how), how) / c, how), how), 1 / math.log(10), how)
        case Formula.SCALED_DIFFERENCE: return step(a - b, how) * c
        case Formula.SCALED_SUM: return step(a + b, how) * c
        case Formula.DEVIATION: return step(a - b, how) * step(a - b, how)
        case Formula.WEIGHTED_DEVIATION: return step(step(step(a - b, how) * step(a - b, how), how) * c, how) + d
        case Formula.INVERSE_ROOT: return 1 / step(np.sqrt(step(a + b, how)), how)
        case Formula.NORMALISE: return step(step(step(a - b, how) * c, how) * d, how) + e
    return evaluate(formula, a, b, c, d, e, index)
# fmt: on


@native
def add_pairwise(sums: Any, count: int, value: float, how: Arithmetic) -> None:
    """Takes in the element after `count` others. `sums[n]` is that of the last whole group of 2ⁿ."""
    level = 0
    while count >> level & 1:
        value, level = step(sums[level] + value, how), level + 1
    sums[level] = value


@native
def pairwise_total(sums: Any, count: int, how: Arithmetic) -> float:
    total, level = -0.0, 0
    while count >> level:
        if count >> level & 1:
            total = step(sums[level] + total, how)
        level += 1
    return total
