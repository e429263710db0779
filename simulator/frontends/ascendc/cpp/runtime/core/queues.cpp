// Queues and the flags that they imply; TPipe, TBuf and pools.
#include <deque>
#include <map>

#include "cores.h"
#include "memory.h"
#include "npuviz/cube/windows.h"
#include "npuviz/system.h"

namespace npuviz {

namespace {

struct Event {
    pipe_t source, target;
    int id = -1;
    int own_id = -1;  // a buffer of a queue of depth 0 keeps its ids for good
};

// One buffer of a queue.
struct Slot {
    enum State { FREE, HELD, QUEUED } state = FREE;
    const Range* pool;
    int64_t address = 0, bytes = 0;
    View view{};
    View given{};  // what the program gets: `view`, or for TSCM a tensor of the cube core
    Event filled{}, freed{};
    AscendC::TTagType tag = 0;
    Place* taken_at = nullptr;
    bool is_borrowed = false;  // it stands for a tensor from no queue, which was given to EnQue
};

struct QueueState {
    int32_t label;
    TPosition position;
    int first_slot, next = 0;
    std::deque<int> waiting{};
    int last_out = -1;
};

struct Queues : CoreState {
    AscendC::TPipe* pipe = nullptr;  // the latest to be opened
    std::vector<AscendC::TPipe*> open_pipes;
    int32_t pipes_opened = 0;
    std::map<int32_t, int> buffers_by_pipe;
    std::deque<Slot> slots;
    std::deque<QueueState> queues;
    AscendC::TTagType loose_tag = 0;

