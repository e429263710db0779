"""Lets a vendor's script import a large package that is not installed, as long as it never calls it.

Many import torch and do not use it, or take nothing from TensorFlow but its bfloat16, or from SciPy but erf.
An installed TensorFlow takes many seconds to import, so that waits until a script uses it.
"""

import ast
import importlib
import math
import re
import site
import sys
from contextlib import suppress
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import numpy as np

from simulator.dtypes import DType

_LARGE = {"torch", "torch_npu", "tensorflow", "scipy", "pandas", "onnx", "onnxruntime", "en_dtypes", "tqdm"}
_STAND_INS: dict[str, Any] = {
    "tensorflow.bfloat16.as_numpy_dtype": DType.bfloat16.numpy.type,
    "scipy.special.erf": np.vectorize(math.erf, [float]),
    "scipy.special.erfc": np.vectorize(math.erfc, [float]),
    "scipy.special.expm1": np.expm1,
    "scipy.special.expit": lambda x: np.exp(-np.logaddexp(0, -np.asarray(x, float))),
}


class _Absent(ModuleType):
    """A package, or anything in it."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        path = f"{self.__name__}.{name}"
        return _STAND_INS[path] if path in _STAND_INS else _Absent(path)

    def __call__(self, *_: object, **__: object) -> NoReturn:
        raise ModuleNotFoundError(f"No module named {self.__name__.partition('.')[0]!r}")

    __mro_entries__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = __float__ = __getitem__ = __call__


class _Deferred(ModuleType):
    """An installed package, which takes this one's place when something is asked of it."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name not in ("__path__", "__version__", "__all__"):
            raise AttributeError(name)
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
        return getattr(importlib.import_module(self.__name__), name)


def _defer_tensorflow(source: str) -> None:
    if "tensorflow" not in sys.modules and (spec := find_spec("tensorflow")) and not isinstance(spec.loader, _Finder):
        sys.modules["tensorflow"] = module = _Deferred("tensorflow")
        module.__spec__ = spec
    if isinstance(deferred := sys.modules.get("tensorflow"), _Deferred):
        if re.search(r"\b(?:tf|tensorflow)\.bfloat16\b(?!\.as_numpy_dtype)|from tensorflow import", source):
            vars(deferred).pop("bfloat16", None)
        else:
            vars(deferred)["bfloat16"] = _Absent("tensorflow.bfloat16")


class _Finder(MetaPathFinder, Loader):
    def __init__(self, packages: set[str]) -> None:
        self._packages = packages

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        package = name.partition(".")[0]
        is_ours = package in self._packages if name == package else isinstance(sys.modules.get(package), _Absent)
        return ModuleSpec(name, self, is_package=True) if is_ours else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Absent(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """It has no code."""


def installed_folders() -> tuple[str, ...]:
    """Those of Python and of what pip has installed, also with --target. A script's answer does not depend on them."""
    targets = (folder for folder in sys.path if folder and any(Path(folder).glob("*.dist-info")))
    return sys.prefix, sys.base_prefix, site.getusersitepackages(), *targets


def tolerate_absent_imports(source: str) -> None:
    """Only those at the script's top level: one in a `try` has a fallback of its own."""
    if "tensorflow" in source:
        _defer_tensorflow(source)
    names: list[str] = []
    with suppress(SyntaxError, ValueError):
        for statement in ast.parse(source).body:
            if isinstance(statement, ast.Import):
                names += [alias.name for alias in statement.names]
            elif isinstance(statement, ast.ImportFrom):
                names.append(statement.module or "")
    sys.meta_path.append(_Finder({name.partition(".")[0] for name in names} & _LARGE))  # last, so a real one wins
