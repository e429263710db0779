import numpy as np


def reverse(x: np.ndarray) -> np.ndarray:
    return x[::-1]
