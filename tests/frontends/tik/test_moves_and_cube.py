import numpy as np
import pytest

from simulator.frontends.standins.platform import scope_ca, scope_cb, scope_cc
from tests.frontends.tik.conftest import L1, UB, normal, whole_numbers


def strips(matrix, width=16):
    """[columns / width][rows][width], padded to whole fractals."""
    padded = np.pad(matrix, [(0, -matrix.shape[0] % 16), (0, -matrix.shape[1] % width)])
    return np.ascontiguousarray(padded.reshape(len(padded), -1, width).transpose(1, 0, 2))


def test_data_move_and_tensor_mov_order_their_gaps_differently(k):
    x = normal(8, 16)
    source, first, second = k.input(x), k.zeros((8, 16)), k.zeros((8, 16))
    k.t.data_move(first, source, 0, 2, 2, 1, 3)
    k.t.tensor_mov(second, source, "", 2, 2, 3, 1)
    want = np.zeros_like(x)
    want[[0, 1, 5, 6]] = x[[0, 1, 3, 4]]
    assert np.array_equal(k.result(first, second), [want, want])


def test_data_move_pad(on):
    k, x = on("910B1"), normal(2, 7)
    local, y = k.zeros((2, 16)), k.output("float16", (2, 8))
    k.t.data_move_pad(local, k.input(x), 2, 10, 0, 4, right_padding=2, left_padding=1, padding_value=9)
    k.t.data_move_pad(y, local, 2, 16, 0, 0)
    assert np.array_equal(k.result(), np.pad(x[:, :5], [(0, 0), (1, 2)], constant_values=9))


def test_atomic_add_sums_over_blocks(k):
    x = whole_numbers(4, 8, dtype="float32")
    local, total = k.holding(x), k.output("float32", (8,), is_atomic_add=True)
    with k.t.for_range(0, 4, block_num=4) as block:
        k.t.set_atomic_add(1)
        k.t.data_move(total, local[block, 0], 0, 1, 1, 0, 0)
        k.t.set_atomic_add(0)
    assert np.array_equal(k.result(), x.sum(0))


def test_moves_through_l0c(k):
    x = normal(4, 16, 16, dtype="float32")
    source, held = k.holding(x), k.t.Tensor("float32", x.shape, scope_cc, "held")
    tiles, rows, spread = k.zeros((3, 16, 16)), k.zeros((4, 16), "float32"), k.zeros((2, 16, 16), "float32")
    k.t.data_move(held, source, 0, 1, 4, 0, 0)
    k.t.tensor_mov(tiles, held, "m", 2, 1, 16, 2, relu=True)
    k.t.tensor_mov(rows, held, "v", 1, 4, 0, 0)
    k.t.broadcast_ub_to_l0c(held, source, 1, 2, 0, 0)
    k.t.data_move(spread, held, 0, 1, 2, 0, 0)
    tiles, rows, spread = k.result(tiles, rows, spread)
    assert np.array_equal(tiles[[0, 2]], x[[0, 3]].astype(np.float16).clip(0)) and not tiles[1].any()
    assert np.array_equal(rows, x[:, 0]) and (spread == x[0, :2, None]).all()


def test_load2d_and_mmad(k):
    a, b = whole_numbers(16, 32), whole_numbers(32, 16, seed=1)
    left, right = k.t.Tensor("float16", (512,), scope_ca, "left"), k.t.Tensor("float16", (512,), scope_cb, "right")
    product, result = k.t.Tensor("float32", (256,), scope_cc, "product"), k.zeros((16, 16), "float32")
    k.t.load2dv2(left, k.holding(strips(a), L1), 0, 2, 0, 1, 0)
    k.t.load2dv1(right, k.holding(b, L1), 0, 2, 1, 0, if_transpose=True)
    with k.t.for_range(0, 2) as again:
        k.t.mmad(product, left, right, 16, 32, 16, again)
    k.t.data_move(result, product, 0, 1, 1, 0, 0)
    assert np.array_equal(k.result(result), 2 * a @ b)


def test_load3d_and_col2img(k):
    image = whole_numbers(4, 4, 16)
    columns, back = k.t.Tensor("float16", (4, 4, 16), UB, "columns"), k.zeros((4, 4, 16))
    window = 0, 1, -1, -1, 1, 1, 3, 3, 1, 1
    k.t.load3dv1(columns, k.holding(image, L1), [1] * 4, 4, 4, 0, *window, 1, 1, 1, pad_value=7)
    k.t.col2img(back, columns, [1] * 4, 4, 4, *window, 1)
    columns, back = k.result(columns, back)
    assert (columns[:, 0] == 7).all() and np.array_equal(columns[:, 1:], image[:, :3])
    assert np.array_equal(back[:, :3], image[:, :3]) and not back[:, 3].any()


@pytest.mark.parametrize("at_run_time", [False, True])
@pytest.mark.parametrize(
    ("dtype", "m", "depth", "n"), [("float16", 5, 16, 16), ("float16", 150, 300, 176), ("int8", 40, 600, 288)]
)
def test_matmul_and_fixpipe(k, dtype, m, depth, n, at_run_time):
    a, b = whole_numbers(m, depth, dtype=dtype), whole_numbers(n, depth, dtype=dtype, seed=1)
    wide, width = ("int32", 32) if dtype == "int8" else ("float32", 16)
    bias, operands = whole_numbers(n, dtype=wide), [k.holding(strips(each, width), L1) for each in (a, b)]
    product, y = (
        k.t.Tensor(wide, (n // 16, m + -m % 16, 16), scope_cc, "product"),
        k.output("float16", (n // 16, m, 16)),
    )
    sizes = [k.t.Scalar("int32", init_value=size) if at_run_time else size for size in (m, depth, n)]
    k.t.matmul(product, *operands, *sizes)
    k.t.matmul(product, *operands, *sizes, init_l1out=False)
    scale = 0.5 if dtype == "int8" else None
    options = {"bias": k.holding(bias, L1), "quantize_params": {"mode": "", "mode_param": scale}, "relu": True}
    k.t.fixpipe(y, product, n // 16, 2 * m, 0, 0, options)
    want = ((2 * a.astype("f4") @ b.T + bias) * (scale or 1)).clip(0).astype(np.float16)
    assert np.array_equal(k.result(), strips(want)[:, :m])


@pytest.mark.parametrize("chip", ["310", "910B1"])
def test_conv2d_with_uneven_padding_stride_and_dilation(on, chip):
    k = on(chip)
    image, weights = whole_numbers(2, 21, 19, 16), whole_numbers(2, 3, 2, 32, 16, seed=1)
    padded = np.pad(image.astype("f4"), [(0, 0), (2, 0), (1, 3), (0, 0)], constant_values=1)
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), axis=(1, 2))[:, ::2, :, :, :, ::2]
    want = np.einsum("chwkij,cijfk->hwf", windows, weights.astype("f4")).reshape(-1, 32)
    product, y = k.t.Tensor("float32", strips(want).shape, scope_cc, "product"), k.output("float32", (2, len(want), 16))
    operands = k.holding(image, L1), k.holding(weights, L1)
    k.t.conv2d(product, *operands, image.shape, weights.shape, [2, 1], [1, 3, 2, 0], [1, 2], pad_value=1)
    k.t.fixpipe(y, product, 2, 2 * len(want), 0, 0)
    assert np.array_equal(k.result(), strips(want)[:, : len(want)])
