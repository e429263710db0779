#include "operands.h"

#include "../core/host.h"
#include "../core/memory.h"
#include "npuviz/intrinsics/cube.h"
#include "npuviz/intrinsics/refused.h"

namespace npuviz::intrinsic {

uint64_t reachable_in_ub(uint64_t address) { return address < WINDOW_BYTES ? ub_window + address : address; }

View view_of(Buffer buffer, Pointer pointer) {
    Allocation* const allocation = allocation_near(pointer.address);
    if (buffer == Buffer::GM && allocation) {
        // Libraries cast to an unsigned type just to move bits, so that says nothing of the elements.
        return view_in(*allocation, pointer.address, pointer.dtype, pointer.dtype >= DType::int4);
    }
    if (buffer == Buffer::GM && pointer.address - ub_window >= WINDOW_BYTES) return View().as(pointer.dtype);
    if (buffer == Buffer::GM || allocation) {
        stop("illegal-operand", {"intrinsics.wrong-memory", {{"buffer", name_of(buffer)}}});
    }
    return local_view(buffer, uint32_t(pointer.address), pointer.dtype);
}

uint64_t packed(std::initializer_list<Field> fields) {
    uint64_t word = 0;
    int position = 0;
    for (const Field& each : fields) {
        word |= uint64_t(vec::narrowed(each.name, each.value, each.width)) << position;
        position += each.width;
    }
    return word;
}

void refuse(const char* name, const char* purpose) {
    ask::refuse(here().place->id, text_of("npuviz does not support %s, which %s", name, purpose));
}

}  // namespace npuviz::intrinsic
