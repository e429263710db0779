import numpy as np


def right_multiply(
    x: np.ndarray, w: np.ndarray, scale: np.ndarray
) -> np.ndarray:
    k1 = len(w)
    block = np.arange(k1) // (k1 if k1 % 8 else 8)
    on_diagonal = np.equal.outer(block, block)[..., None, None]
    wide = x.astype(np.float64), w.astype(np.float64) * on_diagonal
    # Capitals count fractals; small letters count within one.
    y = np.einsum("KMmk,NKkn->NMmn", *wide, optimize=True)
    return (y * scale).astype(np.float32)
