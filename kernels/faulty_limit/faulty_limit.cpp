// y = x, row by row, for ever. The run stops at max_steps, ready to inspect.
#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void copy(GM_ADDR x, GM_ADDR y) {
    GlobalTensor<half> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ half*)x);
    yGm.SetGlobalBuffer((__gm__ half*)y);
    TPipe pipe;
    TBuf<TPosition::VECCALC> rowBuf;
    pipe.InitBuffer(rowBuf, 16 * sizeof(half));
    LocalTensor<half> row = rowBuf.Get<half>();
    // After 255, a uint8_t is 0 again.
    // Fix: for (int index = 0; index < 256; index++) {
    for (uint8_t index = 0; index < 256; index++) {
        DataCopy(row, xGm[index * 16], 16);
        PipeBarrier<PIPE_ALL>();
        DataCopy(yGm[index * 16], row, 16);
        PipeBarrier<PIPE_ALL>();
    }
}
