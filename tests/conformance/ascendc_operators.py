"""Calls of published Ascend C operators (github.com/Hayden727/cann-ops at eef0ff7), and what they must compute."""

from dataclasses import dataclass, field

import numpy as np
from ml_dtypes import bfloat16

F16, F32, BF16 = np.float16, np.float32, bfloat16
EPSILON = 1e-5


@dataclass(frozen=True)
class Call:
    """`outputs` are the expected arrays, in the operator's order. `attributes` are in its order too."""

    inputs: list
    outputs: list
    attributes: dict = field(default_factory=dict)
    tolerance: float = 1e-2
    alias: dict | None = None
    faults: tuple = ()  # the kinds of error that the operator really has


def normal(*shape, dtype=F32, seed=0):
    return np.random.default_rng([seed, *shape]).normal(size=shape).astype(dtype)


def wide(*arrays):
    return [array.astype(np.float64) for array in arrays]


def moments(x):
    return x.mean(-1, keepdims=True), (x.var(-1, keepdims=True) + EPSILON) ** -0.5


def root_mean_square(x):
    return ((x * x).mean(-1, keepdims=True) + EPSILON) ** -0.5


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def gelu(x):
    return x * sigmoid(2 * np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))


def add_rms_norm():
    inputs = [normal(50, 4096, dtype=F16), normal(50, 4096, dtype=F16, seed=1), normal(4096, dtype=F16)]
    x, gamma = wide(inputs[0] + inputs[1], inputs[2])
    rstd = root_mean_square(x)
    return Call(
        inputs,
        [(x * rstd * gamma).astype(F16), rstd.astype(F32), x.astype(F16)],
        {"epsilon": EPSILON},
        faults=("queue-misuse", "pipe-race"),
    )


def add_layer_norm():
    x1, x2, gamma, beta = normal(33, 200), normal(33, 200, seed=1), normal(200), normal(200, seed=1)
    mean, rstd = moments(x := x1 + x2)
    outputs = [(x - mean) * rstd * gamma + beta, mean, rstd, x]
    return Call([x1, x2, gamma, beta, None], outputs, {"epsilon": EPSILON, "additional_output": True})


def deep_norm():
    x, gx, beta, gamma = normal(20, 300), normal(20, 300, seed=1), normal(300), normal(300, seed=1)
    mean, rstd = moments(summed := 0.5 * x + gx)
    outputs = [mean, rstd, (summed - mean) * rstd * gamma + beta]
    return Call([x, gx, beta, gamma], outputs, {"alpha": 0.5, "epsilon": EPSILON})


def layer_norm_v4(columns=13):
    x, gamma, beta = normal(640, columns), normal(columns), normal(columns, seed=1)
    mean, rstd = moments(x)
    outputs = [(x - mean) * rstd * gamma + beta, mean, rstd]
    return Call([x, np.array([columns], np.int32), gamma, beta], outputs, {"epsilon": EPSILON})


def group_norm_silu():
    x, gamma, beta = normal(2, 8, 10, 10), normal(8), normal(8, seed=1)
    mean, rstd = moments(groups := x.reshape(2, 4, -1))
    y = ((groups - mean) * rstd).reshape(x.shape) * gamma[:, None, None] + beta[:, None, None]
    attributes = {"num_groups": 4, "eps": EPSILON, "activate_silu": True}
    return Call([x, gamma, beta], [y * sigmoid(y), mean[..., 0], rstd[..., 0]], attributes)


def swi_glu():
    x = normal(37, 200, dtype=BF16)
    a, b = np.split(x.astype(F32), 2, -1)
    return Call([x], [(a * sigmoid(a) * b).astype(BF16)], {"dim": -1}, 2e-2)


def ge_glu_v2():
    x = normal(37, 200)
    a, b = np.split(x, 2, -1)
    outputs = [(a * gelu(b)).astype(F32), gelu(b).astype(F32)]
    return Call([x], outputs, {"dim": -1, "approximate": 1, "activate_left": False})


