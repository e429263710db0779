"""Launch files, operator folders and scripts as tests."""

import os
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from npuviz.api.run import Run
from npuviz.launch.discovery import is_launch_file
from npuviz.launch.launch_file import LAUNCH_FILE_NAME
from npuviz.launch.operator_cases import cases_of
from npuviz.launch.process import execute
from npuviz.launch.source_kinds import source_kind
from npuviz.launch.targets import resolve
from npuviz.pytest_plugin.runner import Runner
from npuviz.pytest_plugin.verdicts import faults_of, warnings_of
from simulator.errors import LoadError
from simulator.frontends.ascendc.project.layout import HOST_FOLDER, KERNEL_FOLDER
from simulator.frontends.ascendc.project.survey import find_projects
from simulator.frontends.bindings.bench import bench


class Targets:
    """A pytest plug-in."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        if not is_launch_file(file_path):
            return None
        return _LaunchFile.from_parent(parent, path=file_path, given=self._runner.keywords)

    def pytest_collect_directory(self, path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        is_operator = all((path / name).is_dir() for name in (HOST_FOLDER, KERNEL_FOLDER))
        named = (Path(os.path.realpath(each.partition("::")[0])) for each in parent.config.args)
        if (
            not is_operator
            or (path / LAUNCH_FILE_NAME).is_file()
            or any(path.resolve() in each.parents for each in named)
        ):
            return None
        return _Operator.from_parent(parent, path=path, given=self._runner.keywords)

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        """A file that has no tests and launches kernels as it is imported is a script, and one test."""
        launches = len(bench.recorder.launches)
        report = yield
        if isinstance(collector, pytest.Module) and len(bench.recorder.launches) > launches and not report.result:
            item = _Target.from_parent(collector, name="script", target=collector.path, given=self._runner.keywords)
            return pytest.CollectReport(collector.nodeid, "passed", None, [item])
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, Any]:
        report = yield
        if isinstance(item, _Target) and report.when == "call":
            report.npuviz_warnings = item.warnings
        return report


class _Target(pytest.Item):
    is_own_run = True

    def __init__(self, *, target: Path, given: dict[str, Any], **more: Any) -> None:
        super().__init__(**more)
        self._target, self._given = target, given
        self.warnings: list[list[str]] = []

    def runtest(self) -> None:
        try:
            unused = source_kind(resolve(self._target).source).unused_keywords
            job = resolve(self._target, **{key: value for key, value in self._given.items() if key not in unused})
            run = Run(execute(job))
            self.warnings, words = warnings_of(run), faults_of(run, self)
        except LoadError as error:
            words = f"It could not start: {error}"
        if words:
            pytest.fail(words, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.nodeid


class _LaunchFile(pytest.File):
    def __init__(self, *, given: dict[str, Any], **more: Any) -> None:
        super().__init__(**more)
        self._given = given

    def collect(self) -> Iterator[pytest.Item]:
        yield _Target.from_parent(self, name="run", target=self.path, given=self._given)


class _Operator(pytest.Directory):
    """A test for each of its cases."""

    def __init__(self, *, given: dict[str, Any], **more: Any) -> None:
        super().__init__(**more)
        self._given = given

    def collect(self) -> Iterator[pytest.Item]:
        for project in find_projects(self.path):
            prefix = "" if project.target == self.path else f"{project.target.stem}-"
            for case in ([] if project.is_for_other_chips else _case_names(project.target)) or [None]:
                item = _Target.from_parent(
                    self, name=prefix + (case or "run"), target=project.target, given=self._given | {"case": case}
                )
                if project.is_for_other_chips:
                    item.add_marker(pytest.mark.skip("it is only for other chips"))
                yield item


def _case_names(target: Path) -> list[str | None]:
    try:
        return [case.name for case in cases_of(resolve(target))]
    except LoadError:  # its run will say why
        return []
