"""Call stacks of the running program, as the user's lines."""

import re
from dataclasses import dataclass
from pathlib import Path

from simulator.frontends.ascendc.build.cpp_text import plain_function_name
from simulator.frontends.ascendc.host.libraries import Libraries
from simulator.frontends.ascendc.project.header_libraries import library_folder
from simulator.messages import Message
from simulator.recording.annotations import ReturnAddress
from simulator.recording.recorder import Recorder
from simulator.recording.records import Frame

_RAW_ACCESS = re.compile(r"(?:__tsan_(?:unaligned_)?|npuviz_)(read|write)|(?:__tsan|npuviz)_(mem\w+|printf|exit)")


@dataclass(frozen=True)
class Place:
    frames: tuple[Frame, ...]  # innermost first, and never empty
    calls: tuple[tuple[str, int], ...]  # what each frame calls, and which of several such calls on its line that is
    call: str  # what the user's innermost line calls
    library_depth: int = 0  # how many frames of a header library lie inside that line

    @property
    def stack(self) -> tuple[Frame, ...]:
        return self.frames[self.library_depth :]

    @property
    def where(self) -> Frame:
        return self.frames[self.library_depth]


class Places:
    def __init__(self, recorder: Recorder, libraries: Libraries, fallback: Frame) -> None:
        self._recorder, self._libraries, self._fallback = recorder, libraries, fallback
        self._places: list[Place] = []
        self._frames: dict[int, Frame | None] = {}
        self._calls: dict[tuple[Frame, str], dict[int, int]] = {}  # their turns, by address

    def __getitem__(self, place: int) -> Place:
        return self._places[place]

    def add(self, stack: tuple[Frame, ...], call: str) -> int:
        """A place that the runtime has not met: in Python, or one that is worked out."""
        self._places.append(Place(stack, ((call, 0),) * len(stack), call))
        return len(self._places) - 1

    def on_place(self, launcher: int, *returns: int) -> tuple[int, int, bool, bool]:
        """Also gives how many frames are ours, whether the next is a library's, and whether all the others are too.

        In such a kernel, the user's line is that of the launch, whose place is `launcher`.
        """
        calls = [address - 1 for address in returns]
        frames = list(map(self._frame, calls))
        own = next((position for position, frame in enumerate(frames) if frame), len(calls))
        call = self._api_name(calls[own - 1]) if 0 < own < len(calls) else "The program"
        stack = tuple(filter(None, frames)) or (self._fallback,)
        is_all_library = launcher >= 0 and all(library_folder(frame.file) for frame in stack)
        called = [call, *(frame.function.rpartition("::")[2] for frame in stack)]
        addresses = [address for address, frame in zip(calls, frames, strict=True) if frame] or [0]
        turns = tuple(map(self._turn, stack, called, addresses))
        if is_all_library:
            stack, turns = stack + self._places[launcher].frames, turns + self._places[launcher].calls
        depth = next((depth for depth, frame in enumerate(stack) if not library_folder(frame.file)), 0)
        if not is_all_library and called[depth].isidentifier() and called[depth] not in ("lambda", "operator"):
            call = called[depth]
        self._places.append(Place(stack, turns, call, depth))
        return len(self._places) - 1, own, depth > 0, is_all_library

    def _turn(self, frame: Frame, called: str, address: int) -> tuple[str, int]:
        on_line = self._calls.setdefault((frame, called), {})
        return called, on_line.setdefault(address, len(on_line))

    def _frame(self, address: int) -> Frame | None:
        if address not in self._frames:
            self._frames[address] = None
            loaded = self._libraries.at(address)
            if loaded and (found := loaded.symbols.line_at(address - loaded.start)):
                self._frames[address] = Frame(str(found[0]), found[1], self._function(address))
                self._recorder.annotate(ReturnAddress(address + 1, address - loaded.start, found[1], loaded.number))
        return self._frames[address]

    def _function(self, address: int) -> str:
        return plain_function_name(self._libraries.function_at(address))

    def _api_name(self, address: int) -> str:
        name = self._function(address).rpartition("::")[2]
        if raw := _RAW_ACCESS.match(name):
            return raw[2] or f"pointer {raw[1]}"
        return {"load_tiling": "GET_TILING_DATA", "npuviz_assert": "assert"}.get(name, name)


def line_from(here: Frame, other: Frame) -> Message:
    if other.file == here.file:
        return Message("words.line", line=other.line)
    return Message("words.line-of-file", line=other.line, file=Path(other.file).name)
