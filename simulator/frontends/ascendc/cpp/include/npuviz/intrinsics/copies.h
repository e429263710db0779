// The copies that keep the layout. A pointer's buffer follows from the name.
#pragma once

#include "npuviz/intrinsics/operands.h"

enum pad_t { PAD_NONE, PAD_MODE1, PAD_MODE2, PAD_MODE3, PAD_MODE4, PAD_MODE5, PAD_MODE6, PAD_MODE7, PAD_MODE8 };
enum bm_t { BM_DISABLE, BM_ENABLE };

namespace npuviz::intrinsic {

struct Bursts {
    int64_t count, length, src_gap, dst_gap;
};
Bursts unpack_bursts(uint64_t config);

// Lengths and gaps are in blocks, but on the side of the bias table in 64 bytes, and of the fixpipe buffer in 128.
void copy_blocks(Buffer to, Pointer dst, Buffer from, Pointer src, const Bursts& bursts);
void copy_bias(uint64_t dst, Pointer src, bool widens, const Bursts& bursts);
// Lengths, and gaps in global memory, are in bytes. Pads count elements of `word`.
void copy_bytes_in(DType word, Pointer dst, Pointer src, const Bursts& bursts, int64_t left, int64_t right);
void copy_bytes_out(DType word, Pointer dst, Pointer src, const Bursts& bursts);

}  // namespace npuviz::intrinsic

#define NPUVIZ_ENDS npuviz::intrinsic::Pointer dst, npuviz::intrinsic::Pointer src
#define NPUVIZ_BURSTS int64_t bursts, int64_t length, int64_t srcGap, int64_t dstGap
#define NPUVIZ_COPY(name, TO, FROM, Mode, refused)                                                        \
    inline void name(NPUVIZ_ENDS, uint8_t /*sid*/, NPUVIZ_BURSTS, Mode mode = {}) {                       \
        if (mode) npuviz::unsupported(refused);                                                           \
        npuviz::intrinsic::copy_blocks(npuviz::Buffer::TO, dst, npuviz::Buffer::FROM, src,                \
                                       {bursts, length, srcGap, dstGap});                                 \
    }                                                                                                     \
    inline void name(NPUVIZ_ENDS, uint64_t config, Mode mode = {}) {                                      \
        const npuviz::intrinsic::Bursts bursts = npuviz::intrinsic::unpack_bursts(config);                \
        name(dst, src, 0, bursts.count, bursts.length, bursts.src_gap, bursts.dst_gap, mode);             \
    }
NPUVIZ_COPY(copy_gm_to_ubuf, UB, GM, bm_t, "a length in bytes")
NPUVIZ_COPY(copy_ubuf_to_gm, GM, UB, bm_t, "a length in bytes")
NPUVIZ_COPY(copy_ubuf_to_ubuf, UB, UB, bm_t, "a length in bytes")
NPUVIZ_COPY(copy_cbuf_to_gm, GM, L1, bm_t, "a length in bytes")
NPUVIZ_COPY(copy_gm_to_cbuf, L1, GM, pad_t, "padding")
#undef NPUVIZ_COPY

inline void copy_cbuf_to_fbuf(NPUVIZ_ENDS, NPUVIZ_BURSTS) {
    npuviz::intrinsic::copy_blocks(npuviz::Buffer::FB, dst, npuviz::Buffer::L1, src, {bursts, length, srcGap, dstGap});
}
inline void copy_cbuf_to_fbuf(NPUVIZ_ENDS, uint64_t config) {
    using namespace npuviz::intrinsic;
    copy_blocks(npuviz::Buffer::FB, dst, npuviz::Buffer::L1, src, unpack_bursts(config));
}

// The destination is a number or a pointer. With `widens`, the source is half.
template <class Address>
void copy_cbuf_to_bt(Address dst, npuviz::intrinsic::Pointer src, uint16_t widens, NPUVIZ_BURSTS) {
    npuviz::intrinsic::copy_bias((uint64_t)dst, src, widens, {bursts, length, srcGap, dstGap});
}
template <class Address>
void copy_cbuf_to_bt(Address dst, npuviz::intrinsic::Pointer src, uint64_t config) {
    using namespace npuviz::intrinsic;
    copy_bias((uint64_t)dst, src, field(config, 3, 1), unpack_bursts(config));
}

#define NPUVIZ_PADDED_COPY(name, ...)                                                                             \
    inline void name(NPUVIZ_ENDS, uint8_t /*sid*/, int64_t bursts, uint32_t length, [[maybe_unused]] uint8_t left, \
                     [[maybe_unused]] uint8_t right, uint32_t srcGap, uint32_t dstGap) {                          \
        npuviz::intrinsic::__VA_ARGS__;                                                                           \
    }                                                                                                             \
    inline void name(NPUVIZ_ENDS, uint64_t config, uint64_t gaps) {                                               \
        using npuviz::intrinsic::field;                                                                           \
        name(dst, src, 0, field(config, 4, 12), field(config, 16, 21), field(config, 48, 6), field(config, 54, 6), \
             gaps, gaps >> 32);                                                                                   \
    }
#define NPUVIZ_PADDED_COPIES(suffix, word)                                                                       \
    NPUVIZ_PADDED_COPY(copy_gm_to_ubuf_align_##suffix,                                                           \
                       copy_bytes_in(npuviz::DType::word, dst, src, {bursts, length, srcGap, dstGap}, left, right)) \
    NPUVIZ_PADDED_COPY(copy_ubuf_to_gm_align_##suffix,                                                           \
                       copy_bytes_out(npuviz::DType::word, dst, src, {bursts, length, srcGap, dstGap}))
NPUVIZ_PADDED_COPIES(b8, uint8)
NPUVIZ_PADDED_COPIES(b16, uint16)
NPUVIZ_PADDED_COPIES(b32, uint32)
#undef NPUVIZ_PADDED_COPIES
#undef NPUVIZ_PADDED_COPY
#undef NPUVIZ_BURSTS
