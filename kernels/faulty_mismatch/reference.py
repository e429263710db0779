import numpy as np


def add_left_half(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return x + y[:, :64]
