// The parts that the generated instruction structs are made of.
#pragma once

#include "npuviz/view.h"

namespace npuviz {

// The engine's Operand.
struct Operand {
    int64_t tensor = NO_TENSOR, offset = 0, dtype = 0, pointer = 0, room = 0;

    Operand() = default;
    Operand(const View& view)
        : tensor(view.tensor),
          offset(view.offset),
          dtype(static_cast<int64_t>(view.dtype == DType::int4 ? DType::int8 : view.dtype)) {}
};

struct OpFacts {
    int words, operands, pipe;  // the pipe is -1 where the operands decide
    int results[8];             // the positions of the words that the engine sets, then zeros
};

// An instruction's words start at `scope`; its operands follow.
struct Row {
    int64_t opcode = -1;
    int64_t scope = -1;

    int64_t* words() { return reinterpret_cast<int64_t*>(this) + 1; }
};

}  // namespace npuviz
