"""Vector instructions in which each lane depends only on the same lane of the sources."""

import math
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from simulator.isa.definition import READ, UPDATE, WRITE, Bench, Op
from simulator.isa.lane_sources import same_lane_sources
from simulator.isa.lanes import (
    DENSE,
    Control,
    Transfer,
    Vector,
    describe_extent,
    float_vector,
    int_vector,
    lane_end,
    lanes_cost,
    lanes_for,
    load_sources,
    read_mask,
    saturate_floats,
    saturated,
    store_result,
    stride_limits,
    touch_lanes,
    transfer_lanes,
    vector_address,
    widest,
)
from simulator.isa.legal_types import (
    BFLOAT,
    FLOATS,
    HALF,
    INT16,
    INT32,
    INTS_16,
    INTS_32,
    NUMBERS,
    WORDS,
    LegalTypes,
    takes,
)
from simulator.isa.numbers import is_float, rounded, size_of
from simulator.native.marks import Export, export, native
from simulator.native.primitives import call, double_bits, double_from_bits
from simulator.native.structs import Floats, Ints

_ADDS_DST, _SCALES_DST = (
    -1,
    -2,
)  # the variants of the multiply-adds; other families that share the regions count upwards
Lane = Any  # a float32, or an integer of any type widened to 64 bits


@export
def elementwise_regions(vector: Vector, bench: Bench) -> None:
    read_mask(vector, bench, lanes_for(widest(vector)), 255)
    access = UPDATE if bench.op.variant < 0 else WRITE
    touch_lanes(vector, bench, vector.dst, access, vector.dst_blk, vector.dst_rep)
    touch_lanes(vector, bench, vector.src0, READ, vector.src0_blk, vector.src0_rep)
    touch_lanes(vector, bench, vector.src1, READ, vector.src1_blk, vector.src1_rep)


@export
def elementwise_cost(vector: Vector, bench: Bench) -> int:
    return lanes_cost(vector, bench)


@native
def _round_products(vector: Vector, bench: Bench, end: int) -> None:
    """Leaves them in vector 0, and 1 for their other factor: in vector 2 if that is dst, else in vector 3."""
    scales_dst, dtype, products = bench.op.variant == _SCALES_DST, vector.dst.dtype, float_vector(bench, 0)
    factors, ones = float_vector(bench, 2 if scales_dst else 1), float_vector(bench, 2 if scales_dst else 3)
    for lane in range(end):
        product = saturated(products[lane] * factors[lane], dtype, vector.controls)
        products[lane], ones[lane] = rounded(product, dtype, bench.saturates), 1


@native
def _saturate_ints(vector: Vector, bench: Bench, end: int) -> None:
    results, limit = int_vector(bench, 2), 1 << 8 * size_of(vector.dst.dtype) - 1
    for lane in range(end):
        results[lane] = max(-limit, min(results[lane], limit - 1))


@export
def _execute(vector: Vector, bench: Bench) -> None:
    op = bench.op
    floats = op.int_loop == 0 or (op.float_loop != 0 and is_float(vector.dst.dtype))
    loop = op.float_loop if floats else op.int_loop
    rounds = op.variant != 0 and vector.controls & Control.ROUNDS_PRODUCTS != 0 and size_of(vector.dst.dtype) == 2
    first, result = vector_address(bench, floats, 0), vector_address(bench, floats, 2)
    second = vector_address(bench, floats, 3 if rounds and op.variant == _ADDS_DST else 1)
    for repeat in range(vector.repeat):
        end = lane_end(vector, bench, repeat)
        load_sources(vector, bench, floats, repeat, end)
        if op.variant:
            how = Transfer.LOAD_FLOATS if floats else Transfer.LOAD_INTS
            transfer_lanes(bench, how, result, vector.dst, vector.dst_blk, repeat * vector.dst_rep, end)
        if rounds:
            _round_products(vector, bench, end)
        call(loop, first, second, result, end)
        if floats:
            saturate_floats(vector, bench, end)
        elif op.float_loop and vector.controls & Control.SATURATES_INTS:  # arithmetic, not work on bits
            _saturate_ints(vector, bench, end)
        store_result(vector, bench, floats, repeat, end)


