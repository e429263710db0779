"""What needs a kernel of its own."""

import numpy as np

import npuviz

# The kernel's name is also that of a function of the C library, which it calls.
THROUGH_L1 = """#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __cube__ void sqrt(GM_ADDR x, GM_ADDR y) {
    GlobalTensor<half> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ half*)x);
    yGm.SetGlobalBuffer((__gm__ half*)y);
    LocalTensor<half> staged(TPosition::C1, 0, 256);
    LocalTensor<float> bias(TPosition::C2, 0, 128);
    LocalTensor<half> scales(TPosition::C2PIPE2GM, 0, 64);
    DataCopy(staged, xGm, uint32_t(sqrt(65536.0)));
    PipeBarrier<PIPE_ALL>();
    DataCopy(yGm, staged, {2, 4, 8, 0});
    DataCopy(bias, staged, {2, 1, 2, 1});
    DataCopy(scales, staged[64], {1, 1, 0, 0});
}
"""


def test_copies_through_l1_count_in_each_buffers_units(tmp_path):
    (source := tmp_path / "sqrt.asc").write_text(THROUGH_L1)
    x = np.arange(256, dtype=np.float16)
    run = npuviz.run(source, args=[x, "out float16[128]"])
    assert [finding.message for finding in run.findings if finding.severity != "advice"] == []
    np.testing.assert_array_equal(run.outputs["y"], x[np.r_[:64, 192:256]])
    end = run.at(run.steps)
    np.testing.assert_array_equal(end.read("bias")[np.r_[:32, 48:80]], x[np.r_[:32, 64:96]])
    np.testing.assert_array_equal(end.read("scales"), x[64:128])
