"""The host's C++ compiler, and what it builds once for all programs: our runtime and the precompiled headers."""

import hashlib
import importlib.util
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from filelock import FileLock

from simulator.errors import LoadError
from simulator.frontends.ascendc.isa_header import isa_header
from simulator.paths import cache_folder, data_folder

Progress = Callable[[str], None]

INCLUDE = data_folder("resources") / "ascendc" / "include"
_RUNTIME = INCLUDE.parent / "runtime"
_OWN_INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)
_MAX_COMPILERS = 8
_COMMON = "-std=gnu++17 -fPIC -w -fno-omit-frame-pointer -fsigned-char -fno-strict-aliasing -fwrapv -U_FORTIFY_SOURCE"
_FOR_RUNTIME = "-O1 -g0 -fno-optimize-sibling-calls -ffp-contract=off"
# The thread sanitizer's hooks, which the runtime defines, are how raw pointers into the chip's memory are seen.
_FOR_PROGRAMS = "-O0 -g -gdwarf-4 -gno-column-info -fno-builtin-printf -fno-stack-protector -ffp-contract=off"
_FOR_GCC = "-fsanitize=thread --param tsan-instrument-func-entry-exit=0 -fpermissive -fmax-errors=1"
_FOR_CLANG = (
    "-Xclang -fsanitize=thread -fno-strict-return -fstandalone-debug -Wno-register -ferror-limit=1"
    " -mllvm -tsan-instrument-read-before-write"  # else the read of `*p += 1` has no hook
)


class CompilerError(Exception):
    """Holds what the compiler printed."""


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:20]


@contextmanager
def publishing(path: Path) -> Iterator[Path]:
    """Gives a name to write to, so that other processes see the file whole or not at all."""
    draft = path.with_name(f"draft{os.getpid()}-{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def in_parallel(tasks: Iterable[Callable[[], object]]) -> None:
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_COMPILERS)) as pool:
        for future in [pool.submit(task) for task in tasks]:
            future.result()


