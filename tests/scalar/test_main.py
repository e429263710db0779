"""A program's own host code is traced up to its launch."""

import pytest

import npuviz
from npuviz.debugger.console import Console
from npuviz.debugger.session import Session
from tests.scalar.marks import PROGRAMS, faults, line_of


@pytest.fixture(scope="module")
def run():
    return npuviz.run(PROGRAMS / "with_main.asc")


def test_only_the_wraps_that_reach_the_kernel_are_named(run):
    lines = [line_of("with_main.asc", mark) for mark in ("as_number", "in_struct", "in_memory")]
    assert [(finding.kind, finding.line) for finding in faults(run)] == [("integer-overflow", line) for line in lines]


def test_a_finding_leads_to_the_hosts_line_and_its_variables(run):
    session = Session()
    session.open(run.result.trace)
    session.go_to_finding(faults(run)[1])
    assert [frame.function for frame in session.stack] == ["MakePlan", "main"]
    assert Console(session).enter("total, plan.rows") == "(1, 0)"
