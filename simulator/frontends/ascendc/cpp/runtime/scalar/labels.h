// Each value of the user's code has a label, which says what is wrong with it and which loads it comes from.
#pragma once

#include <cstdint>

#include "scalar_codes.h"  // generated from build/tracing/codes.py

namespace npuviz::scalar {

using Label = uint64_t;   // the number of a Fault, above a Source. Nearly always 0
using Source = uint32_t;  // 0, twice a load's step plus 1, or twice the number of a pair of sources
using Wide = __int128;

// Travels as words, whose first ones Python reads as a `ScalarFault`.
struct Fault {
    int64_t place = -1;
    Cause cause{};
    int64_t operation = 0, bits = 0, is_signed = 0, left = 0, right = 0, result = 0;
    int64_t owner = 0, offset = 0;  // of an unset variable: an address in its function, and where in the frame it lies
    int64_t actual = 0;             // the value that has the label
    int64_t is_offset = 0;          // it has become part of an address
    // What the value would be had nothing wrapped. Arithmetic that brings the two together again ends the fault.
    int64_t has_ideal = 0, ideal_low = 0, ideal_high = 0;
    int64_t is_lost = 0;  // neither a signed nor an unsigned reading of the value is right

    Wide ideal() const { return Wide((unsigned __int128)ideal_high << 64 | uint64_t(ideal_low)); }
    bool is_unset() const { return cause == Cause::UNSET; }
};
constexpr int FAULT_WORDS = 16;
static_assert(sizeof(Fault) == 8 * FAULT_WORDS);

constexpr uint64_t unsigned_of(uint64_t value, int bits) { return value << (64 - bits) >> (64 - bits); }
constexpr int64_t signed_of(uint64_t value, int bits) { return int64_t(value << (64 - bits)) >> (64 - bits); }
constexpr Wide reading_of(uint64_t value, int bits, bool is_signed) {
    return is_signed ? Wide(signed_of(value, bits)) : Wide(unsigned_of(value, bits));
}

// A fault lasts while an expression is worked out. Memory keeps copies.
Label label_of(const Fault& fault, Source source);
const Fault* find_fault(Label label);
inline const Fault* fault_of(Label label) { return label >> 32 ? find_fault(label) : nullptr; }
Fault without_ideal(Fault fault, bool is_lost);

Source joined(Source first, Source second);
void note_source(int64_t step, Source source);  // of the scalar that an instruction takes
void note_work(int64_t step, uint32_t operations);
void send_notes();

}  // namespace npuviz::scalar
