"""Errors that follow from made-up indices."""

import numpy as np
import pytest

from simulator.engine.machine import Ordering
from simulator.recording.annotations import CaseRun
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
