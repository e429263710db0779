// y = x, in tiles of 1024. The recording keeps all that ran before the crash.
#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void copy(GM_ADDR x, GM_ADDR y) {
    GlobalTensor<half> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ half*)x);
    yGm.SetGlobalBuffer((__gm__ half*)y);
    TPipe pipe;
    TBuf<TPosition::VECCALC> tileBuf;
    pipe.InitBuffer(tileBuf, 1024 * sizeof(half));
    LocalTensor<half> tile = tileBuf.Get<half>();
    const int length = 3584;
    for (int start = 0; start < length; start += 1024) {
        // The last tile has only 512 elements.
        // Fix: int count = length - start < 1024 ? length - start : 1024;
        int count = 1024;
        assert(start + count <= length, "the tile leaves the tensor");
        DataCopy(tile, xGm[start], count);
        PipeBarrier<PIPE_ALL>();
        DataCopy(yGm[start], tile, count);
        PipeBarrier<PIPE_ALL>();
    }
}
