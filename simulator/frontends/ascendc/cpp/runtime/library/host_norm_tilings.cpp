// The tilings of the softmax family and of the norms: how many rows each round takes, and where its temporaries lie.
#include <algorithm>

#include "../runtime.h"
#include "npuviz/library/scratch_sizes.h"
#include "npuviz/library/tiling_functions.h"

using namespace npuviz;
using namespace npuviz::library;

namespace {

constexpr int64_t FLOAT = 4, BLOCK_FLOATS = 8, TILE_ROWS = 8, LANES = 64, MAX_REPEATS = 255;

int64_t round_down(int64_t count, int64_t unit) { return count - count % unit; }
int64_t last_of(const ge::Shape& shape) { return table_of(shape, FLOAT).columns; }

SoftMaxTiling tiling_of(const SoftmaxPlan& plan, uint32_t bytes) { return plan.tiling(plan.rows_per_round(bytes)); }

// A shape is [B, S, H], and may have H before padding as a fourth size.
template <class Tiling>
void set_lengths(Tiling& tiling, const ge::Shape& shape, const ge::Shape& original) {
    const Table x = sequences_of(shape, FLOAT);
    tiling.bLength = shape.GetDimNum() >= 3 ? shape.GetDim(0) : 1;
    tiling.sLength = shape.GetDimNum() >= 3 ? shape.GetDim(1) : x.rows;
    tiling.hLength = x.columns, tiling.originalHLength = last_of(original);
}

// Whether `shape` is `original` with its rows padded to whole blocks.
bool pads(const ge::Shape& shape, const ge::Shape& original, int64_t size) {
    return shape.GetDimNum() == 3 && original.GetDimNum() == 3 && shape.GetDim(0) == original.GetDim(0) &&
           shape.GetDim(1) == original.GetDim(1) && last_of(original) > 0 && last_of(original) <= last_of(shape) &&
           last_of(shape) * size % BLOCK_BYTES == 0;
}

// Scratch memory, in floats: the statistics of all the rows, then several copies of the rows of one round.
struct Rounds {
    Table x;
    int64_t floats, statistics, copies;
    int64_t rows = x.columns ? std::clamp<int64_t>((floats - statistics) / copies / x.columns, 0, x.rows) : 0;

    int64_t elements() const { return rows * x.columns; }
    int64_t rest() const { return x.rows % rows; }

    template <class Tiling>
    void describe(Tiling& tiling) const {
        tiling.tmpBufSize = floats, tiling.oneTmpSize = elements(), tiling.loopRound = x.rows / rows;
        tiling.firstTmpStartPos = statistics, tiling.secondTmpStartPos = statistics + elements();
        tiling.meanVarSize = x.rows, tiling.meanVarTailSize = rest(), tiling.meanVarTailPos = x.rows - rest();
        tiling.inputTailSize = rest() * x.columns, tiling.inputTailPos = (x.rows - rest()) * x.columns;
    }
    template <class Tiling>
    void describe_rows(Tiling& tiling) const {
        describe(tiling);
        tiling.inputXSize = x.rows * x.columns, tiling.numberOfTmpBuf = copies;
        tiling.inputRoundSize = elements(), tiling.meanVarRoundSize = rows;
        tiling.varianceTmpTensorSize = round_up(x.rows, BLOCK_FLOATS);
    }
    template <class Tiling>
    void describe_with_means(Tiling& tiling) const {
        describe_rows(tiling);
        tiling.meanTmpTensorSize = tiling.varianceTmpTensorPos = tiling.varianceTmpTensorSize;
        tiling.thirdTmpStartPos = statistics + 2 * elements();
        tiling.bshCurLength = elements(), tiling.bsCurLength = rows;
    }
};

// Float statistics go straight to their outputs.
Rounds standardising(Table x, int64_t bytes, bool reuses_source) {
    const bool is_float = x.size == FLOAT;
    return {x, bytes / FLOAT, is_float ? 0 : 2 * round_up(x.rows, BLOCK_FLOATS), is_float && reuses_source ? 2 : 3};
}

bool set_layer_norm(LayerNormTiling& tiling, const Rounds& rounds, const ge::Shape& shape, const ge::Shape& original) {
    if (rounds.rows == 0) return false;
    set_lengths(tiling, shape, original);
    rounds.describe_with_means(tiling);
    tiling.lastDimValueBack = 1.0f / tiling.originalHLength;
    return true;
}

// The largest divisor of `count` up to `most`.
int64_t divisor_within(int64_t count, int64_t most) { return count % most ? divisor_within(count, most - 1) : most; }

}  // namespace

