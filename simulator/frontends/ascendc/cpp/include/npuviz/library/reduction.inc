// Reductions and scans of a matrix, and TopK.

#define NPUVIZ_REDUCTION(name)                                                                                   \
    template <class T, class Axes, bool isReuseSource = false>                                                   \
    void Reduce##name(LOCAL(T) dst, LOCAL(T) src, TMP_PARAMETER const uint32_t shape[], bool isPadded) {         \
        npuviz::library::reduce(npuviz::library::Reduction::name, dst.view, src.view, TMP, Axes::value, shape, isPadded, isReuseSource); \
    }
NPUVIZ_REDUCTION(Sum)
NPUVIZ_REDUCTION(Mean)
NPUVIZ_REDUCTION(Prod)
NPUVIZ_REDUCTION(Max)
NPUVIZ_REDUCTION(Min)
NPUVIZ_REDUCTION(Any)
NPUVIZ_REDUCTION(All)
#undef NPUVIZ_REDUCTION

template <class T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false>
void Sum(LOCAL(T) dst, LOCAL(T) src, TMP_PARAMETER const SumParams& shape) {
    npuviz::library::reduce_rows(npuviz::library::Reduction::Sum, dst.view, src.view, TMP,
                                 {shape.outter, shape.n, shape.inner}, false);
}

template <class T, class Accumulator = T, bool isReuseSource = false, bool isBasicBlock = false, int32_t reduceDim = -1>
void Mean(LOCAL(T) dst, LOCAL(T) src, TMP_PARAMETER const MeanParams& shape) {
    npuviz::library::reduce_rows(npuviz::library::Reduction::Mean, dst.view, src.view, TMP,
                                 {shape.outter, shape.n, shape.inner}, sizeof(Accumulator) > sizeof(T));
}

template <class T, bool isReuseSource = false>
void ReduceXorSum(LOCAL(T) dst, LOCAL(T) src0, LOCAL(T) src1, TMP_PARAMETER uint32_t count) {
    npuviz::library::sum_of_xor(dst.view, src0.view, src1.view, TMP, count, isReuseSource);
}

template <class T, const CumSumConfig& config = defaultCumSumConfig>
void CumSum(LOCAL(T) dst, LOCAL(T) lastRow, LOCAL(T) src, TMP_PARAMETER const CumSumInfo& shape) {
    npuviz::library::running_sum(dst.view, lastRow.view, src.view, TMP, shape, config);
}

template <class T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSource = false,
          TopKMode mode = TopKMode::TOPK_NORMAL, const TopKConfig& config = defaultTopKConfig>
void TopK(LOCAL(T) values, LOCAL(int32_t) indices, LOCAL(T) src, LOCAL(int32_t) srcIndices, LOCAL(bool) finished,
          TMP_PARAMETER int32_t k, const TopkTiling&, const TopKInfo& shape, bool isLargest = true) {
    npuviz::library::top_k({values.view, indices.view, src.view, isInitIndex ? &srcIndices.view : nullptr,
                            isHasfinish ? &finished.view : nullptr, TMP, k, shape, mode,
                            config.order == TopKOrder::UNSET ? isLargest : config.order == TopKOrder::LARGEST});
}
