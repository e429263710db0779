"""The variables of an Ascend C kernel's frames."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from math import isnan
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

if TYPE_CHECKING:
    from simulator.inspection.inspection import Inspection
    from simulator.inspection.values import Value
    from simulator.trace import Trace

_MEMBER_DEPTH = 2  # how far inside a variable queues are looked for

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
    text = value.text.partition(" ")[0] if value else ""
    try:
        return float({"true": 1, "false": 0}.get(text, text))
    except ValueError:
        return float("nan")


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