namespace AscendC {

void SoftMaxTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t bytes, SoftMaxTiling& tiling) {
    tiling = tiling_of(plan_of(SoftmaxKind::PLAIN, shape, size, size), bytes);
}

void LogSoftMaxTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t bytes, LogSoftMaxTiling& tiling) {
    SoftMaxTilingFunc(shape, size, bytes, tiling);
}

void SoftMaxFlashTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t bytes, SoftMaxTiling& tiling,
                            bool updates) {
    tiling = tiling_of(plan_of(updates ? SoftmaxKind::FLASH_UPDATE : SoftmaxKind::PLAIN, shape, size, size), bytes);
}

void SoftMaxFlashV2TilingFunc(const ge::Shape& shape, uint32_t size, uint32_t statistic_size, uint32_t bytes,
                              SoftMaxTiling& tiling, bool, bool is_basic, bool is_compact) {
    tiling = tiling_of(plan_of(SoftmaxKind::FLASH_V2, shape, size, statistic_size, is_basic, is_compact), bytes);
}

void SoftMaxFlashV3TilingFunc(const ge::Shape& shape, uint32_t size, uint32_t statistic_size, uint32_t bytes,
                              SoftMaxTiling& tiling, bool, bool) {
    tiling = tiling_of(plan_of(SoftmaxKind::FLASH_V3, shape, size, statistic_size), bytes);
}

void SoftMaxGradTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t bytes, SoftMaxTiling& tiling,
                           bool is_front) {
    tiling =
        tiling_of(plan_of(is_front ? SoftmaxKind::GRADIENT_FRONT : SoftmaxKind::GRADIENT, shape, size, size), bytes);
}

bool IsBasicBlockInSoftMax(const SoftMaxTiling& tiling, uint32_t size) {
    return tiling.tailM == 0 && tiling.srcK % LANES == 0 && tiling.srcK < 2048 && tiling.srcK * size >= 256;
}

void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t bytes, uint32_t size, bool reuses,
                              LayerNormTiling& tiling) {
    tiling = {};
    set_layer_norm(tiling, standardising(sequences_of(shape, size), bytes, reuses), shape, shape);
}

void GetLayerNormNDTillingInfo(const ge::Shape& shape, uint32_t bytes, uint32_t size, bool reuses,
                               LayerNormTiling& tiling) {
    GetLayerNormNDTilingInfo(shape, bytes, size, reuses, tiling);
}

void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t bytes, uint32_t size, bool, bool,
                              LayerNormSeparateTiling& tiling) {
    tiling = {};
    const Table x = padded_table_of(shape, size);
    const Rounds rounds{x, bytes / FLOAT, round_up(x.rows, BLOCK_FLOATS), 2};
    if (rounds.rows == 0) return;
    rounds.describe_rows(tiling);
    tiling.aLength = x.rows, tiling.rLength = shape.GetDim(1), tiling.rValueBack = 1.0f / tiling.rLength;
    tiling.arCurLength = rounds.elements(), tiling.aCurLength = rounds.rows;
}

