"""The breakpoints. One on a line follows it through edits. In Python it sits only where instructions are issued."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from npuviz.debugger.anchors import follow_line
from npuviz.debugger.conditions import Condition
from npuviz.debugger.line_probes import LineSearch
from npuviz.debugger.line_walk import LineWalk, Stop
from npuviz.debugger.locals import inspection_of
from npuviz.debugger.tally import tally
from npuviz.debugger.triggers import OnLine, Probe, Trigger, parse_breakpoint

if TYPE_CHECKING:
    from simulator.inspection.lines import Moment
    from simulator.trace import Trace

Line = tuple[str, int]


@dataclass(frozen=True)
class Breakpoint:
    trigger: Trigger
    condition: str = ""
    enabled: bool = True

    def __str__(self) -> str:
        return f"{self.trigger} if {self.condition}".strip() if self.condition else str(self.trigger)

    def probe(self, trace: Trace) -> Probe:
        """Raises ValueError if it makes no sense in this run."""
        probe = self.trigger.probe(trace)
        if not self.condition:
            return probe
        condition = Condition(trace, self.condition)
        if probe.lines:
            probe = replace(probe, lines=_only_if(condition, probe.lines))
        if condition.is_slow:
            confirms = probe.confirms or (lambda step: True)
            return replace(probe, confirms=lambda step: bool(condition.holds(np.array([step]))[0]) and confirms(step))
        return replace(probe, suspects=lambda steps: probe.suspects(steps) & condition.holds(steps))


def _only_if(condition: Condition, search: LineSearch) -> LineSearch:
    def narrowed(walk: LineWalk, origin: Moment, direction: int) -> Iterator[tuple[Stop, bool]]:
        steps = walk.trace.steps_of(walk.core)
        for stop, is_hit in search(walk, origin, direction):
            near = steps[min(walk.position(stop.moment), len(steps) - 1) :][:1]
            yield stop, is_hit and bool(condition.holds(near, stop.moment).any())

    return narrowed


class Breakpoints:
    """At most one for each trigger."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self._trace: Trace | None = None
        self._points: dict[Trigger, Breakpoint] = {}
        self._probes: dict[tuple[Trigger, str], Probe | str] = {}
        self._issued: Counter[Line] = Counter()
        self._sources: dict[str, str] = {}

    def __iter__(self) -> Iterator[Breakpoint]:
        """Those on lines of other files are left out, and kept for when their file is opened again."""
        files = self._trace.sources if self._trace else {}
        return (p for p in list(self._points.values()) if not isinstance(p.trigger, OnLine) or p.trigger.file in files)

    def on_lines(self, file: str) -> dict[int, Breakpoint]:
        return {at.line: point for at, point in self._points.items() if isinstance(at, OnLine) and at.file == file}

    def active(self) -> list[tuple[Breakpoint, Probe]]:
        probes = ((point, self._probe(point)) for point in self if point.enabled)
        return [(point, probe) for point, probe in probes if isinstance(probe, Probe)]

    def problem(self, point: Breakpoint) -> str:
        """Why it cannot be used in this run, if so."""
        probe = self._probe(point)
        return probe if isinstance(probe, str) else ""

    def report(self, point: Breakpoint, problem: str) -> None:
        self._probes[point.trigger, point.condition] = problem
        self._on_change()

    def issued_by(self, line: OnLine) -> int:
        """How many instructions it issues in the whole run, itself or through calls."""
        return self._issued[line.file, line.line]

    def has_run(self, line: OnLine) -> bool:
        """As a line of compiled code."""
        return self._trace is not None and (line.file, line.line) in inspection_of(self._trace).lines.places

    def bind(self, trace: Trace | None, *, rerun: bool) -> None:
        """Carry them over to a new run, whose sources may have been edited. Only lines outlast a change of kernel."""
        self._trace, self._issued, self._probes = trace, Counter(), {}
        if trace is None:
            return
        for site, count in zip(trace.sites, tally(trace).instructions.sum(axis=1), strict=True):
            if count:
                self._issued.update(dict.fromkeys(((frame.file, frame.line) for frame in site.frames), int(count)))
        points, self._points = self._points, {}
        for at, point in points.items():
            if isinstance(at, OnLine) and at.file in trace.sources:
                line = follow_line(self._sources.get(at.file, ""), trace.sources[at.file], at.line)
                at = OnLine(at.file, self.resolve(at.file, line) or line)
            if rerun or isinstance(at, OnLine):
                self._points[at] = replace(point, trigger=at)
        self._sources |= trace.sources

    def resolve(self, file: str, line: int) -> int | None:
        """The first line at or after `line` that issues an instruction. While a run records, any line may yet.

        In compiled code, any line will do.
        """
        if self._trace and not self._trace.recording.is_whole:
            return line
        if self._trace and (have_run := inspection_of(self._trace).lines.places):
            return _statement_from(self._trace.sources.get(file, ""), line, lambda number: (file, number) in have_run)
        lines = sorted(number for path, number in self._issued if path == file)
        position = bisect_left(lines, line)
        return lines[position] if position < len(lines) else None

    def toggle(self, file: str, line: int) -> int | None:
        """Clear the breakpoint on this line, or set one. Returns the line affected, or None if none can take it."""
        if OnLine(file, line) in self._points:
            self.remove(OnLine(file, line))
            return line
        resolved = self.resolve(file, line)
        if resolved is not None:
            self.put(replace(self.on_lines(file).get(resolved, Breakpoint(OnLine(file, resolved))), enabled=True))
        return resolved

    def add(self, text: str, file: str = "") -> Breakpoint:
        """One as the user typed it; a bare number is a line of `file`. Raises ValueError."""
        if self._trace is None:
            raise ValueError("Open a kernel first.")
        trigger, condition = parse_breakpoint(self._trace, text, file)
        if isinstance(trigger, OnLine):
            if (line := self.resolve(trigger.file, trigger.line)) is None:
                raise ValueError(f"No line from {trigger.line} on issues an instruction.")
            trigger = replace(trigger, line=line)
        point = Breakpoint(trigger, condition)
        self._probes[trigger, condition] = point.probe(self._trace)
        self.put(point)
        return point

    def put(self, point: Breakpoint) -> None:
        self._points[point.trigger] = point
        self._on_change()

    def remove(self, trigger: Trigger) -> None:
        self._points.pop(trigger, None)
        self._on_change()

    def clear(self) -> None:
        self._points.clear()
        self._on_change()

    def _probe(self, point: Breakpoint) -> Probe | str:
        key = (point.trigger, point.condition)
        if key not in self._probes:
            try:
                self._probes[key] = point.probe(self._trace) if self._trace else "No run is open."
            except ValueError as error:
                self._probes[key] = str(error)
        return self._probes[key]


def _statement_from(source: str, line: int, has_run: Callable[[int], bool]) -> int | None:
    """The line itself, unless it is only the comment or the heading of a statement that has run."""
    lines = source.split("\n")
    for number, text in enumerate(lines[line - 1 :], line):
        if has_run(number):
            return number
        if {";", "}"} & set(text.partition("//")[0]):
            break
    return line if 0 < line <= len(lines) else None
