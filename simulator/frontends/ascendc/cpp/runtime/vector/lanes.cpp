#include "lanes.h"

#include <algorithm>
#include <cinttypes>

namespace npuviz::vec {
namespace {

using AscendC::FULL_MASK;

uint64_t low_bits(int64_t count) { return count >= 64 ? FULL_MASK : count <= 0 ? 0 : (uint64_t{1} << count) - 1; }

constexpr uint64_t MOST_COUNTED = (1 << 24) - 1;

void set_leading(int64_t lanes) { set_mask_bits(low_bits(lanes - 64), low_bits(lanes)); }

void check_leading(int64_t count, int64_t lanes) {
    if (count < 0) report_error("illegal-operand", {"vector.negative-mask", {{"count", count}}});
    if (count > lanes) report_warning("illegal-operand", {"vector.wide-mask", {{"count", count}, {"most", lanes}}});
}

// A number of lanes becomes bits in either mode, and counter mode then reads those bits as a count.
void load_mask(const Mask& mask, int64_t lanes) {
    if (mask.words) return set_mask_bits(lanes > 64 ? mask.words[1] : 0, mask.words[0]);
    set_leading(mask.leading);
    const uint64_t count = per_core<MaskState>().low;
    if (!per_core<MaskState>().counts) return check_leading(mask.leading, lanes);
    if (mask.leading > 1 && count <= MOST_COUNTED) {
        report_warning("illegal-operand", {"vector.lanes-as-count", {{"lanes", mask.leading}, {"count", count}}});
    }
}

int64_t controls_for(const Row& row) {
    static const int64_t multiply_adds[] = {op::Axpy().opcode, op::Mla().opcode, op::Madd().opcode,
                                            op::Maddrelu().opcode};
    const bool multiplies = std::count(std::begin(multiply_adds), std::end(multiply_adds), row.opcode);
    return per_core<Overflow>().controls | (multiplies ? int64_t{isa::Control::ROUNDS_PRODUCTS} : 0);
}

void cover_as_left(fields::Vector& row, int64_t lanes, const MaskState& state) {
    if (state.counts) {
        const bool is_count = state.low <= MOST_COUNTED;
        if (!is_count && !is_cube_core()) report_error("illegal-operand", {"vector.bits-as-count"});
        row.mask_mode = isa::Mask::COUNTER, row.mask = is_count ? state.low : 0;
        return;
    }
    const uint64_t low = state.low & low_bits(lanes), high = state.high & low_bits(lanes - 64);
    const int64_t enabled = __builtin_popcountll(low) + __builtin_popcountll(high);
    if (state.is_leftover && enabled < lanes && !is_cube_core()) {
        report_warning("state-left-on", {"vector.leftover-mask", {{"enabled", enabled}, {"lanes", lanes}}});
    }
    if (low == low_bits(enabled) && high == low_bits(enabled - 64)) {
        row.mask_mode = isa::Mask::LEADING, row.mask = enabled;
    } else {
        row.mask_mode = isa::Mask::BITS, row.mask = low, row.mask_high = high;
    }
}

int64_t lanes_in(const fields::Vector& row) {
    const auto lanes = [](const Operand& operand) { return operand.dtype ? lanes_of(DType(operand.dtype)) : 128; };
    return std::min(lanes(row.dst), lanes(row.src0));
}

struct Registers : CoreState {
    View compare, sum;
};

View special_register(View& view, const char* name, int64_t address, int64_t bytes) {
    if (view.tensor == UNSET_TENSOR) view = local_tensor(name, Buffer::REG, address, bytes, DType::uint8);
    return view;
}

}  // namespace

Mask::Mask(int64_t lanes) : leading(lanes) {}

Extent::Extent(int64_t count, bool sets_mask) : form(COUNT), sets_mask(sets_mask), mask(count) {}

Extent::Extent(const Mask& mask, int64_t repeat, const AscendC::UnaryRepeatParams& strides, bool sets_mask)
    : form(UNARY),
      sets_mask(sets_mask),
      mask(mask),
      repeat(repeat),
      strides(strides.dstBlkStride, strides.srcBlkStride, 1, strides.dstRepStride, strides.srcRepStride, 8) {}

Extent::Extent(const Mask& mask, int64_t repeat, const AscendC::BinaryRepeatParams& strides, bool sets_mask)
    : form(BINARY), sets_mask(sets_mask), mask(mask), repeat(repeat), strides(strides) {}

Types same_widths(const Row& row) {
    Types widened = 0;
    for (const Types width : {ANY_8_BITS, ANY_16_BITS, ANY_16_OR_32_BITS & ~ANY_16_BITS}) {
        if (types_of(row) & width) widened |= width;
    }
    return widened;
}

Value list_of(Types set) {
    std::vector<Value> names;
    for (; set; set &= set - 1) names.push_back(name_of(DType(__builtin_ctzll(set))));
    return one_of(names);
}

bool require_type(const View& view, Types allowed) {
    if (types(view.dtype) & allowed) return true;
    report_error("illegal-operand",
                 {allowed ? "vector.wrong-type" : "vector.no-type",
                  {{"tensor", name_of(view)}, {"dtype", name_of(view.dtype)}, {"types", list_of(allowed)}}});
    return false;
}

int64_t narrowed(const char* parameter, int64_t value, int bits) {
    const int64_t kept = value & low_bits(bits);
    if (kept != value) {
        report_error("illegal-operand", {"vector.narrow-field",
                                         {{"parameter", parameter},
                                          {"value", int64_t{int32_t(value)}},
                                          {"bits", bits},
                                          {"kept", kept},
                                          {"most", low_bits(bits)}}});
    }
    return kept;
}

void set_mask_mode(AscendC::MaskMode mode) {
    const bool counts = mode == AscendC::MaskMode::COUNTER;
    MaskState& state = per_core<MaskState>();
    if (state.counts != counts && !is_cube_core()) expect_reset({"runtime.counter-left-on"}, counts);
    state.counts = counts;
}

void set_mask_bits(uint64_t high, uint64_t low) {
    MaskState& state = per_core<MaskState>();
    state.high = high, state.low = low, state.is_leftover = false;
}

void set_mask_length(int64_t length, AscendC::MaskMode mode, DType dtype) {
    if (mode == AscendC::MaskMode::COUNTER) return set_mask_bits(0, length);
    if (length < 0) check_leading(length, 128);
    if (length > 128) {
        report_warning("illegal-operand", {"vector.too-many-lanes",
                                           {{"count", length}, {"dtype", name_of(dtype)}, {"most", lanes_of(dtype)}}});
    }
    set_leading(length);
}

void reset_mask() {
    set_mask_mode(AscendC::MaskMode::NORMAL);
    set_mask_bits(FULL_MASK, FULL_MASK);
}

void abandon_mask() { per_core<MaskState>().is_leftover = true; }

void cover(fields::Vector& row, int64_t lanes, const Mask& mask, int64_t repeat, bool sets_mask) {
    if (sets_mask) load_mask(mask, lanes);
    cover_as_left(row, lanes, per_core<MaskState>());
    row.repeat = repeat, row.controls = controls_for(row);
}

void cover(fields::Vector& row, int64_t lanes, const Extent& extent) {
    if (extent.form != Extent::COUNT || !extent.sets_mask) {
        return cover(row, lanes, extent.mask, extent.repeat, extent.sets_mask);
    }
    row.mask_mode = isa::Mask::COUNTER, row.mask = extent.mask.leading, row.controls = controls_for(row);
    reset_mask();
}

void cover(fields::Vector& row, const Extent& extent) {
    cover(row, lanes_in(row), extent);
    set_strides(row, extent);
}

void set_strides(fields::Vector& row, const Extent& extent) {
    if (extent.form == Extent::COUNT) {
        const auto dense = [&](const Operand& operand) { return lanes_in(row) * (operand.dtype & 15) / BLOCK_BYTES; };
        row.dst_rep = dense(row.dst), row.src0_rep = row.src1_rep = dense(row.src0);
        return;
    }
    const AscendC::BinaryRepeatParams& strides = extent.strides;
    const bool unary = extent.form == Extent::UNARY;
    const bool repeats = row.mask_mode == isa::Mask::COUNTER ? row.mask > lanes_in(row) : row.repeat > 1;
    const auto repeat_stride = [&](const char* name, int64_t value) {
        return repeats ? narrowed(name, value, 8) : value & 255;
    };
    row.dst_blk = narrowed("dstBlkStride", strides.dstBlkStride, unary ? 16 : 8);
    row.src0_blk = narrowed(unary ? "srcBlkStride" : "src0BlkStride", strides.src0BlkStride, unary ? 16 : 8);
    row.src1_blk = narrowed("src1BlkStride", strides.src1BlkStride, 8);
    row.dst_rep = repeat_stride("dstRepStride", strides.dstRepStride);
    row.src0_rep = repeat_stride(unary ? "srcRepStride" : "src0RepStride", strides.src0RepStride);
    row.src1_rep = repeat_stride("src1RepStride", strides.src1RepStride);
}

View staging_area(int64_t bytes, DType dtype) {
    const int64_t address = std::max<int64_t>(capacity_of(Buffer::UB) - AscendC::TMP_UB_SIZE, 0);
    if (allocated_bytes(Buffer::UB) > address && !is_cube_core()) {
        report_warning("overlap", {"vector.staging-area-taken",
                                   {{"size", byte_size(bytes)},
                                    {"address", byte_size(address)},
                                    {"end", byte_size(allocated_bytes(Buffer::UB))}}});
    }
    return local_tensor("staging area", Buffer::UB, address, bytes, dtype);
}

void overwrite(const View& dst, int64_t bits, int64_t count) {
    op::Dup row;
    row.dst = dst, row.scalar = bits, row.mask_mode = isa::Mask::COUNTER, row.mask = count;
    emit(row);
}

View compare_register() { return special_register(per_core<Registers>().compare, "cmpmask", 0, 16); }
View sum_register() { return special_register(per_core<Registers>().sum, "acc_val", BLOCK_BYTES, 4); }

int64_t read_register(const View& special, DType dtype) {
    if (is_cube_core()) return 0;
    op::Load load;
    load.src = special.as(dtype);
    emit(load);
    return load.value;
}

}  // namespace npuviz::vec
