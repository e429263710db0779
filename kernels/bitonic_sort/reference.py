import numpy as np


def bitonic_sort(x):
    order = np.argsort(-x, kind="stable")
    return [np.take_along_axis(x, order, -1), order.astype(np.int32)]