bool GetDeepNormTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t bytes, uint32_t size,
                           bool reuses, bool is_basic, DeepNormTiling& tiling) {
    tiling = {};
    const Need need = deep_norm_need(shape, size, reuses, is_basic);
    if (!need.is_known || bytes < need.least || !pads(shape, original, size)) return false;
    if (last_of(shape) > MAX_REPEATS * BLOCK_FLOATS || (is_basic && last_of(original) != last_of(shape))) return false;
    Rounds rounds = standardising(sequences_of(shape, size), bytes, reuses);
    if (is_basic && rounds.rows > TILE_ROWS) rounds.rows = round_down(rounds.rows, TILE_ROWS);
    return set_layer_norm(tiling, rounds, shape, original);
}

// A row here is one feature, across the batch.
bool GetBatchNormNDTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t bytes, uint32_t size, bool,
                              BatchNormTiling& tiling, bool is_basic) {
    tiling = {};
    const Need need = batch_norm_need(shape, original, size, is_basic);
    const Table x{shape.GetDim(1) * shape.GetDim(2), original.GetDim(0), size};
    if (shape.GetDimNum() != 3 || original.GetDimNum() != 3 || !size || x.rows * size % BLOCK_BYTES) return false;
    Rounds rounds = standardising(x, bytes, false);
    rounds.rows = round_down(rounds.rows, is_basic ? LANES : ceil_div(BLOCK_BYTES, size));
    if (!need.is_known || bytes < need.least || rounds.rows == 0) return false;
    rounds.describe(tiling);
    tiling.originalBLength = x.columns, tiling.firstDimValueBack = 1.0f / x.columns;
    tiling.varianceTmpTensorPos = x.rows, tiling.thirdTmpStartPos = rounds.statistics + 2 * rounds.elements();
    tiling.inputTailPos = tiling.meanVarTailPos, tiling.bshCurLength = rounds.elements();
    tiling.shCurLength = rounds.rows, tiling.shCurLengthBlockNum = rounds.rows / BLOCK_FLOATS;
    tiling.castHalfRepStride = 4, tiling.castHalfOutRepStride = x.rows / 16;
    return true;
}

void GetGroupNormNDTilingInfo(const ge::Shape& shape, uint32_t bytes, uint32_t size, bool reuses, uint32_t groups,
                              GroupNormTiling& tiling) {
    tiling = {};
    const Table x = groups_of(shape, size, groups);
    Rounds rounds = standardising(x, round_down(bytes, BLOCK_BYTES), reuses);
    if (rounds.rows == 0) return;
    // A small group is summed in at most eight equal pieces of whole blocks, each a repeat.
    const int64_t channels = shape.GetDim(1) / groups, blocks = x.columns / BLOCK_FLOATS;
    const int64_t piece_blocks = divisor_within(blocks, 8);
    const bool is_small = x.columns / channels <= LANES && x.columns <= LANES * piece_blocks;
    if (is_small) rounds.rows = std::min(rounds.rows, round_down(MAX_REPEATS / (blocks / piece_blocks), TILE_ROWS));
    if (x.size != FLOAT && rounds.elements() < shape.GetDim(1)) return;
    rounds.describe_with_means(tiling);
    tiling.n = shape.GetDim(0), tiling.c = shape.GetDim(1), tiling.hw = shape.GetDim(2) * shape.GetDim(3);
    tiling.g = groups, tiling.d = channels, tiling.hwAlignSize = x.columns / channels, tiling.dhwAlignSize = x.columns;
    tiling.factor = 1.0f / (channels * tiling.hw), tiling.smallShape = is_small;
}

