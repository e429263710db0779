"""A run's process that is a fork of the caller, for a caller that has prepared something which the run needs."""

import os
import signal
import socket
import sys
import warnings
from pathlib import Path
from typing import Any, NoReturn

from npuviz.launch.process import guards, worker
from npuviz.launch.process.child import Child
from npuviz.launch.process.line import Line, News, socket_pair
from npuviz.launch.process.warm import kill_group


class OwnFork(Child):
    """`prepare` takes the place of the front end."""

    def __init__(self, prepare: worker.Prepare, output_file: Path) -> None:
        super().__init__(output_file)
        near_end, far_end = socket_pair()
        descriptor = os.dup(far_end.fileno())  # a fork closes its copies of both ends
        for stream in (sys.stdout, sys.stderr):
            stream.flush()
        with far_end, warnings.catch_warnings(action="ignore"):  # of threads, such as those of pytest-xdist
            self._id = os.fork()
        if not self._id:
            near_end.close()
            _serve(descriptor, prepare)
        os.close(descriptor)
        self.line = Line(near_end)

    def listen(self, seconds: float) -> list[list[Any]]:
        heard = self.line.listen(seconds)
        if heard == [[News.HUNG_UP]]:
            self._reap()
        return heard

    def kill(self, *, wait: bool) -> None:
        if not self.has_ended:
            os.kill(self._id, signal.SIGKILL)
            self._reap()

    def interrupt(self) -> None:
        if not self.has_ended:
            os.kill(self._id, signal.SIGALRM)

    def _reap(self) -> None:
        os.waitid(os.P_PID, self._id, os.WEXITED | os.WNOWAIT)  # its id stays its own until its group has gone too
        kill_group(self._id)
        self.has_ended, self.exit_status = True, os.waitstatus_to_exitcode(os.waitpid(self._id, 0)[1])


def _serve(descriptor: int, prepare: worker.Prepare) -> NoReturn:
    try:
        os.setsid()
        worker.serve(Line(socket.socket(fileno=descriptor)), prepare, is_new=False)
    finally:
        guards.exit_now(1)
