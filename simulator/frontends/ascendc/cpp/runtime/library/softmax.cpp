// The softmax family. Statistics are worked out in float, in scratch memory, so outputs may lie over inputs.
#include "routine.h"

namespace npuviz::library {
namespace {

constexpr int64_t NZ_COLUMNS = 16;

// A call's matrix. Its statistics cover the real columns; its result covers the padding too.
struct Geometry {
    int64_t rows, pitch, columns;
    bool is_nz, is_compact, is_basic;

    explicit Geometry(const Softmax& call)
        : rows(call.shape.srcM),
          pitch(call.shape.srcK),
          columns(call.shape.oriSrcK),
          is_nz(call.is_nz),
          is_compact(call.config.mode == AscendC::SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC),
          is_basic(call.is_basic) {
        if (rows == 0 || pitch == 0) find_shape(call);
        if (call.config.oriSrcM && call.config.oriSrcK) {
            columns = call.config.oriSrcK;
            is_basic = columns % 64 == 0 && columns < 2048 && call.config.oriSrcM % 8 == 0;
            if (rows == 0) rows = call.config.oriSrcM, pitch = round_up(columns, per_block(call.src));
        }
        if (columns == 0) columns = pitch;
        check_operands({call.src, call.dst});
        check_pitch(call.src, pitch, "srcK");
        if (is_nz && columns % NZ_COLUMNS) unsupported("NZ data whose oriSrcK is not a multiple of 16");
    }

    Rows real() const { return spanning({rows, columns}, columns); }
    Rows padded(const Rows& batch) const { return spanning(batch, pitch); }
    Strided data(const View& view) const {
        return is_nz ? Strided(view, NZ_COLUMNS, rows * NZ_COLUMNS, 1) : rows_of(view, pitch);
    }

    // A statistic fills a block for each row, unless the call is compact.
    int64_t copies(const View& view) const { return is_compact ? 1 : per_block(view); }
    Strided statistic(const View& view) const { return per_row(view, copies(view)); }
    void publish(const Rows& batch, const View& view, const Strided& value) const {
        if (is_given(view)) batch.with_columns(copies(view)).copy(rows_of(view, copies(view)), value);
    }

private:
    Rows spanning(const Rows& batch, int64_t length) const {
        return is_nz ? batch.with_columns(NZ_COLUMNS, length / NZ_COLUMNS) : batch.with_columns(length);
    }

