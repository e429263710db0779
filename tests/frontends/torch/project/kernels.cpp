#include "kernel_operator.h"

using namespace AscendC;

// y = x + OFFSET, for 64 floats.
__global__ __aicore__ void shift(GM_ADDR x, GM_ADDR y)
{
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ float*)x);
    yGm.SetGlobalBuffer((__gm__ float*)y);
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 256);
    LocalTensor<float> tile = buffer.Get<float>();
    DataCopy(tile, xGm, 64);  // reads x
    PipeBarrier<PIPE_ALL>();
    Adds(tile, tile, float(OFFSET), 64);
    PipeBarrier<PIPE_ALL>();
    DataCopy(yGm, tile, 64);  // writes y
}

__global__ __aicore__ void fall(int* nowhere) { *nowhere = 1; }  // falls

extern "C" void call_shift(void* stream, void* x, void* y) { shift<<<1, nullptr, stream>>>((GM_ADDR)x, (GM_ADDR)y); }
extern "C" void call_fall() { fall<<<1, nullptr, nullptr>>>(nullptr); }
