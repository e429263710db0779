"""That each call reaches the right instruction with the right fields. tests/isa holds the arithmetic to the bit."""

import operator

import numpy as np
import pytest

from tests.frontends.tik.conftest import UB, last_line, normal, whole_numbers

A, B, D = (whole_numbers(2, 128, seed=seed) + np.float16(4) for seed in range(3))
UNARY = {
    "abs": abs,
    "exp": np.exp,
    "ln": np.log,
    "rec": np.reciprocal,
    "relu": abs,
    "sqrt": np.sqrt,
    "rsqrt": lambda a: a**-0.5,
}
WITH_SCALAR = {"adds": A + 3, "muls": A * 3, "maxs": A.clip(3), "mins": A.clip(None, 3), "axpy": A * 3 + D, "lrelu": A}
BINARY = {"add": A + B, "sub": A - B, "mul": A * B, "div": A / B, "max": np.maximum(A, B), "min": np.minimum(A, B)} | {
    "mla": A * B + D,
    "madd": A * D + B,
    "maddrelu": A * D + B,
    "addrelu": A + B,
    "subrelu": (A - B).clip(0),
}


@pytest.mark.parametrize("name", [*UNARY, *WITH_SCALAR, *BINARY])
def test_old_and_new_spellings(k, name):
    old, new, a, b = map(k.holding, (D, D, A, B))
    sources, count = ([a, b], 3) if name in BINARY else ([a, 3] if name in WITH_SCALAR else [a], 2)
    getattr(k.t, f"v{name}")(128, old, *sources, 2, *[1] * count, *[8] * count)
    getattr(k.t, f"vec_{name}")(128, new, *sources, 2, *[8] * count)
    want = UNARY[name](A) if name in UNARY else (WITH_SCALAR | BINARY)[name]
    for got in k.result(old, new):
        np.testing.assert_allclose(got, want, rtol=4e-3)


def test_bitwise(k):
    x, y = (whole_numbers(128, dtype="int16", seed=seed) * 99 for seed in range(2))
    a, b, *results = map(k.holding, [x, y] + [x] * 5)
    k.t.vand(128, results[0], a, b, 1, 1, 1, 1, 8, 8, 8)
    k.t.vec_or(128, results[1], a, b, 1, 8, 8, 8)
    k.t.vec_not(128, results[2], a, 1, 8, 8)
    k.t.vshl(128, results[3], a, 2, 1, 1, 1, 8, 8)
    k.t.vshr(128, results[4], a, 2, 1, 1, 1, 8, 8)
    assert np.array_equal(k.result(*results), [x & y, x | y, ~x, x << 2, x >> 2])


@pytest.mark.parametrize(
    ("mask", "options", "lanes"),
    [
        (lambda t: 3, {}, [0, 1, 2, 128, 129, 130]),
        (lambda t: t.Scalar(init_value=1), {}, [0, 128]),
        (lambda t: [2**63, 5], {}, [0, 2, 127, 128, 130, 255]),
        (lambda t: [t.Scalar("uint64", init_value=1), 2], {}, [1, 64, 129, 192]),
        (lambda t: 130, {"mask_mode": "counter"}, list(range(130))),
    ],
)
def test_masks(k, mask, options, lanes):
    marks = k.zeros(256)
    k.t.vector_dup(mask(k.t), marks, k.t.Scalar("float16", init_value=1), 2, 1, 8, **options)
    assert np.flatnonzero(k.result(marks)).tolist() == lanes


@pytest.mark.parametrize(("unit", "block", "repeat"), [(0, 2, 17), (1, 1, 2), (2, 32, 272), (3, 16, 32)])
def test_stride_units(k, unit, block, repeat):
    marks = k.zeros((32, 16))
    k.t.vector_dup(128, marks, 1, 2, block, repeat, unit)
    assert np.flatnonzero(k.result(marks)[:, 0]).tolist() == [*range(0, 16, 2), *range(17, 32, 2)]


