#include "../scale.h"

struct Plan {
    uint32_t length;
    float factor;
};

extern "C" __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR y, Plan plan) {
    Scale<float>().Run(x, y, plan.length, plan.factor);
}

template <int factor>
__global__ __vector__ void scale_again(GM_ADDR scaled, GM_ADDR z) {
    Scale<float>().Run(scaled, z, 128, factor);
}

void scale_again_do(uint32_t blocks, void* stream, uint8_t* scaled, uint8_t* z) {
    scale_again<
        FACTOR><<<blocks, nullptr,
                  stream>>>(scaled, z);
}
