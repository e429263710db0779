"""What the vendor's routines do besides their results: scratch memory, sources, the mask, rounding and cost."""

import numpy as np
import pytest

import npuviz
from tests.frontends.ascendc.library.harness import Case, Outcome, normal

SOFTMAX = "SoftMaxTiling tiling; SoftMaxShapeInfo shape{8, 128, 8, 128};"
MARK = 7


def spoiled(*runs):
    """A marked scratch tensor of 4 KiB, after these runs of bytes were lost."""
    kept = np.ma.masked_array(np.full(4096, MARK, "u1"), False)
    for start, length in runs:
        kept[start : start + length] = 0xFF
    return kept


def scratch_cases():
    x, halves, marked = normal(1024), normal(128, dtype="f2"), np.full(4096, MARK, "u1")
    for code, source, runs in (
        ("Sigmoid(y, x, work, 512);", x, [(0, 2048)]),
        ("Erf(y, x, work, 64);", x, [(0, 256), (1280, 256), (2560, 256)]),
        ("Tan(y, x, work, 64);", x, [(0, 1024)]),
        ("Tanh(y, x, work, 128);", halves, [(0, 512), (2048, 512)]),
        ("Floor(y, x, work, 64);", x, []),
        (
            "uint32_t shape[] = {8, 128}; ReduceSum<float, Pattern::Reduce::RA>(y, x, work, shape, true);",
            x,
            [(0, 2048)],
        ),
    ):
        yield Case(code, code, {"x": source, "y": np.zeros_like(source), "work": marked}, {"work": spoiled(*runs)})
    expected = spoiled((0, 5 * 256))  # five rows fit at a time
    expected[:64] = np.ma.masked  # the rows' statistics
    yield Case(
        "SoftMax's scratch",
        SOFTMAX + "SoftMax(x, x, work, tiling, shape);",
        {"x": x, "work": marked},
        {"work": expected},
    )


def source_cases():
    x, lost = normal(1024), np.full(1024, np.nan, "f4")
    yield Case("a reused source", "Sin<float, true>(y, x, tmp);", {"x": x}, {"x": lost, "y": np.sin(x)})
    yield Case("a kept source", "Sin(y, x, tmp);", {"x": x}, {"x": x, "y": np.sin(x)})
    code = "uint32_t shape[] = {8, 128}; ReduceMax<float, Pattern::Reduce::RA, true>(y, x, tmp, shape, true);"
    yield Case("reused rows", code, {"x": x}, {"x": np.r_[lost[:512], x[512:]], "y": x.reshape(8, 128).max(0)})
    rows, statistics = x.reshape(8, 128), np.zeros((8, 8), "f4")
    code = SOFTMAX + "SoftmaxFlashV2<float, false, false, true>(y, sum, max, x, sum, sum, max, tmp, tiling, shape);"
    given = {"x": rows, "y": rows, "sum": statistics, "max": statistics}
    yield Case("a basic block's source", code, given, {"x": rows - rows.max(1, keepdims=True)})
    scale, code = x[:32], "AscendQuant(y, x, tmp, s, 0, 32, 64); Adds(seen, s.ReinterpretCast<half>(), half(0), 32);"
    yield Case("narrowed scales", code, {"x": x, "s": scale, "y": np.zeros(64, "i1")}, {"seen": scale.astype("f2")})


def mask_cases():
    probe = "Duplicate<float, false>(lanes, 1, MASK_PLACEHOLDER, 1, 1, 8); ResetMask();"
    transpose = "ConfusionTransposeTiling t; GetTransposeTilingInfo(ge::Shape({16, 16}), 0, 4, 7, t);"
    for call, bits in (
        ("SetMaskCount(); Tanh(y, x, tmp, 64);", 2**64 - 1),
        (SOFTMAX + "SoftMax(y, x, tmp, tiling, shape);", 2**64 - 1),
        ("Sum(y, x, tmp, {1, 192, 192});", 3),
        ("Mean(y, x, tmp, {6, 128, 128});", 6),
        (transpose + "Transpose(y, x, TransposeType::TRANSPOSE_ND2ND_ONLY, t);", 5),
    ):
        lanes = np.array([bits >> lane & 1 for lane in range(64)], "f4")
        given = {"x": normal(1024), "y": normal(1024)}
        yield Case(f"mask after {call}", f"SetVectorMask<float>(0, 5); {call} {probe}", given, {"lanes": lanes})


def exactly(name, code, x, y):
    """Compared as integers, which have no tolerance."""
    bits = y.view(f"u{y.itemsize}")
    code = f"auto y = bits.ReinterpretCast<{'half' if y.itemsize == 2 else 'float'}>(); {code}"
    return Case(name, code, {"x": x}, {"bits": bits})


