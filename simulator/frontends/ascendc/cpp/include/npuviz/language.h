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
#define __BLOCK_LOCAL__

#define __gm__
#define __ubuf__ __npuviz_in_ub__()
#define __cbuf__ __npuviz_in_l1__()
#define __ca__ __npuviz_in_l0a__()
#define __cb__ __npuviz_in_l0b__()
#define __cc__ __npuviz_in_l0c__()
#define __fbuf__ __npuviz_in_fb__()
#define __biasbuf__ __npuviz_in_bt__()
#define GM_ADDR uint8_t*

#define likely(condition) (!!(condition))
#define unlikely(condition) (!!(condition))

// In the order of the simulator's pipes.
enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_FIX, PIPE_ALL };
enum event_t : int { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

// The runtime sets these whenever another core takes its turn.
extern int64_t block_idx, block_num;
