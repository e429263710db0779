"""The caller's handle on one job in its child process."""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from npuviz.launch.process.child import Child, start_child
from npuviz.launch.process.line import News
from npuviz.launch.process.mailbox import Mailbox, encode_request
from npuviz.launch.process.postmortem import explain_death, overtime, stopped_by_user, too_much_output
from npuviz.launch.process.shortages import RUN_FOLDER_PREFIX, blaming_the_machine, require_room
from simulator.errors import LoadError
from simulator.findings import Finding
from simulator.frontends.job import EntryNeedsArguments, Job
from simulator.messages import message_from_json
from simulator.scratch import scratch_folder

if TYPE_CHECKING:
    from simulator.engine.machine import Gate
    from simulator.recording.recording import Recording

_KILL_GRACE_SECONDS = 5.0  # the child stops itself, and so can say where it was; this is for when it cannot
_STOP_SECONDS = 0.2  # for the program to come to its next instruction, where it stops most tidily
_LAUNCH_SECONDS = 0.5
_INTERRUPT_SECONDS = 2.0
_MAX_OUTPUT_BYTES = 1 << 28

Start = Callable[[Path], Child]


class RunningJob:
    """Making one starts the job, and `wait` moves it along. Closing it ends the child and removes the recording.

    It is for one thread at a time; any number of threads may each have their own.
    """

    def __init__(self, job: Job, *, expect_more: bool = True, start: Start | None = None) -> None:
        """`start` makes the child, given its output file, in place of the warm process."""
        self.progress = ""  # what the child is doing, in words
        self.has_ended = False
        self.fault: Finding | None = None  # why it ended, if the child did not live to record that
        self._job = job
        self._began_at: float | None = None
        self._building_since: float | None = None
        # Not the error itself: its traceback would make a cycle, which keeps the run's files open.
        self._refusal: Callable[[], LoadError] | None = None
        self._has_finished = False
        self._may_run_until: float | None = None
        self._stop_asked_at: float | None = None
        self._interrupted_at: float | None = None
        try:
            temporary = Path(tempfile.gettempdir())
            with blaming_the_machine(temporary / RUN_FOLDER_PREFIX), ExitStack() as stack:
                self._mailbox = Mailbox(stack.enter_context(scratch_folder(temporary, RUN_FOLDER_PREFIX)))
                self._mailbox.create()
                start = start or partial(start_child, job.source.suffix, expect_more=expect_more)
                self._child = start(self._mailbox.output_file)
                stack.callback(self._child.close)
                stack.callback(self.stop)
                self._request = encode_request(job, self._mailbox)
                self._closing = stack.pop_all()
        except OSError as error:
            raise LoadError(f"the run cannot start: {error.strerror}", error.filename) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def recording_folder(self) -> Path:
        return self._mailbox.recording

    @property
    def has_begun(self) -> bool:
        """Start-up and compilation are over. They are not the user's time, and have no limit."""
        return self._began_at is not None

    @property
    def is_building(self) -> bool:
        """A program that has begun may load a library, which is then compiled. That is not its time either."""
        return self._building_since is not None

    @property
    def steps(self) -> int:
        from simulator.recording.recording import recorded_steps

        return recorded_steps(self.recording_folder)

    @cached_property
    def gate(self) -> "Gate":
        """There is one once the job has begun."""
        from simulator.recording.gate import gate_of

        return gate_of(self.recording_folder)

    @contextmanager
    def held(self) -> Iterator[None]:
        """No instruction begins inside the block, and its time is not the program's."""
        from simulator.recording.gate import holding

        began = time.monotonic()
        with holding(self.gate):
            yield
        if self._began_at is not None:
            self._began_at += time.monotonic() - began

    def snapshot(self) -> "Recording | None":
        from simulator.recording.snapshot import snapshot

        with blaming_the_machine(self._mailbox.folder), self.held():
            return snapshot(self.recording_folder)

    def ask_to_stop(self) -> None:
        """Call it between waits until the job has ended: it insists more as time passes."""
        from simulator.frontends.rehearsal import cut_rehearsal_short

        gate, now = self.gate, time.monotonic()
        if self._may_run_until is None:  # with nothing recorded, it may be spinning in a trial
            with blaming_the_machine(self._mailbox.folder):
                cut_rehearsal_short(self._mailbox.folder)
            self._may_run_until = now if self.steps else now + _LAUNCH_SECONDS
        if now < self._may_run_until:
            return
        gate.stop = True
        if self._stop_asked_at is None or gate.busy:  # half an instruction would spoil the journal
            self._stop_asked_at = now
        elif self._interrupted_at is not None:
            if now - self._interrupted_at > _INTERRUPT_SECONDS:
                self.stop(stopped_by_user(self._job, self.steps, self._mailbox.last_stack()))
        elif now - self._stop_asked_at > _STOP_SECONDS:
            self._interrupted_at = now
            self._child.interrupt()

    def wait(self, seconds: float) -> bool:
        """Whether the job has ended. It returns early on any news. Raises LoadError if there is no run to open."""
        if not self.has_ended:
            with blaming_the_machine(self._mailbox.folder):
                for news, *details in self._child.listen(seconds):
                    self._take(news, details)
                self._check()
        return self.has_ended

    def stop(self, fault: Finding | None = None) -> None:
        """Ends the child now. What it has recorded stays until `close`."""
        if not self.has_ended:
            self._child.kill(wait=not self._has_finished)
            self.has_ended, self.fault = True, fault

    def close(self) -> None:
        self._closing.close()

    def _take(self, news: News, details: list[Any]) -> None:
        match news:
            case News.READY:
                self._child.line.send(self._request)
            case News.PROGRESS:
                self.progress = message_from_json(*details)
            case News.BUILDING:
                self._building_since = time.monotonic()
            case News.RUNNING if self._began_at is not None and self._building_since is not None:
                self._began_at += time.monotonic() - self._building_since
                self.progress, self._building_since = "Running", None
            case News.RUNNING:
                self.progress, self._began_at = "Running", time.monotonic()
            case News.REFUSED:
                needs_arguments, *fields = details
                self._refusal = partial(EntryNeedsArguments if needs_arguments else LoadError, *fields)
                self._has_finished = True
            case News.FINISHED:
                self._has_finished = True

    def _check(self) -> None:
        if self._has_finished or self._child.has_ended:
            self.stop()
            self._conclude()
        elif self._began_at is not None and not self.is_building:
            if time.monotonic() - self._began_at > self._job.timeout + _KILL_GRACE_SECONDS:
                self.stop(overtime(self._job))
            elif self._mailbox.output_file.stat().st_size > _MAX_OUTPUT_BYTES:
                self.stop(too_much_output(_MAX_OUTPUT_BYTES))

    def _conclude(self) -> None:
        require_room(self._mailbox.folder, after_a_crash=not self._has_finished)
        if self._refusal:
            raise self._refusal()
        if not self.has_begun:
            raise LoadError(f"the simulator's process could not start: {self._child.last_words()}")
        if not self._has_finished and self._interrupted_at is not None:
            self.fault = stopped_by_user(self._job, self.steps, self._mailbox.last_stack())
        elif not self._has_finished:
            child = self._child
            self.fault = explain_death(self._job, child.exit_status, self._mailbox.last_stack(), child.last_words())
