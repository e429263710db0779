"""Reported faults that one run on an idle chip need not show, each beside its fixed twin.

A guilty line ends in a comment with the name of its case.
"""

import re
from pathlib import Path

import numpy as np
import pytest

import npuviz
from tests.checks.faults import fixed, line_of, problems

REPORTS = Path(__file__).with_name("reports")
FILE = REPORTS / "cores.cpp"
TEXT = FILE.read_text(encoding="utf-8")
TURNING = TEXT[: TEXT.index("// turns off")].count("\n") + 1
X = np.arange(1, 17, dtype=np.float32)
SYSTEM_BYTES = 16 << 20
# By case: its one finding, and what that must say.
FINDINGS = {
    "RunsAhead": ("unpaired-flag", "warning", r"flag 0 32 times.* 15"),
    "AllSetsFirst": ("unpaired-flag", "error", r"flag 3 at least 16 times before vector"),
    "FlagOfSyncAll": ("unpaired-flag", "warning", r"SyncAll waits for cross-core flag 13"),
    "FlagOfMatmul": ("unpaired-flag", "warning", r"flag 3.* 2 Matmul objects.* from 4 to 10"),
    "ReturnsEarly": ("deadlock", "error", rf"2 of 4 .* vector2, vector3, which turned off at line {TURNING} "),
    "NeverZeroed": ("uninitialized", "warning", r"workspace, which nothing has zeroed.* 64 B"),
    "CountsLeftOver": ("uninitialized", "error", r"core 1 starts at 5"),
    "LineOverCopy": ("scalar-cache", "error", r"DataCopyPad .* y\[0\] and 14 more.* written back whole"),
    "ReadsOldLine": ("scalar-cache", "warning", r"GetValue reads y\[3\].* miss what DataCopyPad"),
    "FillerJoinsSum": ("uninitialized", "warning", r"filler in .*\[5:8\].* y\[0\].*rightPadding"),
    "NoSize": ("uninitialized", "warning", r"GetSize .* no size"),
}


@pytest.fixture(scope="module")
def mended(tmp_path_factory):
    path = tmp_path_factory.mktemp("mended") / FILE.name
    path.write_text(fixed(TEXT), encoding="utf-8")
    return path


def run_case(name, file=FILE, **keywords):
    number = np.array([re.search(rf"(\d+): return {name}\(", TEXT)[1]]).astype(np.int32)
    return npuviz.run(file, args=[X, "out float32[16]", number], blocks=1 + (name == "ReturnsEarly"), **keywords)


def faults(run):
    """Most cases have no use for all of the output."""
    return [finding for finding in problems(run) if finding.kind != "unwritten-output"]


@pytest.mark.parametrize("name", FINDINGS)
def test_the_fault_is_found_at_its_line(name):
    kind, severity, words = FINDINGS[name]
    found = faults(run_case(name))
    assert [(one.kind, one.severity, line_of(one).split("// ")[-1]) for one in found] == [(kind, severity, name)], found
    assert re.search(words, found[0].message), found[0].message


@pytest.mark.parametrize("name", FINDINGS)
def test_the_fixed_twin_is_clean(name, mended):
    assert faults(run_case(name, mended)) == []


def test_expected_values_decide_whether_filler_is_a_fault(mended):
    wrong = faults(run_case("RowsABlockApart", expected=[X]))
    assert [(one.kind, one.severity) for one in wrong] == [("uninitialized", "error"), ("mismatch", "error")]
    assert line_of(wrong[0]).endswith("RowsABlockApart")
    assert re.search(r"filler in .*\[1:8\].* y\[1\] and 13 more", wrong[0].message), wrong[0].message
    assert faults(run_case("RowsABlockApart", mended, expected=[X])) == []
    assert faults(run_case("RowsABlockApart", expected=[X[:2].repeat(8)])) == []


def test_filler_does_no_harm_to_a_maximum():
    assert faults(run_case("FillerInMaximum")) == []


def test_part_of_a_global_tensor_has_the_size_of_the_whole(mended):
    assert run_case("NoSize", mended).outputs["y"][0] == 16


def test_a_local_tensor_without_memory_has_its_type():
    assert [(one.kind, line_of(one).split("// ")[-1]) for one in faults(run_case("NoMemory"))] == [
        ("crash", "NoMemory")
    ]


@pytest.mark.parametrize(
    ("batched", "workspace_bytes", "first"),
    [
        (1, SYSTEM_BYTES + 1024, []),
        (0, SYSTEM_BYTES + 1024, [("deadlock", "warning", "SyncAll(")]),
        (1, SYSTEM_BYTES + 256, [("out-of-bounds", "error", "DataCopy")]),
        (1, 1024, [("out-of-bounds", "error", "DataCopy")]),
    ],
)
def test_a_tiling_function_asks_for_batch_scheduling_and_enough_workspace(batched, workspace_bytes, first):
    x = np.arange(256, dtype=np.float32).reshape(4, 64)
    kwargs = {"batched": batched, "workspace_bytes": workspace_bytes}
    run = npuviz.run(REPORTS / "exchange", args=[x, "out float32[4,64]"], kwargs=kwargs, expected=[x[::-1]])
    assert [(one.kind, one.severity, line_of(one)[:8]) for one in problems(run)[:1]] == first
    assert run.ok == (workspace_bytes > SYSTEM_BYTES + 256)
    assert run.ok or f"leaves {max(workspace_bytes - SYSTEM_BYTES, 0)} B for" in problems(run)[0].message
