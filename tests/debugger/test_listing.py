import pytest

from npuviz.debugger import wording
from npuviz.debugger.listing import InstructionFilter, line_costs
from simulator.chip import Pipe
from tests.debugger.samples import line_of


@pytest.mark.parametrize(
    ("chosen", "positions"),
    [
        (InstructionFilter(pipe="MTE3"), [3, 7, 11]),
        (InstructionFilter(op="add"), [1, 5, 9]),
        (InstructionFilter(tensor="x"), [0, 4, 8]),
        (InstructionFilter(pipe="V", tensor="x"), []),
    ],
)
def test_filters(trace, chosen, positions):
    assert list(chosen.steps(trace, 1)) == list(trace.steps_of(1)[positions])


def test_a_call_is_charged_with_the_lines_that_it_runs(trace, source):
    costs = {line: cost for (_, line), cost in line_costs(trace).items()}
    assert costs[line_of("call")].share == pytest.approx(costs[line_of("add")].share + costs[line_of("muls")].share)
    assert sum(costs[line_of(mark)].share for mark in ("load", "call", "store", "clear")) == pytest.approx(1)
    assert costs[line_of("load")].pipe == Pipe.MTE2


def test_an_instruction_says_what_it_waited_for(trace):
    load, add = trace.steps_of(0)[:2]
    assert wording.wait_text(trace, load) == "Waited for nothing."
    assert wording.wait_text(trace, add).endswith(f"for step {load} (copy on MTE2).")
