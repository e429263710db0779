// The moves that arrange matrices in fractals and bring them to the cube.
#pragma once

#include "npuviz/tensors.h"

namespace AscendC {

struct Nd2NzParams {
    Nd2NzParams() {}
    Nd2NzParams(uint16_t ndNum, uint16_t nValue, uint16_t dValue, uint16_t srcNdMatrixStride, uint16_t srcDValue,
                uint16_t dstNzC0Stride, uint16_t dstNzNStride, uint16_t dstNzMatrixStride)
        : ndNum(ndNum),
          nValue(nValue),
          dValue(dValue),
          srcNdMatrixStride(srcNdMatrixStride),
          srcDValue(srcDValue),
          dstNzC0Stride(dstNzC0Stride),
          dstNzNStride(dstNzNStride),
          dstNzMatrixStride(dstNzMatrixStride) {}

    uint16_t ndNum = 0, nValue = 0, dValue = 0, srcNdMatrixStride = 0, srcDValue = 0;
    uint16_t dstNzC0Stride = 0, dstNzNStride = 0, dstNzMatrixStride = 0;
};

struct Nz2NdParamsFull {
    Nz2NdParamsFull() {}
    Nz2NdParamsFull(uint16_t ndNum, uint16_t nValue, uint16_t dValue, uint16_t srcNdMatrixStride, uint16_t srcNStride,
                    uint16_t dstDStride, uint16_t dstNdMatrixStride)
        : ndNum(ndNum),
          nValue(nValue),
          dValue(dValue),
          srcNdMatrixStride(srcNdMatrixStride),
          srcNStride(srcNStride),
          dstDStride(dstDStride),
          dstNdMatrixStride(dstNdMatrixStride) {}

    uint16_t ndNum = 1, nValue = 0, dValue = 0, srcNdMatrixStride = 1, srcNStride = 0;
    uint16_t dstDStride = 0, dstNdMatrixStride = 1;
};

struct LoadData2DParams {
    LoadData2DParams() {}
    LoadData2DParams(uint16_t startIndex, uint8_t repeatTimes, uint16_t srcStride, uint8_t sid, uint16_t dstGap,
                     bool ifTranspose, uint8_t addrMode)
        : startIndex(startIndex),
          repeatTimes(repeatTimes),
          srcStride(srcStride),
          sid(sid),
          dstGap(dstGap),
          ifTranspose(ifTranspose),
          addrMode(addrMode) {}

    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0;
    uint8_t sid = 0;
    uint16_t dstGap = 0;
    bool ifTranspose = false;
    uint8_t addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2DParamsV2 {
    LoadData2DParamsV2() {}
    LoadData2DParamsV2(uint32_t m, uint32_t k, uint16_t mStep, uint16_t kStep, int32_t srcStride, uint16_t dstStride,
                       bool ifTranspose, uint8_t sid)
        : mStartPosition(m),
          kStartPosition(k),
          mStep(mStep),
          kStep(kStep),
          srcStride(srcStride),
          dstStride(dstStride),
          ifTranspose(ifTranspose),
          sid(sid) {}

    uint32_t mStartPosition = 0, kStartPosition = 0;
    uint16_t mStep = 0, kStep = 0;
    int32_t srcStride = 0;
    uint16_t dstStride = 0;
    bool ifTranspose = false;
    uint8_t sid = 0;
};

struct LoadData2dTransposeParams {
    LoadData2dTransposeParams() {}
    LoadData2dTransposeParams(uint16_t startIndex, uint8_t repeatTimes, uint16_t srcStride, uint16_t dstGap,
                              uint16_t dstFracGap, uint8_t addrMode = 0)
        : startIndex(startIndex),
          repeatTimes(repeatTimes),
          srcStride(srcStride),
          dstGap(dstGap),
          dstFracGap(dstFracGap),
          addrMode(addrMode) {}

    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0, dstGap = 0, dstFracGap = 0;
    uint8_t addrMode = 0;
};

template <class T>
struct InitConstValueParams {
    InitConstValueParams() {}
    InitConstValueParams(uint16_t repeatTimes, uint16_t blockNum, uint16_t dstGap, T initValue)
        : repeatTimes(repeatTimes), blockNum(blockNum), dstGap(dstGap), initValue(initValue) {}
    InitConstValueParams(uint16_t repeatTimes, T initValue) : repeatTimes(repeatTimes), initValue(initValue) {}

    uint16_t repeatTimes = 0, blockNum = 0, dstGap = 0;
    T initValue = T(0);
};

}  // namespace AscendC

namespace npuviz {

void copy_to_nz(const View& dst, const View& src, const AscendC::Nd2NzParams& params);
void copy_from_nz(const View& dst, const View& src, const AscendC::Nz2NdParamsFull& params);
void load_fractals(const View& dst, const View& src, const AscendC::LoadData2DParams& params);
void load_squares(const View& dst, const View& src, const AscendC::LoadData2dTransposeParams& params);
void fill_matrix(const View& dst, int64_t repeat, int64_t length, int64_t gap, int64_t bits);

// Ascend C's calls, which hand on less than the instructions above take.
void load_data(const View& dst, const View& src, AscendC::LoadData2DParams params);
void load_data(const View& dst, const View& src, AscendC::LoadData2dTransposeParams params);
void init_matrix(const View& dst, int64_t repeat, int64_t length, int64_t gap, int64_t bits);

}  // namespace npuviz

namespace AscendC {

template <class T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params) {
    npuviz::copy_to_nz(dst.view, src.view, params);
}

template <class T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Nd2NzParams& params) {
    npuviz::copy_to_nz(dst.view, src.view, params);
}

template <class T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& params) {
    npuviz::copy_from_nz(dst.view, src.view, params);
}

template <class T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParams& params) {
    npuviz::load_data(dst.view, src.view, params);
}

template <class T>
void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const LoadData2DParams& params) {
    npuviz::load_data(dst.view, src.view, params);
}

template <class T>
void LoadData(const LocalTensor<T>&, const npuviz::Tensor&, const LoadData2DParamsV2&) {
    npuviz::unsupported("LoadData2DParamsV2, which only later chips take");
}

template <class T = int8_t, class U = uint8_t>
void LoadDataWithSparse(const LocalTensor<T>&, const LocalTensor<T>&, const LocalTensor<U>&, const LoadData2DParams&) {
    npuviz::unsupported("a 4:2 sparse matrix");
}

template <class T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParams& params) {
    npuviz::load_data(dst.view, src.view, params);
}

template <class T>
void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<T>& params) {
    npuviz::init_matrix(dst.view, params.repeatTimes, params.blockNum, params.dstGap,
                        npuviz::bits_of(params.initValue));
}

template <class T>
void Fill(const LocalTensor<T>& dst, const InitConstValueParams<T>& params) {
    npuviz::init_matrix(dst.view, params.repeatTimes, params.blockNum, params.dstGap,
                        npuviz::bits_of(params.initValue));
}

}  // namespace AscendC
