"""A finished run, as the public API shows it."""

import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from npuviz.api.state import State
from npuviz.model.result import Result
from simulator.chip import Pipe
from simulator.findings import Finding
from simulator.messages import Message, series


@dataclass(frozen=True)
class RoundingLine:
    """A line whose rounding makes a `share`, from 0 to 1, of an output's error. `advice` says what to change.

    `op`, `dtype` and `step` are those of its worst instruction. One not `followed` could not be computed exactly.
    """

    file: str
    line: int
    op: str
    dtype: np.dtype[Any]
    share: float
    advice: str
    step: int
    followed: bool


class Run:
    """Made by `npuviz.run`. Use it from one thread at a time."""

    def __init__(self, result: Result) -> None:
        self.result = result  # for npuviz itself: not part of the API

    def __repr__(self) -> str:
        verdict = "ok" if self.ok else "failed"
        return f"<npuviz.Run {self.result.title}: {verdict}, {self.steps:,} steps, {len(self.findings)} findings>"

    def _repr_html_(self) -> str:
        """The summary and the timeline, for Jupyter."""
        from npuviz.export.report import notebook_html

        return notebook_html(self.result)

    @property
    def ok(self) -> bool:
        """No finding has severity `error`."""
        return self.result.ok

    @property
    def findings(self) -> list[Finding]:
        """Errors first, then in order of step."""
        return self.result.findings

    @property
    def steps(self) -> int:
        """The number of instructions executed."""
        return self.result.steps

    @property
    def cycles(self) -> int:
        """The timing model's estimate of the duration."""
        return self.result.cycles

    @property
    def cores(self) -> list[str]:
        """The names of the cores used."""
        return self.result.cores

    @cached_property
    def inputs(self) -> dict[str, NDArray[Any]]:
        """By name, in declaration order and physical layout."""
        return {name: np.array(array) for name, array in self.result.trace.inputs.items()}

    @cached_property
    def outputs(self) -> dict[str, NDArray[Any]]:
        """By name, in declaration order and physical layout."""
        return {name: np.array(array) for name, array in self.result.trace.outputs.items()}

    def table(self) -> dict[str, NDArray[Any]]:
        """Equally long columns with a row for each step. `start` and `end` are estimated cycles."""
        trace = self.result.trace
        return {
            "op": np.array([site.op for site in trace.sites], object)[trace.site_of],
            "launch": np.array(trace.launch_of, np.int64),
            "block": np.array(trace.block_of, np.int64),
            "core": np.array(trace.core_of, np.int64),
            "pipe": np.array([pipe.name for pipe in Pipe], object)[trace.pipe_of],
            "file": np.array([site.stack[0].file for site in trace.sites], object)[trace.site_of],
            "line": np.array([site.stack[0].line for site in trace.sites], np.int64)[trace.site_of],
            "start": np.array(trace.schedule.start, np.int64),
            "end": np.array(trace.schedule.end, np.int64),
        }

    def at(self, n: int) -> State:
        """The state after the first `n` steps, that is, just before step `n`."""
        step = operator.index(n)
        if not 0 <= step <= self.steps:
            raise IndexError(f"there is no state after {step:,} steps; choose from 0 to {self.steps:,}")
        return State(self.result.trace, step)

    def rounding(self, name: str) -> list[RoundingLine]:
        """The lines whose rounding makes an output's error, worst first. This computes the run again, in float64."""
        trace = self.result.trace
        if name not in (outputs := trace.recording.arguments("outputs")):
            raise KeyError(str(Message("precision.no-output", name=repr(name), names=series(outputs) or "none")))
        account = trace.precision.account(name)
        return [
            RoundingLine(one.file, one.line, one.op, one.dtype.numpy, one.share, str(one.advice), one.step, followed)
            for lines, followed in ((account.lines, True), (account.unfollowed, False))
            for one in lines
        ]

    def summary(self) -> dict[str, Any]:
        """What `npuviz run --json` prints."""
        return self.result.summary()

    def export(
        self,
        path: str | PathLike[str],
        *,
        cores: Iterable[int | str] | int | str | None = None,
        cycles: tuple[int | None, int | None] | None = None,
        tensors: Sequence[str] | None = None,
        step: int | None = None,
    ) -> None:
        """Write a file, by suffix: the report (`.html`), a Chrome trace (`.json`, `.json.gz`), the instructions
        (`.csv`), a profile (`.zip`), the timeline (`.png`, `.svg`, `.pdf`) or tensors (`.npz`, `.npy`, `.bin`).

        `cores` (indices or names) and `cycles` (the first, and the one after the last) choose a part of the run.
        `tensors` names the tensors to write, and `step` takes them as they are just before that step.
        """
        from npuviz.export import export
        from npuviz.gui.pictures import save_timeline

        export(self.result, path, save_timeline, cores=cores, cycles=cycles, tensors=tensors, step=step)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a `.npurun` file with the sources, the inputs and the bookmarks. `npuviz.load` opens it anywhere."""
        self.result.save(path)

    def show(self) -> None:
        """Open the window on this run, and return when it closes."""
        from npuviz.gui.app import open_window

        open_window(run=self.result, as_run=Run)
