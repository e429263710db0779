// A library in miniature, under the name of one that npuviz knows.
#ifdef __CCE__
#include "kernel_operator.h"
#endif

struct Memory {
    AscendC::TPipe pipe;
    AscendC::LocalTensor<uint8_t> bytes;

    Memory() {
        AscendC::TBuf<AscendC::TPosition::VECCALC> whole;
        pipe.InitBuffer(whole, 192 * 1024);
        bytes = whole.Get<uint8_t>();
    }
    template <class T>
    AscendC::LocalTensor<T> From(uint32_t offset) {
        return bytes[offset].ReinterpretCast<T>();
    }
};

inline void Fill(AscendC::LocalTensor<float> tile, int count) {
    AscendC::Duplicate(tile, 1.0f, count);  // @fills
    AscendC::PipeBarrier<PIPE_ALL>();       // @fences
}

struct Clearer {
    void operator()(AscendC::LocalTensor<half> tile) { AscendC::Duplicate(tile, half(0), 16); }
};

template <int Length>
__global__ __aicore__ void Ready(int count) {
    Memory memory;
    AscendC::LocalTensor<float> first = memory.From<float>(0);
    AscendC::LocalTensor<float> second = memory.From<float>(4 * Length);
    Fill(first, count);
}

inline int Parts(int length, int each) { return (length + each - 1) / each; }

inline void Launch(int count) { Ready<LENGTH><<<1, nullptr, nullptr>>>(count); }
