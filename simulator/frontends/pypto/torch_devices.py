"""Stands in for `torch_npu`: a tensor that a script puts on "npu" stays on the CPU, where kernels take it from."""

import os
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

__all__ = ["get_npu_format", "npu", "npu_format_cast"]

_ND = 2  # the number of that format


def _done(*_: Any, **__: Any) -> None:
    """There is one device, which is ready and has finished."""


npu = SimpleNamespace(
    config=SimpleNamespace(),
    current_device=lambda: 0,
    device_count=lambda: 1,
    is_available=lambda: True,
    **dict.fromkeys(("set_device", "synchronize", "empty_cache", "manual_seed", "manual_seed_all"), _done),
)


def npu_format_cast(tensor: Any, format: int) -> Any:
    return tensor


def get_npu_format(tensor: Any) -> int:
    return _ND


def _on_cpu(argument: Any) -> Any:
    return "cpu" if isinstance(argument, str) and argument.partition(":")[0] == "npu" else argument


def install() -> None:
    """Once the script has imported torch, if it ever does."""
    os.environ.setdefault("TILE_FWK_DEVICE_ID", "0")
    torch = sys.modules.get("torch")
    if torch is None or hasattr(torch, "npu"):
        return

    class NpuIsCpu(torch.overrides.TorchFunctionMode):  # type: ignore[name-defined]
        def __torch_function__(
            self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
        ) -> Any:
            args, kwargs = [*map(_on_cpu, args)], {key: _on_cpu(value) for key, value in (kwargs or {}).items()}
            if isinstance(kwargs.get("device"), int):  # the number of an accelerator
                kwargs["device"] = "cpu"
            if function is torch.Tensor.to and len(args) == 2 and isinstance(args[1], int):
                args[1] = "cpu"
            return function(*args, **kwargs)

    NpuIsCpu().__enter__()
    vars(torch)["npu"] = npu
    torch.Tensor.npu = lambda tensor, *_, **__: tensor.clone()
