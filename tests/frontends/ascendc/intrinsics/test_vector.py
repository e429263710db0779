"""The vector and scalar units' intrinsics, in their long and packed forms, against NumPy."""

from dataclasses import replace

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
    bits_of,
    cases,
    lanes,
    packed,
    put,
)

# D, A, B and C are the tensors' addresses as the chip has them, which are offsets from zero.
POINTERS = (
    "".join(
        f"auto {name.upper()} = (typename decltype({name})::PrimType*)(uint64_t({slot}) * SLOT); "
        for slot, name in enumerate("dabc")
    )
    + "auto G = g.GetPhyAddr(); set_mask_norm(); set_vector_mask(-1, -1); "
)


def word(**fields):
    """Each name is `at` and a bit's number."""
    return f"{sum(value << int(name[2:]) for name, value in fields.items())}ull"


def strided_difference(d, a, b, c):
    d[lanes(F32, 64, 2, 2, 16)] = a[lanes(F32, 64, 2, 1, 9)] - b[lanes(F32, 64, 2, 3, 1)]


def strided_abs(d, a, b, c):
    d[lanes(F32, 64, 2, 2, 17)] = abs(a[lanes(F32, 64, 2, 3, 5)])


def sorted_records(scores, indices):
    order = np.argsort(-scores, kind="stable")
    return np.stack([scores[order], indices[order].view(F32)], 1)


def sort_both(d, a, b, c):
    for records in (a, b):
        records[:16] = sorted_records(records[:8].copy(), np.arange(8, dtype=U32)).ravel()


def merged(d, a, b, c):
    records = np.r_[a[:16], b[:10]].reshape(-1, 2)
    return records[np.argsort(-records[:, 0], kind="stable")]


def half_blocks(first):
    def expect(d, a, b, c):
        d[:256].reshape(8, 32)[:, first : first + 16] = (np.rint(a[:128] * 0.5) + 3).reshape(8, 16)

    return expect


def fill_table(d, a, b, c):
    b[:16] = QUANTISER


QUANTISER = int(F32(0.5).view(U32)) | 3 << 37 | 1 << 46
DENSE_2, DENSE_3 = "1, 1, 1, 8, 8", "1, 1, 1, 1, 8, 8, 8"

