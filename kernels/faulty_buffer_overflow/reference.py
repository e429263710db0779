import numpy as np


def multiply(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return x * y
