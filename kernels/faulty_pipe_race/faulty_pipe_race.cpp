// y = |x|, tile by tile. The flags order each tile, but not one after another.
#include "kernel_operator.h"

using namespace AscendC;

template <HardEvent event>
__aicore__ inline void Sync() {
    SetFlag<event>(EVENT_ID0);
    WaitFlag<event>(EVENT_ID0);
}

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
        // MTE2 does not wait for V, which may still be reading the last tile.
        // Fix: add Sync<HardEvent::V_MTE2>();
        DataCopy(xLocal, xGm[tile * 1024], 1024);
        Sync<HardEvent::MTE2_V>();
        Sync<HardEvent::MTE3_V>();
        Abs(yLocal, xLocal, 1024);
        Sync<HardEvent::V_MTE3>();
        DataCopy(yGm[tile * 1024], yLocal, 1024);
    }
}
