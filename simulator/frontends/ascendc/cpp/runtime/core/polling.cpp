// A core that keeps reading global memory may be waiting for another core to change it.
#include "cores.h"
#include "memory.h"

namespace npuviz {

namespace {

constexpr int64_t LOOKS_IN_A_TURN = 256;
constexpr int64_t HOPELESS_LOOKS = 1 << 14;  // in a loop that only a change can end

struct Polling : CoreState {
    int32_t fetched = NO_TENSOR;  // the global tensor that was read since the scalar unit's last load
    int64_t looks = 0, looks_in_vain = 0, writes_seen = 0;
};

int64_t global_writes() { return setup.steps[2]; }  // the engine's third count is of the journal's entries

}  // namespace

void note_global_read(int32_t tensor) {
    per_core<Polling>().fetched = tensor;
    if (std::exchange(tensors[tensor].read_in_launch, launch.number) != launch.number) ask::kernel_reads(tensor);
}

void let_others_write() {
    Polling& polling = per_core<Polling>();
    const int32_t tensor = std::exchange(polling.fetched, NO_TENSOR);
    if (tensor == NO_TENSOR) return;
    if (std::exchange(polling.writes_seen, global_writes()) != global_writes()) polling.looks_in_vain = 0;
    if (++polling.looks_in_vain % HOPELESS_LOOKS == 0 && ask::is_in_wait_loop(here().place->id)) {
        wait_until([seen = global_writes()] { return global_writes() != seen; },
                   [tensor](const Value& who, const Value& line) {
                       return Message{"cores.polls-in-vain",
                                      {{"who", who}, {"line", line}, {"tensor", tensor_name(tensor)}}};
                   });
    } else if (++polling.looks % LOOKS_IN_A_TURN == 0) {
        give_way();
    }
}

}  // namespace npuviz
