"""Every DSL operator in MindSpore's wheel, unmodified, against NumPy."""

import os

import numpy as np
import pytest

import npuviz
from tests.conformance.mindspore_cases import DSL, F16, F32, Case, from_nz, normal, spec, to_nz
from tests.conformance.mindspore_wheel import operators_folder

pytestmark = pytest.mark.skipif(not os.environ.get("NPUVIZ_CONFORMANCE"), reason="set NPUVIZ_CONFORMANCE=1")


def image(shape, fmt, ori_shape=None):
    return spec(shape, F32, fmt, ori_shape) | {"ori_format": "NCHW"}


X, C, ONE = image((6, 20, 9, 7), "NCHW"), image((20,), "NCHW"), spec((1,), F32)
X5, C5 = image((6, 2, 9, 7, 16), "NC1HWC0", (6, 32, 9, 7)), image((1, 2, 1, 1, 16), "NC1HWC0", (32,))
COUNT = 6 * 9 * 7  # the elements of one channel


def data(*kinds):
    """x: an image; c: a value for each channel; +, -: one of that sign; 1, n: such a number; q: the top level."""

    def make(rng):
        channels = lambda: rng.uniform(0.5, 2, (1, 20, 1, 1)).astype(F32)  # noqa: E731
        makers = {
            "x": lambda: normal(X)(rng)[0],
            "c": lambda: channels() - 1,
            "+": channels,
            "-": lambda: -channels(),
            "1": lambda: np.array([1.3], F32),
            "n": lambda: np.array([-1.1], F32),
            "q": lambda: np.array([127], F32),
        }
        return [makers[kind]() for kind in kinds]

    return make


def case(name, args, inputs, reference, entry=None, tolerance=1e-5):
    return Case(f"{name}.py", entry or name, args, inputs, reference, tolerance)


def batchnorm_fold(x, total, squares, mean, variance):
    batch_mean = total / COUNT
    batch_variance = squares / COUNT - batch_mean**2
    updated = 0.1 * batch_mean + 0.9 * mean, 0.1 * batch_variance * COUNT / (COUNT - 1) + 0.9 * variance
    return [x, batch_mean, np.sqrt(batch_variance + 1e-5), mean, np.sqrt(variance + 1e-5), *updated]


def fold2_grad(dout, total, weighted, gamma, std, mean, running):
    return [
        (total * mean * gamma - weighted * running) / std**2,
        -total * gamma / std,
        -total * mean / std,
        dout * running / std,
    ]


def levels(x, alpha, top):
    return np.floor(np.clip(x / alpha, -1, 1) * top + np.float32(0.5)) / top


def learned_grad(dout, x, alpha, top):
    outside = np.abs(x / alpha) > 1
    return [dout * ~outside, dout * np.where(outside, np.sign(x), levels(x, alpha, top) - x / alpha)]


def nudged(low, high):
    scale = (high - low) / np.float32(255)
    zero = np.floor(np.clip(-low / scale, 0, 255) + np.float32(0.5))
    return -zero * scale, (255 - zero) * scale, scale


def quantised(x, low, high):
    low, high, scale = nudged(low, high)
    return [np.floor((np.clip(x, low, high) - low) / scale + np.float32(0.5)) * scale + low]


def ranges(axes):
    def reference(x, low, high):
        extremes = x.min(axes, keepdims=True), x.max(axes, keepdims=True)
        low, high = (0.75 * old.ravel() + 0.25 * new.ravel() for old, new in zip((low, high), extremes, strict=True))
        return [low.clip(max=0), high.clip(min=0)]

    return reference


