// DataCopy with Nd2NzParams into UB. The chip has no such move, so the vendor copies each strip of columns by itself,
// and follows fewer of the parameters than the move into L1 does.
#include "lanes.h"
#include "npuviz/cube/loads.h"
#include "npuviz/vector/copies.h"

namespace npuviz::vec {
namespace {

constexpr int64_t MOST_ROWS = 255;  // of one copy

void warn(const Message& message) { report_warning("illegal-operand", message); }

}  // namespace

void copy_strips(const View& dst, const View& src, const AscendC::Nd2NzParams& params) {
    if (!params.ndNum || !params.nValue || is_cube_core()) return;
    const bool is_float32 = src.dtype == DType::float32;
    const int64_t size = size_of(src.dtype), strip = is_float32 ? 16 : BLOCK_BYTES / size;
    const int64_t strip_blocks = strip * size / BLOCK_BYTES;
    int64_t row_gap = is_float32 ? params.dstNzNStride - strip_blocks : (params.dstNzNStride - 32) / 32;
    if (params.ndNum > 1) warn({"vector.strips-of-one-matrix", {{"value", params.ndNum}}});
    if (params.srcNdMatrixStride || params.dstNzMatrixStride) {
        warn({"vector.strips-shifted", {{"source", params.srcNdMatrixStride}, {"target", params.dstNzMatrixStride}}});
    }
    if (params.nValue > MOST_ROWS && (params.srcDValue != params.dValue || row_gap > 0)) {
        warn({"vector.strips-too-tall", {{"value", params.nValue}, {"most", MOST_ROWS}}});
    }
    if (!is_float32 && params.nValue > 1 && params.dstNzNStride > 1) {
        warn({"vector.strips-adjoin", {{"value", params.dstNzNStride}}});
    }
    if (row_gap < 0 && is_float32 && params.nValue > 1 && params.dValue >= strip) {
        report_error("illegal-operand", {"vector.strip-rows-overlap", {{"value", params.dstNzNStride}}});
    }
    row_gap = std::max<int64_t>(row_gap, 0);
    const View target = dst.at_byte(params.dstNzMatrixStride * size),
               source = src.at_byte(params.srcNdMatrixStride * size);
    for (int64_t column = 0; column < params.dValue; column += strip) {
        const int64_t bytes = std::min(params.dValue - column, strip) * size;
        const int64_t gap = is_float32 && bytes < strip * size ? strip_blocks - ceil_div(bytes, BLOCK_BYTES) : row_gap;
        for (int64_t row = 0; row < params.nValue; row += MOST_ROWS) {
            const AscendC::DataCopyExtParams rows(std::min(params.nValue - row, MOST_ROWS), bytes,
                                                  params.srcDValue * size - bytes, gap, 0);
            copy_in(target.at_byte((column / strip * params.dstNzC0Stride + row * strip_blocks) * BLOCK_BYTES),
                    source.at_byte((row * params.dValue + column) * size), rows, {});
        }
    }
}

}  // namespace npuviz::vec
