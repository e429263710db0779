// What a framework's binding needs. Its host code is called from Python, and not from inside `guarded`.
#include <set>

#include "host.h"
#include "npuviz/launch.h"

namespace npuviz {

// After a fault, later launches do nothing, and the program meets the fault at its next use of the device.
void launch_kernel(const char* name, const void* caller, Arguments arguments, void (*call)(void*, void*),
                   void* closure) {
    if (is_guarded) run_kernel(name, caller, arguments, call, closure);
    else if (!has_stopped) guarded([&] { run_kernel(name, caller, arguments, call, closure); });
}

void* current_stream() { return reinterpret_cast<void*>(ask::current_stream()); }

bool is_first_registration(const char* file, uint32_t line, int key) {
    static std::set<std::tuple<std::string, uint32_t, int>> made;
    return made.emplace(file, line, key).second;
}

}  // namespace npuviz
