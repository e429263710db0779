"""Catches each way in which Python loads a binding, and builds that from its sources instead."""

import ctypes
import importlib
import inspect
import os
import shlex
import sys
from collections.abc import Sequence
from functools import cache, wraps
from importlib.abc import MetaPathFinder
from importlib.machinery import ExtensionFileLoader, ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType
from typing import Any

from simulator.errors import LoadError
from simulator.frontends.ascendc.build.cache import builds_folder, digest, store
from simulator.frontends.bindings import bisheng, stubs
from simulator.frontends.bindings.bench import bench
from simulator.frontends.bindings.discovery import find_package, find_recipe
from simulator.frontends.bindings.extension import Extension
from simulator.frontends.bindings.recipes import Recipe, Source, definitions_in
from simulator.frontends.job import EntryNeedsArguments
from simulator.frontends.torch_device.installing import when_imported
from simulator.frontends.torch_device.library import HOW_TO_INSTALL
from simulator.frontends.user_code import user_frames

_TOOLKIT_VARIABLES = ("ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME")
_ON_BEHALF = ("importlib", "_frozen_importlib", "_pytest", "ctypes", "simulator")  # they load what their caller says

_extensions: dict[Recipe, Extension] = {}


@cache
def catch_loading() -> None:
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _BuiltElsewhere())
    sys.meta_path.append(_NotBuilt())
    when_imported("torch", _catch_load_library)
    when_imported("torch.utils.cpp_extension", lambda module: setattr(module, "load", _load_extension))
    _catch_ctypes()


def offer_toolkit() -> None:
    """A folder with nothing but our `bisheng`, where scripts look for the vendor's."""
    script = f'#!/bin/sh\nexec {shlex.join([sys.executable, "-I", bisheng.__file__])} "$@"\n'
    home = builds_folder() / f"toolkit-{digest(script)}"
    store(home / "bin" / "bisheng", script).chmod(0o755)
    os.environ.update(dict.fromkeys(_TOOLKIT_VARIABLES, str(home)))
    if str(home / "bin") not in (path := os.environ.get("PATH", os.defpath)).split(os.pathsep):
        os.environ["PATH"] = f"{home / 'bin'}{os.pathsep}{path}"


def _loaded(recipe: Recipe) -> Extension:
    if recipe not in _extensions:
        extension = Extension(recipe, bench)
        extension.load()
        _extensions[recipe] = extension
    return _extensions[recipe]


def _asking_file() -> Path | None:
    """The user's, if it is the user's code that loads, and not a library's."""
    users, frame = next(user_frames(bench.job.source), None), inspect.currentframe()
    while frame and frame is not users and frame.f_globals.get("__name__", "").partition(".")[0] in _ON_BEHALF:
        frame = frame.f_back
    return Path(users.f_code.co_filename) if users and frame is users else None


def _library_recipe(given: Any) -> Recipe | None:
    """None where the system is to load the file as it is."""
    path, near = Path(os.fsdecode(given)), _asking_file()
    if noted := bisheng.read_note(path):
        sources = tuple(map(_noted_source, noted))
        return Recipe(path.stem, sources[0].path.parent, sources)
    if near is None or (not _is_for_chip(path) and _can_open(path)):
        return None
    name = path.name.partition(".")[0]
    for each in dict.fromkeys((name.removeprefix("lib"), name)):
        if recipe := find_recipe(each, near, bench.job, bench.chip, is_module=False):
            return recipe
    return None


def _noted_source(note: dict[str, Any]) -> Source:
    folders, defines = tuple(map(Path, note["include_dirs"])), definitions_in(note["defines"])
    return Source(Path(note["path"]), folders, defines, task_type=note["task_type"])


def _can_open(path: Path) -> bool:
    try:
        return path.is_file() or bool(path.name == str(path) and stubs.open_library(path))
    except LoadError:
        return False


