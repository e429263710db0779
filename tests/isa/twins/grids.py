import math
from string import Formatter

import numpy as np

from simulator.dtypes import DType
from simulator.isa.formulas import DEFINITIONS, Formula
from simulator.isa.grids import Fold
from tests.isa.cases import FLOAT, FLOATS
from tests.isa.memory import from_bits, grid
from tests.isa.twins.formula_steps import Steps
from tests.isa.twins.registry import twin

INTEGERS = (DType.int8, DType.uint8, DType.int16, DType.int32)


def half(values):
    return np.clip(np.float32(values), -65504, 65504).astype(np.float16).astype(np.float64)


def whole(values):
    return np.clip(np.nan_to_num(values), -(2.0**62), 2.0**62).astype(np.int64)


def swish(x, steepness):
    return x / (1 + np.exp(-steepness * x))


def gelu(x):
    return swish(x, math.sqrt(8 / math.pi) * (1 + 0.044715 * x * x))


@np.vectorize
def lgamma(x):
    return math.inf if x <= 0 and x == np.floor(x) else math.lgamma(x)


def digamma(x):
    shifted = np.where(x > 0, x, 1 - x)
    far = shifted + 200
    series = np.log(far) - 1 / (2 * far) - 1 / (12 * far**2) + 1 / (120 * far**4)
    positive = series - (1 / (shifted[..., None] + np.arange(200))).sum(-1)
    reflected = np.where(x == np.floor(x), np.nan, positive - np.pi / np.tan(np.pi * (x - np.rint(x))))
    return np.select([x > 0, x == 0], [positive, -np.inf], reflected)


FORMULAS = {
    "COPY": lambda a: a,
    "ADD": np.add,
    "MULTIPLY": lambda a, b: a.astype(np.float32) * b,
    "DIVIDE": np.divide,
    "MULTIPLY_ADD": lambda a, b, c: a * b + c,
    "MAXIMUM": lambda a, b: np.where(a == b, a, np.maximum(a, b)),
    "MINIMUM": lambda a, b: np.where(a == b, a, np.minimum(a, b)),
    "XOR": lambda a, b: whole(a) ^ whole(b),
    "ROUND": np.rint,
    "FRAC": lambda a: a - np.trunc(a),
    "SIGN": lambda a: np.nan_to_num(np.sign(a)) + 0,
    "ERF": np.vectorize(math.erf),
    "ERFC": np.vectorize(math.erfc),
    "LGAMMA": lgamma,
    "DIGAMMA": digamma,
    "SIGMOID": lambda a: 1 / (1 + np.exp(-a)),
    "SWISH": swish,
    "GELU": gelu,
    "PARABOLIC_GELU": lambda a: (
        a * (np.copysign(0.5 - 0.1444 * (np.minimum(abs(0.7071 * a), 1.769) - 1.769) ** 2, a) + 0.5)
    ),
    "SWIGLU": lambda a, b, c: a * swish(b, c),
    "GEGLU": lambda a, b: a * gelu(b),
    "REGLU": lambda a, b: a * np.where(b <= 0, 0, b),
    "SHIFTED_EXP": lambda a, b: np.exp(a - b),
    "SOFTMAX": lambda a, b, c: np.exp(a - b) / c,
    "LOG_SOFTMAX": lambda a, b, c: np.log10((np.exp(a - b) / c).astype(np.float32), dtype=np.float64),
    "SCALED_DIFFERENCE": lambda a, b, c: (a - b) * c,
    "SCALED_SUM": lambda a, b, c: (a + b) * c,
    "SQUARE": np.square,
    "DEVIATION": lambda a, b: (a - b) ** 2,
    "WEIGHTED_DEVIATION": lambda a, b, c, d: (a - b) ** 2 * c + d,
    "INVERSE_ROOT": lambda a, b: 1 / np.sqrt(a + b),
    "NORMALISE": lambda a, b, c, d, e: (a - b) * c * d + e,
    "SELECT": lambda a, b, c: np.where(c == 0, a, b),
    "KEEP_BY_BIT": lambda a, b, c: np.where(whole(b) >> np.arange(a.shape[-1]) % 8 & 1, a * c, 0),
    "RAMP": lambda a, b: a + b * np.arange(a.shape[-1]),
    "NIBBLE": lambda a: ((whole(a) >> np.arange(a.shape[-1]) % 2 * 4 & 15) ^ 8) - 8,
    "QUANTISE": lambda a, b, c: np.rint(half(half(half(a) * half(b)) + half(c))),
    "ANTIQUANTISE": lambda a, b, c: half(a + b) * c,
}
FOLDS = {
    Fold.RUNNING_SUM: lambda total, value: (total + value).astype(np.float32).astype(np.float64),
    Fold.SUM: np.add,
    Fold.PRODUCT: np.multiply,
    Fold.MAX: FORMULAS["MAXIMUM"],
    Fold.MIN: FORMULAS["MINIMUM"],
}


