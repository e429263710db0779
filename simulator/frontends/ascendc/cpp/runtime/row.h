// The parts that the generated instruction structs are made of.
#pragma once

#include "npuviz/constants.h"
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

// A set of element types.
using Types = uint64_t;
template <class... Each>
constexpr Types types(Each... each) {
    return (... | (Types{1} << static_cast<int>(each)));
}
constexpr Types ANY_TYPE = ~Types{0};

// On one generation of chips. `modes` has a bit for each isa::Rounding, above a bit for naming none.
struct Conversion {
    int generation;
    DType source, target;
    unsigned modes;
};

struct OpFacts {
    int words, operands, pipe;        // the pipe is -1 where the operands decide
    int results[8];                   // the positions of the words that the engine sets, then zeros
    Types types[4], result_types[4];  // by generation
};

// An instruction's words start at `scope`; its operands follow.
struct Row {
    int64_t opcode = -1;
    int64_t scope = -1;

    int64_t* words() { return reinterpret_cast<int64_t*>(this) + 1; }
};

}  // namespace npuviz
