// The log of lines, and the findings.
#include "tracer.h"

#include <map>
#include <set>

#include "../core/memory.h"

namespace npuviz::scalar {

Tracer* latest_tracer;
__thread Tracer* host_tracer;

namespace {

constexpr size_t CHUNK_EVENTS = 1 << 15, HOST_CHUNK_EVENTS = 1 << 19, MAX_SNAPSHOT_BYTES = 256 << 10;
constexpr size_t MAX_LOGGED_BYTES = 16 << 10;
constexpr int64_t MAX_IDLE_CHUNKS = 4, MAX_WRONG_TRIPS = 1 << 12;
constexpr int64_t MAX_MAIN_CHUNKS =
    16;  // a `main` that works longer is making data or a reference, and goes on untraced
// Once so many events are kept, only a block's first chunk is, and at twice as many only those with a finding.
constexpr int64_t KEPT_EVENTS = 1 << 23;

int64_t kept_events;
std::map<const Core*, Tracer*> live_tracers;
uintptr_t known_lines[1 << 14];  // by a hash of their addresses
Words new_lines;
std::map<std::pair<int64_t, bool>, int64_t> findings;  // by place, and whether it decides anything
std::map<int64_t, int64_t> repeats;                    // by finding
std::set<uint64_t> excused;
std::vector<std::vector<Event>> spare_logs;

bool is_kept(const Tracer& tracer, bool is_last) {
    if (!tracer.is_logged) return false;
    if (tracer.has_finding) return true;
    if (tracer.idle_chunks > MAX_IDLE_CHUNKS && !is_last) return false;
    return kept_events < (tracer.chunks ? KEPT_EVENTS : 2 * KEPT_EVENTS);
}

void send_chunk(Tracer& tracer, bool is_last) {
    const int64_t count = tracer.next - tracer.events.data();
    tracer.next = tracer.events.data();
    if (tracer.snapshot.empty()) return;
    tracer.idle_chunks = tracer.has_rows ? 0 : tracer.idle_chunks + 1;
    std::vector<uint8_t> snapshot = std::exchange(tracer.snapshot, {});
    if (is_kept(tracer, is_last)) {
        kept_events += count;
        ask::log_scalars(tracer.core ? tracer.core->context : -1, tracer.chunks, tracer.stack.high,
                         int64_t(snapshot.data()), snapshot.size(), int64_t(tracer.events.data()), count,
                         std::exchange(new_lines, {}));
    }
    ++tracer.chunks, tracer.has_rows = tracer.has_finding = false;
}

void note_line(uintptr_t address) {
    static std::set<uintptr_t> noted;
    if (noted.insert(address).second) new_lines.push_back(address);
}

Words words_of(const Fault& fault) {
    const auto* words = reinterpret_cast<const int64_t*>(&fault);
    return Words(words, words + FAULT_WORDS);
}

}  // namespace

Tracer::Tracer() {
    if (core) live_tracers[core] = this;
    // A host's lines are stepped before the cores', so they end with its first launch.
    if (core && host_tracer && host_tracer->is_logged) host_tracer->finish(), host_tracer->is_logged = false;
    if (!stack.low) stack.low = stack.high - (8 << 20);
    if (!spare_logs.empty()) events = std::move(spare_logs.back()), spare_logs.pop_back();
    next = events.data(), end = next + events.size();
}

Tracer::~Tracer() {
    if (latest_tracer == this) latest_tracer = nullptr;
    spare_logs.push_back(std::move(events));
}

void Tracer::finish() { send_chunk(*this, true); }
void Tracer::end_chunk() { send_chunk(*this, false); }

void Tracer::grow() {
    const size_t used = next - events.data();
    events.resize(std::max<size_t>(2 * used, 1 << 10));
    next = events.data() + used, end = events.data() + events.size();
}

// A chunk stands alone: it starts with the stack, and with the line at which each caller waits.
void Tracer::begin_chunk(uintptr_t bottom) {
    bottom = std::max(bottom, stack.high - MAX_SNAPSHOT_BYTES);
    snapshot.assign(reinterpret_cast<uint8_t*>(bottom), reinterpret_cast<uint8_t*>(stack.high));
    for (const Frame& frame : frames) log(uint32_t(Kind::CALLER), frame.counter, frame.pointer);
}

void Tracer::log_bytes(uint32_t code, uintptr_t address, size_t bytes) {
    for (const uintptr_t end = address + std::min(bytes, MAX_LOGGED_BYTES); address < end;) {
        const int scale = end - address >= 8 ? 3 : 63 - __builtin_clzll(end - address);
        uint64_t word = 0;
        std::memcpy(&word, reinterpret_cast<void*>(address), 1 << scale);
        log(code | scale << 4, address, word);
        address += 1 << scale;
    }
}

Tracer* switch_tracer() {
    Core& acting = core();
    if (&acting != running) return nullptr;
    return latest_tracer = &per_core<Tracer>();
}

Fault new_fault(Cause cause) {
    Fault fault;
    fault.place = here().place->id, fault.cause = cause, fault.is_lost = true;
    return fault;
}

void report(Tracer& tracer, const Fault& fault, Use use, Row* row, int steps_back) {
    if (tracer.is_main) return;
    const std::pair key(fault.place, use != Use::NOTHING);
    if (const auto known = findings.find(key); known != findings.end()) return void(++repeats[known->second]);
    Words words = words_of(fault);
    uint64_t situation = fault.place;
    if (row) {
        const OpFacts& facts = OP_FACTS[row->opcode];
        words.insert(words.end(), row->words(), row->words() + facts.words);
        for (int at = 1 + facts.operands * sizeof(Operand) / 8; at < facts.words; ++at) {
            situation = (situation ^ row->words()[at]) * 0x9e3779b97f4a7c15 + 1;
        }
        if (excused.count(situation)) return;
    }
    const int64_t place = tracer.issued_at < 0 ? here().place->id : tracer.issued_at;
    const int64_t finding = ask::scalar_fault(place, int64_t(use), steps_back, row ? row->opcode : -1, words);
    if (finding < 0) return void(excused.insert(situation));
    findings[key] = finding, tracer.has_finding = true;
}

void end_trace(const Core* core) {
    const auto ended = live_tracers.extract(core);
    if (!ended) return;
    ended.mapped()->has_finding = true;  // only one that was cut short has lines left, and those matter
    ended.mapped()->finish();
    if (!live_tracers.empty()) return;
    send_notes();
    for (const auto& [finding, count] : std::exchange(repeats, {})) ask::repeat_finding(finding, count);
}

void trace_host(const std::function<void()>& work) {
    host_tracer = new Tracer;
    work();
    host_tracer->finish();
    delete std::exchange(host_tracer, nullptr);
}

void pass_on_faults(const void* tiling, size_t bytes) {
    for_each_label(uintptr_t(tiling), bytes, [&](uintptr_t at, int size, Label label) {
        if (const Fault* fault = fault_of(label)) ask::tiling_fault(at - uintptr_t(tiling), size, words_of(*fault));
    });
}

void check_launch(int64_t blocks, const void* workspace_bytes) {
    const auto is_wrong = [](const Fault& fault) {
        return fault.is_lost || (fault.has_ideal && fault.ideal() < 0 && fault.cause != Cause::NEGATIVE);
    };
    for (const Fault& fault : host_tracer->handed_over) {
        if (blocks && fault.actual == blocks && is_wrong(fault)) report(*host_tracer, fault, Use::BLOCKS);
    }
    const Fault* fault = fault_of(label_at(uintptr_t(workspace_bytes), 8));
    if (fault && is_wrong(*fault)) report(*host_tracer, *fault, Use::WORKSPACE);
}

extern "C" void npuviz_plant_fault(int64_t address, int64_t size_bytes, Span words) {
    Fault fault;
    std::memcpy(static_cast<void*>(&fault), words.words, sizeof fault);
    set_label(address, size_bytes, label_of(fault, 0));
}

extern "C" int npuviz_untraced() { return report_warning("unchecked", {"scalar.untraced"}), 0; }

NPUVIZ_HOOK(void, trace_main)() {
    host_tracer = new Tracer;
    host_tracer->is_main = true;
}

// At the start of each basic block, and wherever the line changes.
NPUVIZ_HOOK(void, line)(Code code) {
    Tracer* const self = tracer();
    if (!self) return;
    const auto* own = static_cast<const uintptr_t*>(__builtin_frame_address(0));
    const Frame frame{own[0], own[1], code.block()};
    if (self->has_raw_store) self->has_raw_store = false, finish_raw_store();
    std::vector<Frame>& frames = self->frames;
    while (!frames.empty() && frames.back().pointer <= frame.pointer) frames.pop_back();
    if (code.has(Mark::ENTERS)) {
        self->parameters.swap(self->inputs), self->inputs.clear();
        self->object_count = 0;
    } else if (size_t(self->next - self->events.data()) > (self->core ? CHUNK_EVENTS : HOST_CHUNK_EVENTS)) {
        self->end_chunk();
        if (self->is_main && self->chunks > MAX_MAIN_CHUNKS) return void(host_tracer = nullptr);
    }
    if (self->snapshot.empty()) self->begin_chunk(uintptr_t(own));
    frames.push_back(frame);
    uintptr_t& known = known_lines[frame.counter / 8 % std::size(known_lines)];
    if (known != frame.counter && !code.has(Mark::ENTERS)) known = frame.counter, note_line(known);
    self->log(code.word, frame.counter, frame.pointer);
    self->work += code.low(), self->has_returned = self->has_issued = false, self->loaded = 0;
    if (self->is_astray && frame.pointer >= self->fork.pointer) {
        const bool is_between = frame.block >= self->fork.block && frame.block < self->meeting;
        self->is_astray = frame.pointer == self->fork.pointer && is_between;
    }
}

// `skipped` is where the way that is not taken would have stored a value, if that is all it does.
NPUVIZ_HOOK(void, branch)(Code code, Label label, uint64_t condition, uintptr_t skipped) {
    const Fault* fault = fault_of(label);
    if (!fault || !fault->is_lost || !tracer()) return;
    Tracer& self = *tracer();
    if (fault->is_unset()) return report(self, *fault, Use::BRANCH);
    if (code.has(Mark::LOOPS)) {
        report(self, *fault, Use::LOOP);
        // A loop that should not have been entered may have billions of trips to go.
        if (condition & 1 && !self.is_main && ++self.wrong_trips > MAX_WRONG_TRIPS)
            stop("limit", {"scalar.endless-loop"});
        return;
    }
    const bool has_lost_bits = fault->has_ideal && (fault->cause == Cause::TOO_LARGE || fault->ideal() > 0);
    if (code.has(Mark::GUARDS_CALLS) && has_lost_bits && self.core) return report(self, *fault, Use::BRANCH);
    if (self.is_astray) return;
    self.is_astray = true, self.wrong_turn = without_ideal(*fault, true);
    self.fork = self.frames.back(), self.meeting = code.block();
    ++self.fork.block;
    if (skipped && !(condition & 1)) set_label(skipped, code.bytes(), self.steered(0));
}

}  // namespace npuviz::scalar
