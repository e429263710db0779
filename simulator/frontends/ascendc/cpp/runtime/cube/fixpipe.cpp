#include "npuviz/cube/fixpipe.h"

#include "cube.h"
#include "npuviz/sync.h"

namespace npuviz {
namespace {

struct FixpipeRegisters : CoreState {
    uint16_t matrices = 1, src_matrix_pitch = 0, dst_matrix_pitch = 0;
    uint64_t word = 0;
    std::optional<View> column_words;
};

struct Conversion {
    const char *name, *name_by_column;
    DType from, to;  // int8 stands for uint8 too
    QuantMode_t mode, by_column;
};

constexpr Conversion CONVERSIONS[] = {
    {"NoQuant", nullptr, DType::float32, DType::float32, NoQuant, NoQuant},
    {"NoQuant", nullptr, DType::int32, DType::int32, NoQuant, NoQuant},
    {"F322F16", nullptr, DType::float32, DType::float16, F322F16, F322F16},
    {"F322BF16", nullptr, DType::float32, DType::bfloat16, F322BF16, F322BF16},
    {"DEQF16", "VDEQF16", DType::int32, DType::float16, DEQF16, VDEQF16},
    {"REQ8", "VREQ8", DType::int32, DType::int8, REQ8, VREQ8},
    {"QF322B8_PRE", "VQF322B8_PRE", DType::float32, DType::int8, QF322B8_PRE, VQF322B8_PRE},
    {"SHIFTS322S16", "VSHIFTS322S16", DType::int32, DType::int16, SHIFTS322S16, VSHIFTS322S16},
};

void check_mode(QuantMode_t mode, DType from, DType to) {
    for (const Conversion& conversion : CONVERSIONS) {
        if (conversion.from != from || conversion.to != (to == DType::uint8 ? DType::int8 : to)) continue;
        if (mode != conversion.mode && mode != conversion.by_column) {
            const Value modes =
                conversion.name_by_column ? one_of({conversion.name, conversion.name_by_column}) : conversion.name;
            report_error("illegal-operand", {"cube.needs-quant-mode",
                                             {{"source", name_of(from)}, {"target", name_of(to)}, {"modes", modes}}});
        }
        return;
    }
    report_error("illegal-operand", {"cube.no-conversion", {{"target", name_of(to)}, {"source", name_of(from)}}});
}

bool is_by_scalar(QuantMode_t mode) {
    return mode == DEQF16 || mode == REQ8 || mode == QF322B8_PRE || mode == SHIFTS322S16;
}
bool is_by_column(QuantMode_t mode) {
    return mode == VDEQF16 || mode == VREQ8 || mode == VQF322B8_PRE || mode == VSHIFTS322S16;
}

void check_form(const View& dst, const View& src, const AscendC::DataCopyCO12DstParams& params) {
    const int64_t unit = params.channelSplit ? 8 : 16;
    if (dst.buffer == Buffer::L1 && (params.nz2ndEn || dst.dtype == src.dtype)) {
        report_error("illegal-operand", {"cube.into-l1"});
    } else if (params.channelSplit && (params.nz2ndEn || dst.dtype != DType::float32)) {
        report_error("illegal-operand", {"cube.channel-split"});
    } else if (!params.nz2ndEn && params.nSize % unit) {
        report_error("illegal-operand", {"cube.whole-strips", {{"value", params.nSize}, {"unit", unit}}});
    } else if (params.nSize > 4095 || (params.nz2ndEn && params.mSize > 8192)) {
        report_error("illegal-operand", {"cube.result-too-large", {{"rows", params.mSize}, {"columns", params.nSize}}});
    } else if (params.dstStride == 0 && (params.nz2ndEn ? params.mSize > 1 : params.nSize > unit)) {
        report_error("illegal-operand", {"cube.no-stride"});
    }
}

void apply_word(op::Fixpipe& move, uint64_t word) {
    if (word >> 36 & 1) unsupported("a shift in its quantisation word (bit 36)");
    move.scale = word & 0xFFFFE000;
    move.zero_point = static_cast<int64_t>(word << 18) >> 55;
}

}  // namespace

void copy_result(const ResultCopy& copy) {
    const int64_t size = size_of(copy.dst.dtype), src_row_bytes = bytes_of(copy.src.dtype, 16);
    const int64_t width = copy.row_major ? 16 : strip_columns(copy.dst.dtype, copy.splits_strips);
    op::Fixpipe move;
    move.rows = copy.rows, move.early_relu = copy.relu, move.atomic = copy.atomic;
    move.src_row_pitch = src_row_bytes, move.src_strip_pitch = copy.src_rows * src_row_bytes;
    move.dst_strip_pitch = copy.row_major ? 16 * size : copy.dst_pitch_bytes;
    move.scales_strip_pitch = 16 * sizeof(uint64_t);
    if (copy.dst.dtype == DType::int16) move.shift = (copy.word.value_or(0) >> 32 & 15) + 1;
    else if (copy.word) apply_word(move, *copy.word);

    auto emit_columns = [&](int64_t first, int64_t count, int64_t strip_width) {
        if (count == 0) return;
        move.dst = copy.dst.at_byte(first / width * move.dst_strip_pitch);
        move.src = copy.src.at(first * copy.src_rows);
        if (copy.column_words) move.scales = copy.column_words->as(DType::uint64).at(first);
        move.columns = count, move.dst_strip_columns = strip_width;
        move.dst_row_pitch = copy.row_major ? copy.dst_pitch_bytes : strip_width * size;
        copy.unit_flag ? emit_with_unit_flag(move) : emit(move);
    };
    // Strips of 8-bit elements merge in pairs, and one that is left over stays narrow.
    const int64_t left_over = width == 32 && copy.columns % 32 <= 16 ? copy.columns % 32 : 0;
    emit_columns(0, copy.columns - left_over, width);
    emit_columns(copy.columns - left_over, left_over, 16);
}

// The instruction, which takes its scales and its count of matrices from registers.
void fixpipe(const View& dst, const View& src, const AscendC::DataCopyCO12DstParams& params) {
    if (is_ignored_here()) return;
    if (dst.buffer != Buffer::GM && dst.buffer != Buffer::L1) return report_no_route(dst, src);
    check_mode(params.quantPre, src.dtype, dst.dtype);
    check_unit_flag(params.unitFlag);
    const FixpipeRegisters& registers = per_core<FixpipeRegisters>();
    ResultCopy copy;
    copy.rows = params.mSize, copy.columns = params.nSize, copy.src_rows = params.srcStride;
    copy.row_major = params.nz2ndEn && dst.buffer == Buffer::GM;
    copy.splits_strips = params.channelSplit && dst.dtype == DType::float32;
    copy.dst_pitch_bytes = params.dstStride * (copy.row_major ? size_of(dst.dtype) : BLOCK_BYTES);
    copy.relu = params.reluPre, copy.unit_flag = params.unitFlag >= 2;
    copy.atomic = dst.buffer == Buffer::GM ? atomic_mode() : isa::Atomic::NONE;
    if (is_by_scalar(params.quantPre)) copy.word = registers.word;
    if (is_by_column(params.quantPre)) {
        copy.column_words = registers.column_words;
        if (!copy.column_words) report_error("illegal-operand", {"cube.no-scales"});
    }
    for (int64_t matrix = 0; matrix < (copy.row_major ? registers.matrices : 1); ++matrix) {
        copy.dst = dst.at(matrix * registers.dst_matrix_pitch);
        copy.src = src.at(matrix * registers.src_matrix_pitch * 256);
        copy_result(copy);
    }
}

// The call sets those registers and leaves them so. It waits for earlier moves if it writes to GM or loads scales.
void fixpipe(const View& dst, const View& given, const View* column_words, const AscendC::FixpipeParamsV220& params,
             AscendC::CO2Layout layout) {
    if (is_ignored_here()) return;
    const View src = in_l0c(given);
    if (column_words && !is_by_column(params.quantPre))
        return report_error("illegal-operand", {"cube.needless-scales"});
    const bool to_rows = layout == AscendC::CO2Layout::ROW_MAJOR, is_global = dst.buffer == Buffer::GM;
    if (to_rows && is_global) AscendC::SetFixpipeNz2ndFlag(params.ndNum, params.srcNdStride, params.dstNdStride);
    if (is_by_scalar(params.quantPre)) AscendC::SetFixpipePreQuantFlag(params.deqScalar);
    if (column_words) set_column_words(*column_words);
    if (is_global || column_words) barrier(PIPE_FIX);
    AscendC::DataCopyCO12DstParams move(params.nSize, params.mSize, params.dstStride, params.srcStride, params.quantPre,
                                        params.reluEn, params.isChannelSplit, to_rows);
    move.unitFlag = params.unitFlag;
    check_form(dst, src, move);
    fixpipe(dst, src, move);
}

void fixpipe(const View& dst, const View& src, const View* column_words, const AscendC::FixpipeBursts& given) {
    const AscendC::Nz2NdParams& to_rows = given.nz2ndParams;
    const uint16_t rows = given.burstLen / 2, columns = to_rows.nz2ndEn ? to_rows.originalNSize : 16 * given.cburstNum;
    const uint32_t burst = to_rows.nz2ndEn ? 0 : given.burstLen * size_of(dst.dtype) / size_of(src.dtype);
    const AscendC::FixpipeParamsV220 params(
        columns, rows, round_up(rows, FRACTAL_ROWS) + FRACTAL_ROWS * given.srcStride, burst + given.dstStride,
        given.reluEn, given.quantParams.quantPre, given.quantParams.deqScalar, to_rows.ndNum, to_rows.srcNdStride,
        to_rows.dstNdStride, given.unitFlag);
    fixpipe(dst, src, is_by_column(params.quantPre) ? column_words : nullptr, params,
            to_rows.nz2ndEn ? AscendC::CO2Layout::ROW_MAJOR : AscendC::CO2Layout::NZ);
}

void set_column_words(const View& words) { per_core<FixpipeRegisters>().column_words = words; }

}  // namespace npuviz

namespace AscendC {

void SetFixpipeNz2ndFlag(uint16_t ndNum, uint16_t srcNdStride, uint16_t dstNdStride) {
    auto& registers = npuviz::per_core<npuviz::FixpipeRegisters>();
    registers.matrices = ndNum, registers.src_matrix_pitch = srcNdStride, registers.dst_matrix_pitch = dstNdStride;
}

void SetFixpipePreQuantFlag(uint64_t config) { npuviz::per_core<npuviz::FixpipeRegisters>().word = config; }

}  // namespace AscendC
