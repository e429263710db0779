// Addresses in a core's buffers, the tensors declared there, and which of them are live.
#include <sys/mman.h>

#include <map>

#include "cores.h"
#include "memory.h"
#include "npuviz/intrinsics/operands.h"

namespace npuviz {

uintptr_t ub_window;

namespace {

constexpr int BUFFER_COUNT = 9;
constexpr size_t MAX_LISTED = 12;

struct Taken {
    int32_t label;
    int copies;
    int64_t bytes;
};

struct Layout : CoreState {
    int64_t ends[BUFFER_COUNT] = {};
    std::vector<Taken> taken[BUFFER_COUNT];
};

struct OtherPipes : CoreState {
    int32_t current = 0;
    std::map<int32_t, Layout> layouts;  // of the other TPipes that hold buffers
};

struct Liveness : CoreState {
    enum State : uint8_t { IDLE, LIVE, FREED, RETAKEN };  // the last: freed, and its bytes are another's since
    std::vector<State> states;                            // by tensor
    std::vector<int32_t> live, freed;
    int64_t scope = -1;
    bool has_changed = false;

    State& state(int32_t tensor) {
        if (states.size() <= size_t(tensor)) states.resize(tensors.size(), IDLE);
        return states[tensor];
    }
};

bool overlap(const TensorInfo& one, const TensorInfo& other) {
    return one.buffer == other.buffer && one.address < other.address + other.bytes &&
           other.address < one.address + one.bytes;
}

void bring_to_life(Liveness& liveness, int32_t tensor) {
    if (liveness.state(tensor) == Liveness::LIVE) return;
    const auto is_displaced = [&](int32_t other) {
        if (!overlap(tensors[tensor], tensors[other])) return false;
        liveness.state(other) = Liveness::IDLE;
        return true;
    };
    const auto is_retaken = [&](int32_t other) {
        if (!overlap(tensors[tensor], tensors[other])) return false;
        if (liveness.state(other) == Liveness::FREED) liveness.state(other) = Liveness::RETAKEN;
        return true;
    };
    auto &live = liveness.live, &freed = liveness.freed;
    freed.erase(std::remove_if(freed.begin(), freed.end(), is_retaken), freed.end());
    live.erase(std::remove_if(live.begin(), live.end(), is_displaced), live.end());
    live.insert(std::lower_bound(live.begin(), live.end(), tensor), tensor);
    liveness.state(tensor) = Liveness::LIVE, liveness.has_changed = true;
}

void report_overflow(Buffer buffer, const Layout& layout) {
    std::vector<Taken> taken = layout.taken[int(buffer)];
    const auto rank = [](const Taken& one) { return std::pair(-int64_t(one.copies * one.bytes), one.label); };
    std::sort(taken.begin(), taken.end(), [&](auto& one, auto& other) { return rank(one) < rank(other); });
    std::vector<Value> listing;
    for (size_t at = 0; at < std::min(taken.size(), MAX_LISTED); ++at) {
        listing.push_back(Message{taken[at].copies > 1 ? "capacity.copies" : "capacity.one-copy",
                                  {{"name", label_name(taken[at].label)},
                                   {"count", taken[at].copies},
                                   {"size", byte_size(taken[at].bytes)}}});
    }
    const long needed = layout.ends[int(buffer)], capacity = capacity_of(buffer);
    report_error("buffer-overflow", {"capacity.buffers",
                                     {{"name", label_name(layout.taken[int(buffer)].back().label)},
                                      {"buffer", name_of(buffer)},
                                      {"needed", byte_size(needed)},
                                      {"excess", byte_size(needed - capacity)},
                                      {"chip", setup.chip_name},
                                      {"capacity", byte_size(capacity)},
                                      {"live", in_series(listing)}}});
}

}  // namespace

void open_ub_window() {
    for (uintptr_t wanted = 1ull << 40; !ub_window; wanted += 1ull << 32) {
        void* got = mmap(reinterpret_cast<void*>(wanted), WINDOW_BYTES, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (got == MAP_FAILED) stop("limit", {"runtime.no-memory"});
        if (uintptr_t(got) == wanted || wanted >> 41) ub_window = uintptr_t(got);
        else munmap(got, WINDOW_BYTES);
    }
}

Buffer buffer_at(TPosition position) {
    switch (position) {
        case TPosition::A1:
        case TPosition::B1:
        case TPosition::C1:
        case TPosition::SPM:
        case TPosition::TSCM: return Buffer::L1;
        case TPosition::A2: return Buffer::L0A;
        case TPosition::B2: return Buffer::L0B;
        case TPosition::C2: return Buffer::BT;
        case TPosition::CO1: return Buffer::L0C;
        case TPosition::C2PIPE2GM: return Buffer::FB;
        case TPosition::GM:
        case TPosition::CO2: return Buffer::GM;
        default: return Buffer::UB;
    }
}

bool is_foreign(Buffer buffer) { return buffer != Buffer::REG && core().is_cube == (buffer == Buffer::UB); }

int32_t new_label(const char* name) {
    static std::map<std::pair<int64_t, std::string>, int32_t> labels;
    const int64_t place = here().place->id;
    auto [label, is_new] = labels.try_emplace({place, name});
    if (is_new) label->second = ask::label(place, name);
    return label->second;
}

int64_t allocate_labelled(Buffer buffer, int64_t bytes, int copies, int32_t label) {
    Layout& layout = per_core<Layout>();
    int64_t& end = layout.ends[int(buffer)];
    const int64_t start = end;
    end += bytes * copies;
    layout.taken[int(buffer)].push_back({label, copies, bytes});
    const bool is_on_chip = buffer != Buffer::GM && !is_foreign(buffer);  // CO2 is GM here, and its queues go unused
    if (is_on_chip && start <= capacity_of(buffer) && end > capacity_of(buffer)) report_overflow(buffer, layout);
    return start;
}

int64_t allocate(Buffer buffer, int64_t bytes) {
    return allocate_labelled(buffer, round_up(bytes, BLOCK_BYTES), 1, new_label("{call}"));
}

int64_t allocated_bytes(Buffer buffer) { return per_core<Layout>().ends[int(buffer)]; }

void allocate_from_pipe(int32_t pipe_id) {
    OtherPipes& pipes = per_core<OtherPipes>();
    if (pipes.current == pipe_id) return;
    Layout& layout = per_core<Layout>();
    if (std::any_of(std::begin(layout.taken), std::end(layout.taken), [](auto& taken) { return !taken.empty(); })) {
        pipes.layouts[pipes.current] = std::exchange(layout, {});
    }
    if (const auto own = pipes.layouts.extract(pipe_id)) layout = own.mapped();
    if (!pipes.layouts.empty()) report_warning("queue-misuse", {"queues.two-pipes"});
    pipes.current = pipe_id;
}

void free_pipes_memory(int32_t pipe_id) {
    OtherPipes& pipes = per_core<OtherPipes>();
    pipes.layouts.erase(pipe_id);
    if (pipes.current == pipe_id || !pipes.current) per_core<Layout>() = {}, pipes.current = 0;
}

View declared_tensor(const char* name, int32_t label, Buffer buffer, int64_t address, int64_t bytes, DType dtype,
                     int copy) {
    static std::map<std::tuple<int64_t, int64_t, int64_t, Buffer, DType, int32_t, std::string>, int32_t> declared;
    View view;
    view.buffer = buffer, view.dtype = dtype, view.count = bytes * 8 / width_of(dtype), view.tensor = FOREIGN_TENSOR;
    if (buffer == Buffer::GM) unsupported("a local tensor at the position GM or CO2");
    if (is_foreign(buffer)) return view;
    finish_raw_store();
    const int64_t place = here().place->id;
    auto [tensor, is_new] = declared.try_emplace({place, address, bytes, buffer, dtype, label, name});
    if (is_new) {
        const int64_t stored = int64_t(dtype == DType::int4 ? DType::int8 : dtype);
        const Reply reply = ask::local_tensor(place, label, int64_t(buffer), address, bytes, stored, copy, name);
        remember_tensor(tensor->second = reply[0], {buffer, DType(stored), address, bytes, reply[1], 0});
    }
    bring_to_life(per_core<Liveness>(), view.tensor = tensor->second);
    return view;
}

View local_tensor(const char* name, Buffer buffer, int64_t address, int64_t bytes, DType dtype, int copy) {
    View view = declared_tensor(name, -1, buffer, address, bytes, dtype, copy);
    view.position = uint8_t(buffer == Buffer::UB ? TPosition::VECCALC : TPosition::A1);
    return view;
}

View static_tensor(TPosition position, uint32_t address, uint32_t count, DType dtype) {
    const Buffer buffer = buffer_at(position);
    View view = declared_tensor("", -1, buffer, address, bytes_of(dtype, count), dtype, 0);
    int64_t& end = per_core<Layout>().ends[int(buffer)];
    end = std::max(end, round_up(address + bytes_of(dtype, count), BLOCK_BYTES));
    view.position = uint8_t(position);
    return view;
}

View scratch_tensor(const char* name, int64_t bytes, DType dtype, int64_t skipped_bytes) {
    return local_tensor(name, Buffer::UB, allocated_bytes(Buffer::UB) + skipped_bytes, round_up(bytes, BLOCK_BYTES),
                        dtype);
}

View stack_tensor(DType dtype) {
    const int64_t start = allocated_bytes(Buffer::UB);
    const int64_t end = capacity_of(Buffer::UB) - 128;  // the last 128 B are for a message to the cube core
    return local_tensor("", Buffer::UB, start, std::max<int64_t>(end - start, 0), dtype);
}

View tensor_at_address(const AscendC::TBuffAddr& address, DType dtype) {
    View view = address.origin.as(dtype);
    const bool has_position = TPosition(address.logicPos) != TPosition::GM;
    const Buffer buffer = has_position ? buffer_at(TPosition(address.logicPos)) : Buffer::UB;
    const int64_t room = capacity_of(buffer) - address.bufferAddr;
    if (view.tensor == UNSET_TENSOR || view.buffer != buffer || local_address(view) != address.bufferAddr) {
        // Until a position is assigned, the address may be meant for a larger buffer than UB.
        if (room > 0) view = declared_tensor("", -1, buffer, address.bufferAddr, room, dtype, 0);
        else if (has_position) view = declared_tensor("", -1, buffer, address.bufferAddr, address.dataLen, dtype, 0);
        else view.tensor = UNSET_TENSOR;
        if (view.tensor < 0) view.offset = address.bufferAddr;
    }
    view.position = address.logicPos, view.count = int64_t{address.dataLen} * 8 / width_of(dtype);
    return view;
}

AscendC::TBuffAddr buffer_address(const View& view) {
    const auto handle = reinterpret_cast<AscendC::TBufHandle>(intptr_t{view.slot} + 1);
    return {uint32_t(bytes_of(view.dtype, view.count)), uint32_t(local_address(view)), handle, view.position, view};
}

View array_in(Buffer buffer, const char* name, int64_t bytes, DType dtype) {
    struct Arrays : CoreState {
        std::map<std::pair<int64_t, std::string>, int64_t> addresses;
    };
    auto [array, is_new] = per_core<Arrays>().addresses.try_emplace({here().place->id, name});
    constexpr int64_t ALIGNMENTS[BUFFER_COUNT] = {1, 32, 512, 512, 1024, 32, 64, 128, 1};  // by Buffer
    const int64_t size = round_up(bytes, ALIGNMENTS[int(buffer)]);
    if (is_new) array->second = allocate_labelled(buffer, size, 1, new_label(name));
    return local_tensor(name, buffer, array->second, size, dtype);
}

int32_t tensor_at(Buffer buffer, int64_t address) {
    if (is_foreign(buffer)) return FOREIGN_TENSOR;
    size_tiles();
    Liveness& liveness = per_core<Liveness>();
    const TensorInfo byte{buffer, DType::uint8, address, 1, -1, 0};
    for (const int32_t tensor : liveness.live) {
        if (overlap(tensors[tensor], byte)) return tensor;
    }
    for (size_t tensor = liveness.states.size(); tensor--;) {
        if (overlap(tensors[tensor], byte) && liveness.states[tensor] >= Liveness::FREED) return tensor;
    }
    return declared_tensor(name_of(buffer), -1, buffer, 0, capacity_of(buffer), DType::uint8, 0).tensor;
}

void note_use(int32_t tensor, bool is_write) {
    if (tensors[tensor].buffer == Buffer::GM) return is_write ? void() : note_global_read(tensor);
    size_tiles();
    Liveness& liveness = per_core<Liveness>();
    if (liveness.state(tensor) < Liveness::FREED) return bring_to_life(liveness, tensor);
    if (liveness.state(tensor) == Liveness::FREED && !is_write)
        return report_warning("queue-misuse", {"queues.read-after-free", {{"tensor", tensor_name(tensor)}}});
    report_error("queue-misuse", {"queues.used-after-free", {{"tensor", tensor_name(tensor)}}});
}

void note_free(int32_t tensor) {
    Liveness& liveness = per_core<Liveness>();
    liveness.live.erase(std::remove(liveness.live.begin(), liveness.live.end(), tensor), liveness.live.end());
    liveness.freed.push_back(tensor);
    liveness.state(tensor) = Liveness::FREED, liveness.has_changed = true;
}

int64_t current_scope() {
    static std::unordered_map<uint64_t, int64_t> scopes;
    Liveness& liveness = per_core<Liveness>();
    if (!std::exchange(liveness.has_changed, false)) return liveness.scope;
    uint64_t key = 0;
    for (const int32_t tensor : liveness.live)
        key = ((key << 23 | key >> 41) ^ (tensors[tensor].declaration + 1)) * 0x9e3779b97f4a7c15;
    auto [scope, is_new] = scopes.try_emplace(key);
    if (is_new) {
        std::vector<int64_t> declarations;
        for (const int32_t tensor : liveness.live) declarations.push_back(tensors[tensor].declaration);
        scope->second = ask::scope(declarations);
    }
    return liveness.scope = scope->second;
}

}  // namespace npuviz
