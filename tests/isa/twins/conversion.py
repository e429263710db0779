"""Conversion in exact rational arithmetic, rounded once."""

import math
from fractions import Fraction

import ml_dtypes
import numpy as np

from simulator.isa.numbers import Rounding
from tests.isa.cases import FLOAT, FLOATS, HALF, INTS
from tests.isa.memory import from_bits
from tests.isa.twins.lanes import draw_lanewise, elements, enabled_lanes, lane_count
from tests.isa.twins.registry import twin


def to_whole(exact, rounding):
    down, up = math.floor(exact), math.ceil(exact)
    match rounding:
        case Rounding.FLOOR:
            return down
        case Rounding.CEIL:
            return up
        case Rounding.TRUNCATE:
            return min(down, up, key=abs)
        case Rounding.ODD:
            return down if down % 2 else up
        case Rounding.NEAREST_AWAY if exact.denominator == 2:
            return max(down, up, key=abs)
    return round(exact)


def to_float(exact, target, rounding):
    limits = ml_dtypes.finfo(target.numpy)
    exponent = exact.numerator.bit_length() - exact.denominator.bit_length()  # the denominator is a power of two
    spacing = Fraction(2) ** (max(exponent, int(limits.minexp)) - int(limits.nmant))
    result, largest = float(to_whole(exact / spacing, rounding) * spacing), float(limits.max)
    if abs(result) <= largest:
        return result
    toward_zero = (Rounding.TRUNCATE, Rounding.ODD, Rounding.FLOOR if exact > 0 else Rounding.CEIL)
    return largest if rounding in toward_zero else math.inf


def convert(value, source, target, rounding, scale):
    rough = value * scale
    if not target.is_float:
        limits = np.iinfo(target.numpy)
        if math.isnan(rough):
            return 0
        whole = rough if math.isinf(rough) else to_whole(Fraction(value) * Fraction(scale), rounding)
        return max(limits.min, min(whole, limits.max))
    if not math.isfinite(rough):
        return rough
    exact = Fraction(value) * Fraction(scale)
    if source == target:
        if value == 0:
            return 0.0
        exact = Fraction(to_whole(exact, rounding))
    return math.copysign(to_float(exact, target, rounding), rough)


def draw_conversion(d):
    source, target = d.one_of(*FLOATS, *INTS), d.one_of(*FLOATS, *INTS)
    draw_lanewise(d, target, source, ("src0",))
    scale = d.one_of(1, 1, 0.3, -1000) if source.size == 4 and target is HALF else 1
    d.set(mode=list(Rounding), scalar=FLOAT.to_bits(float(np.float16(scale))))


@twin("conv", draw=draw_conversion)
def conversion(i):
    scale = float(from_bits(i.scalar, FLOAT))
    for repeat, lanes in enabled_lanes(i, lane_count(i.dst, i.src0)):
        values = i.src0[elements(i, "src0", repeat, lanes)].tolist()
        converted = [convert(value, i.src0.dtype, i.dst.dtype, i.mode, scale) for value in values]
        i.dst[elements(i, "dst", repeat, lanes)] = np.array(converted)
