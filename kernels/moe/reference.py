import numpy as np


def moe(x, gate, experts):
    chosen = np.argsort(-gate, kind="stable")[..., :2]
    weights = np.exp(np.take_along_axis(gate, chosen, -1).astype(np.float64))
    weights /= weights.sum(-1, keepdims=True)
    matrices = experts.reshape(-1, *experts.shape[2:]).astype(np.float64)
    y = np.einsum("dtc,dth,dtcho->dto", weights, x, matrices[chosen])
    return y.astype(np.float16)
