"""What calls do besides giving their result: the bytes that they overwrite, and their own flags and barriers.

Automatic sync is off, so a piece with no finding is kept in order by the call itself.
"""

import numpy as np
import pytest

from tests.frontends.ascendc.vector.bench import (
    F16,
    F32,
    I32,
    I64,
    U8,
    U32,
    Bench,
    Piece,
    bits_of,
    cases,
    lanes,
    put,
    tree_sum,
)
from tests.frontends.ascendc.vector.test_choosing import as_index, best


def untouched(*_):
    return None


STAGED = "; settle(); DataCopy(d, decltype(d)(TPosition::VECCALC, 184 * 1024, 32), 32)"
BITS = "auto bits = c.ReinterpretCast<uint8_t>(); "
SELECTS = [
    Piece(BITS + "Select(b, bits, a, 7, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64)" + STAGED, (F32,), lambda *_: [7] * 32),
    Piece(
        BITS + "Select(b, bits, a, a, SELMODE::VSEL_TENSOR_TENSOR_MODE, 64, 1, {}); settle(); GetCmpMask(d)",
        (U32, F32),
        lambda *_: [3 * 4096] * 4,
        ("overlap", "Keep the last 8 KiB"),  # the piece before has declared a tensor there
    ),
    Piece(
        BITS + "Compare(a, a, CMPMODE::EQ, 64, {}); settle(); Select(b, bits, a, a, SELMODE::VSEL_CMPMASK_SPR, 64); "
        "GetCmpMask(d)",
        (U8, F32),
        lambda d, a, b, c: c.view(U8)[:16],
    ),
    Piece(
        "Select(d, c, a, b, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64)",
        (F32, F32, F32, U8),
        untouched,
        ("illegal-operand", "does nothing"),
    ),
    Piece(
        "Select(d, c, a, 0, SELMODE::VSEL_CMPMASK_SPR, 64)",
        (F32, F32, F32, U8),
        lambda d, a, b, c: c.view(F32)[:64],
        ("illegal-operand", "Use VSEL_TENSOR_SCALAR_MODE"),
    ),
]

ORDERED = [
    Piece(
        "Compare(c, a, b, CMPMODE::GT, 64); Select(d, c, a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, 64); Abs(d, d, 64)",
        (F32, F32, F32, U8),
        lambda d, a, b, c: abs(np.maximum(a, b)[:64]),
    ),
    Piece(
        "Select(d, c, a, 1, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64); Abs(d, d, 64)",
        (F32, F32, F32, U8),
        lambda d, a, b, c: abs(np.where(bits_of(c)[:64], a[:64], 1)),
        ("pipe-race", ""),
    ),
    Piece("ReduceMax(d, a, b, 256); DataCopy(g, d, 8)", (F32,), lambda d, a, *_: a[:256].max()),
    Piece("ReduceMin(d, a, b, 300, true); DataCopy(g, d, 8)", (F32,), lambda d, a, *_: best(a[:300], np.argmin)),
    Piece("ReduceSum(d, a, b, 64, 4, 8); DataCopy(g, d, 8)", (F32,), lambda d, a, *_: tree_sum(a[:256])),
    Piece("ReduceMax(d, a, b, 256); d.SetValue(1, d.GetValue(0))", (F32,), lambda d, a, *_: [a[:256].max()] * 2),
    Piece("ReduceMax(d, a, b, 64, true); DataCopy(g, d, 8)", (F32,), finding=("pipe-race", "")),
    Piece("CreateVecIndex(d, 0, 128); Muls(d, d, 2, 128)", (I32,), lambda *_: np.arange(128) * 2),
    Piece("Abs(d, a, 64); SetFlag<HardEvent::V_V>(0); Muls(d, d, 2, 64)", (F32,), lambda d, a, *_: 2 * abs(a[:64])),
    Piece(
        "SetFlag<HardEvent::V_S>(0); ReduceSum(d, a, b, 64); WaitFlag<HardEvent::V_S>(0)",
        (F32,),
        finding=("unpaired-flag", "V_S"),
    ),
]


