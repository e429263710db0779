"""Many kernels in a row, for `npuviz run --all` and the Suite page: which they are, and how each one came out."""

import threading
from collections.abc import Callable, Container
from dataclasses import replace
from pathlib import Path
from typing import Any

from npuviz.launch.bundled import bundled, bundled_folders, missing_packages
from npuviz.launch.discovery import find_launch_files
from npuviz.launch.process import execute
from npuviz.launch.process.watching import Watch
from npuviz.launch.source_kinds import source_kind
from npuviz.launch.targets import resolve
from npuviz.model.result import Result
from npuviz.model.suite_row import Case, Row, row_of
from simulator.errors import LoadError
from simulator.frontends.ascendc.project.survey import find_projects

FOR_OTHER_CHIPS = "it is only for other chips"


def find_cases(folder: str | None, tell_skipped: Callable[[str, str], None]) -> list[Case]:
    """A folder's launch files, or else its samples and operators; with no folder, the bundled kernels.

    `tell_skipped` gets the name of what is left out, and why.
    """
    if not folder:
        for name, packages in missing_packages().items():
            tell_skipped(name, f"it needs {' and '.join(packages)}")
        return [Case(each.name, each.name, each.faulty) for each in bundled()]
    root = Path(folder)
    if not root.is_dir():
        raise LoadError("--all takes a folder of launch files or projects, or nothing for the bundled kernels", folder)
    found = find_launch_files(root)
    for path, reason in found.skipped.items():
        tell_skipped(path.relative_to(root).as_posix(), reason)
    paths = [*found.files, *found.unreachable]
    for project in [] if found.files else find_projects(root):
        if project.is_for_other_chips:
            tell_skipped(_name(project.target, root), FOR_OTHER_CHIPS)
        else:
            paths.append(project.target)
    if not paths:
        raise LoadError("there is no launch file in this folder or below it, and no project for this chip", folder)
    paths.sort(key=lambda path: (path.parent.parts, path.name))
    kernels = bundled_folders()
    return [Case(_name(path, root), _target(path, kernels), error=found.unreachable.get(path)) for path in paths]


def _name(path: Path, root: Path) -> str:
    return root.resolve().name if path == root else path.relative_to(root).as_posix()


def _target(path: Path, kernels: Container[str]) -> str:
    """A bare name could be taken for a bundled kernel's."""
    return f"./{path}" if str(path) in kernels else str(path)


def run_case(
    case: Case,
    keywords: dict[str, Any],
    *,
    progress: Callable[[str], None] | None = None,
    cancel: threading.Event | None = None,
    expect_more: bool = True,
    watch: Watch | None = None,
    build_only: bool = False,
) -> tuple[Row, Result | None]:
    """There is no Result if it could not start. The row is small, and does not keep the run in memory."""
    try:
        if case.error:
            raise case.error
        job = replace(resolve(case.target, **keywords), build_only=build_only)
        if build_only and not source_kind(job.source).builds:
            raise LoadError("only Ascend C can be built without running it", str(job.source))
        run = execute(job, progress=progress, cancel=cancel, expect_more=expect_more, watch=watch)
    except LoadError as error:
        return Row(case, passed=False, error=str(error)), None
    return row_of(case, run), run
