// The host functions that say how much scratch memory a call needs.
#pragma once

#include "npuviz/graph_shape.h"
#include "npuviz/library/scratch_needs.h"
#include "npuviz/library/softmax_tilings.h"
#include "npuviz/platform.h"

namespace npuviz::library {

// The needs whose shapes take some reading, and those that the vendor's functions may turn down.
Table table_of(const ge::Shape& shape, int64_t size);         // a row is the last axis
Table padded_table_of(const ge::Shape& shape, int64_t size);  // of [rows, columns], with a row in whole blocks
Table sequences_of(const ge::Shape& shape, int64_t size);     // of [B, S, H], whatever follows
Table groups_of(const ge::Shape& shape, int64_t size, int64_t groups);
SoftmaxPlan plan_of(SoftmaxKind kind, const ge::Shape& shape, uint32_t data_size, uint32_t statistic_size,
                    bool is_basic = false, bool is_compact = false);
Need softmax_need(const SoftmaxPlan& plan);
Need power_need(const ge::Shape& base, const ge::Shape& exponent, bool is_integer, int64_t size);
Need rms_norm_need(const ge::Shape& shape, int64_t size, bool is_basic);
Need deep_norm_need(const ge::Shape& shape, int64_t size, bool reuses_source, bool is_basic);
Need batch_norm_need(const ge::Shape& shape, const ge::Shape& original, int64_t size, bool is_basic);
Need reduction_need(Reduction reduction, const ge::Shape& shape, ge::DataType type, AscendC::ReducePattern pattern,
                    bool reuses_source);
Need broadcast_need(const ge::Shape& src, const ge::Shape& dst, int64_t size);
Need format_need(const ge::Shape& src, const ge::Shape& dst, ge::DataType type, AscendC::TransDataConfig formats);
Need select_need(const ge::Shape& first, const ge::Shape& second, const ge::Shape& mask, int64_t mask_size,
                 bool reuses_mask);
Need antiquantise_need(const ge::Shape& src, const ge::Shape& scale, bool is_transposed, ge::DataType to);

}  // namespace npuviz::library

namespace AscendC {

#define LIB npuviz::library::
#define SHAPE const ge::Shape&
#define PLATFORM const platform_ascendc::PlatformAscendC&
#define MAX_MIN uint32_t& most, uint32_t& least
#define COUNT shape.GetShapeSize()
#define NONE LIB Need()
#define SOFTMAX(kind, ...) LIB softmax_need(LIB plan_of(LIB SoftmaxKind::kind, shape, size, __VA_ARGS__))

#define RANGE(function, need, ...) inline bool function(__VA_ARGS__) { return (need).give(most, least); }
#define ENDS(name, need, ...)                                                 \
    inline uint32_t Get##name##MaxTmpSize(__VA_ARGS__) { return (need).most; } \
    inline uint32_t Get##name##MinTmpSize(__VA_ARGS__) { return (need).least; }
#define FACTOR(name, tensors, bytes, ...)                                                                  \
    inline void Get##name##TmpBufferFactorSize(__VA_ARGS__ uint32_t& live_tensors, uint32_t& extra_bytes) { \
        live_tensors = tensors, extra_bytes = bytes;                                                       \
    }
