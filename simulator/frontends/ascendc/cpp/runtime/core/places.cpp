// Call stacks, and the findings that are reported at them.
#include "places.h"

#include "../scalar/scalar.h"
#include "cores.h"
#include "memory.h"

namespace npuviz {

namespace {

std::unordered_map<uint64_t, Place> places;
std::unordered_map<int64_t, int64_t> repeats;  // by finding
int64_t launcher = -1;

int64_t send_finding(const Place& place, const char* kind, const char* severity, const Message& message) {
    return ask::report(place.id, severity == std::string_view("error"), text_of("%s ", kind) + Value(message).json);
}

// False if the place has had this finding before.
bool is_new(Place& place, const char* message_id) {
    const auto known = place.findings.find(message_id);
    if (known != place.findings.end()) ++repeats[known->second];
    return known == place.findings.end();
}

void report_here(const char* kind, const char* severity, const Message& message) {
    finish_raw_store();
    Place& place = *here().place;
    if (is_new(place, message.id)) place.findings[message.id] = send_finding(place, kind, severity, message);
}

}  // namespace

// A frame starts with its caller's frame and the return address; code without frames may leave anything there.
void Backtrace::walk(uintptr_t frame) {
    uintptr_t low = current_stack.low ? current_stack.low : current_stack.high - (8 << 20);
    while (depth < MAX_DEPTH && frame >= low && frame + 16 <= current_stack.high && frame % 8 == 0) {
        const auto* record = reinterpret_cast<const uintptr_t*>(frame);
        frames[depth] = frame, returns[depth++] = record[1];
        low = frame + 16, frame = record[0];
    }
}

Place& place_of(const Backtrace& backtrace) {
    uint64_t key = 0;
    for (int at = 0; at < backtrace.depth; ++at)
        key = ((key << 23 | key >> 41) ^ backtrace.returns[at]) * 0x9e3779b97f4a7c15;
    const auto under = [&](uint64_t name) -> Place& {
        if (const auto known = places.find(name); known != places.end()) return known->second;
        const Reply reply =
            ask::place(running ? launcher : -1, Words(backtrace.returns, backtrace.returns + backtrace.depth));
        return places[name] = Place{reply[0], int(reply[1]), bool(reply[2]), bool(reply[3]), {}, {}};
    };
    Place& place = under(key);
    return place.is_all_library ? under(key + launcher + 1) : place;
}

void launch_from_here() { launcher = here().place->id; }

__attribute__((noinline)) Here here() {
    Backtrace backtrace;
    backtrace.walk(uintptr_t(__builtin_frame_address(0)));
    Place& place = place_of(backtrace);
    return {&place, place.own_frames < backtrace.depth ? backtrace.frames[place.own_frames] : current_stack.high};
}

void report_at(Place& place, const char* kind, const char* severity, const Message& message) {
    send_finding(place, kind, severity, message);
}

void send_repeat_counts() {
    for (const auto& [finding, count] : std::exchange(repeats, {})) ask::repeat_finding(finding, count);
}

void report_error(const char* kind, const Message& message) {
    scalar::blame_arguments(false);
    report_here(kind, "error", message);
}

void report_warning(const char* kind, const Message& message) { report_here(kind, "warning", message); }

void stop(const char* kind, const Message& message) {
    report_error(kind, message);
    ask::halt();
}

void unsupported(const char* what) { ask::refuse_call(here().place->id, what); }

const char* name_of(DType dtype) {
    static const char* const names[][4] = {{"uint8_t", "uint16_t", "uint32_t", "uint64_t"},
                                           {"int8_t", "int16_t", "int32_t", "int64_t"},
                                           {"", "half", "float", ""},
                                           {"", "bfloat16_t", "", ""}};
    return dtype == DType::int4 ? "int4b_t" : names[int(dtype) >> 4][__builtin_ctz(size_of(dtype))];
}

const char* name_of(Buffer buffer) { return BUFFER_NAMES[int(buffer)]; }
const char* name_of(pipe_t pipe) { return size_t(pipe) < std::size(PIPE_NAMES) ? PIPE_NAMES[pipe] : "ALL"; }

}  // namespace npuviz
