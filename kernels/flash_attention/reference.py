import numpy as np


def attention(
    q: np.ndarray, k: np.ndarray, v: np.ndarray, *_slots: np.ndarray
) -> dict[str, np.ndarray]:
    scores = (
        q.astype(np.float64)
        @ k.astype(np.float64).swapaxes(-1, -2)
        / np.sqrt(q.shape[-1])
    )
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return {
        "out": (
            weights / weights.sum(-1, keepdims=True) @ v.astype(np.float64)
        ).astype(np.float16)
    }
