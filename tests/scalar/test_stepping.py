"""Stepping by the lines of compiled code."""

import pytest

import npuviz
from npuviz.debugger import resuming, stepping
from npuviz.debugger.console import Console
from npuviz.debugger.session import Session
from simulator.recording.scalar_log import SCALAR_LOG, scalar_work
from tests.scalar.marks import PROGRAMS, line_of

FILE, TRIPS = str(PROGRAMS / "walk.asc"), 1_000_000


def line(mark):
    return line_of("walk.asc", mark)


@pytest.fixture(scope="module")
def run():
    return npuviz.run(FILE, args=["float32[8]", TRIPS], blocks=2)


@pytest.fixture
def session(run):
    opened = Session()
    opened.open(run.result.trace)
    return opened


def go_to(session, mark):
    assert resuming.run_to_line(session, FILE, line(mark))


def seen(session, names):
    return session.stack[0].line, Console(session).enter(names)


def test_a_loop_on_one_line_stops_at_each_turn_both_ways(session):
    go_to(session, "sum")
    forwards = []
    for _ in range(4):
        stepping.step_over(session, 1)
        forwards.append(seen(session, "sum"))
    assert forwards == [(line("one_line"), "0"), (line("one_line"), "1"), (line("one_line"), "3"), (line("both"), "3")]
    for expected in forwards[-2::-1]:
        stepping.step_over(session, -1)
        assert seen(session, "sum") == expected


def test_each_call_of_a_line_is_entered_and_none_is_when_stepping_over(session):
    go_to(session, "both")
    for value in ("3", "1"):
        stepping.step_into(session, 1)
        assert seen(session, "value") == (line("twice"), value)
    stepping.step_into(session, -1)
    stepping.step_over(session, 1)
    assert seen(session, "both") == (line("both") + 1, "8")
    stepping.step_over(session, -1)
    assert session.stack[0].line == line("both")


def test_a_long_loop_is_stepped_over_and_takes_little_room(session, run):
    go_to(session, "long")
    stepping.step_over(session, 1)
    assert (*seen(session, "counted"), session.step) == (line("after"), str(TRIPS), 1)
    assert run.result.trace.recording.attachments[SCALAR_LOG].size < TRIPS


def test_each_row_knows_the_work_before_it(run):
    first, second = scalar_work(run.result.trace.recording.attachments, run.steps)
    assert 10 < first < 100
    assert 3 * TRIPS <= second <= 8 * TRIPS  # two additions and a comparison, and some branches


def test_a_core_that_issues_nothing_is_stepped(session):
    go_to(session, "idle")
    assert (session.core, session.step, seen(session, "idle")) == (1, None, (line("idle"), "42"))
    stepping.step_over(session, -1)
    stepping.step_over(session, -1)
    assert session.stack[0].line == line("first")


def test_a_breakpoint_stays_on_a_line_that_never_runs_and_leaves_only_a_heading(session):
    assert session.breakpoints.toggle(FILE, line("never")) == line("never")
    assert session.breakpoints.toggle(FILE, line("heading")) == line("count")
    list(resuming.resuming(session, 1))
    assert [frame.line for frame in session.stack] == [line("count"), line("long")]


def test_a_watch_on_a_variable_stops_at_each_change(session):
    go_to(session, "first")
    session.breakpoints.add("watch sum")
    values = []
    for _ in range(3):
        list(resuming.resuming(session, 1))
        values.append(seen(session, "sum")[1])
    assert values == ["0", "1", "3"]


def test_a_damaged_log_leaves_stepping_by_instruction(run, tmp_path):
    run.save(tmp_path / "walk.npurun")
    trace = npuviz.load(tmp_path / "walk.npurun").result.trace
    log = trace.recording.attachments[SCALAR_LOG] = trace.recording.attachments[SCALAR_LOG].copy()
    log[64:] = 7
    session = Session()
    session.open(trace)
    stepping.step_over(session, 1)
    assert session.stack[0].line == line("after")
