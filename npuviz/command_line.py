"""The command that makes a run again."""

import shlex
from collections.abc import Iterator
from typing import Any

import numpy as np

from simulator.frontends.job import Job

_PLAIN_KEYWORDS = (
    "entry",
    "blocks",
    "workdir",
    "seed",
    "rtol",
    "atol",
    "max_mismatch",
    "order",
    "max_steps",
    "timeout",
)


def command_for(job: Job) -> str:
    """An array has no spelling on a command line, so it appears as a file that it must be saved to."""
    return shlex.join(["npuviz", "run", job.target or str(job.source), *_options(job)])


def _options(job: Job) -> Iterator[str]:
    given = {name: getattr(job, name) for name in job.given}
    for name in _PLAIN_KEYWORDS:
        if name in given:
            yield from (f"--{name.replace('_', '-')}", str(given[name]))
    if job.chip and "chip" in given:
        yield from ("--chip", job.chip.name)
    if given.get("auto_sync") is False:
        yield "--no-auto-sync"
    for position, value in enumerate(given.get("args", ())):
        yield f"--arg={_spelled(value, f'arg{position}')}"
    for option, name in (("--sources", "sources"), ("-I", "include_dirs")):
        for path in given.get(name, ()):
            yield from (option, str(path))
    for option, name in (
        ("--kwarg", "kwargs"),
        ("--in", "inputs"),
        ("--expect", "expected"),
        ("-D", "defines"),
        ("--alias", "alias"),
    ):
        values = given.get(name) or {}
        for key, value in values.items() if isinstance(values, dict) else enumerate(values):
            spelled = _spelled(value, f"{name}_{key}")
            yield from (option, spelled if isinstance(key, int) else f"{key}={spelled}")


def _spelled(value: Any, name: str) -> str:
    return f"{name}.npy" if isinstance(value, np.ndarray) else str(value)
