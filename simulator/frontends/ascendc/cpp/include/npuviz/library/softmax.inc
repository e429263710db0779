// The softmax family. A row's statistics may be float while its data is half, so both types are deduced after `T`.

template <class T = void, bool isReuseSource = false, bool isBasicBlock = false, bool isNZ = false,
          const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, class Data, class Statistic>
void SoftMax(LOCAL(Data) dst, LOCAL(Statistic) sum, LOCAL(Statistic) max, LOCAL(Data) src,
             TMP_PARAMETER const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}) {
    npuviz::library::softmax({dst.view, src.view, TMP, tiling, shape, isNZ, config, isBasicBlock}, {sum.view, max.view},
                             false);
}

template <class T, bool isReuseSource = false, bool isBasicBlock = false,
          const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>
void SoftMax(LOCAL(T) dst, LOCAL(T) src, TMP_PARAMETER const SoftMaxTiling& tiling,
             const SoftMaxShapeInfo& shape = {}) {
    npuviz::library::softmax({dst.view, src.view, TMP, tiling, shape, false, config, isBasicBlock}, {}, false);
}

template <class T, bool isReuseSource = false, bool isNZ = false>
void LogSoftMax(LOCAL(T) dst, LOCAL(T) sum, LOCAL(T) max, LOCAL(T) src, TMP_PARAMETER const LogSoftMaxTiling& tiling,
                const SoftMaxShapeInfo& shape = {}) {
    npuviz::library::softmax({dst.view, src.view, TMP, tiling, shape, isNZ}, {sum.view, max.view}, true);
}

template <class T = void, bool isReuseSource = false, bool isBasicBlock = false, bool isNZ = false,
          const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, class Data, class Statistic>
void SimpleSoftMax(LOCAL(Data) dst, LOCAL(Statistic) sum, LOCAL(Statistic) max, LOCAL(Data) src,
                   TMP_PARAMETER const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}) {
    npuviz::library::simple_softmax({dst.view, src.view, TMP, tiling, shape, isNZ, config, isBasicBlock},
                                    {sum.view, max.view});
}

template <class T = void, bool isReuseSource = false, bool isBasicBlock = false, class Data, class Statistic>
void SoftmaxFlash(LOCAL(Data) dst, LOCAL(Statistic) sum, LOCAL(Statistic) max, LOCAL(Data) src, LOCAL(Data) expMax,
                  LOCAL(Statistic) inSum, LOCAL(Statistic) inMax, TMP_PARAMETER const SoftMaxTiling& tiling,
                  bool isUpdate = false, const SoftMaxShapeInfo& shape = {}) {
    npuviz::library::flash_softmax({dst.view, src.view, TMP, tiling, shape}, {sum.view, max.view},
                                   {isUpdate, {inSum.view, inMax.view}, expMax.view}, true);
}

template <class T = void, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,
          bool isNZ = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, class Data, class Statistic>
void SoftmaxFlashV2(LOCAL(Data) dst, LOCAL(Statistic) sum, LOCAL(Statistic) max, LOCAL(Data) src, LOCAL(Data) expMax,
                    LOCAL(Statistic) inSum, LOCAL(Statistic) inMax, TMP_PARAMETER const SoftMaxTiling& tiling,
                    const SoftMaxShapeInfo& shape = {}) {
    npuviz::library::flash_softmax({dst.view, src.view, TMP, tiling, shape, isNZ, config, isBasicBlock},
                                   {sum.view, max.view}, {isUpdate, {inSum.view, inMax.view}, expMax.view}, false);
}

template <class T, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false, bool isNZ = false,
          const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>
void SoftmaxFlashV2(LOCAL(T) dst, LOCAL(T) reduceMax, LOCAL(T) sum, LOCAL(T) max, LOCAL(T) src, LOCAL(T) expMax,
                    LOCAL(T) inSum, LOCAL(T) inMax, TMP_PARAMETER const SoftMaxTiling& tiling,
                    const SoftMaxShapeInfo& shape = {}) {
    npuviz::library::flash_softmax({dst.view, src.view, TMP, tiling, shape, isNZ, config, isBasicBlock},
                                   {sum.view, max.view},
                                   {isUpdate, {inSum.view, inMax.view}, expMax.view, reduceMax.view}, false);
}

template <class T, class U, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,
          bool isNZ = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>
void SoftmaxFlashV3(LOCAL(T) dst, LOCAL(U) mean, LOCAL(U) sum, LOCAL(U) max, LOCAL(T) src, LOCAL(T) expMax,
                    LOCAL(U) inMean, LOCAL(U) inSum, LOCAL(U) inMax, TMP_PARAMETER const SoftMaxTiling& tiling,
                    const SoftMaxParams& params) {
    npuviz::library::shifted_softmax(
        {dst.view, src.view, TMP, tiling, {params.srcM, params.srcK, params.oriSrcM, params.oriSrcK}},
        {sum.view, max.view, mean.view}, {isUpdate, {inSum.view, inMax.view, inMean.view}, expMax.view}, params);
}

template <class T, bool isReuseSource = false, bool isNZ = false>
void SoftmaxGrad(LOCAL(T) dst, LOCAL(T) grad, LOCAL(T) src, TMP_PARAMETER const SoftMaxTiling& tiling,
                 bool isFront = false, const SoftMaxShapeInfo& shape = {}) {
    npuviz::library::softmax_gradient({dst.view, src.view, TMP, tiling, shape, isNZ}, grad.view, isFront);
}

template <class T, bool isBasicBlock = false, bool isNZ = false>
void SoftmaxGradFront(LOCAL(T) dst, LOCAL(T) grad, LOCAL(T) src, TMP_PARAMETER const SoftMaxTiling& tiling,
                      const SoftMaxShapeInfo& shape = {}) {
    npuviz::library::softmax_gradient({dst.view, src.view, TMP, tiling, shape, isNZ}, grad.view, true);
}
