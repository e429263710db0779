// Calls that move elements between lanes, or make them from their positions.
#pragma once

#include "npuviz/vector/extent.h"

namespace AscendC {

constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16, BRCB_BROADCAST_NUMBER = 8, BRCB_MAX_REPEAT_SIZE = 254 * 8;

struct BrcbRepeatParams {
    constexpr BrcbRepeatParams() {}
    constexpr BrcbRepeatParams(npuviz::Narrow dst_block, npuviz::Narrow dst_repeat)
        : dstBlkStride(dst_block), dstRepStride(dst_repeat) {}

    uint16_t dstBlkStride = 1, dstRepStride = 8;
    // Reserved.
    uint32_t blockNumber = 8;
    uint8_t src0BlkStride = 1, src1BlkStride = 1, src0RepStride = 8, src1RepStride = 8;
    bool repeatStrideMode = false, strideSizeMode = false;
};

struct GatherRepeatParams : BrcbRepeatParams {
    using BrcbRepeatParams::BrcbRepeatParams;
};

enum class TransposeType : uint8_t {
    TRANSPOSE_TYPE_NONE,
    TRANSPOSE_NZ2ND_0213,
    TRANSPOSE_NZ2NZ_0213,
    TRANSPOSE_NZ2NZ_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITHOUT_N,
    TRANSPOSE_NZ2NZ_012_WITHOUT_N,
    TRANSPOSE_ND2ND_ONLY,
    TRANSPOSE_ND_UB_GM,
    TRANSPOSE_GRAD_ND_UB_GM,
    TRANSPOSE_ND2ND_B16,
    TRANSPOSE_NCHW2NHWC,
    TRANSPOSE_NHWC2NCHW
};

struct TransposeParamsExt {
    uint16_t nSize = 0, cSize = 0, hSize = 0, wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;

    constexpr TransposeParamsExt() {}
    constexpr TransposeParamsExt(uint16_t n, uint16_t c, uint16_t h, uint16_t w, TransposeType type)
        : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}
};

struct TransDataTo5HDParams {
    constexpr TransDataTo5HDParams() {}
    constexpr TransDataTo5HDParams(bool dst_high, bool src_high, npuviz::Narrow repeat, npuviz::Narrow dst_repeat,
                                   npuviz::Narrow src_repeat)
        : dstHighHalf(dst_high),
          srcHighHalf(src_high),
          repeatTimes(repeat),
          dstRepStride(dst_repeat),
          srcRepStride(src_repeat) {}

    bool dstHighHalf = false, srcHighHalf = false;
    npuviz::Narrow repeatTimes = 1;
    uint16_t dstRepStride = 0, srcRepStride = 0;
};

}  // namespace AscendC

namespace npuviz::vec {

struct Interpolation {
    int64_t terms, rows, dst_block_stride, row_pitch_elems;
    bool weight_per_block;
};

void ramp(const View& dst, int64_t first_bits, const Extent& extent);
void spread(const View& dst, const View& src, int64_t repeat, const AscendC::BrcbRepeatParams& params);
void gather(const View& dst, const View& src, const View& offsets, uint32_t base_bytes, const Extent& extent);
void gather_blocks(const View& dst, const View& src, const View& offsets, int64_t repeat,
                   const AscendC::GatherRepeatParams& params);
void interpolate(const View& dst, const View& src, const View& offsets, const View& weights, const View& work,
                 const Mask& mask, const Interpolation& shape);
void transpose(const View& dst, const View& src);
void transpose(const View& dst, const View& src, const View& work, const AscendC::TransposeParamsExt& params);
void transpose_blocks(const Tensor dst[], const Tensor src[], const AscendC::TransDataTo5HDParams& params);
void transpose_blocks(const uint64_t dst[], const uint64_t src[], DType dtype,
                      const AscendC::TransDataTo5HDParams& params);
void transpose_blocks(const View& dst_list, const View& src_list, DType dtype,
                      const AscendC::TransDataTo5HDParams& params);

}  // namespace npuviz::vec

namespace AscendC {

template <class T>
void CreateVecIndex(const LocalTensor<T>& dst, npuviz::Scalar<T> firstValue, uint32_t count) {
    npuviz::vec::ramp(dst.view, npuviz::bits_of(firstValue), npuviz::vec::Extent(count));
}

template <class T>
void CreateVecIndex(const LocalTensor<T>& dst, npuviz::Scalar<T> firstValue, const npuviz::vec::Mask& mask,
                    int64_t repeatTime, npuviz::Narrow dstBlkStride, npuviz::Narrow dstRepStride) {
    npuviz::vec::ramp(dst.view, npuviz::bits_of(firstValue),
                      {mask, repeatTime, UnaryRepeatParams(dstBlkStride, 1, dstRepStride, 8)});
}

template <class T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src0, int64_t repeatTime, const BrcbRepeatParams& params) {
    npuviz::vec::spread(dst.view, src0.view, repeatTime, params);
}

template <class T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& srcOffset,
            uint32_t srcBaseAddr, uint32_t count) {
    npuviz::vec::gather(dst.view, src.view, srcOffset.view, srcBaseAddr, npuviz::vec::Extent(count));
}

template <class T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& srcOffset,
            uint32_t srcBaseAddr, const npuviz::vec::Mask& mask, int64_t repeatTime, npuviz::Narrow dstRepStride) {
    npuviz::vec::gather(dst.view, src.view, srcOffset.view, srcBaseAddr,
                        {mask, repeatTime, UnaryRepeatParams(1, 1, dstRepStride, 8)});
}

template <class T>
void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<uint32_t>& offset,
             int64_t repeatTime, const GatherRepeatParams& params) {
    npuviz::vec::gather_blocks(dst.view, src0.view, offset.view, repeatTime, params);
}

template <class T>
void BilinearInterpolation(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                           const LocalTensor<uint32_t>& src0Offset, const LocalTensor<T>& src1,
                           const npuviz::vec::Mask& mask, uint8_t hRepeat, bool repeatMode, uint16_t dstBlkStride,
                           uint16_t vROffset, uint8_t vRepeat, const LocalTensor<uint8_t>& sharedTmpBuffer) {
    npuviz::vec::interpolate(dst.view, src0.view, src0Offset.view, src1.view, sharedTmpBuffer.view, mask,
                             {hRepeat, vRepeat, dstBlkStride, vROffset, repeatMode});
}

template <class T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
    npuviz::vec::transpose(dst.view, src.view);
}

template <class T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& sharedTmpBuffer,
               const TransposeParamsExt& params) {
    npuviz::vec::transpose(dst.view, src.view, sharedTmpBuffer.view, params);
}

template <class T>
void TransDataTo5HD(const LocalTensor<T> dstList[], const LocalTensor<T> srcList[],
                    const TransDataTo5HDParams& params) {
    static_assert(sizeof(LocalTensor<T>) == sizeof(npuviz::Tensor));
    npuviz::vec::transpose_blocks(dstList, srcList, params);
}

template <class T>
void TransDataTo5HD(const uint64_t dstList[], const uint64_t srcList[], const TransDataTo5HDParams& params) {
    npuviz::vec::transpose_blocks(dstList, srcList, npuviz::dtype_of<T>, params);
}

template <class T>
void TransDataTo5HD(const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src,
                    const TransDataTo5HDParams& params) {
    npuviz::vec::transpose_blocks(dst.view, src.view, npuviz::dtype_of<T>, params);
}

}  // namespace AscendC