def rounding_cases():
    def exp(values):
        return np.exp(values.astype("f8")).astype("f4").astype(values.dtype)

    x, small = normal(256, dtype="f2"), normal(64) / 1000
    yield exactly("Sigmoid in half", "Sigmoid(y, x);", x, 1 / (1 + exp(-x)))
    yield exactly("Silu in half", "Silu(y, x, 256);", x, x / (1 + exp(-x)))
    yield exactly("Tanh cancels", "Tanh(y, x);", small, (exp(2 * small) - 1) / (exp(2 * small) + 1))
    wide = x.astype("f4")
    precise = (wide / (1 + exp(wide * np.float32(-1.702)))).astype("f2")
    yield exactly("highPrecision", "FasterGelu<half, true>(y, x, 256);", x, precise)
    ones = np.r_[2048, 1, 0, 1, np.zeros(12)].astype("f2")  # each 1 is lost on its own, but not both together
    yield exactly("Sum in half", "Sum(y, x, {1, 16, 16});", ones, np.array([2048], "f2"))
    yield exactly("Mean in float", "Mean<half, float>(y, x, {1, 16, 16});", ones, np.array([2050 / 16], "f2"))


CASES = [*scratch_cases(), *source_cases(), *mask_cases(), *rounding_cases()]

FLASH = "SoftmaxFlashV2<float, true>(y, w, w[64], w[128], x, w[192], w[256], w[320], tiling, {8, 64, 8, 64});"
MISUSES = {
    "Silu(y, y, 64);": ("overlap", "error"),
    "Swish(y, y, 64, 1.0f);": ("overlap", "error"),
    "Fmod(y, x, y, 64);": ("overlap", "error"),
    "Asin(y, y, 64);": ("overlap", "warning"),
    "Tanh(y, x, x.ReinterpretCast<uint8_t>(), 64);": ("overlap", "warning"),
    "Erf(y, x, bytes(256), 64);": ("illegal-operand", "error"),
    "Erf(y, x, bytes(512), 64);": ("illegal-operand", "warning"),
    "SoftMax<float>(y, w, w[64], x, bytes(32), tiling, {8, 64, 8, 64});": ("illegal-operand", "error"),
    "LayerNorm(y, w, w[64], x, x, x, bytes(1024), 0.1f, norm(8192));": ("illegal-operand", "error"),
    "LayerNorm(y, w, w[64], x, x, x, bytes(8192), 0.1f, norm(256));": ("illegal-operand", "error"),
    FLASH: ("illegal-operand", "error"),
    "Sigmoid(y, x, bytes(32), 8);": None,
    "Tanh(y, y, 64);": None,
    "Floor(y, x, bytes(32), 64);": None,
}
# The cycles of the vendor's own instructions, on the same timing model.
COSTS = {
    "Erf(y, x, bytes(65536), 2048);": 1730,
    "Erf(y, x, bytes(8192), 2048);": 3534,
    "Tanh(y, x, bytes(65536), 2048);": 522,
    "SoftMax<float>(y, w, w[512], x, bytes(65536), tiling, {16, 128, 16, 128});": 973,
    "LayerNorm(y, w, w[64], x, x, x, bytes(65536), 0.1f, norm(65536));": 1646,
}
CALLS = [*COSTS, *MISUSES]
SOURCE = """#include "kernel_operator.h"
using namespace AscendC;
LocalTensor<uint8_t> bytes(uint32_t count) { return LocalTensor<uint8_t>(TPosition::VECCALC, 64 << 10, count); }
LayerNormTiling norm(uint32_t room) {
    LayerNormTiling tiling; GetLayerNormNDTilingInfo(ge::Shape({1, 8, 64, 64}), room, 4, false, tiling); return tiling;
}
__global__ __vector__ void calls() {
    LocalTensor<float> x(TPosition::VECCALC, 0, 4096), y(TPosition::VECCALC, 16 << 10, 4096);
    LocalTensor<float> w(TPosition::VECCALC, 32 << 10, 4096);
    SoftMaxTiling tiling;
    Duplicate(x, 0.5f, 4096); Duplicate(y, 0.5f, 4096); Duplicate(w, 0.5f, 4096);
    PipeBarrier<PIPE_ALL>();
    CALLS
}
""".replace("CALLS", "\n".join(f"{call}\nPipeBarrier<PIPE_ALL>();" for call in CALLS))


def line_of(call):
    return [line.strip() for line in SOURCE.splitlines()].index(call) + 1


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    return Outcome(CASES, tmp_path_factory.mktemp("routines"))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    source = tmp_path_factory.mktemp("calls") / "calls.asc"
    source.write_text(SOURCE)
    return npuviz.run(source, args=[], blocks=1)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_call_leaves_what_the_vendors_does(outcome, case):
    outcome.check(case)


@pytest.mark.parametrize("call", MISUSES)
def test_a_misuse_is_reported_and_its_harmless_neighbour_is_not(run, call):
    found = [finding for finding in run.findings if finding.line == line_of(call)]
    complaints = [(each.kind, each.severity) for each in found if each.kind not in ("slow", "non-finite")]
    assert complaints == ([MISUSES[call]] if MISUSES[call] else [])


@pytest.mark.parametrize("call", COSTS)
def test_a_call_costs_about_what_the_vendors_instructions_do(run, call):
    table = run.table()
    steps = table["line"] == line_of(call)
    assert table["end"][steps].max() - table["start"][steps].min() == pytest.approx(COSTS[call], rel=0.15)
