"""Faults that users have reported in public, each beside its fixed twin.

A guilty line ends in a comment with the name of its case.
"""

import re
from pathlib import Path

import numpy as np
import pytest

import npuviz
from tests.checks.faults import fixed, line_of, problems

REPORTS = Path(__file__).with_name("reports")
# By case: its file, its tensors, and other keywords of the run.
CASES = {
    "TailSpills": ("vector.cpp", "float16[16] float16[22]", {"blocks": 2}),
    "UnalignedCopy": ("vector.cpp", "float32[16] float32[1]", {}),
    "PackedColumn": ("vector.cpp", "float32[512] float32[8]", {}),
    "ColumnSums": ("vector.cpp", "float16[16,16] float16[16]", {}),
    "ScalarAfterReduce": ("vector.cpp", "float32[64] float32[64]", {"auto_sync": False}),
    "ForwardFlagsOnly": ("vector.cpp", "float32[128] float32[128]", {}),
    "EventNine": ("vector.cpp", "float32[8] float32[8]", {}),
    "Reload": ("vector.cpp", "float32[8] float32[8]", {}),
    "SetUnderCondition": ("vector.cpp", "float32[8] float32[8]", {}),
    "OneIdTwoPairs": ("vector.cpp", "float32[8] float32[8]", {}),
    "TooManyBuffers": ("vector.cpp", "float32[8] float32[8]", {}),
    "FreedBeforeLoad": ("vector.cpp", "float32[8] float32[8]", {}),
    "BlockTooLarge": ("vector.cpp", "float32[8] float32[8]", {}),
    "EmptyFillOutside": ("vector.cpp", "float32[8] float32[8]", {}),
    "AtomicLeftOn": ("vector.cpp", "float32[8] float32[8]", {}),
    "CounterModeLeftOn": ("vector.cpp", "float32[128] float32[64]", {}),
    "RepeatTooWide": ("vector.cpp", "float32[128] float32[64]", {}),
    "PaddingJoinsSum": ("vector.cpp", "float32[5] float32[1]", {}),
    "AdjacentScalars": ("vector.cpp", "float32[8] float32[16]", {"blocks": 16}),
    "NeverWrittenBack": ("vector.cpp", "float32[8] float32[8]", {"blocks": 2}),
    "HalfAccumulator": ("vector.cpp", "float16[16] float16[16]", {"expected": {"y": np.full(16, 4096, np.float16)}}),
    "TileTooLarge": ("cube.cpp", "float16[16,16] float16[16,16] float32[16,16]", {}),
    "GapTooWide": ("cube.cpp", "float16[65552,16] float16[16,16] float32[16,16]", {}),
    "StaleSlot": ("cube.cpp", "float16[16,80] float16[16,80] float32[16,16]", {}),
    "TwoHalves": ("cube.cpp", "float16[128,128] float16[16,128] float32[128,16]", {}),
    "NarrowedRows": ("cube.cpp", "float16[16,16] float16[32,16] float32[16,32]", {}),
    "FourRows": ("cube.cpp", "float16[4,128] float16[64,128] float32[4,64]", {}),
    "NoWaitForFree": ("cube.cpp", "float16[128,16] float16[16,16] float32[128,16]", {}),
    "whole_blocks": ("in_tik.py", "float16[100] float16[96]", {}),
    "repeat_too_wide": ("in_tik.py", "float16[32] float16[16]", {}),
    "gap_too_wide": ("in_tik.py", "float16[65538,16] float16[32]", {}),
    "saturation": ("in_tik.py", "float16[16] float16[16]", {}),
    "sync_turned_off": ("in_tik.py", "float16[16] float16[32]", {}),
    "left_over": ("in_tik.py", "float16[16] float16[16]", {}),
    "name_rebound": ("in_pypto.py", "float32[8,8] float32[8,8]", {}),
    "no_valid_shape": ("in_pypto.py", "float32[8,8] float32[1,8]", {}),
}
# By case: the kind of its finding, and what the first one must say.
FINDINGS = {
    "TailSpills": ("core-race", r"y\[11:16\].*DataCopyPad"),
    "UnalignedCopy": ("misaligned", r"byte 4 .* element 0 or 8"),
    "PackedColumn": ("uninitialized", r"y\[1\] and 6 more"),
    "ScalarAfterReduce": ("pipe-race", r"GetValue on S .* ReduceMax .*V_S"),
    "ForwardFlagsOnly": ("pipe-race", r"DataCopy on MTE2 .* Add .*V_MTE2"),
    "EventNine": ("illegal-operand", r"9.* 0 to 7"),
    "SetUnderCondition": ("deadlock", r"V waits .*MTE2_V 0.* 4.* 3"),
    "TooManyBuffers": ("queue-misuse", r"at most 8 buffers"),
    "FreedBeforeLoad": ("queue-misuse", r"xLocal after FreeTensor"),
    "BlockTooLarge": ("buffer-overflow", r"192 KiB.*first.*aBuf"),
    "EmptyFillOutside": ("out-of-bounds", r"196,608 of UB"),
    "AtomicLeftOn": ("state-left-on", r"Atomic"),
    "CounterModeLeftOn": ("state-left-on", r"SetMaskNorm"),
    "RepeatTooWide": ("illegal-operand", r"256.* 255"),
    "AdjacentScalars": ("scalar-cache", r"same 64 B cache line"),
    "NeverWrittenBack": ("scalar-cache", r"block 1 .*DataCacheCleanAndInvalid"),
    "TileTooLarge": ("buffer-overflow", r"128 KiB.*64 KiB"),
    "GapTooWide": ("illegal-operand", r"65,?536"),
    "TwoHalves": ("layout-mismatch", r"128 × 128.*DataCopy"),
    "NarrowedRows": ("layout-mismatch", r"NZ with 16 rows.* NZ with 64"),
    "FourRows": ("out-of-bounds", r"whole fractals, 16 × 64"),
    "whole_blocks": ("out-of-bounds", r"224 of x, which has 200.*12 elements"),
    "repeat_too_wide": ("illegal-operand", r"256.* 255.*acts as 0"),
    "gap_too_wide": ("illegal-operand", r"65,536.*acts as 0"),
    "saturation": ("non-finite", r"saturates at 65504 in a\[0\], from a\[0\] = 300"),
    "sync_turned_off": ("pipe-race", r"a\[0:16\].*disable_sync"),
    "left_over": ("uninitialized", r"fresh\[0:16\]"),
    "name_rebound": ("unwritten-output", r"y\[:\] ="),
}


