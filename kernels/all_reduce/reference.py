import numpy as np


def all_reduce(x):
    total = x.sum(0, dtype=np.float64).astype(np.float32)
    return np.broadcast_to(total, x.shape)
