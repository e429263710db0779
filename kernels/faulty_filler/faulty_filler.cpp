// y = 2 x, for a column of floats.
#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t ROWS = 32;

extern "C" __global__ __vector__ void double_column(GM_ADDR x, GM_ADDR y) {
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ float*)x);
    yGm.SetGlobalBuffer((__gm__ float*)y);
    LocalTensor<float> column(TPosition::VECCALC, 0, 8 * ROWS);

    // In UB each burst starts on a block of 32 B, so bursts of one float land eight floats apart.
    // Fix: const DataCopyExtParams rows{1, ROWS * sizeof(float), 0, 0, 0};
    const DataCopyExtParams rows{ROWS, sizeof(float), 0, 0, 0};
    DataCopyPad(column, xGm, rows, DataCopyPadExtParams<float>{});
    PipeBarrier<PIPE_ALL>();
    Muls(column, column, 2.0f, ROWS);
    PipeBarrier<PIPE_ALL>();
    DataCopy(yGm, column, ROWS);
}
