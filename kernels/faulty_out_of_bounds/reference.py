import numpy as np


def double_and_add(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return 2 * x + y
