"""Runs a Job in a child process, so that nothing the user's program does can take the caller with it."""

import importlib
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from npuviz.launch.command_line import command_for, in_order, restated
from npuviz.launch.process.postmortem import add_fault
from npuviz.launch.process.running import RunningJob, Start
from npuviz.launch.process.shortages import blaming_the_machine, require_room
from npuviz.launch.process.uncompared import add_if_uncompared
from npuviz.launch.process.watching import STEPS_ANALYSED_A_SECOND, Pace, Watch
from npuviz.launch.source_kinds import SAVED_RUN, source_kind
from npuviz.model.result import Result
from npuviz.model.saved_run import about_of
from simulator.errors import LoadError
from simulator.frontends.job import Job

if TYPE_CHECKING:
    from simulator.recording.recording import Recording
    from simulator.trace import OrderName, Trace

_CANCEL_SECONDS = 0.02  # how soon `cancel` is noticed; the end of a run is noticed at once
_PROGRESS_SECONDS = 0.2


class Cancelled(Exception):
    """The caller's `cancel` event was set."""


def execute(
    job: Job,
    *,
    progress: Callable[[str], None] | None = None,
    cancel: threading.Event | None = None,
    expect_more: bool = True,
    watch: Watch | None = None,
    start: Start | None = None,
) -> Result:
    """Blocks until the run ends. With `expect_more`, the warm process gets ready for any other run meanwhile."""
    execution = _Execution(job, progress or (lambda message: None), cancel or threading.Event(), watch or Watch())
    with RunningJob(job, expect_more=expect_more, start=start) as running:
        return execution.follow(running)


def reordered(run: Result, order: "OrderName") -> Result:
    """The same recording, replayed in that order."""
    job = replace(run.job, order=order)
    job = job if source_kind(job.source) is SAVED_RUN else restated(job, run.job)
    return _result(run.trace.in_order(order), job)


class _Execution:
    def __init__(self, job: Job, report: Callable[[str], None], cancel: threading.Event, watch: Watch) -> None:
        self._job, self._report, self._cancel, self._watch = job, report, cancel, watch
        self._is_saved = source_kind(job.source) is SAVED_RUN
        self._show = None if self._is_saved else watch.show  # until its last row is back, it may prove damaged
        self._pace = Pace(watch.patience_seconds)

    def follow(self, running: RunningJob) -> Result:
        self._report("Starting")
        importlib.import_module("simulator.trace")  # while the child starts
        try:
            self._await_end(running)
        finally:
            self._watch.is_stoppable.clear()
        self._report("Timing and checking")
        if self._is_saved and running.fault:
            raise self._damaged(": its instructions cannot be executed")
        try:
            with blaming_the_machine(running.recording_folder):
                return self._analyse(_whole_recording(running, self._job))
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:
            if not self._is_saved:
                raise
            raise self._damaged(f" ({type(error).__name__}: {error})") from None

    def _await_end(self, running: RunningJob) -> None:
        announced, reported = "", time.monotonic()
        while not running.wait(_CANCEL_SECONDS):
            self._checkpoint()
            if running.has_begun:
                self._heed_watch(running)
            if running.progress != announced:
                self._report(announced := running.progress)
            elif running.has_begun and not running.is_building and time.monotonic() - reported > _PROGRESS_SECONDS:
                reported, steps = time.monotonic(), running.steps
                self._report(f"Running: {steps:,} instructions" if steps else "Running")

    def _heed_watch(self, running: RunningJob) -> None:
        watch = self._watch
        if not self._is_saved:
            watch.is_stoppable.set()
        if not watch.gates and running.steps:  # before that, the gate is also that of a rehearsal's trials
            watch.gates.append(running.gate)
        if watch.is_stopped.is_set():
            running.ask_to_stop()
        elif watch.hold.is_set() and watch.gates:
            with running.held():
                while watch.hold.is_set() and not watch.is_stopped.wait(_CANCEL_SECONDS):
                    self._checkpoint()
        elif self._show and self._pace.is_due(running.steps):
            self._show_snapshot(running, self._show)

    def _show_snapshot(self, running: RunningJob, show: Callable[[Result], None]) -> None:
        from simulator.trace import Trace

        began = time.monotonic()
        if recording := running.snapshot():
            show(self._result(Trace(recording)))
        self._pace.rest_after(recording.steps if recording else 0, time.monotonic() - began)

    def _analyse(self, recording: "Recording") -> Result:
        from simulator.trace import Trace

        is_long = self._pace.shown_steps or recording.steps > self._watch.patience_seconds * STEPS_ANALYSED_A_SECOND
        trace = Trace(recording)
        for analyse in (Trace.checked, Trace.advised):
            self._checkpoint()
            if self._show and is_long:
                self._show(self._result(trace))
            trace = analyse(trace, self._checkpoint)
        self._checkpoint()
        return self._result(trace)

    def _result(self, trace: "Trace") -> Result:
        return _result(trace.in_order("hardware") if self._job.order == "hardware" else trace, self._job)

    def _checkpoint(self) -> None:
        if self._cancel.is_set():
            raise Cancelled

    def _damaged(self, how: str) -> LoadError:
        return LoadError(f"the saved run is damaged{how}", str(self._job.source))


def _result(trace: "Trace", job: Job) -> Result:
    kind = source_kind(job.source)
    language = trace.language or kind.language
    if kind is SAVED_RUN:
        about = about_of(job.saved_head)
        command = about.command if job.order == about.order else in_order(about.command, job.order)
        return Result(trace, job, language, command, list(about.bookmarks))
    arguments = trace.recording.arguments
    return Result(trace, job, language, command_for(job, [*arguments("inputs")], [*arguments("outputs")]))


def _whole_recording(running: RunningJob, job: Job) -> "Recording":
    from simulator.recording.recording import Recording

    recording = Recording(running.recording_folder)
    if any(finding.kind == "crash" for finding in recording.catalog.findings):
        require_room(running.recording_folder, after_a_crash=True)
    if running.fault:
        add_fault(recording.catalog, running.fault)
    add_if_uncompared(recording, job)
    return recording
