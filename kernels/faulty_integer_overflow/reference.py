import numpy as np


def double_rows(x: np.ndarray) -> np.ndarray:
    return 2 * x
