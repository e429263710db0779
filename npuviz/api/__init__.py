"""Everything that `import npuviz` offers."""

from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from typing import Any

from npuviz.api.run import Run
from npuviz.api.state import State
from npuviz.launch.bundled import bundled
from npuviz.launch.process import execute
from npuviz.launch.targets import resolve
from npuviz.model.saved_run import SUFFIX
from simulator.errors import LoadError
from simulator.findings import Finding

__all__ = ["Finding", "LoadError", "Run", "State", "cases", "kernels", "load", "run"]

AnyPath = str | PathLike[str]


def run(
    target: AnyPath,
    *,
    entry: str | None = None,
    args: Sequence[Any] | None = None,
    kwargs: Mapping[str, Any] | None = None,
    case: str | None = None,
    inputs: Sequence[Any] | Mapping[str, Any] | None = None,
    expected: Sequence[Any] | Mapping[str, Any] | None = None,
    chip: AnyPath | None = None,
    blocks: int | None = None,
    sources: Sequence[AnyPath] | None = None,
    include_dirs: Sequence[AnyPath] | None = None,
    defines: Mapping[str, Any] | None = None,
    workdir: AnyPath | None = None,
    seed: int | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    max_mismatch: float | None = None,
    alias: Mapping[str, str] | None = None,
    auto_sync: bool | None = None,
    order: str | None = None,
    max_steps: int | None = None,
    timeout: float | None = None,
) -> Run:
    """Simulate a bundled kernel, a source file, a sample folder or a launch file, and return the recording.

    `entry` is called with `args` and `kwargs`, in which a string such as "float16[8,2048]" describes a tensor.
    `inputs` and `expected` are lists in declaration order or dicts by name, of arrays or paths. An input may also be
    "zeros", "ones", "ramp", "normal" or "smooth". An operator project with no `args` runs its own test `case`, by
    default the smallest.

    A keyword left at None takes the launch file's value, else its default: seed 0, max_mismatch 0, auto_sync True,
    order "program", max_steps 50 million, timeout 300 seconds.

    Raises LoadError if the target cannot start. A fault in the kernel is one of `Run.findings`.
    """
    keywords = dict(locals())
    return Run(execute(resolve(**keywords)))


def load(path: AnyPath) -> Run:
    """Open a run that `Run.save` wrote. It needs no kernel file and no compiler, and executes no code from the file."""
    if not fspath(path).lower().endswith(SUFFIX):
        raise LoadError(f"the name of a saved run ends in {SUFFIX}", fspath(path))
    return Run(execute(resolve(path)))


def cases(target: AnyPath) -> list[str]:
    """The names of the test cases that an operator project brings: those with a reference first, then the smallest."""
    from npuviz.launch.operator_cases import cases_of  # its readers would delay the window's start

    return [case.name for case in cases_of(resolve(target))]


def kernels() -> list[str]:
    """The names of the bundled kernels, simplest first."""
    return [kernel.name for kernel in bundled()]
