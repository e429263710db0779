import pytest
from PySide6.QtCore import QPoint, QPointF, Qt

import npuviz
from npuviz.gui.theme import current_theme
from simulator.chip import Pipe
from tests.debugger import samples
from tests.debugger.samples import line_of


@pytest.fixture
def lanes(debugging):
    return debugging.panels.timeline.lanes


def test_a_bar_has_its_pipes_colour_and_a_click_goes_there(debugging, lanes):
    inside = lanes.bar(7).center().toPoint()
    assert lanes.viewport().grab().toImage().pixelColor(inside).name() == current_theme().pipes[Pipe.MTE3]
    assert f"kernel.py:{line_of('store')}" in lanes.target_at(QPointF(inside)).describe()
    debugging.click(lanes.viewport(), inside)
    assert (debugging.session.step, debugging.line) == (7, line_of("store"))


def test_a_gap_says_what_it_waited_for_and_leads_there(debugging, lanes):
    gap = lanes.bar(5).center() - QPointF(30, 0)
    assert "waiting for step 4 (copy on MTE2)" in lanes.target_at(gap).describe()
    debugging.click(lanes.viewport(), gap.toPoint())
    assert (debugging.session.step, debugging.session.lit_steps) == (4, (4, 5))


def test_dragging_the_ruler_scrubs(debugging, lanes):
    debugging.drag(lanes.viewport(), QPoint(300, 5), QPoint(900, 5))
    assert debugging.session.cycle == round(lanes.axis.cycle(900))
    assert debugging.session.step > 4
    debugging.press("Alt+Left")
    assert debugging.session.step == 0


def test_the_wheel_zooms_about_the_pointer_and_the_keys_move(debugging, lanes):
    before = lanes.axis
    debugging.scroll(lanes.viewport(), QPoint(700, 50), 4)
    zoomed = lanes.axis
    assert zoomed.cycles < before.cycles / 3
    assert zoomed.cycle(700) == pytest.approx(before.cycle(700))
    debugging.press("D")
    assert lanes.axis.first > zoomed.first
    debugging.press("End")
    assert lanes.axis.last == debugging.session.trace.cycles
    debugging.press("W", "F")
    assert (lanes.axis.first, lanes.axis.last) == (0, debugging.session.trace.cycles)


def test_a_dragged_range_is_measured(debugging, lanes):
    left, right = lanes.bar(0).left() - 3, lanes.bar(3).right() + 2
    debugging.drag(lanes.viewport(), QPointF(left, 50), QPointF(right, 50), Qt.MouseButton.RightButton)
    assert debugging.session.time_range == (0, round(lanes.axis.cycle(right)))
    assert "Selected: " in debugging.panels.timeline.summary.text()
    assert "4 instructions" in debugging.panels.timeline.summary.text()


def test_a_click_on_another_core_goes_there_and_opens_it(debugging, lanes):
    assert not lanes.rows.of(1).open
    debugging.click(lanes.viewport(), lanes.bar(21).center().toPoint())
    assert (debugging.session.core, lanes.rows.of(1).open, lanes.rows.of(0).open) == (1, True, False)


def test_each_launch_is_marked(tmp_path):
    npuviz.run(samples.write(tmp_path, samples.TWO_LAUNCHES)).export(tmp_path / "timeline.svg")
    drawn = (tmp_path / "timeline.svg").read_text(encoding="utf-8")
    assert "launch 1: nested" in drawn
    assert "launch 2: nested" in drawn
