"""A mixture of experts on two devices, in PyPTO.

Each token picks its two best experts and is sent to their devices.
Each expert is one matrix. The results come back and are weighted.
"""

import pypto
from pypto.experimental import moe_combine, moe_dispatch

DEVICES, GROUP, CHOICES = 2, "experts", 2
F16, F32 = pypto.DT_FP16, pypto.DT_FP32
Half = pypto.Tensor([...], F16)


@pypto.experimental.on_devices(DEVICES)
@pypto.jit
def moe(x: Half, gate: pypto.Tensor([...], F32), experts: Half, y: Half):
    local, size, _ = experts.shape
    pypto.set_vec_tile_shapes(16, 128)
    pypto.set_cube_tile_shapes([32, 32], [64, 64], [64, 64])
    best, chosen = pypto.topk(gate, CHOICES)
    weights = pypto.softmax(best, -1)

    rows, origins, counts = moe_dispatch(
        x, chosen, GROUP, DEVICES, DEVICES * local
    )
    answers = pypto.tensor(rows.shape, F16)
    start = 0
    for expert in pypto.loop(local):
        count = counts[expert]
        own = pypto.view(
            rows, rows.shape, [start, 0], valid_shape=[count, size]
        )
        answers[start:] = pypto.matmul(own, experts[expert], F16)
        start += count
    y[:] = moe_combine(answers, origins, weights, GROUP, DEVICES)
