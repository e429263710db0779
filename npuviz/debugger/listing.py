"""The instruction list's filter, and what each source line costs."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from npuviz.debugger.breakpoints import Line
from npuviz.debugger.tally import tally
from simulator.chip import Pipe

if TYPE_CHECKING:
    from simulator.trace import Trace


@dataclass(frozen=True)
class InstructionFilter:
    """An empty field lets everything through."""

    pipe: str = ""
    op: str = ""
    tensor: str = ""  # a unique name, so both copies of a double buffer count
    words: str = ""  # each is part of an opcode, a call or a tensor's name, or is a pipe or a line's number

    def __str__(self) -> str:
        return " · ".join(filter(None, (self.pipe, self.op, self.tensor, self.words)))

    def steps(self, trace: Trace, core: int) -> np.ndarray:
        steps = trace.steps_of(core)
        if self.pipe:
            steps = steps[trace.pipe_of[steps] == Pipe[self.pipe]]
        if self.op:
            steps = steps[np.array([site.op == self.op for site in trace.sites], bool)[trace.site_of[steps]]]
        if self.tensor:
            ids = [tensor.id for tensor in trace.tensors if tensor.unique_name == self.tensor]
            steps = steps[trace.steps_touching(ids)[steps]]
        for word in self.words.lower().split():
            steps = steps[_mentioning(trace, steps, word)]
        return steps


def _mentioning(trace: Trace, steps: np.ndarray, word: str) -> np.ndarray:
    if word.upper() in Pipe.__members__:
        return trace.pipe_of[steps] == Pipe[word.upper()]
    if word.isdecimal():
        sites = [any(str(frame.line) == word for frame in site.frames) for site in trace.sites]
        return np.array(sites, bool)[trace.site_of[steps]]
    found = np.array([word in f"{site.op} {site.call}".lower() for site in trace.sites], bool)[trace.site_of[steps]]
    ids = [tensor.id for tensor in trace.tensors if word in f"{tensor.unique_name} {tensor.alias}".lower()]
    return found | trace.steps_touching(ids)[steps] if ids else found


def filter_choices(trace: Trace) -> dict[str, list[str]]:
    """The values that occur in the run, by field of InstructionFilter."""
    counts = tally(trace).instructions
    return {
        "pipe": [Pipe(int(pipe)).name for pipe in np.flatnonzero(counts.sum(axis=0))],
        "op": sorted({trace.sites[site].op for site in np.flatnonzero(counts.sum(axis=1))}),
        "tensor": sorted({tensor.unique_name for tensor in trace.tensors}),
    }


@dataclass(frozen=True)
class LineCost:
    share: float  # of all the pipes' busy cycles
    pipe: Pipe  # the one that the line keeps busiest


def line_costs(trace: Trace) -> dict[Line, LineCost]:
    """A line is charged with its own instructions and with those of the functions that it calls."""
    busy = tally(trace).busy_cycles
    by_line: dict[Line, np.ndarray] = defaultdict(lambda: np.zeros(len(Pipe)))
    for site, cycles in zip(trace.sites, busy, strict=True):
        if cycles.any():
            for line in {(frame.file, frame.line) for frame in site.frames}:
                by_line[line] += cycles
    total = busy.sum()
    return {line: LineCost(cycles.sum() / total, Pipe(int(cycles.argmax()))) for line, cycles in by_line.items()}
