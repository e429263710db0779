// The host's tiling API for Matmul.
#pragma once

#include "npuviz/matmul/config.h"

namespace platform_ascendc {
class PlatformAscendC;
enum class SocVersion;
}  // namespace platform_ascendc

namespace matmul_tiling {

// Host and kernel code share one set of headers here, so a name that both sides have must be one type.
using AscendC::TPosition;
using npuviz::matmul_names::CubeFormat, npuviz::matmul_names::ScheduleType;

// Numbered like ge::DataType, from which programs cast it.
enum class DataType : int32_t {
    DT_FLOAT = 0,
    DT_FLOAT16 = 1,
    DT_INT8 = 2,
    DT_INT32 = 3,
    DT_UINT8 = 4,
    DT_INT16 = 6,
    DT_UINT16 = 7,
    DT_UINT32 = 8,
    DT_INT64 = 9,
    DT_UINT64 = 10,
    DT_DOUBLE = 11,
    DT_BOOL = 12,
    DT_BF16 = 27,
    DT_UNDEFINED = 28,
    DT_INT4 = 29,
    DT_UINT1,
    DT_INT2,
    DT_UINT2,
    DT_BFLOAT16,
    DT_HIFLOAT8,
    DT_FLOAT8_E4M3FN,
    DT_FLOAT8_E5M2,
    DT_FLOAT4_E2M1,
    DT_FLOAT8_E8M0,
    DT_FLOAT4_E1M2,
    DT_MAX
};
enum class MatrixTraverse { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType { NORMAL, HF32 };
enum class DequantType { SCALAR, TENSOR };

struct PlatformInfo {
    platform_ascendc::SocVersion socVersion;
    uint64_t l1Size = 0, l0CSize = 0, ubSize = 0, l0ASize = 0, l0BSize = 0;
};

struct SysTilingTempBufSize {
    int32_t ubSize = 0, l1Size = 0, l0cSize = 0;
};

struct MatmulConfigParams {
    MatmulConfigParams(int32_t type = 1, bool cache_ub = false, ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                       MatrixTraverse traverse = MatrixTraverse::NOSET, bool vector_nz = false)
        : mmConfigType(type),
          enableL1CacheUB(cache_ub),
          scheduleType(schedule),
          traverse(traverse),
          enVecND2NZ(vector_nz) {}

    int32_t mmConfigType;
    bool enableL1CacheUB;
    ScheduleType scheduleType;
    MatrixTraverse traverse;
    bool enVecND2NZ;
};

}  // namespace matmul_tiling

namespace npuviz {

// What a program has told the tiling API. A size of -1 is ours to choose.
struct TilingRequest {
    struct Matrix {
        AscendC::TPosition position = AscendC::TPosition::GM;
        CubeFormat format = CubeFormat::ND;
        matmul_tiling::DataType dtype = matmul_tiling::DataType::DT_FLOAT16;
        bool transposed = false;
    };
    struct Axis {
        int32_t size = -1, single = -1, base = -1;
    };

    Matrix a, b, c, bias;
    Axis m, n, k;
    int32_t cores = 1, l1_bytes = -1, l0c_bytes = -1;
    bool splits_k = false, has_column_scales = false, is_plain_batch = false;
    matmul_tiling::MatrixTraverse traverse = matmul_tiling::MatrixTraverse::NOSET;
    TCubeTiling given;  // the fields that are just handed on
};

int64_t bits_in(matmul_tiling::DataType dtype);
int64_t l1_room(const TilingRequest& request);
int64_t l0c_room(const TilingRequest& request);
bool find_tiling(const TilingRequest& request, TCubeTiling& tiling);

}  // namespace npuviz

namespace matmul_tiling {

// Setters give 0, or -1 for arguments that make no sense.
class MatmulApiTilingBase {
public:
    MatmulApiTilingBase() {}
    explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC&) {}
    explicit MatmulApiTilingBase(const PlatformInfo& platform) {
        request.l1_bytes = platform.l1Size, request.l0c_bytes = platform.l0CSize;
    }