def _loops(name: str, lane: Callable[..., Lane], kinds: str) -> tuple[Export[...] | None, Export[...] | None]:
    native(lane)

    def float_loop(first: Floats, second: Floats, result: Floats, count: int) -> None:
        for index in range(count):
            result[index] = lane(first[index], second[index], result[index])

    def int_loop(first: Ints, second: Ints, result: Ints, count: int) -> None:
        for index in range(count):
            result[index] = lane(first[index], second[index], result[index])

    return (
        Export(float_loop, f"{name}_floats") if "f" in kinds else None,
        Export(int_loop, f"{name}_ints") if "i" in kinds else None,
    )


OPS: list[Op] = []


def _define(
    name: str, formula: str, lane: Callable[..., Lane], types: LegalTypes, kinds: str = "f",
    cycles: tuple[int, int] = (1, 1), scalar: tuple[str, LegalTypes] | None = None,
) -> None:  # fmt: skip
    """`lane(a, b, d)` gives a lane's result from src0, src1 and the old dst, as `formula` says.

    `kinds` has "f" if it computes in float32, and "i" if on integers, or on raw bits where there is no "f".
    `scalar` gives the name and the types of the twin op that takes a scalar for src1.
    """
    float_loop, int_loop = _loops(name, lane, kinds)
    twins = [(*scalar, formula.replace("{src1}", "{scalar}"))] if scalar else []
    for op_name, op_types, text in [(name, types, formula), *twins]:
        read = tuple("src1" if name == "scalar" else name for name in re.findall(r"{(\w+)}", text))
        OPS.append(
            Op(
                op_name,
                Vector,
                elementwise_regions,
                _execute,
                text=f"{{dst}} ← {text}",
                explanation=lambda vector, text=text: f"Sets {{dst}} to {text}, over {describe_extent(vector)}.",  # type: ignore[misc]
                optional=("src1", "extra") if "{src0}" in text else ("src0", "src1", "extra"),
                cost=elementwise_cost,
                cycles=cycles,
                types=op_types,
                result_types=takes(FLOATS) if text.endswith("+ {dst}") else None,  # it may sum float16 in float32
                limits=stride_limits(blk=255 if "{src1}" in text else 65535, rep=255 if "{src1}" in text else 4095),
                defaults=DENSE,
                sources=partial(same_lane_sources, read, copied=text == "{src0}"),
                variant=_SCALES_DST if "× {dst}" in text else _ADDS_DST if "{dst}" in text else 0,
                float_loop=float_loop,
                int_loop=int_loop,
            )
        )


@native
def larger(a: Lane, b: Lane) -> Lane:
    """NaN if either is, and +0 beats −0."""
    return a + b if a == 0 and b == 0 else a if a >= b or a != a else b


@native
def smaller(a: Lane, b: Lane) -> Lane:
    return -(-a - b) if a == 0 and b == 0 else a if a <= b or a != a else b


@native
def _relu(a: Lane) -> Lane:
    return 0 if a <= 0 else a


@native
def _reciprocal_estimate(value: float) -> float:
    """The chip's 9-bit table, as fitted to the values in the vendor's reference."""
    if value == 0 or not math.isfinite(value):
        return 1 / value
    power = _power_above(value)
    centre = (np.floor(512 * abs(value) / power) + 0.5) / 512
    return math.copysign(np.rint(256 / centre) / 256 / power, value)


@native
def _rsqrt_estimate(value: float) -> float:
    if not 0 < value < math.inf:
        return 1 / np.sqrt(value)
    power = _power_above(value)
    centre = (np.floor(256 * value / power) + 0.5) / 256
    if double_bits(power) >> 52 & 1 == 0:  # an odd exponent, as the bias is odd
        centre, power = centre / 2, power * 2
    return np.rint(256 / np.sqrt(centre)) / 256 / np.sqrt(power)


@native
def _power_above(value: float) -> float:
    return 2 * double_from_bits(double_bits(value) & 0x7FF << 52)


_ARITHMETIC = takes(FLOATS + INT32, v200=NUMBERS)
_SCALING, _CLAMPING = takes(FLOATS, v200=NUMBERS), takes(v200=NUMBERS)
_SHIFTING, _RECTIFYING = takes(v200=INTS_16 + INTS_32), takes(v200=FLOATS + INT16)
_TRANSCENDENTAL = takes(HALF, v100=FLOATS)

