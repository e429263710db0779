"""Where the precision went, by clicks."""

import numpy as np
import pytest

import npuviz
from npuviz.gui.panels.inspector.reading import Comparison
from tests.gui.driver import texts


@pytest.fixture(scope="module")
def drifting():
    return npuviz.run("faulty_precision")


@pytest.fixture
def panel(user, drifting):
    user.window.runs.adopt(drifting.result)
    user.settle()
    user.show("precision")
    panel = user.panels.precision
    user.until(lambda: bool(panel.sheet.words) and panel.worst.isVisible())
    return panel


def test_the_panel_ranks_the_line_and_leads_to_it(user, panel):
    [source] = user.session.trace.sources.values()
    guilty = 1 + next(number for number, line in enumerate(source.splitlines()) if "t.vec_add(" in line)
    assert {str(guilty), "float16", "100%"} <= set(panel.sheet.words)
    assert any("accumulate in float" in words for words in panel.sheet.words)
    user.click(panel.sheet, panel.sheet.spots[1].area.center().toPoint())
    assert user.line == guilty
    user.show("mismatch")
    assert f"the error comes from line {guilty}" in user.panels.mismatch.pattern.text()


def test_origin_shows_types_exact_values_and_errors(user, panel, drifting):
    sums = drifting.inputs["x"].sum(0, "float64")
    errors = drifting.outputs["y"] - sums
    worst = np.abs(errors).argmax()
    user.click(panel.worst)
    origin = user.panels.origin
    user.click(origin.errors)
    first, *others = texts(origin.tree)
    assert all(part in first for part in (f"y[{worst}]", "float16", f"{sums[worst]:.5g}", f"{errors[worst]:+.2g}"))
    assert "exact" in next(row for row in others if row.startswith("x["))
    user.click(origin.errors)
    assert "float16" not in texts(origin.tree)[0]


def test_the_inspector_shows_a_tensors_error_at_the_cursor(user, panel, drifting):
    trace, inspector, x = user.session.trace, user.panels.inspector, drifting.inputs["x"]
    adds = np.flatnonzero(drifting.table()["op"] == "add")
    inspector.compare.choices.actions()[list(Comparison).index(Comparison.EXACT)].trigger()
    for rows in (300, 100):
        user.session.go_to(int(adds[rows]))
        user.session.select_tensor(next(tensor for tensor in trace.tensors if tensor.name == "total"))
        user.settle()
        shown = inspector.snapshot.reading.read(slice(0, 64)).shown.values
        np.testing.assert_allclose(shown, x[:rows].cumsum(0)[-1] - x[:rows].sum(0, "float64"), atol=1e-12)
        assert inspector.snapshot.summary.statistics.high == pytest.approx(shown.max())
