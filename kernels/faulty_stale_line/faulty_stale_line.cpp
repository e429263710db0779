// y = x, with a running total added to its first element.
#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t LENGTH = 64;

extern "C" __global__ __vector__ void keep_total(GM_ADDR x, GM_ADDR total, GM_ADDR y) {
    GlobalTensor<float> xGm, totalGm, yGm;
    xGm.SetGlobalBuffer((__gm__ float*)x);
    totalGm.SetGlobalBuffer((__gm__ float*)total);
    yGm.SetGlobalBuffer((__gm__ float*)y);
    LocalTensor<float> row(TPosition::VECCALC, 0, LENGTH);

    yGm.SetValue(0, totalGm.GetValue(0) + xGm.GetValue(0));
    // The store has brought y[0:16] into the scalar cache, which does not see the copy below.
    // Fix: add DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(yGm);
    DataCopy(row, xGm[8], LENGTH - 8);
    PipeBarrier<PIPE_ALL>();
    DataCopy(yGm[8], row, LENGTH - 8);
    PipeBarrier<PIPE_ALL>();
    for (uint32_t at = 1; at < 8; ++at) yGm.SetValue(at, xGm.GetValue(at));
    DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(yGm);
}
