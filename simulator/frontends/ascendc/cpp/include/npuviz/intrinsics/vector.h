// The vector unit's instructions. They use the core's mask as it is. Each has a long form, and one with packed words.
#pragma once

#include "npuviz/intrinsics/operands.h"

enum Order_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };
enum ub_addr8_t { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };
enum vpart_t { L128, H128 };

namespace npuviz::intrinsic {

struct Strides {
    enum Form : uint8_t { UNARY, BINARY, REDUCED } form;
    int64_t repeat, dst_block, src0_block, src1_block, dst_repeat, src0_repeat, src1_repeat;
};
Strides unpack(Strides::Form form, uint64_t config);

enum class Relation : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class Reduction : uint8_t { SUM, MAX, MIN };
enum class Among : uint8_t { REPEAT, BLOCK, PAIR };

#define NPUVIZ_UNARY_INSTRUCTIONS(each) \
    each(vabs, Abs) each(vexp, Exp) each(vln, Ln) each(vnot, Not) each(vrec, Rec) each(vrelu, Relu) \
    each(vrsqrt, Rsqrt) each(vsqrt, Sqrt)
#define NPUVIZ_BINARY_INSTRUCTIONS(each)                                                                     \
    each(vadd, Add) each(vaddrelu, Addrelu) each(vand, And) each(vdiv, Div) each(vmadd, Madd)                \
    each(vmaddrelu, Maddrelu) each(vmax, Max) each(vmin, Min) each(vmla, Mla) each(vmul, Mul) each(vor, Or)  \
    each(vsub, Sub) each(vsubrelu, Subrelu) each(vmulconv_f162s8, MulConv) each(vmulconv_f162u8, MulConv)
#define NPUVIZ_NARROWING_INSTRUCTIONS(each)                                        \
    each(vaddreluconv_f162s8, AddreluConv) each(vaddreluconv_f322f16, AddreluConv) \
    each(vaddreluconv_s162s8, AddreluConv) each(vsubreluconv_f162s8, SubreluConv)  \
    each(vsubreluconv_f322f16, SubreluConv) each(vsubreluconv_s162s8, SubreluConv)
#define NPUVIZ_SCALAR_INSTRUCTIONS(each) \
    each(vadds, Adds) each(vaxpy, Axpy) each(vlrelu, Lrelu) each(vmaxs, Maxs) each(vmins, Mins) each(vmuls, Muls) \
    each(vshl, Shl)
#define NPUVIZ_LANEWISE_INSTRUCTIONS(each) \
    NPUVIZ_UNARY_INSTRUCTIONS(each) NPUVIZ_BINARY_INSTRUCTIONS(each) NPUVIZ_NARROWING_INSTRUCTIONS(each) \
    NPUVIZ_SCALAR_INSTRUCTIONS(each) each(vshr, Shr) each(vshr_rounding, ShrRound)

#define NPUVIZ_NAME(name, Op) name,
enum class Lanewise : uint8_t { NPUVIZ_LANEWISE_INSTRUCTIONS(NPUVIZ_NAME) };
#undef NPUVIZ_NAME

void lanewise(Lanewise what, Pointer dst, Pointer src, int64_t scalar_bits, const Strides& strides);
void lanewise(Lanewise what, Pointer dst, Pointer src0, Pointer src1, const Strides& strides, bool high_half = false);
void fill(Pointer dst, int64_t bits, const Strides& strides);
void copy_lanes(Pointer dst, Pointer src, const Strides& strides);
void compare(Relation relation, const Pointer* dst, Pointer src0, const Pointer* src1, int64_t scalar_bits,
             const Strides& strides);
void select(Pointer dst, Pointer src0, Pointer src1, const Strides& strides, int64_t mode);
void reduce(Reduction what, Among lanes, Pointer dst, Pointer src, const Strides& strides, int64_t mode);
void pack(Pointer dst, Pointer src, Pointer bits, int64_t pattern, const Strides& strides);
void gather(Pointer dst, Pointer offsets, uint32_t base, int64_t dst_repeat_stride, int64_t repeat);
void gather_blocks(Pointer dst, Pointer offsets, uint32_t base, int64_t dst_repeat_stride, int64_t dst_block_stride,
                   int64_t repeat);
void spread(Pointer dst, Pointer src, int64_t dst_block_stride, int64_t dst_repeat_stride, int64_t repeat);
void transpose(Pointer dst, Pointer src);
void transpose_blocks(DType dtype, int dst, int src, int64_t repeat, int64_t dst_stride, int64_t src_stride,
                      bool dst_high, bool src_high);
void set_addresses(int number, const uint64_t addresses[]);
void load_addresses(int number, Pointer list, bool high_half);
void sort32(Pointer dst, Pointer scores, Pointer indices, int64_t repeat);
void merge(Pointer dst, const uint64_t lists[], uint64_t lengths, uint64_t config);
void merge(Pointer dst, uint64_t packed_lists, uint64_t lengths, uint64_t config);

}  // namespace npuviz::intrinsic

