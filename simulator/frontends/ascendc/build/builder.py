"""Preprocesses, compiles and links the user's sources.

Every build preprocesses again, and objects are kept by the text that results. So a build is never stale, whichever way
its headers are named or found, and an edit compiles only the units whose text it changes.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from simulator.cache import is_whole, prune
from simulator.errors import LoadError
from simulator.frontends.ascendc.build.cache import Progress, digest, in_parallel, store
from simulator.frontends.ascendc.build.diagnostics import explain, missing_header, missing_member
from simulator.frontends.ascendc.build.prelude import Prelude
from simulator.frontends.ascendc.build.preprocessed import Preprocessed
from simulator.frontends.ascendc.build.rewriting import with_member_deferred
from simulator.frontends.ascendc.build.toolchain import CompilerError
from simulator.frontends.ascendc.build.variable_arrays import COMPLAINT, with_arrays_zeroed
from simulator.messages import Message
from simulator.text import read_text

_KEPT_BYTES = 1 << 30
_LAUNCH_HEADER = re.compile(r"aclrtlaunch_(\w+)\.h")
_LAUNCHER_TEXT = '#pragma once\n#include "acl/acl.h"\n#include "npuviz/launch.h"\nNPUVIZ_DECLARE_LAUNCHER({})\n'
_WIDE_FILE = re.compile(r"byte order mark detected in '(.+)', but")


@dataclass(frozen=True)
class Unit:
    """A source of the user's, and the C++ that npuviz writes around it."""

    source: Path
    before: str = ""
    after: str = ""


@dataclass(frozen=True)
class Library:
    path: Path
    files: dict[str, Path]  # the user's, by their names in its debug information


