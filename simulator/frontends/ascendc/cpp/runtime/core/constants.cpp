// An array that the program defines as `__gm__` lies in the host's memory here, so a kernel is given a copy.
#include <dlfcn.h>

#include <map>

#include "cores.h"
#include "memory.h"

namespace npuviz {

namespace {

struct Copy {
    uintptr_t bytes, start;
};
std::map<uintptr_t, Copy, std::greater<>> copies;  // by the object's start
std::map<int64_t, uintptr_t> starts;               // by allocation
std::vector<uintptr_t> passed;                     // the launch's pointers

}  // namespace

void note_launch_pointers(Arguments arguments) {
    passed.clear();
    for (const Argument& argument : arguments) {
        if (argument.kind == Argument::POINTER) passed.push_back(argument.whole);
    }
}

uintptr_t in_global_memory(uintptr_t address) {
    Dl_info library;
    if (!running || allocation_near(address) || !dladdr(reinterpret_cast<void*>(address), &library)) return address;
    auto found = copies.lower_bound(address);
    if (found == copies.end() || address - found->first >= found->second.bytes) {
        const Reply reply = ask::program_data(int64_t(address));
        if (!reply[4]) return address;
        if (!starts.count(reply[0])) starts[reply[0]] = adopt(reply).start;
        found = copies.emplace(reply[4], Copy{uintptr_t(reply[1]), starts[reply[0]]}).first;
    }
    // What the host hands to a launch is an array of its own, which the chip cannot reach.
    for (const uintptr_t pointer : passed) {
        if (pointer - found->first < found->second.bytes) return address;
    }
    return found->second.start + (address - found->first);
}

}  // namespace npuviz
