// Reductions and scans.
#include "routine.h"

namespace npuviz::library {
namespace {

constexpr int64_t FLOAT_BYTES = 4;

void fold_rows(Reduction reduction, const View& dst, const Strided& src, const Rows& rows) {
    constexpr Fold FOLDS[] = {Fold::SUM, Fold::SUM, Fold::PRODUCT, Fold::MAX, Fold::MIN, Fold::MAX, Fold::MIN};
    if (reduction >= Reduction::Any) {
        check_operands({dst, src.view}, types(DType::uint8, DType::float32));
    } else {
        check_operands({dst, src.view});
    }
    const float factor = reduction == Reduction::Mean ? 1.0f / rows.columns : 1;
    rows.fold(per_row(dst), FOLDS[static_cast<int>(reduction)], Formula::COPY, {src}, factor);
}

// What a reduction overwrites of its scratch memory. For one row, the host's figure is more than it uses.
int64_t used_bytes(Reduction reduction, Table x, AscendC::ReducePattern pattern, bool reuses_source) {
    const int64_t most = reduction_need(reduction, x, pattern, reuses_source).most;
    if (x.rows > 1) return most;
    if (pattern != AscendC::ReducePattern::AR) return 0;
    return std::min(most, reduction_need(reduction, {2, x.columns, x.size}, pattern, reuses_source).most / 2);
}

Cost cost_along_rows(Reduction reduction) {
    return reduction <= Reduction::Mean   ? Cost::ROW_SUM
           : reduction == Reduction::Prod ? Cost::ROW_PRODUCT
                                          : Cost::ROW_EXTREME;
}

}  // namespace

void reduce_rows(Reduction reduction, const View& dst, const View& src, const View& tmp, Matrix shape, bool widens) {
    check_pitch(src, shape.pitch, "inner");
    const int64_t lanes = vec::lanes_of(src.dtype);
    const bool is_mean = reduction == Reduction::Mean, is_long = shape.columns > lanes;
    Routine routine{tmp, {span_of(src, shape.rows * shape.pitch), span_of(dst, shape.rows)}};
    routine.spoiled = {widens ? FLOAT_BYTES * shape.pitch
                              : is_long * bytes_of(src.dtype, ceil_div(shape.columns, lanes))};
    routine.cycles = cycles_of(widens ? Cost::WIDE_MEAN : Cost::SUM,
                               {shape.rows, shape.pitch, shape.columns, src.dtype, shape.rows, is_mean && !widens});
    routine.precision = widens ? DType::float32 : src.dtype;
    routine.run([&] { fold_rows(reduction, dst, rows_of(src, shape.pitch), {shape.rows, shape.columns}); });
    if (!is_long || widens) return;
    // The count of the last instruction stays in the mask register, where it now stands for lanes.
    int64_t sums = shape.columns;
    while (sums > lanes) sums = ceil_div(sums, lanes);
    vec::set_mask_bits(0, is_mean ? shape.rows : sums);
}

void reduce(Reduction reduction, const View& dst, const View& src, const View& tmp, AscendC::ReducePattern pattern,
            const uint32_t shape[], bool is_padded, bool reuses_source) {
    const int64_t rows = shape[0], columns = shape[1], pitch = is_padded ? round_up(columns, per_block(src)) : columns;
    const bool along_rows = pattern == AscendC::ReducePattern::AR;
    const Table x{rows, columns, size_of(src.dtype)};
    const Span result = span_of(dst, along_rows ? rows : columns), source = span_of(src, rows * pitch);
    Routine routine{tmp, {source, result}};
    routine.spoiled = {used_bytes(reduction, x, pattern, reuses_source)};
    const bool is_extra = along_rows && reduction <= Reduction::Mean ? reduction == Reduction::Mean : reuses_source;
    routine.cycles = cycles_of(along_rows ? cost_along_rows(reduction) : Cost::COLUMN_FOLD,
                               {rows, pitch, columns, src.dtype, rows, is_extra});
    if (!along_rows && reduction == Reduction::Mean)
        routine.cycles += cycles_of(Cost::COPY, {1, pitch, pitch, src.dtype});
    routine.run([&] {
        if (!along_rows) {
            fold_rows(reduction, dst, {src, 1, 0, pitch}, {columns, rows});
            if (reuses_source && rows > 1) spoil({src, used_bytes(reduction, x, pattern, false)}, {result});
            return;
        }
        fold_rows(reduction, dst, rows_of(src, pitch), {rows, columns});
        // Partial results lie at the start of each row.
        const int64_t row_bytes = columns * x.size;
        const bool folds_blocks =
            reduction > Reduction::Mean && row_bytes > BLOCK_BYTES && row_bytes < vec::REPEAT_BYTES;
        const int64_t junk_bytes = row_bytes > vec::REPEAT_BYTES ? vec::REPEAT_BYTES : folds_blocks * BLOCK_BYTES;
        if (reuses_source && junk_bytes && x.size > 1 && !result.overlaps(source)) {
            Rows{rows, junk_bytes}.copy(rows_of(src.as(DType::uint8), pitch * x.size), per_row(uint8_t{0xFF}));
        }
    });
}

void sum_of_xor(const View& dst, const View& first, const View& second, const View& tmp, uint32_t count,
                bool reuses_source) {
    check_operands({dst, first, second}, types(DType::int16));
    Routine routine{tmp, {span_of(first, count), span_of(second, count)}};
    routine.take(xor_sum_need(count, 2, reuses_source), FLOAT_BYTES * count);
    routine.cycles = 150 + 7.2 * count / 64, routine.scalar_unit = Routine::READS_AND_RELEASES;
    routine.run(
        [&] { Rows{1, count}.fold(per_row(dst), Fold::SUM, Formula::XOR, {per_column(first), per_column(second)}); });
}

void running_sum(const View& dst, const View& last_row, const View& src, const View& tmp, AscendC::CumSumInfo shape,
                 AscendC::CumSumConfig config) {
    constexpr int64_t TILE_ROWS = 16;
    check_operands({dst, src});
    check_pitch(src, shape.inner, "inner");
    const int64_t rows = shape.outter, pitch = shape.inner;
    const Need need = running_sum_need({rows, pitch, size_of(src.dtype)}, config.isLastAxis);
    Routine routine{tmp, {span_of(src, rows * pitch), span_of(dst, rows * pitch)}};
    routine.take(need, need.most);
    const int64_t round = config.isLastAxis && need.least ? routine.room() / need.least * TILE_ROWS : rows;
    routine.cycles = cycles_of(config.isLastAxis ? Cost::RUNNING_ROW_SUM : Cost::RUNNING_COLUMN_SUM,
                               {rows, pitch, pitch, src.dtype, std::max(round, TILE_ROWS)});
    if (config.outputLastRow) routine.cycles -= LATENCY;  // that row's copy waits for the sums
    routine.run([&] {
        if (config.isLastAxis) {
            Rows{rows, pitch}.fold(rows_of(dst, pitch), Fold::RUNNING_SUM, Formula::COPY, {rows_of(src, pitch)});
        } else {
            Rows{pitch, rows}.fold({dst, 1, 0, pitch}, Fold::RUNNING_SUM, Formula::COPY, {{src, 1, 0, pitch}});
        }
        if (config.outputLastRow && is_given(last_row)) {
            Rows{1, pitch}.copy(per_column(last_row), per_column(dst.at((rows - 1) * pitch)));
        }
    });
}

}  // namespace npuviz::library