def matmul_cube(trans_a, trans_b, file="matmul_cube_impl", entry="cus_matmul_cube", k=32, n=80):
    shapes = [(48, k)[:: -1 if trans_a else 1], (k, n)[:: -1 if trans_b else 1]]
    a, b = (spec((columns // 16, rows // 16, 16, 16), F16, "FRACTAL_NZ", (rows, columns)) for rows, columns in shapes)

    def reference(a, b):
        return [to_nz((from_nz(a).T if trans_a else from_nz(a)) @ (from_nz(b).T if trans_b else from_nz(b)))]

    args = [a, b, None, spec((n // 16, 3, 16, 16), F16, "FRACTAL_NZ", (48, n)), trans_a, trans_b]
    return case(file, args, normal(a, b), reference, entry, 1e-3)


LEARNED = "fake_learned_scale_quant"
CASES = DSL | {
    each.entry: each
    for each in (
        case("batchnorm_fold", [X, *[C] * 4, X, *[C] * 6], data(*"xc+c+"), batchnorm_fold),
        case(
            "batchnorm_fold2",
            [X, *[C] * 5, X],
            data(*"xcc+c+"),
            lambda x, beta, gamma, std, mean, running: [x * running / std + beta - gamma * mean / std],
        ),
        case("batchnorm_fold2_grad", [X, *[C] * 9, X], data(*"xccc+c+"), fold2_grad),
        case(
            "batchnorm_fold2_grad_reduce",
            [X5, X5, C5, C5],
            normal(X5, X5),
            lambda dout, x: [dout.sum((0, 2, 3), "f8"), (dout * x).sum((0, 2, 3), "f8")],
        ),
        case(
            "batchnorm_fold_grad",
            [C, C, X, C, C, X],
            data(*"ccxc+"),
            lambda dmean, dstd, x, mean, std: [((x - mean) * dstd / std + dmean) / COUNT],
        ),
        case("correction_mul", [X, C, C, X, 1], data(*"x++"), lambda x, std, running: [x * std / running]),
        case(
            "correction_mul_grad",
            [X, X, C, C, X, X, 1],
            data(*"xx++"),
            lambda dout, x, std, running: [dout * std / running, dout * x / running],
        ),
        case(
            "correction_mul_grad",
            [X, C, 0],
            data("x"),
            lambda x: [x.sum((1, 2, 3), "f8")],
            "correction_mul_grad_reduce",
        ),
        case(f"{LEARNED}_perchannel", [X, C, ONE, X, False, 1], data(*"x+q"), lambda x, a, q: [levels(x, a, q) * a]),
        case(f"{LEARNED}_perlayer", [X, ONE, ONE, X, False], data(*"x1q"), lambda x, a, q: [levels(x, a, q) * a]),
        *(
            case(
                f"{LEARNED}_{per}_grad",
                [X, X, alpha, ONE, X, X, False, *axis],
                data(*kinds),
                learned_grad,
                f"{LEARNED}_{per}_grad_d",
            )
            for per, alpha, axis, kinds in (("perchannel", C, [1], "xx+q"), ("perlayer", ONE, [], "xx1q"))
        ),
        *(
            case(f"{LEARNED}_{per}_grad_reduce", [X, *rest], data("x"), reference, f"{LEARNED}_{per}_grad_d_reduce")
            for per, rest, reference in (
                ("perchannel", [C, 1], lambda x: [x.sum((0, 2, 3), "f8")]),
                ("perlayer", [ONE], lambda x: [x.sum(dtype="f8")]),
            )
        ),
        case("fake_quant_perchannel", [X, C, C, X, False, False, 8, 1], data(*"x-+"), quantised),
        case(
            "fake_quant_perchannel_grad",
            [X, X, C, C, X, False, False, 8, 1],
            data(*"xx-+"),
            lambda dout, x, low, high: [dout * ((x > nudged(low, high)[0]) & (x < nudged(low, high)[1]))],
        ),
        case("minmax_update_perchannel", [X5, *[C5] * 4, True, 0.75, 1], normal(X5, C5, C5), ranges((0, 2, 3))),
        case("minmax_update_perlayer", [X, *[ONE] * 4, True, 0.75], data(*"xn1"), ranges(None)),
    )
}
CASES |= {f"matmul_cube-{a}-{b}": matmul_cube(a, b) for a in (False, True) for b in (False, True)}
CASES["dense_left"] = matmul_cube(False, False, "matmul_cube_dense_left_impl", "cus_matmul_cube_dense_left", k=48, n=48)


@pytest.mark.parametrize("name", CASES)
def test_operator_runs_unmodified(name):
    case = CASES[name]
    inputs = case.inputs(np.random.default_rng(0))
    run = npuviz.run(operators_folder() / case.file, entry=case.entry, args=case.args, inputs=inputs)
    assert [finding.message for finding in run.findings] == []
    assert case.error(inputs, list(run.outputs.values())) <= case.tolerance


def test_every_operator_is_here():
    in_dsl = {path.name for path in operators_folder().glob("*.py") if "auto_schedule" in path.read_text("utf-8")}
    assert in_dsl - {case.file for case in CASES.values()} == set()


@pytest.mark.parametrize(
    ("file", "entry", "args"),
    [
        ("batchnorm_fold2_grad_reduce.py", "batchnorm_fold2_grad_reduce", [X, X, C, C]),
        (
            "matmul_cube_impl.py",
            "cus_matmul_cube",
            [*[spec((2, 2, 16, 16), F32, "FRACTAL_NZ", (32, 32))] * 2, None, spec((32, 32), F32)],
        ),
    ],
)
def test_a_schedule_written_by_hand_is_refused(file, entry, args):
    with pytest.raises(npuviz.LoadError, match=r"does not support impl\.") as caught:
        npuviz.run(operators_folder() / file, entry=entry, args=args)
    assert caught.value.file.endswith(file)
