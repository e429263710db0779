"""Public TIK kernels, unmodified. NPUVIZ_TIK_CORPUS names a folder with these checkouts:

S: github.com/Ascend/samples at fc2aea93e48be8f8cee51d0c6c1b13a08155f83a
I: github.com/Ascend/IndexSDK at fa59585884ce5b34e7465d75003955a2cba5ef88
C: github.com/dengguojie/vue-element-admin (a copy of CANN's operators) at 319247b72f22e8a245323bcd681142e1267d2970
"""

import os
from pathlib import Path

import numpy as np
import pytest

import npuviz

pytestmark = pytest.mark.skipif(
    not (os.environ.get("NPUVIZ_CONFORMANCE") and os.environ.get("NPUVIZ_TIK_CORPUS")),
    reason="set NPUVIZ_CONFORMANCE=1 and NPUVIZ_TIK_CORPUS",
)

SAMPLES = "S/cplusplus/level1_single_api/4_op_dev/1_custom_op/tbe/impl"
SEARCH = "I/feature_retrieval/src/ascendfaiss/ops/tbe/impl"
FLAGS = "uint16[8,16]"


def normal(*shape, dtype="float16"):
    return np.random.default_rng(shape).standard_normal(shape).astype(dtype)


def spec(array, format_name="ND"):
    shape = list(array.shape)
    return dict(shape=shape, ori_shape=shape, dtype=array.dtype.name, format=format_name, ori_format=format_name)  # noqa: C408


def outputs(path, chip, args, inputs, faults=(), **keywords):
    """`faults` are the kinds of error that the kernel really has, with any read past the end that goes unused."""
    run = npuviz.run(Path(os.environ["NPUVIZ_TIK_CORPUS"], path), chip=chip, args=args, inputs=inputs, **keywords)
    errors = [one for one in run.findings if one.severity == "error" or "on the extra bytes" in one.message]
    assert {finding.kind for finding in errors} == set(faults), [(each.line, each.message) for each in errors]
    return list(run.outputs.values())


def assert_close(got, want):
    np.testing.assert_allclose(got.ravel().astype("f8"), np.ravel(want), rtol=0.01, atol=0.01)


def test_softmax():
    x = normal(256, dtype="float32")
    [y] = outputs(f"{SAMPLES}/softmax_tik.py", None, [spec(x)] * 2, [x])
    np.testing.assert_allclose(y, np.exp(x) / np.exp(x).sum(), rtol=1e-5)


def test_matmul():
    a, b = normal(16, 64), normal(64, 1024)
    [y] = outputs(f"{SAMPLES}/matmul_tik.py", "310", [spec(a), spec(b), "float32[16,1024]"], [a, b])
    assert_close(y, a.astype("f4") @ b)


def test_conv2d():
    x, w, ones = normal(2, 2, 14, 14, 16), normal(2, 3, 3, 128, 16), (1, 1, 1, 1)
    args = [spec(x, "NC1HWC0"), spec(normal(128, 32, 3, 3), "NCHW"), "float16[2,8,14,14,16] NC1HWC0", ones, ones, ones]
    [y] = outputs(f"{SAMPLES}/conv2d_tik.py", "310", args, [x, w])
    padded = np.pad(x.astype("f4"), [(0, 0), (0, 0), (1, 1), (1, 1), (0, 0)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), axis=(2, 3))
    want = np.einsum("nchwkij,cijfk->nhwf", windows, w.astype("f4"), optimize=True)
    assert_close(y, want.reshape(2, 14, 14, 8, 16).transpose(0, 3, 1, 2, 4))


def test_permute():
    x = normal(2, 32, 8, 8)
    want = x.transpose(0, 2, 3, 1)
    [y] = outputs(f"{SAMPLES}/permute_tik.py", "310", [spec(x, "NCHW"), spec(want, "NCHW"), (0, 2, 3, 1)], [x])
    assert_close(y, want)


