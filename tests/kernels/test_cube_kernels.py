"""The bundled Ascend C kernels that use the cube, on their own shapes and on others."""

import runpy
import shutil

import numpy as np
import pytest

import npuviz
from simulator.paths import data_folder
from tests.kernels.verdicts import assert_passes_and_could_fail

KERNELS = data_folder("kernels")


def reference(name, function):
    return runpy.run_path(str(KERNELS / name / "reference.py"))[function]


def run_source(name, **keywords):
    run = npuviz.run(KERNELS / name / f"{name}.asc", **keywords)
    assert [finding.message for finding in run.findings if finding.severity != "advice"] == []
    return run


def normal(*shape, dtype=np.float16, spread=1):
    return np.random.default_rng(shape).normal(0, spread, shape).astype(dtype)


@pytest.mark.parametrize(
    "name", ["mmad_by_hand", "batch_matmul_bsngd", "grouped_matmul", "flash_attention", "raw_intrinsics"]
)
def test_shipped_shape(name):
    run = npuviz.run(name)
    assert [finding.message for finding in run.findings if finding.severity != "advice"] == []
    assert_passes_and_could_fail(run)
    assert len(run.cores) >= 4
    assert "mmad" in run.table()["op"]


def test_mmad_by_hand_with_tails():
    a, b = normal(257, 300), normal(300, 141)
    run = run_source("mmad_by_hand", args=[a, b, "out float32[257,141]", 257, 300, 141], blocks=4)
    np.testing.assert_allclose(run.outputs["c"], a.astype(float) @ b, 1e-4, 1e-4)


def test_batch_matmul_with_odd_sizes_and_more_groups_than_cores():
    shape = (7, 19, 300, 9, 2, 24)
    run = run_source("batch_matmul_bsngd", defines={"SHAPE": ",".join(map(str, shape))})
    expected = reference("batch_matmul_bsngd", "scores")(*run.inputs.values(), shape)
    np.testing.assert_allclose(run.outputs["scores"], expected, 1e-4, 1e-4)


@pytest.mark.parametrize(
    ("split_item", "groups", "dtype", "transposed", "has_bias"),
    [(0, 5, np.int8, 1, True), (1, 4, np.float16, 1, False), (2, 3, np.int8, 0, False), (3, 128, np.float16, 0, True)],
)
def test_grouped_matmul(split_item, groups, dtype, transposed, has_bias):
    index = np.arange(groups)
    m = (index * 83 + 44) % 146
    k, n = 140 + index * 21 * (split_item % 2 == 0), 150 + index * 7 * (split_item == 0)
    tiling = {"groups": groups, "splitItem": split_item, "transposeWeight": transposed}
    tiling |= {
        "m": m.tolist(),
        "k": k.tolist(),
        "n": n.tolist(),
        "cube": {"baseM": 64, "baseN": 128, "baseK": 64, "isBias": 1},
    }
    rng, quantised = np.random.default_rng(0), dtype is np.int8

    def operand(shapes, dtype=np.float16, spread=1):
        arrays = [rng.normal(0, spread, shape).astype(dtype) for shape in shapes]
        return np.concatenate(arrays) if split_item & 1 else arrays

    stored = zip(n, k, strict=True) if transposed else zip(k, n, strict=True)
    operands = [operand(zip(m, k, strict=True)), operand(stored, dtype, 30 if quantised else 1)]
    operands += [
        operand(n, spread=spread) if given else None
        for given, spread in [(has_bias, 1), (quantised, 0.02), (quantised, 5)]
    ]
    y = [f"out float16[{rows},{columns}]" for rows, columns in zip(m, n, strict=True)]
    y = f"out float16[{m.sum()},{n[0]}]" if split_item & 2 else y
    run = run_source("grouped_matmul", args=[*operands, y, tiling], blocks=3)

    expected = reference("grouped_matmul", "grouped_matmul")(tiling, list(run.inputs.values()))
    for got, want in zip(run.outputs.values(), expected, strict=True):
        np.testing.assert_allclose(got, want, 1e-3, 1e-3)


@pytest.mark.parametrize(("heads", "queries", "keys", "dim"), [(3, 176, 301, 64), (1, 16, 1, 128)])
def test_flash_attention(heads, queries, keys, dim):
    q, k, v = normal(heads, queries, dim, spread=3), normal(heads, keys, dim), normal(heads * keys, dim)
    slots = [np.zeros((2, 2, 128, width), dtype) for width, dtype in ((64, "f4"), (64, "f2"), (dim, "f4"))]
    sizes = {"heads": heads, "queries": queries, "keys": keys, "dim": dim}
    run = run_source(
        "flash_attention", args=[q, k, v, f"out float16[{heads},{queries},{dim}]", *slots, sizes], blocks=2
    )
    expected = reference("flash_attention", "attention")(q, k, v.reshape(k.shape))["out"]
    np.testing.assert_allclose(run.outputs["out"], expected, 2e-3, 2e-3)


@pytest.mark.parametrize("flag", ["SCORES_READY", "WEIGHTS_READY", "PARTIAL_READY"])
def test_flash_attention_needs_each_flag(tmp_path, flag):
    source = shutil.copytree(KERNELS / "flash_attention", tmp_path / "copy") / "flash_attention.asc"
    lines = source.read_text(encoding="utf-8").splitlines()
    source.write_text("\n".join(line for line in lines if f"({flag})" not in line), encoding="utf-8")
    assert "core-race" in {finding.kind for finding in npuviz.run(source.parent).findings}
