// The positions, formats and sizes that all of Ascend C shares.
#pragma once

#include "npuviz/language.h"
#include "npuviz/numbers.h"

// g_coreType is a constant that the front end declares in each kind's build.
#define ASCEND_IS_AIC __npuviz_kind_test__(g_coreType == AscendC::AIC)
#define ASCEND_IS_AIV __npuviz_kind_test__(g_coreType == AscendC::AIV)
#define ASCEND_IS_NOT_AIC __npuviz_kind_test__(g_coreType != AscendC::AIC)
#define ASCEND_IS_NOT_AIV __npuviz_kind_test__(g_coreType != AscendC::AIV)

namespace AscendC {

using ::bfloat16_t;
using ::fp8_e8m0_t;
using ::half;
using ::int4b_t;

template <class T>
struct SizeOfBits {
    static constexpr uint32_t value = std::is_same_v<const T, const int4b_t> ? 4 : 8 * sizeof(T);
};

constexpr int32_t MIX = 0, AIC = 1, AIV = 2;

enum class TPosition : int32_t {
    GM,
    A1,
    A2,
    B1,
    B2,
    C1,
    C2,
    CO1,
    CO2,
    VECIN,
    VECOUT,
    VECCALC,
    LCM = VECCALC,
    SPM,
    SHM = SPM,
    TSCM,
    C2PIPE2GM,
    C2PIPE2LOCAL,
    MAX
};
using QuePosition = TPosition;

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };
enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D };
enum class RoundMode : uint8_t {
    CAST_NONE,
    CAST_RINT,
    CAST_FLOOR,
    CAST_CEIL,
    CAST_ROUND,
    CAST_TRUNC,
    CAST_ODD,
    CAST_HYBRID
};

constexpr int32_t ONE_BLK_SIZE = 32, DEFAULT_BLOCK_SIZE = 256, ONE_REPEAT_BYTE_SIZE = 256;
constexpr int32_t DEFAULT_BLK_NUM = 8, DEFAULT_BLK_STRIDE = 1, DEFAULT_REPEAT_STRIDE = 8, MAX_REPEAT_TIMES = 255;
constexpr int32_t BLOCK_CUBE = 16, DEFAULT_C0_SIZE = 32, CUBE_MAX_SIZE = 256, ONE_BYTE_BIT_SIZE = 8;
constexpr uint32_t TMP_UB_SIZE = 8 << 10;  // the end of UB, which the vendor's library keeps for itself
constexpr int32_t HALF_FACTOR = 2;
constexpr uint32_t F32_INF = 0x7f800000, F32_NEG_INF = 0xff800000, F32_NAN = 0x7fc00000;
constexpr uint32_t RESERVED_WORKSPACE = 16 << 20;

}  // namespace AscendC
