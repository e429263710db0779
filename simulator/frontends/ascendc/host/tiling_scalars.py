"""What the runtime says of a tiling function's scalar code, kept for the run that follows."""

import ctypes
from dataclasses import dataclass, field

_EVENT_BYTES = 16


@dataclass
class HostScalars:
    chunks: list[tuple[int, int, bytes, bytes]] = field(default_factory=list)  # number, stack's top, stack, events
    lines: list[int] = field(default_factory=list)  # the addresses in those
    places: list[tuple[int, ...]] = field(default_factory=list)  # each the addresses of some calls, innermost first
    faults: list[tuple[int, int, tuple[int, ...]]] = field(default_factory=list)  # where used, how, and its words
    passed_on: list[tuple[int, int, tuple[int, ...]]] = field(default_factory=list)  # offset and size in the tiling

    def on_log_scalars(
        self, context: int, number: int, top: int, stack: int, stack_bytes: int, events: int, count: int, *lines: int
    ) -> None:
        logged = ctypes.string_at(events, count * _EVENT_BYTES)
        self.chunks.append((number, top, ctypes.string_at(stack, stack_bytes), logged))
        self.lines += lines

    def on_scalar_fault(self, place: int, use: int, steps_back: int, opcode: int, *words: int) -> int:
        self.faults.append((place, use, words))
        return len(self.faults) - 1

    def on_tiling_fault(self, offset: int, size_bytes: int, *words: int) -> None:
        self.passed_on.append((offset, size_bytes, words))
