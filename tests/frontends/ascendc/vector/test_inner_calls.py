"""Calls that set flags by themselves, the compiler's intrinsics, and the inner names of the vendor's library."""

import numpy as np
import pytest

from tests.frontends.ascendc.vector.bench import F16, F32, I16, I32, U8, U32, Bench, Piece, cases, packed, put


def largest_with_gaps(d, a, b, c):
    offsets = np.r_[:64, 128:192]
    d[0], d.view(U32)[1] = a[offsets].max(), offsets[a[offsets].argmax()]


def welford_step(d, a, b, c):
    x, mean, variance = a[:100], b[:100], b[128:228]
    d[:100] = mean + (x - mean) * F32(1 / 3)
    d[128:228] = variance + (x - mean) * (x - d[:100])


THEN_READ = "d.SetValue(8, d.GetValue(0))"
POINTERS = "auto at = [](auto t) { return (typename decltype(t)::PrimType*)t.GetPhyAddr(); }; "

OWN_FLAGS = [
    Piece(f"ReduceMax(d, a, c, 256); {THEN_READ}", (F32,), lambda d, a, *_: put(d, [0, 8], a[:256].max())),
    Piece("ReduceMin(d, a, c, 256, true); DataCopy(g, d, 8)", (F32,)),
    Piece("ReduceSum(d, a, c, 64, 4, 8); DataCopy(g, d, 8)", (F32,)),
    Piece("b.SetValue(0, 2.0f); ReduceSum(c, a, c, 64); Adds(d, b, 1.0f, 1)", (F32,), lambda *_: [3]),
    Piece("b.SetValue(0, 2.0f); CreateVecIndex(c, 0.0f, 64); Adds(d, b, 1.0f, 1)", (F32,), lambda *_: [3]),
    Piece(f"Arange(d, 5.0f, 1.0f, 8); {THEN_READ}", (F32,), lambda *_: [*range(5, 13), 5]),
    # One repeat with an index, or more repeats than lanes, is finished by the vector unit alone.
    Piece("ReduceMax(d, a, c, 64, true); d.GetValue(0)", (F32,), finding=("pipe-race", "")),
    Piece("ReduceSum(d, a, c, 8, 65, 1); d.GetValue(0)", (F32,), finding=("pipe-race", "")),
]
REDUCTIONS = [
    Piece("ReduceMax(d, a, c, 64, 2, 16, true)", (F32,), largest_with_gaps, prepare=lambda d, a, *_: put(a, 150, 99)),
    Piece("ReduceMax(d, a, c[1016], 256, true)", (F32,), finding=("out-of-bounds", "needs 40 bytes")),
    Piece("ReduceMax(d, a, c[2], 256)", (F32,), finding=("misaligned", "multiple of 32")),
    Piece("WholeReduceMax(d[1], a, 64, 1, 1, 1, 8)", (F32,), finding=("misaligned", "multiple of 8")),
    Piece(
        "WholeReduceMax(d, a, 64, 1, 1, 1, 8); settle(); float best; GetReduceMaxMinCount(best)",
        (F32,),
        finding=("illegal-operand", "second argument"),
    ),
    Piece(
        "ReduceRepeat<ReduceType::MIN>(d, a, 64, 3, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE)",
        (F32,),
        lambda d, a, *_: a[:192].reshape(3, 64).min(1),
    ),
    Piece(
        "ReduceDataBlock<ReduceType::MAX>(d, a, 64, 2, 1, 1, 8)", (F32,), lambda d, a, *_: a[:128].reshape(16, 8).max(1)
    ),
    Piece("ReducePairElem<ReduceType::SUM>(d, a, 64, 1, 1, 1, 8)", (F32,), lambda d, a, *_: a[:64:2] + a[1:64:2]),
    Piece(
        "WelfordUpdate(d, d[128], b, b[128], a, c[896].ReinterpretCast<uint8_t>(), {1, 104, 100, 1.0f / 3})",
        (F32,),
        welford_step,
    ),
]
INTRINSICS = [
    Piece(POINTERS + "ResetMask(); " + code, *rest)
    for code, *rest in [
        ("vcmpv_lt(at(d), at(a), at(b), 2, 1, 1, 1, 8, 8, 8)", (U8, F32), lambda d, a, b, c: packed(a[:128] < b[:128])),
        ("vcmpvs_ge(at(d), at(a), 0.5f, 2, 1, 1, 8, 8)", (U8, F32), lambda d, a, *_: packed(a[:128] >= 0.5)),
        (
            "vcmp_gt(at(a), at(b), 1, 1, 1, 1, 8, 8, 8); settle(); vsel(at(d), at(a), at(c), 1, 1, 1, 1, 8, 8, 8)",
            (F32,),
            lambda d, a, b, c: np.where(a > b, a, c)[:64],
        ),
        (
            "set_mask_count(); set_vector_mask(0, 20); vreducev2(at(d), at(a), at(a), 1, 1, 2, 8, 8); set_mask_norm(); "
            "settle(); d.SetValue(10, AscendCUtils::GetRsvdCnt())",
            (U32,),
            lambda d, a, *_: [*a[1:20:2], 10],
        ),
        (
            "CreateVecIndex(c, 0, 64); settle(); Muls(c, c, 8, 64); settle(); "
            "vgather(at(d), (uint32_t*)at(c), uint32_t(a.GetPhyAddr()), 8, 1)",
            (I32,),
            lambda d, a, *_: a[:128:2],
        ),
        ("vshr(at(d), at(a), 2, 1, 1, 1, 8, 8, false)", (I32,), lambda d, a, *_: a[:64] >> 2),
        ("vconv_f322s16f(at(d), at(a), 1, 1, 1, 4, 8)", (I16, F32), lambda d, a, *_: np.floor(a[:64])),
        ("CastImpl(at(d), at(a), RoundMode::CAST_NONE, 70)", (F32, F16), lambda d, a, *_: a[:70]),
        (
            "BlockReduceMaxIntrinsicsImpl(at(d), at(a), 1, 1, 1, 8)",
            (F32,),
            lambda d, a, *_: a[:64].reshape(8, 8).max(1),
        ),
    ]
]
ADDRESSES = [
    Piece("LocalTensor<float> t; t.SetAddr(a[8].address_); Abs(d, t, 64)", (F32,), lambda d, a, *_: abs(a[8:72])),
    Piece(
        "LocalTensor<float> t; t.InitBuffer(2 * SLOT, 8); t.address_.logicPos = uint8_t(TPosition::VECIN); "
        "Abs(d, t, 64)",
        (F32,),
        lambda d, a, b, c: abs(b[:64]),
    ),
    Piece(
        "TBuffAddr all = buffer.GetBufferAddr(ub.GetBufferHandle()); all.bufferAddr += 3 * SLOT; LocalTensor<float> t; "
        "t.SetAddr(all); Abs(d, t, 64)",
        (F32,),
        lambda d, a, b, c: abs(c[:64]),
    ),
    Piece("d.SetValue(0, a[2].address_.bufferAddr); d.SetValue(1, clz(255))", (I32,), lambda *_: [4096 + 8, 56]),
]
PIECES = OWN_FLAGS + REDUCTIONS + INTRINSICS + ADDRESSES


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return Bench(tmp_path_factory.mktemp("inner"), PIECES, auto_sync=False)


@pytest.mark.parametrize(**cases(PIECES))
def test_with_automatic_sync_off(bench, piece):
    bench.check(piece)
