"""The operations of PyPTO's C++ framework: each against NumPy, and each with what it refuses."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from simulator.errors import LoadError
from tests.frontends.tiler.rig import check, compute, faults, launch, normal, pypto, whole

extra = pypto.experimental
X = normal(12, 40)


def refusal(function, *arrays, tile=(4, 32)):
    """The error, which must be at a line of this file."""

    def kernel(a=None, b=None, c=None):
        pypto.set_vec_tile_shapes(*tile)
        pypto.set_cube_tile_shapes([32, 32], [32, 32], [32, 32])
        function(*(a, b, c)[: len(arrays)])

    with pytest.raises(LoadError) as caught:
        launch(kernel, *arrays)
    assert caught.value.file == __file__
    return caught.value.message


def reported(function, *arrays, tile=(4, 32)):
    def kernel(out, a=None, b=None, c=None):
        pypto.set_vec_tile_shapes(*tile)
        made = function(*(a, b, c)[: len(arrays)])
        pypto.set_vec_tile_shapes(1, 8)
        out[:] = pypto.ones(1, 8) if made is None else made[0:1, 0:8].cast(pypto.DT_FP32)

    return "\n".join(faults(launch(kernel, np.zeros((1, 8), "f"), *(each.copy() for each in arrays))))


def test_view():
    def views(x):
        edge = pypto.view(x, [8, 32], [8, 16])
        assert (edge.shape, edge.valid_shape) == ([8, 32], [4, 24])
        narrowed = pypto.view(x, [8, 32], [1, 2], valid_shape=[3, 5])
        return edge + 1, narrowed.fillpad(value=7), pypto.view(x, dtype=pypto.DT_INT16), x[-1, 3:9]

    padded = np.pad(X[1:4, 2:7], [(0, 5), (0, 27)], constant_values=7)
    check(views, [X], (X[8:, 16:] + 1, padded, X.view("int16"), X[-1, 3:9]))


def test_view_checks():
    assert "as many axes" in refusal(lambda x: x.view([4], [0]), X)
    assert "as many axes" in refusal(lambda x: x.view([4, 4], [0, 0], valid_shape=[4]), X)
    assert "exceeds" in refusal(lambda x: x.view([64, 4], [0, 0], valid_shape=[13, 4]), X)
    assert "known when" in refusal(lambda x: [x.view([i + 1, 4], [0, 0]) for i in pypto.loop(2)], X)
    assert "whole number of DT_INT64" in refusal(lambda x: x[:, :3].view(dtype=pypto.DT_INT64), X)
    assert "misaligned" in reported(lambda x: x.view(dtype=pypto.DT_INT32), X, tile=(4, 6))


def test_assemble():
    def assembled(x):
        listed = pypto.full([12, 50], -1, pypto.DT_FP32)
        pypto.assemble([(x, [0, 0]), (x[0:2, 0:30] * 2, [5, 20])], listed)
        listed[11, 49] = 3
        return listed, extra.assemble_blocks([(x, [0, 0]), (-x, [0, 40]), (x, [12, 0]), (x, [12, 40])])

    listed = np.pad(X, [(0, 0), (0, 10)], constant_values=-1)
    listed[5:7, 20:], listed[11, 49] = X[:2, :30] * 2, 3
    check(assembled, [X], (listed, np.block([[X, -X], [X, X]])))


def test_assemble_checks():
    assert "dtype, format" in refusal(lambda x, y: pypto.assemble(x, [0, 0], y), X, X.astype("float16"))
    assert "number of axes" in refusal(lambda x, y: pypto.assemble(x[0], [0, 0], y), X, X.copy())
    assert "each of the 2 axes" in refusal(lambda x, y: pypto.assemble(x, [0], y), X, X.copy())
    assert "[24, 0] does not" in refusal(lambda x: extra.assemble_blocks([(x, [0, 0]), (x, [24, 0])]), X)
    assert "out-of-bounds" in reported(lambda x, y: pypto.assemble(x, [1, 0], y), X, X)
    assert "misaligned" in reported(lambda x, y: pypto.assemble(x, [0, 0], y), X, X, tile=(4, 12))
    assert "too few axes" in reported(lambda x, y: pypto.assemble(x, [0, 0], y), X, X, tile=(32,))


def test_atomic_add():
    def summed(x, total):
        for row in pypto.loop(0, 12, 4):
            pypto.atomic_add(x[row : row + 4], [0, 0], total)
        return total

    x = whole(-9, 9, 12, 40, dtype="float32")
    check(summed, [x, np.ones((4, 40), "f")], 1 + x.reshape(3, 4, 40).sum(0))


def test_atomic_add_checks():
    def onto_junk(x):
        total = pypto.tensor([12, 40], pypto.DT_FP32)
        pypto.atomic_add(x, [0, 0], total)
        return total

    assert "uninitialized" in reported(onto_junk, X)
    assert "out-of-bounds" in reported(lambda x, y: pypto.atomic_add(x, [0, 8], y), X, X)


def test_a_clone_keeps_its_value():
    def cloned(x):
        before = x.clone()
        x[:] = x + 1
        return before, x

    check(cloned, [X.copy()], (X, X + 1))


def test_clone_checks():
    assert "misaligned" in reported(pypto.clone, X, tile=(4, 7))


def test_reshape_squeeze_and_unsqueeze():
    def reshaped(x):
        ragged = x.view([8, 64], [0, 0]).reshape([8 * 64], valid_shape=[8 * 40])
        units = x.reshape([1, 12, 1, 40])
        flat = x.reshape([480], inplace=True)
        return (
            x[:, 4:20].reshape([-1, 8]),
            ragged,
            flat,
            x.unsqueeze(-1),
            extra.squeeze(units),
            extra.squeeze(units, [1, -2]),
        )

    check(reshaped, [X], (X[:, 4:20].reshape(-1, 8), X[:8].ravel(), X.ravel(), X[..., None], X, X[None]))


def test_reshape_squeeze_and_unsqueeze_checks():
    assert "480 elements" in refusal(lambda x: x.reshape([7, -1]), X)
    assert "at most one -1" in refusal(lambda x: x.reshape([-1, -1]), X)
    assert "cannot hold -1" in refusal(lambda x: x.reshape([480], valid_shape=[-1]), X)
    assert "no valid_shape" in refusal(lambda x: x.reshape([480], valid_shape=[4], inplace=True), X)
    assert "in place" in refusal(lambda x: x[:, :8].reshape([96], inplace=True), X)
    assert "from -3 to 2" in refusal(lambda x: x.unsqueeze(3), X)
    assert "at most once" in refusal(lambda x: extra.squeeze(x, [0, 0]), X)
    assert "from -2 to 1" in refusal(lambda x: extra.squeeze(x, [2]), X)
    assert "up to 4 axes" in refusal(extra.squeeze, X.reshape(1, 1, 1, 12, 40))


def test_compact_and_reduce():
    small = normal(4, 8)
    check(
        lambda x, s: (extra.compact(x), extra.reduce([x, x, s])), [X, small], (X[:, :1], X + X + np.tile(small, (3, 5)))
    )


def test_compact_and_reduce_checks():
    assert "a matrix" in refusal(extra.compact, X[0])
    assert "ATOMIC_ADD" in refusal(lambda x: extra.reduce([x], "max"), X)


CACHE, TOKENS, PAGES = normal(64, 48, dtype="float16"), whole(0, 24, 1, 37), np.array([[5, 0, 3]], "int32")
GATHERED = CACHE[PAGES[0, TOKENS[0] // 8] * 8 + TOKENS[0] % 8]


def test_gather_in_ub():
    check(lambda *given: extra.gather_in_ub(*given, 8, -2), [CACHE, TOKENS, PAGES], GATHERED)


@pytest.mark.parametrize("is_b", [False, True])
@pytest.mark.parametrize("turned", [False, True])
def test_gather_in_l1_feeds_a_product(is_b, turned):
    rows = GATHERED[:, :40].astype("f").T if turned else GATHERED[:, :40].astype("f")
    other = normal(*((20, len(rows)) if is_b else (rows.shape[1], 20)), dtype="float16")

    def product(cache, tokens, pages, other):
        gathered = extra.gather_in_l1(cache, tokens, pages, 8, 40, is_b, turned)
        factors = (other, gathered) if is_b else (gathered, other)
        return pypto.matmul(*factors, pypto.DT_FP32, **{"b_trans" if is_b else "a_trans": turned})

    check(product, [CACHE, TOKENS, PAGES, other], other @ rows if is_b else rows @ other, 1e-4)


def test_gather_checks():
    assert "[1, k] indices" in refusal(lambda *given: extra.gather_in_ub(*given, 8, -2), CACHE, TOKENS[0], PAGES)
    assert "axis must be -2" in refusal(lambda *given: extra.gather_in_ub(*given, 8, -1), CACHE, TOKENS, PAGES)
    assert "48 columns" in refusal(lambda *given: extra.gather_in_l1(*given, 8, 49, True, False), CACHE, TOKENS, PAGES)
    assert "which has 64" in reported(lambda *given: extra.gather_in_ub(*given, 8, -2), CACHE, TOKENS, PAGES + 5)
    assert "which has 3" in reported(lambda *given: extra.gather_in_ub(*given, 4, -2), CACHE, TOKENS, PAGES)
    assert "from 0 to 11" in reported(lambda x, index: x.gather(0, index), X, TOKENS)


def test_products_with_batches_bias_and_scales():
    a, b, bias = whole(-5, 5, 2, 3, 20, 70, dtype="int8"), whole(-5, 5, 2, 1, 70, 50, dtype="int8"), whole(-9, 9, 1, 50)
    scales, exact = np.linspace(0.25, 1, 50, dtype="f")[None], a.astype("int32") @ b

    def products(a, b, bias, scales):
        finished = {"bias_tensor": bias, "scale": 0.5, "relu_type": pypto.ReLuType.RELU}
        scaled = (a.matmul(b, pypto.DT_FP16, extend_params=each) for each in (finished, {"scale_tensor": scales}))
        return a @ b, *scaled

    expected = exact, ((exact + bias).clip(0) / 2).astype("float16"), (exact.astype("f") * scales).astype("float16")
    check(products, [a, b, bias, scales.view("uint32").astype("uint64")], expected)


def split_product(a, b, **options):
    pypto.set_cube_tile_shapes([32, 32], [32, 64], [32, 32], enable_split_k=True)
    return pypto.matmul(a, b, options.pop("dtype", pypto.DT_FP32), **options)


def test_split_k():
    a, b = normal(40, 300, dtype="float16"), normal(300, 33, dtype="float16")
    check(split_product, [a, b], a.astype("f") @ b.astype("f"), 1e-4)


def test_product_checks():
    half = X.astype("float16")
    assert "k = 40" in refusal(lambda a: a @ a, X)
    assert "one float type" in refusal(lambda a, b: a @ b, X, half)
    assert "not bfloat16" in refusal(lambda a: a.matmul(a, pypto.DT_BF16, b_trans=True), half)
    assert "2, 3 or 4 axes" in refusal(lambda a: a @ a[0], X)
    assert "enable_split_k" in refusal(lambda a: split_product(a, a, b_trans=True, dtype=pypto.DT_FP16), half)


def convolved(x, w, strides, paddings, dilations, groups=1):
    axes = tuple(range(2, x.ndim))
    padded = np.pad(x.astype("f8"), [(0, 0), (0, 0), *np.reshape(paddings, (-1, 2))])
    spans = [(size - 1) * dilation + 1 for size, dilation in zip(w.shape[2:], dilations, strict=True)]
    windows = sliding_window_view(padded, spans, axes)[
        ..., *(slice(None, None, step) for step in (*strides, *dilations))
    ]
    summed = [1, *range(x.ndim, windows.ndim)], [1, *axes]
    parts = [
        np.tensordot(*pair, summed) for pair in zip(np.split(windows, groups, 1), np.split(w, groups), strict=True)
    ]
    return np.moveaxis(np.concatenate(parts, -1), -1, 1)


def conv(x, w, *geometry, columns=16, **options):
    pypto.set_conv_tile_shapes(pypto.TileL1Info(3, 1, 16, columns, 16, 16, 16, 1))
    return pypto.conv(x, w, x.dtype, *geometry, **options)


@pytest.mark.parametrize(
    ("image", "weights", "geometry", "groups", "dtype"),
    [
        ((2, 5, 40), (7, 5, 3), ([2], [1, 0], [1]), 1, "float32"),
        ((2, 20, 7, 21), (24, 20, 3, 2), ([1, 1], [1, 2, 0, 1], [1, 2]), 1, "float16"),
        ((1, 6, 9, 9), (4, 3, 3, 3), ([2, 3], [1, 1, 2, 2], [2, 1]), 2, "float32"),
        ((1, 3, 4, 5, 6), (5, 3, 2, 3, 3), ([2, 1, 1], [1, 1, 0, 0, 1, 1], [1, 1, 1]), 1, "float16"),
    ],
)
def test_convolution(image, weights, geometry, groups, dtype):
    x, w, bias = (whole(-3, 4, *shape, dtype=dtype) for shape in (image, weights, weights[:1]))
    expected = convolved(x, w, *geometry, groups) + bias.reshape(-1, *[1] * (x.ndim - 2))

    def function(x, w, bias):
        return conv(x, w, *geometry, groups=groups, extend_params={"bias_tensor": bias})

    check(function, [x, w, bias], expected.astype(dtype))


def test_convolution_checks():
    x, w, plain = normal(1, 4, 8, 8), normal(6, 4, 3, 3), ([1, 1], [0] * 4, [1, 1])
    assert "in 2 groups" in refusal(lambda x, w: conv(x, w, *plain, groups=2), x, w)
    assert "from 1 to 63" in refusal(lambda x, w: conv(x, w, [0, 1], *plain[1:]), x, w)
    assert "smaller than the filter" in refusal(lambda x, w: conv(x, w, [1, 1], [3] * 4, [1, 1]), x, w)
    assert "not supported" in refusal(lambda x, w: conv(x, w, *plain, transposed=True), x, w)
    assert "tileWout is 10" in reported(lambda x, w: conv(x, w, *plain, columns=10)[0, 0].pad([0, 2]), x, w)


@pytest.mark.parametrize(("pool", "strides", "pads"), [((3, 2), (2, 1), (1, 2, 0, 1)), ((1, 1), (1, 1), (0, 0, 0, 0))])
def test_maxpool(pool, strides, pads):
    x, (left, top, right, bottom) = normal(2, 2, 11, 9, 16, dtype="float16") - 3, pads
    padded = np.pad(x, [(0, 0), (0, 0), (top, bottom), (left, right), (0, 0)], constant_values=-np.inf)
    expected = sliding_window_view(padded, pool, (2, 3))[:, :, :: strides[0], :: strides[1]].max((-2, -1))
    check(lambda x: extra.maxpool(x, pool, strides, pads), [x], expected, tile=(3, 4))


def test_maxpool_checks():
    assert "NC1HWC0" in refusal(lambda x: extra.maxpool(x, [2, 2], [1, 1], [0] * 4), X)
    assert "must fit" in refusal(lambda x: extra.maxpool(x, [5, 2], [1, 1], [0] * 4), normal(1, 1, 4, 4, 16))


@pytest.mark.parametrize(("length", "tile"), [(20, 32), (256, 32), (333, 16), (1100, 128)])
@pytest.mark.parametrize("descending", [True, False])
def test_bitonic_sort(length, tile, descending):
    x, labels = np.random.default_rng(0).permutation(length)[None].astype("float32"), whole(0, 1 << 30, 1, length)
    order = np.argsort(-x if descending else x).astype("int32")

    def both(x, labels):
        return *extra.sort(x, descending), extra.sort_with_index(x, labels, descending)[1]

    check(both, [x, labels], (x[:, order[0]], order, labels[:, order[0]]), tile=(1, tile))


def test_sort_checks():
    assert "one row" in refusal(extra.sort, X)
    assert "shape of the values" in refusal(extra.sort_with_index, X[:1], TOKENS)
    assert "power of two" in reported(lambda x: extra.sort(x)[0], X[:1], tile=(1, 24))


def test_topk_by_sort_merge_and_extract():
    x = normal(1, 480)

    def best(x):
        runs = [extra.topk_sort(x[:, part * 96 : (part + 1) * 96], part) for part in range(5)]
        ranked = extra.topk_merge(pypto.concat(runs, 1), 96)
        by_groups = pypto.mrgsort(pypto.sort32(x), 32)
        return (
            runs[1],
            extra.topk_extract(ranked, 50, False),
            *(extra.topk_extract(each, 50, True) for each in (ranked, by_groups)),
        )

    order, second = np.argsort(-x)[:, :50].astype("int32"), np.argsort(-x[0, 96:192]).astype("int32") + 96
    pairs, *others = compute(best, [x], [np.zeros((1, 192), "f"), x[:, :50], order, order])
    np.testing.assert_array_equal(pairs[0, ::2], x[0, second])
    np.testing.assert_array_equal(pairs[0, 1::2].view("int32"), second)
    np.testing.assert_array_equal(others, [x[:, order[0]], order, order])


def test_topk_checks():
    assert "one row" in refusal(extra.topk_sort, X)
    assert "pairs" in refusal(lambda x: extra.topk_merge(x, 8), X[:, :39].copy())
    assert "20 pairs" in refusal(lambda x: extra.topk_extract(x, 21, True), X)
    assert "last axis" in refusal(lambda x: x.topk(2, 0), X)


def test_print_and_save_show_the_values_at_that_point(tmp_path):
    def kernel(x, y):
        pypto.set_vec_tile_shapes(8)
        for turn in pypto.loop(3):
            x[:] = x + 1
            pypto.pass_verify_print("turn ", turn, ": ", x * 2, cond=turn > 0)
            pypto.pass_verify_save(x, "turn_$turn", turn=turn)
        y[:] = x

    trace = launch(kernel, np.arange(3, dtype="int32"), np.zeros(3, "int32"), workdir=tmp_path)
    assert [each.text for each in trace.prints] == ["turn 1: [4 6 8]\n", "turn 2: [ 6  8 10]\n"]
    assert np.load(tmp_path / "output" / "turn_1.npy").tolist() == [2, 3, 4]


@pytest.mark.parametrize("name", ["", "../elsewhere", "/elsewhere"])
def test_a_saved_file_stays_in_its_folder(name):
    assert "stays inside" in refusal(lambda x: pypto.pass_verify_save(x, name), X)


def test_nop_and_block_call():
    def block(x, y):
        y[:] = x * x + 1

    def kernel(x, y, done):
        pypto.set_vec_tile_shapes(2, 8)
        extra.block_call(block, [x], [y])
        done[:] = extra.nop([y])

    y, done = np.zeros_like(X), np.ones((1, 1), "int32")
    trace = launch(kernel, X, y, done)
    assert (faults(trace), done.item()) == ([], 0)
    assert (
        len({trace.core_of[step] for step in range(trace.steps) if trace.sites[trace.site_of[step]].call != "nop"}) <= 2
    )
    np.testing.assert_array_equal(y, X * X + 1)


def test_nop_and_block_call_checks():
    assert "expected a pypto.Tensor" in refusal(lambda x: extra.nop([x, 3]), X)
    with pytest.raises(LoadError, match="a list of input tensors"):
        launch(lambda x: extra.block_call(print, [3]), X)
