// The cube core's instructions. A pointer's buffer follows from the name.
#pragma once

#include <initializer_list>

#include "npuviz/intrinsics/copies.h"

enum QuantMode_t {
    NoQuant = 0,
    F322F16 = 1,
    VQF322HIF8_PRE = 2,
    QF322HIF8_PRE = 3,
    VREQ8 = 8,
    REQ8 = 9,
    VDEQF16 = 10,
    DEQF16 = 11,
    VSHIFTS322S16 = 12,
    SHIFTS322S16 = 13,
    VQF322FP8_PRE = 12,
    QF322FP8_PRE = 13,
    VQF322F32_PRE = 14,
    QF322F32_PRE = 15,
    F322BF16 = 16,
    VREQ4 = 21,
    REQ4 = 22,
    VQF322B8_PRE = 23,
    QF322B8_PRE = 24,
    VQF322S4_PRE = 25,
    QF322S4_PRE = 26,
    VDEQS16 = 27,
    DEQS16 = 28,
    VQF322F16_PRE = 31,
    QF322F16_PRE = 32,
    VQF322BF16_PRE = 33,
    QF322BF16_PRE = 34,
    VQS322BF16_PRE = 35,
    QS322BF16_PRE = 36
};
enum ufmode_t { UFMode0, UFMode2 = 2, UFMode3 };  // values of a unitFlag
using unit_flag_t = ufmode_t;
enum csize_t { CSIZE0, CSIZE1 };

// A bare `dec` would clash with std::dec in the host code beside a kernel.
namespace __cce_scalar {
enum addr_cal_mode_t { inc, dec };
}
using __cce_scalar::addr_cal_mode_t, __cce_scalar::inc;

namespace npuviz::intrinsic {

struct Fractals {
    int64_t first, repeat, src_stride, dst_gap;
};
Fractals unpack_fractals(uint64_t config);

struct Product {
    uint16_t m, k, n;
    uint8_t unit_flag;
    bool pads_k, from_bias, from_zero;
};
Product unpack_product(uint64_t config);

void copy_to_nz(DType word, Pointer dst, Pointer src, uint64_t source, uint64_t target);
void load_fractals(Buffer to, Pointer dst, Buffer from, Pointer src, const Fractals& fractals, bool transposes,
                   bool descends);
void load_squares(Buffer to, Pointer dst, Pointer src, const Fractals& squares, bool descends, int64_t fractal_gap);
void load_windows(Buffer to, Pointer dst, Pointer src, uint64_t extent, uint64_t filter);
void fill_matrix(Buffer buffer, Pointer dst, uint64_t config, int64_t bits, int64_t value_bytes);
// The address of the bias is in the high half of `c`.
void multiply(Pointer c, Pointer a, Pointer b, const Product& product);
void copy_result(Buffer to, Pointer dst, Pointer src, uint64_t sizes, uint64_t modes);

// A word of fields, each given as a value and a width. One that does not fit is reported.
struct Field {
    const char* name;
    int64_t value;
    int width;
};
uint64_t packed(std::initializer_list<Field> fields);

}  // namespace npuviz::intrinsic

#define NPUVIZ_FIELD(name, width) {#name, name, width}

#define NPUVIZ_TO_NZ(suffix, word)                                                                                     \
    inline void copy_gm_to_cbuf_multi_nd2nz_##suffix(NPUVIZ_ENDS, uint64_t source, uint64_t target) {                  \
        npuviz::intrinsic::copy_to_nz(npuviz::DType::word, dst, src, source, target);                                  \
    }                                                                                                                  \
    inline void copy_gm_to_cbuf_multi_nd2nz_##suffix(NPUVIZ_ENDS, uint8_t sid, uint16_t ndNum, uint16_t n, uint16_t d, \
                                                     uint16_t srcMatrix, uint16_t srcD, uint16_t dstC0, uint16_t dstN, \
                                                     uint16_t dstMatrix) {                                             \
        using npuviz::intrinsic::packed;                                                                               \
        copy_gm_to_cbuf_multi_nd2nz_##suffix(                                                                          \
            dst, src,                                                                                                  \
            packed({NPUVIZ_FIELD(sid, 4), NPUVIZ_FIELD(ndNum, 12), NPUVIZ_FIELD(n, 16), NPUVIZ_FIELD(d, 16),           \
                    NPUVIZ_FIELD(srcMatrix, 16)}),                                                                     \
            packed({NPUVIZ_FIELD(srcD, 16), NPUVIZ_FIELD(dstC0, 16), NPUVIZ_FIELD(dstN, 16),                           \
                    NPUVIZ_FIELD(dstMatrix, 16)}));                                                                    \
    }
