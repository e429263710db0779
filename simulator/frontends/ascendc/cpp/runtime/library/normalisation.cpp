// Normalisation, its gradients, and Welford's running statistics.
#include "routine.h"

namespace npuviz::library {
namespace {

constexpr int64_t FLOAT_BYTES = 4, GROUP_NORM_CHANNEL_CYCLES = 74;

struct Affine {
    Strided gamma, beta;
};

Affine by_column(const Norm& call) {
    return {call.lacks_gamma ? Strided(1) : per_column(call.gamma),
            call.lacks_beta ? Strided(0) : per_column(call.beta)};
}

// Checks the operands and the tiling of a norm over `shape`.
Routine routine_for(const Norm& call, Matrix shape, bool has_tiling = true) {
    check_operands({call.src, call.dst, call.gamma, call.beta});
    check_pitch(call.src, shape.pitch, Message{"vector.row-length"});
    if (has_tiling && shape.pitch == 0 && !is_cube_core()) report_error("illegal-operand", {"library.empty-tiling"});
    return {call.tmp, {span_of(call.src, shape.rows * shape.pitch), span_of(call.dst, shape.rows * shape.pitch)}};
}

bool is_narrow(const View& view) { return size_of(view.dtype) < FLOAT_BYTES; }
bool spoils_source(const Norm& call) { return call.reuses_source && !is_narrow(call.src); }

// A round keeps three float copies of its rows, of which the source may be one. Half statistics are first kept as
// floats.
int64_t split_standardising(Routine& routine, const Norm& call, Matrix shape, Cost cost) {
    const int64_t statistics = is_narrow(call.src) ? 2 * round_up(FLOAT_BYTES * shape.rows, BLOCK_BYTES) : 0;
    const int64_t round = routine.split(shape.rows, call.planned_rows, statistics,
                                        (spoils_source(call) ? 2 : 3) * FLOAT_BYTES * shape.pitch);
    routine.cycles = cycles_of(cost, {shape.rows, shape.pitch, shape.columns, call.src.dtype, round});
    return round;
}

void spoil_source(const Norm& call, const View& source, int64_t elements) {
    if (spoils_source(call)) spoil(span_of(source, elements), {span_of(call.dst, elements)});
}

// A round keeps two float copies of its rows. Half weights are kept as floats too.
Routine normalising(const Norm& call, Matrix shape, bool finds_statistics) {
    Routine routine = routine_for(call, shape, false);
    const int64_t row_bytes = 2 * FLOAT_BYTES * shape.pitch,
                  variances = round_up(FLOAT_BYTES * shape.rows, BLOCK_BYTES);
    const int64_t round =
        routine.split(shape.rows, 0, is_narrow(call.gamma) * row_bytes + finds_statistics * variances, row_bytes);
    routine.cycles =
        cycles_of(Cost::NORMALISE, {shape.rows, shape.pitch, shape.pitch, call.src.dtype, round, finds_statistics});
    routine.scalar_unit = Routine::READS_AND_RELEASES;
    return routine;
}

// Takes two temporaries. The statistics cover the batch's columns, and the result `written_columns`.
void standardise(Batch& batch, const Norm& call, const Strided& dst, const Strided& src, const Affine& affine,
                 int64_t written_columns, bool gives_inverse_root = false) {
    const Strided mean = batch.temporary(), spread = batch.temporary();
    const float share = 1.0f / (batch.groups * batch.columns);
    batch.fold(mean, Fold::SUM, Formula::COPY, {src}, share);
    batch.fold(spread, Fold::SUM, Formula::DEVIATION, {src, mean}, share);
    batch.set_each(per_row(call.mean), Formula::COPY, {mean});
    if (!gives_inverse_root) batch.set_each(per_row(call.variance), Formula::COPY, {spread});
    batch.set_each(spread, Formula::INVERSE_ROOT, {spread, call.epsilon});
    if (gives_inverse_root) batch.set_each(per_row(call.variance), Formula::COPY, {spread});
    batch.with_columns(written_columns, batch.groups)
        .set(dst, Formula::NORMALISE, {src, mean, spread, affine.gamma, affine.beta});
}

}  // namespace

void layer_norm(const Norm& call, Matrix shape) {
    Routine routine = routine_for(call, shape);
    const int64_t round = split_standardising(routine, call, shape, Cost::LAYER_NORM);
    routine.run([&] {
        routine.in_batches({shape.rows, shape.columns}, 2, [&](Batch& batch) {
            standardise(batch, call, rows_of(call.dst, shape.pitch), rows_of(call.src, shape.pitch), by_column(call),
                        shape.pitch);
        });
        spoil_source(call, call.src, round * shape.pitch);
    });
}

void separate_layer_norm(const Norm& call, Matrix shape, bool gives_inverse_root) {
    normalising(call, shape, true).run_in_batches({shape.rows, shape.columns}, 2, [&](Batch& batch) {
        standardise(batch, call, rows_of(call.dst, shape.pitch), rows_of(call.src, shape.pitch), by_column(call),
                    shape.pitch, gives_inverse_root);
    });
}

void normalise(const Norm& call, Matrix shape, const View& inverse_root) {
    const Rows rows{shape.rows, shape.pitch};
    const Affine affine = by_column(call);
    normalising(call, shape, false).run([&] {
        rows.set_each(per_row(inverse_root), Formula::INVERSE_ROOT, {per_row(call.variance), call.epsilon});
        rows.set(
            rows_of(call.dst, shape.pitch), Formula::NORMALISE,
            {rows_of(call.src, shape.pitch), per_row(call.mean), per_row(inverse_root), affine.gamma, affine.beta});
    });
}

void rms_norm(const Norm& call, Matrix shape, bool is_basic) {
    Routine routine = routine_for(call, shape);
    const int64_t round =
        routine.split(shape.rows, call.planned_rows, 0, FLOAT_BYTES * ((1 + is_narrow(call.src)) * shape.pitch + 1));
    routine.cycles = cycles_of(is_basic ? Cost::BASIC_RMS_NORM : Cost::RMS_NORM,
                               {shape.rows, shape.pitch, shape.columns, call.src.dtype, round});
    if (!is_basic) routine.scalar_unit = Routine::READS;
    const Strided src = rows_of(call.src, shape.pitch);
    routine.run_in_batches({shape.rows, shape.columns}, 1, [&](Batch& batch) {
        const Strided scale = batch.temporary();
        batch.fold(scale, Fold::SUM, Formula::SQUARE, {src}, 1.0f / shape.columns);
        batch.set_each(scale, Formula::INVERSE_ROOT, {scale, call.epsilon});
        batch.with_columns(shape.pitch)
            .set(rows_of(call.dst, shape.pitch), Formula::NORMALISE, {src, 0, scale, per_column(call.gamma), 0});
    });
}

// A row here is one feature, across the batch.
void batch_norm(const Norm& call, const BatchNormTiling& tiling) {
    const int64_t features = tiling.meanVarSize, samples = tiling.originalBLength;
    Routine routine = routine_for(call, {samples, features, features});
    split_standardising(routine, call, {features, samples, samples}, Cost::BATCH_NORM);
    if (is_narrow(call.src)) routine.scalar_unit = Routine::READS;
    routine.run_in_batches({features, samples}, 2, [&](Batch& batch) {
        standardise(batch, call, {call.dst, 1, 0, features}, {call.src, 1, 0, features}, by_column(call), samples);
    });
}

// A row here is one group of one sample; its channels are padded to whole blocks.
void group_norm(const Norm& call, const GroupNormTiling& tiling) {
    const int64_t channel = round_up(tiling.hw, per_block(call.src)), group = tiling.d * channel;
    const Matrix shape{int64_t{tiling.n} * tiling.g, group, group};
    Routine routine = routine_for(call, shape);
    const int64_t round = split_standardising(routine, call, shape, Cost::GROUP_NORM);
    routine.cycles += GROUP_NORM_CHANNEL_CYCLES * shape.rows * (int64_t{tiling.d} - 2);  // the fit is for two channels
    routine.scalar_unit = Routine::READS;
    const Affine affine{{call.gamma, tiling.d, 1, 0}, {call.beta, tiling.d, 1, 0}};
    routine.run([&] {
        for (int64_t sample = 0; sample < tiling.n; ++sample) {
            Norm one = call;
            const int64_t first = sample * tiling.g;
            one.mean = call.mean.at(first), one.variance = call.variance.at(first);
            routine.in_batches({tiling.g, tiling.hw, tiling.d}, 2, [&](Batch& batch) {
                standardise(batch, one, {call.dst.at(first * group), group, channel, 1},
                            {call.src.at(first * group), group, channel, 1}, affine, channel);
            });
        }
        spoil_source(call, call.src, round * group);
    });
}

void deep_norm(const Norm& call, Matrix shape, const View& sublayer, float alpha) {
    Routine routine = routine_for(call, shape);
    const int64_t round = split_standardising(routine, call, shape, Cost::DEEP_NORM);
    routine.scalar_unit = Routine::READS;
    routine.run([&] {
        routine.in_batches({shape.rows, shape.columns}, shape.pitch + 2, [&](Batch& batch) {
            const Strided mixed = batch.temporary(shape.pitch);
            batch.with_columns(shape.pitch)
                .set(mixed, Formula::MULTIPLY_ADD,
                     {rows_of(call.src, shape.pitch), alpha, rows_of(sublayer, shape.pitch)});
            standardise(batch, call, rows_of(call.dst, shape.pitch), mixed, by_column(call), shape.pitch);
        });
        spoil_source(call, call.src, round * shape.pitch);
    });
}

// dx = dy × gamma × root + (x − mean) × slope + level, where root = 1 / sqrt(variance + epsilon).
void layer_norm_gradient(const Norm& call, Matrix shape, const View& dy_view, const View& normalised) {
    Routine routine = routine_for(call, shape);
    const int64_t copies = layer_norm_gradient_factor(size_of(call.src.dtype), call.reuses_source);
    const int64_t round = routine.split(shape.rows, call.planned_rows, 0, copies * FLOAT_BYTES * shape.pitch);
    routine.cycles =
        cycles_of(Cost::LAYER_NORM_GRADIENT, {shape.rows, shape.pitch, shape.columns, call.src.dtype, round});
    const Strided x = rows_of(call.src, shape.pitch), dy = rows_of(dy_view, shape.pitch);
    const Strided mean = per_row(call.mean), gamma = per_column(call.gamma);
    const float minus_share = -1.0f / shape.columns;
    const auto differentiate = [&](Batch& batch) {
        const Strided dx = batch.temporary(shape.pitch), root = batch.temporary(), slope = batch.temporary();
        const Strided level = batch.temporary(), drift = batch.temporary();
        const Rows padded = batch.with_columns(shape.pitch);
        batch.set_each(root, Formula::INVERSE_ROOT, {per_row(call.variance), call.epsilon});
        padded.set(dx, Formula::NORMALISE, {dy, 0, gamma, root, 0});
        batch.fold(slope, Fold::SUM, Formula::SCALED_DIFFERENCE, {x, mean, dx}, minus_share);
        batch.set_each(slope, Formula::WEIGHTED_DEVIATION, {root, 0, slope, 0});
        batch.fold(level, Fold::SUM, Formula::COPY, {dx}, minus_share);
        batch.fold(drift, Fold::SUM, Formula::SCALED_DIFFERENCE, {x, mean, slope}, minus_share);
        batch.set_each(level, Formula::ADD, {level, drift});
        padded.set(dx, Formula::NORMALISE, {x, mean, slope, 1, dx});
        padded.set(rows_of(normalised, shape.pitch), Formula::SCALED_DIFFERENCE, {x, mean, root});
        padded.set(rows_of(call.dst, shape.pitch), Formula::ADD, {dx, level});
    };
    routine.run([&] {
        routine.in_batches({shape.rows, shape.columns}, shape.pitch + 4, differentiate);
        const int64_t count = round * shape.pitch;
        for (const View& source : {dy_view, call.src}) {
            if (spoils_source(call))
                spoil(span_of(source, count), {span_of(call.dst, count), span_of(normalised, count)});
        }
    });
}

void parameter_gradients(const View& d_gamma, const View& d_beta, const View& normalised, const View& dy_view,
                         const View& tmp, const LayerNormGradBetaTiling& tiling) {
    check_operands({dy_view, normalised, d_gamma, d_beta});
    const int64_t pitch = tiling.hLength;
    const Strided dy{dy_view, 1, 0, pitch};
    const int64_t rows = int64_t{tiling.bLength} * tiling.sLength, row_bytes = FLOAT_BYTES * pitch;
    if (pitch == 0 && !is_cube_core()) report_error("illegal-operand", {"library.empty-tiling"});
    Routine routine{tmp, {span_of(dy_view, rows * pitch), span_of(normalised, rows * pitch)}};
    const bool widens = is_narrow(dy_view);
    const int64_t round = routine.split(rows, tiling.bsCurLength, widens * 2 * row_bytes, (1 + widens) * row_bytes);
    routine.cycles = cycles_of(Cost::PARAMETER_GRADIENTS, {rows, pitch, pitch, dy_view.dtype, round});
    routine.run_in_batches({pitch, rows}, 1, [&](Batch& batch) {
        const Strided sum = batch.temporary();  // d_gamma may lie over dy
        batch.fold(sum, Fold::SUM, Formula::COPY, {dy});
        batch.fold(per_row(d_gamma), Fold::SUM, Formula::MULTIPLY, {dy, {normalised, 1, 0, pitch}});
        batch.set_each(per_row(d_beta), Formula::COPY, {sum});
    });
}

void welford_update(const Welford& call, const View& src, const AscendC::WelfordUpdateParam& params, bool keeps_rest,
                    bool reuses_source) {
    check_operands({src, call.mean, call.variance, call.mean_before, call.variance_before});
    const auto rows = [&](const View& view) { return rows_of(view, params.abLength); };
    const int64_t used = params.abComputeLength;
    const Rows computed{params.rnLength, used}, rest{params.rnLength, params.abLength - used};
    const Strided x = rows(src), mean = rows(call.mean_before), variance = rows(call.variance_before);
    const int64_t count = params.rnLength * used;
    const bool spoils = reuses_source && !is_narrow(src);
    Routine routine{call.tmp, {span_of(src, count), span_of(call.mean, count), span_of(call.variance, count)}};
    routine.follow(is_narrow(src) ? Method{3, 3, 178, 10.5} : Method{2 - spoils, 2 - spoils, 150, 10.9}, count,
                   welford_update_need({params.rnLength, used, size_of(src.dtype)}, reuses_source));
    routine.run([&] {
        const View memory = routine.memory(2 * FLOAT_BYTES * params.rnLength);
        const int64_t width = std::max<int64_t>(memory.count / std::max(2 * params.rnLength, 1u), 1);
        for (int64_t first = 0; first < used; first += width) {
            const Rows part = computed.with_columns(std::min(width, used - first));
            const Strided before = rows_of(memory, part.columns), term = before.at(part.count * part.columns);
            part.set(before, Formula::SCALED_DIFFERENCE, {x.at(first), mean.at(first), 1});
            part.set(term, Formula::MULTIPLY, {before, params.nRec});
            part.set(rows(call.mean).at(first), Formula::ADD, {term, mean.at(first)});
            part.set(term, Formula::SCALED_DIFFERENCE, {x.at(first), rows(call.mean).at(first), 1});
            part.set(term, Formula::MULTIPLY, {term, before});
            part.set(rows(call.variance).at(first), Formula::ADD, {term, variance.at(first)});
        }
        if (keeps_rest && rest.columns > 0) {
            rest.copy(rows(call.mean).at(used), mean.at(used));
            rest.copy(rows(call.variance).at(used), variance.at(used));
        }
        if (spoils) spoil(span_of(src, used), {routine.operands[1], routine.operands[2]});
    });
}

void welford_finalise(const Welford& call, const View* counts, const AscendC::WelfordFinalizePara& params,
                      bool corrects) {
    check_operands({call.mean, call.variance, call.mean_before, call.variance_before});
    const Strided means = per_column(call.mean_before), variances = per_column(call.variance_before);
    const Strided mean = per_row(call.mean), variance = per_row(call.variance);
    const float share = corrects ? params.rRecWithCorrection : params.rRec;
    const Rows all{1, params.abLength};
    const bool is_even = !counts && params.tailCountLength == 0;
    Routine routine{call.tmp, {span_of(call.mean_before, all.columns), span_of(call.variance_before, all.columns)}};
    routine.follow(is_even ? Method{2, 2, 508, 12.4} : Method{2, 2, 583, 14.4}, all.columns,
                   welford_finalise_need(all.columns));
    routine.run([&] {
        if (is_even || counts) {
            const Strided weights = counts ? per_column(*counts) : Strided(params.rnLength);
            if (counts) all.fold(mean, Fold::SUM, Formula::MULTIPLY, {means, weights}, params.rRec);
            else all.fold(mean, Fold::SUM, Formula::COPY, {means}, params.abRec);
            return all.fold(variance, Fold::SUM, Formula::WEIGHTED_DEVIATION, {means, mean, weights, variances}, share);
        }
        const Strided totals = per_column(routine.memory(2 * FLOAT_BYTES));  // of the head and of the tail
        const Rows head{1, params.headCountLength}, tail{1, params.tailCountLength};
        const float head_count = params.headCount, tail_count = params.tailCount;
        const auto join = [&](const Strided& result, float factor) {
            Rows{1, 1 + (head.columns > 0)}.fold(result, Fold::SUM, Formula::COPY, {totals}, factor);
        };
        tail.fold(totals, Fold::SUM, Formula::MULTIPLY, {means.at(head.columns), tail_count});
        head.fold(totals.at(1), Fold::SUM, Formula::MULTIPLY, {means, head_count});
        join(mean, params.rRec);
        tail.fold(totals, Fold::SUM, Formula::WEIGHTED_DEVIATION,
                  {means.at(head.columns), mean, tail_count, variances.at(head.columns)});
        head.fold(totals.at(1), Fold::SUM, Formula::WEIGHTED_DEVIATION, {means, mean, head_count, variances});
        join(variance, share);
    });
}

}  // namespace npuviz::library