#define EACH(function, reuses) LIB elementwise_need(LIB Function::function, COUNT, size, reuses)
#define NAMED(name, function, ...)                                                                                   \
    RANGE(Get##name##MaxMinTmpSize, EACH(function, reuses), __VA_ARGS__ SHAPE shape, uint32_t size, bool reuses, MAX_MIN) \
    FACTOR(name, LIB scratch_factor(LIB Function::function, size), 0, __VA_ARGS__ uint32_t size, )
#define ELEMENTWISE(name, formula) NAMED(name, name, )
#define REDUCTION(name)                                                                                       \
    RANGE(GetReduce##name##MaxMinTmpSize, LIB reduction_need(LIB Reduction::name, shape, type, pattern, reuses), \
          SHAPE shape, ge::DataType type, ReducePattern pattern, bool, bool reuses, MAX_MIN)
#define BOTH(name, need, ...) RANGE(Get##name##MaxMinTmpSize, need, __VA_ARGS__, MAX_MIN) ENDS(name, need, __VA_ARGS__)
#define SELECTION(name)                                                                                       \
    BOTH(name, LIB select_need(first, second, mask, mask_size, reuses), SHAPE first, SHAPE second, uint32_t, \
         SHAPE mask, uint32_t mask_size, bool reuses)
#define TRANSPOSITION(name)                                                                              \
    RANGE(Get##name##MaxMinTmpSize, LIB transpose_need(type, shape.GetDim(2), size), SHAPE shape, uint32_t size, \
          uint32_t type, MAX_MIN)

// Maths and activations
NPUVIZ_UNARY_CALLS(ELEMENTWISE)
NPUVIZ_BINARY_CALLS(ELEMENTWISE)
ELEMENTWISE(Axpy, )
ELEMENTWISE(Exp, )
NAMED(Clamp, ClampMax, )
NAMED(Round, Round, PLATFORM, )
RANGE(GetPowerMaxMinTmpSize, LIB power_need(base, exponent, is_integer, size), SHAPE base, SHAPE exponent,
      bool is_integer, uint32_t size, bool, MAX_MIN)
FACTOR(Power, LIB power_factor(!has_bases || !has_exponents, is_integer, size), is_integer ? 0 : 256, bool has_bases,
       bool has_exponents, bool is_integer, uint32_t size, )
BOTH(Gelu, EACH(Gelu, false), SHAPE shape, uint32_t size)
RANGE(GetSiluTmpSize, NONE, SHAPE, uint32_t, bool, MAX_MIN)
RANGE(GetSwishTmpSize, NONE, SHAPE, uint32_t, bool, MAX_MIN)
RANGE(GetSwiGLUMaxMinTmpSize, EACH(SwiGLU, false), SHAPE shape, uint32_t size, MAX_MIN, bool)
FACTOR(SwiGLU, LIB scratch_factor(LIB Function::SwiGLU, size), 0, uint32_t size, )

// Softmax
ENDS(SoftMax, SOFTMAX(PLAIN, size), SHAPE shape, uint32_t size, bool)
ENDS(LogSoftMax, SOFTMAX(PLAIN, size), SHAPE shape, uint32_t size, bool)
ENDS(SoftMaxFlash, updates ? SOFTMAX(FLASH_UPDATE, size) : SOFTMAX(PLAIN, size), SHAPE shape, uint32_t size,
     bool updates, bool)
ENDS(SoftMaxFlashV2, SOFTMAX(FLASH_V2, statistic_size, is_basic, is_compact), SHAPE shape, uint32_t size,
     uint32_t statistic_size, bool, bool is_basic = false, bool is_compact = false)
RANGE(GetSoftMaxFlashV3MaxMinTmpSize, SOFTMAX(FLASH_V3, statistic_size), SHAPE shape, uint32_t size,
      uint32_t statistic_size, MAX_MIN, bool, bool = false)
ENDS(SoftMaxGrad, is_front ? SOFTMAX(GRADIENT_FRONT, size) : SOFTMAX(GRADIENT, size), SHAPE shape, uint32_t size,
     bool is_front, bool)

// Normalisation
RANGE(GetLayerNormMaxMinTmpSize, LIB layer_norm_need(LIB sequences_of(shape, size), reuses), SHAPE shape, uint32_t size,
      bool reuses, MAX_MIN)
RANGE(GetLayerNormMaxMinTmpSize, LIB separate_layer_norm_need(LIB padded_table_of(shape, size)), SHAPE shape,
      uint32_t size, bool, bool, bool, MAX_MIN)
RANGE(GetLayerNormGradMaxMinTmpSize, LIB layer_norm_gradient_need(LIB sequences_of(shape, size), reuses), SHAPE shape,
      uint32_t size, bool reuses, MAX_MIN)
RANGE(GetLayerNormGradBetaMaxMinTmpSize, LIB parameter_gradients_need(LIB sequences_of(shape, size)), SHAPE shape,
      uint32_t size, bool, MAX_MIN)
RANGE(GetRmsNormMaxMinTmpSize, LIB rms_norm_need(shape, size, is_basic), SHAPE shape, uint32_t size, MAX_MIN,
      bool is_basic = false)
RANGE(GetBatchNormMaxMinTmpSize, LIB batch_norm_need(shape, original, size, is_basic), SHAPE shape, SHAPE original,
      uint32_t size, bool, MAX_MIN, bool is_basic = false)
RANGE(GetDeepNormMaxMinTmpSize, LIB deep_norm_need(shape, size, reuses, is_basic), SHAPE shape, uint32_t size,
      bool reuses, bool is_basic, MAX_MIN)
RANGE(GetGroupNormMaxMinTmpSize, LIB layer_norm_need(LIB groups_of(shape, size, groups), reuses), SHAPE shape,
      uint32_t size, bool reuses, uint32_t groups, MAX_MIN)
RANGE(GetNormalizeMaxMinTmpSize, LIB normalise_need(LIB padded_table_of(shape, size), gamma_size), SHAPE shape,
      uint32_t gamma_size, uint32_t size, bool, bool, bool, MAX_MIN)
RANGE(GetWelfordUpdateMaxMinTmpSize, LIB welford_update_need(LIB table_of(shape, size), reuses), SHAPE shape,
      uint32_t size, uint32_t, bool reuses, bool, MAX_MIN)
RANGE(GetWelfordFinalizeMaxMinTmpSize, LIB welford_finalise_need(COUNT), SHAPE shape, uint32_t, bool, MAX_MIN)

// Reductions and sorting
REDUCTION(Sum)
REDUCTION(Mean)
REDUCTION(Prod)
REDUCTION(Max)
REDUCTION(Min)
REDUCTION(Any)
REDUCTION(All)
RANGE(GetSumMaxMinTmpSize, LIB sum_need(count, size), uint32_t count, uint32_t size, bool, MAX_MIN)
RANGE(GetMeanMaxMinTmpSize, LIB mean_need(count, size, accumulator_size), uint32_t count, uint32_t size,
      uint32_t accumulator_size, bool, MAX_MIN)
FACTOR(Mean, 1, 0, uint32_t, )
RANGE(GetReduceXorSumMaxMinTmpSize, LIB xor_sum_need(COUNT, size, reuses), SHAPE shape, uint32_t size, bool reuses,
      MAX_MIN)
RANGE(GetCumSumMaxMinTmpSize, LIB running_sum_need(LIB table_of(shape, size), along_rows), SHAPE shape, uint32_t size,
      bool along_rows, bool, MAX_MIN)
RANGE(GetTopKMaxMinTmpSize, LIB top_k_need(rows, inner, has_indices, mode, is_largest), PLATFORM, int32_t inner,
      int32_t rows, bool, bool has_indices, TopKMode mode, bool is_largest, uint32_t, MAX_MIN)
// The vendor's leaves both sizes unset before the 950. Its own example goes on with them, and takes 0 for "none".
RANGE(GetSortMaxMinTmpSize, NONE, SHAPE, ge::DataType, ge::DataType, bool, const SortConfig&, MAX_MIN)
inline uint32_t GetConcatTmpSize(PLATFORM, uint32_t, uint32_t) { return 0; }
inline uint32_t GetSortTmpSize(PLATFORM, uint32_t count, uint32_t) { return 8 * count; }

// Shapes and filters
RANGE(GetArangeMaxMinTmpSize, NONE, MAX_MIN)
RANGE(GetArithProgressionMaxMinTmpSize, NONE, MAX_MIN)
RANGE(GetBroadCastMaxMinTmpSize, LIB broadcast_need(src, dst, size), PLATFORM, SHAPE src, SHAPE dst, uint32_t size,
      bool, MAX_MIN)
RANGE(GetPadMaxMinTmpSize, LIB pad_need(COUNT), SHAPE shape, uint32_t, MAX_MIN)
RANGE(GetUnPadMaxMinTmpSize, NONE, PLATFORM, SHAPE, uint32_t, MAX_MIN)
TRANSPOSITION(Transpose)
TRANSPOSITION(ConfusionTranspose)
RANGE(GetTransDataMaxMinTmpSize, LIB format_need(src, dst, type, formats), PLATFORM, SHAPE src, SHAPE dst,
      ge::DataType type, const TransDataConfig& formats, MAX_MIN)
SELECTION(Select)
SELECTION(SelectWithBytesMask)
BOTH(DropOut, LIB drop_out_need(COUNT), SHAPE shape, uint32_t, bool)

// Quantisation
RANGE(GetAscendQuantMaxMinTmpSize, LIB quantise_need(COUNT), SHAPE shape, uint32_t, MAX_MIN)
FACTOR(AscendQuant, 2, 0, )
RANGE(GetAscendDequantMaxMinTmpSize,
      LIB dequantise_need(LIB table_of(shape, size).rows, LIB table_of(shape, size).columns), SHAPE shape,
      uint32_t size, MAX_MIN)
FACTOR(AscendDequant, shape.GetDimNum() == 1 ? 2 : 1, 72 + shape.GetDim(1), SHAPE shape, )
BOTH(AscendAntiQuant, LIB antiquantise_need(src, scale, is_transposed, to), SHAPE src, SHAPE scale, bool is_transposed,
     ge::DataType, ge::DataType to)
FACTOR(AscendAntiQuant, to != ge::DT_FLOAT16 && scale.GetShapeSize() <= 1,
       scale.GetShapeSize() <= 1 ? 0 : LIB antiquantise_need(src, scale, is_transposed, to).most, SHAPE src,
       SHAPE scale, bool is_transposed, ge::DataType, ge::DataType to, )

#undef LIB
#undef SHAPE
#undef PLATFORM
#undef MAX_MIN
#undef COUNT
#undef NONE
#undef SOFTMAX
#undef RANGE
#undef ENDS
#undef FACTOR
#undef EACH
#undef NAMED
#undef ELEMENTWISE
#undef REDUCTION
#undef BOTH
#undef SELECTION
#undef TRANSPOSITION

}  // namespace AscendC
