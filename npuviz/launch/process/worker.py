"""The child process: waits for one request, and runs it into a recording. It is also the warm process's program."""

import importlib
import os
import pickle
import pkgutil
import random
import socket
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NoReturn

import numpy as np

from npuviz.launch.process import guards, warming
from npuviz.launch.process.capture import Capture
from npuviz.launch.process.expectations import record_expectations
from npuviz.launch.process.forking import fork_on_request
from npuviz.launch.process.line import Line, News
from npuviz.launch.process.mailbox import Mailbox, Request
from npuviz.launch.process.shortages import blaming_the_machine
from npuviz.launch.source_kinds import source_kind
from simulator.errors import LoadError
from simulator.frontends.clock import clock
from simulator.frontends.job import EntryNeedsArguments, Job
from simulator.frontends.rehearsal import rehearsing
from simulator.frontends.user_code import error_at, where_raised
from simulator.messages import Message, message_to_json
from simulator.native import library
from simulator.paths import cache_folder
from simulator.recording import files
from simulator.recording.recorder import Recorder, RunStopped
from simulator.shortage import shortage_behind

Prepare = Callable[[Job, Callable[[str], None]], Callable[[Recorder], None]]


def main(role: str, suffix: str) -> NoReturn:
    end = _socket_from_stdin()
    warming.get_ready_for(suffix)
    serve(fork_on_request(end) if role == "warm" else Line(end), _prepare, is_new=True)


def serve(line: Line, prepare: Prepare, *, is_new: bool) -> NoReturn:
    """A process that `is_new` has run none of the user's code."""
    own_id = os.getpid()
    line.tell(News.READY, own_id)
    try:
        if request := line.receive():
            _serve(pickle.loads(request), line, prepare, is_new)
    except LoadError as error:
        needs_arguments = isinstance(error, EntryNeedsArguments)
        line.tell(News.REFUSED, needs_arguments, error.message, error.file and str(error.file), error.line)
    if os.getpid() == own_id:  # and not a fork that the user's program made
        line.tell(News.FINISHED)
    guards.exit_now(0)  # without waiting for the user's threads


def _socket_from_stdin() -> socket.socket:
    """The user's program then reads end of file there."""
    if sys.platform == "win32":
        return socket.fromshare(sys.stdin.buffer.read())
    end = socket.socket(fileno=os.dup(0))
    _redirect(os.open(os.devnull, os.O_RDONLY), 0)
    return end


def _redirect(opened: int, *descriptors: int) -> None:
    for descriptor in descriptors:
        os.dup2(opened, descriptor)
    os.close(opened)


def _serve(request: Request, line: Line, prepare: Prepare, is_new: bool) -> None:
    mailbox = request.mailbox
    guards.end_with_parent(line, mailbox)
    with blaming_the_machine(cache_folder(), mailbox.folder):
        _take_callers_place(request)
        job = request.job()
        with _temporary_files_in(mailbox):
            run_kernel = prepare(job, lambda doing: line.tell(News.PROGRESS, message_to_json(doing)))
    with blaming_the_machine(mailbox.folder, job.workdir):
        new_recorder = pkgutil.resolve_name(source_kind(job.source).recorder)
        recorder = new_recorder(mailbox.recording, seed=job.seed, max_steps=job.max_steps, timeout=job.timeout)
        if is_new:
            _enter(job)
        capture = Capture(recorder, job.source)
        guards.limit_resources()
        recorder.while_held = guards.leave_stack_on_death(mailbox, job.timeout).paused
        clock.stopped = partial(_off_the_clock, recorder, line)
        line.tell(News.RUNNING)
        try:
            _run(job, run_kernel, recorder, mailbox.folder)
            capture.finish()
            recorder.close()
        finally:
            for failure in files.failed_writes:  # which the user's program may have caught
                raise LoadError(f"the run cannot be recorded: {failure.strerror}", failure.filename) from failure


@contextmanager
def _off_the_clock(recorder: Recorder, line: Line) -> Iterator[None]:
    line.tell(News.BUILDING)
    try:
        with recorder.while_held():
            yield
    finally:
        line.tell(News.RUNNING)


def _take_callers_place(request: Request) -> None:
    _redirect(os.open(request.mailbox.output_file, os.O_RDWR | os.O_APPEND), 1, 2)
    for name in os.environ.keys() - request.environment.keys():
        del os.environ[name]
    os.environ.update(request.environment.items() - os.environ.items())
    if request.current_folder:
        with suppress(OSError):
            os.chdir(request.current_folder)


@contextmanager
def _temporary_files_in(mailbox: Mailbox) -> Iterator[None]:
    callers = os.environ.get("TMPDIR")
    os.environ["TMPDIR"] = tempfile.tempdir = str(mailbox.compilers_folder)
    yield
    tempfile.tempdir = None
    del os.environ["TMPDIR"]
    if callers is not None:
        os.environ["TMPDIR"] = callers


def _prepare(job: Job, progress: Callable[[str], None]) -> Callable[[Recorder], None]:
    if not library.is_built(warming.NATIVE_MODULES):
        progress(Message("progress.engine"))
        library.build(warming.NATIVE_MODULES)
    kind = source_kind(job.source)
    front_end = pkgutil.resolve_name(kind.front_end)
    return front_end(job, progress) if kind.builds else partial(front_end, job)


def _enter(job: Job) -> None:
    """Make this long-started process look to the user's program like a new one, and the same every time."""
    if not sys.flags.safe_path:
        del sys.path[0]  # the folder in which `-m` found us
    sys.argv = [str(job.source)]
    sys.dont_write_bytecode = True
    importlib.invalidate_caches()
    random.seed(job.seed)
    np.random.seed(job.seed % 2**32)
    try:
        os.chdir(job.workdir)
    except OSError as error:
        raise LoadError(f"cannot work in this folder: {error.strerror}", str(job.workdir)) from None


def _run(job: Job, run_kernel: Callable[[Recorder], None], recorder: Recorder, scratch: Path) -> None:
    try:
        expect = partial(record_expectations, job, recorder)
        with rehearsing(recorder, scratch, job.timeout, vet=expect):
            run_kernel(recorder)
        expect()
    except RunStopped:
        pass  # its finding is recorded, and the outputs are too incomplete to compare
    except LoadError:
        raise
    except BaseException as error:
        if shortage_behind(error):
            raise
        where = where_raised(error, job.source)
        message = Message("process.raised", exception=traceback.format_exception_only(error)[-1].strip())
        recorder.add_finding(error_at(where, "crash", message))


if __name__ == "__main__":
    main(*sys.argv[1:])
