"""A source after the preprocessor, which is what the front end reads and what is compiled."""

import codecs
import os
import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from simulator.frontends.ascendc.build.cache import builds_folder, digest
from simulator.frontends.ascendc.build.cpp_text import code_only
from simulator.frontends.ascendc.build.headers import CPP

_MARKER = re.compile(r'^# (?P<line>\d+) "(?P<file>.*)"(?P<flags>[ \d]*)$', re.MULTILINE)
_ENTERS, _SYSTEM = "1", "3"
_USERS_NAME = re.compile(r"user-[0-9a-f]{20}")


@dataclass(frozen=True)
class Preprocessed:
    """The text names no path of the user's, so a copy of a project in another folder needs no new build."""

    text: str
    files: dict[str, Path]  # the user's, by their names in the text
    errors: str

    @classmethod
    def from_output(cls, output: str, errors: str, root: Path) -> Self:
        names: dict[str, str] = {}
        files: dict[str, Path] = {}
        builds = builds_folder()

        def renamed(marker: re.Match[str]) -> str:
            spelled = marker["file"]
            if spelled not in names:
                path = _path_of(spelled)
                if path.is_relative_to(builds) and not path.resolve().is_relative_to(builds.resolve()):
                    path = path.resolve()  # the installed tree is made of links to the user's folders
                if path.is_relative_to(builds):
                    names[spelled] = "<generated>"
                elif path.is_relative_to(CPP):
                    names[spelled] = f"/npuviz/{path.relative_to(CPP)}"
                elif _SYSTEM in marker["flags"] or not os.path.isfile(path):  # noqa: PTH113 (it raises nothing)
                    names[spelled] = spelled
                else:
                    names[spelled] = f"user-{digest(os.path.relpath(path, root))}"
                    files[names[spelled]] = path
            return f'# {marker["line"]} "{names[spelled]}"{marker["flags"]}'

        return cls(_MARKER.sub(renamed, output), files, errors)

    @cached_property
    def code(self) -> str:
        """The text with its literals and line markers turned into spaces."""
        return code_only(_MARKER.sub(lambda marker: " " * len(marker[0]), self.text))

    def place_of(self, position: int) -> tuple[Path | None, int]:
        """The user's file, if it is in one, and the line."""
        marker = self._markers[bisect_right(self._markers, position, key=lambda marker: marker.start()) - 1]
        return self.files.get(marker["file"]), int(marker["line"]) + self.text.count("\n", marker.end(), position) - 1

    def code_of(self, is_wanted: Callable[[Path], bool]) -> str:
        """The parts that come from those of the user's files which are wanted."""
        names = {name for name, path in self.files.items() if is_wanted(path)}
        ends = [*(marker.start() for marker in self._markers[1:]), len(self.text)]
        parts = zip(self._markers, ends, strict=False)
        return "\n".join(self.code[marker.end() : end] for marker, end in parts if marker["file"] in names)

    def with_paths(self, output: str) -> str:
        """What the compiler said of this text, with the user's files under their real names."""
        return _USERS_NAME.sub(lambda name: str(self.files.get(name[0], name[0])), output)

    @cached_property
    def _markers(self) -> list[re.Match[str]]:
        return list(_MARKER.finditer(self.text))


def on_one_line(text: str) -> str:
    return _MARKER.sub("", text).replace("\n", " ")


def entered_files(output: str) -> set[Path]:
    return {_path_of(marker["file"]) for marker in _MARKER.finditer(output) if _ENTERS in marker["flags"]}


def _path_of(spelled: str) -> Path:
    """Without `..`, which is resolved as the system does where it follows a symbolic link."""
    path = Path(os.fsdecode(codecs.escape_decode(os.fsencode(spelled))[0]))
    if ".." not in path.parts:
        return path
    plain = Path(os.path.normpath(path))
    return plain if plain.resolve() == path.resolve() else path.resolve()
