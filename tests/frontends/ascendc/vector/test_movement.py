"""Copies, and calls that rearrange elements, against NumPy."""

import numpy as np
import pytest

from tests.frontends.ascendc.vector.bench import F16, F32, I8, I16, I32, U16, U32, Bench, Piece, cases, lanes, put


def rows(array, count, length, pitch):
    return array[np.arange(count)[:, None] * pitch + np.arange(length)]


def bursts(d, a, *_):
    """Three of two blocks, with gaps of one block in the source and four in the destination."""
    put(d, rows(np.arange(d.size), 3, 32, 96), rows(a, 3, 32, 48))


def padded(left, right, value):
    """Two rows of five, seven apart."""
    return lambda d, a, *_: np.pad(rows(a, 2, 5, 7), [(0, 0), (left, right)], constant_values=value)


def through_gm(code):
    """Shows in d what `code` leaves in g."""
    return f"{code}; settle(); DataCopy(d, g, SLOT / sizeof(d.GetValue(0)))"


def in_gm(where, values):
    def expect(d, a, b, c):
        a[where] = values(a, b)
        return a

    return expect


SLICES = "SliceInfo loose[] = {{3, 23, 5, 1, 30}, {1, 3, 1, 1, 4}}, tight[] = {{0, 15, 0, 1, 16}, {0, 1, 0, 1, 2}}"
SLICED = np.arange(120).reshape(4, 30)[1::2][:, np.r_[3:11, 16:24]]
IN_COUNTER_MODE = "SetMaskCount(); SetVectorMask<float, MaskMode::COUNTER>({}); {}; SetMaskNorm()".format
COPIES = [
    Piece("DataCopy(d, g[3], 48)", (F16,), lambda d, a, *_: a[3:51]),
    Piece("DataCopy(d, a, 48)", (I32,), lambda d, a, *_: a[:48]),
    Piece("DataCopy(d, g, {3, 2, 1, 4})", (F16,), bursts),
    Piece(
        "DataCopyParams p; p.blockCount = 3, p.blockLen = 2, p.srcGap = 1, p.dstStride = 4; DataCopy(d, a, p)",
        (I16,),
        bursts,
    ),
    Piece("DataCopy(d, g, {3, 2, 1, 4}, DataCopyEnhancedParams())", (F16,), bursts),
    Piece("DataCopy(d, g, DataCopyParams(1, 1, -5, 70000))", (F16,), lambda d, a, *_: a[:16]),
    Piece(through_gm("DataCopy(g[1], b, 8)"), (F32,), in_gm(np.s_[1:9], lambda a, b: b[:8])),
    Piece(
        through_gm("SetAtomicAdd<float>(); DataCopy(g, b, 16); SetAtomicNone()"),
        (F32,),
        in_gm(np.s_[:16], lambda a, b: (a + b)[:16]),
    ),
    Piece(f"{SLICES}; DataCopy(d, g, tight, loose, 2)", (F32,), lambda d, a, *_: a[SLICED]),
    Piece(through_gm(f"{SLICES}; DataCopy(g, b, loose, tight, 2)"), (F32,), in_gm(SLICED.ravel(), lambda a, b: b[:32])),
    Piece("DataCopyPad(d, g, {2, 20, 8, 0, 0}, {true, 1, 2, -1.5f})", (F32,), padded(1, 2, -1.5)),
    Piece("DataCopyPad(d, g, {2, 10, 4, 0}, {true, 0, 3, 7})", (U16,), padded(0, 11, 7)),
    Piece("SetPadValue(9); DataCopyPad(d, g, {2, 20, 8, 0, 0}, {false, 0, 1, 0})", (I32,), padded(0, 3, 9)),
    Piece("DataCopyPad(d, g, {1, 20, 0, 0, 0}, {})", (F32,), lambda d, a, *_: a[[0, 1, 2, 3, 4, 0, 0, 0]]),
    Piece(
        through_gm("DataCopyPad(g, b, {2, 3, 1, 2, 0})"),
        (I8,),
        in_gm([0, 1, 2, 5, 6, 7], lambda a, b: rows(b, 2, 3, 64).ravel()),
    ),
    Piece(
        through_gm("SetAtomicMax<half>(); DataCopyPad(g, b, {1, 6, 0, 0}); SetAtomicNone()"),
        (F16,),
        in_gm(np.s_[:3], lambda a, b: np.maximum(a, b)[:3]),
    ),
    Piece(
        "Copy(d, a, 20, 3, {1, 0, 8, 1})",
        (F32,),
        lambda d, a, *_: put(d, lanes(F32, 20, 3), a[lanes(F32, 20, 3, 0, 1)]),
    ),
    Piece(
        IN_COUNTER_MODE(16, "Copy<float, false>(d, a, 0, 3, {1, 1, 2, 5})"), (F32,), lambda d, a, *_: rows(a, 3, 16, 40)
    ),
    Piece(
        IN_COUNTER_MODE(80, "Copy<float, false>(d, a, 0, 3, {1, 1, 10, 1})"), (F32,), lambda d, a, *_: rows(a, 3, 80, 8)
    ),
    Piece("copy_gm_to_ubuf((half*)d.GetPhyAddr(), g.GetPhyAddr(), 0, 3, 2, 1, 4)", (F16,), bursts),
    Piece(
        "set_mov_pad_val(4); copy_gm_to_ubuf_align_b32((void*)d.GetPhyAddr(), g.GetPhyAddr(), 0, 2, 20, 3, 0, 8, 0)",
        (I32,),
        padded(3, 0, 4),
    ),
    Piece("DataCopy(d, g, 20)", (F16,), lambda d, a, *_: a[:16], ("misaligned", "copies only the 32 B")),
    Piece(
        "DataCopy(d, g, DataCopyParams(2, 1, 65536, 0))",
        (F16,),
        lambda d, a, *_: a[:32],
        ("illegal-operand", "srcStride"),
    ),
    Piece("DataCopy(d, a, {1, 1, 0, 0})", (F32, F16), finding=("illegal-operand", "cannot convert half to float")),
    Piece("DataCopyPad(d, g, {1, 4, 0, 0, 0}, {true, 0, 9, 0})", (F32,), finding=("illegal-operand", "or 8 of float")),
    Piece(
        f"{SLICES}; tight[1].endIndex = 0; DataCopy(d, g, tight, loose, 2)",
        (F32,),
        finding=("illegal-operand", "agree"),
    ),
]