NPUVIZ_TO_NZ(b8, uint8)
NPUVIZ_TO_NZ(b16, uint16)
NPUVIZ_TO_NZ(b32s, uint32)
#undef NPUVIZ_TO_NZ

#define NPUVIZ_FRACTALS uint16_t first, uint8_t repeat, uint16_t srcStride
#define NPUVIZ_AS_GIVEN(pointer) pointer
#define NPUVIZ_AS_INT4(pointer) pointer.as(npuviz::DType::int4)
#define NPUVIZ_LOAD(TO, FROM, typed, ...) \
    npuviz::intrinsic::load_fractals(npuviz::Buffer::TO, typed(dst), npuviz::Buffer::FROM, typed(src), __VA_ARGS__)
#define NPUVIZ_NO_HARDWARE_WAIT \
    if (waits) npuviz::unsupported("hwWaitCtrl")

#define NPUVIZ_FROM_L1(name, TO, typed)                                                                                \
    inline void name(NPUVIZ_ENDS, uint64_t config, bool transposes, uint8_t order = inc) {                             \
        NPUVIZ_LOAD(TO, L1, typed, npuviz::intrinsic::unpack_fractals(config), transposes, order);                     \
    }                                                                                                                  \
    inline void name(NPUVIZ_ENDS, NPUVIZ_FRACTALS, uint8_t /*sid*/, bool transposes, addr_cal_mode_t order = inc) {    \
        NPUVIZ_LOAD(TO, L1, typed, {first, repeat, srcStride, 0}, transposes, order);                                  \
    }                                                                                                                  \
    inline void name(NPUVIZ_ENDS, NPUVIZ_FRACTALS, uint16_t dstGap, uint8_t /*sid*/, bool transposes, uint8_t order) { \
        NPUVIZ_LOAD(TO, L1, typed, {first, repeat, srcStride, dstGap}, transposes, order);                             \
    }                                                                                                                  \
    inline void name(NPUVIZ_ENDS, NPUVIZ_FRACTALS, uint16_t dstGap, uint8_t sid, bool waits, bool transposes,          \
                     uint8_t order) {                                                                                  \
        NPUVIZ_NO_HARDWARE_WAIT;                                                                                       \
        name(dst, src, first, repeat, srcStride, dstGap, sid, transposes, order);                                      \
    }
NPUVIZ_FROM_L1(load_cbuf_to_ca, L0A, NPUVIZ_AS_GIVEN)
NPUVIZ_FROM_L1(load_cbuf_to_cb, L0B, NPUVIZ_AS_GIVEN)
NPUVIZ_FROM_L1(load_cbuf_to_ca_s4, L0A, NPUVIZ_AS_INT4)
NPUVIZ_FROM_L1(load_cbuf_to_cb_s4, L0B, NPUVIZ_AS_INT4)
#undef NPUVIZ_FROM_L1

#define NPUVIZ_FROM_GM(name, TO, typed)                                                                       \
    inline void name(NPUVIZ_ENDS, uint64_t config, uint8_t order = inc) {                                     \
        NPUVIZ_LOAD(TO, GM, typed, npuviz::intrinsic::unpack_fractals(config), false, order);                 \
    }                                                                                                         \
    inline void name(NPUVIZ_ENDS, NPUVIZ_FRACTALS, uint8_t /*sid*/, addr_cal_mode_t order = inc) {            \
        NPUVIZ_LOAD(TO, GM, typed, {first, repeat, srcStride, 0}, false, order);                              \
    }                                                                                                         \
    inline void name(NPUVIZ_ENDS, NPUVIZ_FRACTALS, uint16_t dstGap, uint8_t /*sid*/, uint8_t order) {         \
        NPUVIZ_LOAD(TO, GM, typed, {first, repeat, srcStride, dstGap}, false, order);                         \
    }                                                                                                         \
    inline void name(NPUVIZ_ENDS, NPUVIZ_FRACTALS, uint16_t dstGap, uint8_t sid, bool waits, uint8_t order) { \
        NPUVIZ_NO_HARDWARE_WAIT;                                                                              \
        name(dst, src, first, repeat, srcStride, dstGap, sid, order);                                         \
    }
NPUVIZ_FROM_GM(load_gm_to_ca, L0A, NPUVIZ_AS_GIVEN)
NPUVIZ_FROM_GM(load_gm_to_cb, L0B, NPUVIZ_AS_GIVEN)
NPUVIZ_FROM_GM(load_gm_to_cbuf, L1, NPUVIZ_AS_GIVEN)
NPUVIZ_FROM_GM(load_gm_to_ca_s4, L0A, NPUVIZ_AS_INT4)
NPUVIZ_FROM_GM(load_gm_to_cb_s4, L0B, NPUVIZ_AS_INT4)
#undef NPUVIZ_FROM_GM

