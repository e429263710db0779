"""Lists an operator's cases, in the order in which they are tried. Nothing is compiled or run for that."""

import csv
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from simulator.errors import LoadError
from simulator.frontends.ascendc.project.cases.examples import example_cases
from simulator.frontends.ascendc.project.cases.lists import listed_cases
from simulator.frontends.ascendc.project.cases.model import MALFORMED, UNKNOWN_SIZE, Case
from simulator.frontends.ascendc.project.cases.tables import table_cases
from simulator.frontends.ascendc.project.cases.unit_tests import kernel_test_cases, script_cases, tiling_test_cases
from simulator.frontends.ascendc.project.layout import KERNEL_FOLDER
from simulator.frontends.ascendc.project.samples.generator import Generator
from simulator.frontends.job import Job

Reader = Callable[[Path, Path], Iterator[Callable[[], Case]]]  # from a file, and the operator's folder

_READERS: dict[str, Reader] = {
    "tests/**/*.csv": table_cases,
    "tests/st/**/*.json": listed_cases,
    "examples/**/*.cpp": example_cases,
    "tests/ut/op_kernel/**/*.cpp": kernel_test_cases,
    "tests/ut/op_kernel/**/gen_data.py": script_cases,
    "tests/ut/op_host/**/*tiling*.cpp": tiling_test_cases,
}


def operator_folder(kernel: Path) -> Path | None:
    return next((folder.parent for folder in kernel.parents[:2] if folder.name == KERNEL_FOLDER), None)


def find_cases(job: Job, tell_unread: Callable[[Path], None] = lambda _: None) -> list[Case]:
    """Those with a reference come first, and then the smallest. `tell_unread` gets each file that is malformed."""
    cases: list[Case] = []
    folder = operator_folder(job.source)
    for pattern, read in _READERS.items():
        for file in sorted(folder.glob(pattern)) if folder else ():
            assert folder
            try:
                for make in read(file, folder):
                    with suppress(*MALFORMED):
                        cases.append(make())
            except (LoadError, csv.Error, *MALFORMED):
                tell_unread(file)
    generator = Generator.of(job)
    if generator and not any(case.file.parent.resolve() == generator.script.parent for case in cases):
        cases.append(Case(generator.script.stem, generator.script, UNKNOWN_SIZE, None))
    return sorted(_named_apart(cases), key=lambda case: (case.lateness, not case.has_reference, case.size))


def _named_apart(cases: list[Case]) -> Iterator[Case]:
    seen = Counter[str]()
    for case in cases:
        seen[case.name] += 1
        yield case if seen[case.name] == 1 else replace(case, name=f"{case.name}#{seen[case.name]}")
