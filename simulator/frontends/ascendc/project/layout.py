"""Which files make up an operator project, and how they are built. Nothing is compiled to find that out."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from simulator.frontends.ascendc.project.operator_folder import OperatorFolder, host_texts_in
from simulator.frontends.ascendc.project.repository import HOST_FOLDER, KERNEL_FOLDER, plain
from simulator.frontends.job import Job
from simulator.text import read_text

_REGISTERS = re.compile(r"\b(OP_ADD|IMPL_OP_OPTILING)\s*\(")
_DEFINES = re.compile(r"\bOP_ADD\s*\(\s*(\w+)|\b\w*OPDEF\w*\s*\(")
_NAMES_TILING = re.compile(r"^[ \t]*(?:IMPL_OP(?:_OPTILING)?|\w*REGISTER\w*TEMPLATE\w*)\s*\(\s*\"?(\w+)", re.MULTILINE)
_SETS_TILING = re.compile(r"\b(?:Set)?Tiling\s*\(")
_INFERS = re.compile(r"infer_?shape|_proto\b")
_INFERENCE = re.compile(r"^[ \t]*IMPL_OP(?:_INFERSHAPE)?\s*\(\s*(\w+)", re.MULTILINE)


@dataclass(frozen=True)
class Layout:
    folder: OperatorFolder
    kernel: Path
    include_dirs: tuple[Path, ...]  # the kernel's
    defines: Mapping[str, Any]
    host_sources: tuple[Path, ...]  # those that register something, and those of its own that tile
    inference_sources: tuple[Path, ...]  # built with the host only when shapes are to be inferred
    spare_sources: tuple[Path, ...]  # each is built only if it defines something that the host lacks
    host_include_dirs: tuple[Path, ...]


def has_host(folder: OperatorFolder) -> bool:
    """Of the framework's kind, as opposed to a program with `main` or a binding for torch."""
    return any(_REGISTERS.search(text) or _DEFINES.search(text) for text in folder.host_texts.values())


def operator_layout(job: Job) -> Layout | None:
    """None unless the source is the kernel of an operator with a host of the framework's kind.

    The host is among `sources`, or else in op_host beside op_kernel. The job's own settings win.
    """
    given = [path for path in job.sources if path != job.source]
    folder = OperatorFolder.of_kernel(job.source, job.chip)
    own: Mapping[Path, str] = {}
    if any(_REGISTERS.search(read_text(path)) for path in given):
        folder = folder or OperatorFolder(job.source.parent, job.chip)
    elif folder and has_host(folder):
        own = _without_other_operators(folder.host_texts, job.source)
    else:
        return None
    repository, dependencies = folder.repository, folder.dependencies()
    named = {path for path in folder.named_sources() if not path.is_relative_to(folder.path)}
    others = {path: text for one in named for path, text in host_texts_in(one.parent, one.name)}
    for shared in (*(operator / HOST_FOLDER for operator in dependencies), *repository.folders("common/src")):
        others.update(host_texts_in(shared))
    found, inferring = _registering(folder, own, dict(sorted(others.items())), job.source) if own else ([], [])
    if not (found or (given and not own)):
        return None
    hosts = _distinct(found, given)
    spares = [path for path in _distinct(folder.host_texts, sorted(others)) if path not in hosts]

    submodules = [path / "include" for path in repository.submodules if (path / "include").is_dir()]
    last = (*submodules, *repository.installed_folders())
    kernel_folders = _distinct(
        [*job.include_dirs, job.source.parent, *_existing([folder.path], KERNEL_FOLDER), *folder.kernel_include_dirs()],
        _existing(dependencies, KERNEL_FOLDER),
        [path.parent for path in hosts if path in own or path in given],
        repository.shared_folders("kernel"),
        last,
    )
    host_folders = _distinct(
        [*job.include_dirs, *_existing([folder.path], HOST_FOLDER), *folder.host_include_dirs()],
        [path.parent for path in hosts if path in own or path in given],
        repository.shared_folders(HOST_FOLDER),
        repository.levels[1:],
        repository.folders("common/stub/op_tiling", "3rd"),
        [*_existing(dependencies, HOST_FOLDER), job.source.parent, *last],
    )
    defines = {**folder.kernel_defines(), **job.defines}
    return Layout(folder, job.source, kernel_folders, defines, hosts, tuple(inferring), tuple(spares), host_folders)


def _registering(
    folder: OperatorFolder, own: Mapping[Path, str], others: Mapping[Path, str], kernel: Path
) -> tuple[list[Path], list[Path]]:
    """The sources of the definition and the tiling, with a tiling function's first; and those that infer shapes."""
    defining = [path for path, text in own.items() if _DEFINES.search(text)]
    names = {plain(name) for path in defining for name in _DEFINES.findall(own[path])} | {plain(kernel.stem)}

    def naming(texts: Mapping[Path, str], pattern: re.Pattern[str]) -> list[Path]:
        return [path for path, text in texts.items() if names & set(map(plain, pattern.findall(text)))]

    def sets_tiling(text: str) -> bool:
        return bool(_SETS_TILING.search(text) and (_REGISTERS.search(text) or _INFERENCE.search(text)))

    usual = {path: text for path, text in {**own, **others}.items() if not folder.is_for_other_chips(path)}
    built = [path for path in own if path in usual and not folder.is_left_out(path)]
    elsewhere = [path for path in naming(others, _NAMES_TILING) if path in usual]
    tiling = [*(path for path in built if "iling" in own[path]), *elsewhere]
    hosts = _distinct((path for path in tiling if not _INFERS.search(path.stem)), defining)
    if not any(sets_tiling(usual.get(path, "")) for path in hosts):
        # The vendor links a whole repository into one library, so the function may be anywhere nearby.
        listed = {path: text for path, text in own.items() if not folder.is_left_out(path)} | {**others}
        operators = sorted(set(folder.repository.operators.values()) - {folder.path})
        neighbours = (one for one in operators if one.parent == folder.path.parent)
        for texts in chain([listed], (dict(host_texts_in(one / HOST_FOLDER)) for one in neighbours)):
            if found := [path for path in naming(texts, _NAMES_TILING) if sets_tiling(texts[path])]:
                hosts = _distinct(found[:1], hosts)
                break
    inferring = [path for path in built if _INFERENCE.search(own[path])] or naming(others, _INFERENCE)[:1]
    ordered = sorted(hosts, key=lambda path: not sets_tiling(usual.get(path, "")))
    return ordered, [path for path in inferring if path not in hosts]


def _without_other_operators(texts: Mapping[Path, str], kernel: Path) -> Mapping[Path, str]:
    """Where operators share the folders, a file or a folder that is named after another is that one's."""
    twin = kernel.parents[2] / HOST_FOLDER / kernel.parent.name if kernel.parent.name != KERNEL_FOLDER else None
    below = {path: text for path, text in texts.items() if twin in path.parents}
    if any(map(_DEFINES.search, below.values())):
        return below
    others = {path.stem for path in kernel.parent.glob("*.cpp")} - {kernel.stem}
    if not any(path.stem.startswith(kernel.stem) for path in texts):
        return texts
    longer = tuple(stem for stem in others if stem.startswith(kernel.stem))
    return {
        path: text
        for path, text in texts.items()
        if not path.stem.startswith(longer if path.stem.startswith(kernel.stem) else tuple(others))
    }


def _existing(operators: Iterable[Path], name: str) -> list[Path]:
    return [operator / name for operator in operators if (operator / name).is_dir()]


def _distinct(*groups: Iterable[Path]) -> tuple[Path, ...]:
    return tuple(dict.fromkeys(path for group in groups for path in group))
