// The smallest forms of faults that users of the cube have reported. `number` picks one, so they compile once.
#include "kernel_operator.h"

using namespace AscendC;

// c = a × bᵀ, so that the fractals of b need no transposing.
struct Case {
    __aicore__ Case(GM_ADDR left, GM_ADDR right, GM_ADDR result) {
        a.SetGlobalBuffer((__gm__ half*)left);
        b.SetGlobalBuffer((__gm__ half*)right);
        c.SetGlobalBuffer((__gm__ float*)result);
    }
    static __aicore__ Nd2NzParams ToNz(uint16_t rows, uint16_t columns, uint16_t pitch, uint16_t storedRows) {
        return {1, rows, columns, 0, pitch, storedRows, 1, 0};
    }
    __aicore__ void Multiply(uint16_t m, uint16_t k, uint16_t n, bool isFirst = true) {
        const uint16_t strips = k / 16, rows = (m + 15) / 16;
        PipeBarrier<PIPE_ALL>();
        for (int i = 0; i < rows; i++) {
            LoadData(a2[i * strips * 256], a1[i * 256], LoadData2DParams{0, uint8_t(strips), rows, 0, 0, false, 0});
        }
        LoadData(b2, b1, LoadData2DParams{0, uint8_t(strips * n / 16), 1, 0, 0, false, 0});
        PipeBarrier<PIPE_ALL>();
        Mmad(c1, a2, b2, MmadParams{m, n, k, 0, false, isFirst});  // TwoHalves FourRows
        PipeBarrier<PIPE_ALL>();
    }
    __aicore__ void Store(uint16_t m, uint16_t n, uint16_t storedRows) {
        Fixpipe(c, c1, FixpipeParamsV220{n, m, storedRows, n, false});  // NarrowedRows
    }

    GlobalTensor<half> a, b;
    GlobalTensor<float> c;
    LocalTensor<half> a1{TPosition::A1, 0, 16384}, b1{TPosition::B1, 32768, 16384};
    LocalTensor<half> a2{TPosition::A2, 0, 16384}, b2{TPosition::B2, 0, 16384};
    LocalTensor<float> c1{TPosition::CO1, 0, 4096};
};

__aicore__ void TileTooLarge(Case&& c) {
    TPipe pipe;
    TBuf<TPosition::B2> tile;
    // Fix: pipe.InitBuffer(tile, 128 * 256 * sizeof(half));
    pipe.InitBuffer(tile, 128 * 512 * sizeof(half));  // TileTooLarge
    DataCopy(c.a1, c.a, 256);
    DataCopy(c.b1, c.b, 256);
    c.Multiply(16, 16, 16);
    c.Store(16, 16, 16);
}

__aicore__ void GapTooWide(Case&& c) {
    int gap = 65536;
    // Fix: for (int i = 0; i < 2; i++) DataCopy(c.a1[i * 128], c.a[i * (8 + gap) * 16], 128);
    DataCopy(c.a1, c.a, DataCopyParams(2, 8, gap, 0));  // GapTooWide
    DataCopy(c.b1, c.b, 256);
    c.Multiply(16, 16, 16);
    c.Store(16, 16, 16);
}

__aicore__ void StaleSlot(Case&& c) {
    for (int first = 0; first < 80; first += 32) {
        const uint16_t depth = first + 32 <= 80 ? 32 : 16;
        DataCopy(c.a1, c.a[first], Case::ToNz(16, depth, 80, 16));
        DataCopy(c.b1, c.b[first], Case::ToNz(16, depth, 80, 16));
        // Fix: c.Multiply(16, depth, 16, first == 0);
        c.Multiply(16, 32, 16, first == 0);
    }
    c.Store(16, 16, 16);
}

__aicore__ void TwoHalves(Case&& c) {
    for (int top = 0; top < 128; top += 64) {
        // Fix: DataCopy(c.a1[top * 16], c.a[top * 128], Case::ToNz(64, 128, 128, 128));
        DataCopy(c.a1[top * 128], c.a[top * 128], Case::ToNz(64, 128, 128, 64));
    }
    DataCopy(c.b1, c.b, Case::ToNz(16, 128, 128, 16));
    c.Multiply(128, 128, 16);
    c.Store(128, 16, 128);
}

__aicore__ void NarrowedRows(Case&& c) {
    DataCopy(c.a1, c.a, 256);
    DataCopy(c.b1, c.b, 512);
    c.Multiply(16, 16, 32);
    // Fix: c.Store(16, 32, 16);
    c.Store(16, 32, 64);
}

__aicore__ void FourRows(Case&& c) {
    // Fix: const int rows = 16;
    const int rows = 4;
    c.c1 = LocalTensor<float>(TPosition::CO1, 0, rows * 64);
    DataCopy(c.a1, c.a, Case::ToNz(4, 128, 128, 16));
    DataCopy(c.b1, c.b, Case::ToNz(64, 128, 128, 64));
    c.Multiply(4, 128, 64);
    c.Store(4, 64, 16);
}

// The cube fills two slots in turn, and the vector core copies each to its place.
__aicore__ void NoWaitForFree(GM_ADDR a, GM_ADDR b, GM_ADDR result, GM_ADDR workspace) {
    constexpr int READY = 0, FREE = 1, TURNS = 8;
    GlobalTensor<float> slots, out;
    slots.SetGlobalBuffer((__gm__ float*)workspace);
    out.SetGlobalBuffer((__gm__ float*)result);
    for (int turn = 0; turn < TURNS; turn++) {
        if ASCEND_IS_AIC {
            Case c(a, b, workspace + turn % 2 * 1024);
            DataCopy(c.a1, c.a[turn * 256], 256);
            DataCopy(c.b1, c.b, 256);
            c.Multiply(16, 16, 16);
            // Fix: add if (turn >= 2) CrossCoreWaitFlag(FREE);
            c.Store(16, 16, 16);
            CrossCoreSetFlag<2, PIPE_FIX>(READY);
        } else {
            LocalTensor<float> tile(TPosition::VECIN, 0, 256);
            CrossCoreWaitFlag(READY);
            DataCopy(tile, slots[turn % 2 * 256], 256);
            if (turn < TURNS - 2) CrossCoreSetFlag<2, PIPE_MTE2>(FREE);
            PipeBarrier<PIPE_ALL>();
            DataCopy(out[turn * 256], tile, 256);
            PipeBarrier<PIPE_ALL>();
        }
    }
}

extern "C" __global__ __mix__(1, 1) void report(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR slots, __gm__ int* number) {
    if (*number == 6) return NoWaitForFree(a, b, c, slots);
    if ASCEND_IS_AIV return;
    switch (*number) {
        case 0: return TileTooLarge({a, b, c});
        case 1: return GapTooWide({a, b, c});
        case 2: return StaleSlot({a, b, c});
        case 3: return TwoHalves({a, b, c});
        case 4: return NarrowedRows({a, b, c});
        case 5: return FourRows({a, b, c});
    }
}
