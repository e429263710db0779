// What the cube's basic calls and Matmul share.
#pragma once

#include <optional>

#include "runtime.h"

namespace npuviz {

constexpr int64_t FRACTAL_BYTES = 512, FRACTAL_ROWS = 16;
constexpr int64_t c0_of(DType dtype) { return 8 * BLOCK_BYTES / width_of(dtype); }
constexpr DType accumulator_of(DType operand) { return is_float(operand) ? DType::float32 : DType::int32; }

bool is_ignored_here();  // as the cube's calls are on a vector core
void report_no_route(const View& dst, const View& src);
void check_unit_flag(int64_t flag);
// A tensor that was never given memory has address 0, and shipped kernels use one for all of L0C. With no `dtype`, it
// has that of the last such product.
View in_l0c(const View& tensor, std::optional<DType> dtype = {});
void load_bias(const View& dst, const View& src, int64_t count);

// A matrix on its way out of L0C.
struct ResultCopy {
    View dst, src;
    int64_t rows = 0, columns = 0;
    int64_t src_rows = 0;  // of a strip in L0C
    bool row_major = true, splits_strips = false, relu = false;
    int64_t dst_pitch_bytes = 0;   // from row to row, or in NZ from strip to strip
    std::optional<uint64_t> word;  // quantises every column alike
    std::optional<View> column_words;
    isa::Atomic atomic = isa::Atomic::NONE;
    bool unit_flag = false;
};
void copy_result(const ResultCopy& copy);

// The columns of a strip of an NZ result.
constexpr int64_t strip_columns(DType dtype, bool split) { return split ? 8 : size_of(dtype) == 1 ? 32 : 16; }

}  // namespace npuviz
