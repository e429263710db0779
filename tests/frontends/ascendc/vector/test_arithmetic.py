"""Elementwise calls, casts and the mask, against NumPy."""

import numpy as np
import pytest

from tests.frontends.ascendc.vector.bench import (
    BF16,
    F16,
    F32,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    Bench,
    Piece,
    cases,
    lanes,
    put,
)

COUNT = 300


def relu(a):
    return np.where(a > 0, a, 0)


def positive(d, a, b, c):
    a[:] = np.abs(a) + 0.5


def wide(array):
    return array.astype(F32)


def saturated(values, dtype):
    return np.clip(values, np.iinfo(dtype).min, np.iinfo(dtype).max)


def both_forms(name, dtypes, function, second="", **options):
    """`function(a, b, d)`, in the count form and in a strided repeat form. `second` is "b", a scalar or nothing."""
    call = f"{name}(d, a, {second + ', ' if second else ''}"
    strides = "{2, 1, 3, 17, 9, 0}" if second == "b" else "{2, 1, 17, 9}"
    target, first, other = (
        lanes(dtypes[0], 50, 3, 2, 17),
        lanes(dtypes[-1], 50, 3, 1, 9),
        lanes(dtypes[-1], 50, 3, 3, 0),
    )
    return [
        Piece(f"{call}{COUNT})", dtypes, lambda d, a, b, c: function(a[:COUNT], b[:COUNT], d[:COUNT]), **options),
        Piece(
            f"{call}50, 3, {strides})",
            dtypes,
            lambda d, a, b, c: put(d, target, function(a[first], b[other], d[target])),
            **options,
        ),
    ]


ELEMENTWISE = [
    *both_forms("Abs", (F16,), lambda a, b, d: np.abs(a)),
    *both_forms("Exp", (F32,), lambda a, b, d: np.exp(a), rtol=1e-6),
    *both_forms("Ln", (F32,), lambda a, b, d: np.log(a), rtol=1e-6, prepare=positive),
    *both_forms("Not", (U16,), lambda a, b, d: ~a),
    *both_forms("Reciprocal", (F32,), lambda a, b, d: 1 / a, rtol=4e-3),
    *both_forms("Relu", (I32,), lambda a, b, d: relu(a)),
    *both_forms("Rsqrt", (F32,), lambda a, b, d: a**-0.5, rtol=4e-3, prepare=positive),
    *both_forms("Sqrt", (F16,), lambda a, b, d: np.sqrt(a), prepare=positive),
    *both_forms("Add", (F16,), lambda a, b, d: a + b, "b"),
    *both_forms("Sub", (I32,), lambda a, b, d: a - b, "b"),
    *both_forms("Mul", (I16,), lambda a, b, d: a * b, "b"),
    *both_forms("Div", (F32,), lambda a, b, d: a / b, "b"),
    *both_forms("Max", (F32,), lambda a, b, d: np.maximum(a, b), "b"),
    *both_forms("Min", (F16,), lambda a, b, d: np.minimum(a, b), "b"),
    *both_forms("And", (U16,), lambda a, b, d: a & b, "b"),
    *both_forms("Or", (I16,), lambda a, b, d: a | b, "b"),
    *both_forms("AddRelu", (F16,), lambda a, b, d: relu(a + b), "b"),
    *both_forms("SubRelu", (I16,), lambda a, b, d: relu(a - b), "b"),
    *both_forms("FusedMulAdd", (F32,), lambda a, b, d: a * d + b, "b"),
    *both_forms("FusedMulAddRelu", (F32,), lambda a, b, d: relu(a * d + b), "b"),
    *both_forms("MulAddDst", (F32, F16), lambda a, b, d: wide(a) * wide(b) + d, "b"),
    *both_forms("AddReluCast", (F16, F32), lambda a, b, d: relu(a + b), "b"),
    *both_forms("SubReluCast", (I8, I16), lambda a, b, d: saturated(relu(a - b), I8), "b"),
    *both_forms("MulCast", (I8, F16), lambda a, b, d: saturated(np.rint(wide(a) * wide(b)), I8), "b"),
    *both_forms("SetDeqScale(half(0.25)); AddDeqRelu", (F16, I32), lambda a, b, d: relu((a + b) / 4), "b"),
    *both_forms("Adds", (F16,), lambda a, b, d: a + F16(1.5), "half(1.5)"),
    *both_forms("Muls<float, float>", (F32,), lambda a, b, d: a * 3, "3"),
    *both_forms("Maxs", (I16,), lambda a, b, d: np.maximum(a, -7), "int16_t(-7)"),
    *both_forms("Mins", (I32,), lambda a, b, d: np.minimum(a, -7), "-7"),
    *both_forms("LeakyRelu", (F32,), lambda a, b, d: np.where(a < 0, a / 4, a), "0.25f"),
    *both_forms("Axpy", (F32, F16), lambda a, b, d: wide(a) * 2 + d, "half(2)"),
    *both_forms("ShiftLeft", (I16,), lambda a, b, d: a << 9, "9"),
    *both_forms("ShiftRight", (U32,), lambda a, b, d: a >> 3, "3"),
    Piece("ShiftRight(d, a, 3, 64, 1, {}, true)", (I32,), lambda d, a, b, c: (a[:64] + 4) >> 3),
    Piece(
        "using L = const LocalTensor<float>&; void (*call)(L, L, L, const int32_t&) = Sub; call(d, a, b, 9)",
        (F32,),
        lambda d, a, b, c: (a - b)[:9],
    ),
    Piece(
        "using L = const LocalTensor<float>&; void (*call)(L, L, L, uint64_t, uint8_t, "
        "const BinaryRepeatParams&) = Sub; call(d, a, b, 9, 1, {})",
        (F32,),
        lambda d, a, b, c: (a - b)[:9],
    ),
    Piece("And(d, a, b, 100)", (I32,), lambda d, a, b, c: (a & b)[:50]),
    Piece("Duplicate(d, bfloat16_t(-2.5f), 77)", (BF16,), lambda d, *_: [-2.5] * 77),
    Piece("Duplicate<int32_t>(d, -9, 10, 2, 2, 5)", (I32,), lambda d, *_: put(d, lanes(I32, 10, 2, 2, 5), -9)),
    Piece("d.SetSize(200); d = a + b; d = d * c", (F16,), lambda d, a, b, c: ((a + b) * c)[:200]),
    Piece("d.SetSize(200); d = a - b; d = d / c", (F32,), lambda d, a, b, c: ((a - b) / c)[:200]),
    Piece("d.SetSize(200); d = a & b; d = d | c", (U32,), lambda d, a, b, c: (a & b | c)[:200]),
]

