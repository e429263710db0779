"""PyPTO's constants."""

from enum import Enum, IntEnum
from typing import Any

from simulator.dtypes import DType
from simulator.errors import LoadError

_STORED = {"DT_FP16": DType.float16, "DT_FP32": DType.float32, "DT_BF16": DType.bfloat16}
_STORED |= {f"DT_{dtype.name.upper()}": dtype for dtype in DType if not dtype.is_float and dtype.size}
_NOT_SIMULATED = "DOUBLE INT4 FP8 HF4 HF8 FP8E4M3 FP8E5M2 FP8E8M0 FP4_E2M1 FP4_E2M1X2 FP4_E1M2 FP4_E1M2X2 BOTTOM"


def _enum(name: str, members: str, kind: Any = Enum) -> Any:
    return kind(name, members, start=0)


DataType = _enum("DataType", " ".join([*_STORED, "DT_BOOL", *(f"DT_{name}" for name in _NOT_SIMULATED.split())]))
RunMode = _enum("RunMode", "NPU SIM", IntEnum)
StatusType = _enum("StatusType", "DYN DYNAMIC STATIC")
TileOpFormat = _enum("TileOpFormat", "TILEOP_ND TILEOP_NZ")
CastMode = _enum("CastMode", "CAST_NONE CAST_RINT CAST_ROUND CAST_FLOOR CAST_CEIL CAST_TRUNC CAST_ODD")
SaturationMode = _enum("SaturationMode", "ON OFF")
PrecisionType = _enum("PrecisionType", "INTRINSIC HIGH_PRECISION")
ReLuType = _enum("ReLuType", "NO_RELU RELU")
TransMode = _enum("TransMode", "CAST_NONE CAST_RINT CAST_ROUND")
ReduceMode = _enum("ReduceMode", "ATOMIC_ADD")
AtomicType = _enum("AtomicType", "SET ADD")
OpType = _enum("OpType", "EQ NE LT LE GT GE")
TopKAlgo = _enum("TopKAlgo", "MERGE_SORT RADIX_SELECT")
CachePolicy = _enum("CachePolicy", "PREFETCH NONE_CACHEABLE")
CompStage = _enum("CompStage", "ALL_COMPLETE TENSOR_GRAPH TILE_GRAPH EXECUTE_GRAPH CODEGEN_INSTRUCTION CODEGEN_BINARY")

globals().update(DataType.__members__ | StatusType.__members__)
__all__ = [
    name for name, value in globals().items() if isinstance(value, Enum) or Enum in getattr(value, "__mro__", ())[1:]
]

_BY_STORED = {dtype: DataType[name] for name, dtype in _STORED.items()}


def stored_as(dtype: Any) -> DType:
    if not isinstance(dtype, DataType):
        raise LoadError(f"expected a dtype such as pypto.DT_FP32, not {dtype!r}")
    if dtype is DataType.DT_BOOL:
        return DType.uint8
    if dtype.name not in _STORED:
        raise LoadError(f"npuviz does not support {dtype.name}")
    return _STORED[dtype.name]


def data_type(stored: DType) -> Any:
    return _BY_STORED[stored]
