import numpy as np


def left_multiply(g: np.ndarray, x: np.ndarray) -> np.ndarray:
    block = np.arange(len(g)) // 8
    on_diagonal = np.equal.outer(block, block)[..., None, None]
    wide = g.astype(np.float64) * on_diagonal, x.astype(np.float64)
    # Capitals count fractals; small letters count within one.
    y = np.einsum("KMmk,NKkn->NMmn", *wide, optimize=True)
    return y.astype(np.float16)
