// Flags and barriers between the pipes of one core.
#include "cores.h"

namespace npuviz {

namespace {

constexpr int PIPES = 8, IDS = 8;
constexpr uint8_t CUBE_SYSTEM_IDS = 0b111;  // of M_MTE1, which the vendor's TPipe keeps for itself

struct Flags : CoreState {
    struct Count {
        int32_t sets, waits;
    } counts[PIPES][PIPES][IDS] = {};
    uint8_t reserved[PIPES][PIPES] = {};
    // Those of CUBE_SYSTEM_IDS that a TPipe has raised and nothing has touched, and those that a wait has lowered.
    // A flag that is set before any work orders nothing, so neither the set nor its wait is recorded.
    uint8_t preset = 0, borrowed = 0;

    Flags() { reserved[PIPE_M][PIPE_MTE1] = CUBE_SYSTEM_IDS; }
};

bool core_has(pipe_t pipe) {
    return is_cube_core() ? pipe != PIPE_V : pipe != PIPE_M && pipe != PIPE_MTE1 && pipe != PIPE_FIX;
}

template <class Op>
void emit_flag(pipe_t source, pipe_t target, int id) {
    Op flag;
    flag.source_pipe = source, flag.target_pipe = target, flag.flag = id;
    emit(flag);
}

Flags::Count& count_of(pipe_t source, pipe_t target, int id) {
    return per_core<Flags>().counts[source & 7][target & 7][id & 7];
}

bool take_preset(pipe_t source, pipe_t target, int id) {
    if (source != PIPE_M || target != PIPE_MTE1) return false;
    uint8_t& preset = per_core<Flags>().preset;
    return std::exchange(preset, preset & ~(1 << (id & 7))) >> (id & 7) & 1;
}

}  // namespace

void raise_system_flags() { per_core<Flags>().preset = is_cube_core() ? CUBE_SYSTEM_IDS : 0; }

void lower_system_flags() {
    Flags& flags = per_core<Flags>();
    flags.preset = 0;
    for (uint8_t owed = std::exchange(flags.borrowed, 0); owed; owed &= owed - 1) {
        wait_flag(PIPE_M, PIPE_MTE1, __builtin_ctz(owed));
    }
}

void set_flag(pipe_t source, pipe_t target, int id) {
    if (!core_has(source) || !core_has(target)) return;
    if (take_preset(source, target, id)) report_warning("unpaired-flag", {"cores.system-flag", {{"flag", id}}});
    ++count_of(source, target, id).sets;
    emit_flag<op::SetFlag>(source, target, id);
}

void wait_flag(pipe_t source, pipe_t target, int id) {
    if (!core_has(source) || !core_has(target)) return;
    if (take_preset(source, target, id)) {
        per_core<Flags>().borrowed |= 1 << (id & 7);
        return;
    }
    Flags::Count& count = count_of(source, target, id);
    const bool hangs = ++count.waits > count.sets;
    if (hangs) {
        report_error("deadlock", {"cores.flag-never-set",
                                  {{"core", core().name()},
                                   {"target", name_of(target)},
                                   {"source", name_of(source)},
                                   {"flag", id},
                                   {"waits", count.waits},
                                   {"sets", count.sets}}});
    }
    emit_flag<op::WaitFlag>(source, target, id);
    if (hangs) ask::halt();
}

void barrier(pipe_t pipe) {
    if (!core_has(pipe)) return;
    if (pipe == PIPE_S) {
        report_error("illegal-operand", {"cores.scalar-barrier"});
    }
    op::Barrier row;
    row.pipe = pipe;
    emit(row);
}

int lowest_free_event(pipe_t source, pipe_t target) {
    const int id = __builtin_ctz(~per_core<Flags>().reserved[source][target]);
    if (id < IDS) return id;
    report_error("queue-misuse",
                 {"cores.no-free-flag", {{"source", name_of(source)}, {"target", name_of(target)}, {"count", IDS}}});
    return IDS - 1;
}

int take_event(pipe_t source, pipe_t target) {
    const int id = lowest_free_event(source, target);
    per_core<Flags>().reserved[source][target] |= 1 << id;
    return id;
}

void release_event(pipe_t source, pipe_t target, int id) {
    per_core<Flags>().reserved[source][target] &= ~(1 << (id & 7));
}

void release_all_events() {
    auto& reserved = per_core<Flags>().reserved;
    for (auto& by_target : reserved) std::fill_n(by_target, PIPES, 0);
    reserved[PIPE_M][PIPE_MTE1] = CUBE_SYSTEM_IDS;
}

void hand_over(pipe_t source, pipe_t target) {
    int id = IDS - 1;  // kernels that number their own flags start from 0
    const auto is_busy = [&] {
        return per_core<Flags>().reserved[source][target] >> id & 1 ||
               count_of(source, target, id).sets > count_of(source, target, id).waits;
    };
    while (id > 0 && is_busy()) --id;
    set_flag(source, target, id);
    wait_flag(source, target, id);
}

void hand_over_by_fetched_id(pipe_t source, pipe_t target) {
    const int id = lowest_free_event(source, target);
    set_flag(source, target, id);
    wait_flag(source, target, id);
}

void pass_through_scalar_unit() {
    hand_over_by_fetched_id(PIPE_V, PIPE_S);
    hand_over_by_fetched_id(PIPE_S, PIPE_V);
    hand_over_by_fetched_id(PIPE_S, PIPE_MTE3);
}

}  // namespace npuviz
