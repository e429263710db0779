// Between floats and small integers, with a scale for the whole tensor, a channel or a group.

template <class T, bool isReuseSource = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(LOCAL(int8_t) dst, LOCAL(T) src, TMP_PARAMETER float scale, float offset,
                 uint32_t count = npuviz::library::WHOLE) {
    npuviz::library::quantise(dst.view, src.view, TMP, scale, offset, npuviz::library::WHOLE, count, config);
}

template <class T, bool isReuseSource = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(LOCAL(int8_t) dst, LOCAL(T) src, TMP_PARAMETER LOCAL(T) scale, npuviz::Scalar<T> offset,
                 uint32_t scaleCount = npuviz::library::WHOLE, uint32_t count = npuviz::library::WHOLE) {
    npuviz::library::quantise(dst.view, src.view, TMP, scale, offset, scaleCount, count, config);
}

template <class T, bool isReuseSource = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(LOCAL(int8_t) dst, LOCAL(T) src, TMP_PARAMETER LOCAL(T) scale, LOCAL(T) offset,
                 uint32_t scaleCount = npuviz::library::WHOLE, uint32_t /*offsetCount*/ = npuviz::library::WHOLE,
                 uint32_t count = npuviz::library::WHOLE) {
    npuviz::library::quantise(dst.view, src.view, TMP, scale, offset, scaleCount, count, config);
}

template <class T, class Scale, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(LOCAL(T) dst, LOCAL(int32_t) src, LOCAL(Scale) scale, TMP_PARAMETER DequantParams shape) {
    npuviz::library::dequantise(dst.view, src.view, TMP, scale, shape, mode);
}

template <class T, class Scale, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(LOCAL(T) dst, LOCAL(int32_t) src, Scale scale, TMP_PARAMETER DequantParams shape) {
    npuviz::library::dequantise(dst.view, src.view, TMP, scale, shape, mode);
}

template <class T, class Scale, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(LOCAL(T) dst, LOCAL(int32_t) src, LOCAL(Scale) scale,
                   TMP_PARAMETER uint32_t count = npuviz::library::WHOLE) {
    npuviz::library::dequantise(dst.view, src.view, TMP, scale,
                                {1, src.GetSize(), count == npuviz::library::WHOLE ? scale.GetSize() : count}, mode);
}

template <class From, class To, bool isTranspose>
void AscendAntiQuant(LOCAL(To) dst, LOCAL(From) src, npuviz::library::TensorOrScalar<To> offset,
                     npuviz::library::TensorOrScalar<To> scale, TMP_PARAMETER uint32_t k,
                     const AntiQuantShapeInfo& shape = {}) {
    npuviz::library::antiquantise(dst.view, src.view, TMP, offset, scale, k, shape, isTranspose);
}

template <class From, class To, bool isTranspose>
void AscendAntiQuant(LOCAL(To) dst, LOCAL(From) src, npuviz::library::TensorOrScalar<To> scale,
                     TMP_PARAMETER uint32_t k, const AntiQuantShapeInfo& shape = {}) {
    npuviz::library::antiquantise(dst.view, src.view, TMP, 0.0f, scale, k, shape, isTranspose);
}
