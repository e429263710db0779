"""The libraries of a CMake project, as its default configuration would build them. CMake itself is not run."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from glob import glob
from pathlib import Path

from simulator.frontends.ascendc.project.cmake import FILE_NAME, Command, assignments, parse_commands
from simulator.frontends.bindings.cmake_conditions import holds
from simulator.frontends.bindings.recipes import SOURCE_SUFFIXES, Recipe, Source, definitions_in
from simulator.text import read_text

_REFERENCE = re.compile(r"\$(ENV)?\{([\w.-]*)\}")
_FOR_LANGUAGE = re.compile(r"\$<\$<COMPILE_LANGUAGE:[\w,]+>:(.*)>")
_DEFINING = ("add_library", "pybind11_add_module", "python_add_library", "python3_add_library", "ascendc_library")
_SCOPES = ("PRIVATE", "PUBLIC", "INTERFACE", "SYSTEM", "BEFORE", "AFTER")
_MOST_COMMANDS, _MOST_DEPTH, _LONGEST_VALUE = 100_000, 16, 1 << 18

_Statement = tuple[str, list[str]]


@dataclass
class _Settings:
    include_dirs: list[Path] = field(default_factory=list)
    defines: list[str] = field(default_factory=list)


@dataclass
class _Target:
    output_name: str
    folders: _Settings  # those of its folder, which later commands there still add to
    is_kernel: bool
    sources: list[Path] = field(default_factory=list)
    own: _Settings = field(default_factory=_Settings)
    exported: _Settings = field(default_factory=_Settings)
    links: list[str] = field(default_factory=list)


class CMakeProject:
    def __init__(self, root: Path, settings: Mapping[str, str]) -> None:
        """`settings` are as after `cmake -D`."""
        self._root, self._settings, self._commands_left = root, settings, _MOST_COMMANDS
        self._targets: dict[str, _Target] = {}
        self._read_folder(root, {**settings, "CMAKE_SOURCE_DIR": str(root)}, _Settings(), 0)

    def recipe(self, name: str) -> Recipe | None:
        """Of the library with that name on disk, with those that it links."""
        names = [key for key, target in self._targets.items() if target.output_name == name][:1]
        for each in names:
            names += [link for link in self._targets[each].links if link in self._targets and link not in names]
        targets = [self._targets[each] for each in dict.fromkeys(names)]
        sources: dict[Path, Source] = {}
        for target in targets:
            settings = [target.folders, target.own, *(each.exported for each in targets)]
            folders = tuple(folder for each in settings for folder in each.include_dirs if folder.is_dir())
            defines = definitions_in([word for each in settings for word in each.defines])
            sources |= {path: Source(path, folders, defines, target.is_kernel) for path in target.sources}
        return Recipe(name, self._root, tuple(sources.values())) if sources else None

    def _read_folder(self, folder: Path, variables: dict[str, str], inherited: _Settings, depth: int) -> None:
        variables = variables | {"CMAKE_CURRENT_SOURCE_DIR": str(folder)}
        settings = _Settings([*inherited.include_dirs], [*inherited.defines])
        self._read_file(folder / FILE_NAME, variables, settings, depth)

    def _read_file(self, file: Path, variables: dict[str, str], settings: _Settings, depth: int) -> None:
        if depth < _MOST_DEPTH and os.path.isfile(file):  # noqa: PTH113 (it raises nothing)
            outer, variables["CMAKE_CURRENT_LIST_DIR"] = variables.get("CMAKE_CURRENT_LIST_DIR", ""), str(file.parent)
            self._run(list(parse_commands(read_text(file))), variables, settings, depth)
            variables["CMAKE_CURRENT_LIST_DIR"] = outer

    def _run(self, statements: list[_Statement], variables: dict[str, str], settings: _Settings, depth: int) -> None:
        rest = iter(statements)
        for name, words in rest:
            self._commands_left -= 1
            if self._commands_left < 0:
                return
            if name not in ("if", "foreach", "while", "function", "macro"):
                folder = Path(variables["CMAKE_CURRENT_SOURCE_DIR"])
                self._obey(Command(name, _arguments(words, variables), folder), variables, settings, depth)
                continue
            branches = _branches((name, words), rest)
            if name == "if":
                taken = (
                    body
                    for (kind, test), body in branches
                    if kind == "else" or holds([_filled(word, variables) for word in test], variables)
                )
                self._run(next(taken, []), variables, settings, depth)
            elif name == "foreach" and words:
                _, *items = _arguments(words, variables) or ("",)
                if items[:2] == ["IN", "LISTS"]:
                    items = [item for each in items[2:] for item in variables.get(each, "").split(";")]
                for variables[words[0]] in items:
                    self._run(branches[0][1], variables, settings, depth)

    def _obey(self, command: Command, variables: dict[str, str], settings: _Settings, depth: int) -> None:
        first, *others = command.arguments or ("",)
        if command.name == "add_subdirectory":
            self._read_folder(command.path(first), variables, settings, depth + 1)
        elif command.name == "include":
            self._read_file(command.path(first), variables, settings, depth + 1)
        elif command.name in _DEFINING and "IMPORTED" not in others:
            self._targets[first] = _Target(first, settings, command.name == "ascendc_library", _sources(command))
        elif first in self._targets and command.name.startswith(("target_", "ascendc_", "set_target_")):
            _amend(self._targets[first], command)
        else:
            _add_settings(settings, command, list(command.arguments))
            for variable, values in _assigned(command, variables):
                variables[variable] = self._settings.get(variable, ";".join(values)[:_LONGEST_VALUE])


def _branches(opening: _Statement, rest: Iterator[_Statement]) -> list[tuple[_Statement, list[_Statement]]]:
    """Takes a block from `rest`, with its end."""
    branches: list[tuple[_Statement, list[_Statement]]] = [(opening, [])]
    nesting, kind = 0, opening[0]
    for statement in rest:
        nesting += (statement[0] == kind) - (statement[0] == f"end{kind}")
        if nesting < 0:
            break
        if kind == "if" and not nesting and statement[0] in ("elseif", "else"):
            branches.append((statement, []))
        else:
            branches[-1][1].append(statement)
    return branches


def _filled(word: str, variables: Mapping[str, str]) -> str:
    """A variable that nothing has set must not leave `/include` of `${X}/include`."""
    for _ in range(2):  # one may be named by another
        word = _REFERENCE.sub(
            lambda found: (os.environ if found[1] else variables).get(found[2], "?" * ("/" in found.string)), word
        )
    return word


def _arguments(words: list[str], variables: Mapping[str, str]) -> tuple[str, ...]:
    filled = (_FOR_LANGUAGE.sub(r"\1", _filled(word, variables)) for word in words)
    return tuple(part for word in filled for part in word.split(";") if part)


def _sources(command: Command) -> list[Path]:
    paths = (command.path(word) for word in command.arguments[1:] if word.endswith(SOURCE_SUFFIXES))
    return [path for path in paths if path.is_file()]


def _amend(target: _Target, command: Command) -> None:
    words = [word for word in command.arguments[1:] if word not in _SCOPES]
    if command.name == "target_sources":
        target.sources += _sources(command)
    elif command.name == "target_link_libraries":
        target.links += words
    elif command.name == "set_target_properties":
        target.output_name = (command.after("OUTPUT_NAME") or [target.output_name])[0]
    else:
        _add_settings(target.own if "PRIVATE" in command.arguments else target.exported, command, words)


def _add_settings(settings: _Settings, command: Command, words: list[str]) -> None:
    if command.name.endswith("include_directories"):
        settings.include_dirs += map(command.path, words)
    elif command.name.endswith("_definitions"):
        settings.defines += words
    elif command.name.endswith("compile_options"):
        settings.defines += [word for word in words if word.startswith("-D")]
        settings.include_dirs += [command.path(word[2:]) for word in words if word.startswith("-I")]


def _assigned(command: Command, variables: Mapping[str, str]) -> Iterator[tuple[str, list[str]]]:
    match command.name, command.arguments:
        case "project", (name, *_):
            yield from (("PROJECT_NAME", [name]), ("PROJECT_SOURCE_DIR", [str(command.folder)]))
        case "option", (name, *others):
            yield name, [variables.get(name, others[-1] if len(others) > 1 else "OFF")]
        case "set", (name, *others) if "CACHE" in others and "FORCE" not in others and name in variables:
            pass
        case "string", ("TOLOWER" | "TOUPPER" as how, text, name):
            yield name, [text.lower() if how == "TOLOWER" else text.upper()]
        case "list", ("REMOVE_ITEM", name, *items):
            yield name, [item for item in variables.get(name, "").split(";") if item not in items]
        case "aux_source_directory", (folder, name):
            yield name, [variables.get(name, ""), *map(str, sorted(command.path(folder).glob("*")))]
        case "file", ("GLOB" | "GLOB_RECURSE" as how, name, *patterns):
            wanted = (command.path(each) for each in patterns if each.endswith(SOURCE_SUFFIXES))
            below = "**/" * (how == "GLOB_RECURSE")
            found = (glob(f"{path.parent}/{below}{path.name}", recursive=True) for path in wanted)  # noqa: PTH207
            yield name, sorted(path for paths in found for path in paths)
        case _:
            yield from assignments(command, variables)
