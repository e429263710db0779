"""Element arithmetic as the chip does it: loading, storing and rounding."""

import math
from enum import IntEnum

import numpy as np

from simulator.dtypes import DType
from simulator.native.marks import native
from simulator.native.primitives import (
    address_of,
    at,
    copy_bytes,
    double_bits,
    double_from_bits,
    float_bits,
    float_from_bits,
    float_to_half,
    half_to_float,
)
from simulator.native.structs import Float32, Floats, Ints

HALF_MAX = np.float32(65504)
ONE = DType.float32.to_bits(1)


class Rounding(IntEnum):
    NEAREST_EVEN = 0
    FLOOR = 1
    CEIL = 2
    NEAREST_AWAY = 3
    TRUNCATE = 4
    ODD = 5


@native
def size_of(dtype: int) -> int:
    return dtype & 15


@native
def is_float(dtype: int) -> bool:
    return dtype >= DType.float16


@native
def wrap(value: int, dtype: int) -> int:
    """The low bits of `value` as a number of this type; for a float type, as unsigned bits."""
    spare = 64 - 8 * size_of(dtype)
    if dtype >> 4 == 1 or spare == 0:
        return (value << spare) >> spare
    return value & ((1 << (64 - spare)) - 1)


@native
def load_bits(address: int, size: int) -> int:
    if size == 2:
        return np.int64(at(address, np.uint16)[0])  # type: ignore[return-value]
    if size == 4:
        return np.int64(at(address, np.uint32)[0])  # type: ignore[return-value]
    return at(address, np.int64)[0] if size == 8 else at(address, np.int8)[0] & 255


@native
def store_bits(address: int, size: int, bits: int) -> None:
    if size == 2:
        at(address, np.uint16)[0] = bits
    elif size == 4:
        at(address, np.uint32)[0] = bits
    elif size == 8:
        at(address, np.int64)[0] = bits
    else:
        at(address, np.uint8)[0] = bits


@native
def to_float(bits: int, dtype: int) -> float:
    """A float32 from the bits of a float type."""
    if dtype == DType.float16:
        return half_to_float(bits)
    return float_from_bits(bits << 16 if dtype == DType.bfloat16 else bits)


