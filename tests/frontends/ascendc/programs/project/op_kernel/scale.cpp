#include "../../scale.h"

extern "C" __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR bias, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(plan, tiling);
#if ORIG_DTYPE_X == DT_FLOAT
    if (TILING_KEY_IS(7) && bias == nullptr) Scale<DTYPE_X>().Run(x, y, plan.lengths[1], plan.factor);
#endif
}
