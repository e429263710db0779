"""The high-level calls against NumPy, and what they say when misused."""

import numpy as np
import pytest

import npuviz
from tests.frontends.ascendc.library import maths, shaping, statistics
from tests.frontends.ascendc.library.harness import Outcome

CASES = maths.CASES + statistics.CASES + shaping.CASES
MISUSES = {
    "Tanh(whole, whole, 8);": ("illegal-operand", "int32"),
    "Sigmoid(y[1], x, 8);": ("misaligned", "byte 260"),
    "Sin(y, x, 65);": ("out-of-bounds", "Sin"),
    "Sum(y, x, {2, 12, 12});": ("illegal-operand", "inner is 12"),
    "Broadcast<float, 2, 1>(y, x, to, from);": ("illegal-operand", "from 2 to 8"),
    "Broadcast<float, 2, 1>(y, x, to, row);": ("illegal-operand", "stretch axis 0"),
    "Broadcast<float, 2, 1>(y, x[56], wide, row);": ("illegal-operand", "from 8 to 64"),
}
MISUSE_SOURCE = """#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void misuse(GM_ADDR filled, GM_ADDR spoiled) {
    GlobalTensor<half> big; big.SetGlobalBuffer((__gm__ half*)filled);
    InitOutput<half>(big, 40001, 3); InitGlobalMemory(big[7], 2, 5);
    GlobalTensor<float> out; out.SetGlobalBuffer((__gm__ float*)spoiled);
    PipeBarrier<PIPE_ALL>();
    LocalTensor<float> x(TPosition::VECCALC, 0, 64), y(TPosition::VECCALC, 256, 64);
    LocalTensor<int32_t> whole(TPosition::VECCALC, 1024, 8);
    uint32_t from[] = {2, 2}, to[] = {2, 8}, row[] = {1, 8}, wide[] = {1, 64};
    Duplicate(x, 1.0f, 64); Duplicate(whole, 1, 8);
    MISUSES
    Tanh(y, y, x.ReinterpretCast<uint8_t>(), 64);
    PipeBarrier<PIPE_ALL>(); DataCopy(out, x, 64);
}
""".replace("MISUSES", "\n".join(MISUSES))


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    return Outcome(CASES, tmp_path_factory.mktemp("calls"))


@pytest.fixture(scope="module")
def misuse(tmp_path_factory):
    source = tmp_path_factory.mktemp("misuse") / "misuse.asc"
    source.write_text(MISUSE_SOURCE)
    return npuviz.run(source, args=["out float16[40001]", "out float32[64]"], blocks=1)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_call_matches_numpy(outcome, case):
    outcome.check(case)


def test_correct_calls_raise_no_finding(outcome):
    assert [finding.message for finding in outcome.run.findings if finding.severity != "advice"] == []


@pytest.mark.parametrize("call", MISUSES)
def test_a_misuse_is_reported_at_its_line(misuse, call):
    line, (kind, words) = MISUSE_SOURCE[: MISUSE_SOURCE.index(call)].count("\n") + 1, MISUSES[call]
    assert any(found.line == line and found.kind == kind and words in found.message for found in misuse.findings)


def test_a_refused_broadcast_reads_no_more_than_on_the_chip(misuse):
    assert not [found for found in misuse.findings if found.kind == "out-of-bounds" and "Broadcast" in found.message]


def test_global_memory_is_filled_to_the_element(misuse):
    np.testing.assert_array_equal(misuse.outputs["filled"], [3] * 7 + [5] * 2 + [3] * 39992)


def test_a_scratch_tensor_loses_its_contents(misuse):
    assert np.isnan(misuse.outputs["spoiled"]).all()