_define("dup", "{scalar}", lambda a, b, d: b, takes(WORDS, v220=WORDS + BFLOAT), "i")
_define("move", "{src0}", lambda a, b, d: a, takes(v220=WORDS + BFLOAT), "i")
_define("add", "{src0} + {src1}", lambda a, b, d: a + b, _ARITHMETIC, "fi", scalar=("adds", _SCALING))
_define("sub", "{src0} − {src1}", lambda a, b, d: a - b, _ARITHMETIC, "fi")
_define("mul", "{src0} × {src1}", lambda a, b, d: a * b, _ARITHMETIC, "fi", scalar=("muls", _SCALING))
_define("div", "{src0} / {src1}", lambda a, b, d: a / b, takes(v100=FLOATS), cycles=(4, 4))
_define("max", "max({src0}, {src1})", lambda a, b, d: larger(a, b), _ARITHMETIC, "fi", scalar=("maxs", _CLAMPING))
_define("min", "min({src0}, {src1})", lambda a, b, d: smaller(a, b), _ARITHMETIC, "fi", scalar=("mins", _CLAMPING))
_define("and", "{src0} & {src1}", lambda a, b, d: a & b, takes(INTS_16), "i")
_define("or", "{src0} | {src1}", lambda a, b, d: a | b, takes(INTS_16), "i")
_define("not", "~{src0}", lambda a, b, d: ~a, takes(INTS_16), "i")
_define("shl", "{src0} << {scalar}", lambda a, b, d: a << b if 0 <= b < 64 else 0, _SHIFTING, "i")
_define("shr", "{src0} >> {scalar}", lambda a, b, d: a >> (b if 0 <= b < 64 else 63), _SHIFTING, "i")
_define(
    "shr_round", "round({src0} >> {scalar})", lambda a, b, d: (a >> b - 1) + 1 >> 1 if 0 < b < 64 else a, _SHIFTING, "i"
)
_define("abs", "|{src0}|", lambda a, b, d: abs(a), takes(FLOATS), "fi")
_define("relu", "relu({src0})", lambda a, b, d: _relu(a), takes(HALF, v200=FLOATS + INT32), "fi")
_define(
    "lrelu",
    "leaky_relu({src0}, {scalar})",
    lambda a, b, d: a * b if math.copysign(1.0, a) < 0 else a,
    takes(v200=FLOATS + INT16, v220=FLOATS),
)
_define("addrelu", "relu({src0} + {src1})", lambda a, b, d: _relu(a + b), _RECTIFYING, "fi")
_define("subrelu", "relu({src0} − {src1})", lambda a, b, d: _relu(a - b), _RECTIFYING, "fi")
_define("axpy", "{src0} × {scalar} + {dst}", lambda a, b, d: a * b + d, takes(FLOATS))
_define("mla", "{src0} × {src1} + {dst}", lambda a, b, d: a * b + d, takes(FLOATS), cycles=(6, 6))
_define("madd", "{src0} × {dst} + {src1}", lambda a, b, d: a * d + b, takes(FLOATS), cycles=(6, 6))
_define("maddrelu", "relu({src0} × {dst} + {src1})", lambda a, b, d: _relu(a * d + b), takes(FLOATS), cycles=(6, 6))
_define("sqrt", "sqrt({src0})", lambda a, b, d: np.sqrt(a), takes(v100=FLOATS), cycles=(4, 2))
_define("rec", "≈ 1 / {src0}", lambda a, b, d: _reciprocal_estimate(a), takes(FLOATS))
_define("rsqrt", "≈ 1 / sqrt({src0})", lambda a, b, d: _rsqrt_estimate(a), takes(FLOATS))
# These compute in float64, so that the host's maths library does not show in the result.
_define("exp", "exp({src0})", lambda a, b, d: math.exp(np.float64(a)), _TRANSCENDENTAL, cycles=(4, 2))
_define("ln", "ln({src0})", lambda a, b, d: math.log(np.float64(a)), _TRANSCENDENTAL, cycles=(4, 2))
# Library routines of several instructions on the chip; the cycles are guesses.
_define("rec_exact", "1 / {src0}", lambda a, b, d: 1 / np.float64(a), takes(FLOATS), cycles=(20, 10))
_define("rsqrt_exact", "1 / sqrt({src0})", lambda a, b, d: 1 / np.sqrt(np.float64(a)), takes(FLOATS), cycles=(24, 12))
_define("expm1", "exp({src0}) − 1", lambda a, b, d: math.expm1(np.float64(a)), _TRANSCENDENTAL, cycles=(40, 20))
