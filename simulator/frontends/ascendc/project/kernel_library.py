"""The settings of a kernel that a build file above it compiles into an `ascendc_library`, as those for torch do."""

import re
from pathlib import Path
from typing import Any

from simulator.frontends.ascendc.project import cmake
from simulator.frontends.ascendc.project.repository import Repository
from simulator.text import read_text

_LIBRARY = "ascendc_library"
_MACRO = re.compile(r"(?:-D)?([A-Za-z_]\w*)(?:=([^$]*))?")
_SCOPES = ("PRIVATE", "PUBLIC", "INTERFACE")
_SYNC_OFF = re.compile(r"--cce-auto-sync=(off|false)")


def library_keywords(kernel: Path, repository: Repository, chip: str) -> dict[str, Any]:
    """Keywords of a run, from the nearest library that lists the kernel."""
    for level in repository.levels:
        if (level / cmake.FILE_NAME).is_file() and _LIBRARY in read_text(level / cmake.FILE_NAME):
            commands = [
                one for one in cmake.read_commands(level, chip, repository.cmake_variables(chip)) if one.arguments
            ]
            for library in commands:
                if library.name == _LIBRARY and kernel in map(library.path, library.arguments[1:]):
                    return _keywords([one for one in commands if one.arguments[0] == library.arguments[0]])
    return {}


def _keywords(commands: list[cmake.Command]) -> dict[str, Any]:
    def words(name: str) -> list[str]:
        return [word for one in commands if one.name == name for word in one.arguments[1:] if word not in _SCOPES]

    options = words("ascendc_compile_options")
    macros = map(
        _MACRO.fullmatch, [*words("ascendc_compile_definitions"), *(one for one in options if one[:2] == "-D")]
    )
    folders = map(commands[0].path, words("ascendc_include_directories"))
    keywords: dict[str, Any] = {
        "include_dirs": tuple(filter(Path.is_dir, folders)),
        "defines": {macro[1]: macro[2] or "1" for macro in macros if macro},
    }
    return keywords | ({"auto_sync": False} if any(map(_SYNC_OFF.fullmatch, options)) else {})
