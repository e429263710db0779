import numpy as np

# In the order of CMPMODE.
MODES = [
    np.less,
    np.greater,
    np.equal,
    np.less_equal,
    np.greater_equal,
    np.not_equal,
]


def compare(x: np.ndarray, y: np.ndarray, mode: int = 1) -> np.ndarray:
    return MODES[mode](x, y).astype(np.uint8)
