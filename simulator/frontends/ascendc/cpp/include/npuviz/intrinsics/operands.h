// What the compiler's intrinsics take: pointers whose buffer follows from the instruction, and words of packed fields.
#pragma once

#include "npuviz/view.h"

namespace npuviz {

// The same memory each time that its line runs.
View array_in(Buffer buffer, const char* name, int64_t bytes, DType dtype);

}  // namespace npuviz

namespace npuviz::intrinsic {

// Of a pointer into a core's buffer, only the low 32 bits count.
struct Pointer {
    uint64_t address;
    DType dtype;

    constexpr Pointer(uint64_t address, DType dtype) : address(address), dtype(dtype) {}
    template <class T>
    Pointer(T* pointer)
        : address(uint64_t(pointer)),
          dtype(dtype_of<std::conditional_t<std::is_void_v<T>, uint8_t, std::remove_cv_t<T>>>) {}

    constexpr Pointer as(DType other) const { return {address, other}; }
};

// A mode, which callers give as a number or as any enum of theirs.
struct Mode {
    int64_t value;

    template <class T, std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>, int> = 0>
    constexpr Mode(T given) : value(int64_t(given)) {}
};

constexpr int64_t field(uint64_t word, int first_bit, int width) {
    return word >> first_bit & ((uint64_t{1} << width) - 1);
}

uint64_t reachable_in_ub(uint64_t address);

// On the chip an address in UB is an offset from zero. build/local_pointers.py puts this after each cast to a
// `__ubuf__` pointer, so that scalar code can follow the result.
struct IntoUb {
    uint64_t address;

    template <class T>
    explicit IntoUb(const T& value) : address(reachable_in_ub((uint64_t)value)) {}
    template <class T>
    operator T*() const {
        return (T*)address;
    }
};

template <class Array>
Array& local_array(Buffer buffer, const char* name) {
    return *(Array*)address_of(array_in(buffer, name, sizeof(Array), dtype_of<std::remove_all_extents_t<Array>>));
}

}  // namespace npuviz::intrinsic
