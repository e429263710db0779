"""The attachments that say what a compiled program's scalar code did: chunks of events, and tables by step."""

import json
import struct
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import zstandard
from numpy.typing import NDArray

from simulator.recording.scalar_events import Kind

SCALAR_LOG = "scalar_log"
# Each of these is a list of pairs of uint32. A source is twice a load's step plus 1, or twice the position of a pair.
WORK = "scalar_work"  # a step, and the operations before it
SOURCES = "scalar_sources"  # a step, and the source of the scalar that it takes
PAIRS = "scalar_pairs"  # two sources
CODE_LINES = "scalar_lines"
HOST_CONTEXT, HOST_PROGRAM = -1, "host_program"  # those of an operator's tiling function

EVENT = np.dtype([("code", "<u4"), ("place", "<u4"), ("word", "<u8")])

_HEAD = struct.Struct("<8q")
_LINE_TYPES = (int, str, int, str, int, str, bool)
_MAX_BYTES = 64 << 20


class CodeLine(NamedTuple):
    """The user's line that an event's place stands for."""

    place: int
    program: str  # the name of its attachment
    offset: int  # in that
    file: str
    line: int
    function: str
    is_library: bool  # a header library's


@dataclass(frozen=True)
class Chunk:
    """Events in a row, after the stack as it was before them. Chunks of a context whose numbers skip have a gap."""

    context: int
    number: int
    top: int  # of the stack
    first_step: int  # of the instructions that it issues; with none, the run's next, and the one before
    last_step: int
    stack_bytes: int
    count: int
    packed: NDArray[np.uint8]

    @property
    def has_steps(self) -> bool:
        return self.first_step <= self.last_step

    def unpacked(self) -> tuple[bytes, NDArray[np.void]]:
        """Empty if it is damaged."""
        size = min(max(self.stack_bytes + self.count * EVENT.itemsize, 0), _MAX_BYTES)
        try:
            data = zstandard.ZstdDecompressor().stream_reader(self.packed.tobytes()).read(size)
            return data[: self.stack_bytes], np.frombuffer(data, EVENT, self.count, self.stack_bytes)
        except (zstandard.ZstdError, ValueError):
            return b"", np.zeros(0, EVENT)


def chunk_bytes(
    context: int,
    number: int,
    top: int,
    stack: bytes,
    events: NDArray[np.void],
    steps: int,
    compressor: zstandard.ZstdCompressor,
) -> bytes:
    rows = np.flatnonzero(events["code"] == Kind.ROW)
    first, last = events["word"][rows[[0, -1]]].tolist() if rows.size else (steps, steps - 1)
    packed = compressor.compress(b"".join([stack, events.data]))
    return _HEAD.pack(context, number, top, first, last, len(stack), len(events), len(packed)) + packed


def chunks_in(log: NDArray[np.uint8]) -> Iterator[Chunk]:
    start = 0
    while start + _HEAD.size <= log.size:
        context, number, top, first, last, stack_bytes, count, size = _HEAD.unpack_from(log.data, start)
        start += _HEAD.size + max(size, 0)
        if start <= log.size:
            yield Chunk(context, number, top, first, last, stack_bytes, count, log[start - size : start])


def lines_bytes(lines: Iterable[CodeLine]) -> bytes:
    return json.dumps(list(lines)).encode() + b"\n"


def lines_in(data: NDArray[np.uint8]) -> list[CodeLine]:
    """A last batch that is not whole is left out."""
    rows = (row for batch in data.tobytes().split(b"\n")[:-1] for row in json.loads(batch))
    return [CodeLine(*(kind(part) for kind, part in zip(_LINE_TYPES, row, strict=True))) for row in rows]


def pairs_in(attachments: Mapping[str, NDArray[np.uint8]], name: str) -> NDArray[np.uint32]:
    data = attachments.get(name, np.zeros(0, np.uint8))
    return np.frombuffer(data.data, np.uint32, data.size // 8 * 2).reshape(-1, 2)


def scalar_work(attachments: Mapping[str, NDArray[np.uint8]], steps: int) -> NDArray[np.uint32]:
    """For each step, the scalar operations of the user's code on its core since that core's step before.

    Those are arithmetic, comparisons, branches, calls, and accesses to anything but the function's own variables.
    """
    work, noted = np.zeros(steps, np.uint32), pairs_in(attachments, WORK)
    noted = noted[noted[:, 0] < steps]
    work[noted[:, 0]] = noted[:, 1]
    return work
