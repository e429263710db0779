// Matmul's setters, and the calls that compute one matrix.
#include <utility>

#include "core/memory.h"
#include "state.h"

namespace npuviz {
namespace {

bool goes_to_ub(const MatrixKind& kind) {
    using AscendC::TPosition;
    return kind.position == TPosition::VECIN || kind.position == TPosition::VECOUT ||
           kind.position == TPosition::VECCALC;
}

// Computes every block at once, each to be fetched as soon as it is done.
void park_all(MatmulState& state, const Product& product) {
    const int64_t base_m = state.tiling.baseM, base_n = state.tiling.baseN;
    View next = state.result_room(round_up(state.m, base_m) * round_up(state.n, base_n), true);
    while (const std::optional<Block> block = state.next_block()) {
        const Destination tile = state.packed(next, block->rows, block->columns);
        next.count = state.elements_in(tile, block->columns);
        state.request(false, [&] { state.sum.add(product, *block, false), state.write(tile, false); });
        state.parked.push_back({next, *std::exchange(state.outstanding, std::nullopt)});
        next = next.at(base_m * base_n);
    }
}

}  // namespace

MatmulObject::MatmulObject(const MatmulKind& kind) : state(new MatmulState(kind)) {
    state->given.a.view.dtype = kind.a.dtype, state->given.b.view.dtype = kind.b.dtype;
}

// Kernels often leave out End, so the flags that guard the buffers are lowered here.
MatmulObject::~MatmulObject() {
    if (running && !state->is_idle() && cube_core_of_block()) {
        Core& own = core();
        act_as(*cube_core_of_block());
        per_core<Stages>().lower_flags();
        act_as(own);
    }
    delete state;
}

void MatmulObject::Init(const TCubeTiling* tiling, AscendC::TPipe*) {
    constexpr int32_t TCubeTiling::* fixable[] = {
        &TCubeTiling::singleCoreM, &TCubeTiling::singleCoreN, &TCubeTiling::singleCoreK, &TCubeTiling::baseM,
        &TCubeTiling::baseN,       &TCubeTiling::baseK,       &TCubeTiling::depthA1,     &TCubeTiling::depthB1,
        &TCubeTiling::stepKa,      &TCubeTiling::stepKb,      &TCubeTiling::dbL0C,       &TCubeTiling::iterateOrder,
        &TCubeTiling::stepM,       &TCubeTiling::stepN,       &TCubeTiling::isBias};
    const TCubeTiling& constants = state->kind.constants;
    TCubeTiling& own = state->tiling = tiling ? *tiling : constants;
    for (const auto field : fixable) {
        if (constants.*field > 0) own.*field = constants.*field;
    }
    if (!tiling) own.M = own.singleCoreM, own.N = own.singleCoreN, own.Ka = own.Kb = own.singleCoreK;
    state->n_of_c = 0;
    SetTail(own.singleCoreM, own.singleCoreN, own.singleCoreK);
}

bool MatmulObject::be_served() {
    state->is_served = true, state->sub_block = core().sub_block;
    if (is_cube_core() && launch.vector_cores == 0) {
        stop("illegal-operand", {"cube.no-clients"});
    }
    if (is_cube_core()) begin_serving();
    else note_served_matmul(state->sends_messages());
    return is_cube_core();
}

void MatmulObject::SetOrgShape(int m, int n, int k_of_a, int k_of_b, int n_of_c) {
    TCubeTiling& tiling = state->tiling;
    tiling.M = m, tiling.N = n, tiling.Ka = k_of_a, tiling.Kb = k_of_b, state->n_of_c = n_of_c;
    state->send_setting();
}

void MatmulObject::SetTail(int m, int n, int k) {
    if (m != -1) state->m = m;
    if (n != -1) state->n = n;
    if (k != -1) state->k = k;
    state->restart();
}

void MatmulObject::set_operand(bool right, const View& view, bool transposed) {
    const char side = right ? 'B' : 'A';
    if (transposed && !(right ? state->kind.b : state->kind.a).may_transpose && !state->is_idle()) {
        report_warning("illegal-operand", {"cube.not-transposable", {{"side", side}}});
    }
    Factor& factor = right ? state->given.b : state->given.a;
    factor.view = state->in_global_memory(view, right ? state->b_room : state->a_room, right ? "matmul_b" : "matmul_a");
    factor.constant_bits.reset();
    (right ? state->transposes_b : state->transposes_a) = transposed;
    state->inputs[right] = MatmulState::WAITING;
    state->restart();
}

void MatmulObject::set_operand(bool right, int64_t constant_bits) {
    (right ? state->given.b : state->given.a).constant_bits = constant_bits;
    (right ? state->transposes_b : state->transposes_a) = false;
    right ? SetTail(-1, 1) : SetTail(1);
}

void MatmulObject::SetBias(const Tensor& bias) {
    if (!state->config.enableSetBias) return;
    if (!state->tiling.isBias && !state->is_idle()) report_error("illegal-operand", {"cube.no-room-for-bias"});
    state->inputs[MatmulState::BIAS] = MatmulState::WAITING;
    state->given.bias = state->in_global_memory(bias.view, state->bias_room, "matmul_bias");
    state->given.edition = next_edition();
}

void MatmulObject::SetQuantScalar(uint64_t word) { state->given.word = word, state->given.column_words.reset(); }

void MatmulObject::SetQuantVector(const Tensor& words) {
    state->given.column_words = state->in_global_memory(words.view, state->words_room, "matmul_words");
    state->given.word.reset(), state->given.edition = next_edition();
}

void MatmulObject::SetHF32(bool on, int32_t ties_away) {
    state->given.hf32 = !on ? isa::Hf32::OFF : ties_away ? isa::Hf32::NEAREST_AWAY : isa::Hf32::NEAREST_EVEN;
    state->send_setting();
}

void MatmulObject::DisableBias() { state->given.bias.reset(), state->inputs[MatmulState::BIAS] = MatmulState::SENT; }
void MatmulObject::SetBatchNum(int32_t count_a, int32_t count_b) { state->count_a = count_a, state->count_b = count_b; }
void MatmulObject::SetWorkspace(const Tensor& workspace) { state->workspace = workspace.view; }
void MatmulObject::SetUserDefInfo(uint64_t tiling) { state->given.user_tiling = tiling, state->send_setting(); }
void MatmulObject::SetSelfDefineData(uint64_t data) { state->given.user_data = data; }
void MatmulObject::SetSubBlockIdx(uint8_t index) { state->sub_block = index; }
uint8_t MatmulObject::GetSubBlockIdx() const { return state->sub_block; }

void MatmulObject::WaitIterateAll() {
    if (!state->sends_messages() || (state->announced.empty() && !state->parked.empty())) return state->settle();
    if (state->announced.empty()) stop("deadlock", {"cube.waits-unannounced"});
    await_ticket(state->announced.front());
    state->announced.pop_front();
}

void MatmulObject::WaitGetTensorC() {
    if (!is_cube_core()) hand_over(PIPE_MTE2, PIPE_V);
}

void MatmulObject::End() { state->restart(); }

bool MatmulObject::iterate(bool waits, bool partial_sum, const View* l0c) {
    if (state->is_idle()) return false;
    state->send_operands();
    const Product product = state->product();
    state->tell_shapes(product);
    if (!waits && !is_cube_core() && (goes_to_ub(state->kind.c) || state->workspace) && !partial_sum) {
        if (state->blocks_done == 0) park_all(*state, product);
        return !state->parked.empty();
    }
    const std::optional<Block> block = state->next_block();
    if (!block) return false;
    if (l0c) {
        multiply_into(*l0c, product, *block, partial_sum);
    } else {
        state->request(waits, [&] { state->sum.add(product, *block, partial_sum); });
        state->is_fetched = false;
    }
    return true;
}

View MatmulObject::fetch_in_workspace() {
    if (state->parked.empty()) {
        stop("deadlock", {"cube.waits-for-result"});
    }
    const Parked result = state->parked.front();
    state->parked.pop_front();
    await_ticket(result.ticket);
    return result.view;
}

void MatmulObject::fetch(bool waits, const View& dst, uint8_t atomic, bool sequential) {
    if (state->is_idle()) return;
    if (!state->parked.empty()) {
        if (dst.buffer != Buffer::UB) unsupported("a result in GM, after an asynchronous Iterate into a workspace");
        return state->take_into_ub(waits, dst, fetch_in_workspace());
    }
    if (!waits && state->is_fetched) iterate(false, false, nullptr);
    if (state->sum.empty()) stop("illegal-operand", {"cube.no-result"});
    const Block block = state->sum.block();
    if (dst.buffer != Buffer::UB) {
        const Destination tile = state->packed(dst, block.rows, block.columns, atomic);
        state->request(waits, [&] { state->write(sequential ? tile : state->whole_matrix(dst, atomic), !sequential); });
        return give_way();
    }
    Destination tile = state->packed(dst, block.rows, block.columns);
    tile.view = state->result_room(state->elements_in(tile, block.columns));
    state->request(true, [&] { state->write(tile, false); });
    state->take_into_ub(waits, dst, tile.view);
    give_way();
}

void MatmulObject::fetch(bool waits, const View& global, const View& local, uint8_t atomic, bool sequential) {
    fetch(waits, global, atomic, sequential);
    fetch(true, local, 0, sequential);
}

void MatmulObject::iterate_all(bool waits, const View& dst, uint8_t atomic, bool sequential, bool will_be_awaited,
                               bool fake) {
    if (state->is_idle()) return;
    state->send_operands();
    const bool heeds_sequence = state->sends_messages() || state->config.intraBlockPartSum;
    if (sequential && !heeds_sequence && (state->m > state->tiling.baseM || state->n > state->tiling.baseN)) {
        report_warning("illegal-operand", {"cube.ignores-sequence"});
    }
    sequential &= heeds_sequence;
    bool skipped = fake && (state->kind.a.shared || state->kind.b.shared || state->config.intraBlockPartSum);
    state->restart();
    const std::vector products{state->product()};
    // Where both operands are shared, the two vector cores ask for the same product.
    skipped |= state->kind.a.shared && state->kind.b.shared && state->sub_block != 0 && dst.buffer != Buffer::UB;
    Destination matrix = state->whole_matrix(dst, atomic);
    if (dst.buffer == Buffer::UB) {
        matrix = state->packed(dst, state->m, state->n);
        matrix.view = state->result_room(state->elements_in(matrix, state->n));
    }
    state->request(waits || dst.buffer == Buffer::UB, [&] {
        if (!skipped) state->compute_all(products, matrix, sequential, false);
    });
    if (!waits && (will_be_awaited || skipped)) state->announced.push_back(state->outstanding.value_or(-1));
    if (dst.buffer == Buffer::UB) state->take_into_ub(waits, dst, matrix.view);
    give_way();
}

}  // namespace npuviz