// Each defines both forms of an intrinsic, whose body sees `strides`. `head` and `tail` are lists of parameters, in
// brackets, that come before and after the strides.
#define NPUVIZ_LIST(...) __VA_ARGS__
#define NPUVIZ_FORMS(prefix, name, form, head, fields, values, tail, ...)           \
    prefix void name(NPUVIZ_LIST head, NPUVIZ_LIST fields NPUVIZ_LIST tail) {       \
        using namespace npuviz::intrinsic;                                          \
        const Strides strides{Strides::form, NPUVIZ_LIST values};                   \
        __VA_ARGS__;                                                                \
    }                                                                               \
    prefix void name(NPUVIZ_LIST head, uint64_t config NPUVIZ_LIST tail) {          \
        using namespace npuviz::intrinsic;                                          \
        const Strides strides = unpack(Strides::form, config);                      \
        __VA_ARGS__;                                                                \
    }
#define NPUVIZ_UNARY_FORMS(prefix, name, head, tail, ...)                                                         \
    NPUVIZ_FORMS(prefix, name, UNARY, head,                                                                       \
                 (int64_t repeat, int64_t dstBlk, int64_t srcBlk, int64_t dstRep, int64_t srcRep),                \
                 (repeat, dstBlk, srcBlk, 1, dstRep, srcRep, 8), tail, __VA_ARGS__)
#define NPUVIZ_BINARY_FORMS(prefix, name, head, tail, ...)                                                        \
    NPUVIZ_FORMS(prefix, name, BINARY, head,                                                                      \
                 (int64_t repeat, int64_t dstBlk, int64_t src0Blk, int64_t src1Blk, int64_t dstRep, int64_t src0Rep, \
                  int64_t src1Rep),                                                                               \
                 (repeat, dstBlk, src0Blk, src1Blk, dstRep, src0Rep, src1Rep), tail, __VA_ARGS__)
#define NPUVIZ_TWO npuviz::intrinsic::Pointer dst, npuviz::intrinsic::Pointer src
#define NPUVIZ_THREE NPUVIZ_TWO, npuviz::intrinsic::Pointer src1
#define NPUVIZ_SCALAR_OPERANDS npuviz::intrinsic::Pointer dst, const T *src, npuviz::Scalar<T> scalar
// Older chips' modes of addressing, which callers leave off.
#define NPUVIZ_OLD_MODES , bool repeatStrideMode = false, bool strideSizeMode = false
#define NPUVIZ_WITHOUT_OLD_MODES \
    if (repeatStrideMode || strideSizeMode) npuviz::unsupported("repeatStrideMode or strideSizeMode")

#define NPUVIZ_DEFINE(name, Op)                                                                  \
    NPUVIZ_UNARY_FORMS(inline, name, (NPUVIZ_TWO), (NPUVIZ_OLD_MODES), NPUVIZ_WITHOUT_OLD_MODES; \
                       lanewise(Lanewise::name, dst, src, 0, strides))
NPUVIZ_UNARY_INSTRUCTIONS(NPUVIZ_DEFINE)
#undef NPUVIZ_DEFINE

#define NPUVIZ_DEFINE(name, Op)                                                                     \
    NPUVIZ_BINARY_FORMS(inline, name, (NPUVIZ_THREE), (NPUVIZ_OLD_MODES), NPUVIZ_WITHOUT_OLD_MODES; \
                        lanewise(Lanewise::name, dst, src, src1, strides))
NPUVIZ_BINARY_INSTRUCTIONS(NPUVIZ_DEFINE)
#undef NPUVIZ_DEFINE

#define NPUVIZ_DEFINE(name, Op)                                           \
    NPUVIZ_BINARY_FORMS(inline, name, (NPUVIZ_THREE), (, bool highHalf), \
                        lanewise(Lanewise::name, dst, src, src1, strides, highHalf))
NPUVIZ_NARROWING_INSTRUCTIONS(NPUVIZ_DEFINE)
#undef NPUVIZ_DEFINE

#define NPUVIZ_DEFINE(name, Op)                                                                                     \
    NPUVIZ_UNARY_FORMS(template <class T>, name, (NPUVIZ_SCALAR_OPERANDS), (NPUVIZ_OLD_MODES), NPUVIZ_WITHOUT_OLD_MODES; \
                       lanewise(Lanewise::name, dst, src, npuviz::bits_of(scalar), strides))
