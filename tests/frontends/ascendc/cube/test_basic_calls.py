"""The cube's loads, Mmad and Fixpipe, against NumPy."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from tests.frontends.ascendc.cube.batch import BF16, F16, F32, I8, I32, U8, U64, Batch, Case, cpp, nibbles, to_nz
from tests.frontends.ascendc.cube.batch import whole_numbers as numbers

rng = np.random.default_rng(3)
M, K, N = 32, 64, 48


def exact(a, b):
    return a.astype(np.float64) @ b.astype(np.float64)


def buffers(dtype, kind=None):
    kind, total = kind or cpp(dtype), "int32_t" if dtype is I8 else "float"
    return f"""using T = {kind};
        auto a1 = local<T>(TPosition::A1, 8192), b1 = local<T>(TPosition::B1, 8192, 32768);
        auto a2 = local<T>(TPosition::A2, 8192), b2 = local<T>(TPosition::B2, 8192);
        auto c1 = local<{total}>(TPosition::CO1, 8192);
        """


def loaded(a, b):
    """Code that takes operands that are already in L0's order there, and those operands."""
    c0 = 32 // a.itemsize
    given = {"a": to_nz(a).reshape(-1, len(a) // 16, 16, c0).transpose(1, 0, 2, 3), "b": to_nz(b.T)}
    code = f"""LoadData(a2, a.ReinterpretCast<T>(), {{0, {a.nbytes // 512}, 1, 0, 0, false, 0}});
        LoadData(b2, b.ReinterpretCast<T>(), {{0, {b.nbytes // 512}, 1, 0, 0, false, 0}}); settle();
        """
    return code, given


def product_case(dtype, rest, expect, more=None, **options):
    """After an Mmad of M × K × N into c1."""
    a, b = numbers(rng, dtype, M, K), numbers(rng, dtype, K, N)
    code, given = loaded(a, b)
    code = buffers(dtype) + code + f"Mmad(c1, a2, b2, {{{M}, {N}, {K}, 0, false, true}}); settle();\n" + rest
    return Case(code, given | (more or {}), expect(exact(a, b)), **options)


def word(scale, zero_point=0):
    return np.asarray(scale, F32).view(np.uint32).astype(U64) | (np.asarray(zero_point) & 0x1FF).astype(U64) << 37


def quantised(values, scale, zero_point, dtype):
    steps = np.clip(np.rint(values * scale), -256, 255) + zero_point
    return np.clip(steps, np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)


def fixpipe(pitch=N, rest="false", config="CFG_ROW_MAJOR", words=""):
    types = "decltype(c)::PrimType, decltype(c1)::PrimType"
    return f"Fixpipe<{types}, {config}>(c, c1, {words}FixpipeParamsV220({N}, {M}, {M}, {pitch}, {rest}));"


def through_l1(dtype):
    """Rows to NZ, A by the 3D load, and B by transposing squares."""
    m, k, n, c0 = 30, 64, 64, 32 // np.dtype(dtype).itemsize
    a, b, side = numbers(rng, dtype, m, k), numbers(rng, dtype, k, n), max(c0, 16)
    if dtype is F32:
        load_b = (
            f"LoadData(b2, b1, LoadData3DParamsV2<T>(pads, 1, {k}, {n}, {n}, {k}, 0, 0, 1, 1, 1, 1, 1, 1, 1, 0, 0));"
        )
    else:
        load_b = f"""for (int i = 0; i < {k // side}; ++i) LoadDataWithTranspose(b2[i * {side * n}], b1,
            {{uint16_t(i), {n // side}, {k // side}, {side // 16 - 1}, 0}});"""
    code = f"""const uint8_t pads[4] = {{}};
        DataCopy(a1, a, Nd2NzParams(1, {m}, {k}, 0, {k}, 32, 1, 0));
        DataCopy(b1, b, Nd2NzParams(1, {k}, {n}, 0, {n}, {k}, 1, 0)); settle();
        LoadData(a2, a1, LoadData3DParamsV2<T>(pads, 1, 32, {k}, {k}, 32, 0, 0, 1, 1, 1, 1, 1, 1, 0, 0, T(0)));
        {load_b} settle();
        Mmad(c1, a2, b2, {{{m}, {n}, {k}, 0, false, true}}); settle();
        Fixpipe(c, c1, FixpipeParamsV220({n}, {m}, 32, {n}, false));"""
    return Case(buffers(dtype) + code, {"a": a, "b": b}, exact(a, b).astype(I32 if dtype is I8 else F32))


def convolution(load):
    image, weights = numbers(rng, F16, 2, 6, 8, 16), numbers(rng, F16, 2 * 9 * 16, 16)
    windows = sliding_window_view(np.pad(image, [(0, 0), (1, 1), (1, 1), (0, 0)], constant_values=2), (3, 3), (1, 2))
    unrolled = windows[:, ::2].transpose(1, 2, 0, 4, 5, 3).reshape(24, -1)
    code = f"""const uint8_t pads[4] = {{1, 1, 1, 1}};
        a2 = local<T>(TPosition::A2, 32 * 288);
        DataCopy(a1, image, {image.size}); LoadData(b2, weights, {{0, 18, 1, 0, 0, false, 0}}); settle();
        {load} settle();
        Mmad(c1, a2, b2, {{24, 16, 288, 0, false, true}}); settle();
        Fixpipe(c, c1, FixpipeParamsV220(16, 24, 32, 16, false));"""
    return Case(
        buffers(F16) + code, {"image": image, "weights": to_nz(weights.T)}, exact(unrolled, weights).astype(F32)
    )


def four_bits():
    a, b = rng.integers(-8, 8, (16, 128)), rng.integers(-8, 8, (128, 16))
    code, given = loaded(nibbles(a), nibbles(b.T).T)
    code += "Mmad(c1, a2, b2, {16, 16, 128, 0, false, true}); settle(); Fixpipe(c, c1, {16, 16, 16, 16, false});"
    return Case(buffers(I8, "int4b_t") + code, given, exact(a, b).astype(I32))


def one_row():
    a, b = numbers(rng, F16, 1, 256), numbers(rng, F16, 256, 16)
    code = """LoadData(a2, a, {0, 1, 1, 0, 0, false, 0}); LoadData(b2, b, {0, 16, 1, 0, 0, false, 0}); settle();
        Mmad(c1, a2, b2, {1, 16, 256, 0, false, true}); settle(); Fixpipe(c, c1, {16, 1, 16, 16, false});"""
    return Case(buffers(F16) + code, {"a": a, "b": to_nz(b.T)}, exact(a, b).astype(F32))


def constants(dtype, value, settings, expected):
    code = f"""{settings} Fill(a2, {{1, 2, 0, T({value})}}); InitConstValue(b1, {{2, 16, 0, T(1)}}); settle();
        LoadData(b2, b1, {{0, 2, 1, 0, 0, false, 0}}); settle();
        Mmad(c1, a2, b2, {{16, 16, 16, 0, false, true}}); settle(); Fixpipe(c, c1, {{16, 16, 16, 16, false}});"""
    return Case(buffers(dtype) + code, {}, np.full((16, 16), 16 * expected, F32))


BIAS, SCALES, ZERO_POINTS = numbers(rng, F16, 64), rng.integers(1, 9, N) / 4, rng.integers(-20, 20, N)
WORDS = {"words": word(SCALES, ZERO_POINTS)}
LOAD_WORDS = f"auto w1 = local<uint64_t>(TPosition::C1, {N}, 65536); DataCopy(w1, words, {N}); settle();\n"
AGAIN = f"{{{M}, {N}, {K}, 0, false, false}}"
CASES = {f"through L1, {np.dtype(dtype).name}": through_l1(dtype) for dtype in (F16, BF16, F32, I8)} | {
    "4 bits": four_bits(),
    "one row": one_row(),
    "fills": constants(F16, 1.5, "", 1.5),
    "hf32": constants(F32, 1 + 2**-12, "SetHF32Mode(HF32Mode::ENABLE);", 1),
    "hf32, ties away": constants(F32, 1 + 2**-12, "SetHF32Mode(true); SetHF32TransMode(true);", 1 + 2**-11),
    "convolution": convolution("LoadData(a2, a1, {pads, 6, 8, 32, 288, 32, 0, 0, 1, 2, 3, 3, 1, 1, 0, 0, T(2)});"),
    "convolution by registers": convolution(
        """SetFmatrix(6, 8, pads, FmatrixMode::FMATRIX_LEFT); SetLoadDataPaddingValue(T(2));
        SetLoadDataRepeat(LoadDataRepeatParam(1, 2, 0));
        LoadData(a2, a1, LoadData3DParamsV2Pro(32, 0, 0, 0, 0, 0, 16 << 16 | 288, 0x10103030201));"""
    ),
    "accumulating": product_case(F16, f"Mmad(c1, a2, b2, {AGAIN}); settle();" + fixpipe(), lambda c: F32(2 * c)),
    "bias": product_case(
        F16,
        f"""auto table = local<float>(TPosition::C2, 64); DataCopy(a1, bias, 64); settle();
        DataCopy(table, a1, {{1, 2, 0, 0}}); settle(); Mmad(c1, a2, b2, table, {AGAIN}); settle();"""
        + fixpipe(),
        lambda c: F32(c + BIAS[:N]),
        {"bias": BIAS},
    ),
    "unit flag": product_case(
        F16,
        f"Mmad(c1, a2, b2, {{{M}, {N}, {K}, 3, false, false}});" + fixpipe(rest="false, NoQuant, 0, 1, 0, 0, 3"),
        lambda c: F32(2 * c),
    ),
    "relu to half": product_case(F16, fixpipe(rest="true, F322F16"), lambda c: F16(np.maximum(c, 0))),
    "to bfloat16": product_case(F16, fixpipe(rest="false, F322BF16"), lambda c: c.astype(F32).astype(BF16)),
    "to NZ": product_case(F16, fixpipe(2 * M, config="CFG_NZ"), lambda c: to_nz(F32(c), 16)),
    "to split NZ": product_case(
        F16,
        f"DataCopy(c, c1, DataCopyCO12DstParams({N}, {M}, {M}, {M}, NoQuant, 0, true, false));",
        lambda c: to_nz(F32(c), 8),
    ),
    "by bursts": product_case(
        F16,
        f"FixpipeParams<float> p(3, {2 * M}, 0, 0); p.quantParams = {{F322F16}}; Fixpipe(c, c1, p);",
        lambda c: to_nz(F16(c)),
    ),
    "by bursts, to rows": product_case(
        F16,
        "FixpipeParams<float> p(3, 40, 0, 35); p.nz2ndParams = {true, 1, 0, 0, 35}; Fixpipe(c, c1, p);",
        lambda c: F32(c[:20, :35]),
    ),
    "two matrices": product_case(
        F16,
        f"""SetFixpipeNz2ndFlag(2, 2, {M * 16});
        DataCopy(c, c1, DataCopyCO12DstParams(16, {M}, 16, {M}, NoQuant, 0, false, true));""",
        lambda c: to_nz(F32(c), 16)[:2],
    ),
    "atomic add": product_case(
        F16, fixpipe() + "settle(); SetAtomicAdd<float>();" + fixpipe() + "SetAtomicNone();", lambda c: F32(2 * c)
    ),
    "dequantising drops low bits of the scale": product_case(
        I8, fixpipe(rest=f"false, DEQF16, {word(0.75 + 2**-13)}"), lambda c: F16(0.75 * c)
    ),
    "relu comes before the scale": product_case(
        I8, fixpipe(rest=f"true, DEQF16, {word(-2)}"), lambda c: F16(-2 * np.maximum(c, 0))
    ),
    "to uint8": product_case(
        F16, fixpipe(rest=f"false, QF322B8_PRE, {word(2.5, 100)}"), lambda c: quantised(c, 2.5, 100, U8)
    ),
    "by column": product_case(
        I8,
        LOAD_WORDS + fixpipe(rest="false, VREQ8", words="w1, "),
        lambda c: quantised(c, SCALES, ZERO_POINTS, I8),
        WORDS,
    ),
    "by column from the fixpipe buffer, to merged NZ": product_case(
        I8,
        LOAD_WORDS
        + f"""auto held = local<uint64_t>(TPosition::C2PIPE2GM, {N}); DataCopy(held, w1, {{1, 3, 0, 0}}); settle();
        SetFixPipeConfig(held); DataCopy(c, c1, DataCopyCO12DstParams({N}, {M}, {M}, {M}, VREQ8, 0, false, false));""",
        lambda c: np.concatenate(np.hsplit(quantised(c, SCALES, ZERO_POINTS, I8), [32]), axis=None),
        WORDS,
    ),
    "no mode": product_case(F16, fixpipe(), F16, finding=("illegal-operand", "quantPre = F322F16")),
    "no scales": product_case(
        I8, fixpipe(rest="false, VDEQF16"), F16, finding=("illegal-operand", "no tensor of scales")
    ),
    "mixed types": product_case(
        F16,
        f"Mmad(c1, a2, b2.ReinterpretCast<bfloat16_t>(), {AGAIN});",
        F32,
        finding=("illegal-operand", "half × bfloat16_t"),
    ),
    "transposing bytes": product_case(
        I8, "LoadData(b2, b1, {0, 1, 1, 0, 0, true, 0});", I32, finding=("illegal-operand", "LoadDataWithTranspose")
    ),
    "a result with no memory": product_case(
        F16,
        f"LocalTensor<float> unset; Mmad(unset, a2, b2, {{{M}, {N}, {K}, 0, false, true}}); settle();"
        + fixpipe().replace("c, c1,", "c, unset,"),
        F32,
        warning="never given memory",
    ),
    "no flag after Mmad": product_case(
        F16, f"Mmad(c1, a2, b2, {AGAIN});" + fixpipe(), F32, finding=("pipe-race", "FIX")
    ),
}
TABLE = """auto table = local<float>(TPosition::C2, 64); DataCopy(a1, bias, 64); settle();
    DataCopy(table, a1, {1, 2, 0, 0}); settle();"""
FIRST = f"MmadParams p({M}, {N}, {K}, 0, false, true);"
CASES |= {
    "cmatrixInitVal drops the bias": product_case(
        F16, TABLE + FIRST + "Mmad(c1, a2, b2, table, p); settle();" + fixpipe(), F32, {"bias": BIAS}, warning="drops"
    ),
    "isBias starts from the table": product_case(
        F16,
        TABLE + FIRST + "p.isBias = p.cmatrixSource = true; Mmad(c1, a2, b2, p); settle();" + fixpipe(),
        lambda c: F32(c + BIAS[:N]),
        {"bias": BIAS},
    ),
    "a Fixpipe waits for the one before": product_case(
        F16, fixpipe() + fixpipe(rest="true"), lambda c: F32(np.maximum(c, 0))
    ),
    "a Fixpipe leaves its scale and its count of matrices": product_case(
        I8,
        f"""SetFixpipeNz2ndFlag(2, 2, 16); SetFixpipePreQuantFlag({word(4)});
        Fixpipe(c, c1, FixpipeParamsV220(16, 1, {M}, {N}, false, DEQF16, {word(0.5)}, 1, 0, 0, 0, false)); settle();
        DataCopy(c, c1, DataCopyCO12DstParams({N}, {M}, {N}, {M}, DEQF16, 0, false, true));""",
        lambda c: F16(c / 2),
    ),
    "bursts skip whole fractals": product_case(
        F16, "Fixpipe(c, c1, FixpipeParams<float>(3, 32, 1, 0));", lambda c: to_nz(F32(c[:16]), 16)
    ),
    "bursts with scales": product_case(
        I8,
        LOAD_WORDS
        + f"""FixpipeParams<int32_t> p(3, {2 * M}, 0, {N}); p.quantParams = {{VREQ8}};
        p.nz2ndParams = {{true, 1, 0, 0, {N}}}; Fixpipe(c, c1, w1, p);""",
        lambda c: quantised(c, SCALES, ZERO_POINTS, I8),
        WORDS,
    ),
}
# Each loads B again, in a way that the library turns into the plain one.
for name, load, warning in [
    ("no transposing from GM", "LoadData(b2, b, {0, 12, 1, 0, 0, true, 0});", "ifTranspose"),
    ("no descending from GM", "LoadData(b2, b, {0, 12, 1, 0, 0, false, 1});", "addrMode"),
    (
        "no descending from L1",
        "DataCopy(b1, b, 3072); settle(); LoadData(b2, b1, {0, 12, 1, 0, 0, false, 1});",
        "addrMode",
    ),
]:
    again = f"{load} settle(); {FIRST} Mmad(c1, a2, b2, p); settle();"
    CASES[name] = product_case(F16, again + fixpipe(), F32, warning=warning)
TO_NZ, WINDOWS = (
    "Fixpipe<float, float, CFG_NZ>",
    "const uint8_t pads[4] = {}; LoadData3DParamsV2<T> p; p.l1H = p.l1W = 4;",
)
WINDOWS += "p.channelSize = p.kExtension = p.mExtension = 16;"
for code, words in {
    f"{TO_NZ}(c, c1, FixpipeParamsV220(10, 16, 16, 32, false));": "multiple of 16",
    f"{TO_NZ}(a1.ReinterpretCast<float>(), c1, FixpipeParamsV220(16, 16, 16, 32, false));": "narrower",
    f"{TO_NZ}(local<float>(VECIN, 256), c1, FixpipeParamsV220(16, 16, 16, 32, false));": "from L0C to UB",
    "Fixpipe(a1, c1, FixpipeParamsV220(16, 16, 16, 16, false, F322F16));": "only in NZ",
    "Fixpipe(c, c1, FixpipeParamsV220(16, 16, 16, 16, false, NoQuant, 0, 1, 0, 0, 0, true));": "split channels",
    "Fixpipe(c, c1, FixpipeParamsV220(16, 16, 16, 0, false));": "dstStride",
    "Fixpipe(c, c1, a1.ReinterpretCast<uint64_t>(), FixpipeParamsV220(16, 16, 16, 16, false));": "does nothing",
    "Mmad(c1, a2, b2, {16, 16, 16, 1, false, true});": "unitFlag",
    "Mmad(c1, a2, b2, a1.ReinterpretCast<float>(), {16, 16, 16, 0, false, false});": "not in L1",
    "Mmad(c1.ReinterpretCast<int32_t>(), a2.ReinterpretCast<int4b_t>(), b2.ReinterpretCast<int4b_t>(),"
    "{16, 16, 63, 0, false, true});": "even k",
    "LoadDataWithTranspose(a2.ReinterpretCast<int4b_t>(), a1.ReinterpretCast<int4b_t>(), {0, 1, 1, 0, 0});": "to L0A",
    "LoadData(b1, a1, {0, 1, 1, 0, 0, false, 0});": "from L1 to L1",
    "Fill(a1.ReinterpretCast<int8_t>(), InitConstValueParams<int8_t>(1, 0));": "16 or 32 bits",
    "LoadData(a2, a1, LoadData3DParamsV1<T>());": "does nothing on this chip",
    WINDOWS + "p.filterW = 0; LoadData(a2, a1, p);": "a size of 0",
    WINDOWS + "p.fMatrixCtrl = true; LoadData(b2, a1, p);": "FMATRIX_RIGHT",
}.items():
    CASES[f"refused: {words}"] = product_case(F16, code, F32, finding=("illegal-operand", words))


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    return Batch(tmp_path_factory.mktemp("cube"), CASES)


@pytest.mark.parametrize("name", CASES)
def test_call(batch, name):
    batch.check(name)
