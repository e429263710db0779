// Padding, changes of layout, and filters.

template <class T>
void Pad(LOCAL(T) dst, LOCAL(T) src, const PadParams& params, TMP_PARAMETER const PadTiling& tiling) {
    npuviz::library::pad(dst.view, src.view, TMP, params, tiling);
}

template <class T>
void UnPad(LOCAL(T) dst, LOCAL(T) src, const UnPadParams& params, TMP_PARAMETER const UnPadTiling& tiling) {
    npuviz::library::unpad(dst.view, src.view, params, tiling);
}

template <class T>
void Transpose(LOCAL(T) dst, LOCAL(T) src, TMP_PARAMETER TransposeType type, const ConfusionTransposeTiling& tiling) {
    npuviz::library::transpose(dst.view, src.view, TMP, static_cast<int>(type), tiling);
}

template <class T>
void ConfusionTranspose(LOCAL(T) dst, LOCAL(T) src, TMP_PARAMETER TransposeType type,
                        const ConfusionTransposeTiling& tiling) {
    npuviz::library::transpose(dst.view, src.view, TMP, static_cast<int>(type), tiling);
}

template <const TransDataConfig& config, class T, class From, class To>
void TransData(LOCAL(T) dst, LOCAL(T) src, TMP_PARAMETER const TransDataParams<From, To>& params) {
    const bool from_plain = config.srcFormat == DataFormat::NCDHW;
    npuviz::library::convert_format(dst.view, src.view, TMP, config,
                                    from_plain ? params.srcLayout.GetShape().sizes : params.dstLayout.GetShape().sizes);
}

#define NPUVIZ_SELECT(name)                                                                      \
    template <class T, class U, bool isReuseMask = true>                                         \
    void name(LOCAL(T) dst, LOCAL(T) src0, npuviz::Scalar<T> src1, LOCAL(U) mask,                \
              TMP_PARAMETER const SelectWithBytesMaskShapeInfo& shape) {                         \
        npuviz::library::select_by_mask(dst.view, src0, src1, mask.view, TMP, shape);                 \
    }                                                                                            \
    template <class T, class U, bool isReuseMask = true>                                         \
    void name(LOCAL(T) dst, npuviz::Scalar<T> src0, LOCAL(T) src1, LOCAL(U) mask,                \
              TMP_PARAMETER const SelectWithBytesMaskShapeInfo& shape) {                         \
        npuviz::library::select_by_mask(dst.view, src0, src1, mask.view, TMP, shape);                 \
    }
NPUVIZ_SELECT(Select)
NPUVIZ_SELECT(SelectWithBytesMask)
#undef NPUVIZ_SELECT

template <class T, bool isInitBitMode = false, uint32_t mode = 0>
void DropOut(LOCAL(T) dst, LOCAL(T) src, LOCAL(uint8_t) mask, TMP_PARAMETER float keepProb,
             const DropOutShapeInfo& shape) {
    npuviz::library::drop_out(dst.view, src.view, mask.view, TMP, keepProb, shape, mode);
}
