#pragma once
#include "kernel_operator.h"

// y = x * factor, for `length` elements a block.
template <class T>
class Scale {
public:
    __aicore__ void Run(GM_ADDR x, GM_ADDR y, uint32_t length, float factor) {
        xGm.SetGlobalBuffer((__gm__ T*)x + AscendC::GetBlockIdx() * length);
        yGm.SetGlobalBuffer((__gm__ T*)y + AscendC::GetBlockIdx() * length);
        pipe.InitBuffer(inQueue, 2, TILE * sizeof(T));
        pipe.InitBuffer(outQueue, 2, TILE * sizeof(T));
        gain = factor;
        for (uint32_t tile = 0; tile < length / TILE; ++tile) {
            Step(tile * TILE);  // @call
        }
    }

private:
    static constexpr uint32_t TILE = 64;

    __aicore__ void Step(uint32_t first) {
        AscendC::LocalTensor<T> xLocal = inQueue.AllocTensor<T>();
        AscendC::DataCopy(xLocal, xGm[first], TILE);
        inQueue.EnQue(xLocal);
        xLocal = inQueue.DeQue<T>();
        auto yLocal = outQueue.AllocTensor<T>();
        AscendC::Muls(yLocal, xLocal, gain, TILE);  // @multiply
        inQueue.FreeTensor(xLocal);
        outQueue.EnQue(yLocal);
        auto result = outQueue.DeQue<T>();
        AscendC::DataCopy(yGm[first], result, TILE);
        outQueue.FreeTensor(result);
    }

    AscendC::TPipe pipe;
    AscendC::TQue<AscendC::TPosition::VECIN, 1> inQueue;
    AscendC::TQue<AscendC::TPosition::VECOUT, 1> outQueue;
    AscendC::GlobalTensor<T> xGm, yGm;
    T gain;
};
