import numpy as np


def column_sums(x: np.ndarray) -> np.ndarray:
    return x.sum(0, np.float64).astype(np.float16)
