import numpy as np


def absolute(x: np.ndarray) -> np.ndarray:
    return np.abs(x)
