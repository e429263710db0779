import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def maxpool(x):
    none, edge = (0, 0), (1, 1)
    padded = np.pad(x, [none, none, edge, edge, none], constant_values=-np.inf)
    windows = sliding_window_view(padded, (3, 3), axis=(2, 3))
    return windows[:, :, ::2, ::2].max((-2, -1))
