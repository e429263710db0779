import numpy as np


def split_k_matmul(a, b):
    return (a.astype(np.float64) @ b.astype(np.float64)).astype(np.float32)
