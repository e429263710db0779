#include "scale.h"

extern "C" __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(plan, tiling);
    Scale<DTYPE_X> op;
    op.Run(x, y, plan.length, plan.factor);
}
