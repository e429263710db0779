"""Errors that follow from made-up indices."""

import numpy as np
import pytest

from simulator.engine.machine import Ordering
from simulator.messages import Message
from simulator.recording.annotations import CaseDoubt, CaseRun
from tests.simulator.programs import Program


def scatter(*, is_case=True, is_made_up=True, reads_index=True):
    """Two blocks store to the row that the index names, and each has a missing flag as well."""
    program = Program()
    index, x = program.gm("index", np.zeros(2, np.int32)), program.gm("x", np.arange(16, dtype=np.float32))
    y, tile = program.gm("y", size=8), program.local("tile", 0, (8,))
    if is_case:
        program.recorder.annotate(CaseRun("shapes", "test_tiling.cpp"))
    program.recorder.begin_launch("kernel", [index, x], [y], ["index", "x"] if is_made_up else ["x"])
    for block in range(2):
        program.on(block)
        program.do("load", src=(index if reads_index else x, block))
        program.copy((tile, 0), (x, 8 * block), 1, ordering=Ordering.NONE)
        program.copy((y, 0), (tile, 0), 1, ordering=Ordering.NONE)
    return {finding.kind: finding for finding in program.finish().findings}


@pytest.mark.parametrize(
    ("options", "severity", "is_doubted"),
    [
        ({}, "warning", True),
        ({"is_case": False}, "error", True),
        ({"is_made_up": False}, "error", False),
        ({"reads_index": False}, "error", False),
    ],
)
def test_a_race_for_a_row_that_a_made_up_index_chose(options, severity, is_doubted):
    found = scatter(**options)
    assert (found["core-race"].severity, found["pipe-race"].severity) == (severity, "error")
    assert ("from index, which npuviz filled with zeros" in found["core-race"].message) == is_doubted


def test_stores_of_one_pipe_to_the_row_that_a_made_up_index_chose():
    program = Program()
    index, x = program.gm("index", np.zeros(2, np.int32)), program.gm("x", np.arange(16, dtype=np.float32))
    y, tile = program.gm("y", size=8), program.local("tile", 0, (16,))
    program.recorder.annotate(CaseRun("shapes", "test_tiling.cpp"))
    program.recorder.begin_launch("kernel", [index, x], [y], ["index"])
    program.on(0)
    program.copy((tile, 0), (x, 0), 2)
    program.do("barrier")
    for row in range(2):
        program.do("load", src=(index, row))
        program.copy((y, 0), (tile, 8 * row), 1, ordering=Ordering.NONE)
    assert [one.severity for one in program.finish().findings if one.kind == "pipe-race"] == ["warning"]


@pytest.mark.parametrize(
    ("is_other_function", "has_other_steps", "agrees", "severities"),
    [
        (True, False, False, ["warning", "warning"]),
        (False, True, False, ["warning", "error"]),
        (False, False, False, ["error", "error"]),
        (True, False, True, ["error", "error"]),
    ],
)
def test_overruns_of_an_input_and_an_output_in_a_doubtful_case(is_other_function, has_other_steps, agrees, severities):
    program, values = Program(), np.arange(1, 9, dtype=np.float32)
    x, y, tile = program.gm("x", values), program.gm("y", size=8), program.local("tile", 0, (256,))
    program.recorder.annotate(CaseDoubt(Message("cases.doubt-left", names="dim"), is_other_function, has_other_steps))
    program.launch([x], [y])
    program.copy((tile, 0), (x, 0), 32)
    program.copy((y, 0), (tile, 0), 32)
    if agrees:
        program.recorder.expect("y", values, None, None, 0)
    findings = [one for one in program.finish().findings if one.kind == "out-of-bounds"]
    assert [one.severity for one in sorted(findings, key=lambda one: one.step)] == severities
    assert all(("no place for the arguments dim" in one.message) != agrees for one in findings)
