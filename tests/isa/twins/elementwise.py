from functools import partial

import numpy as np

from tests.isa.cases import FLOAT, FLOATS, HALF, INTS
from tests.isa.twins.lanes import draw_lanewise, elements, enabled_lanes, lane_count, second_source
from tests.isa.twins.registry import twin

NUMBERS = FLOATS + INTS


def maximum(a, b):
    return np.where(a == b, np.where(np.signbit(a), b, a), np.maximum(a, b))  # NumPy leaves open which zero wins


def minimum(a, b):
    return np.where(a == b, np.where(np.signbit(a), a, b), np.minimum(a, b))


def relu(a):
    return maximum(np.zeros_like(a), a)


def reciprocal_estimate(x):
    m, e = np.frexp(np.abs(x))
    centre = (np.floor(512 * m) + 0.5) / 512
    estimate = np.sign(x) * np.ldexp(np.round(256 / centre) / 256, -e)
    return np.where(np.isfinite(x) & (x != 0), estimate, 1 / x)


def rsqrt_estimate(x):
    m, e = np.frexp(x)
    centre = (np.floor(256 * m) + 0.5) / 256 / (1 + e % 2)
    estimate = np.ldexp(np.round(256 / np.sqrt(centre)) / 256, -((e + 1) // 2))
    return np.where(np.isfinite(x) & (x > 0), estimate, 1 / np.sqrt(x))


def in_float64(function):
    return lambda a: function(a.astype(np.float64)).astype(np.float32)


def shift_right(a, b):
    return a >> np.where(b < 0, 63, np.minimum(b, 63))


# Floats come in and go out as float32, integers as int64.
UNARY = {
    "not": (np.invert, INTS),
    "abs": (np.abs, NUMBERS),
    "relu": (relu, NUMBERS),
    "sqrt": (np.sqrt, FLOATS),
    "rec": (in_float64(reciprocal_estimate), FLOATS),
    "rsqrt": (in_float64(rsqrt_estimate), FLOATS),
    "exp": (in_float64(np.exp), FLOATS),
    "ln": (in_float64(np.log), FLOATS),
    "expm1": (in_float64(np.expm1), FLOATS),
    "rec_exact": (in_float64(np.reciprocal), FLOATS),
    "rsqrt_exact": (in_float64(lambda a: 1 / np.sqrt(a)), FLOATS),
}
BINARY = {
    "add": (np.add, NUMBERS),
    "sub": (np.subtract, NUMBERS),
    "mul": (np.multiply, NUMBERS),
    "div": (np.divide, FLOATS),
    "max": (maximum, NUMBERS),
    "min": (minimum, NUMBERS),
    "and": (np.bitwise_and, INTS),
    "or": (np.bitwise_or, INTS),
    "addrelu": (lambda a, b: relu(a + b), NUMBERS),
    "subrelu": (lambda a, b: relu(a - b), NUMBERS),
    "mla": (lambda a, b, old: a * b + old, FLOATS),
    "madd": (lambda a, b, old: a * old + b, FLOATS),
    "maddrelu": (lambda a, b, old: relu(a * old + b), FLOATS),
}
WITH_SCALAR = {f"{name}s": BINARY[name] for name in ("add", "mul", "max", "min")} | {
    "shl": (np.left_shift, INTS),
    "shr": (shift_right, INTS),
    "shr_round": (lambda a, b: np.where((b > 0) & (b < 64), (a >> b) + (a >> b - 1 & 1), a), INTS[:-1]),
    "lrelu": (lambda a, slope: np.where(np.signbit(a), a * slope, a), FLOATS),
    "axpy": BINARY["mla"],
}
READ_DST = {"mla", "madd", "maddrelu", "axpy"}


def draw_arithmetic(name, dtypes, sources, d):
    target = source = d.one_of(*dtypes)
    if name in ("mla", "axpy") and d.chance():
        target, source = FLOAT, HALF
    draw_lanewise(d, target, source, sources)
    if name in ("shl", "shr", "shr_round"):
        d.set(scalar=(0, 8 * source.size + 1))


def arithmetic(name, function, i):
    for repeat, lanes in enabled_lanes(i, lane_count(i.dst, i.src0)):
        target = elements(i, "dst", repeat, lanes)
        arguments = [i.src0[elements(i, "src0", repeat, lanes)]]
        if name not in UNARY:
            arguments.append(second_source(i, repeat, lanes))
        if name in READ_DST:
            arguments.append(i.dst[target])
        i.dst[target] = function(*arguments)


for _name, (_function, _dtypes) in (UNARY | BINARY | WITH_SCALAR).items():
    _sources = ("src0", "src1") if _name in BINARY else ("src0",)
    twin(_name, draw=partial(draw_arithmetic, _name, _dtypes, _sources))(partial(arithmetic, _name, _function))


@twin("dup", draw=partial(draw_arithmetic, "dup", NUMBERS, ()))
def fill(i):
    for repeat, lanes in enabled_lanes(i, lane_count(i.dst)):
        i.dst.bits[elements(i, "dst", repeat, lanes)] = second_source(i, repeat, lanes, raw=True)


@twin("move", draw=partial(draw_arithmetic, "move", NUMBERS, ("src0",)))
def move(i):
    for repeat, lanes in enabled_lanes(i, lane_count(i.dst)):
        i.dst.bits[elements(i, "dst", repeat, lanes)] = i.src0.bits[elements(i, "src0", repeat, lanes)]
