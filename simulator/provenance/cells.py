"""A cell of memory, and a value that it held."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from simulator.chip import Buffer
from simulator.dtypes import DType
from simulator.provenance.recipe import Role
from simulator.recording.records import Tensor
from simulator.replay.state import Replay

# The bits of infinity; for float16, of the largest number, at which a chip that saturates leaves an overflow.
_LEAST_EXTREME_BITS = {DType.float16: 0x7BFF, DType.bfloat16: 0x7F80, DType.float32: 0x7F800000}


def are_extreme(bits: Any, dtype: DType) -> Any:
    """Whether a value, or each of an array, is NaN, infinite or saturated."""
    return bits & ((1 << 8 * dtype.size - 1) - 1) >= _LEAST_EXTREME_BITS.get(dtype, 1 << 8 * dtype.size - 1)


class Place(NamedTuple):
    """An allocation of global memory, or a buffer of one core."""

    buffer: Buffer
    owner: int  # the allocation, or the core


class Cell(NamedTuple):
    """An element, as an instruction saw it: it may have another type than its tensor, or lie outside."""

    tensor: Tensor
    offset: int  # bytes from the tensor's start
    dtype: DType
    core: int  # of no account in global memory

    @classmethod
    def of(cls, tensor: Tensor, flat: int, core: int) -> "Cell":
        return cls(tensor, flat * tensor.dtype.size, tensor.dtype, core)

    @property
    def flat(self) -> int:
        return self.offset // self.tensor.dtype.size

    @property
    def address(self) -> int:
        return self.tensor.address + self.offset

    @property
    def place(self) -> Place:
        return Place(self.tensor.buffer, self.tensor.memory if self.tensor.buffer is Buffer.GM else self.core)

    def bits(self, replay: Replay, position: int) -> int:
        """Just before a position."""
        return int.from_bytes(
            replay.peek(self.tensor, self.core, self.offset, self.dtype.size, position).tobytes(), "little"
        )

    @property
    def is_inside(self) -> bool:
        return 0 <= self.offset < self.tensor.size_bytes


class Kind(StrEnum):
    """How a cell came by its value. Only the first four are the work of an instruction."""

    COPY = "copy"
    COMPUTED = "computed"
    CONSTANT = "constant"
    PADDING = "padding"
    INPUT = "input"
    HOST = "host"  # the host program or the framework put it there
    UNWRITTEN = "unwritten"


@dataclass(slots=True, eq=False)
class Hop:
    """A value on the way to another. Positions are in the order in which steps take effect."""

    cell: Cell
    seen: int  # the value is the one that the cell held before this position
    role: Role = Role.COPIED
    parent: int | None = None  # in the list that `Tracer.origin` gives
    kind: Kind = Kind.UNWRITTEN
    written: int = -1  # the position of the row that wrote it, or that the host's write came before
    step: int | None = None  # that row's number
    bits: int = 0
    constants: list[float] = field(default_factory=list)  # scalars that went into it, and came from no memory
    same_as: int | None = None  # an earlier hop of the list, which has this one's sources
    cut: bool = False  # the list lacks some of its sources

    @property
    def settled(self) -> int:
        """The first position before which the cell has this value."""
        return max(self.written, 0) + (self.step is not None)

    @property
    def is_extreme(self) -> bool:
        return are_extreme(self.bits, self.cell.dtype)

    @property
    def value(self) -> float:
        return self.cell.dtype.from_bits(self.bits)
