// The scalar unit's instructions.
#pragma once

#include "npuviz/intrinsics/operands.h"

inline int64_t bcnt0(uint64_t bits) { return __builtin_popcountll(~bits); }
inline int64_t bcnt1(uint64_t bits) { return __builtin_popcountll(bits); }
inline int64_t sff0(uint64_t bits) { return __builtin_ffsll(~bits) - 1; }
inline int64_t sff1(uint64_t bits) { return __builtin_ffsll(bits) - 1; }
inline int64_t clz(uint64_t bits) { return bits ? __builtin_clzll(bits) : 64; }
inline int64_t sflbits(int64_t bits) { return bits == 0 || bits == -1 ? -1 : __builtin_clrsbll(bits); }
constexpr uint64_t sbitset1(uint64_t bits, int64_t position) { return bits | uint64_t{1} << position; }
constexpr uint64_t sbitset0(uint64_t bits, int64_t position) { return bits & ~(uint64_t{1} << position); }
constexpr uint64_t get_imm(uint64_t lowest, uint64_t second = 0, uint64_t third = 0, uint64_t highest = 0) {
    return lowest | second << 16 | third << 32 | highest << 48;
}

half conv_f322f16o(float value);
int64_t conv_f322s32a(float value);
int64_t conv_f322s32c(float value);
int64_t conv_f322s32f(float value);
int64_t conv_f322s32r(float value);

namespace npuviz::intrinsic {

int64_t load_past_cache(Pointer element);
void store_past_cache(Pointer element, int64_t bits);
void add_past_cache(Pointer element, int64_t bits);

}  // namespace npuviz::intrinsic

// These reach global memory past the cache. The offset is in bytes.
template <class T>
uint64_t ld_dev(T* src, int16_t offset) {
    return npuviz::intrinsic::load_past_cache((T*)((char*)src + offset));
}
template <class T>
void st_dev(npuviz::Scalar<T> value, T* dst, int16_t offset) {
    npuviz::intrinsic::store_past_cache((T*)((char*)dst + offset), npuviz::bits_of(value));
}
template <class T>
void st_atomic(npuviz::Scalar<T> value, T* dst) {
    npuviz::intrinsic::add_past_cache(dst, npuviz::bits_of(value));
}

// The empty pack makes these lose to std's and to a user's own.
template <class A, class B, class... None>
constexpr std::enable_if_t<sizeof...(None) == 0, std::common_type_t<A, B>> min(A left, B right, None...) {
    return right < left ? right : left;
}
template <class A, class B, class... None>
constexpr std::enable_if_t<sizeof...(None) == 0, std::common_type_t<A, B>> max(A left, B right, None...) {
    return left < right ? right : left;
}

// The address of a tile, whichever its buffer. Scalar code can follow it if that is UB.
template <class T>
T* __cce_get_tile_ptr(T* tile) {
    return npuviz::intrinsic::IntoUb(tile);
}

namespace bisheng::cce {}