    void find_shape(const Softmax& call) {
        const AscendC::ShapeInfo info = shape_info(call.src);
        if (info.shapeDim == 0) {
            rows = call.tiling.srcM, pitch = call.tiling.srcK;
            return;
        }
        pitch = info.shape[info.shapeDim - 1];
        rows = pitch ? AscendC::GetShapeSize(info) / pitch : 0;
        columns = info.originalShapeDim ? info.originalShape[info.originalShapeDim - 1] : pitch;
    }
};

// What a routine overwrites for each row of a round. The host's figure has room for half data and float alike.
int64_t used_row_bytes(const SoftmaxPlan& plan, const Geometry& matrix) {
    const int64_t row = 4 * matrix.pitch, partial_results = matrix.columns > 64 ? vec::REPEAT_BYTES : BLOCK_BYTES;
    const bool is_half = plan.data_size == 2;
    if (matrix.is_nz) return row + 4 * NZ_COLUMNS;
    switch (plan.kind) {
        case SoftmaxKind::FLASH_UPDATE: return plan.row_bytes();
        case SoftmaxKind::FLASH_V3: return row + 2 * vec::REPEAT_BYTES;
        case SoftmaxKind::GRADIENT:
        case SoftmaxKind::GRADIENT_FRONT: return (is_half ? 3 : 1) * row + BLOCK_BYTES;
        default: return is_half * row + partial_results;
    }
}

// A routine follows its tiling if that is for this shape, and otherwise cuts the rows to fit its scratch memory.
Routine routine_for(const Softmax& call, const Geometry& matrix, SoftmaxKind kind, const View& statistic, Cost cost,
                    bool is_extra = false) {
    const int64_t count = matrix.rows * matrix.pitch;
    const uint32_t statistic_size = is_given(statistic) ? size_of(statistic.dtype) : 4;
    const SoftmaxPlan plan{
        kind,           uint32_t(matrix.rows), uint32_t(matrix.pitch), uint32_t(size_of(call.src.dtype)),
        statistic_size, matrix.is_basic,       matrix.is_compact};
    Routine routine{call.tmp, {span_of(call.src, count)}};
    if (kind != SoftmaxKind::GRADIENT_FRONT) routine.operands.push_back(span_of(call.dst, count));
    const bool is_nz_flash = matrix.is_nz && kind == SoftmaxKind::FLASH_V2;
    const int64_t row_bytes = matrix.is_nz ? 4 * (matrix.pitch + NZ_COLUMNS * (is_nz_flash ? 3 : 1)) : plan.row_bytes();
    if (is_nz_flash && routine.room() < row_bytes) routine.tmp = {};
    const bool is_for_shape = call.tiling.srcM == matrix.rows && call.tiling.srcK == matrix.pitch;
    int64_t round = !is_nz_flash && (is_for_shape || !call.config.isCheckTiling) ? call.tiling.splitM : 0;
    if (round == 0 && count > 0) {
        routine.least_bytes = row_bytes;
        round = matrix.is_basic && !matrix.is_nz ? plan.rows_per_round(routine.room())
                                                 : plan.in_whole_units(routine.room() / row_bytes);
    }
    round = std::min(std::max<int64_t>(round, 1), matrix.rows);
    routine.spoiled = {round * used_row_bytes(plan, matrix)};
    if (matrix.is_nz && kind <= SoftmaxKind::FLASH_V2) cost = Cost::NZ_SOFTMAX, is_extra = is_nz_flash;
    routine.cycles = cycles_of(cost, {matrix.rows, matrix.pitch, matrix.columns, call.src.dtype, round, is_extra});
    return routine;
}

Routine flash_routine(const Softmax& call, const Geometry& matrix, const View& max, bool updates, bool divides) {
    if (divides) {
        return routine_for(call, matrix, updates ? SoftmaxKind::FLASH_UPDATE : SoftmaxKind::PLAIN, max,
                           updates ? Cost::FLASH_UPDATE : Cost::SOFTMAX);
    }
    const Cost cost = matrix.is_basic     ? Cost::BASIC_FLASH_V2
                      : matrix.is_compact ? Cost::COMPACT_FLASH_V2
                                          : Cost::FLASH_V2;
    return routine_for(call, matrix, SoftmaxKind::FLASH_V2, max, cost, updates);
}

}  // namespace

void softmax(const Softmax& call, const RowStatistics& out, bool takes_log) {
    const Geometry matrix(call);
    const Strided src = matrix.data(call.src);
    const bool is_basic = matrix.is_basic && is_given(out.max);
    Routine routine = routine_for(call, matrix, SoftmaxKind::PLAIN, out.max,
                                  is_basic ? Cost::BASIC_SOFTMAX : Cost::SOFTMAX, takes_log);
    routine.run_in_batches(matrix.real(), 2, [&](Batch& batch) {
        const Strided max = batch.temporary(), sum = batch.temporary();
        batch.fold(max, Fold::MAX, Formula::COPY, {src});
        batch.fold(sum, Fold::SUM, Formula::SHIFTED_EXP, {src, max});
        matrix.padded(batch).set(matrix.data(call.dst), takes_log ? Formula::LOG_SOFTMAX : Formula::SOFTMAX,
                                 {src, max, sum});
        matrix.publish(batch, out.max, max);
        matrix.publish(batch, out.sum, sum);
    });
}

void simple_softmax(const Softmax& call, const RowStatistics& given) {
    const Geometry matrix(call);
    Routine routine = routine_for(call, matrix, SoftmaxKind::PLAIN, given.max,
                                  matrix.is_basic ? Cost::BASIC_SIMPLE_SOFTMAX : Cost::SIMPLE_SOFTMAX);
    // It reduces nothing, so it only needs room in which to widen halves.
    if (call.src.dtype == DType::float32) routine.least_bytes = 0, routine.spoiled = {};
    routine.spoiled.bytes = std::min(routine.spoiled.bytes, 4 * matrix.rows * matrix.pitch);
    routine.run([&] {
        matrix.padded(matrix.real())
            .set(matrix.data(call.dst), Formula::SOFTMAX,
                 {matrix.data(call.src), matrix.statistic(given.max), matrix.statistic(given.sum)});
    });
}

void flash_softmax(const Softmax& call, const RowStatistics& out, const FlashUpdate& update, bool divides) {
    const Geometry matrix(call);
    const Strided src = matrix.data(call.src);
    const Strided old_max = matrix.statistic(update.before.max), old_sum = matrix.statistic(update.before.sum);
    if (is_given(update.block_max) && !matrix.is_compact) {
        if (!is_cube_core()) report_error("illegal-operand", {"library.needs-compact-mode"});
        return;
    }
    // On whole tiles of floats, the second version works in the memory of its inputs.
    const bool uses_inputs =
        !divides && matrix.is_basic && !matrix.is_compact && !matrix.is_nz && call.src.dtype == DType::float32;
    const auto is_apart = [](const View& first, const View& second) {
        return !span_of(first, 1).overlaps(span_of(second, 1));
    };
    Routine routine = flash_routine(call, matrix, out.max, update.is_wanted, divides);
    routine.run_in_batches(matrix.real(), 3, [&](Batch& batch) {
        const Strided max = batch.temporary(), sum = batch.temporary(), rescale = batch.temporary();
        batch.fold(max, Fold::MAX, Formula::COPY, {src});
        if (update.is_wanted) {
            matrix.publish(batch, update.block_max, max);
            batch.set_each(max, Formula::MAXIMUM, {max, old_max});
        }
        batch.fold(sum, Fold::SUM, Formula::SHIFTED_EXP, {src, max});
        if (update.is_wanted) {
            batch.set_each(rescale, Formula::SHIFTED_EXP, {old_max, max});
            batch.set_each(sum, Formula::MULTIPLY_ADD, {rescale, old_sum, sum});
            if (uses_inputs && is_apart(update.before.sum, out.sum)) {
                const Strided sums = rows_of(update.before.sum, per_block(update.before.sum));
                batch.with_columns(per_block(update.before.sum)).set(sums, Formula::MULTIPLY, {sums, rescale});
            }
            if (divides) {
                batch.set_each(rescale, Formula::MULTIPLY, {rescale, old_sum});
                batch.set_each(rescale, Formula::DIVIDE, {rescale, sum});
            }
            matrix.publish(batch, update.rescale, rescale);
        }
        if (divides) {
            matrix.padded(batch).set(matrix.data(call.dst), Formula::SOFTMAX, {src, max, sum});
        } else {
            matrix.padded(batch).set(matrix.data(call.dst), Formula::SHIFTED_EXP, {src, max});
        }
        if (uses_inputs && !update.is_wanted && is_apart(call.src, call.dst)) {
            matrix.padded(batch).set(src, Formula::SCALED_DIFFERENCE, {src, max, 1});
        }
        matrix.publish(batch, out.max, max);
        matrix.publish(batch, out.sum, sum);
    });
}

// Each of a row's eight parts is first shifted by how far its mean is from the row's.
void shifted_softmax(const Softmax& call, const RowStatistics& out, const FlashUpdate& update,
                     const AscendC::SoftMaxParams& params) {
    constexpr int64_t PARTS = 8, PART_SPAN = 64, HEAD = PARTS * PART_SPAN;
    const Geometry matrix(call);
    const int64_t width = matrix.pitch, part = width / PARTS;
    if (params.splitMeanCnt != PARTS || width < HEAD || width % PART_SPAN) {
        unsupported("a splitMeanCnt other than 8, or an srcK that is below 512 or not a multiple of 64");
    }
    const float gain = params.alpha / (1 - params.alpha), loops = params.loopCnt;
    const Strided old_mean = matrix.statistic(update.before.mean), old_max = matrix.statistic(update.before.max);
    Routine routine = routine_for(call, matrix, SoftmaxKind::FLASH_V3, out.max, Cost::FLASH_V3, update.is_wanted);
    routine.run_in_batches(matrix.real(), width + 2 * PARTS + 7, [&](Batch& batch) {
        const Strided shifted = batch.temporary(width), part_means = batch.temporary(PARTS);
        const Strided part_shifts = batch.temporary(PARTS), row_mean = batch.temporary(), mean = batch.temporary();
        const Strided max = batch.temporary(), sum = batch.temporary(), shift = batch.temporary();
        const Strided earlier_max = batch.temporary(), rescale = batch.temporary();

        // A part's mean takes 64 adjoining elements of the first 512, and 8 from each later 64.
        for (int64_t index = 0; index < PARTS; ++index) {
            batch.with_columns(PART_SPAN).fold(part_means.at(index), Fold::SUM, Formula::COPY,
                                               {rows_of(call.src.at(index * PART_SPAN), width)}, 1.0f / part);
            if (width == HEAD) continue;
            batch.with_columns(PARTS, (width - HEAD) / PART_SPAN)
                .fold(part_shifts.at(index), Fold::SUM, Formula::COPY,
                      {{call.src.at(HEAD + index * PARTS), width, PART_SPAN, 1}}, 1.0f / part);
        }
        const Rows parts = batch.with_columns(PARTS);
        if (width > HEAD) parts.set(part_means, Formula::ADD, {part_means, part_shifts});
        parts.fold(row_mean, Fold::SUM, Formula::COPY, {part_means}, 1.0f / PARTS);
        parts.set(part_shifts, Formula::SCALED_DIFFERENCE, {part_means, row_mean, gain});
        batch.with_columns(part, PARTS)
            .set({shifted, width, part, 1}, Formula::ADD, {{call.src, width, part, 1}, {part_shifts, PARTS, 1, 0}});
        batch.fold(max, Fold::MAX, Formula::COPY, {shifted});

        if (update.is_wanted) {
            batch.set_each(mean, Formula::NORMALISE, {row_mean, old_mean, 1 / loops, 1, old_mean});
            batch.set_each(shift, Formula::SCALED_DIFFERENCE, {row_mean, mean, gain});
            batch.set_each(earlier_max, Formula::NORMALISE, {old_mean, mean, gain, 1, old_max});
            batch.set_each(max, Formula::ADD, {max, shift});
            batch.set_each(max, Formula::MAXIMUM, {max, earlier_max});
            batch.set_each(rescale, Formula::SHIFTED_EXP, {earlier_max, max});
            batch.set_each(shift, Formula::SCALED_DIFFERENCE, {max, shift, 1});
        }
        const Strided& subtracted = update.is_wanted ? shift : max;
        batch.fold(sum, Fold::SUM, Formula::SHIFTED_EXP, {shifted, subtracted});
        batch.set(matrix.data(call.dst), Formula::SHIFTED_EXP, {shifted, subtracted});
        if (update.is_wanted) {
            batch.set_each(sum, Formula::MULTIPLY_ADD, {rescale, matrix.statistic(update.before.sum), sum});
            matrix.publish(batch, update.rescale, rescale);
        }
        matrix.publish(batch, out.mean, update.is_wanted ? mean : row_mean);
        matrix.publish(batch, out.max, max);
        matrix.publish(batch, out.sum, sum);
    });
}

void softmax_gradient(const Softmax& call, const View& gradient, bool only_sums) {
    const Geometry matrix(call);
    const Strided src = matrix.data(call.src), dy = matrix.data(gradient);
    if (only_sums) {
        routine_for(call, matrix, SoftmaxKind::GRADIENT_FRONT, call.dst, Cost::SOFTMAX_GRADIENT_FRONT).run([&] {
            matrix.real().fold(matrix.statistic(call.dst), Fold::SUM, Formula::MULTIPLY, {dy, src}, 1,
                               matrix.copies(call.dst));
        });
        if (call.src.dtype == DType::float32 && matrix.columns < 64)
            vec::set_mask_bits(0, (1ull << matrix.columns) - 1);
        return;
    }
    Routine routine = routine_for(call, matrix, SoftmaxKind::GRADIENT, call.dst, Cost::SOFTMAX_GRADIENT);
    routine.run_in_batches(matrix.real(), 1, [&](Batch& batch) {
        const Strided sum = batch.temporary();
        batch.fold(sum, Fold::SUM, Formula::MULTIPLY, {dy, src});
        matrix.padded(batch).set(matrix.data(call.dst), Formula::SCALED_DIFFERENCE, {dy, sum, src});
    });
}

bool replace_rows(const Softmax& call, const View& max, bool is_compact, uint32_t max_bits, Input value) {
    if (is_cube_core()) return false;
    const Geometry matrix(call);
    const int64_t all_bits = (int64_t{1} << width_of(max.dtype)) - 1;
    bool has_replaced = false;
    hand_over(PIPE_V, PIPE_S);
    for (int64_t row = 0; row < matrix.rows; ++row) {
        if ((load_bits(max, is_compact ? row : row * per_block(max)) ^ max_bits) & all_bits) continue;
        matrix.padded({1, 0, 1, row}).copy(matrix.data(call.dst), per_row(value));
        has_replaced = true;
    }
    return has_replaced;
}

}  // namespace npuviz::library