#define NPUVIZ_TRANSPOSING(name, TO, typed)                                                                         \
    inline void name(NPUVIZ_ENDS, uint64_t config, uint64_t fractalGap) {                                           \
        using namespace npuviz::intrinsic;                                                                          \
        load_squares(npuviz::Buffer::TO, typed(dst), typed(src), unpack_fractals(config), config >> 63,             \
                     uint16_t(fractalGap));                                                                         \
    }                                                                                                               \
    inline void name(NPUVIZ_ENDS, NPUVIZ_FRACTALS, uint16_t dstGap, bool descends, uint16_t fractalGap) {           \
        npuviz::intrinsic::load_squares(npuviz::Buffer::TO, typed(dst), typed(src), {first, repeat, srcStride, dstGap}, \
                                        descends, fractalGap);                                                      \
    }
NPUVIZ_TRANSPOSING(load_cbuf_to_ca_transpose, L0A, NPUVIZ_AS_GIVEN)
NPUVIZ_TRANSPOSING(load_cbuf_to_cb_transpose, L0B, NPUVIZ_AS_GIVEN)
NPUVIZ_TRANSPOSING(load_cbuf_to_cb_transpose_s4, L0B, NPUVIZ_AS_INT4)
#undef NPUVIZ_TRANSPOSING

// The image's size and padding are in the registers of set_fmatrix and set_padding.
#define NPUVIZ_WINDOWS(name, TO, typed)                                                                               \
    inline void name(NPUVIZ_ENDS, uint64_t extent, uint64_t filter) {                                                 \
        npuviz::intrinsic::load_windows(npuviz::Buffer::TO, typed(dst), typed(src), extent, filter);                  \
    }                                                                                                                 \
    inline void name(NPUVIZ_ENDS, uint16_t stepK, uint16_t stepM, uint16_t posK, uint16_t posM, uint8_t strideW,      \
                     uint8_t strideH, uint8_t filterW, uint8_t filterH, uint8_t dilationW, uint8_t dilationH,         \
                     bool wideW, bool wideH, bool transposes, bool secondImage, uint16_t channels) {                  \
        using npuviz::intrinsic::packed;                                                                              \
        name(dst, src,                                                                                                \
             packed({NPUVIZ_FIELD(stepK, 16), NPUVIZ_FIELD(stepM, 16), NPUVIZ_FIELD(posK, 16), NPUVIZ_FIELD(posM, 16)}), \
             packed({NPUVIZ_FIELD(strideW, 6), NPUVIZ_FIELD(strideH, 6), NPUVIZ_FIELD(filterW, 8),                    \
                     NPUVIZ_FIELD(filterH, 8), NPUVIZ_FIELD(dilationW, 8), NPUVIZ_FIELD(dilationH, 8),                \
                     NPUVIZ_FIELD(wideW, 1), NPUVIZ_FIELD(wideH, 1), NPUVIZ_FIELD(transposes, 1),                     \
                     NPUVIZ_FIELD(secondImage, 1), NPUVIZ_FIELD(channels, 16)}));                                     \
    }
NPUVIZ_WINDOWS(img2colv2_cbuf_to_ca, L0A, NPUVIZ_AS_GIVEN)
NPUVIZ_WINDOWS(img2colv2_cbuf_to_cb, L0B, NPUVIZ_AS_GIVEN)
NPUVIZ_WINDOWS(img2colv2_cbuf_to_ca_s4, L0A, NPUVIZ_AS_INT4)
#undef NPUVIZ_WINDOWS

// The value is a pattern of 16 or 32 bits, whatever the destination's type.
#define NPUVIZ_FILL(name, BUFFER, Value)                                                                          \
    inline void name(npuviz::intrinsic::Pointer dst, uint64_t config, Value value) {                              \
        npuviz::intrinsic::fill_matrix(npuviz::Buffer::BUFFER, dst, config, npuviz::bits_of(value), sizeof value); \
    }
