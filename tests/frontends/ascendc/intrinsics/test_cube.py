"""The cube core's intrinsics, in their long and packed forms, against NumPy."""

import numpy as np
import pytest

import npuviz
from tests.frontends.ascendc.cube.batch import F16, F32, I8, I32, U64, Batch, Case, nibbles, to_nz, whole_numbers
from tests.frontends.ascendc.intrinsics.test_vector import word

RNG = np.random.default_rng(0)
A, B = whole_numbers(RNG, F16, 16, 32), whole_numbers(RNG, F16, 32, 16)
A8, B8 = whole_numbers(RNG, I8, 16, 32), whole_numbers(RNG, I8, 32, 16)
A4, B4 = whole_numbers(RNG, I8, 16, 64), whole_numbers(RNG, I8, 64, 16)
BIAS, IMAGE = whole_numbers(RNG, F16, 32), whole_numbers(RNG, F16, 4, 4, 16)
SCALES = (2.0 ** RNG.integers(-2, 3, 16)).astype(F32)
PRODUCT = A.astype(F32) @ B.astype(F32)
WINDOWS = np.concatenate([IMAGE, np.pad(IMAGE, [(0, 0), (0, 1), (0, 0)], constant_values=2)[:, 1:]], 2).reshape(16, 32)

TO_NZ = "copy_gm_to_cbuf_multi_nd2nz_b16"
B_TO_L0 = f"""{TO_NZ}((half*)4096, b.GetPhyAddr(), 0, 1, 32, 16, 0, 16, 32, 1, 0); settle();
    load_cbuf_to_cb((half*)0, (half*)4096, 0, 2, 1, 0, 0, true, inc); settle();"""
LOADS = f"""{TO_NZ}((half*)0, a.GetPhyAddr(), 0, 1, 16, 32, 0, 32, 16, 1, 0); settle();
    load_cbuf_to_ca((half*)0, (half*)0, 0, 2, 1, 0, 0, false, inc); {B_TO_L0}"""
OPERANDS = "(float*)0, (half*)0, (half*)0"
MAD = f"mad({OPERANDS}, 16, 32, 16, 0, false, false, true); settle();"
INT8_PRODUCT = """load_gm_to_ca((int8_t*)0, a.GetPhyAddr(), 0, 1, 1, 0, 0, inc);
    load_gm_to_cb((int8_t*)0, b.GetPhyAddr(), 0, 1, 1, 0); settle();
    mad((int32_t*)0, (int8_t*)0, (int8_t*)0, 16, 32, 16, 0, false, false, true); settle();"""
WORDS = """copy_gm_to_cbuf((void*)0, s.GetPhyAddr(), 0, 1, 4, 0, 0, PAD_NONE); settle();
    copy_cbuf_to_fbuf((void*)256, (void*)0, 1, 1, 0, 0); settle(); set_fpc(2 << 8);"""


def store(sum_type="float", mode="NoQuant"):
    sizes = "0, 16, 16, 16, 16, 0"
    return f"set_nd_para(1); copy_matrix_cc_to_gm(c.GetPhyAddr(), ({sum_type}*)0, {sizes}, {mode}, 0, false, true);"


def with_bias(mad):
    code = f"""{LOADS} copy_gm_to_cbuf((half*)8192, bias.GetPhyAddr(), 0, 1, 2, 0, 0, PAD_NONE); settle();
        copy_cbuf_to_bt(128, (void*)8192, 1, 1, 1, 0, 0); settle(); {mad}; settle(); {store()}"""
    return Case(code, {"a": A, "b": B, "bias": BIAS}, PRODUCT + BIAS[:16])


def with_windows(load):
    code = f"""copy_gm_to_cbuf((half*)0, a.GetPhyAddr(), 0, 1, 16, 0, 0, PAD_NONE); {B_TO_L0}
        set_fmatrix({word(at0=4, at16=4, at40=1)}); set_padding(half(2));
        img2colv2_cbuf_to_ca((half*)0, (half*)0, {load}); settle(); {MAD} {store()}"""
    return Case(code, {"a": IMAGE, "b": B}, WINDOWS.astype(F32) @ B)


