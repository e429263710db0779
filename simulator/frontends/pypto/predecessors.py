"""Finds signals and reads that do not follow what they should.

The vendor's compiler orders a device's calls on shared memory only by the tensors that they take, `pred` among them.
"""

from collections import defaultdict
from collections.abc import Hashable
from typing import Literal

from simulator.frontends.pypto.running import running
from simulator.frontends.tiler.operations import Operation
from simulator.messages import Message


class Predecessors:
    """The calls of one kind on one symmetric tensor, such as its puts."""

    def __init__(self, kind: Literal["put", "wait"]) -> None:
        self._kind = kind
        self._calls: defaultdict[Hashable, dict[Operation, None]] = defaultdict(dict)

    def note(self) -> None:
        self._calls[_body()][_called()] = None

    def require(self, name: str) -> None:
        """The current call must follow one of those that the same turn of its loop has made, if there are any."""
        called, earlier = _called(), self._calls.get(_body())
        if earlier and not _ancestors(called) & earlier.keys():
            last = next(reversed(earlier))
            message = Message(
                f"pypto.not-after-{self._kind}", call=called.name, other=last.name, line=last.stack[0].line, name=name
            )
            running().report("core-race", message)


def _body() -> Hashable:
    return running().rank, running().loops


def _called() -> Operation:
    called = running().operation
    assert called
    return called


def _ancestors(called: Operation) -> set[Operation]:
    found, waiting = {called}, [called]
    while waiting:
        fresh = waiting.pop().sources.keys() - found
        found |= fresh
        waiting += fresh
    return found
