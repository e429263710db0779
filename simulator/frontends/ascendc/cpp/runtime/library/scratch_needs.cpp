#include "npuviz/library/scratch_needs.h"

#include <algorithm>

#include "../runtime.h"

namespace npuviz::library {
namespace {

constexpr int64_t REPEAT = 256, HALF = 2, FLOAT = 4, FRACTAL_SIDE = 16;

struct Factors {
    uint32_t of_half, of_float, spared_by_reuse = 0;
};

Factors factors_of(Function function) {
    using F = Function;
    switch (function) {
        case F::ClampMax:
        case F::ClampMin:
        case F::Sigmoid:
        case F::Xor: return {1, 1};
        case F::Round: return {1, 0};
        case F::Floor:
        case F::Log2: return {2, 0};
        case F::Acosh:
        case F::Ceil:
        case F::Trunc: return {2, 1};
        case F::Asinh:
        case F::Sign: return {3, 3};
        case F::Frac:
        case F::GeGLU: return {4, 0};
        case F::Atanh:
        case F::Axpy:
        case F::Sinh:
        case F::Tanh: return {4, 1};
        case F::ReGlu:
        case F::SwiGLU: return {6, 0};
        case F::Acos:
        case F::Asin:
        case F::Cosh: return {6, 2};
        case F::FasterGelu:
        case F::FasterGeluV2:
        case F::Gelu: return {6, 3};
        case F::Fmod: return {8, 1};
        case F::Erf: return {8, 3};
        case F::Cos:
        case F::Exp:
        case F::Sin: return {8, 3, 1};
        case F::Tan: return {10, 4};
        case F::Atan: return {12, 5};
        case F::Erfc: return {16, 7};
        case F::Digamma: return {16, 7, 1};
        case F::Lgamma: return {26, 8, 1};
        default: return {0, 0};
    }
}

int64_t blocks(int64_t bytes) { return round_up(bytes, BLOCK_BYTES); }

// So many buffers, of one repeat at the least and of `bytes` at the most.
Need buffers(int64_t count, int64_t bytes) { return {count * std::max(bytes, REPEAT), count * REPEAT}; }
Need plus(Need need, int64_t bytes) { return {need.most + bytes, need.least + bytes}; }

// The largest power of two that is at most `count`; with `halves`, that is below it.
int64_t fold_length(int64_t count, bool halves) {
    const int64_t power = int64_t{1} << (63 - __builtin_clzll(std::max<int64_t>(count, 1)));
    return halves && power == count ? power / 2 : power;
}

}  // namespace

uint32_t scratch_factor(Function function, int64_t size) {
    const Factors factors = factors_of(function);
    if (size == FLOAT) return factors.of_float;
    return function == Function::Lgamma ? factors.of_half / 2 : factors.of_half;  // half of what it then asks for
}

Need elementwise_need(Function function, int64_t count, int64_t size, bool reuses_source) {
    const Factors factors = factors_of(function);
    const bool is_float = size == FLOAT;
    const int64_t factor = is_float ? factors.of_float - reuses_source * factors.spared_by_reuse : factors.of_half;
    switch (function) {
        case Function::Acosh: return {std::max(factor * count, REPEAT) * size, factor * REPEAT};
        case Function::Axpy: return buffers(is_float ? 0 : factor, count * size);
        case Function::ReGlu: return is_float ? Need{REPEAT} : buffers(factor, count * size);
        case Function::ClampMax:
        case Function::ClampMin: return {std::max<int64_t>(count, is_float ? 64 : 128), is_float ? 64 : 128};
        case Function::Exp:
        case Function::FasterGelu:
        case Function::FasterGeluV2:
        case Function::Gelu:
        case Function::Log2: return buffers(is_float ? factor : factor / 2, count * FLOAT);
        default: return buffers(factor, count * size);
    }
}

uint32_t power_factor(bool has_scalar, bool is_integer, int64_t size) {
    return is_integer ? 6 + has_scalar : size == FLOAT ? 4 + has_scalar : 14;
}

Need power_need(int64_t count, bool has_scalar, bool is_integer, int64_t size) {
    const int64_t factor = power_factor(has_scalar, is_integer, size);
    if (is_integer) return buffers(factor, count * size);
    return plus(buffers(size == FLOAT ? factor : factor / 2, count * FLOAT), REPEAT);
}

Need layer_norm_need(Table x, bool reuses_source) {
    const int64_t copies = reuses_source && x.size == FLOAT ? 2 : 3, row = FLOAT * x.columns;
    return plus({copies * blocks(x.rows * row), copies * blocks(row)}, 2 * blocks(FLOAT * x.rows));
}

Need separate_layer_norm_need(Table x) { return plus(normalise_need(x, x.size), blocks(FLOAT * x.rows)); }

Need normalise_need(Table x, int64_t gamma_size) {
    const int64_t row = FLOAT * x.columns;
    return {2 * row * (round_up(x.rows, 8) + 1), std::max(blocks(FLOAT * x.rows), row * (gamma_size == FLOAT ? 2 : 4))};
}

Need rms_norm_need(Table x) {
    const int64_t row = FLOAT * x.columns * (x.size == HALF ? 2 : 1);
    return {x.rows * row + FLOAT * blocks(x.rows * x.size) / x.size, row + BLOCK_BYTES};
}

Need batch_norm_need(Table x, bool is_basic) {
    const int64_t strip = is_basic ? REPEAT : FLOAT * BLOCK_BYTES / x.size;
    return plus({3 * blocks(FLOAT * x.rows * x.columns), 3 * x.rows * strip}, 2 * blocks(FLOAT * x.columns));
}

int64_t layer_norm_gradient_factor(int64_t size, bool reuses_source) {
    return size == HALF ? 9 : reuses_source ? 4 : 6;
}

Need layer_norm_gradient_need(Table x, bool reuses_source) {
    const int64_t row = layer_norm_gradient_factor(x.size, reuses_source) * x.size * x.columns;
    return {row * std::max(x.rows, x.columns), row * std::min(x.rows, x.columns)};
}

Need parameter_gradients_need(Table x) {
    const int64_t row = FLOAT * x.columns * (x.size == HALF ? 4 : 2);
    return {x.rows * row, row};
}

Need welford_update_need(Table x, bool reuses_source) {
    return buffers(x.size == HALF ? 3 : reuses_source ? 1 : 2, round_up(FLOAT * x.rows * x.columns, REPEAT));
}

Need welford_finalise_need(int64_t count) { return plus(buffers(2, FLOAT * count), 2 * REPEAT); }

Need reduction_need(Reduction reduction, Table x, AscendC::ReducePattern pattern, bool reuses_source) {
    const int64_t row = x.columns * x.size;
    if (pattern != AscendC::ReducePattern::AR) {
        return {reuses_source ? 0 : fold_length(x.rows, x.rows > 1) * blocks(row)};
    }
    if (reduction >= Reduction::Any && x.size == 1) return {HALF * blocks(row) + x.rows * BLOCK_BYTES};
    const int64_t folded = x.size * fold_length(x.columns, x.rows > 1);
    if (reduction == Reduction::Prod) {
        return {REPEAT + (reuses_source ? 0 : std::max(folded, BLOCK_BYTES) + x.rows * BLOCK_BYTES)};
    }
    if (reuses_source) return {};
    if (reduction <= Reduction::Mean) return {row <= REPEAT ? 0 : x.rows * folded};
    return {x.rows * (row <= BLOCK_BYTES ? 0 : row < REPEAT ? BLOCK_BYTES : REPEAT)};
}

Need sum_need(int64_t count, int64_t size) { return {blocks(ceil_div(count * size, REPEAT) * size)}; }

Need mean_need(int64_t count, int64_t size, int64_t accumulator_size) {
    if (size != HALF || accumulator_size != FLOAT) return {blocks(ceil_div(count * size, REPEAT))};
    return {blocks(ceil_div(count * FLOAT, REPEAT)) + 2 * blocks(count * HALF)};
}

Need xor_sum_need(int64_t count, int64_t size, bool reuses_source) {
    return {buffers(reuses_source ? 2 : 3, count * size).most};
}

Need running_sum_need(Table x, bool along_rows) {
    if (!along_rows) return {x.size == HALF ? FLOAT * x.rows * x.columns : 0};
    const int64_t row = x.columns * x.size * (x.size == HALF ? 3 : 2);
    return {round_up(x.rows, FRACTAL_SIDE) * row, FRACTAL_SIDE * row};
}

Need top_k_need(int64_t rows, int64_t inner, bool has_indices, AscendC::TopKMode mode, bool is_largest) {
    const int64_t index_bytes = has_indices ? 0 : 4;
    if (mode == AscendC::TopKMode::TOPK_NORMAL) return {inner * (16 + index_bytes)};
    return {rows * inner * (8 + index_bytes + (is_largest ? 0 : 4)) + 2 * BLOCK_BYTES};
}

Need broadcast_need(Table dst, int64_t src_rows, int64_t src_columns) {
    const int64_t given = src_rows * src_columns, made = dst.rows * dst.columns;
    const bool widens = dst.size == 1;  // bytes travel as halves
    const int64_t widened = widens ? blocks(HALF * given) + blocks(HALF * made) : 0, size = widens ? HALF : dst.size;
    if (given == made || given == 1) return {widens ? widened + BLOCK_BYTES : 0};
    if (src_columns != 1) return {widened + BLOCK_BYTES};
    const int64_t row = dst.columns * size, padded_row = row % BLOCK_BYTES ? blocks(row) : 0;
    return plus(
        {round_up(dst.rows, 8) * BLOCK_BYTES + dst.rows * padded_row, BLOCK_BYTES / size * (BLOCK_BYTES + padded_row)},
        widened);
}

Need pad_need(int64_t count) {
    return {2 * BLOCK_BYTES * round_up(count, FRACTAL_SIDE), 2 * BLOCK_BYTES * FRACTAL_SIDE};
}

Need transpose_need(int64_t type, int64_t length, int64_t size) {
    const int64_t fractal = FRACTAL_SIDE * FRACTAL_SIDE * size;
    if (type == 1 || type == 2) return {ceil_div(length, FRACTAL_SIDE) * fractal, fractal};
    return {type >= 3 && type <= 6 ? 2 * fractal : 0};
}

Need format_need(AscendC::TransDataConfig formats, const int64_t ncdhw[]) {
    using AscendC::DataFormat;
    const int64_t samples = round_up(ncdhw[0], FRACTAL_SIDE), channels = round_up(ncdhw[1], FRACTAL_SIDE);
    const int64_t area = ncdhw[3] * ncdhw[4], volume = HALF * ncdhw[2] * round_up(area, FRACTAL_SIDE);
    const int64_t whole = samples * channels * volume;
    if (formats.dstFormat == DataFormat::NDC1HWC0) return {(channels + 1) * volume};
    if (formats.srcFormat == DataFormat::NDC1HWC0) return {channels * volume + 2 * REPEAT};
    if (formats.dstFormat == DataFormat::FRACTAL_Z_3D) {
        return {whole + std::max(ncdhw[1] * volume, HALF * samples * ncdhw[2] * area)};
    }
    return {samples == ncdhw[0] && channels == ncdhw[1] ? whole : 2 * whole};
}

Need select_need(int64_t count, int64_t copied_mask_size) {
    const auto bytes = [](int64_t elements) { return std::max(HALF * blocks(elements), 2 * REPEAT) + 2 * REPEAT; };
    return plus({bytes(count), bytes(std::min<int64_t>(count, 4096))}, blocks(count * copied_mask_size));
}

Need drop_out_need(int64_t count) { return buffers(2, FLOAT * count); }

Need quantise_need(int64_t count) { return {std::max(blocks(HALF * count), 2 * REPEAT), 2 * REPEAT}; }

Need dequantise_need(int64_t rows, int64_t columns) {
    return plus({FLOAT * columns * (rows + 1), FLOAT * columns * 2}, REPEAT + BLOCK_BYTES);
}

Need antiquantise_need(int64_t rows, int64_t count, int64_t scales, bool is_transposed) {
    if (scales == 1) return {FLOAT * count, 4 * REPEAT};
    return {is_transposed ? (REPEAT + 2 * BLOCK_BYTES) * scales : 2 * FLOAT * scales + REPEAT * rows};
}

}  // namespace npuviz::library
