"""Plain C++ is stepped line by line, in a kernel whose last block gets a share of rows that wraps."""

import pytest

import npuviz
from npuviz.gui.theme import current_theme
from simulator.paths import data_folder
from tests.gui.driver import texts

SOURCE = data_folder("kernels") / "faulty_integer_overflow/faulty_integer_overflow.cpp"


def line_with(text):
    return next(at for at, line in enumerate(SOURCE.read_text().splitlines(), 1) if line.strip().startswith(text))


FIRST, LEFT, ROWS, COPY = map(line_with, ("first =", "const uint32_t left", "rows =", "DataCopy(values"))


@pytest.fixture(scope="module")
def run():
    return npuviz.run("faulty_integer_overflow")


@pytest.fixture
def last_block(user, run):
    user.window.runs.adopt(run.result)
    user.session.go_to(next(finding.step for finding in run.findings if finding.kind == "out-of-bounds"))
    return user


def row_of(rows, start):
    return next(row for row, text in enumerate(texts(rows)) if text.startswith(start))


def test_init_is_stepped_over_a_wrong_row_split_and_back(last_block):
    user, rows = last_block, last_block.show("variables").rows
    step = user.session.step
    user.click_gutter(ROWS)
    assert list(user.session.breakpoints.on_lines(str(SOURCE))) == [ROWS]
    user.press("Alt+F5")
    assert (user.line, [frame.function for frame in user.session.stack]) == (ROWS, ["Doubler::Init", "double_rows"])
    assert {"left  4294967295", "share  2", "first  6", "rows  not set"} <= set(texts(rows))
    user.press("F10")
    assert user.line == ROWS + 1
    marked = [
        text
        for line, text in zip(rows.lines, texts(rows), strict=True)
        if line.cells[-1].colour == current_theme().write
    ]
    assert marked == ["rows  2"]
    user.press("Alt+F10")
    assert (user.line, "rows  not set" in texts(rows)) == (ROWS, True)
    user.press("Alt+F10")
    assert (user.line, [text for text in texts(rows) if text.startswith("left")]) == (LEFT, [])
    assert user.session.step == step


def test_an_overrun_shows_how_its_address_was_computed(last_block, run):
    [message] = [finding.message for finding in run.findings if (finding.kind, finding.line) == ("out-of-bounds", COPY)]
    assert f"offset = 384 (line {COPY - 1})" in message
    rows = last_block.show("variables").rows
    assert {f"first = 6  line {FIRST}", f"share = 2  line {FIRST - 1}"} <= set(texts(rows))
    last_block.click_row(rows, row_of(rows, "first = 6"))
    assert last_block.line == FIRST


def test_a_variable_leads_to_the_line_that_last_set_it(last_block):
    panel = last_block.show("variables")
    panel.go_to_last_write(row_of(panel.rows, "rows  2"))
    last_block.settle()
    assert last_block.line == ROWS


def test_a_watch_takes_a_variable_and_a_condition_sees_one_of_init(last_block):
    user = last_block
    user.session.breakpoints.add("watch left > total")
    user.press("Alt+F5")
    assert user.line == ROWS
    user.session.breakpoints.clear()
    user.session.breakpoints.add(f"{SOURCE.name}:{LEFT} if first == 2 * share")
    user.press("Alt+F5")
    assert (user.line, user.session.core) == (LEFT, 2)


def test_the_finding_leads_to_its_arithmetic(last_block, run):
    last_block.session.go_to_finding(next(finding for finding in run.findings if finding.kind == "integer-overflow"))
    assert (last_block.session.stack[0].line, last_block.session.core) == (LEFT, 3)
