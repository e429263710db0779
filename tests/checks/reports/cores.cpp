// The smallest forms of reported faults between cores, and in what the API leaves unsaid. `number` picks one.
#include "kernel_operator.h"
#include "lib/matmul_intf.h"

using namespace AscendC;

struct Case {
    __aicore__ Case(GM_ADDR source, GM_ADDR target, GM_ADDR workspace) {
        x.SetGlobalBuffer((__gm__ float*)source);
        y.SetGlobalBuffer((__gm__ float*)target, 16);
        counts.SetGlobalBuffer((__gm__ int32_t*)workspace);
    }
    __aicore__ void Store(uint32_t count) {
        PipeBarrier<PIPE_ALL>();
        DataCopyPad(y, row, DataCopyExtParams{1, uint32_t(count * sizeof(float)), 0, 0, 0});
        PipeBarrier<PIPE_ALL>();
    }
    __aicore__ void Flush() { DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(y); }

    GlobalTensor<float> x, y;
    GlobalTensor<int32_t> counts;
    LocalTensor<float> row{TPosition::VECCALC, 0, 128};
};

__aicore__ void RunsAhead() {
    for (int i = 0; i < 32; ++i) {
        if ASCEND_IS_AIV CrossCoreSetFlag<2, PIPE_MTE3>(0);  // RunsAhead
        else CrossCoreWaitFlag(0);
        // Fix: if (i % 15 != 14) continue;
        if (i % 16 != 15) continue;
        if ASCEND_IS_AIV CrossCoreWaitFlag(1);
        else CrossCoreSetFlag<2, PIPE_FIX>(1);
    }
}

__aicore__ void AllSetsFirst() {
    // Fix: const int sets = 15;
    const int sets = 16;
    if ASCEND_IS_AIC {
        for (int i = 0; i < sets; ++i) CrossCoreSetFlag<2, PIPE_FIX>(3);  // AllSetsFirst
    }
    SyncAll<false>();
    if ASCEND_IS_AIV {
        for (int i = 0; i < sets; ++i) CrossCoreWaitFlag(3);
    }
}

__aicore__ void FlagOfSyncAll() {
    // Fix: const int id = 10;
    const int id = 13;
    if ASCEND_IS_AIC CrossCoreSetFlag<2, PIPE_FIX>(id);
    SyncAll<false>();  // FlagOfSyncAll
    if ASCEND_IS_AIV CrossCoreWaitFlag(id);
    // Between two calls, their ids are free.
    if ASCEND_IS_AIV CrossCoreSetFlag<2, PIPE_MTE3>(12);
    else CrossCoreWaitFlag(12);
    SyncAll<false>();
}

__aicore__ void FlagOfMatmul() {
    using Half = MatmulType<TPosition::GM, CubeFormat::ND, half>;
    TCubeTiling t{};
    t.M = t.N = t.Ka = t.Kb = t.singleCoreM = t.singleCoreN = t.singleCoreK = t.baseM = t.baseN = t.baseK = 16;
    TPipe pipe;
    Matmul<Half, Half, Half> first, second;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), first, &t, second, &t);
    // Fix: const int id = 4;
    const int id = 3;
    CrossCoreSetFlag<1, PIPE_MTE3>(id);  // FlagOfMatmul
    CrossCoreWaitFlag(id);
}

__aicore__ void Meet(int last_block) {
    // Fix: if (GetBlockIdx() > last_block) return SyncAll();
    if (GetBlockIdx() > last_block) return;  // turns off
    SyncAll();                               // ReturnsEarly
}

__aicore__ void ReturnsEarly() {
    if ASCEND_IS_AIC return;
    Meet(3);
    Meet(1);
    PipeBarrier<PIPE_ALL>();
}

__aicore__ void NeverZeroed(Case&& c) {
    if ASCEND_IS_AIC return;
    LocalTensor<int32_t> copy = c.row.ReinterpretCast<int32_t>();
    Duplicate(copy, 0, 16);
    PipeBarrier<PIPE_ALL>();
    // Fix: const int count = 16;
    const int count = 8;
    if (GetBlockIdx() == 0) DataCopy(c.counts, copy, count);
    SyncAll();
    SyncAll<false>(c.counts, copy);  // NeverZeroed
}

