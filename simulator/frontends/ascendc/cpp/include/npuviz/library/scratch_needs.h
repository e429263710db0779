// How much scratch memory the vendor's routines ask for. The host functions report it, and the calls are held to it.
#pragma once

#include "npuviz/library/formulas.h"
#include "npuviz/library/parameters.h"

namespace npuviz::library {

// In bytes. With `most` a call takes its data in one round.
struct Need {
    int64_t most = 0, least = most;
    bool is_known = true;  // false for a shape that the vendor's function turns down

    bool give(uint32_t& to_most, uint32_t& to_least) const {
        if (is_known) to_most = most, to_least = least;
        return is_known;
    }
};
inline constexpr Need UNKNOWN_NEED{0, 0, false};

// So many rows of `columns` elements, each `size` bytes wide.
struct Table {
    int64_t rows, columns, size;
};

// Element by element. A factor is a number of tensors as large as the source.
uint32_t scratch_factor(Function function, int64_t size);
Need elementwise_need(Function function, int64_t count, int64_t size, bool reuses_source);
uint32_t power_factor(bool has_scalar, bool is_integer, int64_t size);
Need power_need(int64_t count, bool has_scalar, bool is_integer, int64_t size);

// Normalisation. A table's columns include their padding.
Need layer_norm_need(Table x, bool reuses_source);  // also DeepNorm's and, a group to a row, GroupNorm's
Need separate_layer_norm_need(Table x);
Need normalise_need(Table x, int64_t gamma_size);
Need rms_norm_need(Table x);
Need batch_norm_need(Table x, bool is_basic);  // a sample to a row
int64_t layer_norm_gradient_factor(int64_t size, bool reuses_source);
Need layer_norm_gradient_need(Table x, bool reuses_source);
Need parameter_gradients_need(Table x);
Need welford_update_need(Table x, bool reuses_source);
Need welford_finalise_need(int64_t count);

// Reductions and sorting
enum class Reduction { Sum, Mean, Prod, Max, Min, Any, All };
Need reduction_need(Reduction reduction, Table x, AscendC::ReducePattern pattern, bool reuses_source);
Need sum_need(int64_t count, int64_t size);
Need mean_need(int64_t count, int64_t size, int64_t accumulator_size);
Need xor_sum_need(int64_t count, int64_t size, bool reuses_source);
Need running_sum_need(Table x, bool along_rows);
Need top_k_need(int64_t rows, int64_t inner, bool has_indices, AscendC::TopKMode mode, bool is_largest);

// Shapes and filters
Need broadcast_need(Table dst, int64_t src_rows, int64_t src_columns);
Need pad_need(int64_t count);
Need transpose_need(int64_t type, int64_t length, int64_t size);
Need format_need(AscendC::TransDataConfig formats, const int64_t ncdhw[]);
Need select_need(int64_t count, int64_t copied_mask_size);  // 0 where the mask is used as it lies
Need drop_out_need(int64_t count);

// Quantisation
Need quantise_need(int64_t count);
Need dequantise_need(int64_t rows, int64_t columns);
Need antiquantise_need(int64_t rows, int64_t count, int64_t scales, bool is_transposed);  // to bfloat16

}  // namespace npuviz::library
