"""A breakpoint's condition on loop indices, scalars and the core, worked out for many steps at once."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from difflib import get_close_matches
from functools import reduce
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from npuviz.debugger.locals import examples_of_frames, inspection_of, look_up, number_of, visible

if TYPE_CHECKING:
    from simulator.inspection.lines import Moment
    from simulator.trace import Trace

Steps = NDArray[np.integer]
Column = Callable[[Steps], Any]

MOST_CHARACTERS = 400
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
    ast.BitAnd: lambda left, right: np.int64(left) & np.int64(right),
    ast.Eq: np.equal,
    ast.NotEq: lambda left, right: (left < right) | (left > right),  # false for a variable that is not set
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
    ast.Not: np.logical_not,
    ast.USub: np.negative,
}
_AS_PYTHON = {"&&": " and ", "||": " or ", "this->": "", "->": ".", "!": " not "}


def as_python(text: str) -> str:
    """With C's operators."""
    return re.sub(r"&&|\|\||this->|->|!(?!=)", lambda found: _AS_PYTHON[found[0]], text)


def parse_expression(text: str) -> ast.expr:
    """Raises ValueError."""
    if len(text) > MOST_CHARACTERS:
        raise ValueError(f"An expression may have {MOST_CHARACTERS} characters at most.")
    try:
        return ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise ValueError(f"Cannot read {text.strip()!r} as an expression.") from None


class Condition:
    """Python's operators, or C's. Raises ValueError for what it cannot work out in this run.

    One that names a variable of Ascend C `is_slow`: each step's stack has to be decoded.
    """

    def __init__(self, trace: Trace, text: str) -> None:
        self._trace = trace
        self.is_slow = False
        self._moment: Moment | None = None
        self._column = self._compile(parse_expression(as_python(text)))

    def holds(self, steps: Steps, moment: Moment | None = None) -> NDArray[np.bool_]:
        """With a moment, variables are as they are then."""
        self._moment = moment
        with np.errstate(all="ignore"):
            return np.broadcast_to(np.nan_to_num(self._column(steps)) != 0, steps.shape)

    def _compile(self, node: ast.expr) -> Column:
        match node:
            case ast.Constant(value=int() | float() as value) if abs(value) < 1e300:
                return lambda steps: np.float64(value)
            case ast.Name() | ast.Attribute():
                return self._named(ast.unparse(node))
            case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
                return _applying(op, self._compile(operand))
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                return _applying(op, self._compile(left), self._compile(right))
            case ast.BoolOp(op, values):
                return reduce(lambda left, right: _applying(op, left, right), map(self._compile, values))
            case ast.Compare(left, [ast.In()], [ast.Tuple(values) | ast.List(values) | ast.Set(values)]) if values:
                return self._compile(ast.BoolOp(ast.Or(), [ast.Compare(left, [ast.Eq()], [each]) for each in values]))
            case ast.Compare(left, ops, rights) if all(type(op) in _OPERATORS for op in ops):
                sides = [self._compile(side) for side in (left, *rights)]
                tests = (_applying(op, *sides[at : at + 2]) for at, op in enumerate(ops))
                return reduce(lambda left, right: _applying(ast.And(), left, right), tests)
        raise ValueError(
            f"A condition takes names, numbers, arithmetic and comparisons, but not {ast.unparse(node)!r}."
        )

    def _named(self, name: str) -> Column:
        """The kernel's own names hide ours."""
        from simulator.replay.variable_history import VariableHistory

        trace, declared = self._trace, self._trace.recording.catalog.variables
        if variables := [index for index, variable in enumerate(declared) if variable.name == name]:
            history, in_scope = VariableHistory(trace.recording, variables), _sites_seeing(trace, set(variables))
            return lambda steps: np.where(in_scope[trace.site_of[steps]], history(steps), np.nan)
        columns: dict[str, Column] = {
            "core": lambda steps: trace.core_of[steps],
            "block": lambda steps: trace.block_of[steps],
            "launch": lambda steps: trace.launch_of[steps],
            "cycle": lambda steps: trace.schedule.start[steps],
            "step": lambda steps: steps,
        }
        known, inspection = [*columns, *(variable.name for variable in declared)], inspection_of(trace)

        def number_at(step: int) -> float:
            return number_of(
                look_up(inspection.frames_at(self._moment) if self._moment else inspection.frames(step), name)
            )

        for frames in examples_of_frames(trace):
            if look_up(frames, name):
                self.is_slow = True
                return lambda steps: np.array([number_at(step) for step in steps.tolist()])
            known += [value.name for variables in frames for value in visible(variables)]
        if name in columns:
            return lambda steps: columns[name](steps).astype(np.float64)
        known = list(dict.fromkeys(known))
        near = get_close_matches(name, known, 4, 0.5) or known[:12]
        raise ValueError(f"There is no variable {name}. Try {', '.join(near)}.")


def _sites_seeing(trace: Trace, variables: set[int]) -> NDArray[np.bool_]:
    def sees(step: int) -> bool:
        return any(link.variable in variables for link in trace.recording.catalog.chain(trace.instruction(step).scope))

    return np.array([step >= 0 and sees(step) for step in trace.recording.first_steps.tolist()], np.bool_)


def _applying(op: ast.AST, *operands: Column) -> Column:
    return lambda steps: _OPERATORS[type(op)](*(np.float64(operand(steps)) for operand in operands))
