import numpy as np
import pytest

from simulator.errors import LoadError
from tests.frontends.tik.conftest import GM, UB, normal

RAMP = np.arange(48, dtype=np.int32).reshape(2, 3, 8)


def test_indices_and_views(k):
    x, one = k.holding(RAMP), k.t.Scalar("int32", init_value=1)
    rows = x[1, 1:, :]
    places = (
        x[9],
        x[1, 2, 3],
        x[0, 0, 20],
        x[one, one, one],
        rows,
        rows[0, 1, 2],
        rows[3],
        x.reshape([6, -1])[4, 1],
        x[5:][2],
    )
    assert k.values("int32", *places) == [9, 43, 20, 33, 32, 42, 35, 33, 7]
    assert (rows.shape, rows.size, rows.dtype, rows.scope) == ([1, 2, 8], 16, "int32", UB)


def test_a_kernel_that_adds_a_slices_offset_itself(k):
    rows = k.holding(RAMP)[1, :, :]
    assert k.values("int32", rows[rows.offset + 2]) == [26]


def test_a_slice_has_a_plain_length_where_the_unknowns_cancel(k):
    x, i = k.holding(RAMP), k.t.Scalar()
    assert x[i * 8 : (i + 1) * 8].shape == x[i // 2 + 1 : 9 + i // 2].shape == [8]
    assert not isinstance(x[i : 2 * i].size, int)


def test_reinterpret_keeps_the_bytes(k):
    data = normal(2, 8, dtype="float32")
    halves = k.holding(data).reinterpret_cast_to("uint16")
    assert halves.shape == [2, 16]
    assert k.values("uint16", halves[1, 3], halves[5]) == data.view(np.uint16)[[1, 0], [3, 5]].tolist()


def test_a_global_constant(k):
    table = k.t.Tensor("int32", (8,), GM, "table", init_value=list(range(8, 16)))
    assert k.values("int32", table[2]) == [10] and not k.findings


def test_alias(on):
    k = on("910", alias={"out0": "in0"})
    k.input(RAMP)
    y = k.output("int32", RAMP.shape)
    k.t.data_move(y, k.zeros(8, "int32"), 0, 1, 1, 0, 0)
    assert k.run()[0].ravel().tolist() == [0] * 8 + list(range(8, 48))


def forget_a_global(k):
    k.t.Tensor("int32", (8,), GM, "forgotten")[0] = 1
    k.run()


@pytest.mark.parametrize(
    ("misuse", "words"),
    [
        (lambda k: k.t.Tensor("fp16", (8,), UB, "x"), "no dtype 'fp16'"),
        (lambda k: k.t.Tensor("float16", 8, UB, "x"), "list or tuple"),
        (lambda k: k.t.Tensor("float16", (2.5,), UB, "x"), "whole number"),
        (lambda k: k.t.Tensor("float16", (-8,), UB, "x"), "negative"),
        (lambda k: k.t.Tensor("float16", (8,), "x", UB), "scope must be one of"),
        (lambda k: k.holding(RAMP)[0, 0], "one flat index or 3"),
        (lambda k: k.holding(RAMP)[::2], "step"),
        (lambda k: k.holding(RAMP).reshape((7, 7)), "number of elements"),
        (lambda k: k.t.Tensor("int8", (3,), UB, "x").reinterpret_cast_to("int32"), "whole number"),
        (lambda k: list(k.holding(RAMP)), "cannot loop"),
        (lambda k: k.t.data_move(RAMP, k.input(RAMP), 0, 1, 1, 0, 0), "data_move's dst must be a Tensor"),
        (lambda k: k.t.BuildCCE("x", [k.holding(RAMP)], []), "global Tensors"),
        (lambda k: k.t.BuildCCE("x", x := k.input(RAMP), x), "twice"),
        (forget_a_global, "forgotten must be among"),
    ],
)
def test_misuse_is_named(k, misuse, words):
    with pytest.raises(LoadError, match=words):
        misuse(k)
