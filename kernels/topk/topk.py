"""The k highest of each row, in PyPTO, a chunk at a time.

A sorted chunk is (value, index) pairs. Only its first k can be among
the row's best, so only those are merged.
"""

import pypto
from pypto.experimental import topk_extract, topk_merge, topk_sort

CHUNK = 512
Values = pypto.Tensor([pypto.DYNAMIC, pypto.STATIC], pypto.DT_FP32)
Indices = pypto.Tensor([pypto.DYNAMIC, pypto.STATIC], pypto.DT_INT32)


@pypto.jit
def topk(x: Values, best: Values, places: Indices):
    (rows, columns), k = x.shape, best.shape[1]
    chunks = columns // CHUNK
    if columns % CHUNK or k > CHUNK:
        raise ValueError(f"rows must be whole chunks of {CHUNK}")
    pypto.set_vec_tile_shapes(1, CHUNK)
    for row in pypto.loop(rows):
        finalists = pypto.tensor([1, chunks * 2 * k], pypto.DT_FP32)
        for chunk in pypto.loop(chunks):
            scores = pypto.view(x, [1, CHUNK], [row, chunk * CHUNK])
            pairs = topk_sort(scores, chunk)
            finalists[0:, chunk * 2 * k :] = pairs[:, : 2 * k]
        ranked = topk_merge(finalists, k)
        best[row:, 0:] = topk_extract(ranked, k, is_index=False)
        places[row:, 0:] = topk_extract(ranked, k, is_index=True)
