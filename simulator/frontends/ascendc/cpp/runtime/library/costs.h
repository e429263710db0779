// What the vendor's routines over a matrix cost on the timing model.
#pragma once

#include "../runtime.h"

namespace npuviz::library {

constexpr int64_t LATENCY = 23;  // what the timing model adds to a vector instruction before its result can be used

// Some serve two calls. The comment names the second, for which a job is `is_extra`.
enum class Cost {
    SOFTMAX,  // LogSoftMax
    BASIC_SOFTMAX,
    NZ_SOFTMAX,  // the second flash version
    SIMPLE_SOFTMAX,
    BASIC_SIMPLE_SOFTMAX,
    FLASH_UPDATE,
    FLASH_V2,          // an update
    BASIC_FLASH_V2,    // likewise
    COMPACT_FLASH_V2,  // likewise
    FLASH_V3,          // likewise
    SOFTMAX_GRADIENT,
    SOFTMAX_GRADIENT_FRONT,
    LAYER_NORM,
    NORMALISE,  // the LayerNorm that gives rstd
    DEEP_NORM,
    GROUP_NORM,
    RMS_NORM,
    BASIC_RMS_NORM,
    BATCH_NORM,
    LAYER_NORM_GRADIENT,
    PARAMETER_GRADIENTS,
    ROW_SUM,      // the mean
    ROW_PRODUCT,  // in the source's memory
    ROW_EXTREME,  // likewise
    COLUMN_FOLD,  // likewise
    SUM,          // Mean
    WIDE_MEAN,
    RUNNING_ROW_SUM,
    RUNNING_COLUMN_SUM,
    COPY,
    BROADCAST_ROW,
    BROADCAST_COLUMN,
    PAD,
    RAGGED_PAD,
    UNPAD,
    SWAP_HEADS,
    REGROUP_HEADS,
    TRANSPOSE,
    SELECT,
    DROP_OUT,  // by bits
    QUANTISE_CHANNELS,
    DEQUANTISE,
    ANTIQUANTISE,  // to bfloat16
};

// Rows of `columns` elements, `pitch` apart, that a routine takes `round` at a time.
struct Job {
    int64_t rows, pitch, columns;
    DType dtype;
    int64_t round = rows;
    bool is_extra = false;
};

double cycles_of(Cost cost, const Job& job);

}  // namespace npuviz::library
