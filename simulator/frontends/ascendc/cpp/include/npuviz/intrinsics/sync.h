// Flags and barriers, within a core and between cores, and the scalar unit's cache.
#pragma once

#include "npuviz/intrinsics/operands.h"

enum mem_dsb_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };
enum cache_line_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

// Bare, these short names would clash with those of the host code beside a kernel.
namespace __cce_scalar {
enum mem_t { L1, L0A, L0B, L0C, UB, BT };
}
using __cce_scalar::mem_t;

namespace npuviz {

void set_flag(pipe_t source, pipe_t target, int id);
void wait_flag(pipe_t source, pipe_t target, int id);

}  // namespace npuviz

using npuviz::set_flag, npuviz::wait_flag;
void pipe_barrier(pipe_t pipe);
inline void dsb(mem_dsb_t) { pipe_barrier(PIPE_ALL); }
void ffts_cross_core_sync(pipe_t pipe, uint64_t config);
void wait_flag_dev(int64_t id);
void dcci(const volatile void* line, uint64_t entire, uint64_t = CACHELINE_OUT);

// Hints for caches that the timing model does not have, and marks for the vendor's own tools.
inline void preload(const void*, int64_t = 0) {}
inline void icache_preload(int64_t) {}
inline void dc_preload(const void*, int64_t) {}
inline void metrics_prof_start() {}
inline void metrics_prof_stop() {}
inline void __ib_set_stub(int32_t, int32_t, bool) {}
inline void __ib_wait_stub(int32_t, int32_t, bool) {}
inline void __sync_all_stub(int32_t, bool) {}
