// LoadData in its 3D forms, which unroll the windows of an image (im2col), and their settings.
#pragma once

#include "npuviz/tensors.h"

namespace npuviz {

// What the first two forms of the parameters share.
struct WindowParams {
    uint8_t padList[4] = {};  // left, right, top, bottom
    uint16_t l1H = 0, l1W = 0;
    uint8_t strideW = 1, strideH = 1, filterW = 1, filterH = 1, dilationFilterW = 1, dilationFilterH = 1;
};

struct TapParams : WindowParams {
    uint16_t c1Index = 0;
    uint8_t fetchFilterW = 0, fetchFilterH = 0;
    int16_t leftTopW = 0, leftTopH = 0;
    uint8_t jumpStride = 1, repeatMode = 0, repeatTime = 1, cSize = 0;
};

struct TileParams : WindowParams {
    uint16_t channelSize = 0, kExtension = 0, mExtension = 0, kStartPt = 0, mStartPt = 0;
    bool enTranspose = false, enSmallK = false, filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
};

}  // namespace npuviz

namespace AscendC {

template <class T>
struct LoadData3DParamsV1 : npuviz::TapParams {
    LoadData3DParamsV1() {}
    LoadData3DParamsV1(const uint8_t pads[4], uint16_t l1H, uint16_t l1W, uint16_t c1Index, uint8_t fetchFilterW,
                       uint8_t fetchFilterH, int16_t leftTopW, int16_t leftTopH, uint8_t strideW, uint8_t strideH,
                       uint8_t filterW, uint8_t filterH, uint8_t dilationW, uint8_t dilationH, uint8_t jumpStride,
                       uint8_t repeatMode, uint8_t repeatTime, uint8_t cSize, T padValue)
        : TapParams{{{pads[0], pads[1], pads[2], pads[3]},
                     l1H,
                     l1W,
                     strideW,
                     strideH,
                     filterW,
                     filterH,
                     dilationW,
                     dilationH},
                    c1Index,
                    fetchFilterW,
                    fetchFilterH,
                    leftTopW,
                    leftTopH,
                    jumpStride,
                    repeatMode,
                    repeatTime,
                    cSize},
          padValue(padValue) {}

    T padValue = T(0);
};

template <class T>
struct LoadData3DParamsV2 : npuviz::TileParams {
    LoadData3DParamsV2() {}
    LoadData3DParamsV2(const uint8_t pads[4], uint16_t l1H, uint16_t l1W, uint16_t channelSize, uint16_t kExtension,
                       uint16_t mExtension, uint16_t kStartPt, uint16_t mStartPt, uint8_t strideW, uint8_t strideH,
                       uint8_t filterW, uint8_t filterH, uint8_t dilationW, uint8_t dilationH, bool enTranspose,
                       bool enSmallK, T padValue, bool filterSizeW = false, bool filterSizeH = false,
                       bool fMatrixCtrl = false)
        : TileParams{{{pads[0], pads[1], pads[2], pads[3]},
                      l1H,
                      l1W,
                      strideW,
                      strideH,
                      filterW,
                      filterH,
                      dilationW,
                      dilationH},
                     channelSize,
                     kExtension,
                     mExtension,
                     kStartPt,
                     mStartPt,
                     enTranspose,
                     enSmallK,
                     filterSizeW,
                     filterSizeH,
                     fMatrixCtrl},
          padValue(padValue) {}

    T padValue = T(0);
};

struct LoadData3DParamsV2Pro {
    LoadData3DParamsV2Pro() {}
    LoadData3DParamsV2Pro(uint16_t channelSize, bool enTranspose, bool enSmallK, bool filterSizeW, bool filterSizeH,
                          bool fMatrixCtrl, uint64_t extConfig, uint64_t filterConfig)
        : channelSize(channelSize),
          enTranspose(enTranspose),
          enSmallK(enSmallK),
          filterSizeW(filterSizeW),
          filterSizeH(filterSizeH),
          fMatrixCtrl(fMatrixCtrl),
          extConfig(extConfig),
          filterConfig(filterConfig) {}

    uint16_t channelSize = 0;
    bool enTranspose = false, enSmallK = false, filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
    uint64_t extConfig = 0, filterConfig = 0x10101010101;
};

struct LoadDataRepeatParam {
    LoadDataRepeatParam() {}
    LoadDataRepeatParam(uint16_t repeatStride, uint8_t repeatTime, uint8_t repeatMode)
        : repeatStride(repeatStride), repeatTime(repeatTime), repeatMode(repeatMode) {}

    uint16_t repeatStride = 0;
    uint8_t repeatTime = 1, repeatMode = 0;
};

struct IsResetLoad3dConfig {
    bool isSetFMatrix = true, isSetPadding = true;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG;

constexpr int32_t PAD_SIZE = 4;  // the length of a padList

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

}  // namespace AscendC

namespace npuviz {

void refuse_taps();  // the first form is for earlier chips
void load_windows(const View& dst, const View& src, const TileParams& params, int64_t pad_bits,
                  const AscendC::IsResetLoad3dConfig& resets);
void load_windows(const View& dst, const View& src, const AscendC::LoadData3DParamsV2Pro& params);
void set_window_padding(int64_t bits);

}  // namespace npuviz

namespace AscendC {

void SetFmatrix(uint16_t l1H, uint16_t l1W, const uint8_t padList[4], const FmatrixMode& mode);
void SetLoadDataBoundary(uint32_t boundary);
void SetLoadDataRepeat(const LoadDataRepeatParam& params);

template <class T>
void SetLoadDataPaddingValue(T value) {
    npuviz::set_window_padding(npuviz::bits_of(value));
}

template <class T, const IsResetLoad3dConfig& Resets = IS_RESER_LOAD3D_DEFAULT_CONFIG>
void LoadData(const LocalTensor<T>&, const LocalTensor<T>&, const LoadData3DParamsV1<T>&) {
    npuviz::refuse_taps();
}

template <class T, const IsResetLoad3dConfig& Resets = IS_RESER_LOAD3D_DEFAULT_CONFIG>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<T>& params) {
    npuviz::load_windows(dst.view, src.view, params, npuviz::bits_of(params.padValue), Resets);
}

template <class T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2Pro& params) {
    npuviz::load_windows(dst.view, src.view, params);
}

}  // namespace AscendC
