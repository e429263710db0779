"""Room for a stage's tiles in the local buffers."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

from simulator.chip import Buffer, Chip
from simulator.dtypes import DType
from simulator.frontends.tiler.operations import Operation
from simulator.frontends.tiler.windows import Shape, per_block, round_up
from simulator.isa.definition import BLOCK, FRACTAL

_ALIGNMENTS = {Buffer.UB: BLOCK, Buffer.L1: FRACTAL, Buffer.L0A: FRACTAL, Buffer.L0B: FRACTAL, Buffer.L0C: 2 * FRACTAL}


@dataclass(eq=False)
class Slot:
    """Holds one tile of a tensor from step `first` to step `last` of a tile's work.

    Rows are padded to whole blocks. In a tile of one column, each element fills its block, ready to be broadcast.
    """

    name: str
    dtype: DType
    tile: Shape
    operation: Operation
    buffer: Buffer = Buffer.UB
    first: int = 0
    last: int = 0
    format: str = ""

    @property
    def shape(self) -> Shape:
        return (*self.tile[:-1], round_up(self.tile[-1], per_block(self.dtype)))

    @property
    def size_bytes(self) -> int:
        return prod(self.shape) * self.dtype.size


@dataclass
class Arrangement:
    """Under double buffering, a slot's second copy lies half the buffer further on."""

    addresses: dict[Slot, int]
    doubled: set[Buffer]
    reuses: bool  # slots whose steps do not meet may share an address


def arrange(slots: Sequence[Slot], chip: Chip) -> Arrangement | None:
    """None if they do not fit. Addresses are reused only if need be, so that every intermediate can be inspected."""
    arrangement = Arrangement({}, set(), False)
    for buffer in dict.fromkeys(slot.buffer for slot in slots):
        housed, capacity = [slot for slot in slots if slot.buffer is buffer], chip.capacity[buffer]
        addresses, end = _in_a_row(housed, _ALIGNMENTS[buffer])
        if 2 * end > capacity:
            addresses, end = _by_lifetime(housed, _ALIGNMENTS[buffer])
            arrangement.reuses = True
        if end > capacity:
            return None
        if 2 * end <= capacity:
            arrangement.doubled.add(buffer)
        arrangement.addresses |= addresses
    return arrangement


def _in_a_row(slots: list[Slot], alignment: int) -> tuple[dict[Slot, int], int]:
    addresses, end = {}, 0
    for slot in slots:
        addresses[slot], end = end, round_up(end + slot.size_bytes, alignment)
    return addresses, end


def _by_lifetime(slots: list[Slot], alignment: int) -> tuple[dict[Slot, int], int]:
    addresses, highest = {}, 0
    alive: list[tuple[int, int, int]] = []  # the start, end and last step of each, by address
    for slot in sorted(slots, key=lambda slot: slot.first):
        alive = [each for each in alive if each[2] >= slot.first]
        address, size = 0, round_up(slot.size_bytes, alignment)
        for start, end, _ in alive:
            if address + size <= start:
                break
            address = end
        alive = sorted([*alive, (address, address + size, slot.last)])
        addresses[slot], highest = address, max(highest, address + size)
    return addresses, highest
