// Maths and activations. A `config` that chooses an algorithm is accepted, and has no effect.

#define NPUVIZ_UNARY(name, formula)                                                                     \
    template <class T, bool isReuseSource = false, const auto& config = npuviz::library::NO_CONFIG>     \
    void name(LOCAL(T) dst, LOCAL(T) src, TMP_PARAMETER uint32_t count = npuviz::library::WHOLE) {      \
        npuviz::library::apply(npuviz::library::Function::name, dst.view, {src}, TMP, count, {isReuseSource}); \
    }
NPUVIZ_UNARY_CALLS(NPUVIZ_UNARY)
#undef NPUVIZ_UNARY

#define NPUVIZ_BINARY(name, formula)                                                                               \
    template <class T, bool isReuseSource = false, const auto& config = npuviz::library::NO_CONFIG>                \
    void name(LOCAL(T) dst, LOCAL(T) src0, LOCAL(T) src1, TMP_PARAMETER uint32_t count = npuviz::library::WHOLE) { \
        npuviz::library::apply(npuviz::library::Function::name, dst.view, {src0, src1}, TMP, count);               \
    }
NPUVIZ_BINARY_CALLS(NPUVIZ_BINARY)
#undef NPUVIZ_BINARY

template <class T, bool isReuseSource = false, const PowerConfig& config = defaultPowerConfig>
void Power(LOCAL(T) dst, npuviz::library::TensorOrScalar<T> base, npuviz::library::TensorOrScalar<T> exponent,
           TMP_PARAMETER uint32_t count = npuviz::library::WHOLE) {
    npuviz::library::apply(npuviz::library::Function::Power, dst.view, {base, exponent}, TMP, count);
}

template <class T, uint8_t taylorExpandLevel, bool isReuseSource = false>
void Exp(LOCAL(T) dst, LOCAL(T) src, TMP_PARAMETER uint32_t count) {
    npuviz::library::apply(npuviz::library::Function::Exp, dst.view, {src}, TMP, count,
                           {isReuseSource, false, false, taylorExpandLevel});
}

template <class T, bool isReuseSource = false>
void ClampMax(LOCAL(T) dst, LOCAL(T) src, TMP_PARAMETER npuviz::Scalar<T> most, uint32_t count) {
    npuviz::library::apply(npuviz::library::Function::ClampMax, dst.view, {src, most}, TMP, count);
}

template <class T, bool isReuseSource = false>
void ClampMin(LOCAL(T) dst, LOCAL(T) src, TMP_PARAMETER npuviz::Scalar<T> least, uint32_t count) {
    npuviz::library::apply(npuviz::library::Function::ClampMin, dst.view, {src, least}, TMP, count);
}

template <class T, bool highPrecision = false, bool highPerformance = false>
void Gelu(LOCAL(T) dst, LOCAL(T) src, TMP_PARAMETER uint32_t count) {
    npuviz::library::apply(npuviz::library::Function::Gelu, dst.view, {src}, TMP, count,
                           {false, highPrecision, highPerformance});
}

template <class T, bool highPrecision = false, bool highPerformance = false>
void FasterGelu(LOCAL(T) dst, LOCAL(T) src, TMP_PARAMETER uint32_t count) {
    npuviz::library::apply(npuviz::library::Function::FasterGelu, dst.view, {src, 1.702f}, TMP, count,
                           {false, highPrecision, highPerformance});
}

template <class T, bool highPrecision = false, bool highPerformance = false>
void FasterGeluV2(LOCAL(T) dst, LOCAL(T) src, TMP_PARAMETER uint32_t count) {
    npuviz::library::apply(npuviz::library::Function::FasterGeluV2, dst.view, {src}, TMP, count,
                           {false, highPrecision, highPerformance});
}

template <class T, bool isReuseSource = false>
void SwiGLU(LOCAL(T) dst, LOCAL(T) src0, LOCAL(T) src1, float beta,
            TMP_PARAMETER uint32_t count = npuviz::library::WHOLE) {
    npuviz::library::apply(npuviz::library::Function::SwiGLU, dst.view, {src0, src1, beta}, TMP, count);
}
