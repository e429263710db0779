// How the host functions of the high-level calls read their shapes.
#include <algorithm>
#include <numeric>

#include "../runtime.h"
#include "npuviz/library/scratch_sizes.h"

ge::Shape::Shape(const std::vector<int64_t>& sizes) : sizes_(sizes) {}

ge::graphStatus ge::Shape::SetDim(size_t axis, int64_t size) {
    if (axis >= sizes_.size()) return GRAPH_FAILED;
    sizes_[axis] = size;
    return GRAPH_SUCCESS;
}

int64_t ge::Shape::GetShapeSize() const {
    return sizes_.empty() ? 0 : std::accumulate(sizes_.begin(), sizes_.end(), int64_t{1}, std::multiplies<>());
}

namespace npuviz::library {
namespace {

constexpr int64_t LANES = 64, TILE_ROWS = 8;

int64_t checked(int64_t size) { return std::clamp<int64_t>(size, 1, BLOCK_BYTES); }
int64_t padded(int64_t count, int64_t size) { return round_up(count, BLOCK_BYTES / checked(size)); }
int64_t last_of(const ge::Shape& shape) { return shape.GetDimNum() ? shape.GetDim(shape.GetDimNum() - 1) : 1; }
bool has_whole_tiles(Table x) { return x.rows % TILE_ROWS == 0 && x.columns % LANES == 0; }

}  // namespace

Table table_of(const ge::Shape& shape, int64_t size) {
    return {shape.GetShapeSize() / std::max<int64_t>(last_of(shape), 1), last_of(shape), checked(size)};
}

Table padded_table_of(const ge::Shape& shape, int64_t size) {
    return {shape.GetDim(0), padded(shape.GetDim(1), size), checked(size)};
}

Table sequences_of(const ge::Shape& shape, int64_t size) {
    if (shape.GetDimNum() < 3) return table_of(shape, size);
    return {shape.GetDim(0) * shape.GetDim(1), shape.GetDim(2), checked(size)};
}

Table groups_of(const ge::Shape& shape, int64_t size, int64_t groups) {
    const int64_t channels = groups ? shape.GetDim(1) / groups : 0;
    return {shape.GetDim(0) * groups, channels * padded(shape.GetDim(2) * shape.GetDim(3), size), checked(size)};
}

SoftmaxPlan plan_of(SoftmaxKind kind, const ge::Shape& shape, uint32_t data_size, uint32_t statistic_size,
                    bool is_basic, bool is_compact) {
    const Table x = table_of(shape, data_size);
    return {kind,     uint32_t(x.rows), uint32_t(x.columns), data_size, uint32_t(checked(statistic_size)),
            is_basic, is_compact};
}

Need softmax_need(const SoftmaxPlan& plan) { return plan.rows ? Need{plan.most_bytes(), plan.least_bytes()} : Need{}; }

Need power_need(const ge::Shape& base, const ge::Shape& exponent, bool is_integer, int64_t size) {
    const auto is_scalar = [](const ge::Shape& shape) { return shape.GetDimNum() == 1 && shape.GetDim(0) == 1; };
    return power_need((is_scalar(base) ? exponent : base).GetShapeSize(), is_scalar(base) || is_scalar(exponent),
                      is_integer, size);
}

Need rms_norm_need(const ge::Shape& shape, int64_t size, bool is_basic) {
    const Table x = sequences_of(shape, size);
    return is_basic && (!has_whole_tiles(x) || x.columns >= 2048) ? UNKNOWN_NEED : rms_norm_need(x);
}

Need deep_norm_need(const ge::Shape& shape, int64_t size, bool reuses_source, bool is_basic) {
    const Table x = sequences_of(shape, size);
    return is_basic && !has_whole_tiles(x) ? UNKNOWN_NEED : layer_norm_need(x, reuses_source);
}

Need batch_norm_need(const ge::Shape& shape, const ge::Shape& original, int64_t size, bool is_basic) {
    const Table x{original.GetDim(0), shape.GetDim(1) * shape.GetDim(2), checked(size)};
    return is_basic && !has_whole_tiles(x) ? UNKNOWN_NEED : batch_norm_need(x, is_basic);
}

Need reduction_need(Reduction reduction, const ge::Shape& shape, ge::DataType type, AscendC::ReducePattern pattern,
                    bool reuses_source) {
    const int64_t size = type == ge::DT_FLOAT16 ? 2 : type == ge::DT_UINT8 ? 1 : 4;
    return reduction_need(reduction, {shape.GetDim(0), shape.GetDim(1), size}, pattern, reuses_source);
}

Need broadcast_need(const ge::Shape& src, const ge::Shape& dst, int64_t size) {
    const Table given = table_of(src, size);
    return broadcast_need(table_of(dst, size), given.rows, given.columns);
}

Need format_need(const ge::Shape& src, const ge::Shape& dst, ge::DataType type, AscendC::TransDataConfig formats) {
    using AscendC::DataFormat;
    constexpr int64_t C0 = 16;
    const bool packs = formats.srcFormat == DataFormat::NCDHW;
    const std::vector<int64_t> plain = (packs ? src : dst).GetDims(), packed = (packs ? dst : src).GetDims();
    const bool is_16_bits =
        type == ge::DT_FLOAT16 || type == ge::DT_BF16 || type == ge::DT_INT16 || type == ge::DT_UINT16;
    if (plain.size() != 5 || !is_16_bits || (!packs && formats.dstFormat != DataFormat::NCDHW)) return UNKNOWN_NEED;
    const int64_t n = plain[0], c1 = ceil_div(plain[1], C0), d = plain[2], h = plain[3], w = plain[4];
    const DataFormat format = packs ? formats.dstFormat : formats.srcFormat;
    const bool agrees =
        format == DataFormat::NDC1HWC0
            ? packed == std::vector{n, d, c1, h, w, C0}
            : format == DataFormat::FRACTAL_Z_3D && packed == std::vector{d, c1, h, w, ceil_div(n, C0), C0, C0};
    return agrees ? format_need(formats, plain.data()) : UNKNOWN_NEED;
}

Need select_need(const ge::Shape& first, const ge::Shape& second, const ge::Shape& mask, int64_t mask_size,
                 bool reuses_mask) {
    const ge::Shape& src = first.GetShapeSize() <= 1 ? second : first;
    const bool copies_mask = !reuses_mask && last_of(mask) != last_of(src) && last_of(mask) > 1;
    return select_need(src.GetShapeSize(), copies_mask ? mask_size : 0);
}

Need antiquantise_need(const ge::Shape& src, const ge::Shape& scale, bool is_transposed, ge::DataType to) {
    if (to == ge::DT_FLOAT16) return {};
    return antiquantise_need(src.GetDim(0), src.GetShapeSize(), std::max<int64_t>(scale.GetShapeSize(), 1),
                             is_transposed);
}

}  // namespace npuviz::library
