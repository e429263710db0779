"""What there is to launch: the entries of a file, and the programs in a folder."""

import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from npuviz.launch.process.errand import errand
from npuviz.launch.suite import find_cases
from npuviz.model.suite_row import Case
from simulator.errors import LoadError
from simulator.frontends.entries import Offer, list_entries
from simulator.frontends.job import Job


def is_cpp(source: Path) -> bool:
    return source.suffix.lower() != ".py"


def offer_of(job: Job, cancel: threading.Event | None = None) -> Offer:
    """For C++ this asks the compiler, which may take a minute. What goes wrong is in the offer's `error`."""
    try:
        if is_cpp(job.source):
            from npuviz.launch.operator_cases import cases_of  # its readers would delay the window's start

            offer: Offer = errand("simulator.frontends.ascendc.entries:cpp_offer", job, cancel=cancel)
            return replace(offer, cases=tuple(case.name for case in cases_of(job)))
        return Offer(tuple(list_entries(job.source)), runs_whole=True, starts_whole=_is_command_line(job))
    except LoadError as error:
        return Offer(error=error)


def programs_in(folder: Path) -> list[Case]:
    """Launch files, or else samples and operators, or else Python files that build a kernel."""
    with suppress(LoadError):
        return [case for case in find_cases(str(folder), lambda *_: None) if Path(case.target) != folder]
    return [Case(path.name, str(path)) for path in sorted(folder.glob("*.py")) if _builds_kernel(path)]


def _builds_kernel(source: Path) -> bool:
    try:
        return source.is_file() and any(entry.likelihood for entry in list_entries(source))
    except LoadError:
        return False


def _is_command_line(job: Job) -> bool:
    words = [each for each in job.args if isinstance(each, str)]
    return not (job.entry or job.kwargs) and len(words) == len(job.args) > 0 and words[0].startswith("-")
