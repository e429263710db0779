"""Gives torch the device as soon as the user's code imports it, as the vendor's package does."""

import importlib
import os
import sys
from collections.abc import Callable, Sequence
from functools import partial, partialmethod
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from simulator.errors import LoadError
from simulator.frontends.torch_device import comparisons, npu, operators
from simulator.frontends.torch_device.library import HOW_TO_INSTALL, torch
from simulator.frontends.torch_device.tensors import DEVICE

_SET_UP = "_setup_privateuseone_for_python_backend"


class _Watcher(MetaPathFinder):
    def __init__(self) -> None:
        self.waiting: dict[str, list[Callable[[Any], object]]] = {}
        self._is_searching = False

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in self.waiting or self._is_searching:
            return None
        self._is_searching = True
        try:
            spec: Any = find_spec(name)
        finally:
            self._is_searching = False
        if spec and spec.origin:
            spec.loader.exec_module = partial(self._execute, spec.loader.exec_module)
        return spec

    def _execute(self, execute: Callable[[ModuleType], None], module: ModuleType) -> None:
        execute(module)
        for action in self.waiting.pop(module.__name__, ()):
            action(module)


_watcher = _Watcher()


def when_imported(name: str, action: Callable[[Any], object]) -> None:
    """Calls it with the module: now, if that has been imported."""
    if module := sys.modules.get(name):
        action(module)
        return
    _watcher.waiting.setdefault(name, []).append(action)
    if _watcher not in sys.meta_path:
        sys.meta_path.insert(0, _watcher)


def await_torch() -> None:
    os.environ["TORCH_DEVICE_BACKEND_AUTOLOAD"] = "0"  # the vendor's package may be installed too
    os.environ.setdefault("TILE_FWK_DEVICE_ID", "0")  # PyPTO's scripts read their device from it
    sys.modules["torch_npu.npu"] = npu
    when_imported("torch", lambda _: _add_device())


def require_device() -> None:
    """For a program that has asked for it by importing `torch_npu`. One that never imports torch needs none."""
    if "torch" in sys.modules and hasattr(torch(), "__version__") and not _can_have_device():
        raise LoadError(f"torch {torch().__version__} cannot have a simulated npu device: {HOW_TO_INSTALL}")


def _can_have_device() -> bool:
    return hasattr(getattr(getattr(torch(), "utils", None), "backend_registration", None), _SET_UP)


def _add_device() -> None:
    if hasattr(torch(), DEVICE) or not _can_have_device():
        return
    getattr(torch().utils.backend_registration, _SET_UP)(DEVICE, npu)
    importlib.import_module("torch.testing")
    operators.register()
    comparisons.watch()
    torch().Tensor.npu = _to_npu
    torch().Tensor.record_stream = lambda tensor, stream: None
    torch().Generator = _generator_class()
    storages = torch().UntypedStorage
    storages.clone = partialmethod(_clone_storage, storages.clone)


def _generator_class() -> type:
    plain = torch().Generator

    class AnyGenerator(type(plain)):  # type: ignore[misc]
        def __instancecheck__(cls, value: object) -> bool:
            return isinstance(value, plain)

        def __call__(cls, device: Any = "cpu") -> Any:
            return plain("cpu" if torch().device(device).type == DEVICE else device)

    return AnyGenerator("Generator", (plain,), {"__module__": "torch"})


def _clone_storage(storage: Any, clone: Callable[[Any], Any]) -> Any:
    """torch has no allocator for the device."""
    if storage.device.type != DEVICE:
        return clone(storage)
    return operators.bytes_in(storage, storage.nbytes()).clone().untyped_storage()


def _to_npu(tensor: Any, device: Any = None, non_blocking: bool = False, **options: Any) -> Any:
    return tensor.to(DEVICE, non_blocking=non_blocking, **options)
