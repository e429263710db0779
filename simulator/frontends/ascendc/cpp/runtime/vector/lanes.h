// What the vector calls share: the core's mask, and the checks of types and narrow fields.
#pragma once

#include "../runtime.h"
#include "npuviz/vector/extent.h"

namespace npuviz::vec {

constexpr int64_t REPEAT_BYTES = 8 * BLOCK_BYTES;
constexpr int64_t lanes_of(DType dtype) { return size_of(dtype) <= 2 ? 128 : REPEAT_BYTES / size_of(dtype); }

constexpr Types FLOATS = types(DType::float16, DType::float32);
constexpr Types ANY_8_BITS = types(DType::int8, DType::uint8);
constexpr Types ANY_16_BITS = types(DType::int16, DType::uint16, DType::float16, DType::bfloat16);
constexpr Types ANY_16_OR_32_BITS = ANY_16_BITS | types(DType::int32, DType::uint32, DType::float32);

// What a call takes that only moves bits: every type as wide as one that its instruction takes.
Types same_widths(const Row& row);
Value list_of(Types set);
// Reports a tensor of any other type.
bool require_type(const View& view, Types allowed);
// The low bits of a parameter, as the chip sees it. A value that loses any is reported.
int64_t narrowed(const char* parameter, int64_t value, int bits);

// The mask register. In counter mode its low word is a number of elements.
struct MaskState : CoreState {
    bool counts = false;
    uint64_t low = AscendC::FULL_MASK, high = AscendC::FULL_MASK;
    bool is_leftover = false;  // of a call's inner steps, and not what the kernel asked for
};

// What the control register says about overflow, as bits of isa::Control.
struct Overflow : CoreState {
    int64_t controls = 0;
};

// Leaves the mask as the count form of a call does.
void reset_mask();
// Ends a call that leaves the mask of its last inner step. A later call that relies on that mask is reported.
void abandon_mask();
// Fills in the mask and repeats of an instruction with `lanes` lanes, and sets the core's mask if the call does.
void cover(fields::Vector& row, int64_t lanes, const Mask& mask, int64_t repeat, bool sets_mask);
void cover(fields::Vector& row, int64_t lanes, const Extent& extent);
// Likewise, with the strides. The row must have its operands.
void cover(fields::Vector& row, const Extent& extent);
void set_strides(fields::Vector& row, const Extent& extent);

// The start of UB's last 8 KiB, where some calls stage their operands whatever the kernel keeps there.
View staging_area(int64_t bytes, DType dtype);
// Fills `count` elements and leaves the mask alone.
void overwrite(const View& dst, int64_t bits, int64_t count);

// The vendor writes a ramp's first block with the scalar unit, and the vector unit then waits for that.
void finish_ramp(const View& dst, int64_t count);

// The chip's special registers, which instructions take as operands.
View compare_register();
View sum_register();
int64_t read_register(const View& special, DType dtype);  // by the scalar unit

// The float32 bits of what SetDeqScale gave for conversions from int32 to float16.
int64_t half_scale_bits();

}  // namespace npuviz::vec
