// The state of the scalar code that runs on one core, or on the host.
#pragma once

#include "../core/cores.h"
#include "scalar.h"
#include "shadow.h"

// A function that build/tracing makes the user's code call. Integers narrower than 64 bits come with junk above them.
#define NPUVIZ_HOOK(Result, name) extern "C" Result npuviz_##name

extern "C" uint64_t npuviz_label;  // of what the last hook that gives a value has given

namespace npuviz::scalar {

// A hook's first argument. simulator/recording/scalar_events.py describes it, and events.
struct Code {
    uint32_t word;

    int kind() const { return word & 15; }
    int bytes() const { return 1 << (word >> 4 & 3); }
    int bits() const { return 8 * bytes(); }
    bool has(Mark mark) const { return word & uint32_t(mark); }
    int position() const { return word >> 28; }
    int low() const { return word >> 8 & 0xff; }
    uint32_t block() const { return word >> 16; }
};

struct Event {
    uint32_t code, place;
    uint64_t word;
};

struct Frame {
    uintptr_t pointer, counter;
    uint32_t block;
};

// An argument of the call that is under way, or a labelled value in an object that it is given.
struct Input {
    Code code;
    uint64_t value;
    Label label;
    int bytes;
    bool is_member;
};

struct Object {
    static constexpr size_t MAX_BYTES = 256;
    Code code;
    uintptr_t address;
    size_t bytes, kept_bytes;
    uint8_t before[MAX_BYTES];
};

struct Tracer : CoreState {
    static constexpr int MAX_OBJECTS = 8;

    Tracer();
    ~Tracer() override;
    void finish() override;

    void log(uint32_t code, uintptr_t place, uint64_t word) {
        if (next == end) grow();
        *next++ = {code, uint32_t(place), word};
    }
    void log_bytes(uint32_t code, uintptr_t address, size_t bytes);
    bool is_on_stack(uintptr_t address) const { return address - stack.low < stack.high - stack.low; }
    // What a value gets that a wrong turn has chosen.
    Label steered(Label label) const { return is_astray && !(label >> 32) ? label_of(wrong_turn, label) : label; }

    void begin_chunk(uintptr_t bottom);
    void end_chunk();
    void grow();

    Core* const core = running;
    StackRange stack = current_stack;
    bool is_main = false;  // a program's host, whose faults count only once they reach a kernel
    std::vector<Frame> frames;
    uint32_t work = 0;

    // The chunk of the log
    std::vector<Event> events;
    Event *next = nullptr, *end = nullptr;
    std::vector<uint8_t> snapshot;
    int64_t chunks = 0, idle_chunks = 0;
    bool is_logged = true, has_rows = false, has_finding = false;

    // The call that is under way
    std::vector<Input> inputs, parameters;
    Object objects[MAX_OBJECTS];
    int object_count = 0;
    uintptr_t passed_objects[16] = {};
    bool has_returned = false, has_issued = false;
    Label returned = 0;
    Source loaded = 0, stored = 0;  // what the call has loaded, and what its next instruction takes
    Label narrowed = 0;             // by the compiler's own check, which knows no labels
    int64_t issued_at = -1;         // the place of the call, for a fault that shows only once it has returned
    bool has_raw_store = false;
    std::vector<Fault> handed_over;  // on the host: to calls that we cannot see into

    // From a branch that a fault has decided, up to the block where its ways meet again
    bool is_astray = false;
    Fault wrong_turn;
    Frame fork{};
    uint32_t meeting = 0;
    int64_t wrong_trips = 0;
};

extern Tracer* latest_tracer;
extern __thread Tracer* host_tracer;
Tracer* switch_tracer();

// Null in host code that is not traced.
inline Tracer* tracer() {
    if (!running) return host_tracer;
    return latest_tracer && latest_tracer->core == running ? latest_tracer : switch_tracer();
}

Fault new_fault(Cause cause);
void report(Tracer& tracer, const Fault& fault, Use use, Row* row = nullptr, int steps_back = 0);
Label unset_label(const Tracer& tracer, uintptr_t address);
Label narrowing(int64_t value, int bits, Source source);
Label with_narrowing(Tracer& tracer, Label label, uint64_t value);

}  // namespace npuviz::scalar
