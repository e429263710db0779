"""The socket between a run's child and its caller: one request goes down it, and news comes back."""

import json
import socket
from contextlib import suppress
from enum import StrEnum, auto
from typing import Any

from simulator.scratch import hold_alone

NO_SIGPIPE: int = getattr(socket, "MSG_NOSIGNAL", 0)  # the caller's program may have made that signal fatal
_LENGTH_BYTES = 8


class News(StrEnum):
    READY = auto()  # for the request; with the child's process id
    PROGRESS = auto()  # with a message
    RUNNING = auto()  # the user's time starts
    BUILDING = auto()  # it pauses, until the next RUNNING
    REFUSED = auto()  # with the fields of a LoadError
    FINISHED = auto()  # the recording is complete
    EXITED = auto()  # with the exit status; this comes from the warm process
    HUNG_UP = auto()  # nobody is left at the other end


def socket_pair() -> tuple[socket.socket, socket.socket]:
    ends = socket.socketpair()
    for end in ends:
        end.setblocking(True)  # whatever default the caller's program has set
        hold_alone(end)
    return ends


class Line:
    def __init__(self, end: socket.socket) -> None:
        self._end, self._unfinished = end, b""

    def close(self) -> None:
        self._end.close()

    # The caller's end

    def send(self, request: bytes) -> None:
        self._end.settimeout(None)
        self._write(len(request).to_bytes(_LENGTH_BYTES) + request)

    def listen(self, seconds: float) -> list[list[Any]]:
        """Returns as soon as there is news, or after that long with none."""
        self._end.settimeout(seconds)
        try:
            data = self._end.recv(1 << 16)
        except (TimeoutError, BlockingIOError):
            return []
        except ConnectionError:
            data = b""
        if not data:
            return [[News.HUNG_UP]]
        *lines, self._unfinished = (self._unfinished + data).split(b"\n")
        heard = []
        for line in filter(None, lines):
            with suppress(ValueError):  # a kill cut it short
                heard.append(json.loads(line))
        return heard

    # The child's end

    def receive(self) -> bytes | None:
        """None if the caller has hung up."""
        with suppress(ConnectionError), self._end.makefile("rb") as stream:
            length = int.from_bytes(stream.read(_LENGTH_BYTES))
            if length and len(request := stream.read(length)) == length:
                return request
        return None

    def tell(self, news: News, *details: object) -> None:
        self._write(f"\n{json.dumps([news, *details])}\n".encode())

    def await_hang_up(self) -> None:
        with suppress(OSError):
            self._end.recv(1)

    def _write(self, data: bytes) -> None:
        with suppress(OSError):  # the other end has gone, as the next read will show
            self._end.sendall(data, NO_SIGPIPE)
