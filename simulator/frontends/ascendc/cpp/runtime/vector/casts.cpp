#include "npuviz/vector/casts.h"

#include <algorithm>
#include <cinttypes>
#include <optional>

#include "lanes.h"

AscendC::VdeqInfo::VdeqInfo(const float scales[], const int16_t offsets[], const bool signModes[]) {
    std::copy_n(scales, VDEQ_TENSOR_SIZE, vdeqScale);
    std::copy_n(offsets, VDEQ_TENSOR_SIZE, vdeqOffset);
    std::copy_n(signModes, VDEQ_TENSOR_SIZE, vdeqSignMode);
}

namespace npuviz::vec {
namespace {

using AscendC::RoundMode;

// In the order of RoundMode, which is that of the bits of a Conversion's modes.
constexpr struct {
    const char* name;
    isa::Rounding rounding;
} MODES[] = {
    {"CAST_NONE", isa::Rounding::NEAREST_EVEN},
    {"CAST_RINT", isa::Rounding::NEAREST_EVEN},
    {"CAST_FLOOR", isa::Rounding::FLOOR},
    {"CAST_CEIL", isa::Rounding::CEIL},
    {"CAST_ROUND", isa::Rounding::NEAREST_AWAY},
    {"CAST_TRUNC", isa::Rounding::TRUNCATE},
    {"CAST_ODD", isa::Rounding::ODD},
    {"CAST_HYBRID", isa::Rounding::NEAREST_EVEN},
};

Value list_of_modes(unsigned modes) {
    std::vector<Value> names;
    for (; modes; modes &= modes - 1) names.push_back(MODES[__builtin_ctz(modes)].name);
    return one_of(names);
}

// A conversion that the chip lacks issues no instruction.
bool check_conversion(DType target, DType source, int mode) {
    Types reachable = 0;
    for (const auto& conversion : CONVERSIONS) {
        if (conversion.generation != chip_generation() || conversion.source != source) continue;
        reachable |= types(conversion.target);
        if (conversion.target != target) continue;
        const bool ignores_mode = source == DType::int32 && target == DType::float16;
        if (!ignores_mode && !(conversion.modes >> mode & 1)) {
            report_error("illegal-operand", {"vector.no-such-rounding",
                                             {{"source", name_of(source)},
                                              {"target", name_of(target)},
                                              {"mode", MODES[mode].name},
                                              {"modes", list_of_modes(conversion.modes)}}});
            return false;
        }
        return true;
    }
    report_error("illegal-operand",
                 {reachable ? "vector.no-such-cast" : "vector.no-cast-at-all",
                  {{"source", name_of(source)}, {"target", name_of(target)}, {"targets", list_of(reachable)}}});
    return false;
}

struct Scales : CoreState {
    std::optional<float> to_half;
    std::optional<int64_t> quantizer;
    std::optional<View> quantizers;
};

template <class T>
T given(const std::optional<T>& setting, const char* arguments) {
    if (!setting) stop("illegal-operand", {"vector.no-scale", {{"parameters", arguments}}});
    return *setting;
}

// As the chip keeps one: see the `quantize` instruction.
int64_t quantizer_bits(float scale, int16_t offset, bool is_signed) {
    return bits_of(scale) | int64_t{offset & 0x1ff} << 37 | int64_t{is_signed} << 46;
}

// Two lanes share a byte, so the chip needs them enabled in pairs.
void cast_nibbles(fields::Vector row, const View& dst, const View& src, int mode, const Extent& extent) {
    row.dst = dst, row.src0 = src, row.mode = MODES[mode].rounding;
    cover(row, extent);
    if (extent.form == Extent::COUNT) (dst.dtype == DType::int4 ? row.dst_rep : row.src0_rep) = 2;
    const auto unpaired = [](uint64_t bits) { return (bits ^ bits >> 1) & 0x5555555555555555; };
    if (row.mask_mode == isa::Mask::BITS ? unpaired(row.mask) | unpaired(row.mask_high) : row.mask & 1) {
        report_error("illegal-operand", {"vector.half-byte"});
    }
    emit(row);
}

}  // namespace

int64_t half_scale_bits() { return bits_of(given(per_core<Scales>().to_half, "half scale")); }

void set_half_scale(float scale) { per_core<Scales>().to_half = scale; }

void set_quantizer(float scale, int16_t offset, bool is_signed) {
    per_core<Scales>().quantizer = quantizer_bits(scale, offset, is_signed);
}

void set_quantizers(const View& table, const AscendC::VdeqInfo& info) {
    const View entries = table.as(DType::uint64);
    for (int lane = 0; lane < AscendC::VDEQ_TENSOR_SIZE; ++lane) {
        store_bits(entries, lane, quantizer_bits(info.vdeqScale[lane], info.vdeqOffset[lane], info.vdeqSignMode[lane]));
    }
    per_core<Scales>().quantizers = entries;
}

void cast(const View& dst, const View& src, RoundMode round_mode, const Extent& extent) {
    const int mode = static_cast<int>(round_mode) & 7;
    if (!check_conversion(dst.dtype, src.dtype, mode)) {
        fields::Vector unissued;
        return cover(unissued, std::min(lanes_of(dst.dtype), lanes_of(src.dtype)), extent);
    }
    if (dst.dtype == DType::int4) return cast_nibbles(op::ToInt4(), dst, src, mode, extent);
    if (src.dtype == DType::int4) return cast_nibbles(op::FromInt4(), dst, src, mode, extent);
    op::Conv row;
    row.dst = dst, row.src0 = src;
    if (src.dtype == DType::int32 && dst.dtype == DType::float16) row.scalar = half_scale_bits();
    else row.mode = MODES[mode].rounding;
    cover(row, extent);
    emit(row);
}

void dequantize(const View& dst, const View& src, bool by_table, bool high_half, const Extent& extent) {
    if (src.dtype == DType::int32 && require_type(dst, types(DType::float16))) {
        return cast(dst, src, RoundMode::CAST_NONE, extent);
    }
    op::Quantize row;
    if (!require_type(src, types_of(row)) || !require_type(dst, result_types_of(row))) return;
    const Scales& scales = per_core<Scales>();
    row.dst = dst, row.src0 = src, row.mode = high_half;
    if (by_table) row.extra = given(scales.quantizers, "vdeq, vdeqInfo");
    else row.scalar = given(scales.quantizer, "scale, offset, signMode");
    cover(row, extent);
    if (extent.form == Extent::COUNT) row.dst_rep = row.src0_rep;
    emit(row);
}

}  // namespace npuviz::vec
