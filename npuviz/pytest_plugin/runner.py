"""Makes a run of each test."""

import faulthandler
import json
import os
import tempfile
import time
from collections.abc import Generator
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import pytest

from npuviz.api.run import Run
from npuviz.launch.process import execute, warming
from npuviz.launch.process.child import CAN_FORK
from npuviz.launch.process.own_fork import OwnFork
from npuviz.pytest_plugin.forked import ForkedTest
from npuviz.pytest_plugin.options import keywords_beside
from npuviz.pytest_plugin.verdicts import fail, faults_of, warnings_of
from simulator.errors import LoadError
from simulator.frontends.bindings.bench import bench
from simulator.frontends.bindings.outcomes import Outcomes
from simulator.frontends.bindings.pytest_files import name_of
from simulator.frontends.bindings.run import begin_run
from simulator.frontends.job import Job
from simulator.frontends.torch_device.installing import when_imported
from simulator.native import library
from simulator.recording.recorder import Recorder
from simulator.scratch import scratch_folder


class Runner:
    """A pytest plug-in. Collection is a run too, which nobody sees, so that importing a file can use the device."""

    def __init__(self, config: pytest.Config, keywords: dict[str, Any]) -> None:
        self.keywords, self.outcomes, self._config = keywords, Outcomes(), config
        self._beside = cache(keywords_beside)
        config.add_cleanup((closing := ExitStack()).close)
        self._folder = closing.enter_context(scratch_folder(Path(tempfile.gettempdir()), "npuviz-tests-"))
        (self._folder / "collection").mkdir()
        if not library.is_built(warming.NATIVE_MODULES):
            library.build(warming.NATIVE_MODULES)
        warming.load_engine()
        when_imported("torch", lambda torch: torch.set_num_threads(1))  # its pool of threads would hang a fork
        start = config.invocation_params.dir
        begin_run(Job(start / "conftest.py", start, **keywords), Recorder(self._folder / "collection"), self._tell)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        if isinstance(collector, pytest.Module):
            try:
                bench.job = self._job(collector.path)
            except LoadError as error:
                collector.collect = partial(_refuse, collector, error)  # type: ignore[method-assign, assignment]
        return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_exception_interact(self, call: pytest.CallInfo[Any], report: Any) -> Generator[None, None, None]:
        if call.when == "collect" and call.excinfo and isinstance(call.excinfo.value, LoadError):
            report.longrepr = str(call.excinfo.value)
        return (yield)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        if file := self._config.getoption("npuviz_names"):
            file.write_text(json.dumps([name_of(item) for item in session.items if isinstance(item, pytest.Function)]))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool | None:
        if getattr(item, "is_own_run", False):
            return None
        item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        for report in self._reports(item):
            item.ihook.pytest_runtest_logreport(report=report)
        item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True

    def _reports(self, item: pytest.Item) -> list[pytest.TestReport]:
        item.session._setupstate.teardown_exact(None)  # noqa: SLF001 (what a launch file's test has left set up)
        began, job = time.monotonic(), self._job(item.path, entry=name_of(item))
        forked, run, words = ForkedTest(item, self.outcomes, self._folder / "letter"), None, ""
        is_forked = CAN_FORK and not bench.has_launched
        if "tmp_path_factory" in getattr(item, "fixturenames", ()):
            item.config._tmp_path_factory.getbasetemp()  # type: ignore[attr-defined]  # noqa: SLF001 (one for all forks)
        faulthandler.cancel_dump_traceback_later()  # a fork would wait for its thread
        try:
            run = Run(execute(job, progress=self._tell, start=partial(OwnFork, forked.prepare) if is_forked else None))
            words = faults_of(run, item)
        except LoadError as error:
            words = f"It could not run: {error}"
        letter, hook = forked.read_letter(), self._config.hook
        bench.built |= letter.built
        reports = [hook.pytest_report_from_serializable(config=self._config, data=each) for each in letter.reports]
        if run is None or any(hasattr(each, "npuviz_stopped") for each in reports):  # subtests all fail by that
            reports = [each for each in reports if type(each) is pytest.TestReport]
        own = [each for each in reports if type(each) is pytest.TestReport]
        deciding = next((each for each in own if each.when == "call" or not each.passed), None)
        if deciding is None:
            keywords: dict[str, Any] = dict.fromkeys(item.keywords, 1)
            seconds = time.monotonic() - began
            deciding = pytest.TestReport(item.nodeid, item.location, keywords, "passed", None, "call", duration=seconds)
            reports.append(deciding)
        if not any(each.when == "teardown" for each in own):
            reports.append(pytest.TestReport(item.nodeid, item.location, deciding.keywords, "passed", None, "teardown"))
        if words.partition("the test is skipped: ")[1] and not is_forked:
            deciding.outcome, deciding.longrepr = "skipped", (str(item.path), 0, words.rpartition("is skipped: ")[2])
        elif words:
            fail(deciding, item, words, replaces=run is None or hasattr(deciding, "npuviz_stopped"))
        if run:
            deciding.npuviz_warnings = warnings_of(run)  # type: ignore[attr-defined]
            self._show_prints(run, deciding)
        return reports

    def _show_prints(self, run: Run, report: pytest.TestReport) -> None:
        prints = run.result.trace.recording.catalog.prints
        if self._config.getoption("capture") == "no":
            print("".join(f"{each.text}\n" for each in prints), end="")
        elif lines := [each.text for each in prints if each.core is not None]:
            report.sections.append(("Printed by kernels", "\n".join(lines)))

    def _job(self, file: Path, **more: Any) -> Job:
        given, start = self.keywords | more, self._config.invocation_params.dir
        if self._config.getoption("noconftest"):
            given["args"] = ("--noconftest",)
        beside = self._beside(file)
        keywords = beside | given | {"defines": beside.get("defines", {}) | given.get("defines", {})}
        job = Job(file, start, target=os.path.relpath(file, start), title=more.get("entry", file.stem), **keywords)
        return replace(job, given=tuple(key for key, value in keywords.items() if value != {}))

    def _tell(self, doing: str) -> None:
        """Only of compiling, which can take minutes, and only to someone who watches."""
        terminal, capture = map(self._config.pluginmanager.get_plugin, ("terminalreporter", "capturemanager"))
        if terminal and capture and terminal.isatty() and doing.startswith(("Compiling", "Building")):
            with capture.global_and_fixture_disabled():
                terminal.write_line(str(doing))


def _refuse(collector: pytest.Collector, error: LoadError) -> None:
    raise collector.CollectError(str(error))
