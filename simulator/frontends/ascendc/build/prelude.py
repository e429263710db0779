"""What comes before every source, made once: a file of its macros, and its declarations precompiled.

The declarations are precompiled from preprocessed text. They hold no macro, so no flag of the user's can reject them.
"""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from filelock import FileLock

from simulator.cache import is_whole, prune, read_entry, storing
from simulator.errors import LoadError
from simulator.frontends.ascendc.build.cache import digest, store
from simulator.frontends.ascendc.build.headers import (
    INCLUDE,
    generated_headers,
    library_folders,
    own_texts,
    shared_paths,
)
from simulator.frontends.ascendc.build.preprocessed import Preprocessed, entered_files
from simulator.frontends.ascendc.build.toolchain import CompilerError, RewritingError, Toolchain
from simulator.frontends.ascendc.build.tracing.module import UNTRACED, traced, tracing_sources

_KEPT_BYTES = 512 << 20  # the headers of about ten releases


@dataclass(frozen=True)
class Side:
    """A way to compile: as device code, as an operator's host code, or as our runtime."""

    header: str
    folders: tuple[str, ...]  # of vendor paths, in the order of the search
    flags: str
    _: KW_ONLY
    is_traced: bool = False
    passes: str = ""  # the flags of those that run on traced code
    search: tuple[str, ...] = ()  # flags for a library whose headers are in the prelude too
    shelf: str = "preludes"  # its folder in the cache


# The system's demangler cannot read all of the names that newer clang gives to function templates.
_DEBUGGED = "-O0 -gdwarf-4 -gno-column-info -fno-builtin-printf -fno-strict-return -fclang-abi-compat=14"
# The thread sanitizer's hooks, which the runtime defines, are how raw pointers into the chip's memory are seen.
_HOOKED = "-Xclang -fsanitize=thread -mllvm -tsan-instrument-read-before-write"  # else `*p += 1` has no read

# Tracing tells signed arithmetic by the compiler's taking it not to wrap, and asks it which constants are narrowed.
_NARROWING = "implicit-unsigned-integer-truncation,implicit-signed-integer-truncation"
_TRACED = f"-g -fno-wrapv -Xclang -fsanitize={_NARROWING} -Xclang -fsanitize-recover={_NARROWING}"

DEVICE = Side(
    "device_prelude.h",
    ("device", "host"),
    f"{_DEBUGGED} {_TRACED} -fstandalone-debug {_HOOKED}",
    is_traced=True,
    passes=_HOOKED,
)
HOST = Side("host_prelude.h", ("host", "device"), f"{_DEBUGGED} {_TRACED}", is_traced=True)