@dataclass(frozen=True)
class Toolchain:
    command: tuple[str, ...]
    is_gcc: bool
    identity: str  # changes when the compiler does

    @cached_property
    def folder(self) -> Path:
        return cache_folder() / "ascendc" / digest(self.identity, _COMMON, _FOR_RUNTIME)

    @cached_property
    def prelude(self) -> Path:
        headers = [(path.relative_to(INCLUDE).as_posix(), _text(path)) for path in _files(INCLUDE, "*")]
        return self.folder / f"prelude-{digest(headers, self._program_flags)}" / "everything.h"

    @cached_property
    def runtime(self) -> Path:
        return self.folder / f"runtime-{digest(sorted(self._objects.values()))}.so"

    def warm_up(self, progress: Progress) -> None:
        """A second process waits for the first, then finds the work done."""
        if self.runtime.exists() and self._precompiled.exists():
            return
        progress("Building the Ascend C runtime; this happens once, and takes a minute or two")
        self.prelude.parent.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.folder / "lock"):
                self._build_missing(progress)
        except CompilerError as error:
            raise LoadError(f"{shlex.join(self.command)} cannot build npuviz's runtime:\n{str(error)[:3000]}") from None

    def compile(self, source: Path, target: Path, include_dirs: Iterable[Path]) -> None:
        prelude = ("-include", self.prelude) if self.is_gcc else ("-include-pch", self._precompiled)
        searched = [f"-I{folder}" for folder in include_dirs]
        self._make(target, *self._program_flags, *prelude, *searched, f"-I{INCLUDE}", "-c", source)

    def link(self, objects: Iterable[Path], target: Path) -> None:
        self._make(target, "-shared", "-Wl,-Bsymbolic", *objects)

    @property
    def _common_flags(self) -> list[str]:
        return (
            f"{_COMMON} {'-Wno-narrowing' if self.is_gcc else '-Wno-c++11-narrowing -fno-sanitize=undefined'}".split()
        )

    @property
    def _program_flags(self) -> list[str]:
        return [*self._common_flags, *_FOR_PROGRAMS.split(), *(_FOR_GCC if self.is_gcc else _FOR_CLANG).split()]

    @property
    def _precompiled(self) -> Path:
        return self.prelude.with_suffix(".h.gch" if self.is_gcc else ".pch")

    @cached_property
    def _objects(self) -> dict[Path, Path]:
        sources = _files(_RUNTIME, "*.cpp")
        return {source: self.folder / f"{source.stem}-{digest(sorted(_closure(source)))}.o" for source in sources}

    def _build_missing(self, progress: Progress) -> None:
        generated = self.folder / f"isa-{digest(isa_header())}"
        generated.mkdir(exist_ok=True)
        (generated / "isa.h").write_text(isa_header())
        flags = [*self._common_flags, *_FOR_RUNTIME.split(), *(f"-I{path}" for path in (generated, _RUNTIME, INCLUDE))]
        missing = [source for source, target in self._objects.items() if not target.exists()]

        def build(position: int) -> None:
            progress(f"Building the Ascend C runtime, once: file {position + 1} of {len(missing)}")
            self._make(self._objects[missing[position]], *flags, "-c", missing[position])

        in_parallel([self._precompile, *(lambda at=position: build(at) for position in range(len(missing)))])
        if not self.runtime.exists():
            progress("Linking the Ascend C runtime, once")
            self.link(self._objects.values(), self.runtime)

    def _precompile(self) -> None:
        if self._precompiled.exists():
            return
        names = ["prelude.h", *(path.relative_to(INCLUDE).as_posix() for path in _files(INCLUDE / "npuviz", "*.h"))]
        # Built from a copy, so that it serves wherever and however often the package is installed.
        shutil.copytree(INCLUDE, self.prelude.parent, dirs_exist_ok=True, copy_function=shutil.copyfile)
        self.prelude.write_text("".join(f'#include "{name}"\n' for name in names))
        self._make(self._precompiled, *self._program_flags, f"-I{self.prelude.parent}", "-xc++-header", self.prelude)

    def _make(self, target: Path, *arguments: str | Path) -> None:
        with publishing(target) as draft:
            done = subprocess.run(
                [*self.command, *arguments, "-o", draft],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                env=os.environ | {"LC_ALL": "C"},
            )
            if done.returncode:
                raise CompilerError((done.stdout + done.stderr).decode(errors="replace"))


def find_toolchain() -> Toolchain:
    """NPUVIZ_CXX chooses: `zig`, or a compiler's name or path."""
    if sys.platform != "linux":
        raise LoadError("Ascend C needs Linux; on Windows, run npuviz under WSL")
    chosen = os.environ.get("NPUVIZ_CXX", "")
    for name in [chosen] if chosen else ["g++", "clang++", "zig"]:
        if name == "zig" and (zig := importlib.util.find_spec("ziglang")) and zig.origin:
            program = Path(zig.origin).with_name("zig")
            return Toolchain((str(program), "c++"), False, _identity(program))
        if name != "zig" and (found := shutil.which(name)):
            return Toolchain((found,), "clang" not in Path(found).resolve().name, _identity(Path(found)))
    missing = f"NPUVIZ_CXX names {chosen}, which is not installed" if chosen else "Ascend C needs a C++ compiler"
    raise LoadError(f"{missing}: install g++ or clang++, or run `pip install ziglang`")


def read_sources() -> None:
    """Ours, whose digests name what is cached."""
    for header in _files(INCLUDE, "*"):
        _text(header)
    for source in _files(_RUNTIME, "*.cpp"):
        _closure(source)


def _identity(program: Path) -> str:
    status = program.stat()
    return f"{program.resolve()} {status.st_size} {status.st_mtime_ns}"


@cache
def _files(folder: Path, pattern: str) -> list[Path]:
    return sorted(path for path in folder.rglob(pattern) if path.is_file())


@cache
def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8")


@cache
def _closure(path: Path) -> frozenset[str]:
    """Digests of a runtime file and of all of ours that it includes."""
    parts = {digest(_text(path))}
    for name in _OWN_INCLUDE.findall(_text(path)):
        found = [folder / name for folder in (path.parent, _RUNTIME, INCLUDE) if (folder / name).is_file()]
        parts |= _closure(found[0]) if found else {digest(isa_header())}
    return frozenset(parts)
