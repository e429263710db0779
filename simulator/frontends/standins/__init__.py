"""Stand-ins for the vendor's Python modules. They exist only in the process that loads a kernel.

Any name in them can be imported, since operator files import much that one call never needs. Using a name that
`table` does not provide is an error, and `hasattr` denies it.
"""

import collections.abc
import importlib
import inspect
import re
import sys
from collections.abc import Sequence
from dis import opname
from fnmatch import fnmatchcase
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from pkgutil import resolve_name
from types import FrameType, ModuleType
from typing import Any, NoReturn

from simulator.errors import LoadError
from simulator.frontends.hosting import host
from simulator.frontends.standins.table import HOME_PACKAGES, ON_IMPORT, PROVIDERS, ROOTS
from simulator.frontends.torch_device.installing import await_torch
from simulator.frontends.unsupported import UnsupportedName
from simulator.frontends.user_code import user_frames
from simulator.hints import did_you_mean
from simulator.text import read_text

_HOME_SEARCH_DEPTH = 4


class StandIn(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return _provided_names(self.__name__)
        if name.startswith("__") and name.endswith("__"):
            raise AttributeError(name)
        for provider in _providers(self.__name__):
            if name in provider.__all__:
                setattr(self, name, getattr(provider, name))
                return getattr(provider, name)
        if origin := _reexported_from(self, name):
            return getattr(importlib.import_module(origin, self.__name__), name)
        module = f"{self.__name__}.{name}"
        if _is_probe(inspect.currentframe()) and not (_leads_on(module) or PathFinder.find_spec(module, self.__path__)):
            raise _unsupported(module)
        return importlib.import_module(module)

    def __setattr__(self, name: str, value: Any) -> None:
        """Importing a module must not hide a function or class of the same name, as in `from .pad import pad`."""
        is_taken = isinstance(value, ModuleType) and (
            _reexported_from(self, name) or (isinstance(value, StandIn) and name in _provided_names(self.__name__))
        )
        if not is_taken:
            super().__setattr__(name, value)

    def __bool__(self) -> bool:
        """A constant that we lack must not choose a branch. Libraries test modules for truth, and may."""
        frame = inspect.currentframe()
        is_missing = not (self.__path__ or _leads_on(self.__name__))
        if is_missing and frame and frame.f_back is next(user_frames(host().job.source), None):
            self._refuse()
        return True

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise LoadError(_unsupported(self.__name__).message)

    __call__ = __getitem__ = __iter__ = __index__ = __float__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __neg__ = __mro_entries__ = _refuse
    __truediv__ = __rtruediv__ = __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = __pow__ = __rpow__ = _refuse
    __enter__ = __exit__ = __instancecheck__ = __subclasscheck__ = __len__ = __setitem__ = _refuse


class _Finder(MetaPathFinder, Loader):
    def __init__(self, source: Path) -> None:
        self._source = source

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        parent = name.rpartition(".")[0]
        if name not in ROOTS and not isinstance(sys.modules.get(parent), StandIn):
            return None
        path = [str(self._source.parent)] if not parent and name in HOME_PACKAGES else path
        real = PathFinder.find_spec(name, path) if path else None
        if real and not real.submodule_search_locations:
            return real
        # A real package's `__init__.py` is passed over: the vendor's import every operator.
        spec = ModuleSpec(name, self, is_package=True)
        spec.submodule_search_locations = list(real.submodule_search_locations or ()) if real else self._homes(name)
        return spec

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return StandIn(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ in ON_IMPORT:
            resolve_name(f"simulator.frontends.{ON_IMPORT[module.__name__]}")()

    def _homes(self, name: str) -> list[str]:
        if name not in HOME_PACKAGES:
            return []
        nearby = (folder / name.rpartition(".")[2] for folder in self._source.parents[:_HOME_SEARCH_DEPTH])
        return [str(folder) for folder in nearby if folder.is_dir()] or [str(self._source.parent)]


def install(source: Path) -> None:
    sys.meta_path[:] = [_Finder(source), *(finder for finder in sys.meta_path if not isinstance(finder, _Finder))]
    await_torch()
    for name in ("Iterable", "Mapping", "Sequence"):  # where the toolkit's Python 3.7 has them
        setattr(collections, name, getattr(collections.abc, name))


def preload(module: str) -> None:
    _providers(module)


def _unsupported(path: str) -> UnsupportedName:
    parent, _dot, name = path.rpartition(".")
    return UnsupportedName(f"npuviz does not support {path}{did_you_mean(name, _provided_names(parent))}")


def _is_probe(lookup: FrameType | None) -> bool:
    """Whether a call such as `hasattr` asked for an attribute, and not a dot or an import statement."""
    caller = lookup and lookup.f_back
    return bool(caller and "CALL" in opname[caller.f_code.co_code[caller.f_lasti]])


def _leads_on(module: str) -> bool:
    """Whether it, or a module below it, provides anything."""
    patterns = " ".join(PROVIDERS.values()).split()
    above = (pattern[: dot.start()] for pattern in patterns for dot in re.finditer(r"(?<!\*)\.", pattern))
    return _is_among(module, " ".join([*patterns, *above]))


def _reexported_from(package: ModuleType, name: str) -> str | None:
    """The module from which a real package's `__init__.py` would have imported a name."""
    for file in (Path(folder, "__init__.py") for folder in package.__path__):
        pattern = rf"^from (\.+\w[\w.]*) import (?:.*\W)?{name}\b"
        if file.is_file() and (match := re.search(pattern, read_text(file), re.MULTILINE)):
            return match[1]
    return None


def _providers(module: str) -> list[ModuleType]:
    chosen = [provider for provider, modules in PROVIDERS.items() if _is_among(module, modules)]
    return [importlib.import_module(f"simulator.frontends.{provider}") for provider in chosen]


def _is_among(module: str, patterns: str) -> bool:
    return any(fnmatchcase(module, pattern) for pattern in patterns.split())


def _provided_names(module: str) -> list[str]:
    return [name for provider in _providers(module) for name in provider.__all__]
