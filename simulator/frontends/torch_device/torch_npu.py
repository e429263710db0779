"""Stands in for `torch_npu`. The vendor's built-in operators are not here, and so are refused by name."""

from enum import IntEnum
from typing import Any

from simulator.errors import LoadError
from simulator.frontends.torch_device import npu, tensors
from simulator.frontends.torch_device.memory import FRACTAL_NZ, ND

__all__ = ["Format", "get_npu_format", "npu", "npu_format_cast"]


class Format(IntEnum):
    NCHW = 0
    NHWC = 1
    ND = ND
    NC1HWC0 = 3
    FRACTAL_Z = 4
    FRACTAL_NZ = FRACTAL_NZ
    NCDHW = 30


def npu_format_cast(tensor: Any, acl_format: int) -> Any:
    if acl_format not in (Format.NCHW, Format.ND, Format.FRACTAL_NZ, Format.NCDHW):
        raise LoadError(f"npuviz does not support npu_format_cast to the format {acl_format}")
    values = tensors.fetch(tensor) if tensors.is_on_device(tensor) else tensor
    if acl_format == FRACTAL_NZ and npu.config.allow_internal_format and tensor.dim() >= 2:
        return tensors.to_fractals(values.detach())
    return tensors.to_device(values.detach())


def get_npu_format(tensor: Any) -> int:
    block = tensors.block_of(tensor) if tensors.is_on_device(tensor) else None
    return block.format if block else ND
