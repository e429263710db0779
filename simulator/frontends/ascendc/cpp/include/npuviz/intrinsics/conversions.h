// The vector unit's conversions. A name gives the two types, and then a letter for the rounding.
#pragma once

#include "npuviz/intrinsics/vector.h"

namespace npuviz::intrinsic {

enum class Rounding : uint8_t { plain, r, f, c, a, z, o };

void convert(Pointer dst, Pointer src, Rounding rounding, const Strides& strides);
void quantize(Pointer dst, Pointer src, bool by_table, bool high_half, const Strides& strides);

}  // namespace npuviz::intrinsic

#define NPUVIZ_CONVERSION(name, source, target, rounding)                                                     \
    NPUVIZ_UNARY_FORMS(inline, vconv_##name, (NPUVIZ_TWO), (),                                                \
                       convert(dst.as(npuviz::DType::target), src.as(npuviz::DType::source), Rounding::rounding, strides))
#define NPUVIZ_ROUNDED(name, source, target)      \
    NPUVIZ_CONVERSION(name##r, source, target, r) \
    NPUVIZ_CONVERSION(name##f, source, target, f) \
    NPUVIZ_CONVERSION(name##c, source, target, c) \
    NPUVIZ_CONVERSION(name##a, source, target, a) \
    NPUVIZ_CONVERSION(name##z, source, target, z)
NPUVIZ_CONVERSION(bf162f32, bfloat16, float32, plain)
NPUVIZ_CONVERSION(deq, int32, float16, plain)
NPUVIZ_CONVERSION(f162f32, float16, float32, plain)
NPUVIZ_CONVERSION(f162s4, float16, int4, plain)
NPUVIZ_CONVERSION(f162s8, float16, int8, plain)
NPUVIZ_CONVERSION(f162u8, float16, uint8, plain)
NPUVIZ_CONVERSION(f322f16, float32, float16, plain)
NPUVIZ_CONVERSION(f322f16o, float32, float16, o)
NPUVIZ_CONVERSION(s162f16, int16, float16, plain)
NPUVIZ_CONVERSION(s162f32, int16, float32, plain)
NPUVIZ_CONVERSION(s322f32, int32, float32, plain)
NPUVIZ_CONVERSION(s322s16, int32, int16, plain)
NPUVIZ_CONVERSION(s322s64, int32, int64, plain)
NPUVIZ_CONVERSION(s42f16, int4, float16, plain)
NPUVIZ_CONVERSION(s642s32, int64, int32, plain)
NPUVIZ_CONVERSION(s82f16, int8, float16, plain)
NPUVIZ_CONVERSION(u82f16, uint8, float16, plain)
NPUVIZ_ROUNDED(bf162s32, bfloat16, int32)
NPUVIZ_ROUNDED(f162s16, float16, int16)
NPUVIZ_ROUNDED(f162s32, float16, int32)
NPUVIZ_ROUNDED(f162s4, float16, int4)
NPUVIZ_ROUNDED(f162s8, float16, int8)
NPUVIZ_ROUNDED(f162u8, float16, uint8)
NPUVIZ_ROUNDED(f322bf16, float32, bfloat16)
NPUVIZ_ROUNDED(f322f16, float32, float16)
NPUVIZ_ROUNDED(f322f32, float32, float32)
NPUVIZ_ROUNDED(f322s16, float32, int16)
NPUVIZ_ROUNDED(f322s32, float32, int32)
NPUVIZ_ROUNDED(f322s64, float32, int64)
NPUVIZ_ROUNDED(s162f16, int16, float16)
NPUVIZ_ROUNDED(s322f32, int32, float32)
NPUVIZ_ROUNDED(s642f32, int64, float32)
#undef NPUVIZ_ROUNDED
#undef NPUVIZ_CONVERSION

// These fill the high or the low half of each block, with the scale that set_deqscale gave or points to.
NPUVIZ_UNARY_FORMS(inline, vconv_deqs162b8h, (NPUVIZ_TWO), (), quantize(dst, src, false, true, strides))
NPUVIZ_UNARY_FORMS(inline, vconv_deqs162b8l, (NPUVIZ_TWO), (), quantize(dst, src, false, false, strides))
NPUVIZ_UNARY_FORMS(inline, vconv_vdeqs162b8h, (NPUVIZ_TWO), (), quantize(dst, src, true, true, strides))
NPUVIZ_UNARY_FORMS(inline, vconv_vdeqs162b8l, (NPUVIZ_TWO), (), quantize(dst, src, true, false, strides))
