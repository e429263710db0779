"""The variables of an Ascend C kernel's frames."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from math import isnan
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

if TYPE_CHECKING:
    from simulator.inspection.inspection import Inspection
    from simulator.inspection.values import Value
    from simulator.trace import Trace

_MEMBER_DEPTH = 2  # how far inside a variable queues are looked for
_CONVERTED_DEPTH = 4  # pointers may lead round in a circle

_inspections: WeakKeyDictionary[Trace, Inspection] = WeakKeyDictionary()


def inspection_of(trace: Trace) -> Inspection:
    from simulator.inspection.inspection import Inspection

    if trace not in _inspections:
        _inspections[trace] = Inspection(trace.recording)
    return _inspections[trace]


def visible(variables: list[Value]) -> list[Value]:
    """A frame's own variables, then the members of its `this`."""
    return [*variables, *(member for value in variables if value.name == "this" for member in value.children)]


def look_up(frames: Iterable[list[Value]], path: str) -> Value | None:
    """`tile` or `tiling.tileNum`, in the first frame that has it."""
    for variables in frames:
        found, candidates = None, visible(variables)
        for name in path.split("."):
            found = next((value for value in candidates if value.name == name), None)
            candidates = found.children if found and name != path else []
        if found:
            return found
    return None


def number_of(value: Value | None) -> float:
    """NaN for anything but a number or a truth value."""
    return float("nan") if value is None or value.number is None else float(value.number)


def python_value(value: Value, depth: int = _CONVERTED_DEPTH) -> Any:
    """A number; a list or a namespace of such; the text of anything else. None for what is not set."""
    from simulator.inspection.values import NOT_SET

    if value.number is not None or value.text == NOT_SET:
        return value.number
    if not (value.expand and depth):
        return value.text
    parts = {child.name: python_value(child, depth - 1) for child in value.children}
    return list(parts.values()) if "[0]" in parts else SimpleNamespace(**parts)


def examples_of_frames(trace: Trace) -> Iterator[list[list[Value]]]:
    """The variables at one visit of each line and of each site, for knowing which names there are."""
    inspection = inspection_of(trace)
    firsts = zip(trace.sites, trace.recording.first_steps.tolist(), strict=True)
    if inspection.has_variables:
        yield from map(inspection.frames, {site.frames: step for site, step in firsts if step >= 0}.values())
        yield from map(inspection.frames_at, inspection.lines.examples())


def tiling_struct(trace: Trace, launch: int) -> Value | None:
    """The one that is named so; else the first struct of plain numbers in the kernel's entry."""
    inspection, first_step = inspection_of(trace), trace.launches[launch].first_step
    entry = inspection.frames(first_step)[-1:] if first_step < trace.steps else []
    structs = (value for variables in entry for value in variables if value.children)
    numeric = (each for each in structs if not any(isnan(number_of(member)) for member in each.children))
    return inspection.tiling(launch) or next(numeric, None)


def queues(frames: list[list[Value]]) -> list[Value]:
    return list(
        {value.name: value for variables in frames for value in _queues_among(variables, _MEMBER_DEPTH)}.values()
    )


def _queues_among(values: list[Value], depth: int) -> Iterator[Value]:
    for value in values:
        if "TQue" in value.type.partition("<")[0]:
            yield value
        elif depth and value.expand and not value.type.endswith("]"):
            yield from _queues_among(value.children, depth - 1)
