"""Comparing, selecting, reducing and sorting, against NumPy."""

import operator
from functools import reduce

import numpy as np
import pytest

from tests.frontends.ascendc.vector.bench import (
    F16,
    F32,
    I32,
    U8,
    U16,
    U32,
    Bench,
    Piece,
    bits_of,
    cases,
    lanes,
    packed,
    put,
    tree_sum,
)

RELATIONS = {
    ("LT", "<"): operator.lt,
    ("GT", ">"): operator.gt,
    ("EQ", "=="): operator.eq,
    ("LE", "<="): operator.le,
    ("GE", ">="): operator.ge,
    ("NE", "!="): operator.ne,
}


def with_ties(*arrays):
    for array in arrays[1:]:
        array[:] = array // 2


def comparison(code, function, count, dtype=F32, finding=None):
    return Piece(code, (U8, dtype), lambda d, a, b, c: packed(function(a, b)[:count]), finding, with_ties)


COMPARISONS = [
    *(comparison(f"Compare(d, a, b, CMPMODE::{mode}, 192)", test, 192) for (mode, _), test in RELATIONS.items()),
    *(comparison(f"a.SetSize(256); d = a {sign} b", test, 256, F16) for (_, sign), test in RELATIONS.items()),
    comparison("Compare(d, a, b, CMPMODE::EQ, 1, 3, {})", operator.eq, 192, I32),
    comparison("CompareScalar(d, a, 1, CMPMODE::GE, 128)", lambda a, b: a >= 1, 128),
    comparison("Compares(d, a, half(0), CMPMODE::LT, 128, 2, {})", lambda a, b: a < 0, 256, F16),
    comparison("Compare(a, b, CMPMODE::LE, 128, {}); GetCmpMask(d)", operator.le, 128, F16),
    comparison("Compare(d, a, b, CMPMODE::LT, 100)", operator.lt, 64, finding=("misaligned", "compares only the 64")),
    comparison("Compare(d, a, b, CMPMODE::LT, 64)", operator.lt, 64, I32, ("illegal-operand", "only with CMPMODE::EQ")),
]


def selection(code, bits=lambda c: bits_of(c)[:192], other=lambda b: b[:192]):
    return Piece(code, (F32, F32, F32, U8), lambda d, a, b, c: np.where(bits(c), a[:192], other(b)))


def first_bits_again(c):
    return np.tile(bits_of(c)[:64], 3)


def gathered(code, chosen, dtypes=(F32,)):
    """The count that it gives goes after what it kept."""
    return Piece(
        f"uint64_t kept; GatherMask(d, a, {code}, kept); d.SetValue(kept, kept)",
        dtypes,
        lambda d, a, b, c: [*chosen(a, b), len(chosen(a, b))],
    )


SELECTIONS = [
    selection("Select(d, c, a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, 192)"),
    selection("Select(d, c, a, b, SELMODE::VSEL_CMPMASK_SPR, 64, 3, {})", first_bits_again),
    selection("Select(d, c, a, 7, SELMODE::VSEL_TENSOR_SCALAR_MODE, 192)", other=lambda b: 7),
    selection("Select(d, c, a, 7.f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64, 3, {})", other=lambda b: 7),
    selection("ResetMask(); SetCmpMask(c); Select<float, SELMODE::VSEL_CMPMASK_SPR>(d, a, b, 3, {})", first_bits_again),
    selection("ResetMask(); SetCmpMask(b); Select(d, c, a, 3, {})", other=lambda b: b[0]),
    selection(
        "auto address = c[1024].ReinterpretCast<uint32_t>(); Duplicate(address, uint32_t(c.GetPhyAddr()), 8); "
        "SetCmpMask(address); Select<float, SELMODE::VSEL_TENSOR_TENSOR_MODE>(d, a, b, 3, {})"
    ),
    gathered("2, false, 0, {1, 3, 8, 0}", lambda a, b: a[1:192:2]),
    gathered("5, false, 0, {1, 1, 8, 0}", lambda a, b: a[2:128:4], (F16,)),
    gathered("7, true, 70, {1, 3, 9, 0}", lambda a, b: a[:216].reshape(3, 72)[:, :70].ravel()),
    gathered("b, true, 300, {1, 1, 8, 8}", lambda a, b: a[:300][bits_of(b)[:300]], (F16, F16, U16)),
    gathered("b, false, 0, {1, 2, 8, 1}", lambda a, b: a[:128][bits_of(b)[np.r_[:64, 256:320]]], (F32, F32, U32)),
]


def as_index(index, dtype=F32):
    return np.asarray(index).astype(f"u{np.dtype(dtype).itemsize}").view(dtype)


def best(values, find):
    """[value, index] of the last axis."""
    index = find(values, axis=-1)
    return np.stack([np.take_along_axis(values, index[..., None], -1)[..., 0], as_index(index, values.dtype)], -1)


def repeats(a):
    return a[:192].reshape(3, 64)


def summed_in_order(d, a, *_):
    return reduce(operator.add, tree_sum(np.pad(a[:700], (0, 68)).reshape(6, 128)))


def reduction(code, function, dtype=F32):
    return Piece(code, (dtype,), lambda d, a, b, c: function(a))


