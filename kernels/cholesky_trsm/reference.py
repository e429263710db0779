import numpy as np


def inverse_factors(x: np.ndarray) -> np.ndarray:
    side = min(len(x), 128)
    count = len(x) // side
    grid = x.astype(np.float64).reshape(count, side, count, side)
    blocks = grid[range(count), :, range(count), :]
    upper = np.linalg.cholesky(blocks, upper=True)
    return np.linalg.inv(upper).astype(np.float32)
