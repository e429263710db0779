"""How far a float may lie from its expected value, where the run does not say."""

from simulator.dtypes import DType

DEFAULT_TOLERANCES = {DType.float16: 1e-3, DType.bfloat16: 8e-3, DType.float32: 1e-4}
