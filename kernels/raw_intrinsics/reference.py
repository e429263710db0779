import numpy as np


def dense_layer(a: np.ndarray, b: np.ndarray, bias: np.ndarray) -> np.ndarray:
    sums = a.astype(np.float64) @ b.astype(np.float64) + bias
    return np.where(sums > 0, sums, sums / 8).astype(np.float16)
