"""Gives four devices the sum of their tensors, in PyPTO.

Each device owns a band of rows. It collects the sum of that band,
and then everyone fetches every band from its owner.
"""

import pypto
from pypto import distributed as shmem

DEVICES, GROUP = 4, "world"
ADD = pypto.AtomicType.ADD
Matrix = pypto.Tensor([...], pypto.DT_FP32)


@pypto.experimental.on_devices(DEVICES)
@pypto.jit
def all_reduce(x: Matrix, y: Matrix):
    rows, columns = x.shape
    height = pypto.ceildiv(rows, DEVICES)
    pypto.set_vec_tile_shapes(16, 256)
    me = shmem.my_symbolic_pe(GROUP)
    sums = shmem.create_shmem_tensor(
        GROUP, DEVICES, pypto.DT_FP32, [height, columns]
    )
    for turn in pypto.loop(DEVICES):
        owner = (me + turn) % DEVICES
        band = x[owner * height : (owner + 1) * height]
        sent = shmem.shmem_put(band, [0, 0], sums, owner, put_op=ADD)
        shmem.shmem_signal(
            sums, owner, 1, target_pe=-1, sig_op=ADD, pred=[sent]
        )
    for turn in pypto.loop(DEVICES):
        owner = (me + turn) % DEVICES
        ready = shmem.shmem_wait_until(sums, owner, DEVICES)
        valid = [(rows - owner * height).min(height), columns]
        total = shmem.shmem_get(sums, owner, valid_shape=valid, pred=[ready])
        y[owner * height :] = total
