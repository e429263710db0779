"""What a front end knows beyond its instructions, kept for the views and checks that can use it."""

from dataclasses import dataclass
from math import prod
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from simulator.messages import Message


@dataclass(frozen=True)
class LaunchPlan:
    """How a compiled kernel was launched."""

    launch: int
    blocks: int
    key_bits: int  # as an int64
    kernel_type: str

    @property
    def tiling_key(self) -> int:
        return self.key_bits % (1 << 64)


@dataclass(frozen=True)
class CaseRun:
    """The operator's own test case that gave the run its arguments."""

    name: str
    file: str  # from the run's folder


@dataclass(frozen=True)
class CaseDoubt:
    """Why the kernel may be passed other arguments than the case means."""

    reason: Message
    is_other_function: bool  # the case calls one that need not launch this kernel
    has_other_steps: bool  # its function may change the tensors first


@dataclass(frozen=True)
class Pointer:
    """The address at which a compiled program saw a global tensor."""

    tensor: int
    address: int


@dataclass(frozen=True)
class ReturnAddress:
    """Where a call in the user's code returns to, as the stack holds it."""

    address: int
    call_offset: int  # in the built program
    line: int
    program: int = 0  # each kind of core may have its own


@dataclass(frozen=True)
class L2Bypass:
    """A global tensor that the kernel asks L2 not to keep."""

    tensor: int


@dataclass(frozen=True)
class MatmulOperand:
    """The matrices that a Matmul object finds in a global tensor, as they are stored."""

    tensor: int
    role: str  # A, B or C
    transposed: bool
    rows: int
    columns: int
    c0: int  # of an NZ matrix, and 0 for an ND one

    @property
    def axes(self) -> str:
        """The letters of its rows and its columns."""
        return {"A": "MK", "B": "KN", "C": "MN"}[self.role][:: -1 if self.transposed else 1]


@dataclass(frozen=True)
class UnsyncedSites:
    """Sites between which the vendor's compiler adds no sync."""

    sites: tuple[int, ...]


Action = Literal["reads", "writes", "frees"]


@dataclass(frozen=True)
class MemoryUse:
    """What a call of the host's does to an allocation. Of a launch, only its rows tell the bytes."""

    call: str
    file: str
    line: int
    step: int
    action: Action
    launch: int | None = None
    start: int = 0
    end: int = 0


@dataclass(frozen=True)
class UnorderedUses:
    """Two uses of an allocation, of which the later does not wait for the earlier, which is on another stream."""

    memory: int
    earlier: MemoryUse
    later: MemoryUse
    is_queued: bool  # the later is on a stream too; else the host makes it at once


@dataclass(frozen=True)
class TensorOperation:
    """One call in the source, however often a loop repeats it."""

    number: int
    launch: int
    name: str
    file: str
    line: int
    calls: int
    sources: list[int]  # the operations whose results it takes
    operands: list[str]  # the names of those
    results: list[tuple[str, str]]  # the name and type of each
    sites: list[int]
    declarations: list[int]  # the tensors that hold its results and its tiles


@dataclass(frozen=True)
class TiledTensor:
    """The part of a global tensor that a stage reads or writes. All but `tensor` count elements of `element_bytes`."""

    tensor: int
    element_bytes: int
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    tile: tuple[int, ...]
    numbering: tuple[int, ...]  # what one tile further along each axis adds to the tile's number

    def places(self, indices: NDArray[np.integer], element_bytes: int) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        """For flat indices of the tensor: their tile's place on each axis, and whether they are in this part at all."""
        rest = indices.astype(np.int64) * element_bytes // self.element_bytes - self.offset
        places, inside = np.zeros((len(self.shape), *rest.shape), np.int64), rest >= 0
        for axis in np.argsort(self.strides)[::-1]:
            if self.shape[axis] > 1:
                along, rest = np.divmod(rest, self.strides[axis])
                places[axis], inside = along // self.tile[axis], inside & (along < self.shape[axis])
        return places, inside & (rest == 0)


@dataclass(frozen=True)
class TiledStage:
    """Operations that run together on each tile of a grid. Core i takes tile i, then i + len(cores), and so on."""

    first_step: int
    end_step: int
    operations: tuple[int, ...]
    domain: tuple[int, ...]
    tile: tuple[int, ...]
    cores: tuple[int, ...]
    starts: tuple[int, ...]  # the first step of each tile, in the order of the steps
    tensors: tuple[TiledTensor, ...]

    @property
    def grid(self) -> tuple[int, ...]:
        return tuple(-(-size // step) for size, step in zip(self.domain, self.tile, strict=True))

    def extents(self, tile: int) -> tuple[int, ...]:
        """A tile's shape, which at the grid's far edges may be less than `tile`."""
        places = zip(map(int, np.unravel_index(tile, self.grid)), self.tile, self.domain, strict=True)
        return tuple(min(step, size - at * step) for at, step, size in places)

    def steps_of(self, tile: int) -> range:
        """The last tile of a core also gets the sync that follows it."""
        position = int(np.flatnonzero(self.tile_order() == tile)[0])
        return range(*(*self.starts, self.end_step)[position : position + 2])

    def tile_order(self) -> NDArray[np.intp]:
        """The number of the tile that begins at each of `starts`."""
        return np.argsort(np.arange(prod(self.grid)) % len(self.cores), kind="stable")


Annotation = (
    CaseRun
    | CaseDoubt
    | LaunchPlan
    | Pointer
    | ReturnAddress
    | L2Bypass
    | MatmulOperand
    | UnsyncedSites
    | UnorderedUses
    | TensorOperation
    | TiledStage
)