ROUNDINGS = {
    "RINT": np.rint,
    "FLOOR": np.floor,
    "CEIL": np.ceil,
    "TRUNC": np.trunc,
    "ROUND": lambda a: np.trunc(a + np.copysign(0.5, a)),
}


def halves(d, a, b, c):
    a[:] = np.rint(4 * a) / 4


def cast(target, source, mode, function=lambda a: a, **options):
    code = f"Cast(d, a, RoundMode::CAST_{mode}, {COUNT})"
    return Piece(f"{code} /* {source.__name__} */", (target, source), lambda d, a, *_: function(a[:COUNT]), **options)


def nibbles(a):
    return (np.stack([a << 4, a], axis=-1) >> 4).ravel()


def to_nibbles(a):
    whole = np.clip(np.rint(a), -8, 7).astype(I8)
    return whole[::2] & 15 | whole[1::2] << 4


def half_blocks(high):
    return np.arange(COUNT) // 16 * 32 + 16 * high + np.arange(COUNT) % 16


CASTS = [
    *(cast(I32, F32, mode, function, prepare=halves) for mode, function in ROUNDINGS.items()),
    *(cast(target, source, "NONE") for target, source in [(F32, F16), (F16, F32), (F32, BF16), (F16, U8), (I64, I32)]),
    cast(BF16, F32, "RINT"),
    cast(F32, I64, "ROUND"),
    cast(F32, F32, "FLOOR", np.floor),
    cast(U8, F16, "NONE", lambda a: saturated(np.rint(a), U8)),
    Piece("SetDeqScale(half(0.5)); Cast(d, a, RoundMode::CAST_NONE, 70)", (F16, I32), lambda d, a, *_: a[:70] / 2),
    Piece("SetDeqScale(half(3)); CastDeq(d, a, 70)", (F16, I32), lambda d, a, *_: a[:70] * 3),
    Piece("Cast(d, a, RoundMode::CAST_NONE, 64, 3, {1, 1, 8, 4})", (F32, F16), lambda d, a, *_: a[:192]),
    Piece(
        "Cast(d, a.ReinterpretCast<int4b_t>(), RoundMode::CAST_NONE, 300)", (F16, I8), lambda d, a, *_: nibbles(a[:150])
    ),
    Piece(
        "Cast(d.ReinterpretCast<int4b_t>(), a, RoundMode::CAST_RINT, 300)",
        (I8, F16),
        lambda d, a, *_: to_nibbles(a[:300]),
    ),
    Piece(
        "SetDeqScale(2.0f, -3, true); CastDequant<int8_t, int16_t, false, false>(d, a, 300)",
        (I8, I16),
        lambda d, a, *_: put(d, half_blocks(0), saturated(2 * a[:COUNT] - 3, I8)),
    ),
    Piece(
        "VdeqInfo info; for (int i = 0; i < 16; i++) info.vdeqScale[i] = i % 3, info.vdeqOffset[i] = i; "
        "SetDeqScale(b.ReinterpretCast<uint64_t>(), info); CastDequant(d, a, 300)",
        (U8, I16),
        lambda d, a, *_: put(
            d, half_blocks(1), saturated(a[:COUNT] * (np.arange(COUNT) % 16 % 3) + np.arange(COUNT) % 16, U8)
        ),
    ),
]