def test_keywords_and_every_stride(k):
    x, y = whole_numbers(48, 16), whole_numbers(48, 16, seed=1)
    z = k.zeros((48, 16))
    k.t.vsub(
        mask=128, dst=z, src0=k.holding(x), src1=k.holding(y), repeat_times=2, dst_blk_stride=2, src0_blk_stride=3,
        src1_blk_stride=0, dst_rep_stride=1, src0_rep_stride=24, src1_rep_stride=5,
    )  # fmt: skip
    want = np.zeros_like(x)
    want[0:16:2], want[1:16:2] = x[0:24:3] - y[0], x[24:48:3] - y[5]
    assert np.array_equal(k.result(z), want)


def test_conversions(k):
    x = normal(128) * 50
    source, floors, halves, narrow = k.holding(x), k.zeros(128, "int32"), k.zeros(128), k.zeros(128, "int16")
    k.t.vconv(64, "floor", floors, source, 2, 1, 1, 8, 4)
    k.t.vec_conv(64, "", halves, floors, 2, 4, 8, deqscale=0.5)
    k.t.vcbd(64, narrow, floors, 2, 1, 1, 4, 8)
    assert np.array_equal(k.result(floors, halves, narrow), [np.floor(x), np.floor(x) / 2, np.floor(x)])


def test_reductions(k):
    x = whole_numbers(2, 128)
    x[0, 77], x[1, 5] = 9, 11
    source, work, (sums, peaks, blocks, pairs, total, best) = k.holding(x), k.zeros(64), map(k.zeros, [128] * 6)
    k.t.vcadd(128, sums, source, 2, 3, 1, 8)
    k.t.vcmax(128, peaks, source, 2, 1, 1, 8)
    k.t.vcgmin(128, blocks, source, 2, 1, 1, 8)
    k.t.vec_cpadd(128, pairs, source, 2, 1, 8)
    k.t.vec_reduce_add(128, total, source, work, 2, 8)
    k.t.vec_reduce_max(128, best, source, work, 2, 8, cal_index=True)
    sums, peaks, blocks, pairs, total, best = k.result(sums, peaks, blocks, pairs, total, best)
    assert np.array_equal(sums[[0, 3]], x.sum(1)) and total[0] == x.sum()
    assert (peaks[[0, 2]].tolist(), peaks.view("u2")[[1, 3]].tolist()) == ([9, 11], [77, 5])
    assert np.array_equal(blocks[:16], x.reshape(16, 16).min(1)) and np.array_equal(pairs, x.reshape(-1, 2).sum(1))
    assert (best[0], best.view("u2")[1]) == (11, 133)


@pytest.mark.parametrize("relation", ["lt", "le", "gt", "ge", "eq", "ne"])
def test_compare_and_select(k, relation):
    holds, a, b = getattr(operator, relation), k.holding(A), k.holding(B)
    bits, scalar_bits, saved = (k.zeros(32, "uint8") for _ in range(3))
    chosen = [k.zeros((2, 128)) for _ in range(4)]
    getattr(k.t, f"vec_cmpv_{relation}")(bits, a, b, 2, 8, 8)
    getattr(k.t, f"vcmpvs_{relation}")(scalar_bits, a, 4, 2, 1, 8)
    k.t.vec_sel(128, 2, chosen[0], bits, a, b, 2, 8, 8, 8)
    k.t.vec_sel(128, 1, chosen[1], scalar_bits, a, -1, 2, 8, 8)
    k.t.mov_cmpmask_to_tensor(saved, getattr(k.t, f"vcmp_{relation}")(128, a[1, 0], b[1, 0], 1, 1))
    k.t.vec_sel(128, 0, chosen[2], bits, a, b, 2, 8, 8, 8)
    k.t.vsel(128, 0, chosen[3], k.t.mov_tensor_to_cmpmask(saved), a, b, 2, 1, 1, 1, 8, 8, 8)
    same = holds(A, B)
    want = np.where(same, A, B), np.where(holds(A, 4), A, -1), np.where(same[0], A, B), np.where(same[1], A, B)
    assert np.array_equal(k.result(*chosen), want)