#define NPUVIZ_FILLS(name, BUFFER)                                                                 \
    NPUVIZ_FILL(name##_h, BUFFER, half)                                                            \
    NPUVIZ_FILL(name##_bf16, BUFFER, bfloat16_t)                                                   \
    NPUVIZ_FILL(name##_ui, BUFFER, uint32_t)                                                       \
    template <class Value>                                                                         \
    void name(npuviz::intrinsic::Pointer dst, uint64_t config, Value value) {                      \
        if constexpr (std::is_same_v<Value, half>) name##_h(dst, config, value);                   \
        else if constexpr (std::is_same_v<Value, bfloat16_t>) name##_bf16(dst, config, value);     \
        else if (npuviz::size_of(dst.dtype) == 2) name##_h(dst, config, npuviz::from_bits<half>(value)); \
        else name##_ui(dst, config, value);                                                        \
    }
NPUVIZ_FILLS(create_ca_matrix, L0A)
NPUVIZ_FILLS(create_cb_matrix, L0B)
NPUVIZ_FILLS(create_cbuf_matrix, L1)
#undef NPUVIZ_FILLS
#undef NPUVIZ_FILL

#define NPUVIZ_MATRICES npuviz::intrinsic::Pointer c, npuviz::intrinsic::Pointer a, npuviz::intrinsic::Pointer b
#define NPUVIZ_SIZES uint16_t m, uint16_t k, uint16_t n
#define NPUVIZ_PRODUCTS(name, typed)                                                                                  \
    inline void name(NPUVIZ_MATRICES, uint64_t config) {                                                              \
        npuviz::intrinsic::multiply(c, typed(a), typed(b), npuviz::intrinsic::unpack_product(config));                \
    }                                                                                                                 \
    inline void name(NPUVIZ_MATRICES, NPUVIZ_SIZES, uint8_t unitFlag, bool padsK, bool fromBias, bool fromZero) {     \
        npuviz::intrinsic::multiply(c, typed(a), typed(b), {m, k, n, unitFlag, padsK, fromBias, fromZero});           \
    }                                                                                                                 \
    inline void name(NPUVIZ_MATRICES, uint64_t bias, NPUVIZ_SIZES, uint8_t unitFlag, bool padsK, bool fromBias,       \
                     bool fromZero) {                                                                                 \
        name({uint32_t(c.address) | bias << 32, c.dtype}, a, b, m, k, n, unitFlag, padsK, fromBias, fromZero);        \
    }                                                                                                                 \
    inline void name(NPUVIZ_MATRICES, NPUVIZ_SIZES, uint8_t featureOffset, uint8_t maskOffset, uint8_t unitFlag,      \
                     bool padsK, bool hasWeightOffset, bool fromBias, bool fromZero) {                                \
        if (featureOffset || maskOffset || hasWeightOffset) npuviz::unsupported("offsets for its operands");          \
        name(c, a, b, m, k, n, unitFlag, padsK, fromBias, fromZero);                                                  \
    }
NPUVIZ_PRODUCTS(mad, NPUVIZ_AS_GIVEN)
NPUVIZ_PRODUCTS(mad_s4, NPUVIZ_AS_INT4)
#undef NPUVIZ_PRODUCTS
#undef NPUVIZ_SIZES
#undef NPUVIZ_MATRICES

// Scales come from the registers of set_quant_pre and set_fpc, and the number of matrices from that of set_nd_para.
#define NPUVIZ_FIXPIPE(name, TO)                                                                                       \
    inline void name(NPUVIZ_ENDS, uint64_t sizes, uint64_t modes) {                                                    \
        npuviz::intrinsic::copy_result(npuviz::Buffer::TO, dst, src, sizes, modes);                                    \
    }                                                                                                                  \
    inline void name(NPUVIZ_ENDS, uint8_t sid, uint16_t nSize, uint16_t mSize, uint32_t dstStride, uint16_t srcStride, \
                     uint8_t unitFlag, int64_t quantPre, uint8_t reluPre, bool channelSplit, bool nz2nd) {             \
        using npuviz::intrinsic::packed;                                                                               \
        name(dst, src,                                                                                                 \
             packed({NPUVIZ_FIELD(sid, 4), NPUVIZ_FIELD(nSize, 12), NPUVIZ_FIELD(mSize, 16), NPUVIZ_FIELD(dstStride, 32)}), \
             packed({NPUVIZ_FIELD(srcStride, 32), NPUVIZ_FIELD(unitFlag, 2), NPUVIZ_FIELD(quantPre, 5),                \
                     NPUVIZ_FIELD(reluPre, 3), NPUVIZ_FIELD(channelSplit, 1), NPUVIZ_FIELD(nz2nd, 1)}));               \
    }
NPUVIZ_FIXPIPE(copy_matrix_cc_to_gm, GM)
NPUVIZ_FIXPIPE(copy_matrix_cc_to_cbuf, L1)
#undef NPUVIZ_FIXPIPE

#undef NPUVIZ_NO_HARDWARE_WAIT
#undef NPUVIZ_LOAD
#undef NPUVIZ_AS_INT4
#undef NPUVIZ_AS_GIVEN
#undef NPUVIZ_FRACTALS
#undef NPUVIZ_FIELD
