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
    """Only a label, as the data stays in row order."""
    tensor.npu_format = format
    return tensor


def get_npu_format(tensor: Any) -> int:
    return getattr(tensor, "npu_format", _ND)


def _is_npu(argument: Any) -> bool:
    return isinstance(argument, str) and argument.partition(":")[0] == "npu"


def install() -> None:
    """Once the script has imported torch, if it ever does."""
    os.environ.setdefault("TILE_FWK_DEVICE_ID", "0")
    torch: Any = sys.modules.get("torch")
    if torch is None or hasattr(torch, "npu"):
        return

    class NpuIsCpu(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function: Callable[..., Any], _: Any, args: Any = (), kwargs: Any = None) -> Any:
            kwargs, moves = kwargs or {}, function is torch.Tensor.to
            device = kwargs.get("device", args[1] if moves and len(args) > 1 else None)
            if not (_is_npu(device) or isinstance(device, int)):
                return function(*("cpu" if _is_npu(each) else each for each in args), **kwargs)
            if "device" in kwargs:
                made = function(*args, **kwargs | {"device": "cpu"})
            else:
                made = function(args[0], "cpu", *args[2:], **kwargs)
            if isinstance(made, torch.Tensor):
                made = made.clone() if moves and made is args[0] and not hasattr(made, "is_npu") else made
                made.is_npu = True  # so that only the first move there makes a copy
            return made

    NpuIsCpu().__enter__()
    vars(torch)["npu"] = npu
    torch.Tensor.npu = lambda tensor, *_, **__: tensor.to("npu")
