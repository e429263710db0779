import numpy as np


def transpose(x: np.ndarray) -> np.ndarray:
    return x.transpose(0, 2, 3, 1, 4)
