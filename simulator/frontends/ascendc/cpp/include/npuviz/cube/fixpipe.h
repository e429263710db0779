// The moves out of L0C, which can quantise, apply relu and undo the fractal layout.
#pragma once

#include "npuviz/intrinsics/cube.h"
#include "npuviz/tensors.h"

namespace AscendC {

using ::QuantMode_t;

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR };

struct FixpipeConfig {
    CO2Layout format;
    bool isToUB = false;
};
inline constexpr FixpipeConfig CFG_NZ{CO2Layout::NZ}, CFG_ROW_MAJOR{CO2Layout::ROW_MAJOR};

struct FixpipeParamsV220 {
    FixpipeParamsV220() {}
    FixpipeParamsV220(uint16_t nSize, uint16_t mSize, uint16_t srcStride, uint32_t dstStride, bool reluEn,
                      QuantMode_t quantPre = NoQuant, uint64_t deqScalar = 0, uint16_t ndNum = 1,
                      uint16_t srcNdStride = 0, uint16_t dstNdStride = 0, uint8_t unitFlag = 0,
                      bool isChannelSplit = false)
        : nSize(nSize),
          mSize(mSize),
          srcStride(srcStride),
          dstStride(dstStride),
          reluEn(reluEn),
          quantPre(quantPre),
          deqScalar(deqScalar),
          ndNum(ndNum),
          srcNdStride(srcNdStride),
          dstNdStride(dstNdStride),
          unitFlag(unitFlag),
          isChannelSplit(isChannelSplit) {}

    uint16_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    bool reluEn = false;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    uint16_t ndNum = 1, srcNdStride = 0, dstNdStride = 0;
    uint8_t unitFlag = 0;
    bool isChannelSplit = false;
};

using FixpipeParamsM300 = FixpipeParamsV220;
using FixpipeParamsM310 = FixpipeParamsV220;

struct QuantParams {
    QuantParams(QuantMode_t quantPre = NoQuant, uint64_t deqScalar = 0) : quantPre(quantPre), deqScalar(deqScalar) {}

    QuantMode_t quantPre;
    uint64_t deqScalar;
};

struct Nz2NdParams {
    bool nz2ndEn = false;
    uint16_t ndNum = 1, srcNdStride = 0, dstNdStride = 0, originalNSize = 0;
};

// The older form: a burst for each strip. Lengths are in blocks, and srcStride is a gap in fractals. dstStride is a
// gap in blocks, but with nz2nd it is the elements of a row.
struct FixpipeBursts {
    FixpipeBursts() {}
    FixpipeBursts(uint16_t cburstNum, uint16_t burstLen, uint16_t srcStride, uint32_t dstStride)
        : cburstNum(cburstNum), burstLen(burstLen), srcStride(srcStride), dstStride(dstStride) {}

    uint16_t cburstNum = 0, burstLen = 0, srcStride = 0;
    uint32_t dstStride = 0;
    QuantParams quantParams;
    bool reluEn = false;
    Nz2NdParams nz2ndParams;
    uint8_t unitFlag = 0;
};

template <class T = int32_t>
struct FixpipeParams : FixpipeBursts {
    using FixpipeBursts::FixpipeBursts;
};

struct DataCopyCO12DstParams {
    DataCopyCO12DstParams() {}
    DataCopyCO12DstParams(uint16_t nSize, uint16_t mSize, uint32_t dstStride, uint16_t srcStride, QuantMode_t quantPre,
                          uint8_t reluPre, bool channelSplit, bool nz2ndEn)
        : nSize(nSize),
          mSize(mSize),
          dstStride(dstStride),
          srcStride(srcStride),
          quantPre(quantPre),
          reluPre(reluPre),
          channelSplit(channelSplit),
          nz2ndEn(nz2ndEn) {}

    uint16_t nSize = 0, mSize = 0;
    uint32_t dstStride = 0;
    uint16_t srcStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint8_t reluPre = 0;
    bool channelSplit = false, nz2ndEn = false;
    uint8_t unitFlag = 0, sid = 0;
};

void SetFixpipeNz2ndFlag(uint16_t ndNum, uint16_t srcNdStride, uint16_t dstNdStride);
void SetFixpipePreQuantFlag(uint64_t config);

}  // namespace AscendC

namespace npuviz {

void fixpipe(const View& dst, const View& src, const View* column_words, const AscendC::FixpipeParamsV220& params,
             AscendC::CO2Layout layout);
void fixpipe(const View& dst, const View& src, const AscendC::DataCopyCO12DstParams& params);
void fixpipe(const View& dst, const View& src, const View* column_words, const AscendC::FixpipeBursts& params);
void set_column_words(const View& words);

}  // namespace npuviz

namespace AscendC {

template <class T, class U, const FixpipeConfig& Config = CFG_ROW_MAJOR, template <class> class Destination>
void Fixpipe(const Destination<T>& dst, const LocalTensor<U>& src, const FixpipeParamsV220& params) {
    npuviz::fixpipe(dst.view, src.view, nullptr, params, Config.format);
}

template <class T, class U, const FixpipeConfig& Config = CFG_ROW_MAJOR, template <class> class Destination>
void Fixpipe(const Destination<T>& dst, const LocalTensor<U>& src, const LocalTensor<uint64_t>& words,
             const FixpipeParamsV220& params) {
    npuviz::fixpipe(dst.view, src.view, &words.view, params, Config.format);
}

template <class T, class U, class Sum, template <class> class Destination>
void Fixpipe(const Destination<T>& dst, const LocalTensor<U>& src, const FixpipeParams<Sum>& params) {
    npuviz::fixpipe(dst.view, src.view, nullptr, params);
}

template <class T, class U, class Word, class Sum, template <class> class Destination>
void Fixpipe(const Destination<T>& dst, const LocalTensor<U>& src, const LocalTensor<Word>& words,
             const FixpipeParams<Sum>& params) {
    npuviz::fixpipe(dst.view, src.view, &words.view, params);
}

template <class T, class U, template <class> class Destination>
void DataCopy(const Destination<T>& dst, const LocalTensor<U>& src, const DataCopyCO12DstParams& params) {
    npuviz::fixpipe(dst.view, src.view, params);
}

template <class T, bool SetsRelu = false>
void SetFixPipeConfig(const LocalTensor<T>& words, bool = false) {
    SetsRelu ? npuviz::unsupported("a tensor of relu parameters") : npuviz::set_column_words(words.view);
}

template <class T>
void SetFixPipeConfig(const LocalTensor<T>&, const LocalTensor<T>& words, bool = false) {
    npuviz::set_column_words(words.view);
}

}  // namespace AscendC
