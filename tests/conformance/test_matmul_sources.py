"""Two real Matmul programs, unmodified.

NPUVIZ_BATCH_MATMUL names the vendor's batch_matmul.asc. NPUVIZ_GROUPED_MATMUL names the diff between the MindSpore
wheels 2.3.0 and 2.3.0rc2, which removes the GroupedMatmul headers and so holds them whole.
"""

import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import npuviz

GROUPS = [(70, 96, 200), (300, 40, 129), (1, 256, 64), (128, 128, 128)]  # m, k, n

# All that is added: it skips the header of each list of tensors, and starts the operator.
ENTRY = """#include "kernel/grouped_matmul.h"
using namespace GROUPED_MATMUL;
inline GM_ADDR addresses(GM_ADDR list) { return list + *(uint64_t*)list; }
extern "C" __global__ __cube__ void grouped_matmul(GM_ADDR x, GM_ADDR weight, GM_ADDR bias, GM_ADDR y,
                                                   GroupedMatmulTilingData tiling) {
    using Halves = matmul::MatmulType<TPosition::GM, CubeFormat::ND, half>;
    using Types = MMImplType<Halves, Halves, Halves, Halves, NZ_CFG_MDL>;
    TPipe pipe;
    Types::MT mm;
    mm.SetSubBlockIdx(0);
    mm.Init(&tiling.mmTilingData, &pipe);
    GroupedMatmulCompute<Types> compute(mm);
    compute.Init(addresses(x), addresses(weight), addresses(bias), nullptr, nullptr, nullptr, nullptr, addresses(y),
                 nullptr, &tiling, &pipe);
    GroupedMatmulProcess<decltype(compute)> process(compute);
    process.Init(&tiling);
    process.Process();
}
"""


def source_named_by(variable):
    if not (os.environ.get("NPUVIZ_CONFORMANCE") and os.environ.get(variable)):
        pytest.skip(f"set NPUVIZ_CONFORMANCE=1 and {variable}")
    return Path(os.environ[variable])


def complaints(run):
    return [finding.message for finding in run.findings if finding.severity != "advice"]


def test_batch_matmul(tmp_path):
    source = shutil.copy(source_named_by("NPUVIZ_BATCH_MATMUL"), tmp_path / "batch_matmul.asc")
    rng = np.random.default_rng(0)
    a, b = (rng.normal(size=(2, rows, 3, 64)).astype(np.float16) for rows in (32, 256))
    for folder in ("input", "output"):
        (tmp_path / folder).mkdir()
    a.tofile(tmp_path / "input" / "x1_gm.bin")
    b.tofile(tmp_path / "input" / "x2_gm.bin")

    assert complaints(npuviz.run(source)) == []
    written = np.fromfile(tmp_path / "output" / "output.bin", np.float32).reshape(2, 32, 3, 256)
    np.testing.assert_allclose(written, np.einsum("bsgd,btgd->bsgt", a.astype(float), b.astype(float)), 1e-4, 1e-4)


def test_grouped_matmul(tmp_path):
    diff = source_named_by("NPUVIZ_GROUPED_MATMUL").read_text(encoding="utf-8")
    for name, removed in re.findall(r"include/grouped_matmul/(\S+)\n\n@@.*\n((?:-.*\n)+)", diff):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(re.sub(r"(?m)^-", "", removed), encoding="utf-8")
    (tmp_path / "entry.cpp").write_text(ENTRY, encoding="utf-8")
    rng = np.random.default_rng(0)
    x, weight, bias = (
        [rng.normal(size=shape).astype(np.float16) for shape in shapes]
        for shapes in zip(*[((m, k), (k, n), (n,)) for m, k, n in GROUPS], strict=True)
    )
    sizes = dict(zip(("mList", "kList", "nList"), map(list, zip(*GROUPS, strict=True)), strict=True))
    tiling = {
        "groupedMatmulBaseParams": {"groupNum": len(GROUPS), "coreNum": 3, **sizes},
        "mmTilingData": {"baseM": 128, "baseN": 128, "baseK": 64, "isBias": 1},
    }
    results = [f"out float16[{m},{n}]" for m, _, n in GROUPS]

    run = npuviz.run(tmp_path / "entry.cpp", args=[x, weight, bias, results, tiling], blocks=3)
    assert complaints(run) == []
    for group, got in zip(range(len(GROUPS)), run.outputs.values(), strict=True):
        np.testing.assert_allclose(got, x[group].astype(float) @ weight[group] + bias[group], 1e-3, 1e-3)
