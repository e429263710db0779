// The weights are fitted to the cycles that the vendor's own instructions take on the timing model of the 910B1.
#include "costs.h"

#include <numeric>

namespace npuviz::library {
namespace {

constexpr int64_t LANES = 64, BLOCK_FLOATS = 8, REPEAT_BYTES = 256;

int64_t levels(int64_t count) { return count <= 1 ? 0 : 1 + levels(ceil_div(count, 2)); }

// The cycles of a repeat whose blocks are a row apart, and so share banks.
double clash(int64_t row_blocks) { return std::max(std::gcd(row_blocks, int64_t{16}) / 2.0, 1.0); }

// What a routine's cost grows with. Most work in float, so the plain counts are of float lanes and blocks.
struct Terms {
    const Job& job;
    int64_t size = size_of(job.dtype), round = std::clamp<int64_t>(job.round, 1, job.rows);
    int64_t row_strips = ceil_div(job.pitch, LANES), row_blocks = ceil_div(job.pitch, BLOCK_FLOATS);
    int64_t own_blocks = ceil_div(job.pitch * size, BLOCK_BYTES), used_bytes = job.columns * size;

    double rounds = ceil_div(job.rows, round), rows = job.rows, repeats = rows * job.pitch / LANES;
    // A loop along the row, once in each round.
    double columns = rounds * job.pitch, strips = rounds * row_strips, blocks = rounds * row_blocks;
    double tiles = blocks * ceil_div(round, 8), clashes = tiles * clash(row_blocks);
    double shorter = rounds * std::min(round, row_strips);  // a loop along the shorter axis
    double row_levels = rounds * levels(round), strip_levels = rows * levels(row_strips);  // folding by halves
    // The same in the data's own type.
    double vectors = rows * job.pitch * size / REPEAT_BYTES, vector_blocks = rounds * own_blocks;
    double vector_strips = rounds * ceil_div(job.pitch * size, REPEAT_BYTES);
    double vector_clashes = vector_blocks * ceil_div(round, 8) * clash(own_blocks);

    // Where routines change their method.
    bool half = size <= 2, single = !half, extra = job.is_extra, plain = !extra;
    bool many = round > 1, uneven = round & (round - 1);
    bool under_64 = job.columns < 64, over_64 = job.columns > 64, over_128 = job.columns > 128;
    bool under_192 = job.pitch < 192, from_192 = !under_192, from_512 = job.columns >= 512;
    bool ragged = job.columns % LANES, partial = job.columns != job.pitch;
    bool in_repeat = used_bytes<REPEAT_BYTES, from_repeat = !in_repeat, past_repeat = used_bytes> REPEAT_BYTES;
    bool very_wide = own_blocks > 255;

