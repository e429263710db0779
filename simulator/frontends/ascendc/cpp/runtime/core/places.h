// Where in the user's program the runtime was called from: a call stack, told apart by its return addresses.
#pragma once

#include <unordered_map>

#include "host.h"

namespace npuviz {

// The rows of one place start as constants; a word that is seen to change becomes one that varies.
struct Site {
    int64_t opcode, ordering, id = -1;
    std::vector<int64_t> words, fixed_bits;
    std::vector<int> varying;
};

struct Place {
    int64_t id;
    int own_frames;       // those of ours, inside the user's innermost
    bool is_in_library;   // the innermost of the others is a header library's
    bool is_all_library;  // so are the rest, and the launch gives the user's line
    std::vector<Site> sites;
    std::unordered_map<const char*, int64_t> findings;  // by their message's id
};

struct Backtrace {
    static constexpr int MAX_DEPTH = 96;
    uintptr_t returns[MAX_DEPTH], frames[MAX_DEPTH];
    int depth = 0;

    void walk(uintptr_t frame);
};

struct Here {
    Place* place;
    uintptr_t user_frames;  // the lowest address of the user's part of the stack
};

Place& place_of(const Backtrace& backtrace);
Here here();
void launch_from_here();

void emit_at(Row& row, Place& place, isa::Ordering ordering);
void report_at(Place& place, const char* kind, const char* severity, const Message& message);
void send_repeat_counts();

}  // namespace npuviz
