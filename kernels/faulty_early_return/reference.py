import numpy as np


def reverse_rows(x: np.ndarray) -> np.ndarray:
    return x[::-1]
