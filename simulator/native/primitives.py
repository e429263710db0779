"""Operations that exist only in compiled code. `intrinsics` implements each under the same name."""

from typing import Any


def _compiled_only() -> Any:
    raise TypeError("only compiled code can call this")


def at(address: int, item: Any) -> Any:
    """A pointer to `item`s, a NumPy scalar type or a Struct class."""
    return _compiled_only()


def address_of(pointer: Any) -> int:
    return _compiled_only()


def call(function_address: int, *arguments: Any) -> int:
    """Calls an `Export` through its address."""
    return _compiled_only()


def copy_bytes(target: int, source: int, count: int) -> None:
    """The ranges may overlap."""
    _compiled_only()


def fill_bytes(target: int, value: int, count: int) -> None:
    _compiled_only()


def half_to_float(bits: int) -> float:
    return _compiled_only()


def float_to_half(value: float) -> int:
    """The bits of a float32 rounded to the nearest float16."""
    return _compiled_only()


def float_bits(value: float) -> int:
    return _compiled_only()


def float_from_bits(bits: int) -> float:
    return _compiled_only()


def double_bits(value: float) -> int:
    return _compiled_only()


def double_from_bits(bits: int) -> float:
    return _compiled_only()


def row_load(address: int) -> Any:
    """Sixteen float32 as one value, which stays in the host's vector registers."""
    return _compiled_only()


def row_store(address: int, row: Any) -> None:
    _compiled_only()


def row_add_product(total: Any, factor: float, row: Any) -> Any:
    """`total + factor * row`, rounding the product and then the sum on every host."""
    return _compiled_only()
