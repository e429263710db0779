"""The user's calls: where each was made, what it took, and what its results are named."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from simulator.frontends.hosting import host
from simulator.frontends.naming import assigned_names, next_instruction
from simulator.frontends.user_code import user_frames
from simulator.recording.records import Frame


@dataclass(eq=False)
class Operation:
    """One call in the source, however often a loop repeats it."""

    name: str
    stack: tuple[Frame, ...]
    variables: tuple[str, ...] = ()  # those that the source assigns its results to
    stem: str = ""  # names the results that no variable does
    sources: dict["Operation", None] = field(default_factory=dict)  # those whose results it takes, in order
    operands: list[str] = field(default_factory=list)  # their names, at the first call
    results: list[tuple[str, str]] = field(default_factory=list)  # the name and type of each, at the first call
    calls: int = 0

    @property
    def label(self) -> str:
        return self.results[0][0] if self.results else self.result_name(0, 1)

    def result_name(self, position: int, count: int) -> str:
        if len(self.variables) == count and self.variables[position] != "_":
            return self.variables[position]
        stem = self.variables[0] if len(self.variables) == 1 else self.stem
        return f"{stem}_{position}" if count > 1 else stem


class CallSites:
    """Gives the same Operation each time that the user's program makes the same call by the same path."""

    def __init__(self) -> None:
        self._known: dict[tuple[Any, ...], Operation] = {}
        self._on_line = Counter[tuple[str, int]]()

    def here(self, name: str) -> Operation:
        frames = list(user_frames(host().job.source))
        key = name, *[(id(frame.f_code), next_instruction(frame)) for frame in frames]
        if key not in self._known:
            stack = host().stack()
            earlier = self._on_line[name, stack[0].line]
            self._on_line[name, stack[0].line] += 1
            stem = f"{name}_{stack[0].line}{f'_{earlier + 1}' if earlier else ''}"
            self._known[key] = Operation(name, stack, assigned_names(frames), stem)
        return self._known[key]
