import numpy as np


def copy(x: np.ndarray) -> np.ndarray:
    return x
