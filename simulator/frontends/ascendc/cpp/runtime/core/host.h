// The runtime's line to the Python that loaded it (host/bridge.py).
#pragma once

#include <cstdarg>
#include <string_view>
#include <vector>

#include "calls.h"  // generated from host/: Setup, the requests in ask::, and the functions that Python calls
#include "runtime.h"

namespace npuviz {

extern Setup setup;

// Runs what may reach the user's code, and comes back however that ends: by a refusal, `exit`, a crash or the timeout.
void guarded(const std::function<void()>& work);
extern bool is_guarded, has_stopped;  // the second: guarded work has ended in one of those ways
[[noreturn]] void leave_program();    // outside `guarded`, by an exception
void check_time();
std::string formatted(const char* format, va_list values);
std::string text_of(const char* format, ...) NPUVIZ_PRINTF(1);

// The stack on which the program now runs.
struct StackRange {
    uintptr_t low, high;
};
extern StackRange current_stack;

}  // namespace npuviz
