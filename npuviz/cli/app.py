"""The commands and their options."""

import json
import re
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import typer

from npuviz.api.run import Run
from npuviz.cli import report
from npuviz.cli.batch import Batch, run_all
from npuviz.cli.options import parse_cores, parse_cycles, with_program_words, with_run_options
from npuviz.cli.pytest_command import run_pytest
from npuviz.cli.statuses import CLEAN, COULD_NOT_START, FAULTY, INTERRUPTED
from npuviz.cli.window import open_target
from npuviz.launch.bundled import bundled
from npuviz.launch.operator_cases import cases_of
from npuviz.launch.process import execute
from npuviz.launch.targets import resolve
from npuviz.model import saved_run
from npuviz.model.atomic import replacing
from npuviz.model.result import Result
from npuviz.version import VERSION
from simulator.errors import LoadError
from simulator.frontends.job import Job
from simulator.messages import Message

_LARGEST_SHOT_PIXELS = 8192
_NO_RUN: dict[str, Any] = {
    "language": None,
    "chip": None,
    "steps": 0,
    "cycles": 0,
    "cores": [],
    "findings": [],
    "pipes": {},
}

_HELP_FLAGS = ["-h", "--help"]
app = typer.Typer(
    add_completion=False, rich_markup_mode="markdown", context_settings={"help_option_names": _HELP_FLAGS}
)
window_app = typer.Typer(add_completion=False)  # for when no command is named

_TARGET_HELP = "A bundled kernel, a Python or C++ file, a launch file, a project's folder, or a saved run."
_ALL_HELP = "Run every launch file in the folder TARGET, or else every project in it; or every bundled kernel."
_FOLDER_HELP = "What `run --all FOLDER` would run."
Target = Annotated[str, typer.Argument(metavar="TARGET", help=_TARGET_HELP, show_default=False)]
OptionalTarget = Annotated[str | None, typer.Argument(metavar="TARGET", help=_TARGET_HELP, show_default=False)]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else.")]
Output = Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="The file to write.", show_default=False)]


def _print_version(asked: bool) -> None:
    if asked:
        print(f"npuviz {VERSION}")
        raise typer.Exit


@app.callback()
def _overview(
    version: Annotated[bool, typer.Option("--version", help="Print the version.", callback=_print_version)] = False,
) -> None:
    """Step through Huawei Ascend NPU kernels, both ways, with no NPU.

    With no command, `npuviz [TARGET]` opens the window: try `npuviz vector_add`.

    Exit status: 0 clean, 1 an error was found, 2 could not start.
    """


@window_app.command(context_settings={"help_option_names": _HELP_FLAGS})
@with_run_options
def _open(
    keywords: dict[str, Any],
    target: OptionalTarget = None,
) -> int:
    """Open the window."""
    return open_target(target, keywords)


@app.command("suite")
@with_run_options
def _suite(
    keywords: dict[str, Any],
    folder: Annotated[str | None, typer.Argument(metavar="FOLDER", help=_FOLDER_HELP, show_default=False)] = None,
) -> int:
    """Run the bundled kernels, or those of a folder, in the window, and watch each one play."""
    if folder is not None and not Path(folder).is_dir():
        raise LoadError(Message("suite.no-folder"), folder)
    from npuviz.gui.app import open_window

    return open_window(folder, keywords, as_suite=True, as_run=Run)


@app.command("list")
def _list(as_json: AsJson = False) -> int:
    """List the bundled kernels."""
    kernels = bundled()
    if as_json:
        fields = ("name", "language", "description", "faulty")
        _print_json([{field: getattr(kernel, field) for field in fields} for kernel in kernels])
    else:
        report.print_kernels(kernels)
    return CLEAN


@app.command("cases")
def _cases(target: Target, as_json: AsJson = False) -> int:
    """List the test cases that an operator project brings, for --case."""
    job = resolve(target)
    cases = cases_of(job)
    if as_json:
        _print_json([case.name for case in cases])
    else:
        report.print_cases(cases, job.workdir)
    return CLEAN


