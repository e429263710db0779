import numpy as np


def column_sums(x: np.ndarray) -> np.ndarray:
    return x.sum(axis=0)
