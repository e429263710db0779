// Normalisation, its gradients, and Welford's running statistics.

template <class T, bool isReuseSource = false>
void LayerNorm(LOCAL(T) dst, LOCAL(T) mean, LOCAL(T) variance, LOCAL(T) src, LOCAL(T) gamma, LOCAL(T) beta,
               TMP_PARAMETER npuviz::Scalar<T> epsilon, const LayerNormTiling& tiling) {
    npuviz::library::layer_norm({dst.view, src.view, gamma.view, beta.view, TMP, epsilon, mean.view, variance.view,
                                 tiling.bsCurLength, isReuseSource},
                                {tiling.bLength * tiling.sLength, tiling.originalHLength, tiling.hLength});
}

template <class U, class T, bool isReuseSource = false, const LayerNormConfig& config = LNCFG_NORM>
void LayerNorm(LOCAL(T) dst, LOCAL(float) mean, LOCAL(float) rstd, LOCAL(T) src, LOCAL(U) gamma, LOCAL(U) beta,
               float epsilon, TMP_PARAMETER const LayerNormPara& shape, const LayerNormSeparateTiling&) {
    npuviz::library::separate_layer_norm({dst.view, src.view, gamma.view, beta.view, TMP, epsilon, mean.view, rstd.view,
                                          0, false, config.isNoGamma, config.isNoBeta},
                                         {shape.aLength, shape.rLength, shape.rLengthWithPadding}, config.isOutputRstd);
}

template <class U, class T, bool isReuseSource = false, const NormalizeConfig& config = NLCFG_NORM>
void Normalize(LOCAL(T) dst, LOCAL(float) rstd, LOCAL(float) mean, LOCAL(float) variance, LOCAL(T) src, LOCAL(U) gamma,
               LOCAL(U) beta, TMP_PARAMETER float epsilon, const NormalizePara& shape) {
    npuviz::library::normalise({dst.view, src.view, gamma.view, beta.view, TMP, epsilon, mean.view, variance.view, 0,
                                false, config.isNoGamma, config.isNoBeta},
                               {shape.aLength, shape.rLength, shape.rLengthWithPadding}, rstd.view);
}

template <class T, bool isBasicBlock = false>
void RmsNorm(LOCAL(T) dst, LOCAL(T) src, LOCAL(T) gamma, TMP_PARAMETER npuviz::Scalar<T> epsilon,
             const RmsNormTiling& tiling) {
    npuviz::library::rms_norm({dst.view, src.view, gamma.view, {}, TMP, epsilon, {}, {}, tiling.mainBsLength},
                              {tiling.bLength * tiling.sLength, tiling.originalHLength, tiling.hLength}, isBasicBlock);
}

template <class T, bool isReuseSource = false, bool isBasicBlock = false>
void BatchNorm(LOCAL(T) dst, LOCAL(T) mean, LOCAL(T) variance, LOCAL(T) src, LOCAL(T) gamma, LOCAL(T) beta,
               TMP_PARAMETER npuviz::Scalar<T> epsilon, const BatchNormTiling& tiling) {
    npuviz::library::batch_norm(
        {dst.view, src.view, gamma.view, beta.view, TMP, epsilon, mean.view, variance.view, tiling.shCurLength},
        tiling);
}

template <class T, bool isReuseSource = false>
void GroupNorm(LOCAL(T) dst, LOCAL(T) mean, LOCAL(T) variance, LOCAL(T) src, LOCAL(T) gamma, LOCAL(T) beta,
               TMP_PARAMETER npuviz::Scalar<T> epsilon, const GroupNormTiling& tiling) {
    npuviz::library::group_norm({dst.view, src.view, gamma.view, beta.view, TMP, epsilon, mean.view, variance.view,
                                 tiling.bsCurLength, isReuseSource},
                                tiling);
}

template <class T, bool isReuseSource = false, bool isBasicBlock = false>
void DeepNorm(LOCAL(T) dst, LOCAL(T) mean, LOCAL(T) variance, LOCAL(T) src, LOCAL(T) sublayer, LOCAL(T) beta,
              LOCAL(T) gamma, TMP_PARAMETER npuviz::Scalar<T> alpha, npuviz::Scalar<T> epsilon,
              const DeepNormTiling& tiling) {
    npuviz::library::deep_norm({dst.view, src.view, gamma.view, beta.view, TMP, epsilon, mean.view, variance.view,
                                tiling.bsCurLength, isReuseSource},
                               {tiling.bLength * tiling.sLength, tiling.originalHLength, tiling.hLength}, sublayer.view,
                               alpha);
}

template <class T, bool isReuseSource = false>
void LayerNormGrad(LOCAL(T) dx, LOCAL(T) normalised, LOCAL(T) dy, LOCAL(T) x, LOCAL(T) variance, LOCAL(T) mean,
                   LOCAL(T) gamma, TMP_PARAMETER npuviz::Scalar<T> epsilon, const LayerNormGradTiling& tiling,
                   const LayerNormGradShapeInfo& = {}) {
    npuviz::library::layer_norm_gradient(
        {dx.view, x.view, gamma.view, {}, TMP, epsilon, mean.view, variance.view, tiling.nohCalSize, isReuseSource},
        {tiling.bLength * tiling.sLength, tiling.originalHLength, tiling.hLength}, dy.view, normalised.view);
}

template <class T, bool isReuseSource = false>
void LayerNormGradBeta(LOCAL(T) dGamma, LOCAL(T) dBeta, LOCAL(T) normalised, LOCAL(T) dy,
                       TMP_PARAMETER const LayerNormGradBetaTiling& tiling) {
    npuviz::library::parameter_gradients(dGamma.view, dBeta.view, normalised.view, dy.view, TMP, tiling);
}

template <class T, class U, bool isReuseSource = false, const WelfordUpdateConfig& config = WFUPDATE_DEFAULT_CFG>
void WelfordUpdate(LOCAL(U) mean, LOCAL(U) variance, LOCAL(U) inMean, LOCAL(U) inVariance, LOCAL(T) src,
                   TMP_PARAMETER const WelfordUpdateParam& params) {
    npuviz::library::welford_update({mean.view, variance.view, inMean.view, inVariance.view, TMP}, src.view, params,
                                    config.isInplace, isReuseSource);
}

template <bool isReuseSource = false, const WelfordFinalizeConfig& config = WFFINALIZE_DEFAULT_CFG>
void WelfordFinalize(LOCAL(float) mean, LOCAL(float) variance, LOCAL(float) inMean, LOCAL(float) inVariance,
                     TMP_PARAMETER const WelfordFinalizePara& params) {
    npuviz::library::welford_finalise({mean.view, variance.view, inMean.view, inVariance.view, TMP}, nullptr, params,
                                      config.isCorrection);
}

template <bool isReuseSource = false, const WelfordFinalizeConfig& config = WFFINALIZE_DEFAULT_CFG>
void WelfordFinalize(LOCAL(float) mean, LOCAL(float) variance, LOCAL(float) inMean, LOCAL(float) inVariance,
                     LOCAL(int32_t) counts, TMP_PARAMETER const WelfordFinalizePara& params) {
    npuviz::library::welford_finalise({mean.view, variance.view, inMean.view, inVariance.view, TMP}, &counts.view,
                                      params, config.isCorrection);
}
