"""Softmax over any number of rows, in PyPTO.

The last block of rows is not full: only its valid part is touched.
"""

import pypto

BLOCK_ROWS = 64
Rows = pypto.Tensor([pypto.DYNAMIC, pypto.STATIC], pypto.DT_FP32)


@pypto.jit
def softmax_dynamic(x: Rows, y: Rows):
    rows, columns = x.shape
    pypto.set_vec_tile_shapes(8, 256)
    for block in pypto.loop(pypto.ceildiv(rows, BLOCK_ROWS)):
        top = block * BLOCK_ROWS
        scores = x[top : top + BLOCK_ROWS, :columns]
        row_max = pypto.amax(scores, -1, keepdim=True)
        shifted = scores - row_max
        powers = pypto.exp(shifted)
        row_sum = pypto.sum(powers, -1, keepdim=True)
        shares = powers / row_sum
        y[top:, 0:] = shares
