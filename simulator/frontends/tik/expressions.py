"""Lazy scalar expressions. Each use evaluates one anew, with the values that its Scalars have then."""

from collections import Counter
from collections.abc import Callable
from typing import Any, NoReturn, TypeAlias

import numpy as np

from simulator.dtypes import DType
from simulator.errors import LoadError
from simulator.frontends.tik.processor import Code
from simulator.isa.numbers import Rounding

_FLOAT_CODES = {
    Code.ADD: Code.FLOAT_ADD,
    Code.SUB: Code.FLOAT_SUB,
    Code.MUL: Code.FLOAT_MUL,
    Code.DIV: Code.FLOAT_DIV,
    Code.LESS: Code.FLOAT_LESS,
    Code.EQUAL: Code.FLOAT_EQUAL,
}
_SIGN_BIT = -(1 << 63)
_NUMBERS = (int, float, np.integer, np.floating, np.bool_)


def _operator(build: Callable[[Any, Any], "Expr"]) -> Callable[[Any, Any], Any]:
    def method(left: Any, right: Any) -> Any:
        other = as_value(right)
        return NotImplemented if other is None else build(left.as_expr(), other)

    return method


def _both_ways(code: Code) -> tuple[Callable[[Any, Any], Any], Callable[[Any, Any], Any]]:
    return _operator(lambda a, b: arithmetic(code, a, b)), _operator(lambda a, b: arithmetic(code, b, a))


class Operand:
    """What can stand in an expression."""

    __array_ufunc__ = None  # so that NumPy's numbers defer to these operators
    __hash__ = object.__hash__
    element_type: DType

    @property
    def dtype(self) -> str:
        return self.element_type.name

    def as_expr(self) -> "Expr":
        raise NotImplementedError

    __add__, __radd__ = _both_ways(Code.ADD)
    __sub__, __rsub__ = _both_ways(Code.SUB)
    __mul__, __rmul__ = _both_ways(Code.MUL)
    __truediv__, __rtruediv__ = _both_ways(Code.DIV)
    __floordiv__, __rfloordiv__ = _both_ways(Code.DIV)
    __mod__, __rmod__ = _both_ways(Code.MOD)
    __and__, __rand__ = _both_ways(Code.AND)
    __or__, __ror__ = _both_ways(Code.OR)
    __xor__, __rxor__ = _both_ways(Code.XOR)
    __lshift__, __rlshift__ = _both_ways(Code.SHIFT_LEFT)
    __rshift__, __rrshift__ = _both_ways(Code.SHIFT_RIGHT)
    __lt__ = _operator(lambda a, b: _compare(Code.LESS, a, b))
    __gt__ = _operator(lambda a, b: _compare(Code.LESS, b, a))
    __le__ = _operator(lambda a, b: _at_most(a, b))
    __ge__ = _operator(lambda a, b: _at_most(b, a))
    __eq__ = _operator(lambda a, b: _compare(Code.EQUAL, a, b))
    __ne__ = _operator(lambda a, b: negate(_compare(Code.EQUAL, a, b)))

    def __neg__(self) -> "Expr":
        return self * -1

    def __invert__(self) -> "Expr":
        return self ^ -1


class Expr(Operand):
    def as_expr(self) -> "Expr":
        return self

    def astype(self, dtype: str) -> "Whole":
        return cast(self, dtype_named(dtype))

    def __bool__(self) -> NoReturn:
        raise LoadError(
            "this value is known only when the kernel runs, so Python's if, and, or, not, min, max and chained "
            "comparisons cannot use it: use if_scope, tik.all, tik.any, tik.negate, scalar_min or scalar_max"
        )

    def __index__(self) -> NoReturn:
        raise LoadError(
            "this value is known only when the kernel runs, so Python cannot take it as a number: "
            "loop over it with for_range, and index only Tensors and ScalarArrays with it"
        )


Whole: TypeAlias = int | Expr


class Register(Expr):
    def __init__(self, element_type: DType, number: int) -> None:
        self.element_type, self.number = element_type, number


class Operation(Expr):
    def __init__(self, element_type: DType, code: Code, *operands: Whole) -> None:
        self.element_type, self.code, self.operands = element_type, code, operands


def dtype_named(name: Any) -> DType:
    text = "int8" if name in ("bool", bool) else str(name).lower()
    if text not in DType.__members__:
        raise LoadError(f"TIK has no dtype {name!r}: choose from {', '.join(DType.__members__)}")
    return DType[text]


def as_value(value: Any) -> int | float | Expr | None:
    if isinstance(value, Operand):
        return value.as_expr()
    if isinstance(value, _NUMBERS):
        return float(value) if isinstance(value, float | np.floating) else int(value)
    return None


def number(value: Any, role: str) -> int | float | Expr:
    found = as_value(value)
    if found is None:
        raise LoadError(f"{role} must be a number, a Scalar or an expression, not {value!r}")
    return found


def whole(value: Any, role: str) -> Whole:
    """Sizes often arrive as floats, from Python's `/`."""
    if type(value) is int:
        return value
    found = number(value, role)
    if isinstance(found, Expr):
        return cast(found, DType.int64) if found.element_type.is_float else found
    if isinstance(found, float) and not found.is_integer():
        raise LoadError(f"{role} must be a whole number, not {found}")
    return int(found)


