"""Breakpoints that are hit between instructions: on a line of compiled code, or on its variables."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from npuviz.debugger.line_walk import LineWalk, Stop
from npuviz.debugger.locals import inspection_of, python_value

if TYPE_CHECKING:
    from simulator.inspection.lines import Moment
    from simulator.inspection.values import Value
    from simulator.trace import Trace

# From a moment in a direction: stops on the way, each with whether it is a hit. The others let a search be put aside.
LineSearch = Callable[[LineWalk, "Moment", int], Iterator[tuple[Stop, bool]]]

_KEPT_SCOPES = 4096


def on_line(file: str, line: int) -> LineSearch:
    return lambda walk, origin, direction: ((stop, True) for stop in walk.visits_of(file, line, origin, direction))


def on_variables(
    trace: Trace, tree: ast.Expression, names: set[str], evaluate: Callable[[dict[str, Any]], Any]
) -> LineSearch:
    """Hit after the line that makes an expression true, or that changes a variable which is named alone."""
    inspection, is_bare = inspection_of(trace), isinstance(tree.body, ast.Name | ast.Attribute | ast.Subscript)

    @lru_cache(_KEPT_SCOPES)
    def outcome(moment: Moment) -> tuple[tuple[int, ...], Any]:
        """Where the variables lie, and the expression's value; None if one is not in scope, or not set."""
        found: list[Value | None] = [inspection.variable_at(moment, name) for name in names]
        values = {value.name: python_value(value) for value in found if value}
        if len(values) < len(names) or any(value is None for value in values.values()):
            return (), None
        return tuple(value.address for value in found if value), evaluate(values)

    def is_hit(before: Stop | None, stop: Stop) -> bool:
        (_, was), (_, now) = outcome(before.moment) if before else ((), None), outcome(stop.moment)
        if now is None or (before and _is_only_scope(outcome(before.moment)[0], outcome(stop.moment)[0], before, stop)):
            return False
        return repr(now) != repr(was) if is_bare else bool(now) and not was

    def search(walk: LineWalk, origin: Moment, direction: int) -> Iterator[tuple[Stop, bool]]:
        if direction > 0:
            before = next(walk.stops(origin.at(origin.event + 1), -1), None)
            for stop in walk.stops(origin, 1):
                yield stop, is_hit(before, stop)
                before = stop
            return
        later = None
        for stop in walk.stops(origin, -1):
            if later:
                yield later, is_hit(stop, later)
            later = stop

    return search


def _is_only_scope(was: tuple[int, ...], now: tuple[int, ...], before: Stop, stop: Stop) -> bool:
    """A return has uncovered another variable of the same name, which nothing has changed."""
    return bool(was) and was != now and stop.visit.depth < before.visit.depth
