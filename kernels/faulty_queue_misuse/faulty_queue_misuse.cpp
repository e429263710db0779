// y = |x|, through queues of two buffers. The third tile finds none free.
#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void absolute(GM_ADDR x, GM_ADDR y) {
    GlobalTensor<half> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ half*)x);
    yGm.SetGlobalBuffer((__gm__ half*)y);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inQueue;
    TQue<TPosition::VECOUT, 1> outQueue;
    pipe.InitBuffer(inQueue, 2, 1024 * sizeof(half));
    pipe.InitBuffer(outQueue, 2, 1024 * sizeof(half));
    for (int tile = 0; tile < 4; tile++) {
        LocalTensor<half> xLocal = inQueue.AllocTensor<half>();
        DataCopy(xLocal, xGm[tile * 1024], 1024);
        inQueue.EnQue(xLocal);
        xLocal = inQueue.DeQue<half>();
        LocalTensor<half> yLocal = outQueue.AllocTensor<half>();
        Abs(yLocal, xLocal, 1024);
        // DeQue hands a tensor on, and only FreeTensor gives it back.
        // Fix: add inQueue.FreeTensor(xLocal);
        outQueue.EnQue(yLocal);
        yLocal = outQueue.DeQue<half>();
        DataCopy(yGm[tile * 1024], yLocal, 1024);
        outQueue.FreeTensor(yLocal);
    }
}
