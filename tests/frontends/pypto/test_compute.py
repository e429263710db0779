"""Each compute operation against NumPy, on shapes that no tile divides."""

import math

import numpy as np
import pytest
from ml_dtypes import bfloat16

from tests.frontends.tiler.rig import check, normal, pypto, whole

X, Y, ROW = normal(7, 45), normal(7, 45, seed=1), normal(1, 45, seed=2)
A, B = whole(-50, 50, 7, 45), whole(1, 12, 7, 45) * np.where(Y > 0, 1, -1).astype("int32")
SMALL, POSITIVE = np.tanh(X) * np.float32(0.99), np.abs(X) + np.float32(1.01)
UNARY = {
    **{name: (getattr(np, name), X) for name in ("abs", "sign", "exp", "exp2", "expm1", "cbrt", "sin", "cos", "sinh")},
    **{name: (getattr(np, name), X) for name in ("cosh", "tanh", "atan", "asinh", "ceil", "floor", "trunc", "round")},
    **{name: (getattr(np, name), SMALL) for name in ("tan", "asin", "acos", "atanh", "log1p")},
    **{name: (getattr(np, name), POSITIVE) for name in ("log", "log2", "log10", "sqrt", "acosh", "reciprocal")},
    **{
        name: (getattr(np, name), np.where(Y > 1, np.nan, np.where(Y < -1, -np.inf, X)))
        for name in ("isnan", "isfinite")
    },
    "signbit": (np.signbit, np.where(Y > 1, np.float32(-0.0), X)),
    "neg": (np.negative, X),
    "relu": (lambda x: np.maximum(x, 0), X),
    "rsqrt": (lambda x: x**-0.5, POSITIVE),
    "sigmoid": (lambda x: (1 + np.tanh(x / 2)) / 2, X * 30),
    "erf": (np.vectorize(math.erf, "f"), X),
    "erfc": (np.vectorize(math.erfc, "f"), X),
    "logical_not": (np.logical_not, X > 0),
    "bitwise_not": (np.invert, A),
}
BINARY = {
    **{name: (getattr(np, name), X, ROW) for name in ("add", "maximum", "minimum", "fmod", "remainder", "hypot")},
    **{name: (getattr(np, name), X, ROW) for name in ("atan2", "copysign", "greater")},
    **{name: (getattr(np, name), A, B) for name in ("gcd", "bitwise_and", "bitwise_or", "bitwise_xor")},
    **{name: (getattr(np, name), A, np.abs(B)) for name in ("bitwise_left_shift", "bitwise_right_shift")},
    **{
        name: (getattr(np.ndarray, f"__{name}__"), A // 9, B)
        for name in ("eq", "ne", "lt", "le", "gt", "ge", "sub", "mul")
    },
    "div": (np.divide, X, Y),
    "pow": (np.power, POSITIVE, Y),
    "floor_div": (np.floor_divide, A, B),
    "ceil_div": (lambda a, b: -(-a // b), A, B),
    "logical_and": (np.logical_and, X > 0, Y > 0),
}


@pytest.mark.parametrize("name", UNARY)
def test_unary(name):
    function, x = UNARY[name]
    check(getattr(pypto, name), [x], function(x), 2e-6)


@pytest.mark.parametrize("name", BINARY)
def test_binary(name):
    function, *operands = BINARY[name]
    check(getattr(pypto, name), operands, function(*operands), 2e-6)


def test_operators_take_a_number_on_either_side():
    def both(x, a):
        return 1 - x, 2 / x, np.float32(3) * -x, x**2, 2**x, a // 4, a % -3, x < 0.5

    check(both, [X, A], both(X, A), 1e-6)


def test_bfloat16_rounds_each_result():
    x, y = X.astype(bfloat16), Y.astype(bfloat16)
    check(lambda a, b: (a + b) * a, [x, y], (x + y) * x)


def test_choices():
    def choices(x, y):
        return pypto.where(x > y, x, 0.5), pypto.clip(x, -0.5, y), pypto.lrelu(x, 0.25), pypto.round(x, 1)

    check(
        choices, [X, Y], (np.where(X > Y, X, 0.5), np.minimum(X.clip(-0.5), Y), np.maximum(X, X / 4), X.round(1)), 1e-6
    )


@pytest.mark.parametrize(
    ("mode", "function"), [("NONE", np.trunc), ("RINT", np.rint), ("FLOOR", np.floor), ("CEIL", np.ceil)]
)
def test_cast_modes(mode, function):
    halves = A.astype("float32") / 2
    check(lambda x: x.cast(pypto.DT_INT32, pypto.CastMode[f"CAST_{mode}"]), [halves], function(halves).astype("int32"))


def test_a_cast_wraps_unless_it_saturates():
    def both(x):
        return x.cast(pypto.DT_INT8), x.cast(pypto.DT_INT8, satmode=pypto.SaturationMode.ON)

    check(both, [A * 9], ((A * 9).astype("int8"), (A * 9).clip(-128, 127).astype("int8")))


@pytest.mark.parametrize("axis", [0, 1, 2])
@pytest.mark.parametrize("name", ["sum", "amax", "amin", "prod", "argmax", "argmin", "cumsum", "cumprod", "var"])
def test_along_an_axis(name, axis):
    x = 1 + normal(5, 9, 70) / 8
    expected = getattr(np, name)(x.astype(np.float64), axis, **({"ddof": 1} if name == "var" else {}))
    check(lambda x: getattr(pypto, name)(x, axis), [x], expected.astype("int32" if "arg" in name else "float32"), 1e-5)


def test_large_integers_add_up_exactly():
    x = whole(1 << 24, 1 << 25, 3, 50)
    check(lambda x: x.sum(-1), [x], x.sum(-1, "int32"))


def test_softmax_and_rms_norm():
    powers, gamma = np.exp(X), ROW[0]
    expected = powers / powers.sum(0), X / np.sqrt((X * X).mean(-1, keepdims=True) + 1e-6) * gamma
    check(lambda x, g: (pypto.softmax(x, 0), pypto.rms_norm(x, g)), [X, gamma], expected, 1e-5)


def test_creation():
    def made(labels):
        return pypto.arange(3, 200, 7), pypto.arange(1.0, 2.0, 0.25), pypto.ones(3, 40), pypto.one_hot(labels, 12)

    labels = np.abs(B)
    expected = (
        np.arange(3, 200, 7, "int32"),
        np.arange(1, 2, 0.25, "f"),
        np.ones((3, 40), "f"),
        np.eye(12, dtype="int64")[labels],
    )
    check(made, [labels], expected)


def test_rearranging():
    x = normal(3, 5, 7, 9, dtype="float16")

    def moved(x, m):
        grown = pypto.expand_clone(m[:, 0:1], [7, 20])
        return x.permute([2, 3, 0, 1]), x.transpose(0, 2), m.pad([0, 3, 0, 2], value=1.5), m.triu(2), m.tril(), grown

    padded, grown = np.pad(X, [(0, 2), (0, 3)], constant_values=1.5), np.repeat(X[:, :1], 20, 1)
    check(moved, [x, X], (x.transpose(2, 3, 0, 1), x.swapaxes(0, 2), padded, np.triu(X, 2), np.tril(X), grown))


def test_interleaving_and_back():
    x, y = X[:, :44].copy(), Y[:, :44].copy()
    rows = np.stack([x, y], -1).reshape(7, 88)
    check(
        lambda a, b: (*a.interleave(b), *pypto.deinterleave(*a.interleave(b))),
        [x, y],
        (rows[:, :44], rows[:, 44:], x, y),
    )


@pytest.mark.parametrize(("shape", "axis"), [((7, 45), 0), ((7, 45), 1), ((2, 9000), 1), ((4, 6, 5), 1)])
def test_gather_and_scatter(shape, axis):
    x = normal(*shape)
    index = np.argsort(normal(*shape, seed=3), axis).take(range(3), axis)
    values, put, added = normal(*index.shape), x.copy(), x.copy()
    np.put_along_axis(put, index, values, axis)
    np.put_along_axis(added, index[:].take([0], axis), np.take_along_axis(x, index.take([0], axis), axis) + 6, axis)

    def moved(x, index, values, repeated):
        return x.gather(axis, index), x.scatter(axis, index, values), x.scatter(axis, repeated, 2.0, reduce="add")

    check(
        moved, [x, index, values, index.take([0, 0, 0], axis)], (np.take_along_axis(x, index, axis), put, added), 1e-6
    )


@pytest.mark.parametrize("axis", [0, 1])
def test_selecting_and_adding_by_index(axis):
    index = np.array([5, 0, 5, 2], "int32")
    source, added = X.take(index, axis), X.copy()
    np.add.at(added, (slice(None),) * axis + (index,), 2 * source)

    def moved(x, index, source):
        return x.index_select(axis, index), x.index_add(axis, index, source, alpha=2)

    check(moved, [X.copy(), index, source], (source, added), 1e-6)


def test_updates_in_place():
    cache, slots, rows = normal(3, 4, 1, 45), np.array([[9, 2]], "int64"), normal(1, 2, 1, 45)
    updated, put = cache.copy(), X.copy()
    updated.reshape(12, 45)[[9, 2]], put[[1, 6], [40, 3]] = rows[0, :, 0], [8, 9]

    def moved(cache, slots, rows, x, i, j, values):
        x.index_put_((i, j), values)
        return pypto.scatter_update(cache, -2, slots, rows), x

    places = [np.array(each, "int32") for each in ([1, 6], [40, 3])]
    check(moved, [cache, slots, rows, X.copy(), *places, np.array([8, 9], "f")], (updated, put))


@pytest.mark.parametrize("length", [1, 45, 700, 5000])
@pytest.mark.parametrize("largest", [True, False])
def test_topk_and_argsort(length, largest):
    x = np.random.default_rng(0).permutation(3 * length).reshape(3, length).astype("float32")
    order, k = np.argsort(-x if largest else x).astype("int32"), min(length, 9)
    expected = np.take_along_axis(x, order, -1)[:, :k], order[:, :k], order
    check(lambda x: (*x.topk(k, -1, largest), x.argsort(-1, largest)), [x], expected)


def test_equal_scores_keep_their_order_even_at_minus_infinity():
    x = np.where(X > 0.5, np.float32(1), -np.inf)
    check(lambda x: x.argsort(-1, True), [x], np.argsort(-x, kind="stable").astype("int32"))


def test_quantising():
    scale = np.linspace(20, 80, 7, dtype="f")
    stored = np.rint(X * scale[:, None]).clip(-128, 127).astype("int8")

    def both(x, scale, stored):
        return pypto.quantize(x, scale, pypto.DT_INT8, -1), pypto.dequantize(stored, scale, pypto.DT_FP32, -1)

    check(both, [X, scale, stored], (stored, stored * scale[:, None]))