def test_packing_gather_and_scatter(k):
    order = np.random.default_rng(0).permutation(128)
    source, offsets, count = k.holding(A), k.holding(2 * order.astype(np.int32)), k.t.Scalar("uint32")
    odd, picked, gathered, scattered = map(k.zeros, [128, 256, 128, 128])
    pattern = k.holding(np.packbits(A > 4, bitorder="little").view(np.uint16))
    k.t.vreduce(128, odd, source, 2, 2, 1, 8, 0)
    k.t.vreduce(200, picked, source, pattern, 1, 1, 8, 1, 0, count, "counter")
    picked[255] = count
    k.t.vgather(128, gathered, source, offsets, 1, 8, 256)
    k.t.vscatter(128, scattered, source, offsets, 1, 8)
    odd, picked, gathered, scattered = k.result(odd, picked, gathered, scattered)
    large = A.ravel()[:200][A.ravel()[:200] > 4]
    assert np.array_equal(odd, A.ravel()[1::2]) and np.array_equal(picked[: int(picked[255])], large)
    assert np.array_equal(gathered, A[1, order]) and np.array_equal(scattered[order], A[0])


def test_transposes(k):
    x = normal(2, 16, 16)
    source, (one, many, listed, matrix) = k.holding(x), map(k.zeros, [(16, 16), x.shape, x.shape, (16, 32)])
    k.t.vtranspose(one, source)
    k.t.vec_trans(many, source, 2, 1, 1)
    k.t.vnchwconv(False, False, *([each[0, row, 0] for row in range(16)] for each in (listed, source)), 2, 16, 16)
    k.t.v4dtrans(True, matrix, source, 16, 32)
    one, many, listed, matrix = k.result(one, many, listed, matrix)
    assert np.array_equal(one, x[0].T) and np.array_equal(matrix, x.reshape(32, 16).T)
    assert np.array_equal(many, x.transpose(0, 2, 1)) and np.array_equal(listed, many)


def test_sorting_proposals(k):
    scores = np.random.default_rng(0).permutation(64).astype(np.float16)
    values, (proposals, groups, merged) = k.holding(scores), map(k.zeros, [(4, 16, 8)] * 3)
    taken, counts = k.t.ScalarArray("int64", 4), k.zeros(8, "int32")
    lists = [groups[index, 0, 0] for index in range(4)]
    k.t.vconcat(proposals, values, 4, 4)
    k.t.vrpsort16(groups, proposals, 4)
    k.t.vmrgsort4(merged, lists, [16, 16, 0, 0], True, "0011", 1, taken)
    counts[0], counts[1] = taken[0], taken[1]
    k.t.vmrgsort4(merged, lists, element_lengths=16, if_exhausted_suspension=False, valid_bit=15)
    k.t.vextract(values, merged, 4, 4)
    values, counts = k.result(values, counts)
    pair = scores[:32].reshape(2, 16)
    assert values.tolist() == list(range(63, -1, -1))
    assert counts[:2].tolist() == (pair >= pair.min(1).max()).sum(1).tolist()


def test_sorting_scored_indices(on):
    k, scores = on("910B1"), np.random.default_rng(0).permutation(64).astype(np.float32)
    groups, merged = k.zeros((2, 64), "float32"), k.zeros((64, 2), "float32")
    k.t.vsort32(groups, k.holding(scores), k.holding(np.arange(64, dtype=np.uint32)), 2)
    k.t.vmrgsort(merged, [groups[0, 0], groups[1, 0]], [32, 32], False, 1)
    assert np.array_equal(k.result(merged).view(np.uint32)[:, 1], np.argsort(-scores))


def test_suppression(k):
    boxes = np.zeros((16, 8), np.float16)
    boxes[:, 0], boxes[:, 2], boxes[:, 3] = np.arange(16), np.arange(16) + 2, 3
    source, areas, shared, sums = k.holding(boxes), k.zeros(16), k.zeros((16, 16)), k.zeros((16, 16))
    k.t.set_rpn_offset(0)
    k.t.vrpac(areas, source, 1)
    k.t.viou(shared, source, source, 1)
    k.t.vaadd(sums, areas, areas, 1)
    overlaps, flags = k.zeros(16, "uint16"), k.zeros(16, "uint16")
    k.t.vcmpvs_gt(overlaps, shared, 0, 2, 1, 8)
    k.t.rpn_cor_diag(flags, overlaps, k.t.set_rpn_cor_ir(1))
    areas, shared, sums, flags = k.result(areas, shared, sums, flags)
    assert (areas == 6).all() and (sums == 12).all() and shared[4, 2:7].tolist() == [0, 3, 6, 3, 0]
    assert flags.tolist() == [1, 0] * 8


