"""Runs a sample's gen_data.py, seeded, on a stage: `SCRIPT FOLDER SEED SCRATCH GIVEN [FILE_TO_HIDE...]`.

GIVEN is JSON: the script's arguments, and the run's macros. It leaves `report.json` in SCRATCH, with the files
that the script wrote and those on which they depend.
"""

import argparse
import builtins
import ctypes
import gc
import importlib
import inspect
import io
import json
import os
import random
import re
import runpy
import shlex
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from simulator.frontends.ascendc.project.samples.absent_packages import installed_folders, tolerate_absent_imports
from simulator.frontends.ascendc.project.samples.absent_tools import offer_npu_smi
from simulator.frontends.ascendc.project.samples.script_variables import small_variables
from simulator.frontends.ascendc.project.samples.stage import Access, Stage
from simulator.text import read_text

REPORT = "report.json"
_INSTALLED = (*installed_folders(), "/dev", "/proc", "/sys", "/etc")
_PATH_FUNCTIONS = {  # of `os`, with what each does to its leading arguments
    "mkdir": [Access.REMOVE],
    "remove": [Access.REMOVE],
    "unlink": [Access.REMOVE],
    "rmdir": [Access.REMOVE],
    "truncate": [Access.UPDATE],
    "rename": [Access.UPDATE, Access.REMOVE],
    "replace": [Access.UPDATE, Access.REMOVE],
}


class _Watcher:
    """Sends the script's file operations to the stage, and notes what it reads and saves."""

    def __init__(self, stage: Stage, script: str) -> None:
        self.read: set[Path] = set()
        self.arrays: dict[Path, tuple[Any, ...]] = {}  # what a raw file does not say: type, shape and variables
        self.is_watching = True
        self._stage, self._script = stage, script
        builtins.open = io.open = self._opener(io.open, "file", "mode", _access_of_mode)
        os.open = self._opener(os.open, "path", "flags", _access_of_flags)
        for name, accesses in _PATH_FUNCTIONS.items():
            setattr(os, name, self._redirected(getattr(os, name), accesses))
        system, start = os.system, subprocess.Popen.__init__
        os.system = lambda command: system(self._command(command))

        def start_staged(process: Any, args: Any, *rest: Any, **keywords: Any) -> None:
            start(process, self._command(args), *rest, **keywords)

        subprocess.Popen.__init__ = start_staged  # type: ignore[method-assign, assignment]
        sys.addaudithook(self._audit)
        self._watch_tofile()

    def _path_for(self, path: Any, access: Access, folder_descriptor: int | None = None) -> Any:
        if not self.is_watching or not isinstance(path, str | bytes | os.PathLike):
            return path
        name = os.fsdecode(path)
        if folder_descriptor is not None:
            name = str(Path(f"/proc/self/fd/{folder_descriptor}").readlink() / name)
        real = self._stage.real(name)
        if real == Path(name) and not self._is_data(real):
            return path
        return str(self._unwatched(self._stage.path_for, real, access))

    def _is_data(self, real: Path) -> bool:
        """As opposed to the temporary files and caches of libraries."""
        return real.is_relative_to(self._stage.folder) or real.suffix == ".bin"

    def _command(self, command: Any) -> Any:
        if isinstance(command, list | tuple):
            return [self._command(word) for word in command]
        text = os.fsdecode(command)
        # The search cuts a path short at a space.
        return self._unwatched(
            self._stage.redirected,
            text,
            lambda real: self._is_data(real) or str(self._stage.folder).startswith(f"{real} "),
        )

    def _unwatched(self, function: Callable[..., Any], *arguments: Any) -> Any:
        self.is_watching = False
        try:
            return function(*arguments)
        finally:
            self.is_watching = True

    def _opener(self, original: Callable[..., Any], first: str, second: str, access_of: Callable[[Any], Access]) -> Any:
        def opener(*arguments: Any, **keywords: Any) -> Any:
            path, *rest = arguments or [keywords.pop(first)]
            access = access_of(rest[0] if rest else keywords.get(second))
            return original(self._path_for(path, access, keywords.get("dir_fd")), *rest, **keywords)

        return opener

    def _redirected(self, original: Callable[..., Any], accesses: list[Access]) -> Any:
        def redirected(*arguments: Any, **keywords: Any) -> Any:
            paths = [self._path_for(*pair, keywords.get("dir_fd")) for pair in zip(arguments, accesses, strict=False)]
            return original(*paths, *arguments[len(paths) :], **keywords)

        return redirected

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self.is_watching:
            return
        if event == "open" and isinstance(arguments[0], str):
            self.read.add(self._stage.real(arguments[0]))
        elif event == "os.system":
            self._unwatched(self._stage.prepare_command, os.fsdecode(arguments[0]))
        elif event == "subprocess.Popen":
            words = [os.fsdecode(word) for word in arguments[1]]
            self._unwatched(self._stage.prepare_command, f"{shlex.join(words)} {words[-1]}")  # the last may be a script

    def _watch_tofile(self) -> None:
        """A profile function would see these calls too, but slows a script's loops several times."""
        original = np.ndarray.tofile

        def tofile(array: Any, file: Any, *arguments: Any, **keywords: Any) -> None:
            original(array, file, *arguments, **keywords)
            name = file if isinstance(file, str | bytes | os.PathLike) else getattr(file, "name", None)
            if name and not isinstance(name, int):
                variables = small_variables(inspect.currentframe(), self._script)
                self.arrays[self._stage.real(os.fsdecode(name))] = array.dtype.name, array.shape, variables

        gc.get_referents(vars(np.ndarray))[0]["tofile"] = tofile
        ctypes.pythonapi.PyType_Modified(ctypes.py_object(np.ndarray))


