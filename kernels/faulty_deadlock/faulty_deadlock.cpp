// y = |x|, tile by tile. Each load waits until V is done with the last tile.
#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void absolute(GM_ADDR x, GM_ADDR y) {
    GlobalTensor<half> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ half*)x);
    yGm.SetGlobalBuffer((__gm__ half*)y);
    TPipe pipe;
    TBuf<TPosition::VECCALC> xBuf, yBuf;
    pipe.InitBuffer(xBuf, 1024 * sizeof(half));
    pipe.InitBuffer(yBuf, 1024 * sizeof(half));
    LocalTensor<half> xLocal = xBuf.Get<half>();
    LocalTensor<half> yLocal = yBuf.Get<half>();
    for (int tile = 0; tile < 4; tile++) {
        // Before the first tile, nothing has set the flag.
        // Fix: if (tile > 0) WaitFlag<HardEvent::V_MTE2>(EVENT_ID0);
        WaitFlag<HardEvent::V_MTE2>(EVENT_ID0);
        DataCopy(xLocal, xGm[tile * 1024], 1024);
        PipeBarrier<PIPE_ALL>();
        Abs(yLocal, xLocal, 1024);
        if (tile < 3) SetFlag<HardEvent::V_MTE2>(EVENT_ID0);
        SetFlag<HardEvent::V_MTE3>(EVENT_ID0);
        WaitFlag<HardEvent::V_MTE3>(EVENT_ID0);
        DataCopy(yGm[tile * 1024], yLocal, 1024);
    }
}
