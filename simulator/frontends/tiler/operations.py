"""The user's calls: where each was made, what it took, and what its results are named."""

import dis
import sys
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cache
from types import CodeType, FrameType

from simulator.frontends.hosting import host
from simulator.recording.records import Frame

_STORES = ("STORE_FAST", "STORE_NAME", "STORE_DEREF", "STORE_GLOBAL")
_CallPath = tuple[tuple[int, int], ...]


@dataclass(eq=False)
class Operation:
    """One call in the source, however often a loop repeats it."""

    name: str
    stack: tuple[Frame, ...]
    variables: tuple[str, ...] = ()  # those that the source assigns its results to
    sources: dict["Operation", None] = field(default_factory=dict)  # those whose results it takes, in order
    results: list[tuple[str, str]] = field(default_factory=list)  # the name and type of each, at the first call
    calls: int = 0

    @property
    def label(self) -> str:
        return self.results[0][0] if self.results else self.result_name(0, 1)

    def result_name(self, position: int, count: int) -> str:
        if len(self.variables) == count and self.variables[position] != "_":
            return self.variables[position]
        stem = self.variables[0] if len(self.variables) == 1 else f"{self.name}_{self.stack[0].line}"
        return f"{stem}_{position}" if count > 1 else stem


class CallSites:
    """Gives the same Operation each time that the user's program makes the same call by the same path."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, _CallPath], Operation] = {}

    def here(self, name: str) -> Operation:
        path = []
        frame: FrameType | None = sys._getframe(1)
        while frame:
            path.append((frame.f_code, frame.f_lasti))
            frame = frame.f_back
        key = name, tuple([(id(code), offset) for code, offset in path])
        if key not in self._known:
            stack = host().stack()
            files = {each.file for each in stack}
            users = [(code, offset) for code, offset in path if code.co_filename in files]
            self._known[key] = Operation(name, stack, _assigned(users))
        return self._known[key]


def _assigned(path: list[tuple[CodeType, int]]) -> tuple[str, ...]:
    """The variables that get the innermost call's result, following it out through `return`s."""
    for code, offset in path:
        offsets, instructions = _listing(code)
        position = bisect_right(offsets, offset)
        following = [each for each in instructions[position : position + 8] if each.opname != "EXTENDED_ARG"]
        if following[0].opname == "RETURN_VALUE":
            continue
        unpacks = following[0].opname == "UNPACK_SEQUENCE"
        names: list[str] = []
        for instruction in following[unpacks:]:
            if not instruction.opname.startswith(_STORES):
                break
            names += [instruction.argval] if isinstance(instruction.argval, str) else instruction.argval
        return tuple(names[: following[0].argval if unpacks else 1])
    return ()


@cache
def _listing(code: CodeType) -> tuple[list[int], list[dis.Instruction]]:
    instructions = list(dis.get_instructions(code))
    return [instruction.offset for instruction in instructions], instructions