def with_peak_at(index):
    return lambda d, a, b, c: put(a, index, 99)


def in_overlapping_repeats(d, a, *_):
    """A hundred repeats, a block apart: the index is an offset into the source."""
    return [99, as_index(700)]


REDUCTIONS = [
    Piece("ReduceMax(d, a, b, 64, 2, 16, true)", (F32,), lambda *_: [99, as_index(191)], prepare=with_peak_at(191)),
    Piece("ReduceMax(d, a, b, 64, 100, 1, true)", (F32,), in_overlapping_repeats, prepare=with_peak_at(700)),
    Piece("ReduceMax(d, a, b, 64, 100, 1)", (F32,), lambda d, a, *_: a[:856].max()),
    Piece("ReduceMin(d, a, b, 64, 300, 0)", (F32,), lambda d, a, *_: a[:64].min()),
    Piece("ReduceMax(d, a, b, 700, true)", (F32,), lambda *_: [99, as_index(699)], prepare=with_peak_at(699)),
    Piece("ReduceMax(d, a, a, 700)", (F32,), lambda *_: 99, prepare=with_peak_at(699)),
    Piece("ReduceMax(b, a, d, 20)", (F32,), lambda d, a, *_: best(a[:20], np.argmax)),
    Piece("ReduceMax(b, a, d, 20, true)", (F32,), untouched),
    Piece("ReduceMax(d, a, c[1016], 4 * 64 + 1)", (F32,), lambda d, a, *_: a[:257].max()),
    Piece("ReduceMax(d, a, c[1016], 256, true)", (F32,), finding=("out-of-bounds", "needs 40 bytes")),
    Piece("WholeReduceMax(d[1], a, 64, 1, 1, 1, 8)", (F32,), finding=("misaligned", "multiple of 8")),
    Piece("ReduceMax(d, a, b[2], 256)", (F32,), finding=("misaligned", "")),
    Piece(
        "float value; WholeReduceMax(d, a, 64, 1, 1, 1, 8); settle(); GetReduceMaxMinCount(value)",
        (F32,),
        finding=("illegal-operand", "second argument"),
    ),
]


def added_up(first, count):
    """Each block of the first repeat is the one before plus 8, and each repeat the one before plus 64."""
    values = list(F32(first) + np.arange(8, dtype=F32))
    for index in range(8, count):
        step = 8 if index < 64 else 64
        values.append(values[index - step] + F32(step))
    return values


LISTS = (
    "auto lists = d.ReinterpretCast<uint64_t>(); for (int i = 0; i < 16; i++) "
    "lists.SetValue(i, b[16 * i].GetPhyAddr()), lists.SetValue(16 + i, a[16 * i].GetPhyAddr()); "
)
TURN = "TransDataTo5HD<half>(lists, lists[16], {}); settle(); "
IMAGES = "Transpose(b, a, {}.ReinterpretCast<uint8_t>(), {{1, {}, {}, 4, TransposeType::TRANSPOSE_{}}})".format
DEQUANTISE = "SetDeqScale(half(0.5)); AddDeqRelu(c.ReinterpretCast<half>(), {}, 64)".format
SCRATCH = [
    Piece("CreateVecIndex(d, 0.1f, 1000)", (F32,), lambda *_: added_up(0.1, 1000)),
    Piece(
        "uint64_t mask[] = {0x105, 0}; CreateVecIndex(d, 3, mask, 2, 2, 16)",
        (I32,),
        lambda d, *_: put(d, lanes(I32, [0, 2, 8], 2, 2, 16), 3 + lanes(I32, [0, 2, 8], 2)),
    ),
    Piece("CreateVecIndex(d[8], 0, 5, 1, 1, 8)", (I32,), finding=("illegal-operand", "block before")),
    Piece(DEQUANTISE("d, a"), (I32,), lambda d, a, *_: ((d + a)[:64] / 2).astype(F32).view(I32)),
    Piece(DEQUANTISE("a, d"), (I32,), lambda d, a, *_: ((d + a)[:64] / 2).astype(F16).view(I32)),
    Piece(LISTS + TURN + "Duplicate(d[16], 0, 112)", (np.uint16, F16), lambda *_: [*range(256, 272), *[0] * 112]),
    Piece(LISTS + TURN * 2, (np.uint16, F16), finding=("illegal-operand", "packs its lists")),
    Piece(IMAGES("d", 3, 4, "NCHW2NHWC"), (F16,), lambda *_: [0] * 5 * 256),
    Piece(IMAGES("d", 3, 4, "NHWC2NCHW"), (F16,), lambda *_: [0] * 7 * 256),
    Piece(IMAGES("d", 1, 4, "NHWC2NCHW"), (F16,), untouched),
    Piece(IMAGES("c", 7, 4, "NCHW2NHWC"), (F16,), finding=("out-of-bounds", "")),
    Piece(IMAGES("c", 2, 3, "NCHW2NHWC"), (F16,), finding=("misaligned", "24 B")),
    Piece(IMAGES("c", 1, 4, "ND2ND_B16"), (F16,), finding=("illegal-operand", "does nothing")),
    Piece("Brcb(d, a, 1, {0, 8})", (F32,), finding=("illegal-operand", "dstBlkStride = 0")),
    Piece("Cast(d, a, RoundMode::CAST_NONE, 64)", (I32, F32), untouched, ("illegal-operand", "with CAST_NONE")),
]