def ascend_quant_v2():
    x, scale, offset = normal(60, 500), 20 * normal(500), normal(500, seed=1)
    y = np.clip(np.rint(x * scale + offset), -128, 127).astype(np.int8)
    return Call([x, scale, offset], [y], {"sqrt_mode": False, "round_mode": "round", "dst_type": 2, "axis": -1})


def mse_loss_v2():
    x, y = normal(77, 131), normal(77, 131, seed=1)
    return Call([x, y], [((x - y) ** 2).mean(keepdims=True)[0]], {"reduction": "mean"})


def gather_v3():
    x, indices = normal(50, 33, dtype=F16), np.arange(90, dtype=np.int32) * 7 % 50
    attributes = {"batchDims": 0, "negativeIndexSupport": False}
    return Call([x, indices, np.zeros(1, np.int64)], [x[indices]], attributes)


def feeds_repeat():
    feeds, times = normal(4, 37), np.array([2, 0, 3, 1], np.int32)
    return Call(
        [feeds, times],
        [np.pad(np.repeat(feeds, times, 0), [(0, 3), (0, 0)])],
        {"output_feeds_size": 9},
        faults=("queue-misuse", "out-of-bounds"),
    )


def scatter_elements_v2():
    target, updates = normal(9, 40), normal(9, 12)
    indices = np.argsort(normal(9, 40, seed=1), -1)[:, :12].astype(np.int32)
    np.put_along_axis(result := target.copy(), indices, updates, -1)
    return Call([target, indices, updates], [result], {"axis": -1, "reduction": "none"}, alias={"var_ref": "var"})


def circular_pad():
    x = normal(2, 3, 20, 30)
    pads = np.array([[0, 0], [0, 0], [2, 3], [4, 1]])
    return Call([x, pads.ravel()], [np.pad(x, pads, "wrap")])


def pad_v3_grad_replicate():
    x, pads = normal(2, 3, 20, 30), np.array([0, 0, 0, 0, 2, 3, 4, 1])
    y = np.add.reduceat(np.add.reduceat(x, np.r_[0, 3:17], 2), np.r_[0, 5:29], 3)
    return Call([x, pads], [y], {"mode": "edge", "paddings_contiguous": True})


def diag_flat():
    x = normal(100, dtype=F16)
    return Call([x], [np.diagflat(x)], {"diagonal": 0})


def adaptive_max_pool3d():
    x = normal(2, 40, 4, 4, 4)
    windows = x.reshape(2, 40, 2, 2, 2, 2, 2, 2).transpose(0, 1, 2, 4, 6, 3, 5, 7).reshape(2, 40, 2, 2, 2, 8)
    y = windows.max(-1)
    indices = (x.reshape(2, 40, 1, 1, 1, 64) == y[..., None]).argmax(-1).astype(np.int32)
    return Call([x], [y, indices], {"output_size": [2, 2, 2]})


# By the operator's folder under src/. At this commit rms_norm, rms_norm_grad, and layer_norm_v4 on long rows,
# pass their reductions arguments that the API reference contradicts, and get wrong results here.
CALLS = {
    "norm/add_rms_norm": add_rms_norm,
    "norm/add_layer_norm": add_layer_norm,
    "norm/deep_norm": deep_norm,
    "norm/layer_norm_v4": layer_norm_v4,
    "norm/group_norm_silu": group_norm_silu,
    "activation/swi_glu": swi_glu,
    "activation/ge_glu_v2": ge_glu_v2,
    "quant/ascend_quant_v2": ascend_quant_v2,
    "loss/mse_loss_v2": mse_loss_v2,
    "index/gather_v3": gather_v3,
    "index/feeds_repeat": feeds_repeat,
    "index/scatter_elements_v2": scatter_elements_v2,
    "conversion/circular_pad": circular_pad,
    "conversion/pad_v3_grad_replicate": pad_v3_grad_replicate,
    "conversion/diag_flat": diag_flat,
    "pooling/adaptive_max_pool3d": adaptive_max_pool3d,
}