def _is_for_chip(path: Path) -> bool:
    """A library that the vendor's tools have built needs the vendor's libraries."""
    try:
        data = path.read_bytes()
    except OSError:
        return False
    return any(name in data for name in (b"libascendcl.so", b"libtorch_npu.so", b"libruntime.so"))


def _catch_load_library(torch: Any) -> None:
    load_as_it_is = torch.ops.load_library

    def load_library(path: Any) -> None:
        if recipe := _library_recipe(path):
            _loaded(recipe)
        elif _asking_file() and (_is_for_chip(Path(path)) or not Path(path).is_file()):
            problem = f"npuviz builds {Path(path).name} from its sources, and no CMakeLists.txt or setup.py names them"
            raise EntryNeedsArguments(f"{problem}: give them with --sources, or as `sources` in a launch file")
        else:
            load_as_it_is(path)

    torch.ops.load_library = load_library


def _catch_ctypes() -> None:
    library: Any = ctypes.CDLL
    open_as_it_is, function_as_it_is = library.__init__, library.__getitem__

    @wraps(open_as_it_is)
    def open_library(self: Any, name: Any, *args: Any, **kwargs: Any) -> None:
        recipe = name and _library_recipe(name)
        self._npuviz_extension = _loaded(recipe) if recipe else None
        open_as_it_is(self, None if recipe else name, *args, **kwargs)

    def function(self: Any, name: str) -> Any:
        extension: Extension | None = vars(self).get("_npuviz_extension")
        if extension is None:
            return function_as_it_is(self, name)
        if part := extension.library_with(name):
            return self._FuncPtr(stubs.address_in(stubs.open_library(part), name))
        raise AttributeError(f"undefined symbol: {name}")

    library.__init__, library.__getitem__ = open_library, function


def _load_extension(
    name: str,
    sources: str | Sequence[str],
    extra_cflags: Sequence[str] | None = None,
    *_: Any,
    extra_include_paths: Sequence[str] | None = None,
    is_python_module: bool = True,
    **__: Any,
) -> ModuleType | None:
    """In place of torch's own builder."""
    flags = list(extra_cflags or ())
    folders = [*(extra_include_paths or ()), *(flag[2:] for flag in flags if flag.startswith("-I"))]
    defines = definitions_in([flag for flag in flags if flag.startswith("-D")])
    paths = [Path(each).resolve(strict=True) for each in ([sources] if isinstance(sources, str) else sources)]
    include_dirs = tuple(Path(folder).resolve() for folder in folders)
    recipe = Recipe(name, paths[0].parent, tuple(Source(path, include_dirs, defines) for path in paths))
    _loaded(recipe)
    return module_from_spec(_module_spec(name, recipe)) if is_python_module else None


def _module_spec(name: str, recipe: Recipe) -> Any:
    importlib.import_module("torch")
    library = _loaded(recipe).library_with(f"PyInit_{recipe.name}")
    if library is None:
        raise LoadError(f"no source of {recipe.name} defines a Python module of that name", str(recipe.root))
    return spec_from_loader(name, ExtensionFileLoader(name, str(library)))


def _find_module(name: str, near: Path) -> ModuleSpec | None:
    recipe = find_recipe(name.rpartition(".")[2], near, bench.job, bench.chip, is_module=True)
    return _module_spec(name, recipe) if recipe else None


class _BuiltElsewhere(MetaPathFinder):
    """An extension that has been built, but for a chip."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        near = _asking_file()
        spec = near and PathFinder.find_spec(name, path)
        is_extension = near and spec and isinstance(spec.loader, ExtensionFileLoader)
        return (
            _find_module(name, near)
            if near and spec and is_extension and _is_for_chip(Path(spec.origin or ""))
            else None
        )


class _NotBuilt(MetaPathFinder):
    """It comes last, and so is asked only for what is not installed."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if not (near := _asking_file()):
            return None
        if name == "torch":
            raise ModuleNotFoundError(f"No module named 'torch': {HOW_TO_INSTALL}", name=name)
        if path is None and (folder := find_package(name, near)):
            return PathFinder.find_spec(name, [str(folder)])
        return _find_module(name, near)
