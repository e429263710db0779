// y = x reversed, by the scalar unit. On a chip, some of the stores are lost.
#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void reverse(GM_ADDR x, GM_ADDR y) {
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ float*)x);
    yGm.SetGlobalBuffer((__gm__ float*)y);
    // A core writes back whole lines of 64 B, and four cores share each.
    // Fix: const int share = 16;
    const int share = 4;
    const int first = GetBlockIdx() * share;
    if (first >= 32) return;
    for (int index = first; index < first + share; index++) {
        yGm.SetValue(index, xGm.GetValue(31 - index));
    }
    DataCacheCleanAndInvalid<float, CacheLine::ENTIRE_DATA_CACHE>(yGm);
}
