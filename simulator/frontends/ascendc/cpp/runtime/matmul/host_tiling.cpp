// The setters of the host's tiling API.
#include "npuviz/matmul/host_tiling.h"

#include "runtime.h"

namespace matmul_tiling {

using Base = MatmulApiTilingBase;

int32_t Base::SetAType(TPosition position, CubeFormat format, DataType dtype, bool transposed) {
    request.a = {position, format, dtype, transposed};
    return 0;
}

int32_t Base::SetBType(TPosition position, CubeFormat format, DataType dtype, bool transposed) {
    request.b = {position, format, dtype, transposed};
    return 0;
}

int32_t Base::SetCType(TPosition position, CubeFormat format, DataType dtype) {
    request.c = {position, format, dtype, false};
    return 0;
}

int32_t Base::SetBiasType(TPosition position, CubeFormat format, DataType dtype) {
    request.bias = {position, format, dtype, false};
    return 0;
}

int32_t Base::SetShape(int32_t m, int32_t n, int32_t k) {
    request.m.size = m, request.n.size = n, request.k.size = k;
    if (request.given.M <= 0 && request.given.N <= 0 && request.given.Ka <= 0) SetOrgShape(m, n, k);
    return 0;
}

int32_t Base::SetOrgShape(int32_t m, int32_t n, int32_t k_of_a, int32_t k_of_b) {
    request.given.M = m, request.given.N = n, request.given.Ka = k_of_a, request.given.Kb = k_of_b;
    return 0;
}

int32_t Base::SetSingleShape(int32_t m, int32_t n, int32_t k) {
    for (auto [axis, size] : {std::pair{&request.m, m}, {&request.n, n}, {&request.k, k}}) {
        if (size > 0) axis->single = size;
    }
    return 0;
}

int32_t Base::SetFixSplit(int32_t m, int32_t n, int32_t k) {
    if (m == 0 || n == 0 || k == 0) return -1;
    for (auto [axis, size] : {std::pair{&request.m, m}, {&request.n, n}, {&request.k, k}}) {
        if (size == -1) continue;
        if (size < 0 || size % (axis == &request.k ? 256 / npuviz::bits_in(request.a.dtype) : 16)) return -1;
        axis->base = size;
    }
    return 0;
}

int32_t Base::SetBufferSpace(int32_t l1, int32_t l0c, int32_t ub, int32_t bias_table) {
    using namespace npuviz;
    if (std::min({l1, l0c, ub, bias_table}) < -1 || l1 > l1_room(request) || l0c > l0c_room(request) ||
        ub > capacity_of(Buffer::UB) - 256 || bias_table > capacity_of(Buffer::BT)) {
        return -1;
    }
    if (l1 >= 0) request.l1_bytes = l1 - l1 % BLOCK_BYTES;
    if (l0c >= 0) request.l0c_bytes = l0c - l0c % BLOCK_BYTES;
    return 0;
}

int32_t Base::SetTraverse(MatrixTraverse traverse) {
    request.traverse = traverse;
    return 0;
}

int32_t Base::EnableBias(bool on) {
    request.given.isBias = on;
    return 0;
}

int32_t Base::SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
    TCubeTiling& given = request.given;
    given.ALayoutInfoB = b, given.ALayoutInfoS = s, given.ALayoutInfoN = n, given.ALayoutInfoG = g;
    given.ALayoutInfoD = d;
    return 0;
}

int32_t Base::SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
    TCubeTiling& given = request.given;
    given.BLayoutInfoB = b, given.BLayoutInfoS = s, given.BLayoutInfoN = n, given.BLayoutInfoG = g;
    given.BLayoutInfoD = d;
    return 0;
}

int32_t Base::SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
    TCubeTiling& given = request.given;
    given.CLayoutInfoB = b, given.CLayoutInfoS1 = s, given.CLayoutInfoN = n, given.CLayoutInfoG = g;
    given.CLayoutInfoS2 = d;
    return 0;
}

int32_t Base::SetBatchNum(int32_t count) {
    request.given.BatchNum = count;
    return 0;
}

int32_t Base::SetBatchInfoForNormal(int32_t count_a, int32_t count_b, int32_t m, int32_t n, int32_t k) {
    const int32_t count = std::max(count_a, count_b);
    SetALayout(count_a, m, 1, 1, k), SetBLayout(count_b, n, 1, 1, k), SetCLayout(count, m, 1, 1, n);
    request.is_plain_batch = true;
    return 0;
}

void Base::SetMatmulConfigParams(const MatmulConfigParams& params) { SetTraverse(params.traverse); }

int64_t Base::GetTiling(TCubeTiling& tiling) {
    if (!npuviz::find_tiling(request, found)) return found = {}, -1;
    tiling = found;
    return 0;
}

int32_t BatchMatmulTiling::GetCoreNum(int32_t& cores, int32_t& along_m, int32_t& along_n, int32_t& batches_m,
                                      int32_t& batches_n) {
    if (!found.usedCoreNum) return -1;
    cores = found.usedCoreNum, batches_m = batches_n = 1;
    along_m = npuviz::ceil_div(found.M, found.singleCoreM), along_n = npuviz::ceil_div(found.N, found.singleCoreN);
    return 0;
}

int32_t MultiCoreMatmulTiling::SetDim(int32_t cores) {
    request.cores = cores;
    return 0;
}

int32_t MultiCoreMatmulTiling::GetSingleShape(int32_t& m, int32_t& n, int32_t& k) {
    m = found.singleCoreM, n = found.singleCoreN, k = found.singleCoreK;
    return found.usedCoreNum ? 0 : -1;
}

int32_t MultiCoreMatmulTiling::GetCoreNum(int32_t& cores, int32_t& along_m, int32_t& along_n) {
    if (!found.usedCoreNum) return -1;
    cores = found.usedCoreNum;
    along_m = npuviz::ceil_div(request.m.size > 0 ? request.m.size : found.M, found.singleCoreM);
    along_n = npuviz::ceil_div(request.n.size > 0 ? request.n.size : found.N, found.singleCoreN);
    return 0;
}

}  // namespace matmul_tiling

int32_t MatmulGetTmpBufSize(TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& sizes) {
    sizes.ubSize = std::max({sizes.ubSize, tiling.shareUbSize, 2 * tiling.transLength});
    sizes.l1Size = std::max(sizes.l1Size, tiling.shareL1Size);
    sizes.l0cSize = std::max(sizes.l0cSize, tiling.shareL0CSize);
    return 0;
}
