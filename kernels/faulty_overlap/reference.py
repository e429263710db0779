import numpy as np


def widen(x: np.ndarray) -> np.ndarray:
    return x.astype(np.float32)