bool GetRmsNormTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t bytes, uint32_t size,
                          RmsNormTiling& tiling, bool is_basic) {
    tiling = {};
    const Need need = rms_norm_need(shape, size, is_basic);
    const Table x = sequences_of(shape, size);
    if (!need.is_known || bytes < need.least || !pads(shape, original, size) || x.rows == 0) return false;
    // Each row has one statistic, and those take whole blocks.
    const int64_t floats = round_down(bytes / FLOAT, BLOCK_FLOATS), row = x.columns * (size == FLOAT ? 1 : 2);
    int64_t rows = std::min(floats / (row + 1), x.rows);
    rows = !is_basic ? std::min(rows, MAX_REPEATS) : rows < TILE_ROWS ? rows : round_down(rows, TILE_ROWS);
    set_lengths(tiling, shape, original);
    tiling.reciprocalOfHLength = 1.0 / tiling.originalHLength;
    tiling.mainBsLength = rows, tiling.mainBsLengthAlign = round_up(rows, BLOCK_FLOATS);
    tiling.mainBshLength = rows * x.columns, tiling.loopRound = x.rows / rows, tiling.tailBsLength = x.rows % rows;
    tiling.tailBshLength = tiling.tailBsLength * x.columns, tiling.inputTailPos = tiling.loopRound * rows * x.columns;
    return true;
}

void GetLayerNormGradNDTilingInfo(const ge::Shape& shape, uint32_t bytes, uint32_t size, bool reuses,
                                  LayerNormGradTiling& t) {
    t = {};
    const Table x = sequences_of(shape, size);
    const int64_t copies = layer_norm_gradient_factor(size, reuses);
    // Rounded up, so a round may take more than `bytes`.
    const int64_t rows = x.columns ? round_up(bytes / FLOAT / copies / x.columns, BLOCK_BYTES / x.size) : 0;
    if (rows == 0) return;
    set_lengths(t, shape, shape);
    const uint32_t one = t.oneCalSize = rows * x.columns;
    t.stackBufferSize = bytes, t.nohCalSize = rows, t.loopNum = x.rows / rows;
    t.nohTailSize = x.rows % rows, t.tailSize = t.nohTailSize * x.columns;
    t.tmpTensorBSHSize = t.pdVarTensorSize = t.pdMeanTensorSize = t.x1TensorSize = t.x2TensorSize = t.x3TensorSize =
        one;
    t.tmpTensorSize = t.tmpTensor1Size = t.tmpTensor2Size = one;
    t.pdVarTensorPos = one, t.pdMeanTensorPos = 2 * one, t.x3TensorPos = (std::min<int64_t>(copies, 6) - 1) * one;
    if (copies >= 6) t.x1TensorPos = 3 * one, t.x2TensorPos = 4 * one;
    if (copies == 9) t.tmpTensorPos = 6 * one, t.tmpTensor1Pos = 7 * one, t.tmpTensor2Pos = 8 * one;
    t.lastDimValueBack = bits_of(1.0f / t.originalHLength),
    t.lastDimValueBackMulTwo = bits_of(2.0f / t.originalHLength);
}

void GetLayerNormGradBetaNDTilingInfo(const ge::Shape& shape, uint32_t bytes, uint32_t size, bool,
                                      LayerNormGradBetaTiling& t) {
    t = {};
    const Table x = sequences_of(shape, size);
    const bool widens = size != FLOAT;
    const Rounds rounds{x, bytes / FLOAT, widens ? 2 * x.columns : 0, widens ? 2 : 1};
    if (rounds.rows == 0 || rounds.floats < 2 * x.columns) return;
    set_lengths(t, shape, shape);
    t.stackBufferSize = rounds.floats, t.numberOfTmpBuf = rounds.copies, t.loopRound = x.rows / rounds.rows;
    t.bsLength = x.rows, t.bsCurLength = rounds.rows, t.bsTailSize = rounds.rest();
    t.bshLength = x.rows * x.columns, t.oneCalSize = t.bshCurLength = rounds.elements();
    t.inputTailSize = rounds.rest() * x.columns, t.inputTailPos = t.bshLength - t.inputTailSize;
    if (!widens) return;
    t.betaTempTensorPos = x.columns, t.inputDyTmpTensorPos = rounds.statistics;
    t.resForGammaTmpTensorPos = rounds.statistics + rounds.elements();
}

}  // namespace AscendC
