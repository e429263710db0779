"""Finds the program in a vendor-style sample or operator project."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from simulator.errors import LoadError
from simulator.frontends.ascendc.build.cpp_text import MAIN, code_only
from simulator.frontends.ascendc.project import cmake
from simulator.frontends.ascendc.project.intrinsic_builds import with_pto_keywords
from simulator.frontends.ascendc.project.kernel_library import library_keywords
from simulator.frontends.ascendc.project.layout import has_host
from simulator.frontends.ascendc.project.operator_folder import USUAL_CHIP, OperatorFolder
from simulator.frontends.ascendc.project.repository import KERNEL_FOLDER
from simulator.text import read_text

SUFFIXES = (".asc", ".cpp", ".cc", ".cxx", ".cce")
_SKIPPED = re.compile(
    r"\..*|build\w*|out|tests?|testcases|examples|framework|cmake|third_party|\w*aclnn\w*", re.IGNORECASE
)
_NEEDS_FRAMEWORK = re.compile(r"#\s*include\s*[<\"](torch|pybind11|aclnn|tensorflow)")
_GOOGLE_TEST = re.compile(r"^\s*#\s*include\s*<gtest/gtest\.h>", re.MULTILINE)
_DEFINING = re.compile(r"(?:target|add)_compile_definitions|add_definitions")
_MAX_DEPTH, _MAX_FILES = 3, 200


def folder_keywords(folder: Path, entry: object = None) -> dict[str, Any]:
    """The `source` and the other keywords of a run that a folder stands for. `entry` may choose among operators."""
    if (folder / KERNEL_FOLDER).is_dir() and has_host(operator := OperatorFolder(folder)):
        return {"source": _operators_kernel(operator, entry), "workdir": folder}
    texts = {path: read_text(path) for path in _sources(folder)}
    codes = {path: code_only(text) for path, text in texts.items() if not _NEEDS_FRAMEWORK.search(text)}
    kernels = [path for path, code in codes.items() if re.search(r"\b__global__\b[^;]*\{", code)]
    mains = [path for path, code in codes.items() if MAIN.search(code) or _GOOGLE_TEST.search(code)]
    in_kernel_folder = [path for path in codes if path.parent.name == KERNEL_FOLDER]  # a macro may make the kernel
    operators = [path for path in kernels if path in in_kernel_folder]
    namesakes = [path for name in (entry, folder.name) for path in operators if path.stem == name][:1]
    choices = mains or namesakes or operators or kernels or in_kernel_folder or [*codes][: len(codes) == 1]
    chosen = _only(choices, folder)
    if not mains:
        return {"source": chosen, "workdir": folder}
    source = next((path for path in (*mains, *kernels) if path in kernels), mains[0])
    headers = {path.parent for path in folder.glob("*/*.h") if not _SKIPPED.fullmatch(path.parent.name)}
    others = tuple(path for path in codes if path != source)
    return {"source": source, "sources": others, "workdir": folder} | _from_cmake(folder, sorted(headers))


def with_kernel_keywords(source: Path, given: dict[str, Any]) -> dict[str, Any]:
    """Adds those that an operator's build files set for its kernel, however that is opened. The given ones win."""
    operator = OperatorFolder.of_kernel(source, given.get("chip"))
    if operator is None:
        return with_pto_keywords(source, given)
    stated = library_keywords(source, operator.repository, operator.chip)
    keywords = stated | ({} if operator.auto_sync(source) else {"auto_sync": False}) | given
    if stated:
        keywords["include_dirs"] = (*given.get("include_dirs", ()), *stated["include_dirs"])
        keywords["defines"] = stated["defines"] | given.get("defines", {})
    return keywords


def _operators_kernel(operator: OperatorFolder, entry: object) -> Path:
    everything = sorted(path for path in (operator.path / KERNEL_FOLDER).rglob("*") if path.suffix in SUFFIXES)
    usual = [path for path in everything if not operator.is_for_other_chips(path)]
    if everything and not usual and not operator.kernels():
        problem = "the operator has kernels only for other chips, which npuviz does not simulate"
        raise LoadError(f"{problem}: {everything[0].relative_to(operator.path)}", str(operator.path))
    choices = [path for path in usual if path.stem == entry][:1] or operator.kernels() or usual
    return _only([path for path in choices if "__global__" in read_text(path)] or choices, operator.path)


def _only(choices: list[Path], folder: Path) -> Path:
    if len(choices) != 1:
        names = ", ".join(str(path.relative_to(folder)) for path in choices[:8])
        problem = f"it holds several programs, so name one: {names}" if choices else "it holds no Ascend C program"
        raise LoadError(f"the folder has no launch.toml, and {problem}", str(folder))
    return choices[0]


def _sources(folder: Path) -> list[Path]:
    found, level = [], [folder]
    for _ in range(_MAX_DEPTH):
        entries = sorted(entry for searched in level for entry in searched.iterdir())
        found += [entry for entry in entries if entry.suffix in SUFFIXES and entry.is_file()]
        level = [entry for entry in entries if entry.is_dir() and not _SKIPPED.fullmatch(entry.name)]
        if len(found) > _MAX_FILES:
            raise LoadError(f"the folder has over {_MAX_FILES} C++ files: name the folder of one kernel", str(folder))
    return found


def _from_cmake(folder: Path, headers: Iterable[Path] = ()) -> dict[str, Any]:
    """What the build files say of include folders, of macros with values of their own, and of automatic sync."""
    variables: dict[str, str] = {}
    above = [command for command in cmake.inherited_commands(folder, USUAL_CHIP, variables) if command.is_certain]
    commands = [*above, *cmake.read_commands(folder, USUAL_CHIP, variables)]
    listed = (" ".join(command.arguments) for command in commands if _DEFINING.fullmatch(command.name))
    defines = dict(re.findall(r"(?<![\w$])(?:-D)?([A-Za-z_]\w*)=([\w.+-]+)(?=[\s>]|$)", " ".join(listed)))
    commands += cmake.called_commands(folder, variables)
    words = " ".join(word for command in commands for word in command.arguments)
    is_bare = "--cce-aicore-arch" in words and "--cce-auto-sync" not in words  # the compiler's own default is off
    is_off = is_bare or re.search(r"--cce-auto-sync=(off|false)", words)
    named = (one.path(word) for one in commands if one.name.endswith("include_directories") for word in one.arguments)
    folders = tuple(dict.fromkeys([*headers, *filter(os.path.isdir, named)]))
    return (
        {"include_dirs": folders}
        | ({"defines": defines} if commands else {})
        | ({"auto_sync": False} if is_off else {})
    )
