// The high-level calls that have one form only, or whose scratch tensor comes last.
#pragma once

#include "npuviz/library/lowering.h"
#include "npuviz/vector/sorting.h"

namespace AscendC {

template <class T, bool isReuseSource = false>
void Silu(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    npuviz::library::apply(npuviz::library::Function::Swish, dst.view, {src, 1.0f}, {}, count);
}

template <class T, bool isReuseSource = false>
void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, npuviz::Scalar<T> beta) {
    npuviz::library::apply(npuviz::library::Function::Swish, dst.view, {src, beta}, {}, count);
}

template <class T, class U, bool isReuseSource = false>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, npuviz::Scalar<U> factor,
          const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t count) {
    npuviz::library::apply(npuviz::library::Function::Axpy, dst.view, {src, factor, dst}, sharedTmpBuffer.view, count);
}

template <class T, class U, bool isNZ = false, uint8_t stepSizeMode = 0>
bool AdjustSoftMaxRes(const LocalTensor<T>& result, const LocalTensor<U>& max, uint32_t from, npuviz::Scalar<T> to,
                      const SoftMaxShapeInfo& shape) {
    return npuviz::library::replace_rows({result.view, result.view, {}, {}, shape, isNZ}, max.view, stepSizeMode != 0,
                                         from, to);
}

#define NPUVIZ_BROADCAST(name)                                                                                       \
    template <class T, int32_t rank, int32_t axis, bool isReuseSource = false>                                       \
    void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t dstShape[],                       \
              const uint32_t srcShape[], const LocalTensor<uint8_t>& sharedTmpBuffer = {}) {                     \
        npuviz::library::broadcast(dst.view, src.view, sharedTmpBuffer.view, rank, axis, dstShape, srcShape);                              \
    }
NPUVIZ_BROADCAST(Broadcast)
NPUVIZ_BROADCAST(BroadCast)
#undef NPUVIZ_BROADCAST

template <class T>
void Arange(const LocalTensor<T>& dst, npuviz::Scalar<T> first, npuviz::Scalar<T> step, int32_t count) {
    npuviz::library::ramp(dst.view, first, step, count);
}

template <class T>
void ArithProgression(const LocalTensor<T>& dst, npuviz::Scalar<T> first, npuviz::Scalar<T> step, int32_t count) {
    npuviz::library::ramp(dst.view, first, step, count);
}

#define NPUVIZ_FILL(name)                                                              \
    template <class T>                                                                 \
    void name(const GlobalTensor<T>& dst, uint64_t count, npuviz::Scalar<T> value = 0) { \
        npuviz::library::fill_global(dst.view, count, npuviz::bits_of(value));         \
    }
NPUVIZ_FILL(Fill)
NPUVIZ_FILL(InitGlobalMemory)
NPUVIZ_FILL(InitOutput)
#undef NPUVIZ_FILL

// The vendor's DropOut needs this before its bit modes. Ours keeps no state between calls.
inline void DropOutBitModeInit(const npuviz::Tensor& = {}) { ResetMask(); }

// This chip sorts plain scores, so there is nothing to pack.
template <class T>
void Concat(LocalTensor<T>& packed, const LocalTensor<T>& src, const LocalTensor<T>& /*tmp*/, int32_t /*repeats*/) {
    packed = src;
}

template <class T, bool isFullSort>
void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
          const LocalTensor<T>& tmp, int32_t repeats) {
    npuviz::library::sort(dst.view, scores.view, indices.view, tmp.view, repeats, isFullSort);
}

template <class T, bool isExhaustedSuspension = false>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& lists, const uint16_t lengths[4], uint32_t taken[4],
             uint16_t validBit, int32_t repeats) {
    const uint16_t effective = validBit == 0b1111 && !isExhaustedSuspension ? repeats : 1;
    MrgSort(dst, lists, MrgSort4Info(lengths, isExhaustedSuspension, validBit, effective));
    for (int list = 0; isExhaustedSuspension && list < 4; ++list) taken[list] = npuviz::vec::merged_from(list);
}

template <class T>
void Extract(const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices, const LocalTensor<T>& records,
             int32_t repeats) {
    npuviz::library::extract(scores.view, indices.view, records.view, repeats);
}

// The rounds of four-way merges that join so many sorted lists.
constexpr uint32_t GetFullSortInnerLoopTimes(int32_t lists) {
    return lists <= 1 ? 0 : 1 + GetFullSortInnerLoopTimes((lists + 3) / 4);
}

constexpr SoftMaxTiling SoftMaxFlashV2TilingFuncImpl(uint32_t rows, uint32_t columns, uint32_t dataSize,
                                                     uint32_t statisticSize, uint32_t workspaceFloats,
                                                     bool /*isUpdate*/ = false, bool isBasicBlock = false,
                                                     bool isNZ = false, bool isCompact = false) {
    const npuviz::library::SoftmaxPlan plan{
        npuviz::library::SoftmaxKind::FLASH_V2, rows, columns, dataSize, statisticSize, isBasicBlock, isCompact};
    return plan.tiling(isNZ ? plan.in_whole_units(workspaceFloats / (columns + 48))
                            : plan.rows_per_round(4 * workspaceFloats));
}

constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shape, uint32_t dataSize,
                                                 uint32_t statisticSize, uint32_t workspaceBytes, bool isUpdate = false,
                                                 bool isBasicBlock = false, bool isNZ = false, bool isCompact = false) {
    return SoftMaxFlashV2TilingFuncImpl(shape.srcM, shape.srcK, dataSize, statisticSize, workspaceBytes / 4, isUpdate,
                                        isBasicBlock, isNZ, isCompact);
}

}  // namespace AscendC