    double cycles(Cost cost) const;
};

double Terms::cycles(Cost cost) const {
    switch (cost) {
        case Cost::SOFTMAX:
            return 192 + 24.1 * rounds + 10.8 * repeats + 24.2 * shorter + 77.5 * from_repeat * rounds +
                   129 * half * rounds + 7.72 * in_repeat * rows + 3.82 * extra * repeats + 1.37 * under_192 * clashes +
                   43 * extra * from_192 * rows + 55.5 * extra * under_192 * blocks;
        case Cost::BASIC_SOFTMAX:
            return 216 + 7.28 * repeats + 13.9 * shorter + 5.15 * strip_levels + 3.18 * vector_strips +
                   192 * half * rounds + 1.41 * over_128 * repeats + 0.22 * half * clashes;
        case Cost::NZ_SOFTMAX:
            return 474 + 13.4 * repeats + 16.4 * blocks + 0.091 * vector_clashes + 39.3 * over_128 * strips;
        case Cost::SIMPLE_SOFTMAX:
            return 71.8 + 3.9 * repeats + 1.37 * strip_levels + 0.45 * vector_strips + 59 * half * rounds +
                   2.94 * from_192 * repeats + 2.39 * half * repeats + 1.8 * under_64 * tiles +
                   0.28 * under_192 * columns + 1.59 * under_192 * clashes;
        case Cost::BASIC_SIMPLE_SOFTMAX:
            return 57.4 + 11.2 * rounds + 7.57 * vectors + 71.7 * half * rounds + 5.91 * half * repeats;
        case Cost::FLASH_UPDATE:
            return 546 * rounds + 3.01 * rows + 8.19 * repeats + 50.8 * strips + 43.2 * shorter + 20.4 * vector_strips +
                   1.63 * clashes + 8.01 * ragged * rows + 4.62 * half * rows + 0.73 * half * clashes +
                   0.8 * over_128 * vector_clashes;
        case Cost::FLASH_V2:
            return 219 * rounds + 7.01 * rows + 4.86 * repeats + 73.5 * over_64 * rounds + 108 * half * rounds +
                   102 * extra * rounds + 2.28 * ragged * rows + 2.27 * half * repeats + 0.78 * many * blocks +
                   18.8 * partial * shorter + 0.54 * under_192 * clashes;
        case Cost::BASIC_FLASH_V2:
            return 24.6 + 194 * rounds + 3.54 * repeats + 5.02 * strip_levels + 6.02 * vector_strips +
                   63.5 * over_128 * rounds + 103 * half * rounds + 170 * extra * rounds + 2.72 * half * repeats;
        case Cost::COMPACT_FLASH_V2:
            return 133 * rounds + 5.55 * rows + 4.38 * repeats + 0.063 * columns + 74.5 * over_64 * rounds +
                   63.6 * from_repeat * rounds + 143 * half * rounds + 191 * extra * rounds + 3.32 * ragged * rows +
                   5.63 * half * vectors + 0.49 * under_192 * clashes;
        case Cost::FLASH_V3: return 858 * rounds + 18.2 * repeats + 56.9 * extra * rows;
        case Cost::SOFTMAX_GRADIENT:
            return 38.4 + 126 * rounds + 2.6 * repeats + 24.9 * strips + 4.1 * tiles + 1.08 * strip_levels +
                   1.01 * clashes + 54.2 * half * rounds + 1.99 * under_64 * rows + 2.28 * half * repeats +
                   24.4 * many * shorter;
        case Cost::SOFTMAX_GRADIENT_FRONT:
            return 32.7 + 51.5 * rounds + 33.4 * strips + 2.98 * tiles + 0.58 * strip_levels + 56.6 * half * rounds +
                   1.97 * under_64 * rows + 1.43 * half * repeats + 20.1 * many * shorter;
        case Cost::LAYER_NORM: return 351 * rounds + 162 * rows + 177 * half * rounds + 26.6 * over_64 * repeats;
        case Cost::NORMALISE:
            return 139 + 108 * rounds + 88.5 * rows + 6.35 * repeats + 37.6 * half * rounds + 186 * extra * rounds +
                   28.2 * extra * rows + 9.46 * extra * repeats + 4.3 * from_512 * vectors +
                   12.4 * half * vector_strips + 45.5 * extra * over_64 * rows;
        case Cost::DEEP_NORM:
            return 338 * rounds + 146 * rows + 210 * half * rounds + 36.7 * over_64 * rows + 17.3 * over_64 * repeats;
        case Cost::GROUP_NORM:
            return 198 * rounds + 342 * rows + 132 * half * rounds + 9.99 * over_128 * repeats +
                   17.9 * many * strip_levels;
        case Cost::RMS_NORM:
            return 220 * rounds + 27.2 * rows + 74.6 * half * rounds + 32.8 * over_64 * rows + 16 * under_192 * rows +
                   6.82 * over_128 * repeats + 3 * half * repeats;
        case Cost::BASIC_RMS_NORM:
            return 264 * rounds + 7.35 * repeats + 20.6 * row_levels + 0.075 * columns + 77.7 * half * rounds +
                   2.96 * half * repeats;
        case Cost::BATCH_NORM:
            return 269 * rounds + 39.4 * blocks + 72.4 * columns + 1.36 * vector_clashes + 9.9 * under_64 * repeats +
                   3.64 * half * repeats + 204 * half * blocks + 781 * from_repeat * vector_strips;
        case Cost::LAYER_NORM_GRADIENT:
            return 153 + 62.1 * rounds + 48.5 * rows + 63.9 * repeats + 94.2 * row_levels + 127 * strip_levels +
                   474 * from_repeat * rounds + 70.8 * half * rounds + 14 * single * rows + 47.5 * half * repeats +
                   759 * under_192 * vector_strips;
        case Cost::PARAMETER_GRADIENTS:
            return 27.4 * rounds + 51 * rows + 3.8 * vectors + 104 * half * rounds + 5.08 * half * repeats +
                   1.16 * many * vectors;
        case Cost::ROW_SUM:
            return 21.9 * rounds + 4.08 * strips + 0.32 * strip_levels + 72.5 * over_64 * rounds +
                   22.1 * over_128 * rounds + 27.2 * extra * rounds + 3 * under_192 * rows + 2.12 * over_128 * repeats;
        case Cost::ROW_PRODUCT:
            return 52.9 * rounds + 137 * rows + 1.31 * repeats + 27.6 * strip_levels + 73.2 * from_repeat * rows +
                   8.92 * partial * rows + 10.7 * plain * rows + 93.5 * under_64 * repeats + 11.3 * uneven * row_levels;
        case Cost::ROW_EXTREME:
            if (very_wide) return 27 * vectors;
            if (own_blocks == 1) return 30 + 0.7 * rows;
            if (in_repeat) return 2 + 27 * (vector_blocks + plain) + (1 + 0.6 * plain + 1.9 * partial) * rows;
            return 27 * (vector_strips + plain + single) + 1.15 * vectors + (6.3 * half + 1.5 * plain) * rows;
        case Cost::COLUMN_FOLD:
            return 25.8 * rounds + 0.14 * rows + 22.7 * row_levels + 0.2 * strip_levels + 0.95 * vectors +
                   3.13 * in_repeat * rounds + 5.17 * uneven * row_levels + 3.28 * plain * row_levels +
                   0.73 * many * vectors;
        case Cost::SUM:
            return 3.41 * rounds + 18.5 * rows + 26.9 * extra * rounds + 5.82 * under_192 * rows +
                   32.2 * past_repeat * rows + 5.11 * half * rows + 3.15 * over_128 * repeats;
        case Cost::WIDE_MEAN:
            return 1.15 * rounds + 138 * rows + 10.4 * strip_levels + 2.84 * over_128 * repeats +
                   19.4 * under_192 * strip_levels;
        case Cost::RUNNING_ROW_SUM: return 101 * rounds + 4.3 * tiles + 27.3 * columns;
        case Cost::RUNNING_COLUMN_SUM:
            return 26.2 * rounds + 26.1 * rows + 1.32 * repeats + 4.97 * in_repeat * rounds + 20.6 * half * rounds +
                   1.98 * half * repeats + 0.52 * from_512 * vectors;
        case Cost::COPY: return 26 + vectors;
        case Cost::BROADCAST_ROW: return 53 + (very_wide ? 1.5 * vectors : vector_clashes);
        case Cost::BROADCAST_COLUMN:
            return 47.6 * rounds + 1.07 * rows + 0.0066 * vector_clashes + 1.64 * under_64 * rounds +
                   4.19 * many * rounds + 1.63 * past_repeat * rows + 12.7 * partial * row_levels +
                   0.41 * single * strip_levels + 0.42 * from_512 * vectors + 1.33 * partial * vectors +
                   0.033 * partial * vector_clashes;
        case Cost::PAD: return 50 * rounds + 0.98 * rows + 0.99 * vectors;
        case Cost::RAGGED_PAD: return 7.5 * rounds + 357 * rows + 19.1 * repeats;
        case Cost::UNPAD:
            return 24.9 * rounds + 0.36 * rows + 0.083 * vector_strips + 1.54 * in_repeat * rows + 0.069 * half * rows +
                   0.3 * past_repeat * vectors + 1.61 * from_repeat * vectors + 0.13 * ragged * vector_clashes;
        case Cost::SWAP_HEADS: return 3 * rounds + 4 * vectors + 24 * half * blocks + 48 * single * blocks;
        case Cost::REGROUP_HEADS: return 3 * rounds + 35 * vectors + 3 * half * repeats;
        case Cost::TRANSPOSE: return 25 * rounds + 2 * vectors;
        case Cost::SELECT: return 131 * rounds + 0.05 * rows + 0.97 * repeats + 0.99 * vectors + 0.55 * over_128 * rows;
        case Cost::DROP_OUT:
            return 79.2 * rounds + 32.6 * extra * rounds + 10.6 * single * rounds + 1.04 * extra * repeats +
                   0.84 * single * repeats + 3.95 * plain * vectors;
        case Cost::QUANTISE_CHANNELS:
            return 79.4 * rows + 3.44 * vector_strips + 28.3 * single * rows + 0.73 * many * repeats +
                   1.82 * from_512 * vectors;
        case Cost::DEQUANTISE:
            return 46.9 + 51.2 * rounds + 3.81 * repeats + 1.2 * ragged * rows + 10.1 * ragged * strips +
                   0.22 * over_64 * tiles;
        case Cost::ANTIQUANTISE:
            return 27.2 * rounds + 3.92 * rows + 49.4 * vector_strips + 1.41 * over_128 * repeats +
                   0.56 * from_512 * repeats + 1.63 * extra * repeats + 98.4 * extra * strips +
                   0.46 * ragged * strip_levels + 0.19 * extra * clashes + 3.67 * extra * over_64 * rows;
    }
    return 0;
}

}  // namespace

double cycles_of(Cost cost, const Job& job) { return job.rows > 0 && job.pitch > 0 ? Terms{job}.cycles(cost) : 0; }

}  // namespace npuviz::library
