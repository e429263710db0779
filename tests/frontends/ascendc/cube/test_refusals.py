"""A Matmul that cannot work says why, at the user's line."""

import pytest

import npuviz

SOURCE = """#include "lib/matmul_intf.h"
using namespace AscendC;
extern "C" __global__ {qualifier} void kernel(GM_ADDR x) {{
    using Type = MatmulType<TPosition::GM, CubeFormat::ND, half, false, LayoutMode::BSNGD>;
    TPipe pipe; Matmul<Type, Type, Type> mm; GlobalTensor<half> g; g.SetGlobalBuffer((half*)x);
    TCubeTiling t; t.M = t.N = t.Ka = t.Kb = t.singleCoreM = t.singleCoreN = t.singleCoreK = 16;
    t.baseM = t.baseN = t.baseK = 16; auto start = [&] {{ mm.Init(&t); mm.SetTensorA(g); mm.SetTensorB(g); }};
    {code}
}}"""
LINE = 8


def run(folder, code, qualifier="__cube__"):
    source = folder / "kernel.asc"
    source.write_text(SOURCE.format(code=code, qualifier=qualifier), encoding="utf-8")
    return npuviz.run(source, args=["float16[16,16]"])


@pytest.mark.parametrize(
    ("code", "kind", "advice"),
    [
        ("t.baseK = 0; start(); mm.IterateAll(g);", "illegal-operand", "IterateAll has no tiling"),
        ("mm.Init(&t); mm.SetTensorA(g); mm.Iterate();", "illegal-operand", "SetTensorB"),
        ("start(); mm.GetTensorC(g);", "illegal-operand", "Call Iterate first"),
        ("t.baseM = t.baseN = 256; start(); mm.IterateAll(g);", "buffer-overflow", "256 × 256"),
        ("start(); mm.IterateBatch(g, 2, 2, false);", "illegal-operand", "SetALayout"),
        ("REGIST_MATMUL_OBJ(&pipe, x, mm, &t);", "illegal-operand", "ASCENDC_CUBE_ONLY"),
    ],
)
def test_a_mistake_stops_the_run(tmp_path, code, kind, advice):
    (finding,) = (one for one in run(tmp_path, code).findings if one.severity != "advice")
    assert (finding.kind, finding.line) == (kind, LINE)
    assert advice in finding.message


def test_a_wait_that_the_call_was_not_told_of_never_ends(tmp_path):
    code = "REGIST_MATMUL_OBJ(&pipe, x, mm, &t); start(); mm.IterateAll<false>(g); mm.WaitIterateAll();"
    assert [(one.kind, one.line) for one in run(tmp_path, code, "__mix__(1, 1)").findings] == [("deadlock", LINE)]


def test_a_missing_call_is_named(tmp_path):
    with pytest.raises(npuviz.LoadError, match="SetSparseIndex") as refusal:
        run(tmp_path, "mm.SetSparseIndex(g);")
    assert refusal.value.line == LINE
