"""A Python prompt on the run and the cursor."""

import builtins
import sys
from code import InteractiveConsole
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from io import StringIO
from time import monotonic
from types import FrameType
from typing import Any

import numpy as np

from npuviz.debugger.locals import look_up, python_value
from npuviz.debugger.marks import NamedArray
from npuviz.debugger.session import Session

HELP = """\
run                   the Run, as npuviz.run gives it
state, step, core     run.at(step) at the cursor, its step and its core
x, x_ub, …            a tensor's name gives its values at the cursor
rows, tiling.tileNum  in Ascend C, a variable's name gives its value
logical("x")          the same, with the fractal layout undone
show(array)           a heatmap of any array, in the Inspector
go(step)              moves the cursor"""
PATIENCE_SECONDS = 10
MOST_OUTPUT_CHARACTERS = 20_000


class Console(InteractiveConsole):
    """It runs in the window's own process, so Python code that goes on too long is interrupted."""

    def __init__(self, session: Session) -> None:
        self.names = _Names(session)
        super().__init__(self.names)
        self.unfinished = False

    def enter(self, line: str) -> str:
        """Returns what the line printed."""
        output, stdin, hook = StringIO(), sys.stdin, sys.excepthook
        sys.stdin, sys.excepthook = StringIO(), sys.__excepthook__
        try:
            with redirect_stdout(output), redirect_stderr(output), _impatient():
                self.unfinished = self.push(line)
        except (SystemExit, KeyboardInterrupt):
            self.resetbuffer()
            self.unfinished = False
        finally:
            sys.stdin, sys.excepthook = stdin, hook
        text = output.getvalue().rstrip("\n")
        return text if len(text) <= MOST_OUTPUT_CHARACTERS else f"{text[:MOST_OUTPUT_CHARACTERS]}…"


class _Names(dict[str, Any]):
    """What the user has not assigned is looked up afresh at each use, so it follows the cursor."""

    def __init__(self, session: Session) -> None:
        super().__init__(np=np, show=self._show, go=session.go_to, logical=self._logical)
        self._session = session

    def __missing__(self, name: str) -> Any:
        session, trace = self._session, self._session.trace
        step = (session.step or 0) + session.done
        current: dict[str, Callable[[], Any]] = {
            "run": lambda: session.run,
            "state": lambda: session.run and session.run.at(step),
            "step": lambda: step,
            "core": lambda: session.core,
        }
        if name in current:
            return current[name]()
        variable = look_up(session.variables()[session.cursor.frame :], name)
        is_tensor = trace is not None and any(name in (one.name, one.unique_name, one.alias) for one in trace.tensors)
        if trace is not None and variable and variable.tensor is not None and not is_tensor:
            return session.state.read(trace.tensors[variable.tensor], session.core)
        if variable and variable.tensor is None and (variable.number is not None or not is_tensor):
            return python_value(variable)
        if trace is None or hasattr(builtins, name):
            raise KeyError(name)
        return session.state.read(trace.find_tensor(name, session.core, step), session.core)

    def _logical(self, name: str) -> np.ndarray:
        session, trace = self._session, self._session.trace
        if trace is None:
            raise KeyError(name)
        tensor = trace.find_tensor(name, session.core, (session.step or 0) + session.done)
        return trace.layout(tensor).to_logical(session.state.read(tensor, session.core))

    def _show(self, array: Any, name: str = "console") -> None:
        self._session.show_array(NamedArray.of(str(name), array))
        self._session.show_panel("inspector")


@contextmanager
def _impatient() -> Iterator[None]:
    deadline, previous = monotonic() + PATIENCE_SECONDS, sys.gettrace()

    def watch(frame: FrameType, event: str, argument: object) -> Any:
        if frame.f_code.co_filename != "<console>":
            return None
        frame.f_trace_opcodes = True  # a loop on one line raises no other event
        if monotonic() > deadline:
            raise KeyboardInterrupt(f"stopped after {PATIENCE_SECONDS} seconds")
        return watch

    sys.settrace(watch)
    try:
        yield
    finally:
        sys.settrace(previous)
