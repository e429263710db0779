"""Memory for the twins. It remembers which bytes were read and written."""

from dataclasses import dataclass, replace

import numpy as np

from simulator.dtypes import DType

HALF_MAX = 65504


def narrow(values, dtype, saturates):
    """To the nearest value of a float type. Integers wrap."""
    if dtype is DType.float16 and saturates:
        values = np.clip(values, -HALF_MAX, HALF_MAX)
    return np.asarray(values).astype(dtype.numpy)


def widen(values, dtype):
    return values.astype(np.float32 if dtype.is_float else np.int64)


def from_bits(bits, dtype):
    return np.array(bits % 256**dtype.size, f"u{dtype.size}").view(dtype.numpy)


class Memory:
    def __init__(self, data, saturates):
        self.data, self.saturates = data.copy(), saturates
        self.read, self.written = np.zeros((2, len(data)), bool)
        self.computed_nans = []

    def adopt_nans(self, other):
        """Any NaN equals any NaN, but only where arithmetic made it: copies must keep every bit."""
        for addresses, dtype in self.computed_nans:
            ours, theirs = (np.isnan(data[addresses].view(dtype.numpy))[:, 0] for data in (self.data, other))
            self.data[addresses[ours & theirs]] = other[addresses[ours & theirs]]


@dataclass(frozen=True)
class Place:
    """An operand. `place[indices]` are its elements as float32 or int64; `place.bits[indices]`, as raw bits."""

    memory: Memory
    address: int
    dtype: DType

    @property
    def size(self):
        return self.dtype.size

    @property
    def per_block(self):
        return 32 // self.size

    @property
    def bits(self):
        return self.viewed_as(DType[f"uint{8 * self.size}"])

    @property
    def bytes(self):
        return self.viewed_as(DType.uint8)

    def viewed_as(self, dtype):
        return replace(self, dtype=dtype)

    def __add__(self, offset_bytes):
        return replace(self, address=self.address + int(offset_bytes))

    def rounded(self, values):
        """What would be read back after writing `values`."""
        return widen(narrow(values, self.dtype, self.memory.saturates), self.dtype)

    def __getitem__(self, indices):
        addresses = self._addresses(indices)
        self.memory.read[addresses] = True
        return widen(self.memory.data[addresses].view(self.dtype.numpy)[..., 0], self.dtype)

    def __setitem__(self, indices, values):
        self.put(indices, narrow(values, self.dtype, self.memory.saturates))

    def put(self, indices, values):
        """Writes values that this type can hold, so that an infinity stays one."""
        addresses = self._addresses(indices)
        values = np.broadcast_to(values, addresses.shape[:-1]).astype(self.dtype.numpy, order="C")
        self.memory.written[addresses] = True
        self.memory.data[addresses] = values[..., None].view(np.uint8)
        if self.dtype.is_float:
            self.memory.computed_nans.append((addresses[np.isnan(values)], self.dtype))

    def _addresses(self, indices):
        addresses = self.address + np.asarray(indices, np.int64)[..., None] * self.size + np.arange(self.size)
        assert (addresses >= 0).all(), "the case reaches before the start of its buffer"
        return addresses


def grid(*axes):
    """Indices from (count, step) pairs, outermost first."""
    return sum(np.ix_(*(np.arange(count) * step for count, step in axes)))
