import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def conv3d(x, w, bias):
    padded = np.pad(x.astype(np.float64), [(0, 0)] * 2 + [(1, 1)] * 3)
    windows = sliding_window_view(padded, w.shape[2:], axis=(2, 3, 4))
    y = np.einsum("ncdhwijk,fcijk->nfdhw", windows, w, optimize=True)
    return np.maximum(y + bias[:, None, None, None], 0).astype(np.float16)
