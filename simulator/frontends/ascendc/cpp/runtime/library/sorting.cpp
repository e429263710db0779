// Sorting and TopK, from the chip's sort of 32 and its four-way merge. A record is a score in 4 bytes, then an index.
#include <algorithm>
#include <limits>

#include "npuviz/vector/sorting.h"
#include "routine.h"

namespace npuviz::library {
namespace {

constexpr int64_t GROUP = 32, RECORD_BYTES = 8, WAYS = 4, MAX_REPEATS = 255;

// Joins each four sorted runs of `run` records into one.
void merge_runs(const View& dst, const View& src, int64_t records, int64_t run) {
    for (int64_t first = 0; first < records;) {
        op::Merge merge;
        merge.dst = dst.at_byte(first * RECORD_BYTES);
        merge.repeat = std::max<int64_t>((records - first) / (WAYS * run), 1);
        for (int64_t way = 0, start = first; way < WAYS && start < records; ++way, start += run) {
            merge.src[way] = src.at_byte(start * RECORD_BYTES);
            merge.length[way] = std::min(run, records - start);
        }
        first += merge.repeat * WAYS * run;
        emit(merge);
    }
}

// Merges sorted groups back and forth, and says whether they end up in `spare`.
bool merge_groups(View groups, View spare, int64_t records) {
    bool is_in_spare = false;
    for (int64_t run = GROUP; run < records; run *= WAYS, is_in_spare = !is_in_spare) {
        merge_runs(spare, groups, records, run);
        std::swap(groups, spare);
    }
    return is_in_spare;
}

void check_top_k(const TopK& call) {
    check_operands({call.src, call.values, call.indices});
    const AscendC::TopKInfo& shape = call.shape;
    if (shape.inner <= 0 || shape.inner % GROUP || call.k < 1 || call.k > shape.n || shape.n > shape.inner) {
        stop("illegal-operand",
             {"vector.top-k-sizes", {{"k", static_cast<int>(call.k)}, {"n", shape.n}, {"inner", shape.inner}}});
    }
}

}  // namespace

void sort(const View& dst, const View& scores, const View& indices, const View& tmp, int64_t repeats, bool is_full) {
    const VectorOrder order;
    vec::sort32(dst, scores, indices, repeats);
    if (!is_full || repeats > MAX_REPEATS) return;
    // Each level of merges reads a copy in `tmp`, and the result is copied there too.
    const int64_t records = repeats * GROUP;
    for (int64_t run = GROUP;; run *= WAYS) {
        Rows{1, records * RECORD_BYTES / 4}.copy(per_column(tmp.as(DType::uint32)), per_column(dst.as(DType::uint32)));
        if (run >= records) return;
        merge_runs(dst, tmp, records, run);
    }
}

void extract(const View& scores, const View& indices, const View& records, int64_t repeats) {
    check_operands({scores, indices, records});
    const Rows all{1, repeats * GROUP};
    Routine routine;
    routine.cycles = 23 + 4 * repeats;  // two gathers, each of a group to a repeat
    routine.keeps_mask = true;
    routine.run([&] {
        all.copy(per_column(scores), {records, 0, 0, RECORD_BYTES / size_of(records.dtype)});
        all.copy(per_column(indices), {records.as(indices.dtype).at(1), 0, 0, 2});
    });
}

void top_k(const TopK& call) {
    if (is_cube_core()) return;
    check_top_k(call);
    const int64_t inner = call.shape.inner, n = call.shape.n;
    const bool is_small = call.mode == AscendC::TopKMode::TOPK_NSMALL;
    const auto output = [&](const View& view) {
        return rows_of(view, is_small ? call.k : round_up(call.k, per_block(view)));
    };
    const auto orient = [&](const Rows& rows, const Strided& dst, const Strided& src) {
        call.is_largest ? rows.copy(dst, src) : rows.set(dst, Formula::MULTIPLY, {src, -1});
    };
    Routine routine{call.tmp, {span_of(call.src, call.shape.outter * inner)}};
    routine.spoiled = {top_k_need(call.shape.outter, inner, call.src_indices, call.mode, call.is_largest).most};
    if (is_small && !call.is_largest)
        routine.spoiled.bytes -= (4 - size_of(call.src.dtype)) * call.shape.outter * inner;
    if (!call.src_indices) hand_over(PIPE_S, PIPE_V);
    routine.run_in_batches({call.shape.outter, inner}, 4 * inner, [&](Batch& batch) {
        // The scores and indices are dead once sorted into groups, so their memory is the merges' spare.
        const View spare = batch.unused, groups = spare.at(2 * batch.count * inner);
        const View labels = spare.at(batch.count * inner).as(DType::int32);
        const Strided scores = batch.temporary(inner), indices = rows_of(labels.at(-batch.first * inner), inner);
        orient(batch.with_columns(n), scores, rows_of(call.src, inner));
        if (n < inner) batch.with_columns(inner - n).copy(scores.at(n), -std::numeric_limits<float>::infinity());
        if (call.src_indices) {
            batch.copy(indices, rows_of(*call.src_indices, is_small ? inner : 0));
        } else {
            batch.set(indices, Formula::RAMP, {0, 1});
        }

        for (int64_t first = 0, total = batch.count * inner; first < total; first += MAX_REPEATS * GROUP) {
            vec::sort32(groups.at(2 * first), spare.at(first), labels.at(first),
                        std::min(MAX_REPEATS, (total - first) / GROUP));
        }
        bool is_in_spare = false;
        for (int64_t row = 0; row < batch.count; ++row) {
            is_in_spare = merge_groups(groups.at(2 * row * inner), spare.at(2 * row * inner), inner);
        }

        const View records = (is_in_spare ? spare : groups).at(-2 * batch.first * inner);
        const Strided best_indices{records.as(DType::int32).at(1), 2 * inner, 0, 2};
        const Rows best = batch.with_columns(call.k);
        orient(best, output(call.values), {records, 2 * inner, 0, 2});
        if (call.finished) {
            best.set(output(call.indices), Formula::SELECT,
                     {best_indices, static_cast<float>(n), per_row(*call.finished)});
        } else {
            best.copy(output(call.indices), best_indices);
        }
    });
}

}  // namespace npuviz::library
