import numpy as np


def matmul(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    wide = a.astype(np.float64), b.astype(np.float64)
    # Capitals count fractals; small letters count within one.
    y = np.einsum("KMmk,NKkn->NMmn", *wide, optimize=True)
    return y.astype(np.float16)
