// Arithmetic on the scalar unit, and the type traits that kernels use in place of the standard library's.
#pragma once

#include <algorithm>
#include <tuple>
#include <utility>

#include "npuviz/constants.h"
#include "npuviz/intrinsics/scalar.h"

namespace npuviz {

double round_to_whole(double value, AscendC::RoundMode mode);
half round_to_half(float value, AscendC::RoundMode mode);

template <class A, class B>
using Whole = std::enable_if_t<std::is_integral_v<decltype(A{} + B{})>, decltype(A{} + B{})>;

}  // namespace npuviz

namespace AscendC {

// Not templates, like the vendor's, so that a user's own templates of these names win or lose alike.
constexpr uint32_t Ceil(uint32_t count, uint32_t unit) { return unit ? (count + unit - 1) / unit : 0; }
constexpr uint32_t DivCeil(uint32_t count, uint32_t unit) { return Ceil(count, unit); }
constexpr uint32_t AlignUp(uint32_t count, uint32_t unit) { return Ceil(count, unit) * unit; }
constexpr int32_t CeilDivision(int32_t count, int32_t unit) { return unit ? (count + unit - 1) / unit : 0; }

// The empty pack makes it lose to a user's own.
template <class A, class B, class... None>
constexpr npuviz::Whole<A, B> CeilAlign(A count, B unit, None...) {
    return unit ? (count + unit - 1) / unit * unit : 0;
}

template <class T>
constexpr float ToFloat(const T& value) {
    return value;
}
constexpr bfloat16_t ToBfloat16(float value) { return value; }
constexpr bfloat16_t Cast(const float& value) { return value; }
template <class T, std::enable_if_t<std::is_same_v<T, bfloat16_t>, int> = 0>
constexpr float Cast(const T& value) {
    return value;
}

template <class From, class To, RoundMode mode>
To ScalarCast(From value) {
    if constexpr (std::is_same_v<To, half>) return npuviz::round_to_half(value, mode);
    else return To(std::clamp<double>(npuviz::round_to_whole(value, mode), INT32_MIN, INT32_MAX));
}
template <class From, class To, RoundMode mode>
To Cast(npuviz::Scalar<From> value) {
    return ScalarCast<From, To, mode>(value);
}

template <int bit>
int64_t GetBitCount(uint64_t bits) {
    return __builtin_popcountll(bit ? bits : ~bits);
}
template <int bit>
int64_t GetSFFValue(uint64_t bits) {
    return __builtin_ffsll(bit ? bits : ~bits) - 1;
}
inline int64_t CountLeadingZero(uint64_t bits) { return bits ? __builtin_clzll(bits) : 64; }
inline int64_t CountBitsCntSameAsSignBit(int64_t bits) {
    return bits == 0 || bits == -1 ? -1 : __builtin_clrsbll(bits);
}
template <int bit>
int64_t ScalarGetCountOfValue(uint64_t bits) {
    return GetBitCount<bit>(bits);
}
template <int bit>
int64_t ScalarGetSFFValue(uint64_t bits) {
    return GetSFFValue<bit>(bits);
}
inline int64_t ScalarCountLeadingZero(uint64_t bits) { return CountLeadingZero(bits); }

template <class T>
uint64_t GetScalarBitcodeValue(T value) {
    return npuviz::bits_of(value);
}

using TrueType = std::true_type;
using FalseType = std::false_type;
template <class A, class B>
struct IsSameType : std::is_same<A, B> {};
template <bool condition, class A, class B>
struct Conditional : std::conditional<condition, A, B> {};
template <class T, class... Allowed>
constexpr bool SupportType() {
    return (std::is_same_v<T, Allowed> || ...);
}

namespace Std {

using namespace ::std;

template <class A, class B>
constexpr auto min(A left, B right) {
    return right < left ? right : left;
}
template <class A, class B>
constexpr auto max(A left, B right) {
    return left < right ? right : left;
}
template <size_t value>
using Int = integral_constant<size_t, value>;

}  // namespace Std
}  // namespace AscendC
