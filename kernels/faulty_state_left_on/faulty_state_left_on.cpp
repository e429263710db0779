// The sum of each column, added up in global memory by atomic stores.
#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void column_sums(GM_ADDR x, GM_ADDR y) {
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ float*)x);
    yGm.SetGlobalBuffer((__gm__ float*)y);
    TPipe pipe;
    TBuf<TPosition::VECCALC> xBuf;
    pipe.InitBuffer(xBuf, 8 * 128 * sizeof(float));
    LocalTensor<float> xLocal = xBuf.Get<float>();
    DataCopy(xLocal, xGm, 8 * 128);
    PipeBarrier<PIPE_ALL>();
    DataCopy(yGm, xLocal, 128);
    PipeBarrier<PIPE_MTE3>();
    SetAtomicAdd<float>();
    for (int row = 1; row < 8; row++) {
        DataCopy(yGm, xLocal[row * 128], 128);
    }
    // The mode belongs to the core, and outlives the kernel.
    // Fix: add SetAtomicNone();
}
