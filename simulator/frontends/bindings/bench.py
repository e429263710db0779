"""What a process keeps of the bindings that it has loaded, and the device on which the present run uses them.

A fork may begin another run with the same bindings, as long as no kernel has run before it.
"""

from typing import TypeVar

from simulator.frontends.job import Job
from simulator.recording.recorder import Recorder

Built = dict[tuple[object, ...], object]
_Made = TypeVar("_Made")


class Bench:
    job: Job
    recorder: Recorder

    def __init__(self) -> None:
        self.built: Built = dict[tuple[object, ...], object]


_Made = TypeVar("_Made")


bench = Bench()
