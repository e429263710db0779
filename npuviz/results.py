"""A finished run, as the public API shows it."""

import operator
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import cached_property
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from npuviz import saved_run
from npuviz.command_line import command_for
from npuviz.source_kinds import SAVED_RUN, source_kind
from npuviz.state import State
from simulator.chip import Pipe
from simulator.findings import Finding
from simulator.frontends.job import Job

if TYPE_CHECKING:
    from simulator.trace import Trace


class Run:
    """Made by `npuviz.run`. Use it from one thread at a time."""

    def __init__(self, trace: "Trace", job: Job) -> None:
        self._trace, self._job = trace, job
        self._title = job.title or job.source.stem
        about = saved_run.read_about(job.source) if source_kind(job.source) is SAVED_RUN else None
        arguments = trace.recording.arguments
        self._command = about.command if about else command_for(job, [*arguments("inputs")], [*arguments("outputs")])
        self._bookmarks = [mark for mark in about.bookmarks if 0 <= mark.step <= trace.steps] if about else []

    def __repr__(self) -> str:
        verdict = "ok" if self.ok else "failed"
        return f"<npuviz.Run {self._title}: {verdict}, {self.steps:,} steps, {len(self.findings)} findings>"

    def _repr_html_(self) -> str:
        """The summary and the timeline, for Jupyter."""
        from npuviz.export.report import notebook_html

        return notebook_html(self)

    @property
    def ok(self) -> bool:
        """No finding has severity `error`."""
        return all(finding.severity != "error" for finding in self._trace.findings)

    @property
    def findings(self) -> list[Finding]:
        """Errors first, then in order of step."""
        return list(self._trace.findings)

    @property
    def steps(self) -> int:
        """The number of instructions executed."""
        return int(self._trace.steps)

    @property
    def cycles(self) -> int:
        """The timing model's estimate of the duration."""
        return int(self._trace.cycles)

    @property
    def cores(self) -> list[str]:
        """The names of the cores used."""
        return [core.name for core in self._trace.cores]

    @cached_property
    def inputs(self) -> dict[str, NDArray[Any]]:
        """By name, in declaration order and physical layout."""
        return {name: np.array(array) for name, array in self._trace.inputs.items()}

    @cached_property
    def outputs(self) -> dict[str, NDArray[Any]]:
        """By name, in declaration order and physical layout."""
        return {name: np.array(array) for name, array in self._trace.outputs.items()}

    def table(self) -> dict[str, NDArray[Any]]:
        """Equally long columns with a row for each step. `start` and `end` are estimated cycles."""
        trace = self._trace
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
        return State(self._trace, step)

    def summary(self) -> dict[str, Any]:
        """What `npuviz run --json` prints."""
        trace = self._trace
        return {
            "ok": self.ok,
            "name": self._title,
            "language": trace.language or source_kind(self._job.source).language,
            "chip": trace.chip.name,
            "steps": self.steps,
            "cycles": self.cycles,
            "cores": self.cores,
            "findings": [asdict(finding) | {"related": list(finding.related)} for finding in trace.findings],
            "pipes": {pipe.name: float(trace.schedule.busy_share(pipe)) for pipe in Pipe},
            "compared": list(trace.compared),
            "made_up": list(dict.fromkeys(name for launch in trace.launches for name in launch.made_up)),
            "prints": [printed.text for printed in trace.prints],
        }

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

        export(self, path, cores=cores, cycles=cycles, tensors=tensors, step=step)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a `.npurun` file with the sources, the inputs and the bookmarks. `npuviz.load` opens it anywhere."""
        if not fspath(path).lower().endswith(saved_run.SUFFIX):
            raise ValueError(f"the name of a saved run must end in {saved_run.SUFFIX}, unlike {fspath(path)!r}")
        about = saved_run.About(self._title, self._trace.order, self._command, tuple(self._bookmarks))
        saved_run.save(self._trace, about, path)

    def show(self) -> None:
        """Open the window on this run, and return when it closes."""
        from npuviz.gui.app import open_window

        open_window(run=self)
