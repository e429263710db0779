"""What the child sets up around the user's program, so that it ends in good time and says where it was."""

import faulthandler
import os
import shutil
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from npuviz.launch.process.line import Line
from npuviz.launch.process.mailbox import Mailbox

exit_now = os._exit

_GRACE_SECONDS = 0.5  # the engine keeps the time too, and stops more tidily: let it go first
_LONGEST_TIMER_SECONDS = 2e6


def end_with_parent(line: Line, mailbox: Mailbox) -> None:
    """The warm process sees to this too, where there is one, and needs no interpreter lock to do so."""

    def watch() -> None:
        line.await_hang_up()
        if sys.platform == "win32":
            shutil.rmtree(mailbox.folder, ignore_errors=True)
        else:
            os.killpg(os.getpid(), signal.SIGKILL)
        exit_now(1)

    threading.Thread(target=watch, name="lifeline", daemon=True).start()


class Timers:
    """faulthandler's timer needs no interpreter lock, so it ends even a loop in C."""

    def __init__(self, stack_file: int, timeout_seconds: float) -> None:
        self._stack_file, self._own_id = stack_file, os.getpid()
        self._start(min(timeout_seconds + _GRACE_SECONDS, _LONGEST_TIMER_SECONDS))

    @contextmanager
    def paused(self) -> Iterator[None]:
        """That one, and the alarm by which a C++ program is timed."""
        if os.getpid() != self._own_id:  # a fork has neither
            yield
            return
        seconds_left = self._ends_at - time.monotonic()
        faulthandler.cancel_dump_traceback_later()
        if sys.platform != "win32":
            alarm = signal.setitimer(signal.ITIMER_REAL, 0)
        try:
            yield
        finally:
            if sys.platform != "win32":
                signal.setitimer(signal.ITIMER_REAL, *alarm)
            self._start(max(seconds_left, _GRACE_SECONDS))

    def _start(self, seconds: float) -> None:
        self._ends_at = time.monotonic() + seconds
        faulthandler.dump_traceback_later(seconds, file=self._stack_file, exit=True)


def leave_stack_on_death(mailbox: Mailbox, timeout_seconds: float) -> Timers:
    stack_file = os.open(mailbox.stack_file, os.O_WRONLY | os.O_APPEND)
    faulthandler.enable(stack_file)
    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        faulthandler.register(signal.SIGALRM, stack_file, chain=True)  # the caller's way to stop a loop in Python
    own_id = os.getpid()

    def traced_exit(status: int) -> NoReturn:
        if os.getpid() == own_id:
            faulthandler.dump_traceback(stack_file)
        exit_now(status)

    os._exit = traced_exit
    return Timers(stack_file, timeout_seconds)


def limit_resources() -> None:
    """No core file in the user's folder, and a MemoryError well before the machine starts to swap."""
    if sys.platform == "win32":
        return
    import resource

    memory_bytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    for kind, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_DATA, memory_bytes * 3 // 4)):
        soft, hard = resource.getrlimit(kind)
        if soft == resource.RLIM_INFINITY or soft > most:
            with suppress(ValueError, OSError):  # macOS refuses some limits
                resource.setrlimit(kind, (most, hard))
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")  # if Linux must kill a process, this one, not the window
