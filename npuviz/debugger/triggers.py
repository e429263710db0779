"""What a breakpoint can wait for, and how the user spells each."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from npuviz.debugger import wording
from npuviz.debugger.conditions import Steps, as_python, parse_expression
from npuviz.debugger.line_probes import LineSearch, on_line, on_variables
from npuviz.debugger.locals import examples_of_frames, inspection_of, look_up, python_value
from simulator.chip import Pipe

if TYPE_CHECKING:
    from simulator.recording.records import Tensor
    from simulator.replay.state import State
    from simulator.trace import Trace

_WATCH_FUNCTIONS = {"np": np} | {
    name: getattr(np, name)
    for name in ("abs", "all", "any", "count_nonzero", "inf", "isfinite", "isinf", "isnan", "max", "mean", "min", "sum")
}


@dataclass(frozen=True)
class Probe:
    """`suspects` is quick, and marks among many steps those that may hit. `confirms` is slow, and settles one.

    `lines` finds the hits between instructions.
    """

    suspects: Callable[[Steps], NDArray[np.bool_]]
    confirms: Callable[[int], bool] | None = None
    lines: LineSearch | None = None


class Trigger:
    """Its `str` is how the user would type it."""

    def probe(self, trace: Trace) -> Probe:
        """Raises ValueError if it makes no sense in this run."""
        raise NotImplementedError


@dataclass(frozen=True)
class OnLine(Trigger):
    """The line itself, or a call that it makes."""

    file: str
    line: int

    def __str__(self) -> str:
        return wording.place(self.file, self.line)

    def depth_in(self, trace: Trace, site: int) -> int:
        """How many calls deep the line is in that site's stack; 0 if it is not there."""
        frames = enumerate(reversed(trace.sites[site].frames), 1)
        return max((depth for depth, frame in frames if (frame.file, frame.line) == (self.file, self.line)), default=0)

    def probe(self, trace: Trace) -> Probe:
        issuing = _by_site(trace, [self.depth_in(trace, site) > 0 for site in range(len(trace.sites))])
        lines = inspection_of(trace).lines
        if (self.file, self.line) not in lines.places:
            return issuing
        return Probe(lambda steps: issuing.suspects(steps) & ~lines.covers(steps), lines=on_line(self.file, self.line))


@dataclass(frozen=True)
class OnOperation(Trigger):
    """A pipe, an opcode or the name of an API call; with no name, any instruction."""

    name: str

    def __str__(self) -> str:
        return self.name

    def probe(self, trace: Trace) -> Probe:
        if self.name.upper() in Pipe.__members__:
            return Probe(lambda steps: trace.pipe_of[steps] == Pipe[self.name.upper()])
        sites = [self.name.lower() in ("", site.op.lower(), site.call.lower()) for site in trace.sites]
        if not any(sites):
            known = sorted({name for site in trace.sites for name in (site.op, site.call)})
            near = ", ".join(get_close_matches(self.name, known, 4, 0.5) or known[:12])
            raise ValueError(f"This run has no pipe, opcode or call named {self.name}. Try {near}.")
        return _by_site(trace, sites)


