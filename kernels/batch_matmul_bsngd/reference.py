import numpy as np

SHAPE = (
    2,
    64,
    192,
    4,
    3,
    64,
)  # as in the source: the tensors come flat, as its program allocated them


def scores(
    q: np.ndarray, k: np.ndarray, shape: tuple[int, ...] = SHAPE
) -> np.ndarray:
    b, s, t, n, g, d = shape
    wide = (
        q.reshape(b, s, n, g, d).astype(np.float64),
        k.reshape(b, t, n, d).astype(np.float64),
    )
    return (
        np.einsum("bsngd,btnd->bsngt", *wide, optimize=True)
        .astype(np.float32)
        .ravel()
    )
