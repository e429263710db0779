import numpy as np


def right_multiply(
    x: np.ndarray, w: np.ndarray, scale: np.ndarray
) -> np.ndarray:
    y = np.empty(x.shape)
    for left in range(0, len(w), 8):
        columns = slice(left, left + 8)
        block = w[columns, columns].astype(np.float64)
        band = x[columns].astype(np.float64)
        # Capitals count fractals; small letters count within one.
        y[columns] = np.einsum("KMmk,NKkn->NMmn", band, block, optimize=True)
    return (y * scale).astype(np.float32)
