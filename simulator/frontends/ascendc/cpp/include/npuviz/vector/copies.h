// Copies that keep the layout: DataCopy, DataCopyPad and Copy.
#pragma once

#include "npuviz/vector/extent.h"

namespace AscendC {

constexpr uint16_t DEFAULT_DATA_COPY_NBURST = 1, DEFAULT_DATA_COPY_STRIDE = 0;

struct DataCopyParams {
    constexpr DataCopyParams() {}
    constexpr DataCopyParams(npuviz::Narrow count, npuviz::Narrow length, npuviz::Narrow src_gap,
                             npuviz::Narrow dst_gap)
        : blockCount(count),
          blockLen(length),
          srcStride(src_gap),
          dstStride(dst_gap),
          as_given{length, src_gap, dst_gap} {}

    uint16_t blockCount = 1, blockLen = 0;
    union {
        uint16_t srcStride = 0, srcGap;
    };
    union {
        uint16_t dstStride = 0, dstGap;
    };
    npuviz::Narrow as_given[3] = {};  // the constructor's blockLen, srcStride and dstStride, with all their bits
};

struct DataCopyExtParams {
    constexpr DataCopyExtParams() {}
    constexpr DataCopyExtParams(npuviz::Narrow count, uint32_t length, uint32_t src_gap, uint32_t dst_gap,
                                uint32_t spare)
        : blockCount(count), blockLen(length), srcStride(src_gap), dstStride(dst_gap), rsv(spare) {}

    uint16_t blockCount = 1;
    uint32_t blockLen = 0, srcStride = 0, dstStride = 0, rsv = 0;
};

template <class T>
struct DataCopyPadExtParams {
    constexpr DataCopyPadExtParams() {}
    constexpr DataCopyPadExtParams(bool pads, uint8_t left, uint8_t right, T value)
        : isPad(pads), leftPadding(left), rightPadding(right), paddingValue(value) {}

    bool isPad = false;
    uint8_t leftPadding = 0, rightPadding = 0;
    T paddingValue{};
};

struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
    using DataCopyPadExtParams::DataCopyPadExtParams;
};

struct SliceInfo {
    constexpr SliceInfo() {}
    constexpr SliceInfo(uint32_t first, uint32_t last, uint32_t gap, uint32_t blocks, uint32_t size = 0)
        : startIndex(first), endIndex(last), stride(gap), burstLen(blocks), shapeValue(size) {}

    uint32_t startIndex = 0, endIndex = ONE_BLK_SIZE - 1, stride = 0, burstLen = ONE_BLK_SIZE, shapeValue = 0;
};

enum class BlockMode : uint8_t {
    BLOCK_MODE_NORMAL,
    BLOCK_MODE_MATRIX,
    BLOCK_MODE_VECTOR,
    BLOCK_MODE_SMALL_CHANNEL,
    BLOCK_MODE_DEPTHWISE
};
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

// These matter only between L0C and UB, which this chip does not connect.
struct DataCopyEnhancedParams {
    BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
    DeqScale deqScale = DeqScale::DEQ_NONE;
    uint64_t deqValue = 0;
    uint8_t sidStoreMode = 0;
    bool isRelu = false;
    int32_t padMode = 0;
    uint64_t padValue = 0, deqTensorAddr = 0;
};

struct Nd2NzParams;

struct CopyRepeatParams {
    constexpr CopyRepeatParams() {}
    constexpr CopyRepeatParams(npuviz::Narrow dst_block, npuviz::Narrow src_block, npuviz::Narrow dst_repeat,
                               npuviz::Narrow src_repeat)
        : dstStride(dst_block), srcStride(src_block), dstRepeatSize(dst_repeat), srcRepeatSize(src_repeat) {}

    uint16_t dstStride = 1, srcStride = 1, dstRepeatSize = 8, srcRepeatSize = 8;
};

}  // namespace AscendC

namespace npuviz::vec {

struct Padding {
    bool has_value;
    int64_t left, right, bits;
};

void copy(const View& dst, const View& src, int64_t count);
void copy(const View& dst, const View& src, const AscendC::DataCopyParams& params);
void copy_slices(const View& dst, const View& src, const AscendC::SliceInfo dst_slices[],
                 const AscendC::SliceInfo src_slices[], uint32_t rank);
void copy_strips(const View& dst, const View& src, const AscendC::Nd2NzParams& params);
void copy_in(const View& dst, const View& src, const AscendC::DataCopyExtParams& params, const Padding& padding);
void copy_out(const View& dst, const View& src, const AscendC::DataCopyExtParams& params);
AscendC::DataCopyExtParams widened(const AscendC::DataCopyParams& params);
void set_pad_value(int64_t bits);
void copy_lanes(const View& dst, const View& src, const Mask& mask, int64_t repeat,
                const AscendC::CopyRepeatParams& params, bool sets_mask);

}  // namespace npuviz::vec

namespace AscendC {

#define NPUVIZ_DATA_COPY(Target, Source)                                                                        \
    template <class T, class U = T>                                                                             \
    void DataCopy(const Target<T>& dst, const Source<U>& src, uint32_t count) {                                 \
        npuviz::vec::copy(dst.view, src.view, count);                                                           \
    }                                                                                                           \
    template <class T, class U = T>                                                                             \
    void DataCopy(const Target<T>& dst, const Source<U>& src, const DataCopyParams& params,                     \
                  const DataCopyEnhancedParams& = {}) {                                                         \
        npuviz::vec::copy(dst.view, src.view, params);                                                          \
    }                                                                                                           \
    template <class T>                                                                                          \
    void DataCopy(const Target<T>& dst, const Source<T>& src, const SliceInfo dstSliceInfo[],                   \
                  const SliceInfo srcSliceInfo[], uint32_t dimValue = 1) {                                      \
        npuviz::vec::copy_slices(dst.view, src.view, dstSliceInfo, srcSliceInfo, dimValue);                     \
    }
NPUVIZ_DATA_COPY(LocalTensor, GlobalTensor)
NPUVIZ_DATA_COPY(GlobalTensor, LocalTensor)
NPUVIZ_DATA_COPY(LocalTensor, LocalTensor)
#undef NPUVIZ_DATA_COPY

template <class T, class U = T>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& params,
                 const DataCopyPadExtParams<U>& pad) {
    npuviz::vec::copy_in(dst.view, src.view, params,
                         {pad.isPad, pad.leftPadding, pad.rightPadding, npuviz::bits_of(pad.paddingValue)});
}

template <class T>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
                 const DataCopyPadParams& pad) {
    npuviz::vec::copy_in(dst.view, src.view, npuviz::vec::widened(params),
                         {pad.isPad, pad.leftPadding, pad.rightPadding, int64_t(pad.paddingValue)});
}

template <class T>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& params) {
    npuviz::vec::copy_out(dst.view, src.view, params);
}

template <class T>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params) {
    npuviz::vec::copy_out(dst.view, src.view, npuviz::vec::widened(params));
}

template <class T, TPosition = TPosition::MAX>
void SetPadValue(T paddingValue) {
    npuviz::vec::set_pad_value(npuviz::bits_of(paddingValue));
}

template <class T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const npuviz::vec::Mask& mask, int64_t repeatTime,
          const CopyRepeatParams& params) {
    npuviz::vec::copy_lanes(dst.view, src.view, mask, repeatTime, params, isSetMask);
}

}  // namespace AscendC
