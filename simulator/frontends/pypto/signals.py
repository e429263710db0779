"""The signals that devices send each other about a symmetric tensor."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from simulator.frontends.tiler.windows import Shape

Area = tuple[slice, ...]


@dataclass(frozen=True)
class _Sent:
    area: Area
    value: int
    adds: bool
    channel: int


class Mailbox:
    """One device's signals for one tensor. They count only as a wait takes them in, so that none is overtaken."""

    def __init__(self, shape: Shape) -> None:
        self.values = np.zeros(shape, np.int32)
        self._pending: list[_Sent] = []
        self._taken: list[_Sent] = []

    def send(self, area: Area, value: int, adds: bool, channel: int) -> None:
        self._pending.append(_Sent(area, value, adds, channel))

    def reaches(self, area: Area, value: int) -> bool:
        for sent in [each for each in self._pending if _meet(each.area, area)]:
            if (self.values[area] == value).all():
                break
            self.values[sent.area] = self.values[sent.area] + sent.value if sent.adds else sent.value
            self._pending.remove(sent)
            self._taken.append(sent)
        return bool((self.values[area] == value).all())

    def channels(self, area: Area) -> list[int]:
        return [sent.channel for sent in self._taken if _meet(sent.area, area)]

    def clear(self, area: Area) -> None:
        self.values[area] = 0
        self._taken = [sent for sent in self._taken if self.values[sent.area].any()]

    def discard(self, area: Area) -> None:
        """Clears it of the signals that no wait has taken in, too."""
        self._pending = [sent for sent in self._pending if not _meet(sent.area, area)]
        self.clear(area)


def _meet(first: Area, second: Area) -> bool:
    return all(one.start < other.stop and other.start < one.stop for one, other in zip(first, second, strict=True))


@dataclass
class Group:
    """Devices that communicate. The nth tensor that each creates is one and the same."""

    size: int
    tensors: list[Any] = field(default_factory=list)
    created: Counter[int] = field(default_factory=Counter)
