"""What each call leaves in the mask and its mode, seen by an addition that uses the mask as it is."""

import numpy as np
import pytest

from tests.frontends.ascendc.vector.bench import F16, F32, Bench, Piece, cases, put

LEFT_OVER = ("state-left-on", "an earlier call left")
COUNTING = "SetMaskCount(); SetVectorMask<float, MaskMode::COUNTER>(200); "
OFFSETS = "auto offsets = c[512].ReinterpretCast<uint32_t>(); Duplicate(offsets, 0, 256); "


def adds_one(enabled):
    where = np.arange(enabled) if isinstance(enabled, int) else np.array(enabled)
    return lambda d, a, *_: put(d, where, a[where] + 1)


def leaves(code, enabled, finding=None, dtype=F32):
    probe = f"Adds<{'float' if dtype is F32 else 'half'}, false>(d, a, 1, MASK_PLACEHOLDER, 1, {{}})"
    return Piece(f"{code}; {probe}; SetMaskNorm(); ResetMask()", (dtype,), adds_one(enabled), finding)


LEFT = [
    leaves("Abs(c, a, 5, 1, {})", 5),
    leaves(COUNTING + "Abs(c, a, 5)", 64),
    leaves("uint64_t kept; GatherMask(c, a, 1, false, 0, {1, 1, 8, 0}, kept)", 0, LEFT_OVER),
    leaves("uint64_t kept; GatherMask(c, a, 1, true, 10, {1, 1, 8, 0}, kept)", [1, 3], LEFT_OVER),
    leaves("uint64_t kept; GatherMask(c, a, 1, false, 0, {1, 1, 8, 0}, kept); SetVectorMask<float>(3)", 3),
    leaves("ReduceMax(b, a, c, 8)", 8, LEFT_OVER),
    leaves("ReduceMax(b, a, c, 64)", 64),
    leaves("ReduceMax(b, a, c, 256)", 1, LEFT_OVER),
    leaves("ReduceMin(b, a, c, 256, true)", [0, 2, 4, 6], LEFT_OVER),
    leaves("ReduceMin(b, a, c, 100)", 2, LEFT_OVER),
    leaves("ReduceMax(b, a, c, 64, 70, 0)", [0, 2, 4], LEFT_OVER),
    leaves("ReduceSum(b, a, c, 64, 6, 8)", [1, 2], LEFT_OVER),
    leaves("ReduceSum(b, a, c, 64, 130, 0)", 3, LEFT_OVER),
    leaves("SetVectorMask<float>(3); ReduceSum(b, a, c, 100)", 64),
    leaves("SetVectorMask<float>(3); ReduceSum(d, a, c, 0); ReduceMax(d, a, c, 0); ReduceMin(d, a, c, 0, 2, 8)", 3),
    leaves(OFFSETS + "Gather(b, a, offsets, 0, 70)", 6, LEFT_OVER),
    leaves(OFFSETS + "SetVectorMask<float>(3); Gather(b, a, offsets, 0, 128)", 64),
    leaves(OFFSETS + "SetVectorMask<float>(3); Gatherb(offsets[64], offsets, offsets, 1, {1, 8})", 64),
    leaves("SetVectorMask<float>(3); Brcb(c, a, 1, {1, 8})", 64),
    leaves("SetVectorMask<float>(3); CreateVecIndex(c, 0, 8)", 3),
    leaves("CreateVecIndex(c, 0, 24)", 8, LEFT_OVER),
    leaves("CreateVecIndex(c, 0, 135)", 7, LEFT_OVER, F16),
    leaves("SetVectorMask<float>(3); Compare(c.ReinterpretCast<uint8_t>(), a, b, CMPMODE::LT, 64)", 3),
    leaves("SetVectorMask<float>(3); InitSocState()", 64),
    leaves(COUNTING + "InitSocState()", 64),
    leaves(COUNTING + "Brcb(c, a, 1, {1, 8})", 0, ("illegal-operand", "holds lane bits")),
]

GIVEN = [
    Piece("Adds(d, a, 1, 256, 1, {})", (F16,), adds_one(128), ("illegal-operand", "a repeat has 128")),
    Piece("Adds(d, a, 1, 100, 1, {})", (F32,), adds_one(64), ("illegal-operand", "a repeat has 64")),
    Piece("Adds(d, a, 1, -3, 1, {})", (F32,), adds_one(0), ("illegal-operand", "mask of -3")),
    Piece(
        "SetMaskCount(); Adds(d, a, 1, 4, 1, {}); SetMaskNorm()",
        (F32,),
        adds_one(15),
        ("illegal-operand", "count of 15"),
    ),
    Piece("SetMaskCount(); uint64_t mask[] = {70, 0}; Adds(d, a, 1, mask, 1, {}); SetMaskNorm()", (F32,), adds_one(70)),
    Piece(
        "ResetMask(); Select<float, uint8_t, false>(d, c.ReinterpretCast<uint8_t>(), a, b, "
        "SELMODE::VSEL_TENSOR_TENSOR_MODE, MASK_PLACEHOLDER, 1, {})",
        (F32,),
        adds_one(0),
        ("illegal-operand", "even with isSetMask = false"),
    ),
]

PIECES = LEFT + GIVEN


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return Bench(tmp_path_factory.mktemp("mask_state"), PIECES)


@pytest.mark.parametrize(**cases(PIECES))
def test_call(bench, piece):
    bench.check(piece)


def test_a_mask_above_the_lanes_of_a_repeat_is_no_error(bench):
    assert {finding.severity for finding in bench.run.findings if "a repeat has" in finding.message} == {"warning"}
