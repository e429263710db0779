// 16-bit floats for tiling functions, which put their bits into the tiling data.
#pragma once

#include "npuviz/numbers.h"

namespace Ops::Base {

struct fp16_t {
    uint16_t val = 0;

    fp16_t() = default;
    fp16_t(uint16_t bits) : val(bits) {}
    template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
    fp16_t(Number value) : val(half(float(value)).bits) {}
    // Only the constructor takes a `uint16_t` for bits.
    template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
    fp16_t& operator=(Number value) {
        return *this = fp16_t(float(value));
    }
    float toFloat() const { return npuviz::from_bits<half>(val); }
    operator float() const { return toFloat(); }

    fp16_t& operator+=(float other) { return *this = toFloat() + other; }
    fp16_t& operator-=(float other) { return *this = toFloat() - other; }
    fp16_t& operator*=(float other) { return *this = toFloat() * other; }
    fp16_t& operator/=(float other) { return *this = toFloat() / other; }
};

// Two of them give a third, rounded. Any other mixture goes through float.
#define NPUVIZ_ARITHMETIC(symbol)                                          \
    template <class T, std::enable_if_t<std::is_same_v<T, fp16_t>, int> = 0> \
    fp16_t operator symbol(T left, T right) {                              \
        return left.toFloat() symbol right.toFloat();                      \
    }
NPUVIZ_ARITHMETIC(+)
NPUVIZ_ARITHMETIC(-)
NPUVIZ_ARITHMETIC(*)
NPUVIZ_ARITHMETIC(/)
#undef NPUVIZ_ARITHMETIC

}  // namespace Ops::Base
