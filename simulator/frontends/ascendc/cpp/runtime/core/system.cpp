// A core's identity and modes, and the scalar unit's helpers.
#include "npuviz/system.h"

#include <cmath>
#include <map>

#include "cores.h"
#include "npuviz/scalars.h"

namespace npuviz {

uint64_t tiling_key;
uint8_t *system_workspace, *operator_workspace;

namespace {

struct Modes : CoreState {
    isa::Atomic atomic = isa::Atomic::NONE;
    DType atomic_dtype = DType::float32;
    std::map<std::string, std::pair<Place*, Message>> left_on;  // by the message's id

    void finish() override {
        for (const auto& [id, mode] : left_on) report_at(*mode.first, "state-left-on", "warning", mode.second);
    }
};

}  // namespace

int64_t sub_block_index() { return core().sub_block; }
int64_t task_ratio() { return core().is_cube ? 1 : launch.vector_cores; }
int64_t steps_on_core() { return core().steps; }

uint8_t* workspace_pointer() {
    if (!system_workspace) {
        system_workspace = reinterpret_cast<uint8_t*>(
            address_of(global_scratch("system workspace", AscendC::RESERVED_WORKSPACE, DType::uint8)));
    }
    return system_workspace;
}

uint8_t* user_workspace(uint8_t* workspace) {
    return (operator_workspace ? operator_workspace : workspace) + AscendC::RESERVED_WORKSPACE;
}

void expect_reset(const Message& message, bool on) {
    if (on) per_core<Modes>().left_on.insert_or_assign(message.id, std::pair(here().place, message));
    else per_core<Modes>().left_on.erase(message.id);
}

void set_atomic(int mode, DType dtype) {
    Modes& modes = per_core<Modes>();
    modes.atomic_dtype = dtype;
    if (mode < 0) return;
    modes.atomic = isa::Atomic(mode);
    expect_reset({"runtime.atomic-left-on"}, mode);
}

isa::Atomic atomic_mode() { return per_core<Modes>().atomic; }
DType atomic_dtype() { return per_core<Modes>().atomic_dtype; }

void flush_cache(const View& line, bool entire) {
    op::FlushCache flush;
    flush.entire = entire;
    if (line.buffer == Buffer::GM && line.tensor >= 0) flush.line = line;
    if (entire || flush.line.tensor >= 0) emit(flush);
}

double round_to_whole(double value, AscendC::RoundMode mode) {
    switch (mode) {
        case AscendC::RoundMode::CAST_FLOOR: return std::floor(value);
        case AscendC::RoundMode::CAST_CEIL: return std::ceil(value);
        case AscendC::RoundMode::CAST_ROUND: return std::round(value);
        case AscendC::RoundMode::CAST_TRUNC: return std::trunc(value);
        default: return std::nearbyint(value);
    }
}

half round_to_half(float value, AscendC::RoundMode mode) {
    half rounded = value;
    if (mode == AscendC::RoundMode::CAST_ODD && std::isfinite(value) && float(rounded) != value) {
        rounded.bits = (rounded.bits - (std::fabs(float(rounded)) > std::fabs(value))) | 1;
    }
    return rounded;
}

}  // namespace npuviz