def test_whole_tensor_calls_on_slices(k):
    x = normal(6, 48, dtype="float32")
    tile, sums, halves = k.zeros((4, 24), "float32"), k.zeros(8, "float32"), k.zeros((4, 16))
    y, mask = k.output("float32", (4, 21)), k.t.Tensor("bool", (4, 24), UB, "mask")
    k.t.h_data_move(tile[:, :21], k.input(x)[1:5, 3:24])
    k.t.h_cmpv(mask, tile, 0.0, "GT")
    k.t.h_sel(tile, tile, 0.25, mask)
    k.t.h_mul(tile[1:3, 8:16], 2.0, tile[1:3, 8:16])
    k.t.h_sqrt(tile, tile)
    k.t.h_reduce_sum(sums, tile[:, :21], axis=1)
    k.t.h_cast(halves, tile[:, :16], "")
    k.t.h_data_move(y, tile[:, :21])
    want = np.where(x[1:5, 3:24] > 0, x[1:5, 3:24], 0.25)
    want[1:3, 8:16] *= 2
    y, sums, halves = k.result(sums, halves)
    assert np.array_equal(y, np.sqrt(want)) and np.array_equal(halves, y[:, :16].astype(np.float16))
    np.testing.assert_allclose(sums[:4], y.sum(1), rtol=1e-6)


@pytest.mark.parametrize(
    ("make", "kind", "severity", "words"),
    [
        (lambda t, h, f: t.vec_abs(128, h, h, 256, 0, 0), "illegal-operand", "error", "repeat_times is 256"),
        (lambda t, h, f: t.vec_abs(128, h, h, 0, 8, 8), "illegal-operand", "error", "repeat_times is 0"),
        (lambda t, h, f: t.vec_abs(0, h, h, 1, 8, 8), "illegal-operand", "error", "mask is 0"),
        (lambda t, h, f: t.vec_abs(65, f, f, 1, 8, 8), "illegal-operand", "error", "mask is 65"),
        (lambda t, h, f: t.vec_abs(64, f, h, 1, 8, 8), "illegal-operand", "error", "one dtype"),
        (lambda t, h, f: t.vec_add(8, f, f, f, 1, 8, 300, 8), "illegal-operand", "error", "src0_rep_stride is 300"),
        (lambda t, h, f: t.vec_exp(64, f, f, 1, 8, 8), "illegal-operand", "warning", "takes only float16"),
        (lambda t, h, f: t.vec_conv(64, "odd", h, f, 1, 4, 8), "illegal-operand", "warning", "'odd'"),
        (lambda t, h, f: t.vec_abs(16, h[1], h[32], 1, 8, 8), "misaligned", "error", "dst"),
        (lambda t, h, f: t.vec_abs(128, h, h, 2, 8, 8), "out-of-bounds", "error", "past the end"),
        (lambda t, h, f: t.vec_ln_high_preci(128, h, h, f, 1, 8, 8), "out-of-bounds", "error", "work_tensor"),
    ],
)
def test_faults_are_findings_at_their_line(on, make, kind, severity, words):
    k = on("310")
    make(k.t, k.holding(A[0]), k.zeros(64, "float32"))
    assert k.faults() == [(kind, severity, make.__code__.co_firstlineno)] and words in k.findings[0].message


def test_a_fault_that_never_runs_is_no_finding(k):
    x, never = k.zeros(128), k.t.Scalar(init_value=0)
    k.t.vec_abs(128, x, x, never, 8, 8)
    with k.t.if_scope(never):
        k.t.vec_abs(128, x, x, 0, 8, 8)
    k.t.set_atomic_add(1)
    line = last_line()
    assert k.faults() == [("state-left-on", "warning", line)]
