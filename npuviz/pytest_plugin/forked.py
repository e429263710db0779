"""One test in a fork of pytest's process, which has imported its file and loaded its bindings."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

from simulator.frontends.ascendc.build.cache import Progress
from simulator.frontends.bindings.bench import Built, bench
from simulator.frontends.bindings.mismatches import expect_as_passed
from simulator.frontends.bindings.outcomes import Outcomes
from simulator.frontends.bindings.run import as_test, begin_run
from simulator.frontends.job import Job
from simulator.recording.recorder import Recorder
from simulator.recording.records import Print

_MOST_LINES = 10_000


@dataclass
class Letter:
    """What the fork leaves for its parent. It is written anew after each report, in case the fork dies."""

    reports: list[dict[str, Any]] = field(default_factory=list)
    built: Built = field(default_factory=dict)


class ForkedTest:
    def __init__(self, item: pytest.Item, outcomes: Outcomes, file: Path) -> None:
        self._item, self._outcomes, self._file = item, outcomes, file
        self._letter, self._printed = Letter(), ""
        self._write()

    def prepare(self, job: Job, progress: Progress) -> Callable[[Recorder], None]:
        return partial(self._run, job, progress)

    def read_letter(self) -> Letter:
        letter: Letter = pickle.loads(self._file.read_bytes())
        return letter

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        config = self._item.config
        self._letter.reports.append(config.hook.pytest_report_to_serializable(config=config, report=report))
        self._letter.built, self._printed = bench.built, report.capstdout + report.capstderr
        self._write()

    def _run(self, job: Job, progress: Progress, recorder: Recorder) -> None:
        plugins = self._item.config.pluginmanager
        for listener in plugins.hook.pytest_runtest_logreport.get_hookimpls():  # the parent will tell them
            if not (listener.wrapper or listener.hookwrapper):
                listener.function = lambda *_: None  # type: ignore[misc]
        plugins.register(self)
        self._outcomes.refusal = None
        begin_run(job, recorder, progress)
        recorder.add_source(job.source)
        try:
            with as_test():
                runtestprotocol(self._item, nextitem=None)
            for line in self._printed.splitlines()[:_MOST_LINES]:
                recorder.add_print(Print(line, recorder.steps))
        finally:
            bench.end()
        if self._outcomes.refusal:
            raise self._outcomes.refusal
        expect_as_passed(recorder)

    def _write(self) -> None:
        draft = self._file.with_suffix(".draft")
        draft.write_bytes(pickle.dumps(self._letter))
        draft.replace(self._file)
