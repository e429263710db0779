"""Wraps, narrowing, division by zero and unset variables are findings where they decide something, and only there."""

import numpy as np
import pytest

import npuviz
from tests.scalar.marks import PROGRAMS, faults, line_of

OVERFLOW, UNSET = "integer-overflow", "uninitialized"
FAULTS = [
    ("product", OVERFLOW, "65536 * 65536 is 4294967296 in truth, which does not fit in uint32_t, so it wraps to 0"),
    ("chosen", OVERFLOW, "0 - 64 is -64 in truth"),
    ("library_min", OVERFLOW, "so it wraps to 4294967233"),
    ("skipped_store", OVERFLOW, "an operand of DataCopy"),
    ("loop", OVERFLOW, "how often the loop at line"),
    ("assigned_field", OVERFLOW, "65537 does not fit in 16 bits, and becomes 1"),
    ("constant_field", OVERFLOW, "65538 does not fit in 16 bits, and becomes 2"),
    ("cast_field", OVERFLOW, "65538 does not fit in 16 bits"),
    ("constructed_field", OVERFLOW, "65538 does not fit in 16 bits"),
    ("by_zero", OVERFLOW, "64 / 0 divides by zero. That decides an address in DataCopy"),
    ("unset_branch", UNSET, "plan.doubles is read here, but nothing has set it. That decides the branch"),
    ("unset_scalar", UNSET, "copy.factor"),
    ("unset_member", UNSET, "cases.count"),
    ("signed", OVERFLOW, "does not fit in int32_t"),
    ("sign", OVERFLOW, "1 - 9 is -8, which is then read as a huge unsigned number"),
    ("before_start", OVERFLOW, "an address in DataCopy"),
]


def play(kind, blocks):
    arguments = [np.ones(4096, "float32"), np.zeros(4096, "float32"), 0, kind]
    return npuviz.run(PROGRAMS / "faults.asc", args=arguments, blocks=blocks)


@pytest.fixture(scope="module")
def faulty():
    return play(0, len(FAULTS) + 1)


def at(run, mark):
    return [finding for finding in faults(run) if finding.line == line_of("faults.asc", mark)]


@pytest.mark.parametrize(("mark", "kind", "words"), FAULTS)
def test_a_fault_is_named_at_its_own_line(faulty, mark, kind, words):
    [finding] = at(faulty, mark)
    assert (finding.kind, finding.severity) == (kind, "error")
    assert words in finding.message


def test_nothing_else_is_found(faulty):
    assert len(faults(faulty)) == len(FAULTS) + 1, faults(faulty)


def test_a_division_by_zero_that_decides_nothing_is_a_warning(faulty):
    [finding] = at(faulty, "idle_division")
    assert (finding.kind, finding.severity) == (OVERFLOW, "warning")


def test_wraps_that_decide_nothing_or_come_right_again_are_silent():
    assert [finding for finding in faults(play(1, 10)) if finding.kind != "scalar-cache"] == []


def test_a_loop_of_four_billion_trips_is_cut_short():
    run = play(2, 1)
    assert [finding.kind for finding in at(run, "endless")] == [OVERFLOW]
    assert any("stopped in this loop" in finding.message for finding in run.findings)
