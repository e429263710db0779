"""Signals between devices."""

from collections.abc import Callable

from simulator.frontends.tiler.emitter import Emitter
from simulator.frontends.tiler.stages.base import Box
from simulator.frontends.tiler.stages.small import Single


class Signal(Single):
    """`deliver` gets the channel on which it has signalled."""

    essential = True

    def __init__(self, deliver: Callable[[int], None]) -> None:
        self.reads, self.writes, self._deliver = [], [], deliver

    def run(self, emitter: Emitter, box: Box) -> None:
        channel = emitter.recorder.new_channel()
        emitter.meet("signal", channel)
        self._deliver(channel)


class Wait(Single):
    """`receive` lets other devices run until the wait is over, and gives the channels of the signals that ended it."""

    essential = True

    def __init__(self, receive: Callable[[], list[int]]) -> None:
        self.reads, self.writes, self._receive = [], [], receive

    def block(self) -> None:
        self._channels = self._receive()

    def run(self, emitter: Emitter, box: Box) -> None:
        for channel in self._channels:
            emitter.meet("await", channel)
