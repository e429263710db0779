from math import isqrt

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def conv2d(x: np.ndarray, w: np.ndarray) -> np.ndarray:
    c1 = x.shape[1]
    side = isqrt(len(w) // c1)
    edge, none = (side // 2, side // 2), (0, 0)
    padded = np.pad(x.astype(np.float64), [none, none, edge, edge, none])
    windows = sliding_window_view(padded, (side, side), axis=(2, 3))
    filters = w.astype(np.float64).reshape(c1, side, side, -1, 16, 16)
    # Capitals count groups of 16; small letters count within one.
    y = np.einsum("nChwcij,CijFfc->nFhwf", windows, filters, optimize=True)
    return y.astype(np.float16)
