"""An operator's tiling function is stepped and checked with its kernel, and values are followed through scalars."""

import numpy as np
import pytest

import npuviz
from npuviz.debugger import resuming, stepping
from npuviz.debugger.console import Console
from npuviz.debugger.session import Session
from tests.scalar.marks import PROGRAMS, faults, line_of

HOST = "split/op_host/split.cpp"


def split(rows):
    x = np.arange(rows * 8, dtype="float32").reshape(rows, 8) + 1
    return npuviz.run(PROGRAMS / "split", args=[x, f"out float32[{rows},8]"])


@pytest.fixture(scope="module")
def sound():
    return split(8)


def test_a_wrap_in_the_tiling_is_named_at_its_line_once_the_kernel_uses_it():
    [finding] = [finding for finding in split(5).findings if finding.kind == "integer-overflow"]
    assert (finding.file, finding.line) == (str(PROGRAMS / HOST), line_of(HOST, "tail"))
    assert "5 - 6 is -1" in finding.message
    assert f"the loop at line {line_of('split/op_kernel/split.cpp', 'loop')} of split.cpp" in finding.message


def test_a_wrapped_field_that_the_kernel_ignores_is_silent(sound):
    assert faults(sound) == []


def test_the_tiling_function_is_stepped_in_a_saved_run(sound, tmp_path):
    sound.save(tmp_path / "split.npurun")
    session = Session()
    session.open(npuviz.load(tmp_path / "split.npurun").result.trace)
    console = Console(session)
    assert session.breakpoints.toggle(str(PROGRAMS / HOST), line_of(HOST, "share")) == line_of(HOST, "share")
    list(resuming.resuming(session, -1))
    assert [(frame.function, frame.line) for frame in session.stack] == [("optiling::Tile", line_of(HOST, "share"))]
    stepping.step_into(session, 1)
    assert (session.stack[0].line, console.enter("rows")) == (line_of(HOST, "rounding"), "8")
    stepping.step_out(session, 1)
    stepping.step_over(session, 1)
    assert (session.stack[0].line, console.enter("share, tail")) == (line_of(HOST, "tiling"), "(2, 2)")
    assert session.step == 0


@pytest.mark.parametrize("row", [0, 5])
def test_origin_follows_exactly_the_loads_that_a_scalar_is_made_from(sound, row):
    state = sound.at(sound.steps)
    scaled, kept = state.origin("y", (row, 6)), state.origin("y", (row, 0))
    assert {hop.index for hop in scaled if hop.tensor == "x"} == {8 * row + column for column in (0, 1, 6)}
    assert {hop.index for hop in kept if hop.tensor == "x"} == {8 * row + 2}
    assert {hop.kind for hop in kept} == {"copy", "input"}
    assert "guessed" not in {hop.role for hop in scaled}
