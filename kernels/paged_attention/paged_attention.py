"""Attention over a paged cache, with an online softmax, in PyPTO.

A request's keys and values lie in pages all over the cache. Its row
of `pages` says which, and `lengths` says how many tokens it has.
"""

import pypto
from pypto.experimental import gather_in_l1, gather_in_ub

PAGE, STEP = 32, 64  # tokens in a page, and in one pass of the loop
F16, F32 = pypto.DT_FP16, pypto.DT_FP32
Half = pypto.Tensor([...], F16)
Numbers = pypto.Tensor([...], pypto.DT_INT32)


@pypto.jit
def paged_attention(
    q: Half,
    keys: Half,
    values: Half,
    pages: Numbers,
    lengths: Numbers,
    y: Half,
):
    requests, heads, size = q.shape
    pypto.set_vec_tile_shapes(heads, 128)
    pypto.set_cube_tile_shapes([16, 16], [64, 64], [64, 64])
    most = pages.shape[1] * PAGE
    numbers = pypto.arange(most)
    places = pypto.unsqueeze(numbers, 0)

    for request in pypto.loop(requests):
        length = lengths[request]
        table = pages[request : request + 1]
        peak = pypto.full([heads, 1], -1e30, F32)
        total = pypto.full([heads, 1], 0, F32)
        mix = pypto.full([heads, size], 0, F32)
        for first in pypto.loop(0, length, STEP):
            count = (length - first).min(STEP)
            tokens = pypto.view(
                places, [1, STEP], [0, first], valid_shape=[1, count]
            )
            k = gather_in_l1(keys, tokens, table, PAGE, size, True, True)
            v = gather_in_ub(values, tokens, table, PAGE, -2)
            dots = pypto.matmul(q[request], k, F32, b_trans=True)
            scores = dots * size**-0.5
            new_peak = pypto.maximum(peak, scores.amax(-1, True))
            weights = pypto.exp(scores - new_peak)
            fade = pypto.exp(peak - new_peak)
            total[:] = total * fade + weights.sum(-1, True)
            peak[:] = new_peak
            part = pypto.matmul(pypto.cast(weights, F16), v, F32)
            mix[:] = mix * fade + part
        answer = pypto.cast(mix / total, F16)
        y[request] = answer
