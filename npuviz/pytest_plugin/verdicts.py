"""Adds what a run has found to pytest's reports."""

import re
import zlib
from pathlib import Path

import pytest

from npuviz.api.run import Run
from npuviz.model.saved_run import SUFFIX
from npuviz.testing import assert_clean

_LONGEST_NAME = 150


def faults_of(run: Run, item: pytest.Item) -> str:
    """Its errors in words, or nothing. With `--save`, a run that has any is kept."""
    folder = item.config.getoption("npuviz_save")
    try:
        assert_clean(run, save=folder and item.config.invocation_params.dir / folder / _file_name(item.nodeid))
    except AssertionError as error:
        return str(error)
    return ""


def warnings_of(run: Run) -> list[list[str]]:
    """Each is a place with a kind, and a message."""
    return [
        [f"{finding.file or ''}{f':{finding.line}' if finding.line else ''}: {finding.kind}", str(finding.message)]
        for finding in run.findings
        if finding.severity == "warning"
    ]


def fail(report: pytest.TestReport, item: pytest.Item, words: str, *, replaces: bool = False) -> None:
    """A test that has failed by itself keeps its own account, unless this `replaces` it."""
    if report.failed and not replaces and not str(report.longrepr).startswith("[XPASS(strict)]"):
        report.sections.append(("npuviz", words))
    elif hasattr(report, "wasxfail") or str(report.longrepr).startswith("[XPASS(strict)]"):
        report.outcome, report.longrepr, report.wasxfail = "skipped", words, getattr(report, "wasxfail", "")
    else:
        report.outcome, report.longrepr = "failed", words


def _file_name(nodeid: str) -> Path:
    """Two tests never get the same."""
    plain = nodeid.replace(".py::", ".").replace("::", ".")
    safe = re.sub(r"[^\w.=-]+", "_", plain, flags=re.ASCII).strip("_.")[-_LONGEST_NAME:]
    return Path(safe + ("" if safe == plain else f"-{zlib.crc32(nodeid.encode(errors='replace')):08x}") + SUFFIX)