def cast(value: int | float | Expr, target: DType, rounding: Rounding | None = None) -> Whole:
    """As in C. A number becomes what a register of that type would hold."""
    if not isinstance(value, Expr):
        if not target.is_float and not np.isfinite(float(value)):
            raise LoadError(f"{value} cannot be held in {target.name}")
        bits = target.to_bits(value)
        return bits if target.is_float or target.size == 8 else int(target.from_bits(bits))
    source = value.element_type
    if not source.is_float and not target.is_float:
        is_exact = source is target and (target.size == 8 or not isinstance(value, Operation))
        return value if is_exact else Operation(target, Code.WRAP, value, target)
    if source is target:
        return value
    if rounding is None:
        rounding = Rounding.NEAREST_EVEN if target.is_float else Rounding.TRUNCATE
    return Operation(target, Code.CONVERT, value, (source if source.is_float else DType.int64) << 8 | target, rounding)


def widened(value: Whole) -> Whole:
    """For sums of our own, such as byte offsets, that the kernel's int32 need not hold."""
    if isinstance(value, int) or value.element_type is DType.int64:
        return value
    return Operation(DType.int64, Code.OR, value, 0)


def arithmetic(code: Code, left: Any, right: Any) -> Any:
    kind = _common_type(left, right)
    if kind.is_float:
        if code not in _FLOAT_CODES:
            raise LoadError(f"%, shifts and bitwise operators need integers, not {kind.name}")
        return cast(Operation(DType.float32, _FLOAT_CODES[code], _single(left, kind), _single(right, kind)), kind)
    left, right = (value if isinstance(value, Expr) else int(value) for value in (left, right))
    if code in (Code.ADD, Code.MUL) and isinstance(left, int):
        left, right = right, left
    if isinstance(right, int) and left.element_type is kind:
        if (code, right) in ((Code.ADD, 0), (Code.SUB, 0), (Code.MUL, 1), (Code.DIV, 1)):
            return left
        # Keeps `x += 1` in a long Python loop from nesting ever deeper.
        if code is Code.ADD and isinstance(left, Operation) and left.code is code and isinstance(left.operands[1], int):
            left, right = left.operands[0], left.operands[1] + right
    if code is Code.SHIFT_RIGHT and kind is DType.uint64:
        code = Code.SHIFT_RIGHT_UNSIGNED
    return Operation(kind, code, left, right)


def truth(condition: Any) -> Whole:
    """0 or 1."""
    value = as_value(condition)
    if not isinstance(value, Expr):
        return int(bool(condition))
    return value if isinstance(value, Operation) and value.code in (Code.LESS, Code.EQUAL) else value != 0


def negate(condition: Any) -> Any:
    value = as_value(condition)
    return _compare(Code.EQUAL, value, 0) if isinstance(value, Expr) else not condition


def choose(condition: Any, chosen: Whole, otherwise: Whole, kind: DType = DType.int64) -> Whole:
    if isinstance(condition, Expr):
        return Operation(kind, Code.CHOOSE, condition, chosen, otherwise)
    return chosen if condition else otherwise


def least(first: Whole, second: Whole) -> Whole:
    return choose(first < second, first, second)


def ceil_div(count: Whole, unit: int) -> Whole:
    return (count + (unit - 1)) // unit


def distance(start: Whole, stop: Whole) -> Whole:
    """A plain number wherever the unknowns cancel, as from `4 * i` to `4 * (i + 1)`."""
    terms: Counter[object] = Counter()
    _add_terms(terms, stop, 1)
    _add_terms(terms, start, -1)
    constant = terms.pop(None, 0)
    return stop - start if any(terms.values()) else constant


def _add_terms(terms: Counter[object], value: Whole, factor: int) -> None:
    if isinstance(value, int):
        terms[None] += factor * value
    elif isinstance(value, Operation) and value.code in (Code.ADD, Code.SUB):
        _add_terms(terms, value.operands[0], factor)
        _add_terms(terms, value.operands[1], factor if value.code is Code.ADD else -factor)
    elif isinstance(value, Operation) and value.code is Code.MUL and isinstance(value.operands[1], int):
        _add_terms(terms, value.operands[0], factor * value.operands[1])
    else:
        terms[_structure(value)] += factor


def _structure(value: Whole) -> object:
    if isinstance(value, Operation):
        return value.code, *map(_structure, value.operands)
    return value if isinstance(value, int) else (id(value),)


def _common_type(left: Any, right: Any) -> DType:
    """A number takes the type of the other side, unless that would lose part of it."""
    kinds = [value.element_type for value in (left, right) if isinstance(value, Expr)]
    kind = max(kinds, key=lambda each: (each.is_float, each.size))
    for value in () if kind.is_float else (left, right):
        if isinstance(value, float) and not value.is_integer():
            return DType.float32
        if kind.size < 8 and not isinstance(value, Expr) and not -(1 << 31) <= value < 1 << 31:
            return DType.int64
    return kind


def _single(value: Any, kind: DType) -> Whole:
    """As float32, in which all float arithmetic is done."""
    return cast(value if isinstance(value, Expr) else kind.from_bits(kind.to_bits(value)), DType.float32)


def _compare(code: Code, left: Any, right: Any) -> Expr:
    kind = _common_type(left, right)
    if kind.is_float:
        return Operation(DType.int32, _FLOAT_CODES[code], _single(left, kind), _single(right, kind))
    operands = [value if isinstance(value, Expr) else int(value) for value in (left, right)]
    if kind is DType.uint64 and code is Code.LESS:
        operands = [Operation(kind, Code.XOR, value, _SIGN_BIT) for value in operands]
    return Operation(DType.int32, code, *operands)


def _at_most(left: Any, right: Any) -> Expr:
    if _common_type(left, right).is_float:  # false for NaN
        return _compare(Code.LESS, left, right) | _compare(Code.EQUAL, left, right)
    return negate(_compare(Code.LESS, right, left))