class Builder:
    """Errors that are at no line of the user's are at `source`. Objects know files by their paths from `root`."""

    def __init__(
        self, prelude: Prelude, source: Path, include_dirs: Sequence[Path], progress: Progress, root: Path
    ) -> None:
        self.source, self._root = source, root
        self.launch_headers: set[str] = set()  # the kernels whose `aclrtlaunch_` header a source includes
        self._prelude, self._include_dirs, self._progress = prelude, include_dirs, progress
        self._folder = prelude.toolchain.folder / "programs"
        self._results: dict[Unit, Preprocessed] = {}
        self._contents: dict[Path, bytes] = {}
        self._replaced: dict[Path, Path] = {}

    def preprocess(self, units: Sequence[Unit]) -> list[Preprocessed]:
        """Errors are left in the results, for `require`."""
        waiting = [unit for unit in units if unit not in self._results]
        while waiting:
            results = in_parallel(partial(self._preprocess, unit) for unit in waiting)
            self._results |= zip(waiting, results, strict=True)
            replaced = len(self._replaced)
            for result in results:
                self._supply(result)
            waiting = waiting if len(self._replaced) > replaced else []
        return [self._results[unit] for unit in units]

    def require(self, units: Sequence[Preprocessed]) -> None:
        for unit in units:
            if unit.errors:
                raise explain(unit.errors, unit.files.values(), self.source)

    def mentions(self, *words: str) -> bool:
        """Whether a file that has been read holds one of the words. If none does, a macro with it changes nothing."""
        return any(word.encode() in data for data in self._contents.values() for word in words)

    def libraries(self, groups: Sequence[Sequence[Preprocessed]]) -> list[Library]:
        """One for each group of units, whose texts are plain C++."""
        objects = [{self._path(".o", unit.text): unit for unit in units} for units in groups]
        paths = [self._path(".so", [path.name for path in group]) for group in objects]
        missing = {path: group for path, group in zip(paths, objects, strict=True) if not is_whole(path)}
        if missing:
            self._progress(Message("progress.source", name=self.source.name))
            units = {path: unit for group in missing.values() for path, unit in group.items() if not is_whole(path)}
            in_parallel(partial(self._compile, unit, path) for path, unit in units.items())
            in_parallel(partial(self._link, list(group), path) for path, group in missing.items())
            prune(self._folder, _KEPT_BYTES)
        files = [{name: file for unit in units for name, file in unit.files.items()} for units in groups]
        return list(map(Library, paths, files))

    def compiled(self, unit: Preprocessed) -> Path:
        """Its object."""
        if not is_whole(path := self._path(".o", unit.text)):
            self._progress(Message("progress.source", name=self.source.name))
            self._compile(unit, path)
        return path

    def linked(self, parts: list[Path]) -> Path:
        """A library of objects, which needs any libraries among the parts."""
        if not is_whole(path := self._path(".so", list(map(str, parts)))):
            self._link(parts, path)
            prune(self._folder, _KEPT_BYTES)
        return path

    def inspect(self, unit: Preprocessed, flags: Sequence[str]) -> tuple[str, LoadError | None]:
        """What the flags make clang print of a unit whose text is plain C++, and its first error."""
        output, errors = self._prelude.inspect(unit.text, flags)
        errors = unit.errors or unit.with_paths(errors)
        return output, explain(errors, unit.files.values(), self.source) if errors else None

    def _preprocess(self, unit: Unit) -> Preprocessed:
        name = f"<{unit.source}>" if '"' in str(unit.source) else f'"{unit.source}"'
        flags = [f"-I{folder}" for folder in self._include_dirs]
        if self._replaced:
            flags += ["-ivfsoverlay", str(self._prelude.overlay(self._replaced)), f"-I{self._folder}"]
        return self._prelude.preprocess(f"{unit.before}\n#include {name}\n{unit.after}\n", flags, self._root)

    def _supply(self, result: Preprocessed) -> None:
        """Gives clang what the next attempt needs: files in UTF-8, and the headers that the vendor's build writes."""
        for path in {*result.files.values(), *map(Path, _WIDE_FILE.findall(result.errors))} - set(self._contents):
            self._contents[path] = path.read_bytes()
            if self._contents[path].decode(errors="ignore").encode() != self._contents[path]:
                text = read_text(path)
                self._replace(path, text)
                self._contents[path] = text.encode(errors="replace")
        if header := _LAUNCH_HEADER.fullmatch(missing_header(result.errors)):
            self.launch_headers.add(header[1])
            self._replace(self._folder / header[0], _LAUNCHER_TEXT.format(header[1]))

    def _replace(self, path: Path, text: str) -> None:
        self._replaced[path] = store(self._path(".h", text), text)

    def _compile(self, unit: Preprocessed, target: Path) -> None:
        """An error in a template counts only where that is instantiated: the vendor has names that we lack, and its
        older clang does not look up the members of `this` any sooner."""
        text, is_lazy = unit.text, False
        while True:
            try:
                return self._prelude.compile(text, target, parses_lazily=is_lazy)
            except CompilerError as error:
                if COMPLAINT in str(error):
                    zeroed = with_arrays_zeroed(replace(unit, text=text), self._prelude.inspect(text, ())[1])
                    if zeroed != text:
                        text = zeroed
                        continue
                deferred = with_member_deferred(text, missing_member(str(error)))
                if is_lazy and deferred == text:
                    raise explain(unit.with_paths(str(error)), unit.files.values(), self.source) from None
                text, is_lazy = deferred, is_lazy or deferred == text

    def _link(self, objects: list[Path], target: Path) -> None:
        try:
            self._prelude.toolchain.link(objects, target)
        except CompilerError as error:
            raise explain(str(error), (), self.source) from None

    def _path(self, suffix: str, contents: object) -> Path:
        return self._folder / f"{digest(self._prelude.identity, contents)}{suffix}"


def definitions(macros: Mapping[str, Any]) -> str:
    """The directives that define these macros, as `-D` would."""
    values = (1 if value is None else int(value) if isinstance(value, bool) else value for value in macros.values())
    lines = (f"#undef {name.partition('(')[0]}\n#define {name} " for name in macros)
    return "".join(line + str(value).replace("\n", " ") + "\n" for line, value in zip(lines, values, strict=True))
