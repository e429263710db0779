// Element types. The compilers' own 16-bit floats are missing or disagree, so these are plain structs.
#pragma once

#include <cstdint>
#include <type_traits>

namespace npuviz {

// The simulator's numbering: `& 15` is the size in bytes. int4 lies two to a byte.
enum class DType : uint8_t {
    uint8 = 0x01,
    uint16 = 0x02,
    uint32 = 0x04,
    uint64 = 0x08,
    int4 = 0x10,
    int8 = 0x11,
    int16 = 0x12,
    int32 = 0x14,
    int64 = 0x18,
    float16 = 0x22,
    float32 = 0x24,
    bfloat16 = 0x32
};

constexpr int64_t size_of(DType dtype) { return dtype == DType::int4 ? 1 : static_cast<int>(dtype) & 15; }
constexpr int64_t width_of(DType dtype) { return dtype == DType::int4 ? 4 : 8 * size_of(dtype); }
constexpr int64_t bytes_of(DType dtype, int64_t count) { return count * width_of(dtype) / 8; }
constexpr bool is_float(DType dtype) { return dtype >= DType::float16; }

template <int FractionBits>
struct SmallFloat {
    uint16_t bits;

    SmallFloat() = default;
    template <class T, std::enable_if_t<std::is_convertible_v<T, double>, int> = 0>
    constexpr SmallFloat(T value) : bits(nearest(static_cast<double>(value))) {}

    constexpr operator float() const {
        const uint32_t sign = uint32_t{bits} >> 15 << 31, magnitude = bits & 0x7fff;
        const uint32_t widened = magnitude << (23 - FractionBits);
        if (magnitude >= INFINITE) return __builtin_bit_cast(float, sign | 0x7f800000u | widened);
        return __builtin_bit_cast(float, sign | widened) * __builtin_bit_cast(float, uint32_t{254 - BIAS} << 23);
    }

    constexpr SmallFloat operator-() const { return -float(*this); }
    constexpr SmallFloat& operator+=(float other) { return *this = float(*this) + other; }
    constexpr SmallFloat& operator-=(float other) { return *this = float(*this) - other; }
    constexpr SmallFloat& operator*=(float other) { return *this = float(*this) * other; }
    constexpr SmallFloat& operator/=(float other) { return *this = float(*this) / other; }
    constexpr float ToFloat() const { return *this; }

private:
    static constexpr int BIAS = (1 << (14 - FractionBits)) - 1;
    static constexpr uint32_t INFINITE = 0x7fff >> FractionBits << FractionBits;

    // Ties go to even.
    static constexpr uint16_t nearest(double value) {
        const uint64_t wide = __builtin_bit_cast(uint64_t, value);
        const uint32_t sign = wide >> 63 << 15;
        if (value != value) return sign | INFINITE | 1 << (FractionBits - 1);
        const int exponent = int(wide >> 52 & 0x7ff) - 1023 + BIAS;
        const int dropped = 52 - FractionBits + (exponent < 1 ? 1 - exponent : 0);
        if (dropped > 54) return sign;
        const uint64_t digits = (wide & ((1ull << 52) - 1)) | 1ull << 52;
        const uint64_t kept = (digits + (1ull << (dropped - 1)) - 1 + (digits >> dropped & 1)) >> dropped;
        const uint64_t magnitude = kept + (uint64_t(exponent < 1 ? 0 : exponent - 1) << FractionBits);
        return sign | (magnitude < INFINITE ? magnitude : INFINITE);
    }
};

// Two operands of one small type give that type; any other mixture goes through float.
#define NPUVIZ_ARITHMETIC(symbol)                                              \
    template <int Bits>                                                        \
    constexpr SmallFloat<Bits> operator symbol(SmallFloat<Bits> left, SmallFloat<Bits> right) { \
        return float(left) symbol float(right);                                \
    }
NPUVIZ_ARITHMETIC(+)
NPUVIZ_ARITHMETIC(-)
NPUVIZ_ARITHMETIC(*)
NPUVIZ_ARITHMETIC(/)
#undef NPUVIZ_ARITHMETIC

struct Int4 {
    int8_t bits;

    Int4() = default;
    constexpr Int4(int value) : bits(value & 15) {}
    constexpr operator int() const { return (bits ^ 8) - 8; }
};

}  // namespace npuviz

using half = npuviz::SmallFloat<10>;
using bfloat16_t = npuviz::SmallFloat<7>;
using int4b_t = npuviz::Int4;
using float16_t = half;
using float32_t = float;
// Later chips' small floats are plain bytes on this one.
using fp8_e5m2_t = uint8_t;
using fp8_e4m3fn_t = uint8_t;
using fp8_e8m0_t = uint8_t;
using fp4x2_e2m1_t = uint8_t;
using fp4x2_e1m2_t = uint8_t;

namespace npuviz {

// Anything else counts as unsigned integers of its size, or as bytes.
template <class T>
constexpr DType dtype_of = std::is_same_v<const T, const half>            ? DType::float16
                           : std::is_same_v<const T, const bfloat16_t>    ? DType::bfloat16
                           : std::is_same_v<const T, const float>         ? DType::float32
                           : std::is_same_v<const T, const int4b_t>       ? DType::int4
                           : std::is_integral_v<T> && std::is_signed_v<T> ? DType(0x10 | sizeof(T))
                           : sizeof(T) <= 8 && 8 % sizeof(T) == 0         ? DType(sizeof(T))
                                                                          : DType::uint8;

// A value's bit pattern, as instructions carry scalars.
template <class T>
int64_t bits_of(T value) {
    static_assert(sizeof(T) <= 8, "a scalar has at most 8 bytes");
    union {
        int64_t bits;
        T value;
    } both{0};
    both.value = value;
    return both.bits;
}

template <class T>
T from_bits(int64_t bits) {
    union {
        int64_t bits;
        T value;
    } both{bits};
    return both.value;
}

// For a scalar parameter that takes the tensors' type, whatever type its argument has.
template <class T>
using Scalar = typename std::enable_if<true, T>::type;

}  // namespace npuviz
