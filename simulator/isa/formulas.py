"""The formulas of Ascend C's high-level library. The chip runs each as several vector passes over approximations.

Here they compute in float64, so that the host's maths library does not show in the result. See also formula_steps.py.
"""
# ruff: noqa: E701

import math
from enum import IntEnum
from typing import Any, NamedTuple, cast

import numpy as np

from simulator.dtypes import DType
from simulator.isa.numbers import rounded, wrap
from simulator.native.marks import native


class Definition(NamedTuple):
    text: str  # over the sources {a} to {e}
    cycles: int  # for 64 elements, where an instruction states no cycles; a guess from the passes that it needs


DEFINITIONS = {
    "COPY": Definition("{a}", 1),
    "ADD": Definition("{a} + {b}", 1),
    "MULTIPLY": Definition("{a} × {b}", 1),
    "DIVIDE": Definition("{a} / {b}", 4),
    "MULTIPLY_ADD": Definition("{a} × {b} + {c}", 2),
    "MAXIMUM": Definition("max({a}, {b})", 1),
    "MINIMUM": Definition("min({a}, {b})", 1),
    "XOR": Definition("{a} ^ {b}", 2),
    "POWER": Definition("pow({a}, {b})", 30),
    "FMOD": Definition("fmod({a}, {b})", 16),
    "FLOOR": Definition("floor({a})", 1),
    "CEIL": Definition("ceil({a})", 1),
    "ROUND": Definition("rint({a})", 1),
    "TRUNC": Definition("trunc({a})", 1),
    "FRAC": Definition("{a} − trunc({a})", 2),
    "SIGN": Definition("sign({a})", 6),
    "EXP": Definition("exp({a})", 2),
    "LOG": Definition("ln({a})", 2),
    "LOG2": Definition("log2({a})", 3),
    "LOG10": Definition("log10({a})", 3),
    "SIN": Definition("sin({a})", 30),
    "COS": Definition("cos({a})", 30),
    "TAN": Definition("tan({a})", 36),
    "ASIN": Definition("asin({a})", 44),
    "ACOS": Definition("acos({a})", 46),
    "ATAN": Definition("atan({a})", 60),
    "SINH": Definition("sinh({a})", 10),
    "COSH": Definition("cosh({a})", 10),
    "TANH": Definition("tanh({a})", 11),
    "ASINH": Definition("asinh({a})", 20),
    "ACOSH": Definition("acosh({a})", 8),
    "ATANH": Definition("atanh({a})", 10),
    "ERF": Definition("erf({a})", 28),
    "ERFC": Definition("erfc({a})", 50),
    "LGAMMA": Definition("lgamma({a})", 120),
    "DIGAMMA": Definition("digamma({a})", 140),
    "SIGMOID": Definition("sigmoid({a})", 9),
    "SWISH": Definition("{a} × sigmoid({b} × {a})", 8),
    "GELU": Definition("gelu({a})", 12),
    "PARABOLIC_GELU": Definition("faster_gelu_v2({a})", 17),
    "SWIGLU": Definition("{a} × {b} × sigmoid({c} × {b})", 9),
    "GEGLU": Definition("{a} × gelu({b})", 13),
    "REGLU": Definition("{a} × relu({b})", 2),
    "SHIFTED_EXP": Definition("exp({a} − {b})", 3),
    "SOFTMAX": Definition("exp({a} − {b}) / {c}", 4),
    "LOG_SOFTMAX": Definition("log10(exp({a} − {b}) / {c})", 7),
    "SCALED_DIFFERENCE": Definition("({a} − {b}) × {c}", 2),
    "SCALED_SUM": Definition("({a} + {b}) × {c}", 3),
    "SQUARE": Definition("{a}²", 1),
    "DEVIATION": Definition("({a} − {b})²", 2),
    "WEIGHTED_DEVIATION": Definition("({a} − {b})² × {c} + {d}", 4),
    "INVERSE_ROOT": Definition("1 / sqrt({a} + {b})", 7),
    "NORMALISE": Definition("({a} − {b}) × {c} × {d} + {e}", 4),
    "SELECT": Definition("{b} if {c} else {a}", 3),
    "KEEP_BY_BIT": Definition("{a} × {c} if its bit of {b} else 0", 2),
    "RAMP": Definition("{a} + {b} × index", 1),
    "NIBBLE": Definition("int4({a})", 1),
    "QUANTISE": Definition("rint({a} × {b} + {c})", 2),
    "ANTIQUANTISE": Definition("half({a} + {b}) × {c}", 2),
}
Formula = cast(Any, IntEnum)("Formula", list(DEFINITIONS), start=0)
CYCLES = np.array([definition.cycles for definition in DEFINITIONS.values()])


@native
def _swish(value: float, steepness: float) -> float:
    return value / (1 + math.exp(-steepness * value))


@native
def _gelu(value: float) -> float:
    """The tanh form."""
    return _swish(value, 1.5957691216057308 * (1 + 0.044715 * value * value))


