"""Which front end runs which kind of source file."""

import re
from dataclasses import dataclass
from pathlib import Path

from simulator.errors import LoadError
from simulator.recording.sources import read_source


@dataclass(frozen=True)
class SourceKind:
    language: str
    front_end: str | None  # `module:function`, called with (job, recorder) in the child; None if there is none yet
    unused_keywords: tuple[str, ...] = ()  # those that mean nothing for it, and so are refused


_PYTHON = SourceKind(
    "TIK", "simulator.frontends.python_host:run_python", ("blocks", "sources", "include_dirs", "defines", "auto_sync")
)
_CPP = SourceKind("Ascend C", None)
_PYTHON_MARKS = {"PyPTO": r"\b(import|from) pypto\b", "TIK": r"\bTik\(", "TBE DSL": r"\bplaceholder\("}

SOURCE_KINDS = {".py": _PYTHON} | dict.fromkeys((".asc", ".cpp", ".cc", ".cxx", ".cce"), _CPP)


def source_kind(source: Path) -> SourceKind:
    kind = SOURCE_KINDS.get(source.suffix.lower())
    if kind is None:
        raise LoadError("npuviz opens Python kernels (.py) and launch files (.toml), and this is neither", str(source))
    if kind.front_end is None:
        raise LoadError(f"this version of npuviz cannot run {kind.language}; it runs TIK kernels (.py)", str(source))
    return kind


def language_of(source: Path) -> str:
    """Without running it."""
    kind = source_kind(source)
    if kind is _PYTHON:
        text = read_source(source)
        return next((language for language, mark in _PYTHON_MARKS.items() if re.search(mark, text)), kind.language)
    return kind.language
