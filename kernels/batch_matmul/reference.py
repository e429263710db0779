import numpy as np


def batch_matmul(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (a.astype(np.float64) @ b.mT).astype(np.float32)