@pytest.fixture(scope="module")
def mended(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mended")
    for file in {file for file, _, _ in CASES.values()}:
        (folder / file).write_text(fixed((REPORTS / file).read_text(encoding="utf-8")), encoding="utf-8")
    return folder


def run_case(name, folder=REPORTS, **overrides):
    file, tensors, keywords = CASES[name]
    *inputs, output = tensors.split()
    args = [*inputs, f"out {output}"]
    if file.endswith(".py"):
        return npuviz.run(folder / file, entry=name, args=args)
    number = int(re.search(rf"(\d+)\W+return {name}\(", (folder / file).read_text(encoding="utf-8"))[1])
    workspace = ["float32[512]"] if file == "cube.cpp" else []
    return npuviz.run(folder / file, args=[*args, *workspace, np.array([number], np.int32)], **keywords | overrides)


def sources(run, output, index, tensor):
    """The flat elements of an input from which an element of an output came."""
    return sorted({hop.index for hop in run.at(run.steps).origin(output, index) if hop.tensor == tensor})


@pytest.mark.parametrize("name", FINDINGS)
def test_the_fault_is_found_at_its_line(name):
    kind, words = FINDINGS[name]
    everything = problems(run_case(name))
    found = [finding for finding in everything if finding.kind == kind]
    assert found, everything
    assert name in re.split("//|#", line_of(found[0]))[-1]
    assert re.search(words, found[0].message), found[0].message


@pytest.mark.parametrize("name", CASES)
def test_the_fixed_twin_is_clean(name, mended):
    assert problems(run_case(name, mended)) == []


def test_the_compiler_orders_a_scalar_read_unless_told_not_to():
    assert problems(run_case("ScalarAfterReduce", auto_sync=True)) == []


def test_a_cube_that_does_not_wait_for_a_free_slot_races_with_its_vector_core():
    run = run_case("NoWaitForFree")
    race = problems(run)[0]
    assert race.kind == "core-race"
    assert {run.table()["pipe"][step] for step in (race.step, *race.related)} == {"FIX", "MTE2"}


def test_sums_meant_for_columns_come_from_a_row(mended):
    assert sources(run_case("ColumnSums"), "y", 2, "x") == list(range(32, 48))
    assert sources(run_case("ColumnSums", mended), "y", 2, "x") == list(range(2, 256, 16))


def test_padding_that_joins_a_sum_shows_in_its_origin(mended):
    runs = run_case("PaddingJoinsSum"), run_case("PaddingJoinsSum", mended)
    assert [sum(hop.kind == "padding" for hop in run.at(run.steps).origin("y", 0)) for run in runs] == [3, 0]


def test_a_slot_that_was_not_cleared_brings_an_old_chunk_in_twice(mended):
    def uses(run):
        return sum(
            hop.op == "load2d" and hop.value == run.inputs["a"][0, 50] for hop in run.at(run.steps).origin("c", 0)
        )

    assert uses(run_case("StaleSlot")) == uses(run_case("StaleSlot", mended)) + 1


def test_a_float16_sum_shows_where_it_stops_growing():
    run = run_case("HalfAccumulator")
    assert [finding.kind for finding in problems(run)] == ["mismatch"]
    values = [hop.value for hop in run.at(run.steps).origin("y", 0) if hop.op == "adds"]
    assert values[::-1] == [*range(1, 2049), *[2048] * 2048]


def test_rows_beyond_the_valid_ones_show_in_the_origin(mended):
    assert sources(run_case("no_valid_shape"), "y", 0, "x") == list(range(0, 64, 8))
    assert sources(run_case("no_valid_shape", mended), "y", 0, "x") == list(range(0, 40, 8))
