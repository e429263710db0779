// What the templates hand to the runtime: tensors and values with their types as data.
#pragma once

#include "npuviz/language.h"
#include "npuviz/numbers.h"

namespace npuviz {

// In the order of the simulator's buffers.
enum class Buffer : uint8_t { GM, L1, L0A, L0B, L0C, UB, BT, FB, REG };

constexpr int32_t NO_TENSOR = -1;       // an operand that an instruction does without
constexpr int32_t UNSET_TENSOR = -2;    // a tensor that was given no memory; `offset` keeps a stray pointer
constexpr int32_t FOREIGN_TENSOR = -3;  // in a buffer that only the other kind of core has

struct View {
    int64_t offset = 0;  // bytes from the start of the recording's tensor
    int64_t count = 0;   // elements, as GetSize reports them
    int32_t tensor = UNSET_TENSOR;
    int32_t slot = -1;  // the queue's buffer that it lies in
    int32_t shape = 0;  // what SetShapeInfo gave it; see shape_info
    Buffer buffer = Buffer::UB;
    DType dtype = DType::uint8;
    uint8_t position = 0;     // a TPosition
    bool lacks_size = false;  // a global tensor that was given none

    View at(int64_t elements) const;  // moved on by so many elements
    View at_byte(int64_t bytes) const;
    View as(DType other) const;
};

// An argument of printf or of a launch.
struct Argument {
    enum Kind : uint8_t { SIGNED, UNSIGNED, REAL, POINTER, OBJECT } kind;
    uint32_t size;
    int64_t whole = 0;  // an integer, or the address in a pointer or of an object
    double real = 0;

    template <class T>
    Argument(const T& value) : size(sizeof(T)) {
        if constexpr (std::is_pointer_v<std::decay_t<T>> || std::is_null_pointer_v<T>) {
            kind = POINTER, whole = (int64_t)(std::decay_t<const T>)value;
        } else if constexpr (std::is_floating_point_v<T> || is_float(dtype_of<T>)) {
            kind = REAL, real = value;
        } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T> || std::is_same_v<T, int4b_t>) {
            kind = std::is_unsigned_v<T> ? UNSIGNED : SIGNED, whole = (int64_t)value;
        } else {
            kind = OBJECT, whole = (int64_t)&value;
        }
    }
};

// The tensor that a pointer into GM or UB, or a value of GetPhyAddr, lies in.
View view_at(uint64_t address, DType dtype);
View view_at(Buffer buffer, uint64_t address, DType dtype);  // for the cube's buffers, whose addresses all start at 0
uint64_t address_of(const View& view);

// The scalar unit's accesses to element `index`.
int64_t load_bits(const View& view, int64_t index);
void store_bits(const View& view, int64_t index, int64_t bits);

// Ends the run with an error that names the API call and the user's line: "<call> with <what> is not supported".
[[noreturn]] void unsupported(const char* what);

}  // namespace npuviz
