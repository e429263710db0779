"""Sorts one long row, highest first, in PyPTO.

Each tile is sorted in UB. A bitonic network then has pairs of tiles
trade elements, layer by layer, until the whole row is in order.
"""

import pypto

Values = pypto.Tensor([1, pypto.STATIC], pypto.DT_FP32)
Indices = pypto.Tensor([1, pypto.STATIC], pypto.DT_INT32)


@pypto.jit
def bitonic_sort(x: Values, y: Values, places: Indices):
    pypto.set_vec_tile_shapes(1, 128)
    ranked, order = pypto.experimental.sort(x, descending=True)
    y[:] = ranked
    places[:] = order
