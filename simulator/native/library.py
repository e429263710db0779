"""Finds, builds and loads the object files."""

import hashlib
import os
import re
import subprocess
import sys
import threading
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from simulator.errors import LoadError
from simulator.paths import cache_folder

_ROOT = Path(__file__).resolve().parents[2]
_IMPORT = re.compile(rb"^from (simulator[\w.]*) import", re.MULTILINE)
_TOOLCHAIN = ("simulator.native.compiler", "simulator.native.intrinsics", "simulator.native.primitives")
_MAX_COMPILERS = 4
_loading = threading.Lock()


def is_built(modules: Iterable[str]) -> bool:
    return all(_object_file(module).exists() for module in modules)


def build(modules: Iterable[str]) -> None:
    """Compiles what the cache lacks. A second process waits for the first, then finds the work done."""
    modules = list(modules)
    if is_built(modules):
        return
    from filelock import FileLock

    folder = _object_file(modules[0]).parent
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            _compile([module for module in modules if not is_built([module])])
    except OSError as error:
        raise LoadError(f"cannot store the compiled engine ({error}): set NPUVIZ_CACHE to a writable folder") from None


def symbol_address(module: str, symbol: str) -> int:
    with _loading:
        _load(module)
        return _loader().get_function_address(symbol)


def target_machine() -> Any:
    from llvmlite import binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    cpu, features = _host()
    relocation = "static" if target.name.startswith("x86") else "default"  # as the JIT's loader expects
    return target.create_target_machine(cpu, features, opt=3, reloc=relocation, codemodel="jitdefault", jit=True)


def _compile(modules: list[str]) -> None:
    count = min(len(modules), os.cpu_count() or 1, _MAX_COMPILERS)
    # numba would optimise a function again in each of its callers; `compiler` optimises once, at the end.
    search_path = os.pathsep.join([str(_ROOT), os.environ.get("PYTHONPATH", "")]).rstrip(os.pathsep)
    environment = os.environ | {"NUMBA_OPT": "0", "NUMBA_DISABLE_JIT": "0", "PYTHONPATH": search_path}
    command = [sys.executable, "-P", "-m", "simulator.native.compiler"]
    requests = [f"{module}={_object_file(module)}" for module in modules]
    compilers = [
        subprocess.Popen([*command, *requests[share::count]], env=environment, stderr=subprocess.PIPE, text=True)
        for share in range(count)
    ]
    try:
        for compiler in compilers:
            _, errors = compiler.communicate()
            if compiler.returncode:
                raise LoadError(f"the engine does not compile on this machine:\n{errors[-3000:]}")
    finally:
        for compiler in compilers:
            compiler.kill()
            compiler.wait()


@cache
def _load(module: str) -> None:
    build([module])
    _loader().add_object_file(str(_object_file(module)))
    _loader().finalize_object()


@cache
def _loader() -> Any:
    from llvmlite import binding as llvm

    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())


@cache
def _host() -> tuple[str, str]:
    from llvmlite import binding as llvm

    try:
        return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot list the features on every system
        return llvm.get_host_cpu_name(), ""


@cache
def _object_file(module: str) -> Path:
    """Named by the host and by the source of the module and all that it imports."""
    import llvmlite

    needed, waiting = set(), [module, *_TOOLCHAIN]
    while waiting:
        name = waiting.pop()
        if name not in needed:
            needed.add(name)
            waiting += _source(name)[1]
    digest = hashlib.sha256(repr((_host(), llvmlite.__version__, sys.platform)).encode())
    for name in sorted(needed):
        digest.update(_source(name)[0])
    return cache_folder() / "engine" / f"{module}-{digest.hexdigest()[:20]}.o"


@cache
def _source(module: str) -> tuple[bytes, list[str]]:
    """A module's digest, and the modules of ours from which it imports names."""
    path = _ROOT.joinpath(*module.split("."))
    text = (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_bytes()
    return hashlib.sha256(text).digest(), [name.decode() for name in _IMPORT.findall(text)]
