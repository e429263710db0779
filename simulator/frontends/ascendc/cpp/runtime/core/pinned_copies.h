// Asynchronous copies that use the host's pinned memory, which the host must leave alone until it has waited for them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace npuviz {

extern bool has_pinned_copies;
void note_pinned_copy(int64_t stream, const void* start, size_t bytes, bool is_written);
void check_host_access(const void* start, size_t bytes, bool is_write);

}  // namespace npuviz
