// Matmul's calls that compute many matrices, and the layouts of those.
#include <algorithm>

#include "state.h"

namespace npuviz {
namespace {

// Matrices of one shape in one tensor, counted in the order B, N, G.
struct Series {
    int64_t pitch, step;            // elements from a row to the next, and from a matrix to the next
    int64_t per_group, group_step;  // BSNGD starts afresh after each B

    int64_t offset_of(int64_t index) const { return index / per_group * group_step + index % per_group * step; }
};

struct Axes {
    int32_t b, s, n, g, d;
};

Series series_of(LayoutMode layout, Axes axes, int64_t plain_pitch, int64_t plain_size, int64_t stride) {
    const auto [b, s, n, g, d] = axes;
    const int64_t heads = int64_t(n) * g;
    Series series{plain_pitch, plain_size, INT64_MAX, 0};
    if (layout == LayoutMode::BSNGD || layout == LayoutMode::SBNGD) {
        if (std::min({b, s, n, g, d}) <= 0) {
            stop("illegal-operand", {"cube.no-batch-layout"});
        }
        series = layout == LayoutMode::BSNGD ? Series{heads * d, d, heads, s * heads * d}
                                             : Series{b * heads * d, d, INT64_MAX, 0};
    }
    if (stride) series.step = stride;
    return series;
}

Series series_of(const Factor& factor, LayoutMode layout, Axes axes, int64_t outer, int64_t k, int64_t stride) {
    const int64_t rows = factor.k_major ? k : outer, columns = factor.k_major ? outer : k;
    if (!factor.fractal) return series_of(layout, axes, columns, rows * columns, stride);
    const int64_t c0 = c0_of(factor.view.dtype);
    const int64_t padded = round_up(rows, factor.k_major ? std::max(c0, FRACTAL_ROWS) : FRACTAL_ROWS);
    return series_of(LayoutMode::NORMAL, axes, padded, padded * round_up(columns, c0), stride);
}

class Batches {
public:
    Batches(MatmulState& state, const MatmulBatch& batch, const View& dst) : state(state), batch(batch) {
        const TCubeTiling& t = state.tiling;
        count = std::max(batch.count_a, batch.count_b);
        if (std::min(batch.count_a, batch.count_b) == 0 || count % batch.count_a || count % batch.count_b) {
            stop("illegal-operand", {"cube.batch-counts", {{"left", batch.count_a}, {"right", batch.count_b}}});
        }
        if (state.kind.a.layout == LayoutMode::NONE) stop("illegal-operand", {"cube.no-layout-mode"});
        state.send_operands();
        state.restart();
        first = state.product();
        const Axes of_a{t.ALayoutInfoB, t.ALayoutInfoS, t.ALayoutInfoN, t.ALayoutInfoG, t.ALayoutInfoD};
        const Axes of_b{t.BLayoutInfoB, t.BLayoutInfoS, t.BLayoutInfoN, t.BLayoutInfoG, t.BLayoutInfoD};
        const Axes of_c{t.CLayoutInfoB, t.CLayoutInfoS1, t.CLayoutInfoN, t.CLayoutInfoG, t.CLayoutInfoS2};
        a = series_of(first.a, state.kind.a.layout, of_a, state.m, state.k, batch.stride_a);
        b = series_of(first.b, state.kind.b.layout, of_b, state.n, state.k, batch.stride_b);
        first.a.pitch = a.pitch, first.b.pitch = b.pitch;
        matrix = state.packed(dst, state.m, state.n, batch.atomic);
        const LayoutMode layout = batch.sequential ? LayoutMode::NORMAL : state.kind.c.layout;
        c = series_of(layout, of_c, matrix.pitch, state.elements_in(matrix, state.n), 0);
        matrix.pitch = c.pitch;
        // Where C has no G axis, the products along it are summed.
        const int64_t groups = std::max(t.ALayoutInfoG, t.BLayoutInfoG);
        if (t.CLayoutInfoG == 1 && groups > 1 && count % groups == 0) summed = groups;
    }

    // Where the results of a round start, and how far they reach.
    int64_t start_of(int64_t round) const { return c.offset_of(round * count / summed); }
    int64_t extent() const {
        const int64_t last = c.step < c.pitch ? (state.m - 1) * c.pitch + state.n : c.step;
        return c.offset_of(count / summed - 1) + last;
    }

    void compute(int64_t round, const View& dst) {
        for (int64_t result = 0; result < count / summed; ++result) {
            std::vector<Product> products;
            for (int64_t index = result * summed; index < (result + 1) * summed; ++index) {
                Product& product = products.emplace_back(first);
                product.a.view = first.a.view.at(a.offset_of(round * batch.count_a + index * batch.count_a / count));
                product.b.view = first.b.view.at(b.offset_of(round * batch.count_b + index * batch.count_b / count));
                if (first.bias && state.config.isBiasBatch)
                    product.bias = first.bias->at((round * count + index) / summed * state.n);
            }
            matrix.view = dst.at(c.offset_of(round * count / summed + result));
            state.compute_all(products, matrix, false, batch.partial_sum);
        }
    }

private:
    MatmulState& state;
    const MatmulBatch batch;
    int64_t count, summed = 1;
    Product first;
    Series a, b, c;
    Destination matrix;
};

}  // namespace

void MatmulObject::iterate_batch(bool waits, const View& dst, const MatmulBatch& batch) {
    if (state->is_idle()) return;
    Batches batches(*state, batch, dst);
    const bool to_ub = dst.buffer == Buffer::UB;
    const View target = to_ub ? state->result_room(batches.extent()) : dst;
    state->request(waits || to_ub, [&] { batches.compute(0, target); });
    if (!waits && batch.will_be_awaited) state->announced.push_back(state->outstanding.value_or(-1));
    if (to_ub) state->take_into_ub(waits, dst, target);
    give_way();
}

void MatmulObject::iterate_batch(const View& dst, MatmulBatch batch) {
    batch.count_a = state->count_a, batch.count_b = state->count_b;
    iterate_batch(true, dst, batch);
}

void MatmulObject::iterate_batches(bool waits, uint32_t loops, const MatmulBatch& batch) {
    if (state->is_idle()) return;
    if (!state->config.isNBatch) return report_error("illegal-operand", {"cube.no-batch-loop"});
    if (!state->workspace) stop("illegal-operand", {"cube.no-workspace"});
    const View dst = state->workspace->as(state->kind.c.dtype);
    Batches batches(*state, batch, dst);
    state->parked.clear();
    for (uint32_t round = 0; round < loops; ++round) {
        state->request(false, [&] { batches.compute(round, dst); });
        View results = dst.at(batches.start_of(round));
        results.count = batches.extent();
        if (state->outstanding) state->parked.push_back({results, *state->outstanding});
    }
    if (!waits && batch.will_be_awaited) state->announced.push_back(state->outstanding.value_or(-1));
    if (waits) state->settle();
    give_way();
}

}  // namespace npuviz
