// Inner functions of the vendor's library that published operators call.
#pragma once

#include "npuviz/cube/loads.h"
#include "npuviz/cube/mmad.h"
#include "npuviz/cube/windows.h"
#include "npuviz/intrinsics/registers.h"
#include "npuviz/intrinsics/vector.h"
#include "npuviz/vector/casts.h"
#include "npuviz/vector/copies.h"
#include "npuviz/vector/elementwise.h"
#include "npuviz/vector/rearranging.h"

namespace npuviz::vec {

inline View at(intrinsic::Pointer pointer) { return view_at(pointer.address, pointer.dtype); }

}  // namespace npuviz::vec

namespace AscendC {

template <class T>
void DuplicateImpl(T* dst, npuviz::Scalar<T> scalar, int32_t count) {
    npuviz::vec::fill(npuviz::vec::at(dst), npuviz::bits_of(scalar), npuviz::vec::Extent(count));
}

template <class T>
void DataCopyUB2GMImpl(T* dst, const T* src, const DataCopyParams& params) {
    npuviz::vec::copy(npuviz::vec::at(dst), npuviz::vec::at(src), params);
}

template <class T>
void DataCopyGM2UBImpl(T* dst, const T* src, const DataCopyParams& params) {
    DataCopyUB2GMImpl(dst, src, params);
}

template <class T, class U>
void DataCopyPadGm2UBImpl(T* dst, const T* src, const DataCopyExtParams& params, const DataCopyPadExtParams<U>& pad) {
    DataCopyPad(LocalTensor<T>(npuviz::vec::at(dst)), GlobalTensor<T>(npuviz::vec::at(src)), params, pad);
}

template <class T>
void DataCopyPadUB2GMImpl(T* dst, const T* src, const DataCopyExtParams& params) {
    npuviz::vec::copy_out(npuviz::vec::at(dst), npuviz::vec::at(src), params);
}

template <class T>
void TransDataTo5HDImpl(T* const dstList[], T* const srcList[], const TransDataTo5HDParams& params) {
    TransDataTo5HD<T>((const uint64_t*)dstList, (const uint64_t*)srcList, params);
}

template <class T, class U>
void CastImpl(T* dst, const U* src, RoundMode mode, uint32_t count) {
    npuviz::vec::cast(npuviz::vec::at(dst), npuviz::vec::at(src), mode, npuviz::vec::Extent(count));
}

template <class T, class U, bool isSetMask = true>
void CastImpl(T* dst, const U* src, RoundMode mode, const npuviz::vec::Mask& mask, int64_t repeat,
              const UnaryRepeatParams& params) {
    npuviz::vec::cast(npuviz::vec::at(dst), npuviz::vec::at(src), mode, {mask, repeat, params, isSetMask});
}

#define NPUVIZ_BY_BLOCK(Name, intrinsic)                                                                         \
    template <class T>                                                                                           \
    void BlockReduce##Name##IntrinsicsImpl(T* dst, const T* src, int32_t repeat, int32_t dstRep, int32_t srcBlk, \
                                           int32_t srcRep) {                                                     \
        intrinsic(dst, src, repeat, dstRep, srcBlk, srcRep);                                                     \
    }
NPUVIZ_BY_BLOCK(Sum, vcgadd)
NPUVIZ_BY_BLOCK(Max, vcgmax)
NPUVIZ_BY_BLOCK(Min, vcgmin)
#undef NPUVIZ_BY_BLOCK

template <class... Operands>
void MmadImpl(const Operands&... operands) {
    Mmad(operands...);
}

template <class T, const IsResetLoad3dConfig& Resets = IS_RESER_LOAD3D_DEFAULT_CONFIG>
void LoadDataImpl(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<T>& params) {
    LoadData<T, Resets>(dst, src, params);
}

template <class T, class Source, class Params>
void LoadDataImpl(const LocalTensor<T>& dst, const Source& src, const Params& params) {
    LoadData(dst, src, params);
}

inline void Load3DSetFMatrixCal(uint16_t l1H, uint16_t l1W, const uint8_t padList[4]) {
    SetFmatrix(l1H, l1W, padList, FmatrixMode::FMATRIX_LEFT);
}

inline void SetNdParaImpl(uint64_t config) { set_nd_para(config); }

}  // namespace AscendC