class Prelude:
    def __init__(self, toolchain: Toolchain, side: Side) -> None:
        if os.environ.get("NPUVIZ_SCALARS") == "off":
            side = replace(side, flags=side.flags.replace(_TRACED, "-g"), is_traced=False)
        self.toolchain, self._side = toolchain, side
        self._generated = toolchain.folder / f"include-{digest(generated_headers())}"
        self._folder = toolchain.folder / side.shelf
        self._key = digest(own_texts(INCLUDE), self._search_flags, side)

    @cached_property
    def identity(self) -> str:
        """All that decides what a preprocessed text compiles to."""
        return digest(self._summary["declarations"], self._side.flags, self._side.is_traced and tracing_sources())

    def preprocess(self, text: str, flags: list[str], root: Path) -> Preprocessed:
        """The prelude's macros are in force, and its headers count as included. The user's files are known by
        their paths from `root`."""
        macros, overlay = (self._folder / self._summary[name] for name in ("macros", "overlay"))
        own = ["-undef", "-include", str(macros), "-ivfsoverlay", str(overlay)]
        return Preprocessed.from_output(*self.toolchain.preprocess(text, [*own, *flags, *self._search_flags]), root)

    def compile(self, text: str, target: Path, *, parses_lazily: bool = False) -> None:
        """Lazily, the body of a template is not parsed unless it is instantiated."""
        flags = [*self._compile_flags, *["-fdelayed-template-parsing"] * parses_lazily]
        if self._side.is_traced:
            rewrite = partial(traced, is_host=self._side is HOST)
            with suppress(RewritingError):
                return self.toolchain.compile_through(rewrite, text, flags, self._side.passes.split(), target)
            text += UNTRACED
        return self.toolchain.compile(text, flags, target)

    def inspect(self, text: str, flags: Sequence[str]) -> tuple[str, str]:
        return self.toolchain.inspect(text, [*self._compile_flags, *flags])

    @property
    def _compile_flags(self) -> list[str | Path]:
        precompiled = ("-Xclang", "-fno-validate-pch", "-Xclang", "-include-pch", "-Xclang", self._precompiled)
        return [*self._side.flags.split(), *precompiled]

    @cached_property
    def _precompiled(self) -> Path:
        """A second process waits for the first, then finds the work done."""
        target = self._folder / f"{digest(self._summary['declarations'], self._side.flags)}.pch"
        if not is_whole(target):
            with FileLock(target.with_suffix(".lock")):
                try:
                    if not is_whole(target):
                        header = self._folder / self._summary["declarations"]
                        self.toolchain.precompile(header, self._side.flags.split(), target)
                        prune(self._folder, _KEPT_BYTES * (3 if self._side.search else 1))
                except CompilerError as error:
                    raise own_failure(str(error)) from None
        return target

    def overlay(self, files: Mapping[Path, Path]) -> Path:
        """A description for clang of paths at which it is to see other files."""
        folders: dict[str, list[dict[str, str]]] = {}
        for path, contents in files.items():
            entry = {"type": "file", "name": path.name, "external-contents": str(contents)}
            folders.setdefault(str(path.parent), []).append(entry)
        roots = [{"type": "directory", "name": name, "contents": entries} for name, entries in folders.items()]
        text = json.dumps({"version": 0, "use-external-names": False, "roots": roots}, ensure_ascii=False)
        return self._stored(text, ".yaml")

    @property
    def _search_flags(self) -> list[str]:
        folders = (*(INCLUDE / name for name in self._side.folders), INCLUDE, self._generated)
        libraries = (f"-isystem{folder}" for folder in library_folders())
        return [*self._side.search, *(f"-I{folder}" for folder in folders), *libraries]

    @cached_property
    def _summary(self) -> dict[str, str]:
        """The names of its files."""
        path = self._folder / f"{self._key}.json"
        summary = dict(json.loads(read_entry(path) or "{}"))
        if summary and all(is_whole(self._folder / name) for name in summary.values()):
            return summary
        summary = self._make_files()
        with storing(path) as draft:
            draft.write_text(json.dumps(summary))
        return summary

    def _make_files(self) -> dict[str, str]:
        for name, text in generated_headers().items():
            store(self._generated / name, text)
        source = f'#include "{self._side.header}"\n'
        flags = [*self._search_flags, "-ivfsoverlay", str(self.overlay(shared_paths()))]
        output, errors = self.toolchain.preprocess(source, flags)
        if errors:
            raise own_failure(errors)
        macros, _ = self.toolchain.preprocess(source, [*flags, "-dM"])
        # Macros carry the guards of the system's headers, but nothing carries `#pragma once`.
        included = {shared_paths().get(path, path) for path in entered_files(output)}
        ours = {path for path in included if path.is_relative_to(INCLUDE) or path.is_relative_to(self._generated)}
        read = {path for path in included if path.is_file()} if self._side.search else ours
        once = {path for path in read if b"#pragma once" in path.read_bytes()}
        empty = self._stored("", ".h")
        seen = {path: empty if file in once else file for path, file in shared_paths().items()}
        return {
            "macros": self._stored(macros, ".h").name,
            "declarations": self._stored(Preprocessed.from_output(output, "", INCLUDE).text, ".h").name,
            "overlay": self.overlay(seen | dict.fromkeys(sorted(once), empty)).name,
        }

    def _stored(self, text: str, suffix: str) -> Path:
        return store(self._folder / f"{digest(text)}{suffix}", text)


def own_failure(output: str) -> LoadError:
    return LoadError(f"the compiler cannot build npuviz's own C++:\n{output[:3000]}")
