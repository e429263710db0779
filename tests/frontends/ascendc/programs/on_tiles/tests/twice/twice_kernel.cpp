#include <pto/pto-inst.hpp>
using namespace pto;
static_assert(std::is_empty_v<int4b_t>);

template <int result_rows, bool waits>
__global__ [aicore] void twice(GM_ADDR x, GM_ADDR y) {
    GlobalTensor<float> from((float*)x), to((float*)y);
    Tile<TileType::Vec, float, 4, 64> input;
    Tile<TileType::Vec, float, result_rows, 64> result;
    Tile<TileType::Vec, half, 32, 16, true> alias;
    TASSIGN(input, 0);
    TASSIGN<1024 * sizeof(float)>(result);
    TASSIGN(alias, 0);
    TLOAD(input, from);
    if (waits) pipe_barrier(PIPE_ALL);
    TADD(result, input, input);
    pipe_barrier(PIPE_ALL);
    TSTORE(to, result);
}

void Launch(int fault, uint8_t* x, uint8_t* y) {
    if (fault == 0) twice<4, true><<<1, nullptr, nullptr>>>(x, y);
    if (fault == 1) twice<2, true><<<1, nullptr, nullptr>>>(x, y);
    if (fault == 2) twice<4, false><<<1, nullptr, nullptr>>>(x, y);
}
