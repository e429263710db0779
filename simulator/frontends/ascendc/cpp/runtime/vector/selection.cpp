#include "npuviz/vector/selection.h"

#include <cinttypes>

#include "lanes.h"

namespace npuviz::vec {
namespace {

using AscendC::CMPMODE;
using AscendC::SELMODE;

// In the order of CMPMODE. Unlike IEEE 754's, the chip's NE is false for NaN.
constexpr int64_t RELATIONS[] = {isa::Relation::LT, isa::Relation::GT, isa::Relation::EQ,
                                 isa::Relation::LE, isa::Relation::GE, isa::Relation::LT | isa::Relation::GT};

struct Gathered : CoreState {
    uint64_t kept = 0;
};

void set_sources(fields::Vector& row, const View& src0, Other src1) {
    row.src0 = src0, row.scalar = src1.bits;
    if (src1.tensor) row.src1 = *src1.tensor;
}

op::Compare comparison(const View& dst, const View& src0, Other src1, CMPMODE mode) {
    if (mode > CMPMODE::NE) stop("illegal-operand", {"vector.no-such-comparison", {{"value", static_cast<int>(mode)}}});
    if (src0.dtype == DType::int32 && mode != CMPMODE::EQ) {
        report_error("illegal-operand", {"vector.int32-comparison", {{"tensor", name_of(src0)}}});
    }
    require_type(src0, types_of(op::Compare()));
    op::Compare row;
    row.dst = dst.as(DType::uint8), row.mode = RELATIONS[static_cast<int>(mode)];
    set_sources(row, src0, src1);
    return row;
}

void move_register(const View& dst, const View& src) {
    op::MoveRegister row;
    row.dst = dst.as(DType::uint8), row.src = src.as(DType::uint8), row.size_bytes = 16;
    emit(row);
}

void choose(const View& dst, const View& bits, const View& src0, Other src1, SELMODE mode, const Extent& extent) {
    require_type(src0, same_widths(op::Select()));
    op::Select row;
    row.dst = dst, row.extra = bits.as(DType::uint8), row.mode = mode != SELMODE::VSEL_CMPMASK_SPR;
    set_sources(row, src0, src1);
    cover(row, extent);
    emit(row);
}

// The instruction has room for two sources only, so the third goes through the compare register.
void load_third_source(const View& bits, DType dtype, Other src1, SELMODE mode) {
    View source = bits;
    if (!src1.tensor || mode == SELMODE::VSEL_TENSOR_TENSOR_MODE) {
        constexpr int64_t COPIES = 32;
        if (src1.tensor) dtype = DType::uint32;
        source = staging_area(bytes_of(dtype, COPIES), dtype);
        overwrite(source, src1.tensor ? local_address(bits) : src1.bits, COPIES);
        barrier(PIPE_V);
    }
    set_compare_mask(source);
    barrier(PIPE_V);
}

}  // namespace

// It takes no notice of the mask, and so does only whole repeats.
void compare(const View& dst, const View& src0, Other src1, CMPMODE mode, const Extent& extent) {
    op::Compare row = comparison(dst, src0, src1, mode);
    const int64_t lanes = lanes_of(src0.dtype), count = extent.mask.leading;
    if (extent.form == Extent::COUNT) {
        if (count % lanes) {
            report_warning("misaligned", {"vector.comparison-truncated",
                                          {{"count", count},
                                           {"dtype", name_of(src0.dtype)},
                                           {"compared", count - count % lanes},
                                           {"lanes", lanes}}});
        }
        row.mask_mode = isa::Mask::COUNTER, row.mask = count - count % lanes;
    } else {
        row.repeat = extent.repeat;
        set_strides(row, extent);
    }
    emit(row);
}

void compare_into_register(const View& src0, const View& src1, CMPMODE mode, const Extent& extent) {
    op::Compare row = comparison(compare_register(), src0, {&src1, 0}, mode);
    cover(row, extent);
    emit(row);
}

void get_compare_mask(const View& dst) { move_register(dst, compare_register()); }
void set_compare_mask(const View& src) { move_register(compare_register(), src); }

void select(const View& dst, const View& bits, const View& src0, Other src1, SELMODE mode, const Extent& given) {
    if (is_cube_core()) return emit(op::Select());
    Extent extent = given;
    if (!std::exchange(extent.sets_mask, true) && !extent.mask.words && !extent.mask.leading) {
        report_warning("illegal-operand", {"vector.select-sets-mask"});
    }
    const bool is_scalar_mode = mode == SELMODE::VSEL_TENSOR_SCALAR_MODE;
    if (src1.tensor && is_scalar_mode) {
        report_error("illegal-operand", {"vector.tensor-in-scalar-mode"});
        fields::Vector unissued;
        return cover(unissued, lanes_of(src0.dtype), extent);
    }
    load_third_source(bits, src0.dtype, src1, mode);
    if (!src1.tensor && !is_scalar_mode) {
        report_error("illegal-operand", {"vector.scalar-in-tensor-mode"});
        if (mode == SELMODE::VSEL_CMPMASK_SPR) return select_by_register(dst, src0, bits.as(src0.dtype), mode, extent);
    }
    choose(dst, bits, src0, src1, mode, extent);
    if (src1.tensor && extent.form == Extent::COUNT) barrier(PIPE_V);
}

void select_by_register(const View& dst, const View& src0, const View& src1, SELMODE mode, const Extent& extent) {
    View bits = compare_register();
    if (mode == SELMODE::VSEL_TENSOR_SCALAR_MODE) {
        return report_error("illegal-operand", {"vector.tensor-in-scalar-mode"});
    }
    if (mode != SELMODE::VSEL_CMPMASK_SPR) bits = view_at(read_register(bits, DType::uint32), DType::uint8);
    choose(dst, bits, src0, {&src1, 0}, mode, extent);
}

void select_register_scalar(const View& dst, const View& bits, const View& src0, const Extent& extent) {
    const int64_t scalar = read_register(compare_register(), src0.dtype);
    choose(dst, bits, src0, {nullptr, scalar}, SELMODE::VSEL_TENSOR_SCALAR_MODE, extent);
}

uint64_t gather_mask(const View& dst, const View& src, Other pattern, bool counts, int64_t count,
                     const AscendC::GatherMaskParams& params) {
    require_type(src, types_of(op::PackRows()));
    op::PackRows row;
    row.dst = dst, row.src = src;
    row.rows = params.repeatTimes, row.row_elems = counts ? count : lanes_of(src.dtype);
    row.src_blk = narrowed("src0BlockStride", params.src0BlockStride, 8);
    if (row.rows > 1) row.src_rep = params.src0RepeatStride;
    if (pattern.tensor) {
        row.bits = pattern.tensor->as(DType::uint8);
        if (row.rows > 1) row.bits_rep = narrowed("src1RepeatStride", params.src1RepeatStride, 8);
    } else {
        row.pattern = pattern.bits;
    }
    set_mask_mode(AscendC::MaskMode::NORMAL);
    set_mask_bits(0, count);
    abandon_mask();
    emit(row);
    return per_core<Gathered>().kept = row.kept;
}

uint64_t kept_count() { return per_core<Gathered>().kept; }

uint64_t gather_mask_as_set(const View& dst, const View& src, Other pattern, const AscendC::GatherMaskParams& params) {
    const MaskState mask = per_core<MaskState>();
    const uint64_t kept = gather_mask(dst, src, pattern, mask.counts, mask.low, params);
    set_mask_mode(mask.counts ? AscendC::MaskMode::COUNTER : AscendC::MaskMode::NORMAL);
    per_core<MaskState>() = mask;
    return kept;
}

}  // namespace npuviz::vec