def source_count(formula):
    return len({name for _, name, _, _ in Formatter().parse(DEFINITIONS[Formula(formula).name].text) if name})


def draw_steps(d, shape, repeats):
    """The axes in any order, the innermost dense, the others maybe padded."""
    steps, step = [0, 0, 0], 1
    for axis in d.rng.permutation(3):
        if not (repeats and d.number(0, 3) == 0):
            steps[axis], step = step, step * shape[axis] + d.number(0, 2)
    return steps


def draw_grid(d):
    d.set(formula=list(Formula), fold=[Fold.NONE] * 5 + list(Fold), rows=(0, 5), groups=(1, 3), columns=(1, 12))
    shape = [d.fields[name] for name in ("rows", "groups", "columns")]
    dtypes = d.one_of(FLOATS, FLOATS, FLOATS + INTEGERS)
    d.operand("dst", d.one_of(*dtypes), alignment=4)
    d.set(**{f"dst_step{axis}": step for axis, step in enumerate(draw_steps(d, shape, False))})
    if d.fields["fold"] >= Fold.SUM:
        d.set(copies=(1, 8), dst_step0=(8, 9), factor=[FLOAT.to_bits(1), FLOAT.to_bits(0.3)])
    for source in range(source_count(d.fields["formula"])):
        dtype = d.one_of(*dtypes)
        if len(d.operands) == 4 or (source and d.chance()):
            d.set(**{f"src{source}.dtype": dtype, f"constant{source}": d.scalar(dtype)})
            continue
        d.operand(f"src{source}", dtype, alignment=4)
        d.set(**{f"src_step{3 * source + axis}": step for axis, step in enumerate(draw_steps(d, shape, True))})
    if d.chance():
        d.operand("scratch", DType.uint8)
        d.set(scratch_bytes=(1, 100), further_scratch=(0, 2), scratch_pitch=(100, 120))
    d.set(precision=[0, DType.float16, DType.float32], estimates=[0, 0, 1])


def indices(i, prefix, first):
    steps = [getattr(i, f"{prefix}{first + axis}") for axis in range(3)]
    return grid(*zip((i.rows, i.groups, i.columns), steps, strict=True))


def source_values(i, source):
    at, place = indices(i, "src_step", 3 * source), getattr(i, f"src{source}")
    if place:
        return place[at].astype(np.float64)
    return np.full(at.shape, from_bits(getattr(i, f"constant{source}"), DType(getattr(i, f"src{source}.dtype"))), "f8")


def store(place, at, values):
    if place.dtype.is_float:
        place[at] = values.astype(np.float32)
    else:
        limits = np.iinfo(place.dtype.numpy)
        place[at] = np.clip(whole(values), limits.min, limits.max)


@twin("formula", draw=draw_grid)
def formula(i):
    if i.rows == 0:
        return
    if i.scratch:
        i.scratch[grid((1 + i.further_scratch, i.scratch_pitch), (i.scratch_bytes, 1))] = 0xFF
    name = Formula(i.formula).name
    if name == "COPY" and not i.fold and i.src0.dtype is i.dst.dtype:
        i.dst.bits[indices(i, "dst_step", 0)] = i.src0.bits[indices(i, "src_step", 0)]
        return
    steps = Steps(i) if i.precision else None
    function = getattr(steps, name.lower(), None) or FORMULAS.get(name) or getattr(np, name.lower())
    sources = [source_values(i, source) for source in range(source_count(i.formula))]
    values, factor = function(*sources).astype(np.float64).reshape(i.rows, -1), from_bits(i.factor, FLOAT)
    if steps and i.fold == Fold.SUM:
        values, factor = steps.tree_sum(values), steps.rounded(factor)
    rounding = steps.rounded if steps and i.fold == Fold.PRODUCT else np.asarray
    values[:, 0] = rounding(values[:, 0])
    for column in range(1, values.shape[1]) if i.fold else ():
        values[:, column] = rounding(FOLDS[i.fold](values[:, column - 1], values[:, column]))
    if i.fold >= Fold.SUM:
        store(i.dst, grid((i.rows, i.dst_step0), (i.copies, 1)), values[:, -1:] * factor)
    else:
        store(i.dst, indices(i, "dst_step", 0).reshape(i.rows, -1), values)