def test_upsample():
    x = normal(1, 2, 8, 8, 16)
    want = x.repeat(2, 2).repeat(2, 3) * np.float16(1.5)
    [y] = outputs(f"{SAMPLES}/upsample_tik.py", "310", [spec(x, "NC1HWC0"), spec(want, "NC1HWC0"), 1.5, 2, 2], [x])
    assert_close(y, want)


def test_scatter_nd_add_in_place():
    table, updates = normal(64, 32, dtype="float32"), normal(10, 32, dtype="float32")
    rows = np.arange(3, 63, 6, dtype=np.int32).reshape(10, 1)
    inputs = [table, rows, updates]
    args = [*map(spec, inputs), spec(table)]
    [y] = outputs(f"{SAMPLES}/scatter_nd_add.py", "910", args, inputs, alias={"out_gm": "var_gm"})
    table[rows[:, 0]] += updates
    assert_close(y, table)


def test_fp_to_fp16():
    x = normal(64, 128, dtype="float32")
    path = "I/ivfsp_utils/src/ops_IVFSP/tbe/impl/fp_to_fp16.py"
    assert_close(outputs(path, "310P", [spec(x), "float16[64,128]", FLAGS], [x])[0], x)


def test_linear_transform():
    inputs = x, w, bias = normal(32, 128), normal(8, 64, 16), normal(64, dtype="float32")
    [y] = outputs(f"{SEARCH}/linear_transform.py", "310P", [*map(spec, inputs), "float16[32,64]"], list(inputs))
    assert_close(y, x.astype("f4") @ w.transpose(0, 2, 1).reshape(128, 64) + bias)


def test_segment_max():
    x = normal(16, 1024)
    y = outputs(f"{SEARCH}/segment_max_ai.py", "310P", [spec(x), "float16[16,64]", FLAGS], [x])[0]
    pairs, segments = y.reshape(16, 32, 2), x.reshape(16, 32, 32)
    assert np.array_equal(pairs[..., 0], segments.max(2))
    assert np.array_equal(pairs.view(np.uint16)[..., 1], segments.argmax(2))


def test_l2_norm():
    inputs = [x := normal(512, 128), np.tile(np.eye(16, dtype=np.float32), (16, 1)), np.full(8, 512, np.uint32)]
    args = [*map(spec, inputs), "float32[512]", "float16[16,8,32,16]"]
    assert_close(outputs(f"{SEARCH}/l2_norm.py", "310P", args, inputs)[0], (x.astype("f4") ** 2).sum(1))


def test_add():
    x, y = normal(64, 256), normal(256, 64).reshape(64, 256)
    [z] = outputs("C/tools/custom_operator_sample/TIK/Tensorflow/tbe/impl/add.py", "310", [spec(x)] * 3, [x, y])
    assert_close(z, x + y)


def test_clip():
    x = normal(1, 2, 8, 8, 16)
    [y] = outputs("C/ops/contrib/tbe/impl/clip.py", "310", [spec(x, "NC1HWC0")] * 2 + [-0.5, 0.5], [x])
    assert_close(y, x.clip(-0.5, 0.5))


def test_sort():
    x = normal(2, 100)
    # It loads a whole buffer's worth, whatever the length of a row, and a row's last block reaches into the next.
    faults = ["out-of-bounds", "core-race"]
    [y] = outputs("C/ops/built-in/tbe/impl/sort_v2.py", "910", [spec(x)] * 2 + [-1, False], [x], faults)
    assert_close(y, np.sort(x))


@pytest.mark.parametrize("shape", [[-1], [40_000, 8]])
def test_assign_for_any_shape(shape):
    x, tiling = normal(40_000, 8, dtype="float32"), np.zeros(16, np.int64)
    tiling[:3] = 3, 15_000, 10_000  # cores, and the blocks of each and of the last
    args = [spec(x) | {"shape": shape}] * 3
    [y] = outputs("C/ops/built-in/tbe/impl/dynamic/assign.py", "910", args, {"value_gm": x, "tiling_gm": tiling})
    assert np.array_equal(y.ravel(), x.ravel())
