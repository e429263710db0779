import numpy as np

K = 32


def topk(x):
    order = np.argsort(-x, kind="stable")[:, :K]
    return [np.take_along_axis(x, order, -1), order.astype(np.int32)]
