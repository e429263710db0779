#include "state.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "core/memory.h"

namespace npuviz {
namespace {

constexpr int64_t USUAL_STEPS = 4;

void describe(Factor& factor, const MatrixKind& kind, bool k_major, int64_t outer, int64_t k) {
    factor.fractal = kind.format == CubeFormat::NZ || factor.view.buffer == Buffer::L1;
    factor.k_major = k_major;
    const int64_t row_unit = k_major ? std::max(FRACTAL_ROWS, c0_of(kind.dtype)) : FRACTAL_ROWS;
    factor.pitch = factor.fractal ? round_up(k_major ? k : outer, row_unit) : k_major ? outer : k;
    if (factor.steps <= 0) factor.steps = USUAL_STEPS, factor.depth = 2 * USUAL_STEPS;
}

// Bands of `step` blocks are walked one after the other, each across and then along. Gives the place along and across.
std::pair<int64_t, int64_t> place_in_bands(int64_t index, int64_t length, int64_t breadth, int64_t step) {
    step = std::max<int64_t>(step, 1);
    const int64_t first = index / (length * step) * step, width = std::min(step, breadth - first);
    const int64_t within = index - first * length;
    return {within / width, first + within % width};
}

void grow(View& room, const char* name, DType dtype, int64_t count) {
    const int64_t bytes = round_up(bytes_of(dtype, count), BLOCK_BYTES);
    if (room.tensor == UNSET_TENSOR || bytes_left(room) < bytes) room = global_scratch(name, bytes, dtype);
    room.count = count;
}

// A whole tensor between UB and GM.
template <class Copy>
void copy_whole(const View& dst, const View& src, int64_t count) {
    Copy copy;
    copy.dst = dst, copy.src = src, copy.burst_bytes = bytes_of(src.dtype, count);
    emit(copy);
}

// Each is told once, unless the tensor is declared with elements of another size.
void tell_shape(const View& view, char role, bool transposed, int64_t rows, int64_t columns, int64_t c0) {
    static std::set<std::tuple<int32_t, char, bool, int64_t, int64_t, int64_t>> told;
    if (view.buffer != Buffer::GM || view.tensor < 0 || std::min(rows, columns) <= 0) return;
    if (width_of(view.dtype) != width_of(tensors[view.tensor].dtype)) return;
    if (told.emplace(view.tensor, role, transposed, rows, columns, c0).second) {
        ask::matmul_operand(view.tensor, role, transposed, rows, c0 ? round_up(columns, c0) : columns, c0);
    }
}

void tell_shape(const Factor& factor, char role, bool transposed, int64_t outer, int64_t k) {
    if (factor.constant_bits || factor.copy_in) return;
    const int64_t rows = factor.k_major ? k : outer, columns = factor.k_major ? outer : k;
    if (factor.fractal)
        return tell_shape(factor.view, role, transposed, factor.pitch, columns, c0_of(factor.view.dtype));
    tell_shape(factor.view, role, transposed, rows, factor.pitch, 0);
}

}  // namespace

void MatmulState::tell_shapes(const Product& product) const {
    tell_shape(product.a, 'A', transposes_a, tiling.M, tiling.Ka);
    tell_shape(product.b, 'B', transposes_b, tiling.N, tiling.Kb);
}

Product MatmulState::product() const {
    if (tiling.baseM <= 0 || tiling.baseN <= 0 || tiling.baseK <= 0) {
        stop("illegal-operand", {"cube.no-tiling", {{"m", tiling.baseM}, {"n", tiling.baseN}, {"k", tiling.baseK}}});
    }
    for (const Factor* factor : {&given.a, &given.b}) {
        if (factor->constant_bits || factor->view.tensor != UNSET_TENSOR || factor->view.offset) continue;
        const char side = factor == &given.a ? 'A' : 'B';
        stop("illegal-operand", {"cube.no-matrix", {{"side", side}}});
    }
    if (kind.a.dtype != kind.b.dtype) unsupported("A and B of different types");
    Product result = given;
    result.a.base = tiling.baseM, result.a.steps = tiling.stepKa, result.a.depth = tiling.depthA1;
    result.b.base = tiling.baseN, result.b.steps = tiling.stepKb, result.b.depth = tiling.depthB1;
    result.base_k = tiling.baseK, result.single_l0c = tiling.dbL0C == 1;
    result.a.copy_in = kind.copy_a, result.b.copy_in = kind.copy_b;
    // An operand that the kernel has put in L1 is this core's share alone.
    const bool own_a = given.a.view.buffer == Buffer::L1, own_b = given.b.view.buffer == Buffer::L1;
    describe(result.a, kind.a, transposes_a, own_a ? m : tiling.M, own_a ? k : tiling.Ka);
    describe(result.b, kind.b, !transposes_b, own_b ? n : tiling.N, own_b ? k : tiling.Kb);
    return result;
}

void MatmulState::restart() {
    blocks_done = 0;
    given.edition = next_edition();
}

std::optional<Block> MatmulState::next_block() {
    const int64_t down = ceil_div(m, tiling.baseM), across = ceil_div(n, tiling.baseN);
    const int64_t depth = config.isPartialOutput ? tiling.baseK : std::max<int64_t>(k, 1), parts = ceil_div(k, depth);
    while (std::min({m, n, k}) > 0 && blocks_done < down * across * parts) {
        const int64_t first_k = blocks_done % parts * depth, index = blocks_done++ / parts;
        int64_t i, j;
        if (config.iterateOrder == IterateOrder::UNDEF ? tiling.iterateOrder == 1
                                                       : config.iterateOrder == IterateOrder::ORDER_N) {
            std::tie(j, i) = place_in_bands(index, across, down, tiling.stepM);
        } else {
            std::tie(i, j) = place_in_bands(index, down, across, tiling.stepN);
        }
        if ((kind.part == MatmulPart::UPPER && i > j) || (kind.part == MatmulPart::LOWER && j > i)) continue;
        const int64_t row = i * tiling.baseM, column = j * tiling.baseN;
        return Block{row,     std::min<int64_t>(tiling.baseM, m - row),
                     column,  std::min<int64_t>(tiling.baseN, n - column),
                     first_k, std::min(first_k + depth, k)};
    }
    return std::nullopt;
}

Destination MatmulState::packed(const View& view, int64_t rows, int64_t columns, uint8_t atomic) const {
    const int64_t unit = kind.c.format == CubeFormat::ND_ALIGN ? c0_of(view.dtype) : 1;
    return {view, view.buffer == Buffer::L1 ? round_up(rows, FRACTAL_ROWS) : rows, round_up(columns, unit), atomic};
}

Destination MatmulState::whole_matrix(const View& view, uint8_t atomic) const {
    return view.buffer == Buffer::L1 ? packed(view, m, n) : packed(view, tiling.M, n_of_c ? n_of_c : tiling.N, atomic);
}

int64_t MatmulState::elements_in(const Destination& matrix, int64_t columns) const {
    return matrix.rows * (kind.c.format == CubeFormat::NZ ? round_up(columns, 16) : matrix.pitch);
}

void MatmulState::write(const Destination& matrix, bool at_its_place) {
    const int64_t row = at_its_place ? sum.block().row : 0, column = at_its_place ? sum.block().column : 0;
    const DType dtype = matrix.view.dtype;
    if (!is_float(kind.a.dtype) && dtype != DType::int32 && !given.word && !given.column_words) {
        report_error("illegal-operand", {"cube.no-quantisation", {{"dtype", name_of(dtype)}}});
    }
    ResultCopy copy;
    copy.row_major = kind.c.format != CubeFormat::NZ && matrix.view.buffer == Buffer::GM;
    copy.splits_strips = config.isEnableChannelSplit, copy.relu = config.enableRelu;
    const int64_t width = strip_columns(dtype, copy.splits_strips);
    copy.dst = matrix.view.at(copy.row_major ? row * matrix.pitch + column : column * matrix.rows + row * width);
    copy.dst_pitch_bytes = bytes_of(dtype, copy.row_major ? matrix.pitch : matrix.rows * width);
    copy.atomic = matrix.atomic ? isa::Atomic(matrix.atomic) : atomic_mode();
    if (at_its_place && !kind.copy_out)
        tell_shape(matrix.view, 'C', false, matrix.rows, matrix.pitch, copy.row_major ? 0 : width);
    sum.copy_out(copy, kind.copy_out);
    is_fetched = true;
    if (matrix.view.buffer == Buffer::L1) hand_over(PIPE_FIX, PIPE_MTE1);
}

// The sum of the products.
void MatmulState::compute_all(const std::vector<Product>& products, const Destination& matrix, bool sequential,
                              bool keeps_sum) {
    tell_shapes(products.front());
    View next = matrix.view;
    for (blocks_done = 0; const std::optional<Block> block = next_block();) {
        for (const Product& product : products) sum.add(product, *block, keeps_sum || &product != &products.front());
        const Destination tile = packed(next, block->rows, block->columns, matrix.atomic);
        write(sequential ? tile : matrix, !sequential);
        next = next.at(int64_t{tiling.baseM} * tiling.baseN);
    }
}

// The operands go to the cube core with the next call that computes. If no bias goes with them, it drops the old one.
void MatmulState::send_operands() {
    if (!sends_messages()) return;
    if ((inputs[A] == WAITING || inputs[B] == WAITING) && inputs[BIAS] != WAITING) given.bias.reset();
    for (const Input input : {A, B, BIAS}) {
        if (std::exchange(inputs[input], SENT) != LOST) continue;
        const char* const setters[] = {"SetTensorA", "SetTensorB", "SetBias"};
        report_error("illegal-operand", {"cube.lost-operand", {{"setter", setters[input]}}});
    }
}

// Some setters send a message at once, which clears what was waiting for the next.
void MatmulState::send_setting() {
    for (Delivery& input : inputs) input = input == WAITING ? LOST : input;
}

void MatmulState::request(bool waits, const std::function<void()>& work) {
    if (is_cube_core()) return work();
    outstanding = on_cube_core(work);
    if (waits) settle();
}

void MatmulState::settle() {
    if (outstanding) await_ticket(*outstanding);
    outstanding.reset();
}

View MatmulState::in_global_memory(const View& view, View& room, const char* name) {
    if (view.buffer != Buffer::UB || view.tensor < 0 || is_idle()) return view;
    settle();
    grow(room, name, view.dtype, view.count);
    hand_over(PIPE_V, PIPE_MTE3), hand_over(PIPE_MTE2, PIPE_MTE3);
    copy_whole<op::CopyOut>(room, view, view.count);
    return room;
}

// The request for a new result follows MTE3, which is made to follow the reading of the last one.
View MatmulState::result_room(int64_t count, bool in_workspace) {
    if (c_room.tensor != UNSET_TENSOR || in_workspace) hand_over(PIPE_MTE2, PIPE_MTE3);
    if (!in_workspace || !workspace) grow(c_room, "matmul_result", kind.c.dtype, count);
    View room = in_workspace && workspace ? workspace->as(kind.c.dtype) : c_room;
    room.count = count;
    return room;
}

// A call that waits keeps itself in order with the rest of the core; otherwise that is up to the kernel's queues.
void MatmulState::take_into_ub(bool waits, const View& dst, const View& src) {
    if (waits) hand_over(PIPE_V, PIPE_MTE2);
    copy_whole<op::CopyIn>(dst, src, src.count);
    if (waits) hand_over(PIPE_MTE2, PIPE_S);
}

}  // namespace npuviz
