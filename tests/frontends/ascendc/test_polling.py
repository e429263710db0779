"""Cores that meet by polling a flag in global memory."""

import numpy as np
import pytest

import npuviz
from tests.frontends.ascendc.marked import PROGRAMS, faults, line_of

FILE, X = "polling.asc", np.arange(1, 65, dtype=np.float32)
SCALAR, MOVES, PATIENT, EARLY_FLAG, NO_WAIT, COUNTED, NO_FLAG = range(7)


def run(form, writer):
    args = [X, np.zeros(8, np.int32), np.zeros(64, np.float32), "out float32[64]", form, writer]
    return npuviz.run(PROGRAMS / FILE, args=args, blocks=2)


@pytest.mark.parametrize(("form", "writer"), [(SCALAR, 0), (SCALAR, 1), (MOVES, 0), (MOVES, 1), (PATIENT, 1)])
def test_a_poll_orders_the_cores_whichever_runs_first(form, writer):
    result = run(form, writer)
    assert faults(result) == []
    np.testing.assert_array_equal(result.outputs["y"], X)


def test_a_flag_covers_only_what_was_complete_before_it():
    assert faults(run(EARLY_FLAG, 0)) == [("core-race", line_of(FILE, "takes"))]


@pytest.mark.parametrize("form", [NO_WAIT, COUNTED])
def test_a_read_that_does_not_wait_orders_nothing(form):
    assert ("core-race", line_of(FILE, "takes")) in faults(run(form, 0))


def test_a_flag_that_nobody_raises_is_a_deadlock():
    assert faults(run(NO_FLAG, 0)) == [("deadlock", line_of(FILE, "polls"))]
