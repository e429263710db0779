"""What the command line shows people. Text from a user's files is never read as markup."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from npuviz.debugger.wording import counted
from npuviz.launch.bundled import BundledKernel
from npuviz.model.margins import margins
from npuviz.model.result import Result
from simulator.chip import Pipe
from simulator.errors import LoadError
from simulator.findings import Finding
from simulator.frontends.ascendc.project.cases.model import Case
from simulator.messages import Message
from simulator.text import read_text

_SEVERITY_COLOURS = {"error": "red", "warning": "yellow", "advice": "cyan"}
_PIPE_COLOURS = {
    Pipe.MTE2: "blue",
    Pipe.MTE1: "cyan",
    Pipe.M: "dark_orange",
    Pipe.FIX: "yellow",
    Pipe.V: "green",
    Pipe.MTE3: "magenta",
    Pipe.S: "grey62",
}
_BAR_CELLS = 30
_SHOWN_PRINTS = 200
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def new_console(stderr: bool = False) -> Console:
    stream = sys.stderr if stderr else sys.stdout
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="replace")  # for terminals that lack a character
    # In a file or a pipe, lines stay whole for grep.
    return Console(file=stream, markup=False, emoji=False, highlight=False, soft_wrap=not stream.isatty())


def plain(text: str, style: str = "") -> Text:
    return Text(_CONTROL_CHARACTERS.sub("\N{REPLACEMENT CHARACTER}", text), style)


def _is_long_wait(message: str) -> bool:
    return isinstance(message, Message) and message.id in ("progress.engine", "progress.source")


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """A spinner on a terminal. Elsewhere only the waits for a compiler are mentioned."""
    console = new_console(stderr=True)
    if console.is_terminal:
        with console.status("Starting") as status:
            yield status.update
    else:
        yield (lambda message: console.print(message) if _is_long_wait(message) else None)


@contextmanager
def progress_bar(activity: str) -> Iterator[Callable[[float, str], None]]:
    """On a terminal only. What it yields takes the share done and what is being worked on."""
    console = new_console(stderr=True)
    columns = TextColumn(activity), BarColumn(), TaskProgressColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=1)
        yield lambda done, about: bar.update(task, completed=done, description=plain(about).plain)


def print_outcome(name: str, passed: bool, outcome: str) -> None:
    new_console().print(Text.assemble(_mark(passed), plain(name, "bold"), "  ", plain(outcome)), soft_wrap=True)


def print_skipped(name: str, reason: str) -> None:
    """On standard error, so that it shows beside JSON too."""
    new_console(stderr=True).print(plain(f"- {name}  skipped: {reason}", "yellow"), soft_wrap=True)


def print_reasons(counts: dict[str, int], for_other_chips: int) -> None:
    console, width = new_console(), len(f"{max(for_other_chips, *counts.values()):,}")
    console.line()
    for reason, count in counts.items():
        console.print(plain(f"  {count:>{width},}  {reason}"), soft_wrap=True)
    if for_other_chips:
        console.print(f"  {for_other_chips:>{width},}  only for other chips, and not counted below", style="dim")


def print_tally(passed: int, total: int, noun: str) -> None:
    new_console().print(Text.assemble("\n", _mark(passed == total), f"{passed:,} of {counted(total, noun)} passed"))


def _mark(good: bool) -> tuple[str, str]:
    return ("✓ ", "bold green") if good else ("✗ ", "bold red")


def print_error(error: LoadError) -> None:
    console = new_console(stderr=True)
    place = f"{_place(error.file, error.line)}: " if error.file else ""
    console.print(Text.assemble(("error: ", "bold red"), plain(place, "bold"), plain(error.message)), soft_wrap=True)
    if error.file and error.line:
        try:
            source = read_text(error.file)
        except LoadError:
            return
        for line in _quoted(source, error.line):
            console.print(line)


def print_kernels(kernels: list[BundledKernel]) -> None:
    console = new_console()
    table = Table(box=None, header_style="dim", pad_edge=False)
    table.add_column("kernel", style="bold", no_wrap=True)
    table.add_column("language", style="cyan", no_wrap=True)
    table.add_column("what it shows")
    for kernel in kernels:
        table.add_row(kernel.name, kernel.language, kernel.description + (" (faulty)" if kernel.faulty else ""))
    console.print(table, soft_wrap=False)


def print_cases(cases: list[Case], folder: Path) -> None:
    console, width = new_console(), max((len(case.name) for case in cases), default=0)
    for case in cases:
        source = os.path.relpath(case.file, folder) + ("" if case.has_reference else " (no reference of its own)")
        console.print(Text.assemble(plain(case.name.ljust(width), "bold"), "  ", plain(source, "dim")), soft_wrap=True)
    if not cases:
        new_console(stderr=True).print("It brings no test case.")


def print_run(run: Result, written: list[Path]) -> None:
    console, summary = new_console(), run.summary()
    prints = summary["prints"]
    if len(prints) > _SHOWN_PRINTS:
        console.print(
            f"({counted(len(prints) - _SHOWN_PRINTS, 'earlier line')} left out; --json has them)", style="dim"
        )
    for text in prints[-_SHOWN_PRINTS:]:
        console.print(Text.assemble(("│ ", "dim"), plain(text.removesuffix("\n"))))
    if prints:
        console.line()

    _print_verdict(console, run)
    microseconds, label = run.cycles / run.trace.chip.clock_mhz, run.trace.chip.estimate_label
    facts = [
        f"{summary['language']} on Ascend {summary['chip']}",
        f"{counted(run.steps, 'instruction')} on {counted(len(run.cores), 'core')}",
        f"{counted(run.cycles, 'cycle')} ({microseconds:,.1f} µs), {label}",
    ]
    console.print(plain("  " + " · ".join(facts)))
    if summary["made_up"]:
        console.print(plain(f"  Made-up inputs: {', '.join(summary['made_up'])} (--in NAME=FILE supplies one)", "dim"))
    _print_findings(console, run)
    if run.steps:
        console.line()
        speed = run.trace.performance.profile().verdict
        console.print(Text.assemble(plain(f"  {speed.headline}", "bold"), plain(f": {speed.detail}")))
        console.print(f"  Pipe use, {label}: the share of the run that each is busy", style="dim")
        console.print(Padding(_pipe_use(run, summary["pipes"]), (0, 0, 0, 2), expand=False), soft_wrap=False)
    for path in written:
        console.print(plain(f"Wrote {path}"))


def print_written(run: Result, path: Path) -> None:
    console = new_console()
    _print_verdict(console, run)
    _print_findings(console, run)
    console.print(plain(f"Wrote {path}"))


def _print_verdict(console: Console, run: Result) -> None:
    severities = [finding.severity for finding in run.findings]
    parts = [counted(severities.count("error"), "error") if not run.ok else "no errors"]
    if warnings := severities.count("warning"):
        parts.append(counted(warnings, "warning"))
    matching = [name for name, comparison in run.trace.comparisons.items() if not comparison.count]
    if run.ok and matching:
        parts.append(f"{', '.join(matching)} as expected")
    elif run.ok and not run.trace.compared:
        parts.append("outputs not compared with anything")
    console.print(Text.assemble(_mark(run.ok), plain(run.title, "bold"), ": ", plain(", ".join(parts))))
    for margin in margins(run.trace):
        console.print(plain(f"  {margin}"))


def _print_findings(console: Console, run: Result) -> None:
    for finding in run.findings:
        console.line()
        console.print(_heading(finding, run))
        message = plain(finding.message)
        indented = Padding(message, (0, 0, 0, 4), expand=False)
        console.print(Text("    ") + message if console.soft_wrap else indented)
        for line in _quoted(run.trace.sources.get(finding.file or "", ""), finding.line):
            console.print(line)
        if inner := run.trace.library_line(finding):
            console.print(plain(f"    in the library, at {_place(inner.file, inner.line)}", "dim"))


def _heading(finding: Finding, run: Result) -> Text:
    details = [_place(finding.file, finding.line)] if finding.file else []
    if finding.step is not None:
        details.append(f"step {finding.step}")
    if finding.core is not None:
        details.append(run.cores[finding.core])
    if finding.count > 1:
        details.append(f"{finding.count:,} times")
    label = (f"  {finding.severity}: {finding.kind}", f"bold {_SEVERITY_COLOURS[finding.severity]}")
    return Text.assemble(label, plain("".join(f" · {detail}" for detail in details)))


def _place(file: str, line: int | None) -> str:
    shown = file.removeprefix(f"{Path.cwd()}{os.sep}")
    return f"{shown}:{line}" if line else shown


def _quoted(source: str, number: int | None) -> list[Text]:
    """That line of the source, if it has one."""
    lines = source.split("\n")[number - 1 : number] if number else []
    return [Text.assemble((f"    {number} │ ", "dim"), plain(line.strip()[:200])) for line in lines if line.strip()]


def _pipe_use(run: Result, shares: dict[str, float]) -> RenderableType:
    trace = run.trace
    present = {pipe for core in trace.cores for pipe in trace.chip.pipes(core.kind)}
    table = Table.grid(padding=(0, 2))
    for justify in ("left", "left", "left", "right"):
        table.add_column(justify=justify, no_wrap=True)
    for pipe, job in trace.chip.pipe_jobs.items():
        if pipe in present:
            share, colour = shares[pipe.name], _PIPE_COLOURS[pipe]
            bar = ProgressBar(1, share, _BAR_CELLS, complete_style=colour, finished_style=colour)
            table.add_row(Text(pipe.name, f"bold {colour}"), Text(job, "dim"), bar, f"{share:.1%}")
    return table
