"""Runs one test of a pytest file as a run's program."""

import re
from collections.abc import Generator
from typing import Any

import pytest

from simulator.errors import LoadError
from simulator.frontends.bindings.outcomes import Outcomes
from simulator.frontends.job import EntryNeedsArguments, Job
from simulator.frontends.locating import located
from simulator.frontends.torch_device.backend import state
from simulator.hints import did_you_mean
from simulator.recording.recorder import RunStopped

_ALONE = "-q --disable-warnings --no-header --tb=short --capture=no --color=no"
_ALONE += " -p no:cacheprovider -p no:faulthandler -o addopts="
_NAMES_SHOWN = 6


def name_of(item: pytest.Item) -> str:
    """As `entry` takes it."""
    return item.nodeid.partition("::")[2]


def run_test(job: Job) -> None:
    """`args` go to pytest."""
    choice, outcomes = _Choice(job), Outcomes()
    status = pytest.main([*_ALONE.split(), *map(str, job.args), str(job.source)], [choice, outcomes])
    state.backend.check()
    if problem := choice.problem or outcomes.refusal:
        raise problem
    if not choice.has_run:
        why = f"the test is skipped: {choice.skipped}" if choice.skipped else f"pytest ended with status {int(status)}"
        raise LoadError(why, str(job.source))


class _Choice:
    def __init__(self, job: Job) -> None:
        self._job = job
        self.problem: BaseException | None = None
        self.has_run, self.skipped = False, ""

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self) -> Generator[None, None, None]:
        try:
            return (yield)
        except Exception as error:
            self._note(error)
            raise

    def pytest_exception_interact(self, call: pytest.CallInfo[Any]) -> None:
        if call.when == "collect" and call.excinfo:
            self._note(call.excinfo.value)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self._note_skip(report)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        names, entry, source = list(map(name_of, items)), self._job.entry, str(self._job.source)
        if entry:
            head, bracket, rest = entry.partition("[")
            wanted = re.escape(head.replace(".", "::") + bracket + rest)
            items[:] = [item for item in items if re.fullmatch(rf"(.*::)?{wanted}(\[.*|::.*)?", name_of(item))]
        listed = ", ".join(names[:_NAMES_SHOWN]) + ", …" * (len(names) > _NAMES_SHOWN)
        if self.problem or self.skipped:
            items.clear()
        elif entry and not items:
            hint = did_you_mean(entry, names, f"it has {listed or 'none'}")
            self.problem = LoadError(f"the file has no test {entry!r}{hint}", source)
        elif not entry and len(items) > 1:
            problem = f"the file has {len(items)} tests: run them with `npuviz test`, or choose an entry from {listed}"
            self.problem = EntryNeedsArguments(problem, source)
            items.clear()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._note_skip(report)
        self.has_run |= report.failed or (report.when == "call" and not report.skipped) or hasattr(report, "wasxfail")

    def _note_skip(self, report: pytest.CollectReport | pytest.TestReport) -> None:
        if report.skipped and isinstance(report.longrepr, tuple):
            self.skipped = report.longrepr[2].removeprefix("Skipped: ")

    def _note(self, error: BaseException) -> None:
        while error.__cause__ and type(error).__module__.startswith(("_pytest", "pytest")):
            error = error.__cause__
        refusal = (
            error
            if isinstance(error, LoadError)
            else LoadError(f"the import stopped with {type(error).__name__}: {error}")
        )
        self.problem = self.problem or (
            error if isinstance(error, RunStopped) else located(refusal, error, self._job.source)
        )
