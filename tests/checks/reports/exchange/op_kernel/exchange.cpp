// The blocks swap their rows by way of the workspace.
#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void exchange(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
    GlobalTensor<float> xGm, yGm, sharedGm;
    xGm.SetGlobalBuffer((__gm__ float*)x), yGm.SetGlobalBuffer((__gm__ float*)y);
    sharedGm.SetGlobalBuffer((__gm__ float*)GetUserWorkspace(workspace));
    LocalTensor<float> row(TPosition::VECCALC, 0, 64);
    DataCopy(row, xGm[64 * GetBlockIdx()], 64);
    PipeBarrier<PIPE_ALL>();
    DataCopy(sharedGm[64 * GetBlockIdx()], row, 64);
    SyncAll();
    DataCopy(row, sharedGm[64 * (3 - GetBlockIdx())], 64);
    PipeBarrier<PIPE_ALL>();
    DataCopy(yGm[64 * GetBlockIdx()], row, 64);
}
