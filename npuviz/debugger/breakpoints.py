"""Line breakpoints, which sit only on lines that issue instructions and follow their line through edits."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from simulator.trace import Trace

Line = tuple[str, int]


@dataclass(frozen=True)
class Breakpoint:
    file: str
    line: int
    enabled: bool
    instructions: int  # how many the line issues in the whole run, itself or through calls


class Breakpoints:
    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self._enabled: dict[Line, bool] = {}
        self._issued: Counter[Line] = Counter()
        self._sources: dict[str, str] = {}

    def __iter__(self) -> Iterator[Breakpoint]:
        """Those in the open run's files. Others are kept for when their file is opened again."""
        files = {file for file, _ in self._issued}
        for (file, line), enabled in sorted(self._enabled.items()):
            if file in files:
                yield Breakpoint(file, line, enabled, self._issued[file, line])

    def active(self) -> set[Line]:
        return {line for line, enabled in self._enabled.items() if enabled}

    def bind(self, trace: Trace | None) -> None:
        """Carry the breakpoints over to a new run, whose sources may have been edited."""
        self._issued = Counter()
        if trace is None:
            return
        for site, count in zip(trace.sites, np.bincount(trace.site_of, minlength=len(trace.sites)), strict=True):
            if count:
                self._issued.update(dict.fromkeys(((frame.file, frame.line) for frame in site.stack), int(count)))
        carried = {}
        for (file, line), enabled in self._enabled.items():
            if file in trace.sources:
                line = follow_line(self._sources.get(file, ""), trace.sources[file], line)
            carried[file, self.resolve(file, line) or line] = enabled
        self._enabled = carried
        self._sources |= trace.sources

    def resolve(self, file: str, line: int) -> int | None:
        """The first line at or after `line` that issues an instruction."""
        lines = sorted(number for path, number in self._issued if path == file)
        position = bisect_left(lines, line)
        return lines[position] if position < len(lines) else None

    def toggle(self, file: str, line: int) -> int | None:
        """Clear the breakpoint on this line, or set one. Returns the line affected, or None if none can take it."""
        if (file, line) in self._enabled:
            self.remove(file, line)
            return line
        resolved = self.resolve(file, line)
        if resolved is not None:
            self.set_enabled(file, resolved, True)
        return resolved

    def set_enabled(self, file: str, line: int, enabled: bool) -> None:
        self._enabled[file, line] = enabled
        self._on_change()

    def remove(self, file: str, line: int) -> None:
        self._enabled.pop((file, line), None)
        self._on_change()

    def clear(self) -> None:
        self._enabled.clear()
        self._on_change()


def follow_line(old_text: str, new_text: str, line: int) -> int:
    """Where a line went in an edit. A deleted line gives way to the one that took its place."""
    if old_text == new_text:
        return line
    old, new = ([row.strip() for row in text.split("\n")] for text in (old_text, new_text))
    for _, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if old_start < line <= old_end:
            return max(min(new_start + line - old_start, new_end), new_start + 1)
    return line