def added(where):
    return lambda d, a, b, c: put(d, where, (a + b)[where])


ADD_AS_SET = "Add<half, false>(d, a, b, MASK_PLACEHOLDER, 2, {})"
MASKS = [
    Piece("uint64_t mask[2] = {5, 2}; Add(d, a, b, mask, 2, {})", (F16,), added(lanes(F16, [0, 2, 65], 2))),
    Piece("uint64_t mask[2] = {6, FULL_MASK}; Add(d, a, b, mask, 2, {})", (F32,), added(lanes(F32, [1, 2], 2))),
    Piece(f"SetVectorMask<half>(1, 8); {ADD_AS_SET}", (F16,), added(lanes(F16, [3, 64], 2))),
    Piece(f"SetVectorMask<half>(70); {ADD_AS_SET}", (F16,), added(lanes(F16, 70, 2))),
    Piece(f"SetVectorMask<half>(70); ResetMask(); {ADD_AS_SET}", (F16,), added(np.arange(256))),
    Piece(f"Abs(c, c, 9, 1, {{}}); {ADD_AS_SET}", (F16,), added(lanes(F16, 9, 2))),
    Piece(f"SetMaskCount(); Abs(c, c, 9); {ADD_AS_SET}", (F16,), added(np.arange(256))),
    Piece(
        f"SetMaskCount(); SetVectorMask<half, MaskMode::COUNTER>(700); {ADD_AS_SET}; SetMaskNorm()",
        (F16,),
        added(np.arange(700)),
    ),
    Piece(
        "SetMaskCount(); SetVectorMask<float, MaskMode::COUNTER>(0, 99); Adds<float, false>(d, a, 1, 1); SetMaskNorm()",
        (F32,),
        lambda d, a, *_: a[:99] + 1,
    ),
]


def pointers(type):
    return "".join(f"auto* {name}p = (__ubuf__ {type}*){name}.GetPhyAddr(); " for name in "dab")


INTRINSICS = [
    Piece(
        pointers("float") + "set_vector_mask(0, 15); vadd(dp, ap, bp, 2, 1, 1, 1, 8, 8, 8)",
        (F32,),
        added(lanes(F32, 4, 2)),
    ),
    Piece(
        pointers("half") + "set_mask_count(); set_vector_mask(0, 200); vmuls(dp, ap, 2, 1, 1, 1, 8, 8); "
        "vabs(dp, dp, 1, 1, 1, 8, 8); set_mask_norm()",
        (F16,),
        lambda d, a, *_: np.abs(2 * a[:200]),
    ),
    Piece(pointers("half") + "ResetMask(); vector_dup(dp, 3, 2, 1, 1, 8, 8)", (F16,), lambda *_: [3] * 256),
    Piece(
        "ResetMask(); vconv_f322s32f((int32_t*)d.GetPhyAddr(), (float*)a.GetPhyAddr(), 2, 1, 1, 8, 8)",
        (I32, F32),
        lambda d, a, *_: np.floor(a[:128]),
    ),
]


def illegal(code, dtypes, words, expect=None):
    return Piece(code, dtypes, expect, ("illegal-operand", words))


FAULTS = [
    illegal("Add(d, a, b, 64)", (BF16,), "as bfloat16_t, but on this chip it takes int16_t, int32_t, half or float"),
    illegal("Div(d, a, b, 64)", (I32,), "takes half or float there"),
    illegal("Duplicate(d, 0, 64)", (U8,), "as uint8_t"),
    illegal("Cast(d, a, RoundMode::CAST_NONE, 64)", (BF16, F32), "with CAST_NONE. Use CAST_RINT"),
    illegal("Cast(d, a, RoundMode::CAST_NONE, 64)", (F32, I8), "It converts int8_t to half."),
    illegal("Cast(d, a.ReinterpretCast<int4b_t>(), RoundMode::CAST_NONE, 7)", (F16, I8), "even count"),
    illegal("int repeat = 256; Abs(d, a, 128, repeat, {})", (F16,), "256", lambda *_: None),
    illegal("Abs(d, a, 65, 1, {})", (F32,), "65"),
    illegal(
        "UnaryRepeatParams strides; strides.srcRepStride = 257; Abs(d, a, 64, 2, strides)",
        (F32,),
        "srcRepStride = 257, which its 8 bits hold as 1",
        lambda d, a, *_: np.abs(a[lanes(F32, 64, 2, rep=1)]),
    ),
    illegal("SetVectorMask<float>(1000); ResetMask()", (F32,), "SetMaskCount()"),
    Piece("Abs(d[1], a, 64)", (F32,), finding=("misaligned", "32")),
    Piece("SetMaskCount()", (F32,), finding=("state-left-on", "SetMaskNorm")),
]

PIECES = ELEMENTWISE + CASTS + MASKS + INTRINSICS + FAULTS


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return Bench(tmp_path_factory.mktemp("arithmetic"), PIECES)


@pytest.mark.parametrize(**cases(PIECES))
def test_call(bench, piece):
    bench.check(piece)