@native
def _digamma(value: float) -> float:
    total = 0.0
    if value <= 0:
        if value == np.floor(value):
            return -math.inf if value == 0 else math.nan
        total, value = -math.pi / math.tan(math.pi * (value - np.rint(value))), 1 - value
    while value < 32:
        total, value = total - 1 / value, value + 1
    small = 1 / (value * value)
    return (
        total + math.log(value) - 0.5 / value - small * (1 / 12 - small * (1 / 120 - small * (1 / 252 - small / 240)))
    )


@native
def _half(value: float) -> float:
    return rounded(value, DType.float16, True)


@native
def whole(value: float) -> int:
    """Towards zero, and 0 for NaN."""
    return int(max(-(2.0**62), min(value, 2.0**62))) if value == value else 0


# fmt: off
@native
def evaluate(formula: int, a: float, b: float, c: float, d: float, e: float, index: int) -> float:
    """`index` is the element's along the last axis. One function compiles far sooner than one for each formula."""
    match formula:
        case Formula.ADD: return a + b
        case Formula.MULTIPLY: return np.float32(a) * b  # type: ignore[return-value]
        case Formula.DIVIDE: return a / b
        case Formula.MULTIPLY_ADD: return a * b + c
        case Formula.MAXIMUM: return a if a >= b or a != a else b
        case Formula.MINIMUM: return a if a <= b or a != a else b
        case Formula.XOR: return float(whole(a) ^ whole(b))
        case Formula.POWER: return math.pow(a, b)
        case Formula.FMOD: return np.fmod(a, b)
        case Formula.FLOOR: return np.floor(a)
        case Formula.CEIL: return np.ceil(a)
        case Formula.ROUND: return np.rint(a)
        case Formula.TRUNC: return np.trunc(a)
        case Formula.FRAC: return a - np.trunc(a)
        case Formula.SIGN: return 1.0 if a > 0 else -1.0 if a < 0 else 0.0
        case Formula.EXP: return math.exp(a)
        case Formula.LOG: return math.log(a)
        case Formula.LOG2: return np.log2(a)
        case Formula.LOG10: return math.log10(a)
        case Formula.SIN: return math.sin(a)
        case Formula.COS: return math.cos(a)
        case Formula.TAN: return math.tan(a)
        case Formula.ASIN: return math.asin(a)
        case Formula.ACOS: return math.acos(a)
        case Formula.ATAN: return math.atan(a)
        case Formula.SINH: return math.sinh(a)
        case Formula.COSH: return math.cosh(a)
        case Formula.TANH: return math.tanh(a)
        case Formula.ASINH: return math.asinh(a)
        case Formula.ACOSH: return math.acosh(a)
        case Formula.ATANH: return math.atanh(a)
        case Formula.ERF: return math.erf(a)
        case Formula.ERFC: return math.erfc(a)
        case Formula.LGAMMA: return math.lgamma(a)
        case Formula.DIGAMMA: return _digamma(a)
        case Formula.SIGMOID: return 1 / (1 + math.exp(-a))
        case Formula.SWISH: return _swish(a, b)
        case Formula.GELU: return _gelu(a)
        case Formula.PARABOLIC_GELU:
            below = min(abs(0.7071 * a), 1.769) - 1.769
            return a * (math.copysign(0.5 - 0.1444 * below * below, a) + 0.5)
        case Formula.SWIGLU: return a * _swish(b, c)
        case Formula.GEGLU: return a * _gelu(b)
        case Formula.REGLU: return a * (0.0 if b <= 0 else b)
        case Formula.SHIFTED_EXP: return math.exp(a - b)
        case Formula.SOFTMAX: return math.exp(a - b) / c
        case Formula.LOG_SOFTMAX: return math.log10(np.float64(np.float32(math.exp(a - b) / c)))
        case Formula.SCALED_DIFFERENCE: return (a - b) * c
        case Formula.SCALED_SUM: return (a + b) * c
        case Formula.SQUARE: return a * a
        case Formula.DEVIATION: return (a - b) * (a - b)
        case Formula.WEIGHTED_DEVIATION: return (a - b) * (a - b) * c + d
        case Formula.INVERSE_ROOT: return 1 / np.sqrt(a + b)
        case Formula.NORMALISE: return (a - b) * c * d + e
        case Formula.SELECT: return a if c == 0 else b
        case Formula.KEEP_BY_BIT: return a * c if whole(b) >> (index & 7) & 1 else 0.0
        case Formula.RAMP: return a + b * index
        case Formula.NIBBLE: return float(wrap(whole(a) << 4 >> 4 * (index & 1), DType.int8) >> 4)
        case Formula.QUANTISE: return np.rint(_half(_half(_half(a) * _half(b)) + _half(c)))
        case Formula.ANTIQUANTISE: return _half(a + b) * c
    return a
# fmt: on
