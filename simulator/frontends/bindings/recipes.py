"""What a library is built from."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from simulator.frontends.job import Job

SOURCE_SUFFIXES = (".asc", ".cce", ".cpp", ".cc", ".cxx")


@dataclass(frozen=True)
class Source:
    path: Path
    include_dirs: tuple[Path, ...] = ()
    defines: tuple[tuple[str, object], ...] = ()
    is_kernel: bool = False  # the project gives it to the vendor's compiler; if not, its text tells
    task_type: str = ""  # of the kernels that state none, such as AIV_ONLY

    def with_options(self, job: Job) -> Self:
        """The user's come last, and win."""
        folders = dict.fromkeys((*self.include_dirs, *job.include_dirs, self.path.parent))
        return replace(self, include_dirs=tuple(folders), defines=tuple((dict(self.defines) | job.defines).items()))


@dataclass(frozen=True)
class Recipe:
    name: str
    root: Path
    sources: tuple[Source, ...]


def definitions_in(words: list[str]) -> tuple[tuple[str, object], ...]:
    """From `NAME`, `NAME=VALUE` and the same after `-D`."""
    parts = (word.removeprefix("-D").partition("=") for word in words)
    return tuple((name, value if equals else 1) for name, equals, value in parts if name.isidentifier())
