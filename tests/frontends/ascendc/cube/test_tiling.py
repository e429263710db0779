"""What the host's tiling API gives must be legal, and what was asked for."""

from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

import npuviz

FIELDS = """usedCoreNum
    M N Ka Kb singleCoreM singleCoreN singleCoreK baseM baseN baseK depthA1 depthB1 stepM stepN isBias
    transLength iterateOrder shareMode shareL1Size shareL0CSize shareUbSize batchM batchN singleBatchM singleBatchN
    stepKa stepKb depthAL1CacheUB depthBL1CacheUB dbL0A dbL0B dbL0C""".split()  # noqa: SIM905
WORDS = 50
SIZES = {"DT_FLOAT16": 2, "DT_FLOAT": 4, "DT_INT8": 1}
SHAPES = [(1, 1, 1), (17, 7679, 33), (512, 1024, 512), (2048, 2048, 2048), (30720, 1000, 50000)]
SEARCHES = list(product(SHAPES, SIZES, (1, 7, 48)))
REQUESTS = {
    "even": "api.SetDim(8);",
    "fixed": "api.SetDim(2); api.SetFixSplit(64, 48, 32); api.SetTraverse(MatrixTraverse::FIRSTN);"
    "api.EnableBias(true);",
    "single": "api.SetDim(48); api.SetSingleShape(200, 512);",
    "ranges": "api.SetDim(8); api.SetSingleRange(-1, -1, -1, 512); api.SetSplitRange(32, 64, 16);",
    "split k": "api.SetDim(8); api.SetShape(16, 16, 4096); api.EnableMultiCoreSplitK(true);",
    "small split k": "api.SetDim(24); api.SetShape(16, 16, 1024); api.EnableMultiCoreSplitK(true);",
    "odd split k": "api.SetDim(24); api.SetShape(32, 16, 720); api.EnableMultiCoreSplitK(true);",
    "prime split k": "api.SetDim(24); api.SetShape(16, 16, 592); api.EnableMultiCoreSplitK(true);",
    "short rows": "api.SetDim(2); api.SetShape(512, 128, 128); api.SetFixSplit(128, 64);",
    "short rows, many cores": "api.SetDim(40); api.SetShape(640, 128, 300);",
    "little room": "api.SetBufferSpace(64 << 10, 16 << 10);",
    "long rows before all cores": "api.SetDim(24); api.SetShape(256, 512, 192);",
    "ragged": "api.SetDim(24); api.SetShape(2048, 2048, 2048);",
    "only the whole shape": "api.SetDim(24); api.SetShape(-1, -1, -1); api.SetOrgShape(2048, 2048, 2048);",
    "small": "api.SetShape(70, 83, 200);",
}
IMPOSSIBLE = {
    "too large": "api.SetFixSplit(256, 256);",
    "no shape": "api.SetShape(0, 0, 0);",
    "too wide for a bias": "api.SetFixSplit(16, 512); api.EnableBias(true);",
    "too deep for L0A": "api.SetFixSplit(256, 16, 256);",
    "a base block beyond the share": "api.SetShape(32, 512, 512); api.SetFixSplit(64);",
    "a batch beyond L1": "api.SetBatchNum(2);",
}
PROGRAM = """#include <cstdio>
#include "tiling/tiling_api.h"
using namespace matmul_tiling;
__global__ __cube__ void nothing() {}
template <class Request> void ask(FILE* file, int m, int n, int k, DataType dtype, Request request) {
    MultiCoreMatmulTiling api;
    api.SetAType(TPosition::GM, CubeFormat::ND, dtype); api.SetBType(TPosition::GM, CubeFormat::ND, dtype);
    api.SetCType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT); api.SetShape(m, n, k);
    request(api);
    optiling::TCubeTiling tiling;
    if (api.GetTiling(tiling) == -1) tiling.set_usedCoreNum(-1);
    char bytes[1000];
    tiling.SaveToBuffer(bytes, sizeof bytes);
    fwrite(bytes, tiling.GetDataSize(), 1, file);
}
int main() {
    FILE* file = fopen("tilings.bin", "wb");
    CALLS
    fclose(file);
    nothing<<<1, nullptr, nullptr>>>();
}"""