NPUVIZ_SCALAR_INSTRUCTIONS(NPUVIZ_DEFINE)
#undef NPUVIZ_DEFINE

NPUVIZ_UNARY_FORMS(template <class T>, vshr, (NPUVIZ_SCALAR_OPERANDS), (, bool rounds = false),
                   lanewise(rounds&& std::is_signed_v<T> ? Lanewise::vshr_rounding : Lanewise::vshr, dst, src,
                            npuviz::bits_of(scalar), strides))
NPUVIZ_UNARY_FORMS(template <class T>, vector_dup, (T * dst, npuviz::Scalar<T> scalar), (NPUVIZ_OLD_MODES),
                   NPUVIZ_WITHOUT_OLD_MODES;
                   npuviz::intrinsic::fill(dst, npuviz::bits_of(scalar), strides))
NPUVIZ_UNARY_FORMS(inline, vcopy, (NPUVIZ_TWO), (), copy_lanes(dst, src, strides))

#define NPUVIZ_COMPARISONS(name, RELATION)                                                                            \
    NPUVIZ_BINARY_FORMS(inline, vcmp_##name, (npuviz::intrinsic::Pointer src, npuviz::intrinsic::Pointer src1), (),   \
                        compare(Relation::RELATION, nullptr, src, &src1, 0, strides))                                 \
    NPUVIZ_BINARY_FORMS(inline, vcmpv_##name, (NPUVIZ_THREE), (), compare(Relation::RELATION, &dst, src, &src1, 0, strides)) \
    NPUVIZ_UNARY_FORMS(template <class T>, vcmpvs_##name, (NPUVIZ_SCALAR_OPERANDS), (),                                   \
                       compare(Relation::RELATION, &dst, src, nullptr, npuviz::bits_of(scalar), strides))
NPUVIZ_COMPARISONS(lt, LT)
NPUVIZ_COMPARISONS(gt, GT)
NPUVIZ_COMPARISONS(eq, EQ)
NPUVIZ_COMPARISONS(le, LE)
NPUVIZ_COMPARISONS(ge, GE)
NPUVIZ_COMPARISONS(ne, NE)
#undef NPUVIZ_COMPARISONS

// In mode 1, src1 holds the bits and the compare register the scalar. In mode 2, that register points to the bits.
inline void vsel(NPUVIZ_THREE, int64_t repeat, int64_t dstBlk, int64_t src0Blk, int64_t src1Blk, int64_t dstRep,
                 int64_t src0Rep, int64_t src1Rep, npuviz::intrinsic::Mode mode = 0) {
    using namespace npuviz::intrinsic;
    select(dst, src, src1, {Strides::BINARY, repeat, dstBlk, src0Blk, src1Blk, dstRep, src0Rep, src1Rep}, mode.value);
}
inline void vsel(NPUVIZ_THREE, uint64_t config) {
    using namespace npuviz::intrinsic;
    select(dst, src, src1, unpack(Strides::BINARY, config), field(config, 48, 2));
}

// The mode of vcmax and vcmin is an Order_t. With that of vcadd, the total goes to get_acc_val and dst is left alone.
#define NPUVIZ_REDUCTION(name, WHAT, LANES)                                                                      \
    NPUVIZ_FORMS(inline, name, REDUCED, (NPUVIZ_TWO), (int64_t repeat, int64_t dstRep, int64_t srcBlk, int64_t srcRep), \
                 (repeat, 1, srcBlk, 1, dstRep, srcRep, 8), (, npuviz::intrinsic::Mode mode = 0),                \
                 npuviz::intrinsic::reduce(Reduction::WHAT, Among::LANES, dst, src, strides, mode.value))
NPUVIZ_REDUCTION(vcadd, SUM, REPEAT)
NPUVIZ_REDUCTION(vcmax, MAX, REPEAT)
NPUVIZ_REDUCTION(vcmin, MIN, REPEAT)
NPUVIZ_REDUCTION(vcgadd, SUM, BLOCK)
NPUVIZ_REDUCTION(vcgmax, MAX, BLOCK)
NPUVIZ_REDUCTION(vcgmin, MIN, BLOCK)
NPUVIZ_REDUCTION(vcpadd, SUM, PAIR)
#undef NPUVIZ_REDUCTION

// With pattern 0, src1 holds the bits. The older vreduce has the pattern in place of src1's block stride.
inline void vreducev2(NPUVIZ_THREE, int64_t repeat, int64_t src0Blk, npuviz::intrinsic::Mode pattern, int64_t src0Rep,
                      int64_t src1Rep) {
    using namespace npuviz::intrinsic;
    pack(dst, src, src1, pattern.value, {Strides::BINARY, repeat, 1, src0Blk, 1, 8, src0Rep, src1Rep});
}
inline void vreducev2(NPUVIZ_THREE, uint64_t config) {
    using npuviz::intrinsic::field;
    vreducev2(dst, src, src1, field(config, 56, 8) << 8 | field(config, 0, 8), field(config, 8, 8),
              field(config, 16, 8), field(config, 24, 16), field(config, 40, 16));
}
NPUVIZ_BINARY_FORMS(inline, vreduce, (NPUVIZ_THREE), (), pack(dst, src, src1, strides.src1_block, strides))

// `src` holds offsets in bytes from the address `base` in UB.
inline void vgather(NPUVIZ_TWO, uint32_t base, int64_t dstRep, int64_t repeat) {
    npuviz::intrinsic::gather(dst, src, base, dstRep, repeat);
}
inline void vgather(NPUVIZ_TWO, uint64_t config) {
    using namespace npuviz::intrinsic;
    gather(dst, src, config, unpack(Strides::UNARY, config).dst_repeat, config >> 56);
}
inline void vgatherb(NPUVIZ_TWO, uint32_t base, int64_t dstRep, int64_t dstBlk, int64_t repeat) {
    npuviz::intrinsic::gather_blocks(dst, src, base, dstRep, dstBlk, repeat);
}
inline void vgatherb(NPUVIZ_TWO, uint64_t config) {
    using namespace npuviz::intrinsic;
    gather_blocks(dst, src, config, unpack(Strides::UNARY, config).dst_repeat, field(config, 40, 8), config >> 56);
}

inline void vbrcb(NPUVIZ_TWO, int64_t dstBlk, int64_t dstRep, int64_t repeat) {
    npuviz::intrinsic::spread(dst, src, dstBlk, dstRep, repeat);
}
inline void vbrcb(NPUVIZ_TWO, uint64_t config) {
    using namespace npuviz::intrinsic;
    const Strides strides = unpack(Strides::UNARY, config);
    spread(dst, src, strides.dst_block, strides.dst_repeat, strides.repeat);
}
inline void vtranspose(NPUVIZ_TWO) { npuviz::intrinsic::transpose(dst, src); }

// Each register holds the addresses of 8 blocks, and an instruction names the first of two.
template <class Address>
void set_va_reg_sb(ub_addr8_t to, const Address* addresses) {
    static_assert(sizeof(Address) == sizeof(uint64_t));
    npuviz::intrinsic::set_addresses(to, (const uint64_t*)addresses);
}
inline void vld_va_reg(ub_addr8_t to, npuviz::intrinsic::Pointer list, vpart_t part) {
    npuviz::intrinsic::load_addresses(to, list, part == H128);
}
#define NPUVIZ_BLOCK_TRANSPOSE(name, type)                                                                            \
    inline void name(ub_addr8_t dst, ub_addr8_t src, int64_t repeat, int64_t dstRep, int64_t srcRep,                  \
                     bool dstHigh = false, bool srcHigh = false) {                                                    \
        npuviz::intrinsic::transpose_blocks(npuviz::DType::type, dst, src, repeat, dstRep, srcRep, dstHigh, srcHigh); \
    }                                                                                                                 \
    inline void name(ub_addr8_t dst, ub_addr8_t src, uint64_t config) {                                               \
        name(dst, src, config >> 56, uint16_t(config), uint16_t(config >> 16));                                       \
    }
NPUVIZ_BLOCK_TRANSPOSE(scatter_vnchwconv_b8, uint8)
NPUVIZ_BLOCK_TRANSPOSE(scatter_vnchwconv_b16, uint16)
NPUVIZ_BLOCK_TRANSPOSE(scatter_vnchwconv_b32, uint32)
#undef NPUVIZ_BLOCK_TRANSPOSE

inline void vbitsort(NPUVIZ_THREE, int64_t repeat) { npuviz::intrinsic::sort32(dst, src, src1, repeat); }

// `lists` is an array of four addresses, or a word that holds them in units of 8 bytes.
template <class T, class List>
void vmrgsort4(T* dst, List* lists, uint64_t lengths, uint64_t config) {
    if constexpr (std::is_same_v<List, T>) npuviz::intrinsic::merge(dst, uint64_t(lists), lengths, config);
    else npuviz::intrinsic::merge(dst, (const uint64_t*)lists, lengths, config);
}
template <class T, class List>
void vmrgsort4(T* dst, List* lists, uint8_t repeat, uint16_t length0, uint16_t length1, uint16_t length2,
               uint16_t length3, bool stopsWhenOneEnds, uint8_t valid) {
    vmrgsort4(dst, lists, length0 | uint64_t{length1} << 16 | uint64_t{length2} << 32 | uint64_t{length3} << 48,
              repeat | (valid & 15) << 8 | stopsWhenOneEnds << 12);
}
