import numpy as np


def block_diagonal(x: np.ndarray) -> np.ndarray:
    count, side, _ = x.shape
    y = np.zeros((count, side, count, side), x.dtype)
    y[range(count), :, range(count), :] = x
    return y.reshape(count * side, count * side)
