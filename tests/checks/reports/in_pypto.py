"""The smallest forms of faults that users have reported, in PyPTO."""

import pypto

Matrix = pypto.Tensor([pypto.STATIC, pypto.STATIC], pypto.DT_FP32)


@pypto.jit
def name_rebound(x: Matrix, y: Matrix):
    pypto.set_vec_tile_shapes(8, 8)
    # Fix: y[:] = x + 1
    y = x + 1  # noqa: F841 # name_rebound


@pypto.jit
def no_valid_shape(x: Matrix, y: Matrix):
    """Only five rows of x hold data."""
    pypto.set_vec_tile_shapes(8, 8)
    # Fix: rows = pypto.view(x, [8, 8], [0, 0], valid_shape=[5, 8])
    rows = pypto.view(x, [8, 8], [0, 0])
    y[:] = pypto.sum(rows, 0, keepdim=True)
