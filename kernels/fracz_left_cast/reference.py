import numpy as np


def cast_and_multiply(g: np.ndarray, x: np.ndarray) -> np.ndarray:
    halves = x.astype(np.float16).astype(np.float64)
    y = np.empty(x.shape, np.float16)
    for top in range(0, len(g), 8):
        rows = slice(top, top + 8)
        block = g[rows, rows].astype(np.float64)
        # Capitals count fractals; small letters count within one.
        y[:, rows] = np.einsum(
            "KMmk,NKkn->NMmn", block, halves[:, rows], optimize=True
        )
    return y