@app.command("run")
@with_run_options
def _run(
    keywords: dict[str, Any],
    target: OptionalTarget = None,
    as_json: AsJson = False,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write the outputs there, as .npy files.")] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the run as a .npurun; with --all, a folder for failures.")
    ] = None,
    every: Annotated[bool, typer.Option("--all", help=_ALL_HELP)] = False,
    jobs: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="With --all: N at a time; by default, one a processor."),
    ] = None,
    sample: Annotated[int | None, typer.Option(metavar="N", min=1, help="With --all: only N, drawn by --seed.")] = None,
    build_only: Annotated[
        bool, typer.Option("--build-only", help="With --all: compile the host and one kernel, and run nothing.")
    ] = False,
) -> int:
    """Run without a window, and print the verdict, findings and pipe use."""
    if every:
        if out:
            raise typer.BadParameter("it is for one run, so not for --all", param_hint="--out")
        return _run_all(target, Batch(keywords, save, jobs, sample, build_only), as_json)
    for option, value in (("--jobs", jobs), ("--sample", sample), ("--build-only", build_only)):
        if value:
            raise typer.BadParameter("it goes with --all", param_hint=option)
    if target is None:
        raise LoadError("give a TARGET to run, or --all (see npuviz run --help)")
    if save and save.suffix.lower() != saved_run.SUFFIX:
        raise typer.BadParameter(f"a saved run is a {saved_run.SUFFIX} file, not {save.name!r}", param_hint="--save")
    run = _execute(resolve(target, **keywords))
    if out:
        _write_outputs(run, out)
    if save:
        with report.progress() as show:
            show("Saving")
            run.save(save)
    if as_json:
        _print_json(run.summary())
    else:
        report.print_run(run, [path for path in (out, save) if path])
    return CLEAN if run.ok else FAULTY


def _run_all(folder: str | None, batch: Batch, as_json: bool) -> int:
    outcome = run_all(folder, batch, quiet=as_json)
    if as_json:
        _print_json(outcome)
    return COULD_NOT_START if any("error" in run for run in outcome["runs"]) else CLEAN if outcome["ok"] else FAULTY


@app.command("test", context_settings={"allow_extra_args": True, "ignore_unknown_options": True}, add_help_option=False)
def _test(context: typer.Context) -> int:
    """Run pytest with a simulated NPU. An error finding fails a test, and --save DIR keeps its run."""
    return run_pytest(context.args)


@app.command("export")
@with_run_options
def _export(
    keywords: dict[str, Any],
    target: Target,
    output: Output,
    cores: Annotated[str | None, typer.Option(metavar="LIST", help="Only these, as in 0,2-3 or cube0,vector1.")] = None,
    cycles: Annotated[str | None, typer.Option(metavar="FIRST:LAST", help="Only this stretch of time.")] = None,
    tensors: Annotated[list[str] | None, typer.Option("--tensor", metavar="NAME", help="A tensor to write.")] = None,
    step: Annotated[int | None, typer.Option(metavar="N", min=0, help="Take tensors just before this step.")] = None,
) -> int:
    """Write a report, a trace, a table, a picture or tensors.

    The end of the file's name chooses: the report (.html), a Chrome trace (.json, .json.gz), the instructions (.csv),
    the vendor's tables (instr_exe.csv, code_exe.csv, PipeUtilization.csv, or .zip for all), the timeline (.png, .svg,
    .pdf), or tensors (.npz, .npy, .bin).
    """
    from npuviz.export import ExportError, ending_of, exporting
    from npuviz.gui.pictures import save_timeline

    chosen_cores, chosen_cycles = parse_cores(cores), parse_cycles(cycles)
    try:
        ending_of(output)
        run = _execute(resolve(target, **keywords))
        writing = exporting(
            run, output, save_timeline, cores=chosen_cores, cycles=chosen_cycles, tensors=tensors, step=step
        )
        with report.progress_bar("Writing") as advance, closing(writing):
            for done in writing:
                advance(done, output.name)
    except ExportError as error:
        raise LoadError(str(error)) from None
    return _written(run, output)


