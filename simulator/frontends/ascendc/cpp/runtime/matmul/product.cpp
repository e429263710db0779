#include "product.h"

#include <algorithm>

#include "feeding.h"
#include "npuviz/cube/fixpipe.h"

namespace npuviz {
namespace {

constexpr int64_t LONGEST_PANEL = 16384;        // the rows of an nd2nz
constexpr int64_t SELF_ORDERING_FRACTALS = 10;  // a smaller mmad needs a barrier before the next

// How far along K an mmad goes, and a copy into L1.
struct Schedule {
    int64_t step_k, panel_k[2];
};

Schedule prepare(const Product& product, bool needs_l0c) {
    const DType dtype = product.a.view.dtype, sum = accumulator_of(dtype);
    const Factor* const factors[] = {&product.a, &product.b};
    const int64_t outer[] = {padded_outer(product.a, product.a.base), padded_outer(product.b, product.b.base)};
    const int64_t unit = square_of(product.a), l0_room = std::min(capacity_of(Buffer::L0A), capacity_of(Buffer::L0B));
    const int64_t deepest = l0_room / bytes_of(dtype, std::max(outer[0], outer[1]) * unit) * unit;
    const int64_t sum_bytes = bytes_of(sum, outer[0] * outer[1]);
    if (deepest == 0 || sum_bytes > capacity_of(Buffer::L0C) ||
        (product.bias && 4 * outer[1] > capacity_of(Buffer::BT))) {
        stop("buffer-overflow", {"cube.base-too-large", {{"m", product.a.base}, {"n", product.b.base}}});
    }
    Schedule schedule{std::min(round_up(product.base_k, unit), deepest), {}};
    Stages::Plan plan;
    const int l0_copies = 2 * schedule.step_k <= deepest ? 2 : 1;
    const int l0c_copies = !product.single_l0c && 2 * sum_bytes <= capacity_of(Buffer::L0C) ? 2 : 1;
    if (needs_l0c) plan[Stages::C] = {sum_bytes, l0c_copies, sum};
    if (product.column_words) plan[Stages::SCALES1] = {round_up(8 * outer[1], FRACTAL_BYTES), 1, DType::uint64};
    if (product.bias) {
        plan[Stages::BIAS1] = {round_up(4 * outer[1], FRACTAL_BYTES), 1, product.bias->dtype};
        plan[Stages::BIAS2] = {4 * outer[1], 1, sum};
    }
    int64_t room = Stages::free_l1_bytes() - plan[Stages::SCALES1].bytes - plan[Stages::BIAS1].bytes, pair_bytes = 0;
    for (int side : {0, 1}) {
        plan[Stages::A2 + side] = {bytes_of(dtype, outer[side] * schedule.step_k), l0_copies, dtype};
        pair_bytes += needs_l1(*factors[side]) ? plan[Stages::A2 + side].bytes : 0;
    }
    // The tiling's steps count as far as they fit.
    const int64_t blocks = room / std::max<int64_t>(pair_bytes, 1);
    for (int side : {0, 1}) {
        const Factor& factor = *factors[side];
        const int copies = blocks >= 2 && factor.depth != factor.steps ? 2 : 1;
        const int64_t most = factor.copy_in ? 1 : std::min(blocks / copies, LONGEST_PANEL / schedule.step_k);
        const int64_t steps = std::max<int64_t>(std::min(factor.steps, most), 1);
        schedule.panel_k[side] = steps * schedule.step_k;
        if (needs_l1(factor)) plan[Stages::A1 + side] = {steps * plan[Stages::A2 + side].bytes, copies, dtype};
    }
    per_core<Stages>().prepare(plan);
    return schedule;
}

// A value for each column of a block, in L1.
View fetch_columns(Ring& ring, Stages::Name name, const View& values, const Product& product, const Block& block) {
    if (values.buffer == Buffer::L1) return values.at(block.column);
    const Ring::Contents contents{product.edition, values.offset, block.column};
    if (!ring.holds(contents)) {
        ring.start_filling(contents);
        op::CopyIn copy;
        copy.dst = per_core<Stages>().slot(name), copy.src = values.at(block.column);
        copy.burst_bytes = bytes_of(values.dtype, block.columns);
        emit(copy);
        ring.filled();
    }
    return per_core<Stages>().slot(name);
}

View fetch_bias(const Product& product, const Block& block) {
    Stages& stages = per_core<Stages>();
    const Ring::Contents contents{product.edition, product.bias->offset, block.column};
    if (!stages.bias2.holds(contents)) {
        const View in_l1 = fetch_columns(stages.bias1, Stages::BIAS1, *product.bias, product, block);
        stages.bias2.start_filling(contents);
        load_bias(stages.slot(Stages::BIAS2), in_l1, block.columns);
        stages.bias1.give_back();
        stages.bias2.filled();
    }
    return stages.slot(Stages::BIAS2);
}

void accumulate(const View& l0c, const Product& product, const Block& block, const Schedule& schedule, bool keeps_sum) {
    Stages& stages = per_core<Stages>();
    op::Mmad mmad;
    mmad.dst = l0c, mmad.nibbles = product.a.view.dtype == DType::int4, mmad.pads_k = product.a.k_major;
    mmad.m = std::max<int64_t>(block.rows, 2);  // with m = 1 the cube would read A as a plain vector
    mmad.n = product.b.k_major && square_of(product.b) > 16 ? padded_outer(product.b, block.columns) : block.columns;
    mmad.hf32 = product.a.view.dtype == DType::float32 ? product.hf32 : isa::Hf32::OFF;
    const bool is_small = ceil_div(mmad.m, 16) * ceil_div(mmad.n, 16) < SELF_ORDERING_FRACTALS;
    const int64_t outer[] = {block.row, block.column}, outer_size[] = {block.rows, block.columns};
    Panel panels[2];
    for (int64_t k = block.first_k; k < block.end_k; k += schedule.step_k) {
        mmad.k = std::min(schedule.step_k, block.end_k - k);
        mmad.accumulate = keeps_sum || k > block.first_k;
        for (bool right : {false, true}) {
            if ((k - block.first_k) % schedule.panel_k[right] != 0) continue;
            const int64_t depth = std::min(schedule.panel_k[right], block.end_k - k);
            panels[right] = fetch_panel(product, right, outer[right], outer_size[right], k, depth);
        }
        const bool has_bias = product.bias && k == 0 && !keeps_sum;
        mmad.bias = has_bias ? Operand(fetch_bias(product, block)) : Operand();
        stages.l0.start_filling();
        for (bool right : {false, true}) {
            const Factor& factor = right ? product.b : product.a;
            const Panel& panel = panels[right];
            const View tile = stages.slot(right ? Stages::B2 : Stages::A2);
            load_tile(tile, factor, panel,
                      piece_of(factor, outer[right] - panel.outer, outer_size[right], k - panel.k, mmad.k));
            (right ? mmad.b : mmad.a) = tile;
        }
        stages.l0.filled();
        if (mmad.accumulate && is_small) barrier(PIPE_M);
        emit(mmad);
        if (has_bias) stages.bias2.give_back();
    }
}

QuantMode_t quant_mode_of(const ResultCopy& copy) {
    if (!copy.word && !copy.column_words) return NoQuant;
    if (copy.dst.dtype == DType::float16) return copy.word ? DEQF16 : VDEQF16;
    if (copy.src.dtype == DType::float32) return copy.word ? QF322B8_PRE : VQF322B8_PRE;
    return copy.word ? REQ8 : VREQ8;
}

void call_back(MatmulCopyOut callback, const ResultCopy& copy, const Product& product, const Block& block) {
    const int64_t row_blocks = bytes_of(copy.src.dtype, 16) / BLOCK_BYTES;
    AscendC::DataCopyOutParams params{};
    params.cBurstNum = ceil_div(copy.columns, 16), params.oriNSize = copy.columns;
    params.burstLen = copy.rows * row_blocks;
    params.curM = block.row / product.a.base, params.curN = block.column / product.b.base;
    params.quantMode = quant_mode_of(copy);
    params.dstStride = copy.dst_pitch_bytes / (copy.row_major ? size_of(copy.dst.dtype) : BLOCK_BYTES);
    params.quantScalar = copy.word.value_or(0);
    params.cbufWorkspaceAddr = copy.column_words ? address_of(*copy.column_words) : 0;
    const AscendC::LocalTensor<int8_t> l0c(copy.src.as(DType::int8));
    callback(reinterpret_cast<const void*>(address_of(copy.dst)), l0c, &params, product.user_tiling, product.user_data);
}

}  // namespace

int64_t next_edition() {
    static int64_t latest = 0;
    return ++latest;
}

void multiply_into(const View& l0c, const Product& product, const Block& block, bool accumulates) {
    accumulate(l0c, product, block, prepare(product, false), accumulates);
}

// Turns L0C's ring to this sum, and says whether it was still there.
bool Accumulator::regain() {
    Stages& stages = per_core<Stages>();
    if (stages.l0c.holds(claim)) return true;
    for (const auto& [product, block] : terms) prepare(product, true);
    claim = {next_edition()};
    stages.l0c.start_filling(claim);
    for (const auto& term : terms) {
        const Schedule schedule = prepare(term.first, true);
        accumulate(stages.slot(Stages::C), term.first, term.second, schedule, &term != &terms.front());
    }
    stages.l0c.filled();
    return false;
}

void Accumulator::add(const Product& product, const Block& block, bool keeps_sum) {
    if (!keeps_sum || terms.empty()) terms.clear(), claim = {-1};
    terms.emplace_back(product, block);
    const Schedule schedule = prepare(product, true);
    if (!regain()) return;
    Stages& stages = per_core<Stages>();
    stages.l0c.take_back();
    accumulate(stages.slot(Stages::C), product, block, schedule, true);
    stages.l0c.filled();
}

void Accumulator::copy_out(ResultCopy copy, MatmulCopyOut callback) {
    regain();
    Stages& stages = per_core<Stages>();
    const auto& [product, block] = terms.back();
    copy.src = stages.slot(Stages::C), copy.word = product.word;
    copy.rows = block.rows, copy.src_rows = round_up(block.rows, FRACTAL_ROWS);
    copy.columns = copy.row_major ? block.columns : round_up(block.columns, copy.splits_strips ? 8 : 16);
    if (product.column_words) {
        copy.column_words = fetch_columns(stages.scales1, Stages::SCALES1, *product.column_words, product, block);
    }
    callback ? call_back(callback, copy, product, block) : copy_result(copy);
    stages.l0c.give_back();
}

}  // namespace npuviz
