import pytest

import npuviz
from npuviz.debugger.places import reopen
from npuviz.gui.panels.performance import panel as performance


@pytest.fixture(scope="module")
def tuning():
    return [npuviz.run("add_tuning", defines={"STEP": step}) for step in (1, 2)]


def opened(user, run, name):
    user.window.runs.adopt(run.result)
    user.settle()
    return user.show(name)


def spot(sheet, name):
    return next(spot for spot in sheet.spots if spot.name == name).area.center().toPoint()


def test_the_verdict_follows_the_selected_range(user, tuning):
    panel, session = opened(user, tuning[0], "performance"), user.window.session
    assert panel.headline.text() == "Bound by waiting" and "GM → UB" in panel.sheet.words
    start = int(session.trace.schedule.start[[site.op for site in session.trace.sites].index("copy")])
    session.select_range((start + 20, start + 200))
    user.settle()
    assert panel.headline.text() == "Bound by MTE2" and "UB → GM" not in panel.sheet.words
    user.click(panel.whole_run)
    assert session.time_range is None


def test_the_critical_path_is_lit_and_put_out(user, tuning):
    panel, session = opened(user, tuning[0], "performance"), user.window.session
    user.click(panel.light)
    assert session.lit_steps == tuple(session.trace.performance.critical_path().steps) != ()
    user.click(panel.light)
    assert session.lit_steps == ()


def test_a_slow_finding_opens_the_advice_whose_cards_lead_to_their_lines(user, tuning):
    session = user.window.session
    panel = opened(user, tuning[0], "performance")
    first, *_, last = session.trace.advice
    session.go_to_finding(last.finding)
    user.settle()
    assert panel.pages.current == performance.ADVICE and "Bank group" in panel.sheet.words
    user.click(panel.sheet, spot(panel.sheet, first.title))
    assert session.step == first.finding.step


def test_a_long_run_is_studied_off_the_event_loop(user, tuning, monkeypatch):
    monkeypatch.setattr(performance, "_QUICK_STEPS", 0)
    panel = opened(user, tuning[0], "performance")
    user.until(lambda: panel.headline.text() == "Bound by waiting")
    user.click(panel.pages.buttons[performance.WHAT_IF])
    user.until(lambda: sum(word.endswith("×") for word in panel.sheet.words) == 14)


def test_a_rerun_is_compared_with_the_last_run(user, tuning):
    panel = opened(user, tuning[0], "compare")
    assert panel.headline.text() == "Nothing to compare yet"
    reopen(user.window.session, tuning[1].result.trace)
    user.settle()
    assert panel.headline.text().endswith("% faster")
    assert user.window.toolbar.change.text().endswith("% faster")
    assert {"The outputs are the same, bit for bit.", "Gone"} <= set(panel.sheet.words)


def test_another_run_opens_as_the_baseline_and_a_bad_one_says_why(user, tuning, tmp_path):
    panel = opened(user, tuning[0], "compare")
    panel.open(str(tmp_path / "absent.npurun"))
    user.until(lambda: "Cannot compare with absent.npurun" in panel.sheet.words[0])
    tuning[1].save(tmp_path / "better.npurun")
    panel.open(str(tmp_path / "better.npurun"))
    user.until(lambda: panel.headline.text().endswith("% slower"))
