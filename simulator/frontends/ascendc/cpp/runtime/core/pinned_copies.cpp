#include "pinned_copies.h"

#include <map>

#include "files.h"
#include "places.h"

namespace npuviz {

bool has_pinned_copies;

namespace {

struct PinnedCopy {
    uintptr_t start;
    int64_t id;
};

// By their ends. The first access that meets a copy settles it, so later ones cost nothing.
std::map<uintptr_t, PinnedCopy> fetches, uploads;

void settle(std::map<uintptr_t, PinnedCopy>& copies, uintptr_t start, uintptr_t end, bool is_write) {
    for (auto copy = copies.upper_bound(start); copy != copies.end() && copy->second.start < end;) {
        const int64_t id = copy->second.id;
        copy = copies.erase(copy);
        ask::touch_pinned(here().place->id, id, is_write);
    }
}

}  // namespace

void note_pinned_copy(int64_t stream, const void* start, size_t bytes, bool is_written) {
    const int64_t id = ask::copy_pinned(here().place->id, stream, is_written);
    (is_written ? fetches : uploads)[uintptr_t(start) + bytes] = {uintptr_t(start), id};
    has_pinned_copies = true;
}

void check_host_access(const void* start, size_t bytes, bool is_write) {
    if (!is_program_thread()) return;
    settle(fetches, uintptr_t(start), uintptr_t(start) + bytes, is_write);
    if (is_write) settle(uploads, uintptr_t(start), uintptr_t(start) + bytes, true);
    has_pinned_copies = !fetches.empty() || !uploads.empty();
}

}  // namespace npuviz
