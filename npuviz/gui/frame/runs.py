"""Opening and rerunning targets."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Event

from PySide6.QtCore import QObject, Signal

from npuviz.catalog import bundled_folders
from npuviz.debugger.launching import Request
from npuviz.debugger.places import open_afresh, prepare, reopen
from npuviz.debugger.session import Change, Session
from npuviz.debugger.settings import LaunchForm
from npuviz.gui.frame.task import Report, Tasks
from npuviz.gui.frame.watcher import SaveWatcher
from npuviz.launch_file import LAUNCH_FILE_NAME
from npuviz.results import Run
from npuviz.runner import execute
from npuviz.saved_run import SUFFIX as SAVED_SUFFIX
from simulator.errors import LoadError


class Runs(QObject):
    """`request` is what was last asked for, and what Rerun runs; `run` is the last that succeeded."""

    opened = Signal()
    failed = Signal(object)  # a LoadError

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.run: Run | None = None
        self.request: Request | None = None
        self.tasks = Tasks(self)
        self._session = session
        self._run_request: Request | None = None
        self._watcher = SaveWatcher(self)
        self._watcher.saved.connect(self.rerun)
        session.subscribe(self._keep_bookmarks)

    @property
    def title(self) -> str:
        target = self.request.target if self.request else ""
        return Path(target).name if isinstance(target, str) else target.title

    @property
    def shown_title(self) -> str:
        return self.run._title if self.run else self.title

    @property
    def in_hardware_order(self) -> bool:
        return self.run is not None and self.run._trace.order == "hardware"

    @property
    def has_source(self) -> bool:
        """Whether what was asked for can run with other arguments, as a saved run cannot."""
        target = self.request.target if self.request else SAVED_SUFFIX
        return not str(target if isinstance(target, str) else target.source).lower().endswith(SAVED_SUFFIX)

    def open(self, target: str, keywords: dict[str, object] | None = None) -> None:
        if target not in bundled_folders():
            target = os.path.abspath(os.path.expanduser(target))  # noqa: PTH100, PTH111 (these never raise)
        self._watcher.stop()
        self._start(Request(target, keywords or {}))

    def rerun(self) -> None:
        if self.request:
            self._start(self.request)

    def switch_order(self) -> None:
        if self.request:
            self._start(replace(self.request, order="program" if self.in_hardware_order else "hardware"))

    def launch(self, form: LaunchForm) -> None:
        if self.request:
            self._start(replace(self.request, form=form))

    def adopt(self, run: Run) -> None:
        """Show a run that was made elsewhere."""
        self.request = Request(run._job)
        self._succeed(run)

    def cancel(self) -> None:
        if self.tasks.busy and self.run and self.request != self._run_request:
            self.request = self._run_request
            self._watcher.stop()
            self._watch(self.run)
        self.tasks.cancel()

    def shut_down(self) -> None:
        self._watcher.stop()
        self.tasks.shut_down()

    def _start(self, request: Request) -> None:
        self.request = request
        self.tasks.start(self.title, partial(_run, request), self._succeed, self._fail)

    def _succeed(self, run: Run) -> None:
        same_source = self.run is not None and self.run._job.source == run._job.source
        reordered = self.run is not None and self.run._trace.order != run._trace.order
        self.run = self._session.run = run
        self._run_request = self.request
        if same_source and (self.has_source or reordered):
            reopen(self._session, run._trace)
        else:
            open_afresh(self._session, run._trace, run._bookmarks)
        self._watch(run)
        self.opened.emit()

    def _keep_bookmarks(self, changes: Change) -> None:
        """So that `run.save` has them, from the console or after `run.show()`."""
        if Change.BOOKMARKS in changes and self.run:
            self.run._bookmarks = list(self._session.bookmarks)

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, LoadError):
            error = LoadError(f"internal error, {type(error).__name__}: {error}")
        self._watcher.watch([*self._target_file(), *filter(None, [error.file])])
        self.failed.emit(error)

    def _watch(self, run: Run) -> None:
        reference = [str(run._job.reference.file)] if run._job.reference else []
        if self.has_source:
            self._watcher.watch([*self._target_file(), *run._trace.sources, *reference])

    def _target_file(self) -> list[str]:
        if self.request is None or not isinstance(self.request.target, str):
            return []
        path = bundled_folders().get(self.request.target, Path(self.request.target))
        return [str(path / LAUNCH_FILE_NAME if os.path.isdir(path) else path)]  # noqa: PTH112 (never raises)


def _run(request: Request, report: Report, cancel: Event) -> Run:
    run = execute(request.job(), progress=report, cancel=cancel)
    prepare(run._trace)
    return run