@dataclass(frozen=True)
class OnAccess(Trigger):
    """`region` is a tensor's name, with an index in its declared shape if only a part is meant.

    It goes by address, so it also catches a neighbour's overrun.
    """

    verb: str  # read or write
    region: str

    def __str__(self) -> str:
        return f"{self.verb} {self.region}"

    def probe(self, trace: Trace) -> Probe:
        name, bracket, index = self.region.partition("[")
        watched = {tensor: _counts_before(tensor, bracket + index) for tensor in _tensors_named(trace, name.strip())}
        homes = {(tensor.buffer, tensor.memory) for tensor in watched}
        strays = {
            cells.tensor for finding in trace.findings if finding.kind == "out-of-bounds" for cells in finding.cells
        }
        suspects = [tensor.id for tensor in watched]
        suspects += [each for each in strays if (trace.tensors[each].buffer, trace.tensors[each].memory) in homes]
        touching = trace.steps_touching(suspects)

        def confirms(step: int) -> bool:
            for access in trace.instruction(step).accesses:
                if access.tensor.id in suspects and (access.writes if self.verb == "write" else access.reads):
                    starts, lengths = access.runs()
                    for tensor, before in watched.items():
                        if (tensor.buffer, tensor.memory) == (access.tensor.buffer, access.tensor.memory):
                            first = starts + access.tensor.address - tensor.address
                            runs = np.stack([first // tensor.dtype.size, -(-(first + lengths) // tensor.dtype.size)])
                            if np.diff(before[runs.clip(0, len(before) - 1)], axis=0).any():
                                return True
            return False

        return Probe(lambda steps: touching[steps], confirms)


@dataclass(frozen=True)
class OnValues(Trigger):
    """An instruction that makes a NumPy expression of tensors true. Unwritten elements count as zeros.

    Variables of compiled code may stand in it. With no tensor, it waits for a line.
    """

    expression: str

    def __str__(self) -> str:
        return f"watch {self.expression}"

    def probe(self, trace: Trace) -> Probe:
        tree = ast.Expression(parse_expression(as_python(self.expression)))
        called = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
        names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and node not in called} - {
            "np",
            "inf",
        }
        variables = _variables_among(trace, names)
        named = {name: _tensors_named(trace, name) for name in names - variables}
        if not names:
            raise ValueError("A watch needs a tensor or a variable, as in isnan(x).any().")
        code = compile(tree, "<watch>", "eval")

        def evaluate(values: dict[str, Any]) -> Any:
            try:
                with np.errstate(all="ignore"):
                    return eval(code, {"__builtins__": {}} | _WATCH_FUNCTIONS | values)
            except Exception as error:
                raise ValueError(f"{self.expression}: {type(error).__name__}: {error}") from None

        if not named:
            return Probe(lambda steps: np.zeros(len(steps), np.bool_), lines=on_variables(trace, tree, names, evaluate))
        touching = trace.steps_touching(tensor.id for tensors in named.values() for tensor in tensors)

        def holds(step: int, state: State, core: int, tensors: dict[str, Tensor]) -> bool:
            frames = inspection_of(trace).frames(step) if variables else []
            values = {name: python_value(value) for name in variables if (value := look_up(frames, name))}
            arrays = {name: _written_values(state, tensor, core) for name, tensor in tensors.items()}
            return len(values) == len(variables) and bool(np.any(evaluate(values | arrays)))

        def confirms(step: int) -> bool:
            written = [access.tensor for access in trace.instruction(step).accesses if access.writes]
            targets = {name: tensor for name in named for tensor in written if tensor in named[name]}
            if not targets:
                return False
            core = int(trace.core_of[step])
            tensors = {name: targets.get(name) or trace.find_tensor(name, core, step) for name in named}
            return not holds(step, trace.at(step), core, tensors) and holds(step, trace.at(step + 1), core, tensors)

        if trace.steps:
            holds(0, trace.at(0), int(trace.core_of[0]), {name: tensors[0] for name, tensors in named.items()})
        return Probe(lambda steps: touching[steps], confirms)


@dataclass(frozen=True)
class OnFinding(Trigger):
    """The first instruction of each finding of a kind or a severity; with neither, of every finding."""

    kind: str

    def __str__(self) -> str:
        return f"finding {self.kind}".strip()

    def probe(self, trace: Trace) -> Probe:
        found = [each.step for each in trace.findings if self.kind in ("", each.kind, each.severity)]
        found_steps = [step for step in found if step is not None]
        return Probe(lambda steps: np.isin(steps, found_steps))


def parse_breakpoint(trace: Trace, text: str, file: str) -> tuple[Trigger, str]:
    """The trigger and the condition in `TRIGGER [if CONDITION]`. A bare line number is one of `file`."""
    head, _, condition = (part.strip() for part in f" {text} ".partition(" if "))
    verb, _, rest = (part.strip() for part in head.partition(" "))
    name, _, number = head.removeprefix("line ").rpartition(":")
    trigger: Trigger
    if verb in ("read", "write"):
        trigger = OnAccess(verb, rest)
    elif verb == "watch":
        trigger = OnValues(rest)
    elif verb == "finding":
        trigger = OnFinding(rest)
    elif number.isdecimal() and len(number) < 10:
        files = [path for path in trace.sources if wording.place(path, None) == (name or wording.place(file, None))]
        if not files:
            raise ValueError(f"This run has no file named {name}.")
        trigger = OnLine(file if file in files else files[0], int(number))
    elif head or condition:
        trigger = OnOperation(head)
    else:
        raise ValueError("Say where to stop, such as mmad, MTE2, write x[0:16] or 42 if i == 3.")
    return trigger, condition


def _by_site(trace: Trace, marked: list[bool]) -> Probe:
    sites = np.array(marked, np.bool_)
    return Probe(lambda steps: sites[trace.site_of[steps]])


def _variables_among(trace: Trace, names: set[str]) -> set[str]:
    """A tensor's name stands for its values."""
    wanted = names - {name for tensor in trace.tensors for name in (tensor.name, tensor.unique_name, tensor.alias)}
    found: set[str] = set()
    for frames in examples_of_frames(trace) if wanted else ():
        found |= {name for name in wanted - found if look_up(frames, name)}
        if found == wanted:
            break
    return found


def _tensors_named(trace: Trace, name: str) -> list[Tensor]:
    tensors = [tensor for tensor in trace.tensors if name and name in (tensor.name, tensor.unique_name, tensor.alias)]
    if not tensors:
        known = list(dict.fromkeys(tensor.name for tensor in trace.tensors))
        raise ValueError(
            f"No tensor is named {name!r}. Try {', '.join(get_close_matches(name, known, 4, 0.5) or known[:8])}."
        )
    return tensors


def _counts_before(tensor: Tensor, index: str) -> NDArray[np.int32]:
    """For each element and for the end, how many of the chosen elements lie before it."""
    chosen = np.zeros(tensor.shape, np.bool_)
    try:
        match parse_expression(f"_{index or '[...]'}"):
            case ast.Subscript(ast.Name(), ast.Tuple(parts)):
                chosen[tuple(map(_index_part, parts))] = True
            case ast.Subscript(ast.Name(), part):
                chosen[_index_part(part)] = True
            case _:
                raise ValueError
    except (ValueError, IndexError, TypeError, OverflowError):
        raise ValueError(f"{index} is no index into {tensor.name}, whose shape is {list(tensor.shape)}.") from None
    return np.append(np.int32(0), np.cumsum(chosen, dtype=np.int32))


def _index_part(node: ast.expr) -> Any:
    if isinstance(node, ast.Slice):
        return slice(*(part and ast.literal_eval(part) for part in (node.lower, node.upper, node.step)))
    return ast.literal_eval(node)


def _written_values(state: State, tensor: Tensor, core: int) -> NDArray[Any]:
    values = state.read(tensor, core)
    written = state.bytes(tensor, core)[1][: values.nbytes : tensor.dtype.size].reshape(values.shape)
    return np.where(written, values.astype(np.float32) if tensor.dtype.is_float else values, 0)
