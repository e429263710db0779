// The extensions of the language, and the names that the vendor's compiler knows without a header.
#pragma once

#include <cstddef>
#include <cstdint>

// Names that start with `__npuviz_` are markers: the front end reads them in the preprocessed text, then removes them.
#define __global__ __npuviz_global__()
#define __vector__ __npuviz_only__(AIV_ONLY)
#define __cube__ __npuviz_only__(AIC_ONLY)
#define __mix__(cube_cores, vector_cores) __npuviz_mix__(cube_cores, vector_cores)
#define __kfc_workspace__ __npuviz_workspace__()
#define KERNEL_TASK_TYPE_DEFAULT(type) __npuviz_task_type__(default, type)
#define KERNEL_TASK_TYPE(key, type) __npuviz_task_type__(key, type)

#define __aicore__
#define __host__
#define __schedmode__(mode)
#define __forceinline__ inline
#define __inout_pipe__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __sync_alias__
#define __sync_noalias__
#define __sync_in__
#define __sync_out__
#define __check_sync_alias__
#define __tf__
#define __in__
#define __out__
#define __host_aicore__
#define __callee__
#define __simd_callee__
#define __simt_callee__
#define __simd_vf__
#define __BLOCK_LOCAL__

#define __gm__
#define __ubuf__ __npuviz_ubuf__()
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __biasbuf__
#define GM_ADDR uint8_t*

#define likely(condition) (!!(condition))
#define unlikely(condition) (!!(condition))

// In the order of the simulator's pipes.
enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_FIX, PIPE_ALL };
enum event_t : int { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

// The runtime sets these whenever another core takes its turn.
extern int64_t block_idx, block_num;

// g_coreType is a constant that the front end declares in each kind's build.
#define ASCEND_IS_AIC __npuviz_kind_test__(g_coreType == AscendC::AIC)
#define ASCEND_IS_AIV __npuviz_kind_test__(g_coreType == AscendC::AIV)
#define ASCEND_IS_NOT_AIC __npuviz_kind_test__(g_coreType != AscendC::AIC)
#define ASCEND_IS_NOT_AIV __npuviz_kind_test__(g_coreType != AscendC::AIV)

namespace AscendC {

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
