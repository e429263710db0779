// Each row of y is that of x times the sum of its first two elements, but for y[row][0], which is x[row][2].
#include "kernel_operator.h"
using namespace AscendC;

struct Terms {
    float first, second;
};

__aicore__ inline float Sum(const Terms& terms) { return terms.first + terms.second; }

extern "C" __global__ __aicore__ void split(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(plan, tiling);
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ float*)x);
    yGm.SetGlobalBuffer((__gm__ float*)y);
    LocalTensor<float> values(TPosition::VECCALC, 0, 8);
    const uint32_t rows = GetBlockIdx() == 3 ? plan.tail : plan.share;
    for (uint32_t row = 0; row < rows && row < 4; row++) {  // @loop
        const uint32_t offset = (GetBlockIdx() * plan.share + row) * 8;
        DataCopy(values, xGm[offset], 8);
        PipeBarrier<PIPE_ALL>();
        const Terms terms{values.GetValue(0), values(1)};
        const float kept = values.GetValue(2), unused = values.GetValue(3);
        Muls(values, values, Sum(terms), 8);
        Adds(values, values, float(row) * 0, 8);
        values.SetValue(0, kept);
        PipeBarrier<PIPE_ALL>();
        DataCopy(yGm[offset], values, 8);
        PipeBarrier<PIPE_ALL>();
    }
}
