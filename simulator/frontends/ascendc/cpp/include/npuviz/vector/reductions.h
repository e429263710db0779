// Sums, maxima and minima across lanes.
#pragma once

#include "npuviz/vector/extent.h"

namespace AscendC {

enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };
enum class ReduceType { NONE = -1, SUM, MAX, MIN };

}  // namespace AscendC

namespace npuviz::vec {

enum class Combine : uint8_t { SUM, MAX, MIN };
enum class Group : uint8_t { REPEAT, BLOCK, PAIR };

// Of a reduction. The destination's stride counts the results of one repeat.
struct Reduced {
    Mask mask;
    int64_t repeat, dst_repeat_stride, src_block_stride, src_repeat_stride;
    bool sets_mask;
};

void reduce_groups(Combine combine, Group group, const View& dst, const View& src, const Reduced& lanes,
                   AscendC::ReduceOrder order = AscendC::ReduceOrder::ORDER_VALUE_INDEX);
void reduce_all(Combine combine, const View& dst, const View& src, const View& work, const Reduced& lanes,
                bool with_index);
void reduce_all(Combine combine, const View& dst, const View& src, const View& work, int64_t count, bool with_index);
void accumulate(const View* dst, const View& src, const Extent& extent);
int64_t accumulated_bits();

struct Extreme {
    int64_t value_bits, index;
};
Extreme last_extreme(bool with_index);
void note_extreme(Combine combine, const View& slot);  // which holds a value and then its index

}  // namespace npuviz::vec

namespace AscendC {

template <class T, bool isSetMask = true>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>&, int32_t count) {
    npuviz::vec::accumulate(&dst.view, src.view, npuviz::vec::Extent(count, isSetMask));
}

template <class T>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& sharedTmpBuffer,
               const npuviz::vec::Mask& mask, int32_t repeatTime, int32_t srcRepStride) {
    npuviz::vec::reduce_all(npuviz::vec::Combine::SUM, dst.view, src.view, sharedTmpBuffer.view,
                            {mask, repeatTime, 1, 1, srcRepStride, true}, false);
}

#define NPUVIZ_EXTREME(Name, combine)                                                                              \
    template <class T>                                                                                             \
    void Reduce##Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& sharedTmpBuffer, \
                      int32_t count, bool calIndex = false) {                                                      \
        npuviz::vec::reduce_all(npuviz::vec::Combine::combine, dst.view, src.view, sharedTmpBuffer.view, count,    \
                                calIndex);                                                                         \
    }                                                                                                              \
    template <class T>                                                                                             \
    void Reduce##Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& sharedTmpBuffer, \
                      const npuviz::vec::Mask& mask, int32_t repeatTime, int32_t srcRepStride,                     \
                      bool calIndex = false) {                                                                     \
        npuviz::vec::reduce_all(npuviz::vec::Combine::combine, dst.view, src.view, sharedTmpBuffer.view,           \
                                {mask, repeatTime, 1, 1, srcRepStride, true}, calIndex);                           \
    }
NPUVIZ_EXTREME(Max, MAX)
NPUVIZ_EXTREME(Min, MIN)
#undef NPUVIZ_EXTREME

#define NPUVIZ_BY_REPEAT(Name, combine)                                                                           \
    template <class T, bool isSetMask = true>                                                                     \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const npuviz::vec::Mask& mask, int32_t repeatTime, \
              int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride,                                   \
              ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {                                               \
        npuviz::vec::reduce_groups(npuviz::vec::Combine::combine, npuviz::vec::Group::REPEAT, dst.view, src.view, \
                                   {mask, repeatTime, dstRepStride, srcBlkStride, srcRepStride, isSetMask}, order); \
    }
NPUVIZ_BY_REPEAT(WholeReduceSum, SUM)
NPUVIZ_BY_REPEAT(WholeReduceMax, MAX)
NPUVIZ_BY_REPEAT(WholeReduceMin, MIN)
#undef NPUVIZ_BY_REPEAT

// These take the repeats before the mask.
#define NPUVIZ_BY_GROUP(Name, combine, group)                                                                    \
    template <class T, bool isSetMask = true>                                                                    \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime, const npuviz::vec::Mask& mask, \
              int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride) {                                \
        npuviz::vec::reduce_groups(npuviz::vec::Combine::combine, npuviz::vec::Group::group, dst.view, src.view, \
                                   {mask, repeatTime, dstRepStride, srcBlkStride, srcRepStride, isSetMask});     \
    }
NPUVIZ_BY_GROUP(BlockReduceSum, SUM, BLOCK)
NPUVIZ_BY_GROUP(BlockReduceMax, MAX, BLOCK)
NPUVIZ_BY_GROUP(BlockReduceMin, MIN, BLOCK)
NPUVIZ_BY_GROUP(PairReduceSum, SUM, PAIR)
#undef NPUVIZ_BY_GROUP

template <class T, bool isSetMask = true>
void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime, int32_t mask,
                     int32_t /*dstBlkStride*/, int32_t srcBlkStride, int32_t dstRepStride, int32_t srcRepStride) {
    WholeReduceSum<T, isSetMask>(dst, src, mask, repeatTime, dstRepStride, srcBlkStride, srcRepStride);
}

// The newest release's names for the three families above. All take the mask first.
#define NPUVIZ_BY_TYPE(Name, group)                                                                                  \
    template <ReduceType type, class T, class U, bool isSetMask = true>                                              \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, const npuviz::vec::Mask& mask,                   \
              int32_t repeatTime, int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride,                  \
              ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {                                                  \
        using npuviz::vec::Group;                                                                                    \
        static_assert(type == ReduceType::SUM || (type != ReduceType::NONE && Group::group != Group::PAIR),          \
                      #Name " does not take this ReduceType");                                                       \
        static_assert(std::is_same_v<T, U>, "on this chip, " #Name " gives the type of its source");                 \
        npuviz::vec::reduce_groups(npuviz::vec::Combine(type), Group::group, dst.view, src.view,                     \
                                   {mask, repeatTime, dstRepStride, srcBlkStride, srcRepStride, isSetMask}, order);  \
    }
NPUVIZ_BY_TYPE(ReduceRepeat, REPEAT)
NPUVIZ_BY_TYPE(ReduceDataBlock, BLOCK)
NPUVIZ_BY_TYPE(ReducePairElem, PAIR)
#undef NPUVIZ_BY_TYPE

template <class T>
T GetReduceRepeatSumSpr() {
    return npuviz::from_bits<T>(npuviz::vec::accumulated_bits());
}
template <class T>
T GetAccVal() {
    return GetReduceRepeatSumSpr<T>();
}
inline int64_t GetAccVal() { return npuviz::vec::accumulated_bits(); }

template <class T>
void GetReduceRepeatMaxMinSpr(T& maxMinValue) {
    maxMinValue = npuviz::from_bits<T>(npuviz::vec::last_extreme(false).value_bits);
}
template <class T>
void GetReduceRepeatMaxMinSpr(T& maxMinValue, T& maxMinIndex) {
    const npuviz::vec::Extreme found = npuviz::vec::last_extreme(true);
    maxMinValue = npuviz::from_bits<T>(found.value_bits), maxMinIndex = npuviz::from_bits<T>(found.index);
}
template <class T>
void GetReduceMaxMinCount(T& maxMinValue) {
    GetReduceRepeatMaxMinSpr(maxMinValue);
}
template <class T>
void GetReduceMaxMinCount(T& maxMinValue, T& maxMinIndex) {
    GetReduceRepeatMaxMinSpr(maxMinValue, maxMinIndex);
}

}  // namespace AscendC
