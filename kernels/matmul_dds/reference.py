import numpy as np


def probabilities(
    q: np.ndarray,
    k: np.ndarray,
    local_mask: np.ndarray,
    global_mask: np.ndarray,
) -> list[np.ndarray]:
    batch, blocks = local_mask.shape[1] // 4, len(local_mask) // 4
    heads = len(q) // 8

    # All of these become [sample, head, block, row, column].
    split = (batch, blocks, 64, heads, 128)
    queries = from_nz(q).reshape(split).transpose(0, 3, 1, 2, 4)
    keys = from_nz(k).reshape(split).transpose(0, 3, 1, 2, 4)
    near = from_nz(local_mask).reshape(batch, 1, 64, blocks, 64)
    near = near.swapaxes(2, 3)
    far = from_nz(global_mask).reshape(1, blocks, 64, batch, -1)
    far = far.transpose(3, 0, 1, 2, 4)
    quarters = np.split(keys, 4, axis=3)
    shared = np.stack([quarters[3 - h % 4][:, h] for h in range(heads)], 1)
    shared = shared.reshape(batch, heads, 1, -1, 128)

    scores = np.concatenate(
        [queries @ keys.mT + near, queries @ shared.mT + far], axis=-1
    )
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    weights /= weights.sum(axis=-1, keepdims=True)
    return [to_nz(part) for part in np.split(weights, [64], axis=-1)]


def from_nz(fractals: np.ndarray) -> np.ndarray:
    strips = fractals.astype(np.float64).reshape(len(fractals), -1, 16)
    return np.hstack(list(strips))


def to_nz(blocks: np.ndarray) -> np.ndarray:
    split = blocks.reshape(*blocks.shape[:3], 4, 16, -1, 16)
    return np.moveaxis(split, -2, 3).astype(np.float16)