@app.command("shot")
@with_run_options
def _shot(
    keywords: dict[str, Any],
    target: Target,
    output: Output,
    step: Annotated[int | None, typer.Option(metavar="N", min=0, help="Stop just before this step.")] = None,
    size: Annotated[str, typer.Option(metavar="WxH", help="In pixels.")] = "1680x1000",
    theme: Annotated[Literal["dark", "light"], typer.Option(help="The colours.")] = "dark",
) -> int:
    """Take a picture (.png) of the window. Needs no display."""
    if output.suffix.lower() != ".png":
        raise typer.BadParameter(f"a shot is a .png file, not {output.name!r}", param_hint="-o")
    pixels = _parse_size(size)
    run = _execute(resolve(target, **keywords))
    if step is not None and step > run.steps:
        raise typer.BadParameter(f"the run has only {run.steps:,} steps", param_hint="--step")
    from npuviz.gui.app import save_shot

    with replacing(output) as draft:
        save_shot(run, draft, step=step, size=pixels, theme=theme)
    return _written(run, output)


@app.command("diff")
@with_run_options
def _diff(
    keywords: dict[str, Any],
    a: Annotated[str, typer.Argument(metavar="A", help="The earlier run: any target.", show_default=False)],
    b: Annotated[
        str, typer.Argument(metavar="B", help="The later one, which sets the exit status.", show_default=False)
    ],
    as_json: AsJson = False,
) -> int:
    """Compare two runs: their cycles, findings and values. The options apply to both."""
    from npuviz.analysis.diff import Comparison
    from npuviz.cli.diff import print_comparison

    before, after = map(_execute, [resolve(target, **keywords) for target in (a, b)])
    comparison = Comparison(before.trace, after.trace)
    if as_json:
        _print_json(after.summary() | comparison.summary())
    else:
        print_comparison(comparison, (a, b))
    return CLEAN if after.ok else FAULTY


def _execute(job: Job) -> Result:
    with report.progress() as show:
        return execute(job, progress=show, expect_more=False)


def _written(run: Result, path: Path) -> int:
    report.print_written(run, path)
    return CLEAN if run.ok else FAULTY


def _parse_size(text: str) -> tuple[int, int]:
    size = re.fullmatch(r"\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*", text)
    if not size or not all(1 <= int(side) <= _LARGEST_SHOT_PIXELS for side in size.groups()):
        message = f"write it as 1680x1000, at most {_LARGEST_SHOT_PIXELS} a side, not {text!r}"
        raise typer.BadParameter(message, param_hint="--size")
    return int(size[1]), int(size[2])


def _write_outputs(run: Result, folder: Path) -> None:
    taken: set[str] = set()
    for name, array in run.trace.outputs.items():
        stem = re.sub(r"[^\w.#-]", "_", name)  # a tensor's name may hold a slash
        while stem.casefold() in taken:  # as some file systems ignore case
            stem += "_"
        taken.add(stem.casefold())
        with replacing(folder / f"{stem}.npy") as draft:
            np.save(draft, array)


def _print_json(value: object) -> None:
    print(json.dumps(value, indent=2), flush=True)


def print_refusal(error: LoadError, as_json: bool) -> None:
    report.print_error(error)
    if as_json:
        _print_json({"ok": False, "error": str(error), **_NO_RUN})


def dispatch(words: list[str]) -> int:
    commands = {command.name: command.callback for command in app.registered_commands}
    chosen = app if words[0] in (*commands, *_HELP_FLAGS, "--version") else window_app
    if chosen is window_app:
        words = with_program_words(words)
    elif "words" in getattr(commands.get(words[0]), "__annotations__", ()):
        words = [words[0], *with_program_words(words[1:])]
    try:
        return int(chosen(words, prog_name="npuviz", standalone_mode=False))
    except typer.Abort:
        return INTERRUPTED
    except typer.TyperException as error:
        raise LoadError(f"{error.format_message().rstrip('.')} (see npuviz --help)") from None