    int32_t SetAType(TPosition position, CubeFormat format, DataType dtype, bool transposed = false);
    int32_t SetBType(TPosition position, CubeFormat format, DataType dtype, bool transposed = false);
    int32_t SetCType(TPosition position, CubeFormat format, DataType dtype);
    int32_t SetShape(int32_t m, int32_t n, int32_t k);
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t k_of_a, int32_t k_of_b);
    int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1);
    int32_t SetFixSplit(int32_t m = -1, int32_t n = -1, int32_t k = -1);
    int32_t SetBufferSpace(int32_t l1 = -1, int32_t l0c = -1, int32_t ub = -1, int32_t bias_table = -1);
    int32_t SetTraverse(MatrixTraverse traverse);
    int32_t EnableBias(bool on = false);
    int32_t SetSparse(bool on = false) { return on ? (npuviz::unsupported("a 4:2 sparse matrix"), -1) : 0; }
    int32_t SetBias(bool on = false) { return EnableBias(on); }
    int32_t SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d);
    int32_t SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d);
    int32_t SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d);
    int32_t SetBatchNum(int32_t count);
    int32_t SetBatchInfoForNormal(int32_t count_a, int32_t count_b, int32_t m, int32_t n, int32_t k);
    void SetMatmulConfigParams(const MatmulConfigParams& params);
    void SetMatmulConfigParams(int32_t type = 1, bool cache_ub = false,
                               ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                               MatrixTraverse traverse = MatrixTraverse::NOSET, bool vector_nz = false) {
        SetMatmulConfigParams(MatmulConfigParams(type, cache_ub, schedule, traverse, vector_nz));
    }

    int32_t SetBiasType(TPosition position, CubeFormat format, DataType dtype);
    int32_t SetDequantType(DequantType type) { return request.has_column_scales = type == DequantType::TENSOR, 0; }

    // The vendor's search does not heed these either.
    int32_t SetSplitRange(int32_t = -1, int32_t = -1, int32_t = -1, int32_t = -1, int32_t = -1, int32_t = -1) {
        return 0;
    }
    int32_t SetMadType(MatrixMadType) { return 0; }
    int32_t SetDoubleBuffer(bool, bool, bool, bool, bool = true, bool = true) { return 0; }
    bool EnableL1BankConflictOptimise() { return false; }

    int64_t GetTiling(TCubeTiling& tiling);
    int32_t GetBaseM() const { return found.baseM; }
    int32_t GetBaseN() const { return found.baseN; }
    int32_t GetBaseK() const { return found.baseK; }

protected:
    npuviz::TilingRequest request;
    TCubeTiling found;
};

class MatmulApiTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;
};

class BatchMatmulTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;

    int32_t GetCoreNum(int32_t& cores, int32_t& along_m, int32_t& along_n, int32_t& batches_m, int32_t& batches_n);
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;

    int32_t SetDim(int32_t cores);
    int32_t SetSingleRange(int32_t = -1, int32_t = -1, int32_t = -1, int32_t = -1, int32_t = -1, int32_t = -1) {
        return 0;
    }
    int32_t SetAlignSplit(int32_t, int32_t, int32_t) { return 0; }
    void EnableMultiCoreSplitK(bool on) { request.splits_k = on; }
    void SetSplitK(bool on) { EnableMultiCoreSplitK(on); }
    int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k);
    int32_t GetCoreNum(int32_t& cores, int32_t& along_m, int32_t& along_n);
};

}  // namespace matmul_tiling

int32_t MatmulGetTmpBufSize(TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& sizes);

inline constexpr auto& MatmulGetTmpBufSizeV2 = MatmulGetTmpBufSize;
inline constexpr auto& MultiCoreMatmulGetTmpBufSize = MatmulGetTmpBufSize;
inline constexpr auto& MultiCoreMatmulGetTmpBufSizeV2 = MatmulGetTmpBufSize;
inline constexpr auto& BatchMatmulGetTmpBufSize = MatmulGetTmpBufSize;
inline constexpr auto& BatchMatmulGetTmpBufSizeV2 = MatmulGetTmpBufSize;
