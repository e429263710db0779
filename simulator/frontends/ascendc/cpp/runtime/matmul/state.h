// What a Matmul object remembers between calls.
#pragma once

#include <deque>

#include "core/cores.h"
#include "product.h"

namespace npuviz {

// Where a matrix of results goes.
struct Destination {
    View view;
    int64_t rows, pitch;  // of the whole matrix; an NZ one has only rows
    uint8_t atomic = 0;
};

// A result that waits in global memory for a vector core to take it.
struct Parked {
    View view;  // its count is the result's
    Ticket ticket;
};

struct MatmulState {
    explicit MatmulState(const MatmulKind& kind) : kind(kind), config(kind.constants.cfg) {}

    bool is_idle() const { return !is_cube_core() && !is_served; }  // as on the chip, its calls then do nothing
    bool sends_messages() const { return is_served && !is_cube_core() && !config.enableMixDualMaster; }
    Product product() const;
    void tell_shapes(const Product& product) const;  // to the views
    void restart();
    std::optional<Block> next_block();

    // Results
    Destination whole_matrix(const View& view, uint8_t atomic) const;
    Destination packed(const View& view, int64_t rows, int64_t columns, uint8_t atomic = 0) const;
    int64_t elements_in(const Destination& matrix, int64_t columns) const;
    void write(const Destination& matrix, bool at_its_place);
    void compute_all(const std::vector<Product>& products, const Destination& matrix, bool sequential, bool keeps_sum);

    // Between a vector core and its cube core
    void send_operands();
    void send_setting();
    void request(bool waits, const std::function<void()>& work);
    void settle();
    View in_global_memory(const View& view, View& room, const char* name);
    View result_room(int64_t count, bool in_workspace = false);
    void take_into_ub(bool waits, const View& dst, const View& src);

    const MatmulKind& kind;
    const MatmulConfig& config;
    TCubeTiling tiling;
    int64_t m = 0, n = 0, k = 0, n_of_c = 0;  // this core's share, and C's pitch where it is not N
    Product given;                            // as the setters left it
    bool transposes_a = false, transposes_b = false, is_served = false;
    int32_t count_a = 1, count_b = 1;
    uint8_t sub_block = 0;
    std::optional<View> workspace;

    int64_t blocks_done = 0;
    Accumulator sum;
    bool is_fetched = true;
    std::deque<Parked> parked;
    std::optional<Ticket> outstanding;
    std::deque<Ticket> announced;  // the requests whose end the cube core signals, for WaitIterateAll
    enum Input { A, B, BIAS, INPUT_COUNT };
    enum Delivery { SENT, WAITING, LOST } inputs[INPUT_COUNT] = {};
    View a_room, b_room, bias_room, words_room, c_room;  // in GM, for what passes between UB and the cube
};

}  // namespace npuviz
