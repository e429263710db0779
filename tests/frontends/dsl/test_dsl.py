"""The DSL's calls against NumPy."""

import numpy as np
import pytest

import npuviz
from simulator.chip import Buffer
from simulator.errors import LoadError
from simulator.layouts import Layout
from tests.frontends.tiler.rig import assert_close, dsl, faults, normal, record, shape_util, tvm, whole

X, Y, Z = (normal(5, 3, 24, seed=seed) for seed in range(3))
A, B = whole(-50, 50, 5, 3, 24), whole(1, 9, 5, 3, 24)
HALVES = A.astype("float16") / 2


def build(function, *arrays, chip=None):
    def program():
        inputs = [tvm.placeholder(each.shape, each.dtype.name, f"x{at}") for at, each in enumerate(arrays)]
        results = function(*inputs)
        outputs = list(results) if isinstance(results, list | tuple) else [results]
        dsl.build(dsl.auto_schedule(outputs), {"name": "op", "tensor_list": inputs + outputs})

    return record(program, chip, inputs=list(arrays))


CASES = {
    "vdiv": (dsl.vdiv, [X, Y], X / Y),
    "vdiv of integers": (dsl.vdiv, [A, B], np.trunc(A / B).astype("int32")),
    "vdiv of mixed types": (dsl.vdiv, [A, Y], A.astype("f") / Y),
    "vmod": (dsl.vmod, [A, B], A % B),
    "vand vor vnot": (lambda a, b: dsl.vor(dsl.vand(a, b), dsl.vnot(b)), [A, B], A & B | ~B),
    "scalars": (
        lambda x: dsl.vmins(dsl.vmaxs(dsl.vadds(dsl.vmuls(x, tvm.const(2.0) * 2), 1), -1), 2),
        [X],
        (4 * X + 1).clip(-1, 2),
    ),
    "vexp vlog": (lambda x: dsl.vlog(dsl.vadds(dsl.vexp(x), 1)), [X], np.log1p(np.exp(X))),
    "vrsqrt vrec": (lambda x: dsl.vrec(dsl.vrsqrt(dsl.vabs(x))), [X], np.sqrt(np.abs(X))),
    "vrelu vlrelu": (lambda x: [dsl.vrelu(x), dsl.vlrelu(x, 0.5)], [X], [X.clip(0), np.maximum(X, X / 2)]),
    "fused": (
        lambda *t: [dsl.vaxpy(*t[:2], 3), dsl.vmla(*t), dsl.vmadd(*t)],
        [X, Y, Z],
        [3 * X + Y, X * Y + Z, X * Z + Y],
    ),
    "vcmp": (lambda x, y: dsl.vcmp(x, y, "ge"), [X, Y], (X >= Y).astype("int8")),
    "vcmp in bits": (lambda x: dsl.vcmp(x, 0, "lt", "bit"), [X], np.packbits(X < 0, -1, "little")),
    "vsel": (lambda x, y: dsl.vsel(dsl.vcmp(x, y, "gt"), x, 7), [X, Y], np.where(X > Y, X, 7)),
    "vsel by bits": (lambda x, y: dsl.vsel(dsl.vcmp(x, y, "gt", "bit"), x, y), [X, Y], np.maximum(X, Y)),
    "vcmpsel's defaults": (lambda x, y: [dsl.vcmpsel(x), dsl.vcmpsel(x, y)], [X, Y], [X * (X < 2), np.minimum(X, Y)]),
    "rounding": (
        lambda x: [each(x) for each in (dsl.floor, dsl.ceil, dsl.round, dsl.trunc, dsl.round_half_up)],
        [HALVES],
        [
            each.astype("int32")
            for each in (A // 2, -(-A // 2), np.rint(A / 2), np.trunc(A / 2), np.trunc(A / 2 + np.sign(A) / 2))
        ],
    ),
    "cast_to": (
        lambda x: [dsl.cast_to(x, "int8"), dsl.cast_to(x, "float32")],
        [HALVES],
        [HALVES.astype("int8"), A.astype("f") / 2],
    ),
    "a Python float is float16 first": (
        lambda x: [dsl.vmul(x, dsl.broadcast(each, x.shape, "float32")) for each in (0.1, tvm.const(0.1, "float32"))],
        [X],
        [X * np.float32(np.float16(0.1)), X * np.float32(0.1)],
    ),
    "an output that is a broadcast or an input": (
        lambda x: [dsl.broadcast(x, [2, 5, 3, 24]), x, x],
        [X],
        [np.stack([X, X]), X, X],
    ),
    "reductions": (
        lambda x: [
            dsl.sum(x, [0, -1]),
            dsl.reduce_max(x, 1, True),
            dsl.reduce_min(x, [0, 1, 2]),
            dsl.reduce_prod(x, 0),
        ],
        [X],
        [X.sum((0, 2)), X.max(1, keepdims=True), X.min().reshape(1), X.prod(0)],
    ),
    "an element as a scalar": (lambda x, y: dsl.vmuls(x, y[1, 2, 3]), [X, Y], X * Y[1, 2, 3]),
    "tvm.compute": (
        lambda x, y: tvm.compute(
            [24, 5], lambda i, j: tvm.select(x[j, 1, i] > 0, 2 - x(j, 1, i) * y[0][0][i], tvm.exp(-y[j, 0, 0]))
        ),
        [X, Y],
        np.where(X[:, 1] > 0, 2 - X[:, 1] * Y[0, 0], np.exp(-Y[:, 0, :1])).T,
    ),
    "tuple_sum": (lambda x, y: dsl.tuple_sum([x, y], 1), [X, Y], [X.sum(1), Y.sum(1)]),
    "concat and transpose": (
        lambda x, y: dsl.transpose(dsl.concat([x, y], 1), [2, 0, 1]),
        [X, Y],
        np.hstack([X, Y]).transpose(2, 0, 1),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_call(name):
    function, arrays, expected = CASES[name]
    trace = build(function, *arrays)
    assert faults(trace) == []
    for got, want in zip(trace.outputs.values(), expected if isinstance(expected, list) else [expected], strict=True):
        assert_close(got, want, 2e-6)


@pytest.mark.parametrize("turned", [False, True])
def test_matmul(turned):
    a, b, bias = (whole(-3, 4, *shape, dtype="float16") for shape in ((48, 32), (32, 160), (160,)))
    given = np.ascontiguousarray(b.T if turned else b)
    trace = build(lambda a, b, bias: dsl.matmul(a, b, trans_b=turned, tensor_bias=bias), a, given, bias)
    np.testing.assert_array_equal(*trace.outputs.values(), a @ b + bias)

    fractals = [Layout("NZ", each.shape).to_stored(each).reshape(-1, len(each) // 16, 16, 16) for each in (a, given)]
    trace = build(lambda a, b: dsl.matmul(a, b, True, not turned, "FRACTAL_NZ", "FRACTAL_NZ"), *fractals)
    assert faults(trace) == []
    np.testing.assert_array_equal(Layout("NZ", (48, 160)).to_logical(*trace.outputs.values()), a @ b)


def test_a_large_chain_is_double_buffered_on_every_core_and_stays_in_ub():
    def normalised(x):
        squares = dsl.vmul(x, x)
        return dsl.vdiv(x, dsl.broadcast(dsl.vsqrt(dsl.sum(squares, 1, True)), x.shape))

    x = normal(3000, 300)
    trace = build(normalised, x, chip="310")
    assert faults(trace) == [] and len(trace.cores) == 2
    assert sum(tensor.buffer is Buffer.GM for tensor in trace.tensors) == 2
    assert {tensor.copy for tensor in trace.tensors if tensor.name == "squares"} == {0, 1}
    assert_close(*trace.outputs.values(), x / np.linalg.norm(x, axis=1, keepdims=True), 1e-5)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: dsl.vadd(x, dsl.sum(x, 0, True)), "call broadcast"),
        (lambda x: dsl.broadcast(x, [5, 6, 24]), "does not broadcast"),
        (lambda x: dsl.sum(x, 3), "out of range"),
        (lambda x: dsl.vadd(x, 1), "expected a tensor"),
        (lambda x: dsl.vcmp(x, x, "less"), "eq, ne"),
        (lambda x: dsl.cast_to(x, "float64"), "not supported"),
        (lambda x: dsl.vadd(x, tvm.placeholder(x.shape, "float32", "other")), "other, which is not in tensor_list"),
        (lambda x: tvm.compute([5], lambda i: x[4 - i, 0, 0]), "arithmetic on the indices"),
        (lambda x: tvm.compute([6], lambda i: x[i, 0, 0]), "index 5 is outside"),
        (lambda x: tvm.create_schedule(x.op), "written by hand"),
    ],
)
def test_mistakes_are_named(function, message):
    with pytest.raises(LoadError, match=message):
        build(function, X)


def test_shapes_are_simplified_without_changing_their_meaning():
    assert shape_util.shape_refine([2, 1, 3, 1], [-2, 1]) == ([2, 3], [1])
    assert shape_util.shape_refine([2, 1], [1]) == ([2, 1], [1])
    assert shape_util.refine_shape_axes([2, 3, 4, 5], [1, 2]) == ([2, 12, 5], [1])
    assert shape_util.refine_shapes_for_broadcast([2, 3, 4, 5], [4, 5]) == ([6, 20], [1, 20])
    assert shape_util.unify_broadcast_shapes([[3, 1], [4], [1]]) == ([3, 1], [1, 4], [1, 1], [3, 4])


@pytest.mark.parametrize(
    "header",
    [
        "import te.lang.cce as dsl\nfrom te import tvm\nfrom te.utils import shape_util\nbuild = dsl.cce_build_code",
        "from tbe import dsl, tvm\nfrom tbe.common.utils import shape_util\nbuild = dsl.build",
    ],
)
def test_both_names_run_an_operator_with_dynamic_shapes(tmp_path, header):
    (source := tmp_path / "add.py").write_text(
        f"""{header}
def add(x, y, z, kernel_name="add"):
    schedules, tensors = [], []
    for case in dsl.classify([x, y], "broadcast"):
        with dsl.compute():
            shapes = shape_util.variable_shape(case)
            a, b = (tvm.placeholder(shape, name=name, dtype="float32") for shape, name in zip(shapes, "ab"))
            total = dsl.vadd(a, dsl.broadcast(b, a.shape))
            tensors.append([a, b, total])
        with tvm.target.cce():
            schedules.append(dsl.auto_schedule(total))
    build(schedules, {{"name": kernel_name, "tensor_list": tensors}})
"""
    )
    run = npuviz.run(source, args=["float32[5,3,24]", "float32[24]", "out float32[5,3,24]"], inputs=[X, Y[0, 0]])
    assert (run.findings, run.summary()["language"]) == ([], "TBE DSL")
    np.testing.assert_array_equal(run.outputs["total"], X + Y[0, 0])