REDUCTIONS = [
    Piece("ReduceSum(d, a, b, 700)", (F16,), summed_in_order),
    Piece("ReduceSum(c, a, b, 700); d.SetValue(0, GetAccVal<half>())", (F16,), summed_in_order),
    Piece("ReduceSum(d, a, b, 700); DataCopy(g, d, 16)", (F16,), summed_in_order),
    reduction("ReduceSum(d, a, b, 64, 4, 9)", lambda a: tree_sum(a[lanes(F32, 64, 4, rep=9)].ravel())),
    reduction("ReduceMax(d, a, b, 700)", lambda a: a[:700].max()),
    reduction("ReduceMin(d, a, a, 700, true)", lambda a: best(a[:700], np.argmin), F16),
    reduction("ReduceMax(d, a, b, 64, 3, 8, true)", lambda a: best(a[:192], np.argmax)),
    reduction("WholeReduceSum(d, a, 32, 3, 1, 1, 8)", lambda a: tree_sum(repeats(a)[:, :32])),
    reduction("RepeatReduceSum(d, a, 3, 64, 0, 1, 1, 8)", lambda a: tree_sum(repeats(a))),
    reduction("WholeReduceMax(d, a, 64, 3, 1, 1, 8)", lambda a: best(repeats(a), np.argmax)),
    reduction(
        "WholeReduceMin(d, a, 64, 3, 1, 1, 8, ReduceOrder::ORDER_INDEX_VALUE)",
        lambda a: best(repeats(a), np.argmin)[:, ::-1],
    ),
    reduction("WholeReduceMin(d, a, 64, 3, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE)", lambda a: repeats(a).min(1)),
    reduction(
        "WholeReduceMax(d, a, 64, 3, 1, 1, 4, ReduceOrder::ORDER_ONLY_INDEX)",
        lambda a: repeats(a).argmax(1).astype(U32).view(F16),
        F16,
    ),
    reduction(
        "float value, index; WholeReduceMax(b, a, 64, 3, 1, 1, 8); GetReduceRepeatMaxMinSpr(value, index); "
        "d.SetValue(0, value); d.SetValue(1, index)",
        lambda a: best(a[:192], np.argmax),
    ),
    reduction("BlockReduceSum(d, a, 3, 64, 1, 1, 8)", lambda a: tree_sum(a[:192].reshape(-1, 8))),
    reduction("BlockReduceMax(d, a, 2, 128, 1, 1, 8)", lambda a: a[:256].reshape(-1, 16).max(1), F16),
    reduction(
        "uint64_t mask[] = {0xf0f}; BlockReduceMin(d, a, 1, mask, 1, 1, 8)", lambda a: [a[:4].min(), a[8:12].min()]
    ),
    reduction("PairReduceSum(d, a, 3, 64, 1, 1, 8)", lambda a: a[:192:2] + a[1:192:2]),
    reduction(
        "ResetMask(); vcadd((float*)d.GetPhyAddr(), (float*)a.GetPhyAddr(), 3, 1, 1, 8, false)",
        lambda a: tree_sum(repeats(a)),
    ),
    reduction(
        "ResetMask(); vcadd((float*)nullptr, (float*)a.GetPhyAddr(), 2, 1, 1, 8, true); "
        "d.ReinterpretCast<uint32_t>().SetValue(0, get_acc_val())",
        lambda a: tree_sum(a[:128]),
    ),
    Piece("ReduceSum(d, a, b, 64)", (I32,), finding=("illegal-operand", "takes half or float there")),
]


def records(scores, indices):
    order = np.argsort(-scores, axis=-1, kind="stable")
    return np.stack([np.take_along_axis(part, order, -1) for part in (scores, as_index(indices))], -1)


def merged_until_one_ends(d, a, b, c):
    ranks = np.argsort(-a[:64], kind="stable")
    end = min(np.flatnonzero(ranks // 32 == source)[-1] for source in (0, 1)) + 1
    put(d, np.s_[: 2 * end], records(a[:64], b[:64])[:end].ravel())
    put(d, np.s_[200:204], [*np.bincount(ranks[:end] // 32), 0, 0])


MERGE = (
    "auto runs = c.ReinterpretCast<float>(); Sort32(runs, a, b, 4); uint16_t lengths[] = {{32, 32, 32, 32}}; "
    "MrgSort(d, {{runs, runs[GetSortOffset<float>(32)], runs[128], runs[192]}}, {{lengths, {}, {}, 1}})"
).format
SORTED_TYPES = (F32, F32, U32)
SORTS = [
    Piece("Sort32(d, a, b, 3)", SORTED_TYPES, lambda d, a, b, c: records(a[:96].reshape(3, 32), b[:96].reshape(3, 32))),
    Piece(MERGE("false", 15), SORTED_TYPES, lambda d, a, b, c: records(a[:128], b[:128])),
    Piece(MERGE("false", 7), SORTED_TYPES, lambda d, a, b, c: records(a[:96], b[:96])),
    Piece(
        MERGE("true", 3) + "; GetMrgSortResult(lengths[0], lengths[1], lengths[2], lengths[3]); "
        "for (int i = 0; i < 4; i++) d.SetValue(200 + i, lengths[i])",
        SORTED_TYPES,
        merged_until_one_ends,
    ),
    Piece(MERGE("false", 5), SORTED_TYPES, finding=("illegal-operand", "validBit = 5")),
]

PIECES = COMPARISONS + SELECTIONS + REDUCTIONS + SORTS


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return Bench(tmp_path_factory.mktemp("choosing"), PIECES)


@pytest.mark.parametrize(**cases(PIECES))
def test_call(bench, piece):
    bench.check(piece)
