// What the runtime does for the high-level calls. A `tmp` that has no memory means: borrow UB that is free.
#pragma once

#include <initializer_list>

#include "npuviz/library/scratch_needs.h"
#include "npuviz/library/softmax_tilings.h"

namespace npuviz::library {

constexpr uint32_t WHOLE = UINT32_MAX;  // for a count: as many as the source has
inline constexpr int NO_CONFIG = 0;

// A tensor, or a scalar that stands for each of its elements.
struct Input {
    View view;
    int64_t bits = 0;

    Input(const View& tensor) : view(tensor) {}
    Input(const Tensor& tensor) : view(tensor.view) {}
    template <class T, std::enable_if_t<std::is_convertible_v<T, double>, int> = 0>
    Input(T scalar) : bits(bits_of(scalar)) {
        view.tensor = NO_TENSOR, view.dtype = dtype_of<T>;
    }

    bool is_scalar() const { return view.tensor == NO_TENSOR; }
};

template <class T>
struct InputOf : Input {
    InputOf(const AscendC::LocalTensor<T>& tensor) : Input(tensor.view) {}
    template <class Value, std::enable_if_t<std::is_convertible_v<Value, double>, int> = 0>
    InputOf(Value scalar) : Input(static_cast<T>(scalar)) {}
};
template <class T>
using TensorOrScalar = Scalar<InputOf<T>>;

struct Matrix {
    int64_t rows, columns, pitch;
};

// Maths
struct Options {
    bool reuses_source = false, is_precise = false, is_fast = false;
    int terms = 0;  // of Exp's series
};
void apply(Function function, const View& dst, std::initializer_list<Input> sources, const View& tmp, uint32_t count,
           Options options = {});
void ramp(const View& dst, Input first, Input step, int64_t count);

// Softmax
struct Softmax {
    View dst, src, tmp;
    SoftMaxTiling tiling;
    AscendC::SoftMaxShapeInfo shape;
    bool is_nz = false;
    AscendC::SoftmaxConfig config = {};
    bool is_basic = false;
};
struct RowStatistics {
    View sum, max, mean;
};
struct FlashUpdate {
    bool is_wanted;
    RowStatistics before;
    View rescale;    // what the earlier results must be multiplied by
    View block_max;  // of this call's data alone
};
void softmax(const Softmax& call, const RowStatistics& out, bool takes_log);
void simple_softmax(const Softmax& call, const RowStatistics& given);
void flash_softmax(const Softmax& call, const RowStatistics& out, const FlashUpdate& update, bool divides);
void shifted_softmax(const Softmax& call, const RowStatistics& out, const FlashUpdate& update,
                     const AscendC::SoftMaxParams& params);
void softmax_gradient(const Softmax& call, const View& gradient, bool only_sums);
bool replace_rows(const Softmax& call, const View& max, bool is_compact, uint32_t max_bits, Input value);

// Normalisation
struct Norm {
    View dst, src, gamma, beta, tmp;
    float epsilon;
    View mean, variance;
    int64_t planned_rows = 0;  // in a round, by the tiling
    bool reuses_source = false, lacks_gamma = false, lacks_beta = false;
};
void layer_norm(const Norm& call, Matrix shape);
void separate_layer_norm(const Norm& call, Matrix shape, bool gives_inverse_root);
void normalise(const Norm& call, Matrix shape, const View& inverse_root);
void rms_norm(const Norm& call, Matrix shape, bool is_basic);
void batch_norm(const Norm& call, const BatchNormTiling& tiling);
void group_norm(const Norm& call, const GroupNormTiling& tiling);
void deep_norm(const Norm& call, Matrix shape, const View& sublayer, float alpha);
void layer_norm_gradient(const Norm& call, Matrix shape, const View& dy, const View& normalised);
void parameter_gradients(const View& d_gamma, const View& d_beta, const View& normalised, const View& dy,
                         const View& tmp, const LayerNormGradBetaTiling& tiling);

struct Welford {
    View mean, variance, mean_before, variance_before, tmp;
};
void welford_update(const Welford& call, const View& src, const AscendC::WelfordUpdateParam& params, bool keeps_rest,
                    bool reuses_source);
void welford_finalise(const Welford& call, const View* counts, const AscendC::WelfordFinalizePara& params,
                      bool corrects);

// Reductions
void reduce_rows(Reduction reduction, const View& dst, const View& src, const View& tmp, Matrix shape, bool widens);
void reduce(Reduction reduction, const View& dst, const View& src, const View& tmp, AscendC::ReducePattern pattern,
            const uint32_t shape[], bool is_padded, bool reuses_source);
void sum_of_xor(const View& dst, const View& first, const View& second, const View& tmp, uint32_t count,
                bool reuses_source);
void running_sum(const View& dst, const View& last_row, const View& src, const View& tmp, AscendC::CumSumInfo shape,
                 AscendC::CumSumConfig config);

// Sorting
struct TopK {
    View values, indices, src;
    const View *src_indices, *finished;
    View tmp;
    int64_t k;
    AscendC::TopKInfo shape;
    AscendC::TopKMode mode;
    bool is_largest;
};
void top_k(const TopK& call);
void sort(const View& dst, const View& scores, const View& indices, const View& tmp, int64_t repeats, bool is_full);
void extract(const View& scores, const View& indices, const View& records, int64_t repeats);

// Shapes and filters
void broadcast(const View& dst, const View& src, const View& tmp, int rank, int axis, const uint32_t dst_shape[],
               const uint32_t src_shape[]);
void pad(const View& dst, const View& src, const View& tmp, AscendC::PadParams params, const PadTiling& tiling);
void unpad(const View& dst, const View& src, AscendC::UnPadParams params, const UnPadTiling& tiling);
void transpose(const View& dst, const View& src, const View& tmp, int type, const ConfusionTransposeTiling& tiling);
void convert_format(const View& dst, const View& src, const View& tmp, AscendC::TransDataConfig formats,
                    const int64_t ncdhw[]);
void fill_global(const View& dst, int64_t count, int64_t bits);
void select_by_mask(const View& dst, Input if_clear, Input if_set, const View& mask, const View& tmp,
                    AscendC::SelectWithBytesMaskShapeInfo shape);
void drop_out(const View& dst, const View& src, const View& mask, const View& tmp, float keep_probability,
              AscendC::DropOutShapeInfo shape, int mode);

// Quantisation
void quantise(const View& dst, const View& src, const View& tmp, Input scale, Input offset, uint32_t channels,
              uint32_t count, AscendC::AscendQuantConfig config);
void dequantise(const View& dst, const View& src, const View& tmp, Input scale, AscendC::DequantParams shape,
                AscendC::DeQuantMode mode);
void antiquantise(const View& dst, const View& src, const View& tmp, Input offset, Input scale, int64_t k,
                  AscendC::AntiQuantShapeInfo shape, bool is_transposed);

}  // namespace npuviz::library
