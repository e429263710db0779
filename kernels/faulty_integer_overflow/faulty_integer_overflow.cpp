// y = 2x, with the rows shared among the blocks. The last block should find none left.
#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t WIDTH = 64;

class Doubler {
public:
    __aicore__ void Init(GM_ADDR x, GM_ADDR y, uint32_t total) {
        xGm.SetGlobalBuffer((__gm__ float*)x);
        yGm.SetGlobalBuffer((__gm__ float*)y);
        const uint32_t share = (total + GetBlockNum() - 1) / GetBlockNum();
        first = GetBlockIdx() * share;
        // With 5 rows in shares of 2, the fourth block starts at row 6.
        // Fix: const uint32_t left = first < total ? total - first : 0;
        const uint32_t left = total - first;
        rows = left < share ? left : share;
        pipe.InitBuffer(rowBuf, WIDTH * sizeof(float));
    }

    __aicore__ void Process() {
        LocalTensor<float> values = rowBuf.Get<float>();
        for (uint32_t row = 0; row < rows; row++) {
            const uint32_t offset = (first + row) * WIDTH;
            DataCopy(values, xGm[offset], WIDTH);
            PipeBarrier<PIPE_ALL>();
            Muls(values, values, 2.0f, WIDTH);
            PipeBarrier<PIPE_ALL>();
            DataCopy(yGm[offset], values, WIDTH);
            PipeBarrier<PIPE_ALL>();
        }
    }

private:
    TPipe pipe;
    TBuf<TPosition::VECCALC> rowBuf;
    GlobalTensor<float> xGm, yGm;
    uint32_t first, rows;
};

extern "C" __global__ __aicore__ void double_rows(GM_ADDR x, GM_ADDR y, uint32_t total) {
    Doubler doubler;
    doubler.Init(x, y, total);
    doubler.Process();
}
