"""An overrun says how its address was computed."""

import pytest

import npuviz
from tests.scalar.marks import PROGRAMS, line_of

LAST = f"last = 4 (line {line_of('overruns.asc', 'last')})"


@pytest.fixture(scope="module")
def run():
    return npuviz.run(PROGRAMS / "overruns.asc", args=["float32[4,16]", {"pitch": 16, "rows": 4}], blocks=3)


@pytest.mark.parametrize(
    ("mark", "terms"),
    [
        ("moved_base", ["tiling.pitch = 16", "row = 4", LAST]),
        ("in_params", ["bursts = 5", LAST]),
        ("pointer", ["at = 80", LAST]),
    ],
)
def test_the_variables_behind_an_overrun_are_named(run, mark, terms):
    line = line_of("overruns.asc", mark)
    [message] = [finding.message for finding in run.findings if (finding.kind, finding.line) == ("out-of-bounds", line)]
    assert [term for term in terms if term not in message] == [], message
    assert "unrelated" not in message
