"""clang and lld, as three steps: preprocess, compile the preprocessed text, and link."""

import importlib.util
import os
import platform
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path

from simulator.cache import storing
from simulator.errors import LoadError
from simulator.frontends.ascendc.build.cache import builds_folder, digest

Arguments = Iterable[str | Path]

UNIT = "unit"  # the name of every compilation unit, by which readers of the debug information know ours

DIALECT = "-std=gnu++17 -fsigned-char -fdeclspec"
_LANGUAGE = (
    f"{DIALECT} -fPIC -fno-strict-aliasing -fwrapv -fno-omit-frame-pointer -ffp-contract=off"
    " -fno-stack-protector -fno-caret-diagnostics -fno-color-diagnostics"
    " -Wno-everything"  # unlike -w, it also covers what became an error after the vendor's clang
)
# The text has been preprocessed, so no name in it is a macro any longer.
_COMPILING = f"-undef -nostdinc -ferror-limit=1 -fdebug-compilation-dir=. -Xclang -main-file-name -Xclang {UNIT}"
_TO_IR = "-S -emit-llvm -fno-discard-value-names -Xclang -disable-llvm-passes"
# Reading IR would otherwise verify all of it, to see whether its debug information is of an older version.
_FROM_IR = "-O0 -fPIC -ffp-contract=off -Wno-everything -mllvm -disable-auto-upgrade-debug-info"
_SYSTEM_LIBRARIES = "--as-needed -lstdc++ -lm -lgcc_s -lgcc -lc"


class CompilerError(Exception):
    """Holds what the compiler printed."""


class RewritingError(CompilerError):
    """The compiler takes the source, but not what we made of its IR."""


@dataclass(frozen=True)
class Toolchain:
    preprocessor: tuple[str, ...]
    compiler: tuple[str, ...]
    linker: tuple[str, ...]
    libraries: tuple[str, ...]
    identity: str  # changes when the compiler or its C++ library does

    @property
    def folder(self) -> Path:
        """Its part of the cache."""
        return builds_folder() / self._key

    def preprocess(self, text: str, flags: Arguments) -> tuple[str, str]:
        """The output, which goes on past most errors, and the errors."""
        done = _run([*self.preprocessor, *_LANGUAGE.split(), "-U_FORTIFY_SOURCE", *flags, "-E", "-xc++", "-"], text)
        return done.stdout.decode(errors="surrogateescape"), _complaint(done)

    def compile(self, text: str, flags: Arguments, target: Path) -> None:
        _make(target, [*self.compiler, *_LANGUAGE.split(), *_COMPILING.split(), *flags, "-c", "-xc++", "-"], text)

    def compile_through(
        self, rewrite: Callable[[str], str], text: str, flags: Arguments, passes: Arguments, target: Path
    ) -> None:
        """With the text of its IR rewritten on the way. `passes` are the flags of those that run after that."""
        command = [*self.compiler, *_LANGUAGE.split(), *_COMPILING.split(), *flags, *_TO_IR.split()]
        done = _run([*command, "-xc++", "-", "-o", "-"], text)
        if complaint := _complaint(done):
            raise CompilerError(complaint)
        try:
            rewritten = rewrite(done.stdout.decode(errors="surrogateescape"))
            _make(target, [*self.compiler, *_FROM_IR.split(), *passes, "-c", "-xir", "-"], rewritten)
        except (CompilerError, AssertionError, LookupError) as error:  # another clang may write other IR
            raise RewritingError(str(error)) from None

    def inspect(self, text: str, flags: Arguments) -> tuple[str, str]:
        """What the flags make clang print as it parses the text, going on past errors; and the errors."""
        command = [*self.compiler, *_LANGUAGE.split(), *_COMPILING.split(), *flags, "-ferror-limit=0", "-fsyntax-only"]
        done = _run([*command, "-xc++", "-"], text)
        return done.stdout.decode(errors="replace"), _complaint(done)

    def precompile(self, header: Path, flags: Arguments, target: Path) -> None:
        standalone = ("-fpch-instantiate-templates", "-Xclang", "-fmodules-embed-all-files")
        command = [*self.compiler, *_LANGUAGE.split(), *_COMPILING.split(), *flags, *standalone]
        _make(target, [*command, "-c", "-xc++-header", header])

    def link(self, objects: Iterable[Path], target: Path) -> None:
        _make(target, [*self.linker, *objects, *self.libraries])

    @cached_property
    def _key(self) -> str:
        return digest(self.identity, _LANGUAGE, _COMPILING, self.libraries)


