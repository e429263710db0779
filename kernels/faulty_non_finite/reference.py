import numpy as np


def length(x: np.ndarray) -> np.ndarray:
    return np.hypot(x.astype(np.float32), 1).astype(np.float16)
