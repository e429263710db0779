// Between floats and small integers.
#include <algorithm>

#include "routine.h"

namespace npuviz::library {
namespace {

// How many scales lie along the reduced axis of a [k, n] or, transposed, an [n, k] weight.
int64_t group_count(const Input& scale, const Input& offset, int64_t n, AscendC::AntiQuantShapeInfo shape,
                    bool is_transposed) {
    if (scale.is_scalar()) return 1;
    for (int64_t given : {is_transposed ? shape.scaleWidth : shape.scaleHeight,
                          is_transposed ? shape.offsetWidth : shape.offsetHeight}) {
        if (given) return given;
    }
    for (const Input& input : {scale, offset}) {
        const AscendC::ShapeInfo info = shape_info(input.view);
        if (info.shapeDim == 2) return std::max<int64_t>(info.shape[is_transposed], 1);
    }
    return std::max<int64_t>(scale.view.count / n, 1);
}

}  // namespace

void quantise(const View& dst, const View& src, const View& tmp, Input scale, Input offset, uint32_t channels,
              uint32_t count, AscendC::AscendQuantConfig config) {
    check_operands({src, dst, scale.view, offset.view});
    if (count == WHOLE) count = config.calcCount ? config.calcCount : src.count;
    if (scale.is_scalar()) channels = count;
    if (channels == WHOLE) channels = config.scaleCount ? config.scaleCount : scale.view.count;
    if (count == 0 || channels == 0) return;
    if (count % channels) {
        report_error("illegal-operand", {"vector.count-and-scales", {{"count", count}, {"scales", channels}}});
    }
    Routine routine{tmp, {span_of(src, count), span_of(dst, count)}};
    Method method = src.dtype == DType::float32 ? Method{1, 1, 102, 2.5} : Method{1, 1, 77, 1.6};
    method.slot_size = 2;
    routine.follow(method, channels, quantise_need(count));
    if (!scale.is_scalar()) {
        routine.cycles = cycles_of(Cost::QUANTISE_CHANNELS, {count / channels, channels, channels, src.dtype});
    }
    routine.run([&] {
        Rows{count / channels, channels}.set(rows_of(dst, channels), Formula::QUANTISE,
                                             {rows_of(src, channels), per_column(scale), per_column(offset)});
        // The vendor's routine narrows float scales and offsets where they lie, so they do not serve a second call.
        for (const Input& factors : {scale, offset}) {
            if (factors.is_scalar() || factors.view.dtype != DType::float32) continue;
            Rows{1, channels}.copy(per_column(factors.view.as(DType::float16)), per_column(factors));
        }
    });
}

void dequantise(const View& dst, const View& src, const View& tmp, Input scale, AscendC::DequantParams shape,
                AscendC::DeQuantMode mode) {
    check_operands({dst, src, scale.view}, types(DType::float16, DType::bfloat16, DType::float32));
    if (shape.calCount == 0) return;
    if (mode == AscendC::DeQuantMode::DEQUANT_WITH_SINGLE_ROW && shape.m == 1 && shape.calCount % per_block(dst) == 0 &&
        shape.n % shape.calCount == 0) {
        shape = {shape.n / shape.calCount, shape.calCount, shape.calCount};
    }
    // A 64-bit scale has a float in its low half.
    const bool is_packed = !scale.is_scalar() && scale.view.dtype == DType::uint64;
    const Strided scales = is_packed ? Strided(scale.view.as(DType::float32), 0, 0, 2) : per_column(scale);
    const int64_t pitch = round_up(shape.n, per_block(dst)), row_bytes = 4 * int64_t{shape.n};
    const Need need = dequantise_need(shape.m, shape.n);
    Routine routine{tmp, {span_of(src, int64_t{shape.m} * shape.n), span_of(dst, shape.m * pitch)}};
    routine.take(need, (shape.m + 1) * row_bytes);
    const int64_t round = 1 + (routine.room() - need.least) / std::max<int64_t>(row_bytes, 1);
    routine.cycles = cycles_of(Cost::DEQUANTISE, {shape.m, shape.n, shape.n, dst.dtype, round});
    routine.run([&] {
        Rows{shape.m, shape.calCount}.set(rows_of(dst, pitch), Formula::MULTIPLY, {rows_of(src, shape.n), scales});
    });
}

void antiquantise(const View& dst, const View& src, const View& tmp, Input offset, Input scale, int64_t k,
                  AscendC::AntiQuantShapeInfo shape, bool is_transposed) {
    check_operands({dst, src, offset.view, scale.view}, types(DType::float16, DType::bfloat16));
    if (is_cube_core() || k == 0 || src.count < k) return;
    const int64_t n = src.count / k, groups = group_count(scale, offset, n, shape, is_transposed);
    const int64_t group = ceil_div(k, groups);
    const bool widens = dst.dtype != DType::float16;
    Routine routine{tmp, {span_of(src, n * k), span_of(dst, n * k)}};
    const Need need = antiquantise_need(is_transposed ? n : k, n * k, scale.is_scalar() ? 1 : n, is_transposed);
    if (widens) routine.take(need, need.most);
    routine.cycles =
        scale.is_scalar() ? 79 + 1.4 * n * k / 64 : cycles_of(Cost::ANTIQUANTISE, {k, n, n, dst.dtype, k, widens});
    routine.run([&] {
        View numbers = src;
        if (src.dtype == DType::int4) {
            Rows{1, 2, n * k / 2}.set({dst, 0, 2, 1}, Formula::NIBBLE, {{src.as(DType::uint8), 0, 1, 0}});
            numbers = dst;
        }
        const Formula formula = widens ? Formula::SCALED_SUM : Formula::ANTIQUANTISE;
        const auto weights = [&](const View& view) {
            return is_transposed ? Strided(view, group, k, 1) : Strided(view, group * n, 1, n);
        };
        const auto factors = [&](const Input& input) {
            return is_transposed ? Strided(input, 1, groups, 0) : Strided(input, n, 1, 0);
        };
        // A row here is one group, for all n; the last may be short.
        for (const Rows& rows : {Rows{k / group, group, n}, Rows{1, k % group, n, k / group}}) {
            if (rows.columns) rows.set(weights(dst), formula, {weights(numbers), factors(offset), factors(scale)});
        }
    });
}

}  // namespace npuviz::library
