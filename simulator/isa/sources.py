"""How an instruction says what one element of its result is made from. Plain Python: it runs only when someone asks.

Offsets are bytes from an operand's address. An `Op.sources` takes its fields and a `Target`, and gives `Source`s.
It is asked only about elements inside the regions that it writes; giving nothing says that it left this one alone.

Where a later repeat may read what an earlier one wrote, a source names the `repeat` that reads it, and the hook
answers for the last repeat before `Target.before`. Any other hook can ignore both.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from simulator.dtypes import DType

ALL_REPEATS = 1 << 62


@dataclass(frozen=True)
class Target:
    """An element, of `size` bytes, that was written through an operand.

    `peek(operand, offset, count)` gives bytes as they were before the instruction, for a hook that depends on data.
    """

    operand: str
    offset: int
    size: int
    peek: Callable[[str, int, int], NDArray[np.uint8]]
    before: int = ALL_REPEATS

    @property
    def index(self) -> int:
        return self.offset // self.size

    def read(self, operand: str, offset: int, count: int, dtype: int) -> NDArray[Any]:
        """`count` elements, as they were before the instruction."""
        return self.peek(operand, offset, count * DType(dtype).size).view(DType(dtype).numpy)


@dataclass(frozen=True)
class Copied:
    """The element has the very bytes that were here."""

    operand: str
    offset: int
    repeat: int = 0


@dataclass(frozen=True)
class Used:
    """Elements of the operand's type, or runs of `size` bytes, that went into it. One offset, or an array of them.

    With `steers` they only chose among the others, as an index, a condition or a sort key does.
    """

    operand: str
    offsets: ArrayLike
    repeat: int = 0
    size: int = 0
    steers: bool = False


@dataclass(frozen=True)
class Scalar:
    """A value that the scalar unit gave in one of the instruction's fields, as the bits of a `dtype`."""

    field: str
    dtype: int


@dataclass(frozen=True)
class Constant:
    """A value of the instruction's own making."""


@dataclass(frozen=True)
class Padding:
    """Filler, around the data."""


Source = Copied | Used | Scalar | Constant | Padding
Sources = Callable[[Any, Target], Iterable[Source]]


def last_run(offset: int, length: int, count: int, stride: int) -> tuple[int, int] | None:
    """Of `count` runs of `length` bytes, `stride` apart: the last one that holds a byte, and where in it."""
    run = min(offset // stride, count - 1) if stride else count - 1
    within = offset - run * stride
    return (run, within) if run >= 0 and 0 <= within < length else None


def old_value(target: Target, repeat: int = 0) -> Used:
    """What the element held, for an instruction that adds to it."""
    return Used(target.operand, target.offset, repeat)
