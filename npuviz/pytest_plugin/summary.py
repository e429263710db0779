"""Warnings fail no test, so they are listed at the end, once for each line."""

from collections import defaultdict
from typing import Any

import pytest

_MOST_SHOWN = 20


class Summary:
    def __init__(self) -> None:
        self._tests: defaultdict[str, dict[str, str]] = defaultdict(dict)  # by place and kind: each test's message

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        for heading, message in getattr(report, "npuviz_warnings", ()):
            self._tests[heading].setdefault(report.nodeid, message)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._tests:
            terminalreporter.section("npuviz warnings", yellow=True)
        for heading, tests in list(self._tests.items())[:_MOST_SHOWN]:
            (first, message), *others = tests.items()
            terminalreporter.line(f"{heading}, in {first}" + f" and {len(others)} more" * bool(others))
            terminalreporter.line(f"    {message}")
        if len(self._tests) > _MOST_SHOWN:
            terminalreporter.line(f"and {len(self._tests) - _MOST_SHOWN} more")
