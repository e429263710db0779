"""Which front end runs which kind of source file."""

import re
from dataclasses import dataclass
from pathlib import Path

from simulator.errors import LoadError
from simulator.frontends.ascendc.project.folders import SUFFIXES
from simulator.text import read_text


@dataclass(frozen=True)
class SourceKind:
    language: str
    front_end: str  # `module:function`, called with (job, recorder) in the child
    unused_keywords: tuple[str, ...] = ()  # those that mean nothing for it, and so are refused
    builds: bool = False  # then the function takes (job, progress), and gives one that takes the recorder
    warm_up: str | None = None  # a function that does what it can before there is a job
    recorder: str = "simulator.recording.recorder:Recorder"


_PYTHON = SourceKind(
    "TIK",
    "simulator.frontends.python_host:run_python",
    ("case", "blocks", "sources", "include_dirs", "defines", "auto_sync"),
)
_TORCH = SourceKind("PyTorch", "simulator.frontends.bindings.run:prepare", ("case", "blocks"), builds=True)
_CPP = SourceKind(
    "Ascend C",
    "simulator.frontends.ascendc.run:prepare",
    builds=True,
    warm_up="simulator.frontends.ascendc.workshop:warm_up",
)
SAVED_RUN = SourceKind(
    "a saved run", "simulator.archive.restoring:restore", recorder="simulator.recording.restorer:Restorer"
)
_PYTHON_MARKS = {"PyPTO": r"\b(import|from) pypto\b", "TIK": r"\bTik\(", "TBE DSL": r"\bplaceholder\("}
_KERNEL_LANGUAGES = {"te", "tbe", "topi", "impl", "mindspore", "pypto"}
_IMPORTS = re.compile(r"^[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]+))", re.MULTILINE)

SOURCE_KINDS = {".py": _PYTHON, ".npurun": SAVED_RUN} | dict.fromkeys(SUFFIXES, _CPP)


def source_kind(source: Path) -> SourceKind:
    kind = SOURCE_KINDS.get(source.suffix.lower())
    if kind is None:
        known = "Python (.py), Ascend C (.asc, .cpp), launch files (.toml) and saved runs (.npurun)"
        raise LoadError(f"npuviz opens {known}, and this is none of them", str(source))
    return _TORCH if kind is _PYTHON and _is_for_torch(source) else kind


def _is_for_torch(source: Path) -> bool:
    """It imports torch, and none of the vendor's kernel languages."""
    try:
        text = read_text(source)
    except LoadError:  # its run will say so
        return False
    lists = (found[1] or found[2] for found in _IMPORTS.finditer(text))
    imported = {name for each in lists for name in re.findall(r"(?:^|,)\s*(\w+)", each)}
    return bool(imported & {"torch", "torch_npu"}) and not imported & _KERNEL_LANGUAGES


def language_of(source: Path) -> str:
    """Without running it."""
    kind = source_kind(source)
    if kind is _PYTHON:
        text = read_text(source)
        return next((language for language, mark in _PYTHON_MARKS.items() if re.search(mark, text)), kind.language)
    return kind.language
