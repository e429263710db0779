"""The manual's Python examples run, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import npuviz

ROOT = Path(__file__).resolve().parents[1]
PAGES = [*ROOT.glob("README.md"), *sorted((ROOT / "docs").glob("*.md"))]
# An example, and what it prints if a plain block follows it.
EXAMPLE = re.compile(r"^```python\n(.*?)^```\n(?:\n```\n(.*?)^```)?", re.MULTILINE | re.DOTALL)
PAGE_EXAMPLES = [(page, match) for page in PAGES for match in EXAMPLE.finditer(page.read_text(encoding="utf-8"))]


def examples(wanted):
    return [
        pytest.param(match[1], match[2], id=f"{page.name}:{match.string.count(chr(10), 0, match.start()) + 1}")
        for page, match in PAGE_EXAMPLES
        if wanted(match[1])
    ]


def is_test_file(code):
    return code.startswith("# test_")


def uses_the_api(code):
    return "npuviz." in code and not is_test_file(code)


@pytest.mark.parametrize(("code", "printed"), examples(uses_the_api))
def test_an_example_runs(code, printed, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(npuviz.Run, "show", lambda run: None)
    exec(code, {"npuviz": npuviz})
    assert printed is None or capsys.readouterr().out == printed


@pytest.mark.parametrize(("code", "_"), examples(lambda code: not uses_the_api(code) and not is_test_file(code)))
def test_a_piece_of_a_kernel_is_python(code, _):
    compile(code, "example", "exec")


@pytest.mark.parametrize(("code", "_"), examples(is_test_file))
def test_the_sweep_runs_in_parallel_and_keeps_only_its_failures(code, _, tmp_path):
    (tmp_path / "test_shapes.py").write_text(code.replace("[x + y]", "[x + y + (rows * columns == 128 * 512)]"))
    command = [sys.executable, "-m", "pytest", "-n", "2", "-p", "no:pytest-qt"]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    output = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout
    assert "1 failed, 3 passed" in output and "error: mismatch" in output
    [kept] = (tmp_path / "failures").iterdir()
    assert kept.name == "128x512.npurun" and not npuviz.load(kept).ok


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
