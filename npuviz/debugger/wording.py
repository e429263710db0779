"""What the window says about a run and about the cursor."""

from __future__ import annotations

from pathlib import PurePath
from typing import TYPE_CHECKING

from simulator.chip import Pipe

if TYPE_CHECKING:
    from npuviz.debugger.session import Session
    from simulator.trace import Trace


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def place(file: str | None, line: int | None) -> str:
    return ":".join(str(part) for part in (file and PurePath(file).name, line) if part)


def number(value: float | None) -> str:
    if value is None:
        return "not set"
    return str(value) if isinstance(value, int) else f"{value:.7g}"


def verdict(trace: Trace) -> tuple[str, str]:
    """The badge's text, and its tone: good, warning or error."""
    errors = [finding for finding in trace.findings if finding.severity == "error"]
    warnings = sum(finding.severity == "warning" for finding in trace.findings)
    if len(errors) > 1:
        return counted(len(errors), "error"), "error"
    if errors:
        return "Differs from the reference" if errors[0].kind == "mismatch" else f"Error: {errors[0].kind}", "error"
    text = "Matches the reference" if trace.compared else "No errors"
    return (f"{text} · {counted(warnings, 'warning')}", "warning") if warnings else (text, "good")


def step_text(session: Session) -> str:
    if session.trace is None or session.step is None:
        return "no instructions"
    return f"{'after ' if session.done else ''}step {session.step:,} of {session.trace.steps:,}"


def cycle_text(trace: Trace, cycle: int) -> str:
    micros = trace.cycles / trace.chip.clock_mhz
    duration = f"{micros / 1000:,.2f} ms" if micros >= 1000 else f"{micros:.{2 if micros < 10 else 1}f} µs"
    return f"cycle {cycle:,} of {trace.cycles:,} (estimated {duration})"


def loop_indices(trace: Trace, step: int) -> str:
    variables = trace.variables(step)
    return ", ".join(f"{variable.name} = {number(value)}" for variable, value in variables if variable.is_loop_index)


def wait_text(trace: Trace, step: int) -> str:
    """What held the instruction back, by the timing model."""
    schedule = trace.schedule
    core, pipe, cause = int(trace.core_of[step]), Pipe(trace.pipe_of[step]), int(schedule.waited_for[step])
    lane = schedule.lane(core, pipe)
    earlier = int(lane.searchsorted(lane.dtype.type(step))) - 1
    free_at = int(schedule.start[lane[earlier]] + schedule.busy[lane[earlier]]) if earlier >= 0 else 0
    idle = int(schedule.start[step]) - free_at
    if cause >= 0 and idle > 0:
        other_core = f" of {trace.cores[trace.core_of[cause]].name}" if trace.core_of[cause] != core else ""
        blocker = f"{trace.sites[trace.site_of[cause]].op} on {Pipe(trace.pipe_of[cause]).name}{other_core}"
        return f"Waited {counted(idle, 'cycle')} for step {cause:,} ({blocker})."
    if earlier >= 0 and idle == 0:
        return f"Started as soon as {pipe.name} was free of step {lane[earlier]:,}."
    return "Waited for nothing."
