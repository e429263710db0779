// The C API's copies, flags and lane-wise arithmetic. A call whose name ends in _sync then waits for every pipe.
#pragma once

#include "npuviz/inner_calls.h"
#include "npuviz/intrinsics/copies.h"
#include "npuviz/intrinsics/sync.h"

inline void asc_init() { set_atomic_none(), set_mask_norm(), AscendC::ResetMask(); }
inline int64_t asc_get_block_idx() { return block_idx; }
inline int64_t asc_get_block_num() { return block_num; }
inline void asc_sync() { pipe_barrier(PIPE_ALL); }
inline void asc_sync_notify(pipe_t source, pipe_t target, event_t id) { set_flag(source, target, id); }
inline void asc_sync_wait(pipe_t source, pipe_t target, event_t id) { wait_flag(source, target, id); }

#define NPUVIZ_SYNC(name) \
    template <class... Arguments> void name##_sync(Arguments... arguments) { name(arguments...), asc_sync(); }

#define NPUVIZ_COPY(name, intrinsic)                                                                                       \
    template <class T, class U>                                                                                 \
    void name(T* dst, const U* src, npuviz::Narrow bursts, npuviz::Narrow blocks, npuviz::Narrow src_gap,       \
              npuviz::Narrow dst_gap) {                                                                         \
        intrinsic(dst, src, 0, bursts, blocks, src_gap, dst_gap);                                         \
    }                                                                                                           \
    template <class T, class U>                                                                                 \
    void name(T* dst, const U* src, uint32_t bytes) { name(dst, src, 1, bytes / AscendC::ONE_BLK_SIZE, 0, 0); } \
    NPUVIZ_SYNC(name)
NPUVIZ_COPY(asc_copy_gm2ub, copy_gm_to_ubuf)
NPUVIZ_COPY(asc_copy_ub2gm, copy_ubuf_to_gm)
#undef NPUVIZ_COPY

// Each takes a count, or else the repeats and strides of its intrinsic.
#define NPUVIZ_CALL(name, intrinsic, family, Call, parameters, ...)                                   \
    template <class T>                                                                                \
    void name(T* dst, const T* src, parameters uint32_t count) {                                      \
        using npuviz::vec::at;                                                                        \
        family(npuviz::vec::calls::Call, at(dst), at(src), __VA_ARGS__ npuviz::vec::Extent(count));   \
    }                                                                                                 \
    template <class... Arguments, std::enable_if_t<(sizeof...(Arguments) > 4), int> = 0>              \
    void name(Arguments... arguments) { intrinsic(arguments...); }                                    \
    NPUVIZ_SYNC(name)
#define NPUVIZ_SECOND_TENSOR const T* src1,
#define NPUVIZ_SECOND_SCALAR npuviz::Scalar<T> scalar,
#define NPUVIZ_UNARY(name, intrinsic, Call) NPUVIZ_CALL(name, intrinsic, npuviz::vec::unary, Call, , )
#define NPUVIZ_BINARY(name, intrinsic, Call) \
    NPUVIZ_CALL(name, intrinsic, npuviz::vec::binary, Call, NPUVIZ_SECOND_TENSOR, at(src1), )
#define NPUVIZ_WITH_SCALAR(name, intrinsic, Call) \
    NPUVIZ_CALL(name, intrinsic, npuviz::vec::with_scalar, Call, NPUVIZ_SECOND_SCALAR, npuviz::bits_of(scalar), )
NPUVIZ_UNARY(asc_abs, vabs, Abs)
NPUVIZ_UNARY(asc_exp, vexp, Exp)
NPUVIZ_UNARY(asc_log, vln, Ln)
NPUVIZ_UNARY(asc_rcp, vrec, Reciprocal)
NPUVIZ_UNARY(asc_relu, vrelu, Relu)
NPUVIZ_UNARY(asc_rsqrt, vrsqrt, Rsqrt)
NPUVIZ_UNARY(asc_sqrt, vsqrt, Sqrt)
NPUVIZ_BINARY(asc_add, vadd, Add)
NPUVIZ_BINARY(asc_div, vdiv, Div)
NPUVIZ_BINARY(asc_max, vmax, Max)
NPUVIZ_BINARY(asc_min, vmin, Min)
NPUVIZ_BINARY(asc_mul, vmul, Mul)
NPUVIZ_BINARY(asc_sub, vsub, Sub)
NPUVIZ_WITH_SCALAR(asc_add_scalar, vadds, Adds)
NPUVIZ_WITH_SCALAR(asc_max_scalar, vmaxs, Maxs)
NPUVIZ_WITH_SCALAR(asc_min_scalar, vmins, Mins)
NPUVIZ_WITH_SCALAR(asc_mul_scalar, vmuls, Muls)
#undef NPUVIZ_WITH_SCALAR
#undef NPUVIZ_BINARY
#undef NPUVIZ_UNARY
#undef NPUVIZ_SECOND_SCALAR
#undef NPUVIZ_SECOND_TENSOR
#undef NPUVIZ_CALL
#undef NPUVIZ_SYNC
