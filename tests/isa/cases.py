"""One instruction and the memory that it runs on."""

from dataclasses import dataclass, field
from functools import cache

import numpy as np

from simulator.chip import REGISTER_BYTES, Buffer
from simulator.dtypes import DType

SLOT_BYTES = 64 << 10  # each operand gets a slot of its own: room for 255 dense repeats
BUFFER_BYTES = dict.fromkeys(Buffer, 3 * SLOT_BYTES) | {Buffer.UB: 5 * SLOT_BYTES, Buffer.REG: REGISTER_BYTES}

HALF, FLOAT = DType.float16, DType.float32
FLOATS = (HALF, FLOAT, DType.bfloat16)
INTS = tuple(dtype for dtype in DType if not dtype.is_float and dtype is not DType.uint64)
FLAVOURS = ("ordinary", "special", "ties", "bits")

_SPECIAL_FLOATS = [0, 0.5, 1, 1.5, 2.5, 127.5, 255.5, 2049, 32767.5, 60000, 65504, 65519, 65520, 2**31, 2**63]
_SPECIAL_FLOATS += [2**-14, 2**-24, 2**-25, 2**-126, 2**-149, 1 + 2**-11, 1 + 2**-8, 3.4028234e38, np.inf, np.nan]


def special_values(dtype):
    """Ties, and the ends of every type's range, with both signs."""
    if not dtype.is_float:
        powers = 1 << np.array([0, 1, 7, 8, 11, 15, 16, 24, 31, 53, 63])
        return np.unique(np.add.outer([powers, -powers], [-1, 0, 1]).astype(dtype.numpy))
    with np.errstate(over="ignore"):
        return np.outer(_SPECIAL_FLOATS, [1, -1]).ravel().astype(dtype.numpy)


@cache
def _pool(dtype, flavour):
    """Two slots of values, from which each case takes a window."""
    rng, count = np.random.default_rng([dtype, FLAVOURS.index(flavour)]), 2 * SLOT_BYTES // dtype.size
    if flavour == "bits":
        return rng.integers(0, 256, 2 * SLOT_BYTES, np.uint8).view(dtype.numpy)
    if flavour == "special":
        return rng.choice(special_values(dtype), count)
    values = rng.integers(-6, 7, count) / 2 if flavour == "ties" else rng.normal(0, 3, count)
    return (values if dtype.is_float else (12 * values).astype(np.int64)).astype(dtype.numpy)


@cache
def _leftovers(buffer):
    return np.random.default_rng(buffer).integers(0, 256, BUFFER_BYTES[buffer], np.uint8)


@dataclass(frozen=True)
class Spot:
    buffer: Buffer
    address: int
    dtype: DType


@dataclass
class Case:
    op: str
    saturates: bool = True
    fields: dict[str, int] = field(default_factory=dict)
    operands: dict[str, Spot] = field(default_factory=dict)
    contents: list[tuple[Spot, np.ndarray]] = field(default_factory=list)

    def __repr__(self):
        return f"Case({self.op!r}, {self.saturates}, {self.fields}, {self.operands})"

    def operand(self, name, dtype, buffer=Buffer.UB, values=None, skip_bytes=0):
        """Puts an operand in the next free slot of a buffer."""
        taken = [spot.address // SLOT_BYTES for spot in self.operands.values() if spot.buffer is buffer]
        self.operands[name] = spot = Spot(buffer, (max(taken, default=-1) + 1) * SLOT_BYTES + skip_bytes, dtype)
        if values is not None:
            self.contents.append((spot, values))

    def images(self):
        """The bytes of each buffer that holds an operand."""
        images = {buffer: _leftovers(buffer).copy() for buffer in {spot.buffer for spot in self.operands.values()}}
        for spot, values in self.contents:
            data = values.reshape(-1).view(np.uint8)
            room = images[spot.buffer][spot.address :][: len(data)]
            room[:] = data[: len(room)]
        return images


class Draft:
    """Draws the parts of a case, by `number(low, high)`, which includes both ends."""

    def __init__(self, op, number):
        self.number = number
        self.case = Case(op, self.chance())
        self.fields, self.operands = self.case.fields, self.case.operands
        self.flavour = self.one_of(*FLAVOURS)
        self.rng = np.random.default_rng(self.number(0, 1 << 16))

    def one_of(self, *options):
        return options[self.number(0, len(options) - 1)]

    def chance(self):
        return self.number(0, 1) == 1

    def set(self, **fields):
        """A pair is a range to draw from, ends included; a list, the choices."""
        for name, value in fields.items():
            if isinstance(value, tuple):
                value = self.number(*value)
            self.fields[name] = int(self.one_of(*value) if isinstance(value, list) else value)

    def values(self, dtype, count):
        pool = _pool(dtype, self.flavour)
        return pool[self.rng.integers(len(pool) // 2) :][:count]

    def scalar(self, dtype):
        return int(self.values(dtype, 1).view("i8" if dtype.size == 8 else f"u{dtype.size}")[0])

    def operand(self, name, dtype, buffer=Buffer.UB, values=None, alignment=32):
        if values is None:
            values = self.values(dtype, SLOT_BYTES // dtype.size)
        self.case.operand(name, dtype, buffer, values, alignment * int(self.rng.integers(4)))

    def maybe_in_place(self, source):
        """Sometimes makes dst the very same bytes as a source, and says so."""
        in_place = self.number(0, 3) == 3
        if in_place:
            self.operands["dst"] = self.operands[source]
        return in_place
