"""3 × 3 max pooling with stride 2 on NC1HWC0, in PyPTO.

Each tile of the output loads the window that covers it. Only tiles
at the border have padding, which never wins the maximum.
"""

import pypto

Image = pypto.Tensor([...], pypto.DT_FP16)


@pypto.jit
def maxpool(x: Image, y: Image):
    pypto.set_vec_tile_shapes(8, 8)  # rows and columns of the output
    pooled = pypto.experimental.maxpool(
        x, pools=[3, 3], strides=[2, 2], paddings=[1, 1, 1, 1]
    )
    y[:] = pooled