    void finish() override {
        for (const Slot& slot : slots) {
            if (slot.state == Slot::FREE || slot.view.tensor < 0 || slot.is_borrowed) continue;
            report_at(*slot.taken_at, "queue-misuse", "warning",
                      {slot.state == Slot::QUEUED ? "queues.left-queued" : "queues.never-freed",
                       {{"tensor", name_of(slot.view)}}});
        }
    }
};

// The pipe that fills a buffer on its way from `source` to `target`, and the one that empties it.
std::pair<pipe_t, pipe_t> pipes_between(TPosition source, TPosition target) {
    const Buffer from = buffer_at(source), to = buffer_at(target);
    if (from == Buffer::L0C) return {PIPE_M, PIPE_FIX};
    if (to == Buffer::FB) return {PIPE_FIX, PIPE_FIX};
    if (to == Buffer::L0A || to == Buffer::L0B || to == Buffer::BT)
        return {from == Buffer::GM ? PIPE_MTE2 : PIPE_MTE1, PIPE_M};
    if (to == Buffer::L1) return {from == Buffer::UB ? PIPE_MTE3 : PIPE_MTE2, PIPE_MTE1};
    if (from == Buffer::L1) return {PIPE_MTE2, PIPE_MTE3};
    if (to == Buffer::GM) return {PIPE_V, PIPE_MTE3};
    if (target == TPosition::VECIN && from == Buffer::GM) return {PIPE_MTE2, PIPE_V};
    return {PIPE_MTE2, PIPE_MTE3};  // from UB to UB, whichever way
}

TPosition home_of(const Queue& queue) {
    const bool stays = buffer_at(queue.target) == Buffer::GM || buffer_at(queue.source) == Buffer::L0C;
    return stays ? queue.source : queue.target;
}

void raise(Event& event, const Slot& slot, pipe_t source, pipe_t target) {
    if (slot.view.tensor < 0) return;
    event = {source, target, event.own_id < 0 ? take_event(source, target) : event.own_id, event.own_id};
    set_flag(source, target, event.id);
}

void lower(Event& event) {
    if (event.id < 0) return;
    wait_flag(event.source, event.target, event.id);
    if (event.own_id < 0) release_event(event.source, event.target, event.id);
    event.id = -1;
}

QueueState& state_of(const Queue& queue) {
    auto& queues = per_core<Queues>().queues;
    if (size_t(queue.id) >= queues.size()) stop("queue-misuse", {"queues.no-buffers"});
    return queues[queue.id];
}

bool is_borrowed(const View& view) {
    const auto& slots = per_core<Queues>().slots;
    return size_t(view.slot) < slots.size() && slots[view.slot].is_borrowed;
}

// Null, with a finding, unless the program holds the tensor.
Slot* held_slot(const View& view) {
    auto& slots = per_core<Queues>().slots;
    if (size_t(view.slot) >= slots.size()) {
        if (view.tensor != FOREIGN_TENSOR) {
            report_error("queue-misuse", {"queues.from-no-queue", {{"tensor", name_of(view)}}});
        }
        return nullptr;
    }
    Slot& slot = slots[view.slot];
    if (slot.state == Slot::HELD) return &slot;
    if (slot.state == Slot::FREE) report_error("queue-misuse", {"queues.freed-already", {{"tensor", name_of(view)}}});
    else report_error("queue-misuse", {"queues.still-queued", {{"tensor", name_of(view)}}});
    return nullptr;
}

// The chip's queue holds any buffer's handle, and hands it back after the usual flag.
Slot& borrowed_slot(const View& view, const QueueState& state) {
    auto& slots = per_core<Queues>().slots;
    report_warning("queue-misuse",
                   {"queues.not-its-own", {{"tensor", name_of(view)}, {"queue", label_name(state.label)}}});
    auto idle = std::find_if(slots.begin(), slots.end(),
                             [](Slot& slot) { return slot.is_borrowed && slot.state != Slot::QUEUED; });
    if (idle == slots.end()) idle = slots.insert(idle, Slot{});
    idle->is_borrowed = true, idle->view = view, idle->view.slot = idle - slots.begin(), idle->given = idle->view;
    return *idle;
}

// The vendor keeps a record of each buffer in an array of fixed size, and a release build does not check it.
void count_buffers(const Allocator& from, int added, int32_t label) {
    constexpr int MOST_IN_PIPE = 64;
    int& count = from.pool ? from.pool->buffers : per_core<Queues>().buffers_by_pipe[from.pipe_id];
    const int most = from.pool ? from.pool->most_buffers : MOST_IN_PIPE;
    if (count <= most && count + added > most) {
        report_error("queue-misuse", {from.pool ? "queues.pool-has-too-many" : "queues.pipe-has-too-many",
                                      {{"name", label_name(label)}, {"count", count + added}, {"most", most}}});
    }
    count += added;
}

int64_t take_bytes(const Allocator& from, Buffer buffer, int64_t bytes, int copies, int32_t label) {
    Range* const pool = from.pool;
    if (!pool) return allocate_from_pipe(from.pipe_id), allocate_labelled(buffer, bytes, copies, label);
    if (pool->was_moved) report_warning("queue-misuse", {"queues.pool-was-reset", {{"name", label_name(pool->label)}}});
    const int64_t start = std::exchange(pool->used, pool->used + bytes * copies);
    if (pool->used > pool->bytes) {
        report_error(
            "buffer-overflow",
            {"capacity.pool",
             {{"name", label_name(label)}, {"size", byte_size(pool->bytes)}, {"needed", byte_size(pool->used)}}});
    }
    return pool->address + start;
}

View leave_queue(Queue& queue, QueueState& state, std::deque<int>::iterator waiting) {
    Slot& slot = per_core<Queues>().slots[state.last_out = *waiting];
    state.waiting.erase(waiting), --queue.queued;
    slot.state = Slot::HELD;
    lower(slot.filled);
    return slot.given;
}

void lower_free_events(const Range* pool) {
    for (Slot& slot : per_core<Queues>().slots) {
        if (!pool || slot.pool == pool) lower(slot.freed);
    }
}

void empty_pipe(const Allocator& pipe) {
    per_core<Queues>().buffers_by_pipe.erase(pipe.pipe_id);
    free_pipes_memory(pipe.pipe_id);
}

}  // namespace

void init_queue(Queue& queue, const Allocator& from, uint32_t buffers, uint32_t bytes) {
    Queues& all = per_core<Queues>();
    const QueueState& state = all.queues.emplace_back(QueueState{new_label(), home_of(queue), int(all.slots.size())});
    const int64_t rounded = round_up(bytes, BLOCK_BYTES);
    count_buffers(from, buffers, state.label);
    const int64_t address = take_bytes(from, buffer_at(state.position), rounded, buffers, state.label);
    queue.id = all.queues.size() - 1, queue.buffers = buffers, queue.taken = queue.queued = 0;
    const auto [filler, emptier] = pipes_between(queue.source, queue.target);
    const bool keeps_ids = !queue.depth && !from.pool && filler != emptier && !is_foreign(buffer_at(state.position));
    for (uint32_t at = 0; at < buffers; ++at) {
        Slot& slot = all.slots.emplace_back(Slot{Slot::FREE, from.pool, address + at * rounded, rounded});
        if (keeps_ids)
            slot.filled.own_id = take_event(filler, emptier), slot.freed.own_id = take_event(emptier, filler);
    }
}

void place_buffer(Queue& queue, const Range& pool, uint32_t index, uint32_t address, uint32_t bytes) {
    Queues& all = per_core<Queues>();
    if (index == 0) {
        all.queues.push_back({new_label(), home_of(queue), int(all.slots.size())});
        queue.id = all.queues.size() - 1, queue.taken = queue.queued = 0;
        all.slots.resize(all.slots.size() + queue.buffers, {Slot::FREE, &pool});
    }
    if (index >= queue.buffers) stop("queue-misuse", {"queues.no-buffers"});
    Slot& slot = all.slots[state_of(queue).first_slot + index];
    slot.address = address, slot.bytes = round_up(bytes, BLOCK_BYTES);
}

void place_range(Range& range, uint32_t address, uint32_t bytes) {
    range.label = new_label(), range.address = address, range.bytes = round_up(bytes, BLOCK_BYTES);
}

View buffer_of_handle(AscendC::TBufHandle handle) {
    const auto& slots = per_core<Queues>().slots;
    const size_t slot = reinterpret_cast<uintptr_t>(handle) - 1;
    return slot < slots.size() ? slots[slot].given : View();
}

View alloc_tensor(Queue& queue, DType dtype) {
    QueueState& state = state_of(queue);
    auto& slots = per_core<Queues>().slots;
    for (int tried = 0; tried < queue.buffers; ++tried) {
        const int copy = std::exchange(state.next, (state.next + 1) % queue.buffers);
        Slot& slot = slots[state.first_slot + copy];
        if (slot.state != Slot::FREE) continue;
        slot.view = declared_tensor("", state.label, buffer_at(state.position), slot.address, slot.bytes, dtype, copy);
        slot.view.slot = state.first_slot + copy, slot.view.position = uint8_t(state.position);
        slot.state = Slot::HELD, slot.taken_at = here().place, ++queue.taken;
        lower(slot.freed);
        return slot.given = served_tensor(slot.view, state.label, slot.address, slot.bytes, copy, queue.is_shared);
    }
    report_error("queue-misuse",
                 {"queues.no-free-buffer", {{"queue", label_name(state.label)}, {"count", queue.buffers}}});
    stop("deadlock", {"queues.waits-for-buffer", {{"core", core().name()}, {"queue", label_name(state.label)}}});
}

void enqueue(Queue& queue, const View& view, TPosition source, TPosition target) {
    QueueState& state = state_of(queue);
    Slot* slot =
        view.tensor >= 0 && (view.slot < 0 || is_borrowed(view)) ? &borrowed_slot(view, state) : held_slot(view);
    if (!slot) return;
    if (queue.depth && queue.queued >= queue.depth) {
        report_error(
            "queue-misuse",
            {"queues.full", {{"queue", label_name(state.label)}, {"depth", queue.depth}, {"tensor", name_of(view)}}});
    }
    const auto [filler, emptier] = pipes_between(source, target);
    slot->state = Slot::QUEUED, slot->given.shape = view.shape;
    state.waiting.push_back(slot->view.slot), ++queue.queued;
    raise(slot->filled, *slot, filler, emptier);
}

View dequeue(Queue& queue, DType dtype) {
    QueueState& state = state_of(queue);
    if (state.waiting.empty() && queue.depth == 1 && state.last_out >= 0) {  // such a queue keeps its one handle
        const Slot& slot = per_core<Queues>().slots[state.last_out];
        if (slot.view.tensor >= 0)
            report_warning("queue-misuse", {"queues.taken-twice",
                                            {{"tensor", name_of(slot.view)}, {"queue", label_name(state.label)}}});
        return slot.given.as(dtype);
    }
    if (state.waiting.empty()) stop("queue-misuse", {"queues.empty", {{"queue", label_name(state.label)}}});
    return leave_queue(queue, state, state.waiting.begin()).as(dtype);
}

void dequeue_in_place(Queue& queue, const View& view) {
    QueueState& state = state_of(queue);
    const auto waiting = std::find(state.waiting.begin(), state.waiting.end(), view.slot);
    if (waiting == state.waiting.end()) {
        stop("queue-misuse", {"queues.not-queued", {{"tensor", name_of(view)}, {"queue", label_name(state.label)}}});
    }
    leave_queue(queue, state, waiting);
}

void free_tensor(Queue& queue, const View& view) {
    if (is_borrowed(view)) return;
    Slot* slot = held_slot(view);
    if (!slot) return;
    const auto [filler, emptier] = pipes_between(queue.source, queue.target);
    raise(slot->freed, *slot, emptier, filler);
    slot->state = Slot::FREE, queue.taken -= queue.taken > 0;
    // FIX both fills and reads the fixpipe buffer, so what is in it outlasts the free.
    if (slot->view.tensor >= 0 && slot->view.buffer != Buffer::FB) note_free(slot->view.tensor);
}

void free_events(Queue& queue) {
    const int first = state_of(queue).first_slot;
    for (int at = 0; at < queue.buffers; ++at) lower(per_core<Queues>().slots[first + at].freed);
}

AscendC::TTagType& user_tag(const View& view) {
    Queues& all = per_core<Queues>();
    return size_t(view.slot) < all.slots.size() ? all.slots[view.slot].tag : all.loose_tag;
}

void init_range(Range& range, const Allocator& from, uint32_t bytes, const Range* shared) {
    range.label = new_label(), range.bytes = round_up(bytes, BLOCK_BYTES), range.used = 0, range.was_moved = false;
    range.address = shared ? shared->address : take_bytes(from, buffer_at(range.position), range.bytes, 1, range.label);
    if (shared && range.bytes > shared->bytes) {
        report_error("buffer-overflow", {"capacity.shared",
                                         {{"name", label_name(range.label)},
                                          {"size", byte_size(range.bytes)},
                                          {"shared", byte_size(shared->bytes)}}});
    }
    if (shared) range.bytes = std::max(range.bytes, shared->bytes);
}

void init_buffer(Range& buffer, const Allocator& from, uint32_t bytes) {
    init_range(buffer, from, bytes, nullptr);
    count_buffers(from, 1, buffer.label);
}

View range_tensor(const Range& range, DType dtype, int64_t count, uint32_t offset, bool exact) {
    View view;
    view.dtype = dtype;
    if (range.label < 0) return view;  // harmless until it is used
    if (count >= 0 && offset + bytes_of(dtype, count) > range.bytes) {
        report_warning("out-of-bounds", {"capacity.past-buffer",
                                         {{"low", offset},
                                          {"high", offset + bytes_of(dtype, count)},
                                          {"name", label_name(range.label)},
                                          {"size", range.bytes}}});
    }
    const int64_t bytes = exact ? bytes_of(dtype, count) : range.bytes;
    view = declared_tensor("", range.label, buffer_at(range.position), range.address + offset, bytes, dtype, 0);
    view.position = uint8_t(range.position), view.count = count < 0 ? view.count : count;
    return served_tensor(view, range.label, range.address + offset, bytes, 0, false);
}

void reset_pool(Range& pool) {
    if (running) lower_free_events(&pool);
    pool.was_moved |= pool.address != 0;
    pool.address = pool.used = pool.buffers = 0;
}

void reset_modes() {
    if (!running) return;
    AscendC::SetAtomicNone();
    AscendC::SetMaskNorm(), AscendC::ResetMask();
    if (is_cube_core()) AscendC::SetLoadDataBoundary(0), set_window_padding(0);
}

void open_pipe(AscendC::TPipe* pipe) {
    if (!running) return;
    Queues& all = per_core<Queues>();
    if (all.open_pipes.empty()) raise_system_flags();
    if (!std::count(all.open_pipes.begin(), all.open_pipes.end(), pipe))
        all.open_pipes.push_back(pipe), pipe->pipe_id = ++all.pipes_opened;
    all.pipe = pipe;
    empty_pipe(*pipe);
}

void reset_pipe(const Allocator& pipe) {
    lower_free_events(nullptr);
    empty_pipe(pipe);
    reset_modes();
    release_all_events();
}

void close_pipe(AscendC::TPipe* pipe, bool drains) {
    if (!running) return;
    Queues& all = per_core<Queues>();
    const auto open = std::find(all.open_pipes.begin(), all.open_pipes.end(), pipe);
    if (open == all.open_pipes.end()) return;
    all.open_pipes.erase(open);
    lower_free_events(nullptr);
    empty_pipe(*pipe);
    if (all.open_pipes.empty()) lower_system_flags(), release_all_events();
    if (drains) barrier(PIPE_ALL);
    if (all.pipe == pipe) all.pipe = all.open_pipes.empty() ? nullptr : all.open_pipes.back();
}

}  // namespace npuviz

AscendC::TPipe* GetTPipePtr() { return npuviz::per_core<npuviz::Queues>().pipe; }