def strips(rows, columns, width, first=0):
    return lambda d, a, *_: a[first : first + rows * columns].reshape(rows, -1, width).swapaxes(0, 1)


COPIES = [
    Piece("DataCopy(d, g, Nd2NzParams(1, 16, 32, 0, 32, 32, 2, 0))", (F32,), strips(16, 32, 16)),
    Piece("DataCopy(d, g, Nd2NzParams(1, 16, 32, 0, 32, 16, 1, 0))", (I32,), strips(16, 32, 8)),
    Piece("DataCopy(d, g, Nd2NzParams(1, 16, 32, 0, 32, 16, 1, 0))", (F16,), strips(16, 32, 16)),
    Piece(
        "DataCopy(d, g, Nd2NzParams(1, 16, 32, 0, 32, 16, 2, 0))",
        (F16,),
        strips(16, 32, 16),
        ("illegal-operand", "does not space rows"),
    ),
    Piece(
        "DataCopy(d, g, Nd2NzParams(2, 16, 32, 512, 32, 16, 1, 0))",
        (F16,),
        strips(16, 32, 16, first=512),
        ("illegal-operand", "Into UB"),
    ),
    Piece(
        "SetPadValue(7.f); DataCopyPad(b, g, {1, 16, 0, 0, 0}, {true, 0, 4, 3.f}); "
        "DataCopyPad(d, g, {1, 16, 0, 0, 0}, {false, 0, 4, 0.f})",
        (F32,),
        lambda d, a, *_: [*a[:4], 3, 3, 3, 3],
    ),
    Piece("DataCopyPad(d, g, {1, 30, 0, 0, 0}, {})", (F32,), finding=("misaligned", "not whole elements")),
    Piece("DataCopyPad(d, g, {1, 16, 0, 0, 0}, {true, 0, 2, -1})", (I64,), lambda d, a, *_: [*a[:2], -1, -1]),
    Piece(
        "DataCopyPad(d, g, {1, 16, 0, 0, 0}, {true, 0, 2, 5})",
        (I64,),
        lambda d, a, *_: [*a[:2], *[5 << 32 | 5] * 2],
        ("illegal-operand", "low 32 bits"),
    ),
]

PIECES = ORDERED + REDUCTIONS + SCRATCH + COPIES + SELECTS


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return Bench(tmp_path_factory.mktemp("side_effects"), PIECES, auto_sync=False)


@pytest.mark.parametrize(**cases(PIECES))
def test_call(bench, piece):
    bench.check(piece)