@native
def from_float(value: Float32, dtype: int, saturates: bool) -> int:
    """The bits of the nearest value of a float type."""
    if dtype == DType.float16:
        if saturates and abs(value) > HALF_MAX:
            return 0x7BFF if value > 0 else 0xFBFF
        return float_to_half(value)
    bits = float_bits(value)
    if dtype == DType.float32:
        return bits
    return 0x7FC0 if value != value else (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16


@native
def rounded(value: Float32, dtype: int, saturates: bool) -> float:
    return to_float(from_float(value, dtype, saturates), dtype)


@native
def load_float(address: int, dtype: int) -> float:
    return to_float(load_bits(address, size_of(dtype)), dtype)


@native
def store_float(address: int, dtype: int, value: Float32, saturates: bool) -> None:
    store_bits(address, size_of(dtype), from_float(value, dtype, saturates))


@native
def load_floats(values: Floats, address: int, dtype: int, count: int) -> None:
    """Consecutive elements of a float or 8-bit type, as float32."""
    if dtype == DType.float16:
        for index in range(count):
            values[index] = half_to_float(at(address, np.uint16)[index])
    elif dtype == DType.float32:
        copy_bytes(address_of(values), address, 4 * count)
    elif dtype == DType.bfloat16:
        for index in range(count):
            values[index] = float_from_bits(at(address, np.uint16)[index] << 16)
    else:
        for index in range(count):
            values[index] = wrap(at(address, np.int8)[index], dtype)


@native
def store_floats(address: int, dtype: int, values: Floats, count: int, saturates: bool) -> None:
    if dtype == DType.float16:
        limit = HALF_MAX if saturates else np.float32(np.inf)
        for index in range(count):
            value = values[index]
            value = limit if value > limit else value
            at(address, np.uint16)[index] = float_to_half(-limit if value < -limit else value)  # type: ignore[arg-type]
    elif dtype == DType.float32:
        copy_bytes(address, address_of(values), 4 * count)
    else:
        for index in range(count):
            store_float(address + index * size_of(dtype), dtype, values[index], saturates)


@native
def load_ints(values: Ints, address: int, dtype: int, count: int) -> None:
    """Consecutive integers, or the raw bits of floats."""
    size = size_of(dtype)
    if size == 2:
        for index in range(count):
            values[index] = wrap(at(address, np.int16)[index], dtype)
    elif size == 4:
        for index in range(count):
            values[index] = wrap(at(address, np.int32)[index], dtype)
    else:
        for index in range(count):
            values[index] = wrap(load_bits(address + index * size, size), dtype)


@native
def store_ints(address: int, dtype: int, values: Ints, count: int) -> None:
    size = size_of(dtype)
    if size == 2:
        for index in range(count):
            at(address, np.int16)[index] = values[index]
    elif size == 4:
        for index in range(count):
            at(address, np.int32)[index] = values[index]
    else:
        for index in range(count):
            store_bits(address + index * size, size, values[index])


@native
def round_whole(value: float, rounding: int) -> float:
    if rounding == Rounding.NEAREST_EVEN:
        return np.rint(value)
    if rounding == Rounding.FLOOR:
        return np.floor(value)
    if rounding == Rounding.CEIL:
        return np.ceil(value)
    whole = np.trunc(value)
    if rounding == Rounding.NEAREST_AWAY:
        outward = abs(value - whole) >= 0.5
    else:
        outward = rounding == Rounding.ODD and whole != value and np.trunc(whole / 2) * 2 == whole
    return whole + math.copysign(1.0, value) if outward else whole


@native
def _narrow_float(value: float, dtype: int, rounding: int, saturates: bool) -> int:
    fraction_bits = 10 if dtype == DType.float16 else 23 if dtype == DType.float32 else 7
    top_exponent = 15 if dtype == DType.float16 else 127
    if math.isfinite(value):
        exponent = max(((double_bits(value) >> 52) & 0x7FF) - 1023, 1 - top_exponent)
        spacing = double_from_bits((exponent - fraction_bits + 1023) << 52)
        value = round_whole(value / spacing, rounding) * spacing
        largest = ((2 << fraction_bits) - 1) * double_from_bits((top_exponent - fraction_bits + 1023) << 52)
        inward = rounding >= Rounding.TRUNCATE or rounding == (Rounding.FLOOR if value > 0 else Rounding.CEIL)
        if inward and abs(value) > largest:
            value = math.copysign(largest, value)
    return from_float(value, dtype, saturates)


@native
def _clamp(value: int, dtype: int) -> int:
    if size_of(dtype) == 8:
        return value if dtype == DType.int64 else max(value, 0)
    span = 1 << 8 * size_of(dtype)
    low = -(span >> 1) if dtype >> 4 == 1 else 0
    return max(low, min(value, low + span - 1))


@native
def convert(bits: int, source: int, target: int, rounding: int, scale: Float32, saturates: bool) -> int:
    """One element, times `scale`, in another type. Integers saturate, and NaN becomes the integer 0.

    A float type to itself rounds to a whole number.
    """
    value = 0.0
    if is_float(source):
        value = to_float(bits, source)
    else:
        number = wrap(bits, source)
        if not is_float(target) and scale == 1:
            return _clamp(number, target)
        if not -(1 << 53) < number < 1 << 53 and number & 0x7FF:
            number = (number & ~0x7FF) | 0x800  # keeps the fact that bits were lost, so that rounding twice is safe
        value = number
    value *= scale
    if source == target:
        value = round_whole(value, rounding)
    if is_float(target):
        return _narrow_float(value, target, rounding, saturates)
    value = round_whole(value, rounding)
    if abs(value) < 2.0**63:
        return _clamp(int(value), target)
    return 0 if value != value else _clamp(0x7FFFFFFFFFFFFFFF if value > 0 else -0x7FFFFFFFFFFFFFFF - 1, target)
