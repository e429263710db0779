import numpy as np


def rectify(x: np.ndarray) -> np.ndarray:
    return np.maximum(x, 0)
