import numpy as np


def fake_quant_grad(gradients, x, low, high):
    top = np.float32(255)
    if not low.any() and not high.any():
        return [gradients, np.zeros(1), np.zeros(1)]
    scale = (high - low) / top
    zero = np.floor(np.clip(-low / scale, 0, top) + np.float32(0.5))
    below, above = x < -zero * scale, x > (top - zero) * scale
    sums = [
        gradients[outside].sum(dtype=np.float64).astype(x.dtype).reshape(1)
        for outside in (below, above)
    ]
    return [np.where(below | above, 0, gradients), *sums]