ARITHMETIC = [
    Piece("vsub(D, A, B, 2, 2, 1, 3, 16, 9, 1)", (F32,), strided_difference),
    Piece(f"vsub(D, A, B, {word(at56=2, at0=2, at8=1, at16=3, at24=16, at32=9, at40=1)})", (F32,), strided_difference),
    Piece("vabs(D, A, 2, 2, 3, 17, 5)", (F32,), strided_abs),
    Piece(f"vabs(D, A, {word(at56=2, at0=2, at16=3, at32=17, at40=5)})", (F32,), strided_abs),
    Piece("vabs(D, A, 2, 1, 1, 8, 4096)", (F32,), finding=("illegal-operand", "12 bits")),
    Piece(f"vmins(D, A, 0.5f, {DENSE_2}, false, false)", (F32,), lambda d, a, *_: np.minimum(a[:64], 0.5)),
    Piece("vadd(D, A, B, 2, 1, 1, 1, 8, 8, 256)", (F32,), finding=("illegal-operand", "src1RepeatStride")),
    Piece(
        "set_mask_count(); set_vector_mask(0, 200); vmul(D, A, B, 0, 1, 1, 1, 8, 8, 8); set_mask_norm()",
        (I32,),
        lambda d, a, b, c: (a * b)[:200],
    ),
    Piece(
        "set_ctrl(sbitset1(get_ctrl(), 56)); set_vector_mask(0, 70); vector_dup(D, 7, 1, 1, 1, 8, 0); "
        "set_ctrl(sbitset0(get_ctrl(), 56))",
        (I32,),
        lambda *_: [7] * 70,
    ),
    Piece(f"vand(D, A, B, {DENSE_3})", (U16,), lambda d, a, b, c: (a & b)[:128]),
    Piece(f"vmla(D, A, B, {DENSE_3})", (F32, F16), lambda d, a, b, c: d[:64] + a[:64].astype(F32) * b[:64], rtol=1e-6),
    Piece(f"vshl(D, A, 3u, {DENSE_2})", (I16,), lambda d, a, *_: a[:128] << 3),
    Piece(f"vshr(D, A, 1, {DENSE_2}, true)", (I32,), lambda d, a, *_: (a[:64] + 1) >> 1),
    Piece(f"vaddreluconv_f322f16(D, A, B, {DENSE_3}, false)", (F16, F32), lambda d, a, b, c: np.maximum(a + b, 0)[:64]),
    Piece(f"vsubreluconv_s162s8(D, A, B, {DENSE_3}, false)", (I8, I16), lambda d, a, b, c: (a - b)[:128].clip(0, 127)),
    Piece(f"vcopy(D, A, {DENSE_2})", (U32,), lambda d, a, *_: a[:64]),
    Piece(f"vexp(D, A, {DENSE_2})", (I32,), finding=("illegal-operand", "int32_t")),
]
CONVERSIONS = [
    *(
        Piece(f"vconv_f322s32{letter}(D, A, {DENSE_2})", (I32, F32), lambda d, a, *_, how=how: how(a[:64]))
        for letter, how in zip("rfcz", (np.rint, np.floor, np.ceil, np.trunc), strict=True)
    ),
    Piece(f"vconv_f322s16a(D, A, {DENSE_2})", (I16, F32), lambda *_: [3] * 64, prepare=lambda d, a, *_: a.fill(2.5)),
    Piece(f"vconv_bf162f32(D, A, {DENSE_2})", (F32, BF16), lambda d, a, *_: a[:64].astype(F32)),
    Piece(f"vconv_s322s64(D, A, {DENSE_2})", (I64, I32), lambda d, a, *_: a[:32]),
    Piece(
        f"vconv_f162s4r((void*)C, A, {DENSE_2}); settle(); vconv_s42f16(D, (void*)C, {DENSE_2})",
        (F16,),
        lambda d, a, *_: np.rint(a[:128]).clip(-8, 7) + F16(0),
    ),
    Piece(f"set_deqscale(half(0.25)); vconv_deq(D, A, {DENSE_2})", (F16, I32), lambda d, a, *_: a[:64] / 4),
    Piece(f"set_deqscale({QUANTISER}ull); vconv_deqs162b8l(D, A, {DENSE_2})", (I8, I16), half_blocks(0)),
    Piece(
        f"set_deqscale(uint64_t(B) >> 5); vconv_vdeqs162b8h(D, A, {DENSE_2})",
        (I8, I16, I64),
        half_blocks(16),
        prepare=fill_table,
    ),
]
CHOICES = [
    Piece(f"vcmpv_ne(D, A, A, {DENSE_3})", (U8, F32), lambda *_: [0] * 8),
    Piece(
        f"vcmpvs_le(D, A, 1.0f, {word(at56=2, at0=1, at16=1, at32=8, at40=8)})",
        (U8, F32),
        lambda d, a, *_: packed(a[:128] <= 1),
    ),
    Piece(f"vcmp_lt(A, B, {DENSE_3}); settle(); get_cmpmask(D)", (U8, F16), lambda d, a, b, c: packed((a < b)[:128])),
    Piece(
        f"set_cmpmask(C); settle(); vsel(D, A, (uint8_t*)B, {DENSE_3}, SELMODE::VSEL_TENSOR_SCALAR_MODE)",
        (F32,),
        lambda d, a, b, c: np.where(bits_of(b)[:64], a[:64], c[0]),
    ),
    Piece(
        "vector_dup((uint32_t*)D, 3 * SLOT, 1, 1, 1, 8, 0); settle(); set_cmpmask(D); settle(); "
        "vsel(D, A, B, 2, 1, 1, 1, 8, 8, 8, 2)",
        (F32,),
        lambda d, a, b, c: np.where(bits_of(c)[:128], a[:128], b[:128]),
    ),
    Piece(
        f"vreducev2(D, A, A, {word(at0=2, at8=1, at16=1, at24=8)}); settle(); d.SetValue(64, get_rsvd_cnt())",
        (U32,),
        lambda d, a, *_: [*a[:128:2], 64],
    ),
    Piece("vreduce(D, A, B, 1, 1, 1, 0, 8, 8, 0)", (U32,), lambda d, a, b, c: a[:64][bits_of(b)[:64]]),
]
REDUCTIONS = [
    Piece("vcmax(D, A, 3, 1, 1, 8, ONLY_VALUE)", (F32,), lambda d, a, *_: a[:192].reshape(3, 64).max(1)),
    Piece(
        f"vcgmin(D, A, {word(at56=2, at0=1, at16=1, at32=8)})", (F32,), lambda d, a, *_: a[:128].reshape(16, 8).min(1)
    ),
    Piece("vcpadd(D, A, 1, 1, 1, 8)", (F32,), lambda d, a, *_: a[:64:2] + a[1:64:2]),
    Piece(
        "vcadd(D, A, 2, 1, 1, 8, true); settle(); d.ReinterpretCast<uint32_t>().SetValue(1, get_acc_val())",
        (F32,),
        lambda d, a, *_: put(d, 1, a[:128].sum()),
        rtol=1e-5,
    ),
]
MOVES = [
    Piece("vbrcb(D, A, 1, 8, 2)", (U32,), lambda d, a, *_: a[:16].repeat(8)),
    Piece("vbrcb(D, D, 1, 8, 1)", (U32,), lambda d, *_: d[:8].repeat(8)),
    Piece("vtranspose(D, A)", (U16,), lambda d, a, *_: a[:256].reshape(16, 16).T),
    Piece(
        "vgatherb(D, B, SLOT, 8, 1, 1)",
        (U32,),
        lambda d, a, *_: a[:64].reshape(8, 8)[::-1],
        prepare=lambda d, a, b, c: put(b, range(8), range(224, -1, -32)),
    ),
    Piece(
        f"vgather(D, B, {word(at0=4096, at32=8, at56=1)})",
        (U32,),
        lambda d, a, *_: a[:192:3],
        prepare=lambda d, a, b, c: put(b, range(64), range(0, 768, 12)),
    ),
    Piece(
        "vld_va_reg(VA0, B, L128); vld_va_reg(VA1, B, H128); vld_va_reg(VA2, B + 16, L128); "
        "vld_va_reg(VA3, B + 16, H128); scatter_vnchwconv_b16(VA0, VA2, 1, 0, 0)",
        (U16,),
        lambda d, a, *_: a[:256].reshape(16, 16).T,
        prepare=lambda d, a, b, c: put(b, range(32), np.r_[:16, 128:144]),
    ),
    Piece("vbitsort(D, A, B, 1)", (F32, F32, U32), lambda d, a, b, c: sorted_records(a[:32], b[:32])),
    Piece(
        "vbitsort(D, A, B, 1)",
        (F32, F32, U32),
        lambda d, a, b, c: np.r_[sorted_records(a[1:32], b[1:32]), sorted_records(a[:1], b[:1])],
        prepare=lambda d, a, *_: put(a.view(U32), 0, 0xFFC00000),
    ),
    Piece("float* lists[4] = {A, B}; vmrgsort4(D, lists, 1, 8, 5, 0, 0, false, 3)", (F32,), merged, prepare=sort_both),
    Piece(
        f"vmrgsort4(D, (float*){word(at0=512, at16=1024)}, {word(at0=8, at16=5)}, {word(at0=1, at8=3)})",
        (F32,),
        merged,
        prepare=sort_both,
    ),
    Piece(f"copy_gm_to_ubuf(D, G, {word(at4=2, at16=1, at32=3)})", (I32,), lambda d, a, *_: np.r_[a[:8], a[32:40]]),
    Piece("copy_ubuf_to_ubuf(D, A, 0, 2, 1, 0, 1)", (I32,), lambda d, a, *_: put(d, np.r_[:8, 16:24], a[:16])),
    Piece(
        f"set_mov_pad_val(9); copy_gm_to_ubuf_align_b32(D, G, {word(at4=1, at16=20, at48=1, at54=2)}, 0)",
        (I32,),
        lambda d, a, *_: [9, *a[:5], 9, 9],
    ),
]
SCALARS = [
    Piece(
        "int64_t got[] = {bcnt0(7), bcnt1(7), sff0(7), sff1(8), sff1(0), clz(1), sflbits(-4), conv_f322s32a(2.5f), "
        "conv_f322s32r(2.5f), conv_f322s32f(-0.5f), conv_f322s32c(0.1f), conv_f322f16o(1.0001f).bits, "
        "int64_t(get_imm(1, 2))}; for (int i = 0; i < 13; ++i) d.SetValue(i, got[i])",
        (I64,),
        lambda *_: [61, 3, 3, 3, -1, 63, 61, 3, 2, -1, 1, 0x3C01, 0x20001],
    ),
    Piece(
        r'uint64_t bits = 5, then, now; asm volatile("MOVEMASK MASK[0],  %0\n" ::"l"(bits)); '
        r'asm volatile("MOV %0, SYS_CNT\n" : "+l"(then)); settle(); __asm__("MOV %0, SYS_CNT" : "=l"(now)); '
        'if (!bits) asm("OTHER %0" : "+l"(now)); vector_dup(D, now - then, 1, 1, 1, 8, 8)',
        (I32,),
        lambda d, *_: put(d, [0, 2], 1),
    ),
    Piece("d.SetValue(0, ld_dev(G, 8))", (U32,), lambda d, a, *_: a[2:3]),
    Piece(
        "((__ubuf__ float*)0)[1] = *reinterpret_cast<__ubuf__ float*>(SLOT + 8)", (F32,), lambda d, a, *_: [d[0], a[2]]
    ),
    Piece(
        "set_atomic_s32(); set_atomic_max(); const int64_t saved = get_ctrl(); set_atomic_none(); "
        "d.SetValue(0, get_ctrl() >> 6 & 7); set_ctrl(saved); d.SetValue(1, get_ctrl() >> 6 & 31); set_ctrl(0)",
        (I32,),
        lambda *_: [0, 4 | 1 << 3],
    ),
]
PIECES = ARITHMETIC + CONVERSIONS + CHOICES + REDUCTIONS + MOVES + SCALARS
WITH_POINTERS = [replace(piece, code=POINTERS + piece.code) for piece in PIECES]


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return Bench(tmp_path_factory.mktemp("intrinsics"), WITH_POINTERS, auto_sync=False)


@pytest.mark.parametrize(**cases(PIECES))
def test_intrinsic(bench, piece):
    bench.check(WITH_POINTERS[PIECES.index(piece)])