__aicore__ void CountsLeftOver(Case&& c) {
    if ASCEND_IS_AIC return;
    LocalTensor<int32_t> copy = c.row.ReinterpretCast<int32_t>();
    // Fix: Duplicate(copy, 0, 8);
    Duplicate(copy, int32_t(5 * GetBlockIdx()), 8);
    PipeBarrier<PIPE_ALL>();
    DataCopy(c.counts[8 * GetBlockIdx()], copy, 8);
    SyncAll();
    SyncAll<false>(c.counts, copy);  // CountsLeftOver
}

__aicore__ void LineOverCopy(Case&& c) {
    c.y.SetValue(0, 1.0f);
    // Fix: add c.Flush();
    Duplicate(c.row, -1.0f, 16);
    c.Store(16);
    c.y.SetValue(1, 2.0f);  // LineOverCopy
    c.Flush();
}

__aicore__ void ReadsOldLine(Case&& c) {
    for (int i = 0; i < 2; ++i) {
        Duplicate(c.row, float(i), 16);
        c.Store(16);
        ReadGmByPassDCache(c.y.GetPhyAddr());
        // Fix: add c.Flush();
        c.y.GetValue(3);  // ReadsOldLine
    }
}

__aicore__ void RowsABlockApart(Case&& c) {
    // Fix: const DataCopyExtParams rows{1, 64, 0, 0, 0};
    const DataCopyExtParams rows{16, 4, 0, 0, 0};
    DataCopyPad(c.row, c.x, rows, DataCopyPadExtParams<float>{});  // RowsABlockApart
    c.Store(16);
}

__aicore__ void FillerJoinsSum(Case&& c) {
    // Fix: const DataCopyPadExtParams<float> padding{true, 0, 3, 0};
    const DataCopyPadExtParams<float> padding{true, 0, 0, 0};
    DataCopyPad(c.row, c.x, DataCopyExtParams{1, 20, 0, 0, 0}, padding);  // FillerJoinsSum
    PipeBarrier<PIPE_ALL>();
    ReduceSum(c.row, c.row, c.row[64], 8);
    c.Store(1);
}

__aicore__ void FillerInMaximum(Case&& c) {
    DataCopyPad(c.row, c.x, DataCopyExtParams{1, 20, 0, 0, 0}, DataCopyPadExtParams<float>{});
    PipeBarrier<PIPE_ALL>();
    ReduceMax(c.row, c.row, c.row[64], 8);
    c.Store(1);
}

__aicore__ void NoSize(Case&& c) {
    // Fix: const GlobalTensor<float> asked = c.y[8];
    const GlobalTensor<float> asked = c.x[8];
    Duplicate(c.row, float(asked.GetSize()), 16);  // NoSize
    c.Store(16);
}

__aicore__ void NoMemory(Case&& c) {
    LocalTensor<float> unset;
    Exp(unset, unset, 8);  // NoMemory
}

extern "C" __global__ __mix__(1, 2) void report(GM_ADDR x, GM_ADDR y, __gm__ int* number, GM_ADDR workspace) {
    switch (*number) {
        case 0: return RunsAhead();
        case 1: return AllSetsFirst();
        case 2: return FlagOfSyncAll();
        case 3: return FlagOfMatmul();
        case 4: return ReturnsEarly();
        case 5: return NeverZeroed({x, y, workspace});
        case 6: return CountsLeftOver({x, y, workspace});
    }
    if ASCEND_IS_AIC return;
    if (GetBlockIdx()) return;
    switch (*number) {
        case 7: return LineOverCopy({x, y, workspace});
        case 8: return ReadsOldLine({x, y, workspace});
        case 9: return RowsABlockApart({x, y, workspace});
        case 10: return FillerJoinsSum({x, y, workspace});
        case 11: return FillerInMaximum({x, y, workspace});
        case 12: return NoSize({x, y, workspace});
        case 13: return NoMemory({x, y, workspace});
    }
}
