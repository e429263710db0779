import numpy as np


def keep_total(x: np.ndarray, total: np.ndarray) -> np.ndarray:
    return np.concatenate([x[:1] + total, x[1:]])