def find_toolchain() -> Toolchain:
    """That of the `ziglang` package, unless NPUVIZ_CXX names another clang."""
    if sys.platform != "linux":
        raise LoadError("Ascend C needs Linux; on Windows, run npuviz under WSL")
    chosen = os.environ.get("NPUVIZ_CXX", "")
    return _zig() if chosen in ("", "zig") else _other_clang(chosen)


@cache
def _zig() -> Toolchain:
    """`zig c++` reads and hashes its inputs for a cache of its own, so its clang and lld are called directly."""
    package = importlib.util.find_spec("ziglang")
    if not (package and package.origin):
        raise LoadError("Ascend C needs the clang in the ziglang package: run `pip install ziglang`")
    zig, target = Path(package.origin).with_name("zig"), f"{platform.machine()}-linux-gnu"
    clang = (str(zig), "clang", f"--target={target}", "-resource-dir", str(zig.with_name("lib")))
    listed = os.fsdecode(_run([*clang, "-print-search-dirs"]).stdout).partition("libraries: =")[2]
    folders = [Path(folder) for folder in listed.strip().split(os.pathsep) if folder]
    system = next((folder / "libstdc++.so" for folder in folders if (folder / "libstdc++.so").exists()), None)
    if system is None:  # zig builds its own libc++ when it first links
        linker: tuple[str, ...] = (str(zig), "c++", "-shared", "-Wl,-Bsymbolic")
        return Toolchain((*clang, "-nostdinc", *_zigs_library_flags(zig)), clang, linker, (), _identity(zig))
    linker = (str(zig), "ld.lld", "-shared", "-Bsymbolic", "--eh-frame-hdr", "--threads=1")
    libraries = (*(f"-L{folder}" for folder in folders), *_SYSTEM_LIBRARIES.split())
    return Toolchain(clang, clang, linker, libraries, _identity(zig, system))


def _zigs_library_flags(zig: Path) -> list[str]:
    """The folders and macros with which `zig c++` would call clang."""
    commands = os.fsdecode(_run([zig, "c++", "-###", "-E", "-xc++", os.devnull]).stderr).splitlines()
    words = shlex.split(next((command for command in commands if "-cc1" in command), ""))
    return [flag + value for flag, value in pairwise(words) if flag in ("-D", "-isystem", "-idirafter")]


def _other_clang(name: str) -> Toolchain:
    advice = "name a clang++, or unset it to use the one that comes with npuviz"
    found = shutil.which(name)
    if found is None:
        raise LoadError(f"NPUVIZ_CXX names {name}, which is not installed: {advice}")
    version = _run([found, "--version"]).stdout
    if b"clang version" not in version:
        raise LoadError(f"NPUVIZ_CXX names {name}, which is not clang: {advice}")
    clang = (found, "--driver-mode=g++")
    return Toolchain(clang, clang, (*clang, "-shared", "-Wl,-Bsymbolic"), (), digest(_identity(Path(found)), version))


def _identity(*files: Path) -> str:
    return digest([(file.resolve(), file.stat().st_size, file.stat().st_mtime_ns) for file in files])


def _make(target: Path, command: list[str | Path], text: str = "") -> None:
    with storing(target) as draft:
        if complaint := _complaint(_run([*command, "-o", draft], text)):
            raise CompilerError(complaint)


def _run(command: list[str | Path], text: str = "") -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(command, input=text.encode(errors="surrogateescape"), capture_output=True)
    except OSError as error:
        raise LoadError(f"cannot start the compiler: {error.strerror}", str(command[0])) from None


def _complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    if not done.returncode:
        return ""
    return os.fsdecode(done.stderr) or f"the compiler ended with status {done.returncode}"
