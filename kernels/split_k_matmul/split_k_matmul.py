"""A product with a small result and a long k, in PyPTO.

Its one tile would keep one cube core busy. Split-K gives each block
of k to a core of its own, and vector cores add the results.
"""

import pypto

Factor = pypto.Tensor([...], pypto.DT_FP16)
Result = pypto.Tensor([...], pypto.DT_FP32)


@pypto.jit
def split_k_matmul(a: Factor, b: Factor, y: Result, split=True):
    pypto.set_cube_tile_shapes(
        [64, 64], [128, 384], [64, 64], enable_split_k=split
    )
    pypto.set_vec_tile_shapes(16, 64)
    product = pypto.matmul(a, b, pypto.DT_FP32)
    y[:] = product
