// What the rest of the runtime tells the tracing of the user's scalar code. See docs/architecture.md.
#pragma once

#include <cstddef>
#include <functional>

#include "row.h"

namespace npuviz {
struct Core;
}

namespace npuviz::scalar {

// The API call that is under way is about to issue this. Inside a library call, most scalars are the library's own.
void before_row(Row& row, bool is_inside_library);
void after_row(const Row& row);
// The call that is under way has gone wrong, so an argument that was only doubtful is to blame.
void blame_arguments(bool is_after_row);
// The runtime has copied bytes for the user's code.
void note_copy(void* target, const void* source, size_t bytes);

void end_trace(const Core* core);  // before it is destroyed, whether it has finished or not

// Host code is traced only inside this.
void trace_host(const std::function<void()>& work);
// For the end of a tiling function: what it leaves for the kernel, and for the launch itself.
void pass_on_faults(const void* tiling, size_t bytes);
void check_launch(int64_t blocks, const void* workspace_bytes);

}  // namespace npuviz::scalar
