"""The report in a real browser. NPUVIZ_CHROMIUM names it, if that is not `chromium`."""

import os
import re
import shutil

import pytest

from tests.conformance.browser import chromium
from tests.export.conftest import MARKUP, awkward

__all__ = ["awkward"]

PROGRAM = shutil.which(os.environ.get("NPUVIZ_CHROMIUM", "chromium"))
pytestmark = pytest.mark.skipif(
    not (os.environ.get("NPUVIZ_CONFORMANCE") and PROGRAM), reason="needs NPUVIZ_CONFORMANCE=1 and Chromium"
)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(PROGRAM, tmp_path_factory.mktemp("profile")) as running:
        yield running


@pytest.fixture
def page(browser, awkward, tmp_path):
    awkward.export(tmp_path / "report.html")
    browser.open(tmp_path / "report.html")
    yield browser
    for trouble in ("Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening"):
        assert browser.seen(trouble) == []
    urls = [event["request"]["url"] for event in browser.seen("Network.requestWillBeSent")]
    assert [url for url in urls if not url.startswith("data:")] == [(tmp_path / "report.html").as_uri()]


def shown_cycles(page):
    text = page.value("document.querySelector('output').textContent")
    return [int(number.replace(",", "")) for number in re.findall(r"[\d,]+", text)[:2]]


def test_the_timeline_zooms_and_pans(page, awkward):
    assert shown_cycles(page) == [0, awkward.cycles]
    box = page.box("canvas")
    page.drag(box["x"] + box["width"] / 4, box["x"] + box["width"] / 2, box["y"] + 5)
    first, last = shown_cycles(page)
    assert [first, last] == pytest.approx([awkward.cycles / 4, awkward.cycles / 2], abs=2)
    page.call("Input.dispatchKeyEvent", type="keyDown", key="ArrowRight")
    assert shown_cycles(page) == pytest.approx([first + (last - first) / 5, last + (last - first) / 5], abs=2)
    page.click("[data-whole]")
    assert shown_cycles(page) == [0, awkward.cycles]
    page.click("[data-zoom]")
    assert shown_cycles(page) == pytest.approx([awkward.cycles / 4, 3 * awkward.cycles / 4], abs=1)


def test_a_tooltip_names_the_instruction_as_text(page, awkward):
    box, start = page.box("canvas"), int(awkward.table()["start"][1])
    page.mouse("mouseMoved", box["x"] + box["width"] * (start + 1) / awkward.cycles, box["y"] + 0.75 * box["height"])
    tooltip = page.value("document.querySelector('.tooltip:not([hidden])').textContent")
    assert all(words in tooltip for words in (MARKUP, "step 1", "=<b>.py:8", "Waited for step 0", "mismatch"))
    assert page.value("document.querySelector('.tooltip').childElementCount") == 0


def test_it_prints_without_its_controls_and_fits_the_page(page):
    page.call("Emulation.setEmulatedMedia", media="print")
    page.resize(690, 1000)
    visible = "['.controls', 'canvas', '.still svg'].map((each) => document.querySelector(each).checkVisibility())"
    assert page.value(visible) == [False, False, True]
    assert page.value("document.documentElement.scrollWidth") <= 690
    page.call("Emulation.setEmulatedMedia", media="")
    page.resize(1280, 1000)
    assert page.capture("Page.printToPDF").startswith(b"%PDF")