def offsets(unit, limit):
    return lambda d, a, b, c: put(b, np.s_[:], np.random.default_rng(1).integers(0, limit, b.size) * unit)


def small_terms(d, a, b, c):
    """Whole numbers, so that the order of a sum does not matter."""
    a[:] = np.rint(a)
    a[1024:1040] = np.arange(16) % 5
    offsets(32, 64)(d, a, b, c)


def interpolated(per_block):
    def expect(d, a, b, c):
        weights = a[1024:1040].reshape(1, 2, 8, 1) if per_block else a[1024:1028].reshape(2, 2, 1, 1)
        return 0 + (a.reshape(-1, 16)[b[: 16 * len(weights)] // 32].reshape(-1, 2, 8, 16) * weights).sum(1)

    return expect


def listed(kind, address):
    """Lists that transpose a 16 x 32 matrix of halves."""
    fill = f"to[i] = d[16 * i]{address}, from[i] = a[32 * i]{address}"
    return f"{kind} to[16], from[16]; for (int i = 0; i < 16; i++) {fill}; "


def turned(d, a, *_):
    return a[:512].reshape(16, 32).T


INTERPOLATE = "BilinearInterpolation(d, a, b, a[1024], 128, 2, {}, 1, 128, {}, c.ReinterpretCast<uint8_t>())".format
TRANSPOSE = "Transpose(d, a, b.ReinterpretCast<uint8_t>(), {{2, 3, 4, 8, TransposeType::TRANSPOSE_{}}})".format
REARRANGING = [
    Piece("CreateVecIndex(d, -5, 300)", (I32,), lambda *_: np.arange(-5, 295)),
    Piece("CreateVecIndex(d, half(2), 128, 2, 1, 8)", (F16,), lambda *_: np.arange(2, 258)),
    Piece("Brcb(d, a, 3, {1, 8})", (F32,), lambda d, a, *_: np.repeat(a[:24], 8)),
    Piece("Brcb(d, a, 2, {2, 1})", (F16,), lambda d, a, *_: np.repeat(a[:16].reshape(2, 8).T, 16)),
    Piece("Gather(d, a, b, 6, 300)", (F16, F16, U32), lambda d, a, b, c: a[3 + b[:300] // 2], prepare=offsets(2, 900)),
    Piece(
        "Gather(d, a, b, 0, 64, 2, 9)",
        (F32, F32, U32),
        lambda d, a, b, c: put(d, lanes(F32, 64, 2, rep=9).ravel(), a[b[:128] // 4]),
        prepare=offsets(4, 900),
    ),
    Piece(
        "Gatherb(d, a, b, 2, {1, 8})",
        (U32,),
        lambda d, a, b, c: a.reshape(-1, 8)[b[:16] // 32],
        prepare=offsets(32, 99),
    ),
    Piece(INTERPOLATE("false", 2), (F16, F16, U32), interpolated(False), prepare=small_terms),
    Piece(INTERPOLATE("true", 1), (F16, F16, U32), interpolated(True), prepare=small_terms),
    Piece("Transpose(d, a)", (F16,), lambda d, a, *_: a[:256].reshape(16, 16).T),
    Piece(TRANSPOSE("NCHW2NHWC"), (F32,), lambda d, a, *_: a[:192].reshape(2, 3, 32).swapaxes(1, 2)),
    Piece(TRANSPOSE("NHWC2NCHW"), (I8,), lambda d, a, *_: a[:192].reshape(2, 32, 3).swapaxes(1, 2)),
    Piece(listed("LocalTensor<half>", "") + "TransDataTo5HD(to, from, {false, false, 2, 16, 1})", (F16,), turned),
    Piece(
        listed("uint64_t", ".GetPhyAddr()") + "TransDataTo5HD<half>(to, from, {false, false, 2, 16, 1})", (F16,), turned
    ),
    Piece(
        listed("uint64_t", ".GetPhyAddr()") + "auto lists = b.ReinterpretCast<uint64_t>(); "
        "for (int i = 0; i < 16; i++) lists.SetValue(i, to[i]), lists.SetValue(16 + i, from[i]); "
        "TransDataTo5HD<half>(lists, lists[16], {false, false, 2, 16, 1})",
        (F16,),
        turned,
    ),
    Piece(
        listed("uint64_t", ".GetPhyAddr()") + "set_va_reg_sb(VA0, to); set_va_reg_sb(VA1, to + 8); "
        "set_va_reg_sb(VA2, from); set_va_reg_sb(VA3, from + 8); scatter_vnchwconv_b16(VA0, VA2, 2, 16, 1)",
        (F16,),
        turned,
    ),
    Piece("Transpose(d, a)", (F32,), finding=("illegal-operand", "as float,")),
]

PIECES = COPIES + REARRANGING


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return Bench(tmp_path_factory.mktemp("movement"), PIECES)


@pytest.mark.parametrize(**cases(PIECES))
def test_call(bench, piece):
    bench.check(piece)
