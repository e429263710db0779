// The scalar unit's instructions: conversions, flags, and its ways to global memory.
#include "npuviz/intrinsics/scalar.h"

#include "npuviz/intrinsics/registers.h"
#include "npuviz/intrinsics/sync.h"
#include "npuviz/scalars.h"
#include "npuviz/sync.h"
#include "npuviz/system.h"
#include "operands.h"

using namespace npuviz;
using AscendC::RoundMode;

half conv_f322f16o(float value) { return round_to_half(value, RoundMode::CAST_ODD); }
int64_t conv_f322s32a(float value) { return AscendC::ScalarCast<float, int32_t, RoundMode::CAST_ROUND>(value); }
int64_t conv_f322s32c(float value) { return AscendC::ScalarCast<float, int32_t, RoundMode::CAST_CEIL>(value); }
int64_t conv_f322s32f(float value) { return AscendC::ScalarCast<float, int32_t, RoundMode::CAST_FLOOR>(value); }
int64_t conv_f322s32r(float value) { return AscendC::ScalarCast<float, int32_t, RoundMode::CAST_RINT>(value); }

void pipe_barrier(pipe_t pipe) { barrier(pipe); }
void ffts_cross_core_sync(pipe_t pipe, uint64_t config) {
    set_cross_core_flag(config >> 4 & 3, pipe, config >> 8 & 15);
}
void wait_flag_dev(int64_t id) { wait_cross_core_flag(id); }

void dcci(const volatile void* line, uint64_t entire, uint64_t) {
    flush_cache(entire ? View() : view_at(uint64_t(line), DType::uint8), entire);
}

namespace npuviz::intrinsic {
namespace {

template <class T>
int64_t sum_of(int64_t left, int64_t right) {
    return bits_of(T(from_bits<T>(left) + from_bits<T>(right)));
}

}  // namespace

int64_t load_past_cache(Pointer element) { return load_bits(view_of(Buffer::GM, element), 0); }

void store_past_cache(Pointer element, int64_t bits) {
    const View view = view_of(Buffer::GM, element);
    store_bits(view, 0, bits);
    flush_cache(view, false);
}

void add_past_cache(Pointer element, int64_t bits) {
    constexpr int64_t (*SUMS[])(int64_t, int64_t) = {
        nullptr,          sum_of<float>,  sum_of<half>,       sum_of<int16_t>,
        sum_of<uint32_t>, sum_of<int8_t>, sum_of<bfloat16_t>, nullptr};
    const auto sum = SUMS[get_st_atomic_cfg() & 7];
    store_past_cache(element, sum ? sum(load_past_cache(element), bits) : bits);
}

}  // namespace npuviz::intrinsic