CASES = {
    "long forms": Case(LOADS + MAD + store(), {"a": A, "b": B}, PRODUCT),
    "packed forms": Case(
        f"""{TO_NZ}((half*)0, a.GetPhyAddr(), {word(at4=1, at16=16, at32=32)}, {word(at0=32, at16=16, at32=1)});
        settle(); load_cbuf_to_ca((half*)0, (half*)0, {word(at16=2, at24=1)}, false); {B_TO_L0}
        mad({OPERANDS}, {word(at0=16, at12=32, at24=16, at63=1)}); settle(); set_nd_para(1);
        copy_matrix_cc_to_gm(c.GetPhyAddr(), (float*)0, {word(at4=16, at16=16, at32=16)},
                             {word(at0=16, at34=1, at39=1, at43=1)});""",
        {"a": A, "b": B},
        PRODUCT.clip(0).astype(F16),
    ),
    "accumulates": Case(
        f"{LOADS} {MAD} mad({OPERANDS}, 16, 32, 16, 0, false, false, false); settle(); {store()}",
        {"a": A, "b": B},
        2 * PRODUCT,
    ),
    "bias as an argument": with_bias(f"mad({OPERANDS}, 128, 16, 32, 16, 0, false, true, false)"),
    "bias in the pointer": with_bias("mad((float*)(128ull << 32), (half*)0, (half*)0, 16, 32, 16, 0, 0, true, false)"),
    "windows": with_windows("32, 16, 0, 0, 1, 1, 2, 1, 1, 1, false, false, false, false, 16"),
    "packed windows": with_windows(
        f"{word(at0=32, at16=16)}, {word(at0=1, at6=1, at12=2, at20=1, at28=1, at36=1, at48=16)}"
    ),
    "filled": Case(
        f"create_ca_matrix((half*)0, {word(at0=1, at16=2)}, half(3)); {B_TO_L0} {MAD} {store()}",
        {"b": B},
        np.full((16, 32), 3, F32) @ B,
    ),
    "filled with 16-bit integers": Case(
        f"""create_cbuf_matrix((int16_t*)0, {word(at0=1, at16=2)}, int16_t(-5)); settle();
        copy_cbuf_to_gm(c.GetPhyAddr(), (int16_t*)0, 0, 1, 2, 0, 0);""",
        expected=np.full(32, -5, np.int16),
    ),
    "one scale": Case(
        f"{INT8_PRODUCT} set_quant_pre({F32(0.5).view(I32)}); {store('int32_t', 'DEQF16')}",
        {"a": A8, "b": B8.T},
        (A8.astype(I32) @ B8 / 2).astype(F16),
    ),
    "a scale for each column": Case(
        f"{INT8_PRODUCT} {WORDS} {store('int32_t', 'VDEQF16')}",
        {"a": A8, "b": B8.T, "s": SCALES.view(I32).astype(U64)},
        (A8.astype(I32) @ B8 * SCALES).astype(F16),
    ),
    "shifted": Case(
        f"{INT8_PRODUCT} set_quant_pre(1ull << 32); {store('int32_t', 'SHIFTS322S16')}",
        {"a": A8, "b": B8.T},
        (A8.astype(I32) @ B8 >> 2).astype(np.int16),
    ),
    "a shift for each column": Case(
        f"{INT8_PRODUCT} {WORDS} {store('int32_t', 'VSHIFTS322S16')}",
        {"a": A8, "b": B8.T, "s": np.arange(16, dtype=U64) % 3 << 32},
        (A8.astype(I32) @ B8 >> np.arange(16) % 3 + 1).astype(np.int16),
    ),
    "int4": Case(
        f"""load_gm_to_ca_s4((void*)0, a.GetPhyAddr(), 0, 1, 1, 0, 0, inc);
        load_gm_to_cb_s4((void*)0, b.GetPhyAddr(), 0, 1, 1, 0, 0, inc); settle();
        mad_s4((int32_t*)0, (void*)0, (void*)0, 16, 64, 16, 0, false, false, true); settle(); {store("int32_t")}""",
        {"a": nibbles(A4), "b": nibbles(B4.T)},
        A4.astype(I32) @ B4,
    ),
    "through L1": Case(
        f"""{LOADS} {MAD} copy_matrix_cc_to_cbuf((half*)0, (float*)0, 0, 16, 16, 16, 16, 0, F322F16, 0, 0, 0); settle();
        copy_cbuf_to_gm(c.GetPhyAddr(), (half*)0, 0, 1, 16, 0, 0);""",
        {"a": A, "b": B},
        to_nz(PRODUCT.astype(F16)),
    ),
    "atomic once a type is named": Case(
        f"{LOADS} {MAD} {store()} settle(); set_atomic_f32(); {store()} set_atomic_none();",
        {"a": A, "b": B},
        2 * PRODUCT,
    ),
}


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    return Batch(tmp_path_factory.mktemp("cube-intrinsics"), CASES)


@pytest.mark.parametrize("name", CASES)
def test_intrinsic(batch, name):
    batch.check(name)


def test_one_that_is_not_modelled_refuses_at_its_line(tmp_path):
    source = tmp_path / "kernel.asc"
    source.write_text(
        "void never_called() { set_aipp_spr_0(0); }\n"
        "__global__ __cube__ void kernel(GM_ADDR x) {\n"
        "    mad_sp((int32_t*)0, (int8_t*)0, (int8_t*)0, 16, 64, 16, 0, false, true);\n}\n"
    )
    with pytest.raises(npuviz.LoadError, match="mad_sp, which is for 4:2 sparse") as refusal:
        npuviz.run(source, args=["float16[16]"])
    assert refusal.value.line == 3