def _access_of_mode(mode: str | None) -> Access:
    letters = set(mode or "r")
    return Access.REPLACE if "w" in letters else Access.UPDATE if letters & set("ax+") else Access.READ


def _access_of_flags(flags: int) -> Access:
    changes = flags & (os.O_WRONLY | os.O_RDWR | os.O_CREAT)
    return Access.REPLACE if flags & os.O_TRUNC else Access.UPDATE if changes else Access.READ


def _seed(number: int, source: str) -> None:
    if re.search(r"\btorch\.(rand|normal|nn|empty)|\.(uniform|normal|random)_\(|\bnn\.", source):
        with suppress(ImportError):
            importlib.import_module("torch").manual_seed(number)
    random.seed(number)
    np.random.seed(number % 2**32)
    make, seeds = np.random.default_rng, np.random.SeedSequence(number % 2**64)
    np.random.default_rng = lambda seed=None: make(seeds.spawn(1)[0] if seed is None else seed)


def _pass_macros(macros: dict[str, str]) -> None:
    """A macro that chooses what the kernel does, such as SCENARIO_NUM, fills the script's option of that name."""
    values = {name.replace("_", "").lower(): value for name, value in macros.items()}
    add = argparse.ArgumentParser.add_argument

    def add_argument(parser: argparse.ArgumentParser, *names: str, **keywords: Any) -> argparse.Action:
        option = add(parser, *names, **keywords)
        for name in option.option_strings if option.nargs is None else ():
            if (key := re.sub("[-_]", "", name).lower()) in values:
                sys.argv.append(f"{name}={values[key]}")
        return option

    argparse.ArgumentParser.add_argument = add_argument  # type: ignore[method-assign, assignment]


def main(script: str, folder: str, seed: str, scratch: str, given: str, *hidden: str) -> None:
    (arguments, macros), source = json.loads(given), read_text(script)
    offer_npu_smi(Path(scratch))
    stage = Stage(Path(scratch, "stage"), Path(folder))
    for name in ("input", "output"):
        stage.make_folder(stage.folder / name)
    for path in hidden:
        stage.substitute(Path(path), None)
    twin = stage.path_for(Path(script), Access.UPDATE)  # a copy, so that its own path leads nowhere but to the stage
    os.chdir(stage.twin(stage.folder))
    _seed(int(seed), source)
    _pass_macros(macros)
    tolerate_absent_imports(source)
    sys.argv, sys.path[0], known = [str(twin), *arguments], str(twin.parent), set(sys.modules)
    watcher = _Watcher(stage, str(twin))
    try:
        runpy.run_path(str(twin), run_name="__main__")
    except SystemExit as ending:
        if ending.code:
            raise
    gc.collect()  # closes the files that it left open
    watcher.is_watching = False

    imported = (vars(module).get("__file__") for name, module in list(sys.modules.items()) if name not in known)
    read = watcher.read | {stage.real(file) for file in imported if isinstance(file, str)}
    written = stage.written()
    in_order = [path for path in dict.fromkeys([*watcher.arrays, *written]) if path in written]
    installed = [place for place in _INSTALLED if not stage.folder.is_relative_to(place)]
    report = {
        "files": [(str(path), str(written[path]), *watcher.arrays.get(path, ("", (), {}))) for path in in_order],
        "needs": [
            str(path)
            for path in read - written.keys() - set(map(Path, hidden))
            if path.suffix != ".pyc" and path.is_file() and not any(map(path.is_relative_to, installed))
        ],
    }
    Path(scratch, REPORT).write_text(json.dumps(report))


if __name__ == "__main__":
    main(*sys.argv[1:])
