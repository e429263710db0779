#include "npuviz/intrinsics/vector.h"

#include "npuviz/intrinsics/conversions.h"
#include "npuviz/vector/copies.h"
#include "npuviz/vector/reductions.h"
#include "npuviz/vector/selection.h"
#include "npuviz/vector/sorting.h"
#include "operands.h"

namespace npuviz::intrinsic {
namespace {

struct AddressRegisters : CoreState {
    uint64_t addresses[8 * 8] = {};
};

uint64_t* addresses_in(int number) { return per_core<AddressRegisters>().addresses + 8 * (number & 7); }

fields::Vector instruction(Lanewise what) {
#define ROW(name, Op) op::Op(),
    static const fields::Vector rows[] = {NPUVIZ_LANEWISE_INSTRUCTIONS(ROW)};
#undef ROW
    return rows[int(what)];
}

// A stride between repeats may hold anything if there is only one.
void set_strides(fields::Vector& row, int64_t lanes, const Strides& strides) {
    const bool repeats = row.mask_mode == isa::Mask::COUNTER ? row.mask > lanes : row.repeat > 1;
    const int block_bits = strides.form == Strides::BINARY ? 8 : 16, repeat_bits = block_bits == 8 ? 8 : 12;
    const auto between = [&](const char* name, int64_t blocks) {
        return repeats ? vec::narrowed(name, blocks, repeat_bits) : field(blocks, 0, repeat_bits);
    };
    row.dst_blk = vec::narrowed("dstBlockStride", strides.dst_block, block_bits);
    row.src0_blk = vec::narrowed("src0BlockStride", strides.src0_block, block_bits);
    row.src1_blk = vec::narrowed("src1BlockStride", strides.src1_block, block_bits);
    row.dst_rep = between("dstRepeatStride", strides.dst_repeat);
    row.src0_rep = between("src0RepeatStride", strides.src0_repeat);
    row.src1_rep = between("src1RepeatStride", strides.src1_repeat);
}

// In counter mode the count decides, and callers give any number of repeats.
void emit_under_mask(fields::Vector& row, int64_t lanes, const Strides& strides) {
    vec::cover(row, lanes, 0, strides.repeat, false);
    if (row.mask_mode == isa::Mask::COUNTER) row.repeat = 1;
    set_strides(row, lanes, strides);
    emit(row);
}

void emit_between(fields::Vector& row, Pointer dst, Pointer src, const Strides& strides) {
    row.dst = in_ub(dst), row.src0 = in_ub(src);
    emit_under_mask(row, std::min(vec::lanes_of(dst.dtype), vec::lanes_of(src.dtype)), strides);
}

void require_types(const Row& row, Pointer dst, Pointer src) {
    if (is_cube_core()) return;
    if (vec::require_type(in_ub(src), types_of(row))) vec::require_type(in_ub(dst), result_types_of(row));
}

}  // namespace

Strides unpack(Strides::Form form, uint64_t config) {
    const auto bits = [&](int first, int width) { return field(config, first, width); };
    const int64_t repeat = bits(56, 8);
    switch (form) {
        case Strides::UNARY:
            return {form, repeat, bits(0, 16), bits(16, 16), 1, bits(52, 4) << 8 | bits(32, 8), bits(40, 12), 8};
        case Strides::BINARY:
            return {form, repeat, bits(0, 8), bits(8, 8), bits(16, 8), bits(24, 8), bits(32, 8), bits(40, 8)};
        default: return {form, repeat, 1, bits(16, 16), 1, bits(0, 16), bits(32, 16), 8};
    }
}

void lanewise(Lanewise what, Pointer dst, Pointer src, int64_t scalar_bits, const Strides& strides) {
    fields::Vector row = instruction(what);
    require_types(row, dst, src);
    row.scalar = scalar_bits;
    emit_between(row, dst, src, strides);
}

void lanewise(Lanewise what, Pointer dst, Pointer src0, Pointer src1, const Strides& strides, bool high_half) {
    if (high_half) unsupported("its last argument true");
    if (what == Lanewise::vand || what == Lanewise::vor) {
        dst = sized(dst, DType::uint16), src0 = src0.as(dst.dtype);
        if (is_float(dst.dtype)) dst.dtype = src0.dtype = DType::uint16;
    }
    fields::Vector row = instruction(what);
    require_types(row, dst, src0);
    row.src1 = in_ub(src1.as(src0.dtype));
    emit_between(row, dst, src0, strides);
}

void fill(Pointer dst, int64_t bits, const Strides& strides) {
    op::Dup row;
    vec::require_type(in_ub(dst), types_of(row));
    row.dst = in_ub(dst), row.scalar = bits;
    emit_under_mask(row, vec::lanes_of(dst.dtype), strides);
}

void copy_lanes(Pointer dst, Pointer src, const Strides& strides) {
    vec::copy_lanes(
        in_ub(dst), in_ub(src), 0, strides.repeat,
        AscendC::CopyRepeatParams(strides.dst_block, strides.src0_block, strides.dst_repeat, strides.src0_repeat),
        false);
}

void convert(Pointer dst, Pointer src, Rounding rounding, const Strides& strides) {
    using Mode = isa::Rounding;
    constexpr Mode MODES[] = {Mode::NEAREST_EVEN, Mode::NEAREST_EVEN, Mode::FLOOR, Mode::CEIL,
                              Mode::NEAREST_AWAY, Mode::TRUNCATE,     Mode::ODD};
    fields::Vector row = dst.dtype == DType::int4   ? fields::Vector(op::ToInt4())
                         : src.dtype == DType::int4 ? fields::Vector(op::FromInt4())
                                                    : op::Conv();
    row.mode = MODES[int(rounding)];
    if (src.dtype == DType::int32 && dst.dtype == DType::float16 && !is_cube_core())
        row.scalar = vec::half_scale_bits();
    emit_between(row, dst, src, strides);
}

void quantize(Pointer dst, Pointer src, bool by_table, bool high_half, const Strides& strides) {
    op::Quantize row;
    row.mode = high_half;
    if (by_table) row.extra = in_ub({field(scale_register(), 0, 14) * uint64_t{BLOCK_BYTES}, DType::uint64});
    else row.scalar = scale_register();
    emit_between(row, sized(dst, DType::int8), src.as(DType::int16), strides);
}

// Into memory, it takes no notice of a mask of lanes.
void compare(Relation relation, const Pointer* dst, Pointer src0, const Pointer* src1, int64_t scalar_bits,
             const Strides& strides) {
    using Mode = isa::Relation;
    constexpr int64_t MODES[] = {Mode::LT, Mode::GT, Mode::EQ, Mode::LE, Mode::GE, Mode::LT | Mode::GT};
    op::Compare row;
    const View source = in_ub(src0);
    if (src0.dtype == DType::int32 && relation != Relation::EQ) {
        report_error("illegal-operand", {"vector.int32-comparison", {{"tensor", name_of(source)}}});
    }
    vec::require_type(source, types_of(row));
    row.src0 = source, row.scalar = scalar_bits, row.mode = MODES[int(relation)];
    if (src1) row.src1 = in_ub(src1->as(src0.dtype));
    row.dst = dst ? in_ub(dst->as(DType::uint8)) : vec::compare_register();
    if (!dst) return emit_under_mask(row, vec::lanes_of(src0.dtype), strides);
    row.repeat = strides.repeat;
    set_strides(row, vec::lanes_of(src0.dtype), strides);
    emit(row);
}

void select(Pointer dst, Pointer src0, Pointer src1, const Strides& strides, int64_t mode) {
    if (is_cube_core()) return emit(op::Select());
    op::Select row;
    vec::require_type(in_ub(src0), vec::same_widths(row));
    const View held = vec::compare_register();
    row.mode = mode != 0;
    if (mode == 1) {
        row.extra = in_ub(src1.as(DType::uint8)), row.scalar = vec::read_register(held, src0.dtype);
    } else {
        row.extra = mode ? in_ub({uint64_t(vec::read_register(held, DType::uint32)), DType::uint8}) : held;
        row.src1 = in_ub(src1.as(src0.dtype));
    }
    emit_between(row, dst, src0, strides);
}

void reduce(Reduction what, Among lanes, Pointer dst, Pointer src, const Strides& strides, int64_t mode) {
    if (what == Reduction::SUM && mode) {
        const AscendC::UnaryRepeatParams source(1, strides.src0_block, 8, strides.src0_repeat);
        return vec::accumulate(nullptr, in_ub(src), {0, strides.repeat, source, false});
    }
    vec::reduce_groups(vec::Combine(what), vec::Group(lanes), in_ub(dst.as(src.dtype)), in_ub(src),
                       {0, strides.repeat, strides.dst_repeat, strides.src0_block, strides.src0_repeat, false},
                       AscendC::ReduceOrder(mode));
}

void pack(Pointer dst, Pointer src, Pointer bits, int64_t pattern, const Strides& strides) {
    const View given = pattern ? View() : in_ub(bits);
    vec::gather_mask_as_set(
        in_ub(dst), in_ub(src), {pattern ? nullptr : &given, pattern},
        AscendC::GatherMaskParams(strides.src0_block, strides.repeat, strides.src0_repeat, strides.src1_repeat));
}

void gather(Pointer dst, Pointer offsets, uint32_t base, int64_t dst_repeat_stride, int64_t repeat) {
    op::Gather row;
    vec::require_type(in_ub(dst), vec::same_widths(row));
    row.dst = in_ub(dst), row.src0 = in_ub({base, dst.dtype}), row.src1 = in_ub(offsets.as(DType::uint32));
    row.dst_rep = dst_repeat_stride;
    fields::Vector lanes;
    vec::cover(lanes, vec::lanes_of(dst.dtype), 0, repeat, false);
    row.mask_mode = lanes.mask_mode, row.mask = lanes.mask, row.mask_high = lanes.mask_high, row.repeat = lanes.repeat;
    emit(row);
}

void gather_blocks(Pointer dst, Pointer offsets, uint32_t base, int64_t dst_repeat_stride, int64_t dst_block_stride,
                   int64_t repeat) {
    op::GatherBlocks row;
    row.dst = in_ub(dst), row.src = in_ub({base, dst.dtype}), row.offsets = in_ub(offsets.as(DType::uint32));
    row.repeat = repeat, row.dst_blk = dst_block_stride, row.dst_rep = dst_repeat_stride;
    emit(row);
}

void spread(Pointer dst, Pointer src, int64_t dst_block_stride, int64_t dst_repeat_stride, int64_t repeat) {
    op::Brcb row;
    vec::require_type(in_ub(src), types_of(row));
    row.dst = in_ub(dst), row.src = in_ub(src), row.repeat = repeat;
    row.dst_blk = std::max<int64_t>(dst_block_stride, 1), row.dst_rep = dst_repeat_stride;
    emit(row);
}

void transpose(Pointer dst, Pointer src) {
    op::Transpose row;
    vec::require_type(in_ub(src), vec::same_widths(row));
    row.dst = in_ub(dst), row.src = in_ub(src);
    emit(row);
}

void transpose_blocks(DType dtype, int dst, int src, int64_t repeat, int64_t dst_stride, int64_t src_stride,
                      bool dst_high, bool src_high) {
    op::TransposeBlocks row;
    for (int block = 0; block < 16; ++block) {
        row.dst[block] = in_ub({addresses_in(dst & 6)[block], dtype});
        row.src[block] = in_ub({addresses_in(src & 6)[block], dtype});
    }
    row.repeat = repeat, row.dst_rep = dst_stride, row.src_rep = src_stride;
    row.dst_high = dst_high, row.src_high = src_high;
    emit(row);
}

void set_addresses(int number, const uint64_t addresses[]) { std::copy_n(addresses, 8, addresses_in(number)); }

// The list holds 16 addresses of 16 bits, in blocks.
void load_addresses(int number, Pointer list, bool high_half) {
    const View entries = in_ub(list.as(DType::uint16));
    for (int block = 0; block < 8; ++block) {
        addresses_in(number)[block] = load_bits(entries, 8 * high_half + block) * BLOCK_BYTES;
    }
}

void sort32(Pointer dst, Pointer scores, Pointer indices, int64_t repeat) {
    vec::sort32(in_ub(dst), in_ub(scores), in_ub(indices.as(DType::uint32)), repeat);
}

void merge(Pointer dst, const uint64_t lists[], uint64_t lengths, uint64_t config) {
    AscendC::MrgSort4Info info;
    info.repeatTimes = field(config, 0, 8), info.validBit = field(config, 8, 4);
    info.ifExhaustedSuspension = field(config, 12, 1);
    View views[4];
    for (int list = 0; list < 4; ++list) {
        info.elementLengths[list] = field(lengths, 16 * list, 16);
        if (info.validBit >> list & 1) views[list] = in_ub({lists[list], dst.dtype});
    }
    vec::merge(in_ub(dst), {views, views + 1, views + 2, views + 3}, info);
}

void merge(Pointer dst, uint64_t packed_lists, uint64_t lengths, uint64_t config) {
    uint64_t lists[4];
    for (int list = 0; list < 4; ++list) lists[list] = 8 * field(packed_lists, 16 * list, 16);
    merge(dst, lists, lengths, config);
}

}  // namespace npuviz::intrinsic
