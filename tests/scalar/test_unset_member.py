"""A bool member is set only when an optional input is given, and is read either way."""

import numpy as np

import npuviz

FAULTY = """\
#include "kernel_operator.h"
using namespace AscendC;
class Scale {
public:
    __aicore__ Scale() {}
    __aicore__ void Init(GM_ADDR x, GM_ADDR weight, GM_ADDR y)
    {
        xGm.SetGlobalBuffer((__gm__ float*)x); yGm.SetGlobalBuffer((__gm__ float*)y);
        if (weight != nullptr) { weightGm.SetGlobalBuffer((__gm__ float*)weight); hasWeight = true; }
    }
    __aicore__ void Process()
    {
        LocalTensor<float> row(TPosition::VECCALC, 0, 64);
        LocalTensor<float> factor(TPosition::VECCALC, 256, 64);
        DataCopy(row, xGm, 64);
        if (hasWeight) {  // guilty
            DataCopy(factor, weightGm, 64);
            PipeBarrier<PIPE_ALL>();
            Mul(row, row, factor, 64);
        }
        PipeBarrier<PIPE_ALL>();
        DataCopy(yGm, row, 64);
    }
private:
    GlobalTensor<float> xGm, weightGm, yGm;
    bool hasWeight;  // guilty
};
extern "C" __global__ __vector__ void k(GM_ADDR x, GM_ADDR weight, GM_ADDR y)
{
    Scale op;
    op.Init(x, weight, y);
    op.Process();
}
"""
FIXED = FAULTY.replace("bool hasWeight;", "bool hasWeight = false;")
GUILTY = {n for n, text in enumerate(FAULTY.splitlines(), 1) if "guilty" in text}
X = np.arange(64, dtype="float32")


def launch(folder, source):
    path = folder / "kernel.cpp"
    path.write_text(source)
    return npuviz.run(str(path), args=[X, None, "out float32[64]"], expected=[X])


def faults(run):
    return [f for f in run.findings if f.severity in ("error", "warning")]


def test_the_fault_is_named_at_its_line(tmp_path):
    found = faults(launch(tmp_path, FAULTY))
    assert any(f.kind != "mismatch" and f.line in GUILTY for f in found), found


def test_the_twin_is_clean(tmp_path):
    assert not faults(launch(tmp_path, FIXED))
