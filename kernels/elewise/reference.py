import numpy as np

# In the order of the kernel's enums.
BINARY = [
    lambda x, y: x,
    np.add,
    np.subtract,
    np.multiply,
    np.divide,
    np.maximum,
    np.minimum,
]
UNARY = [
    np.positive,
    np.negative,
    np.abs,
    lambda x: np.maximum(x, 0),
    np.exp,
    np.log,
    np.sqrt,
]


def elewise(
    x: np.ndarray, y: np.ndarray | None = None, binary: int = 3, unary: int = 3
) -> np.ndarray:
    return UNARY[unary](BINARY[binary](x, y))
