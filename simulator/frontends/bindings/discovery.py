"""Finds, in the user's project, the sources of a library that is not built and the folder of a package."""

import os
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path

from simulator.chip import Chip
from simulator.frontends.ascendc.project.cmake import FILE_NAME
from simulator.frontends.bindings.cmake_targets import CMakeProject
from simulator.frontends.bindings.recipes import SOURCE_SUFFIXES, Recipe, Source
from simulator.frontends.job import Job
from simulator.text import read_text

REGISTERS = re.compile(r"\b(TORCH_LIBRARY\w*|PYBIND11_MODULE|PyInit_\w+|REGISTER_EXTENSION)\s*\(")

_PROJECT_FILES = (FILE_NAME, "setup.py", "pyproject.toml")
_MOST_LEVELS, _MOST_FOLDERS, _PACKAGE_DEPTH = 8, 5000, 3
_NOT_OWN = ("build", "third_party", "3rdparty", "node_modules", "site-packages", "__pycache__")


def find_recipe(name: str, near: Path, job: Job, chip: Chip, *, is_module: bool) -> Recipe | None:
    """`name` has no `lib` and no suffix. `near` is the file that asks for it."""
    if job.sources:
        named = Recipe(name, job.source.parent, tuple(map(Source, job.sources)))
        return (
            named
            if not is_module or _defines_module(job.sources, name, is_sole=not _is_imported_softly(near, name))
            else None
        )
    settings = (("SOC_VERSION", chip.soc_version), *((key, str(value)) for key, value in job.defines.items()))
    folders = dict.fromkeys([*_project_folders(near), *_project_folders(job.source)])
    for folder in folders:
        if (folder / FILE_NAME).is_file():
            projects = (_cmake_project(top, settings) for top in reversed(_cmake_parents(folder)))
            if recipe := next(filter(None, (project.recipe(name) for project in projects)), None):
                return recipe
    return next(filter(None, (_by_contents(name, folder, is_module) for folder in folders)), None)


def find_package(name: str, near: Path) -> Path | None:
    """The folder that `pip install -e` would put on the path for it."""
    for root in _project_folders(near):
        if found := _packages_in(root).get(name):
            return found
    return None


@cache
def _project_folders(near: Path) -> list[Path]:
    """The file's own, and those above it that start a project, up to the top of its repository."""
    folders: list[Path] = []
    for folder in near.parents[:_MOST_LEVELS]:
        if not folders or any((folder / name).is_file() for name in _PROJECT_FILES):
            folders.append(folder)
        if (folder / ".git").exists():
            break
    return folders


def _cmake_parents(folder: Path) -> list[Path]:
    """The folder, and those above that may add it, up to the first that starts a project."""
    is_top = re.search(r"^\s*project\s*\(", read_text(folder / FILE_NAME), re.MULTILINE | re.IGNORECASE)
    has_parent = folder.parent != folder and (folder.parent / FILE_NAME).is_file()
    return [folder, *(_cmake_parents(folder.parent) if has_parent and not is_top else ())]


@cache
def _cmake_project(root: Path, settings: tuple[tuple[str, str], ...]) -> CMakeProject:
    return CMakeProject(root, dict(settings))


def _by_contents(name: str, root: Path, is_module: bool) -> Recipe | None:
    """For a project whose build cannot be read, such as a setup.py: all of its C++, if that holds one binding."""
    setup = root / "setup.py"
    is_named = setup.is_file() and bool(re.search(rf"""["'.]{re.escape(name)}["']""", read_text(setup)))
    if is_module and not is_named and not _defines_module(_sources_beside(root), name, is_sole=False):
        return None
    folders = [folder for folder, _ in _walk(root)] if is_named else [root]
    sources = [path for folder in folders for path in _sources_beside(folder) if not _has_main(path)]
    if not any(REGISTERS.search(read_text(path)) or (not is_module and "<<<" in read_text(path)) for path in sources):
        return None
    shared = (root, *(folder for folder in folders if folder.name in ("include", "inc", "csrc")))
    return Recipe(name, root, tuple(Source(path, shared) for path in sources))


def _defines_module(sources: tuple[Path, ...], name: str, is_sole: bool) -> bool:
    """With `is_sole`, one whose name the build gives counts too."""
    names = rf"(?:{re.escape(name)}{'|TORCH_EXTENSION_NAME' * is_sole})\b"
    pattern = re.compile(rf"\b(?:PYBIND11_MODULE|REGISTER_EXTENSION)\s*\(\s*{names}|\bPyInit_{names}")
    return any(pattern.search(read_text(path)) for path in sources)


def _is_imported_softly(file: Path, name: str) -> bool:
    """As an optional package is, just inside a `try`."""
    return bool(re.search(rf"\btry:\s+(?:import|from) {re.escape(name)}\b", read_text(file)))


def _has_main(path: Path) -> bool:
    return bool(re.search(r"^\s*(?:int|int32_t) main\s*\(", read_text(path), re.MULTILINE))


@cache
def _sources_beside(folder: Path) -> tuple[Path, ...]:
    return tuple(sorted(path for path in folder.glob("*") if path.suffix in SOURCE_SUFFIXES and path.is_file()))


@cache
def _packages_in(root: Path) -> dict[str, Path]:
    if not any((root / name).is_file() for name in _PROJECT_FILES):
        return {}
    packages = [folder for folder, files in _walk(root, _PACKAGE_DEPTH) if "__init__.py" in files]
    tops = [folder for folder in packages if not (folder.parent / "__init__.py").exists()]
    return {folder.name: folder.parent for folder in sorted(tops, key=lambda folder: -len(folder.parts))}


def _walk(root: Path, depth: int = _MOST_LEVELS) -> Iterator[tuple[Path, list[str]]]:
    for folder, inner, files in islice(os.walk(root), _MOST_FOLDERS):
        is_last = len(Path(folder).parts) - len(root.parts) >= depth
        inner[:] = [] if is_last else sorted(name for name in inner if name not in _NOT_OWN and name[0] != ".")
        yield Path(folder), files