@pytest.fixture(scope="module")
def tilings(tmp_path_factory):
    asked = {search: (*search[0], search[1], f"api.SetDim({search[2]});") for search in SEARCHES}
    asked |= {name: (512, 1024, 512, "DT_FLOAT16", code) for name, code in (REQUESTS | IMPOSSIBLE).items()}
    call = "ask(file, {}, {}, {}, DataType::{}, +[](MultiCoreMatmulTiling& api) {{ {} }});"
    source = tmp_path_factory.mktemp("tiling") / "tiling.asc"
    source.write_text(
        PROGRAM.replace("CALLS", "\n".join(call.format(*one) for one in asked.values())), encoding="utf-8"
    )
    npuviz.run(source)
    rows = np.fromfile(source.with_name("tilings.bin"), np.int32).reshape(len(asked), WORDS).tolist()
    return {key: SimpleNamespace(**dict(zip(FIELDS, row, strict=False))) for key, row in zip(asked, rows, strict=True)}


def parts(whole, share):
    return -(-whole // share)


def test_every_tiling_is_legal(tilings):
    for search in SEARCHES:
        (shape, dtype, cores), t = search, tilings[search]
        size = SIZES[dtype]
        assert shape == (t.M, t.N, t.Ka) == (t.M, t.N, t.Kb) == (t.M, t.N, t.singleCoreK)
        assert 1 <= t.usedCoreNum <= cores
        assert parts(t.M, t.singleCoreM) * parts(t.N, t.singleCoreN) <= t.usedCoreNum
        assert t.baseM % 16 == t.baseN % 16 == t.baseK * size % 32 == 0
        assert max(t.baseM * t.dbL0A, t.baseN * t.dbL0B) * t.baseK * size <= 64 << 10
        assert t.baseM * t.baseN * 4 * t.dbL0C <= 128 << 10
        assert (t.baseM * t.depthA1 + t.baseN * t.depthB1) * t.baseK * size <= 512 << 10
        assert {t.depthA1 / (t.stepM * t.stepKa), t.depthB1 / (t.stepN * t.stepKb)} <= {1, 2}


# The vendor's answers: usedCoreNum, singleCoreM and N, and baseM, N and K.
@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("even", (8, 128, 512, 128, 256, 64)),
        ("long rows before all cores", (16, 32, 256, 32, 256, 64)),
        ("ragged", (24, 256, 683, 128, 256, 64)),
        ("only the whole shape", (24, 256, 768, 128, 256, 64)),
        ("small", (1, 70, 83, 80, 96, 128)),
        ("ranges", (8, 128, 512, 128, 256, 64)),
    ],
)
def test_the_shares_and_the_base_block(tilings, name, answer):
    t = tilings[name]
    assert (t.usedCoreNum, t.singleCoreM, t.singleCoreN, t.baseM, t.baseN, t.baseK) == answer


def test_what_is_asked_for_is_kept(tilings):
    fixed, single = tilings["fixed"], tilings["single"]
    assert (fixed.baseM, fixed.baseN, fixed.iterateOrder, fixed.isBias) == (64, 48, 1, 1)
    assert (single.singleCoreM, single.singleCoreN, single.usedCoreNum) == (200, 512, 48)
    assert (tilings["split k"].singleCoreK, tilings["split k"].usedCoreNum) == (512, 8)


def test_a_small_product_is_cut_along_k_with_no_tail(tilings):
    cuts = (tilings[f"{name} split k"] for name in ("small", "odd", "prime"))
    assert [(t.singleCoreK, t.usedCoreNum) for t in cuts] == [(512, 2), (240, 3), (592, 1)]


def test_short_rows_are_cut_before_the_columns_are(tilings):
    shares = (tilings[name] for name in ("short rows", "short rows, many cores"))
    assert [(t.usedCoreNum, t.singleCoreM, t.singleCoreN) for t in shares] == [(2, 512, 64), (40, 128, 16)]


def test_it_keeps_to_the_room_that_it_has(tilings):
    small = tilings["little room"]
    assert small.shareL0CSize == small.baseM * small.baseN * 4 <= 16 << 10
    assert (
        small.shareL1Size == (small.baseM * small.depthA1 + small.baseN * small.depthB1) * small.baseK * 2 <= 64 << 10
    )


@pytest.mark.parametrize("name", IMPOSSIBLE)
def test_an_impossible_request_fails(tilings, name):
    assert tilings[name].usedCoreNum == -1
