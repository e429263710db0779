// From an intrinsic's pointers to the recording's tensors.
#pragma once

#include "../vector/lanes.h"
#include "npuviz/intrinsics/operands.h"

namespace npuviz::intrinsic {

View view_of(Buffer buffer, Pointer pointer);
View local_view(Buffer buffer, uint32_t address, DType dtype);
inline View in_ub(Pointer pointer) { return view_of(Buffer::UB, pointer); }
// For an instruction that moves words of one size: the pointer's own type if it has that size.
inline Pointer sized(Pointer pointer, DType word) {
    return size_of(pointer.dtype) == size_of(word) ? pointer : pointer.as(word);
}

uint64_t scale_register();

}  // namespace npuviz::intrinsic
