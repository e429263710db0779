#include "npuviz/cube/loads.h"

#include "cube.h"
#include "npuviz/vector/copies.h"

namespace npuviz {

void copy_to_nz(const View& dst, const View& src, const AscendC::Nd2NzParams& params) {
    if (dst.buffer == Buffer::L1 && dst.tensor == FOREIGN_TENSOR && src.buffer == Buffer::UB) {
        unsupported("a source in UB and a destination in L1 that is not a Matmul's TSCM");
    }
    if (dst.buffer == Buffer::UB && src.buffer == Buffer::GM) return vec::copy_strips(dst, src, params);
    op::Nd2Nz move;
    move.dst = dst, move.src = src;
    move.matrices = params.ndNum, move.rows = params.nValue, move.columns = params.dValue;  // int4 counts in bytes
    move.src_row_pitch = params.srcDValue, move.src_matrix_pitch = params.srcNdMatrixStride;
    move.dst_strip_blocks = params.dstNzC0Stride, move.dst_row_blocks = params.dstNzNStride;
    move.dst_matrix_pitch = params.dstNzMatrixStride;
    emit(move);
}

// The chip has no such move: each strip is a copy of its own.
void copy_from_nz(const View& dst, const View& src, const AscendC::Nz2NdParamsFull& params) {
    if (params.dValue % 16) report_error("illegal-operand", {"cube.d-value", {{"value", params.dValue}}});
    op::CopyOut copy;
    copy.bursts = params.nValue, copy.burst_bytes = bytes_of(src.dtype, 16), copy.atomic = atomic_mode();
    copy.dst_gap = bytes_of(src.dtype, params.dstDStride - 16);
    for (int64_t matrix = 0; matrix < params.ndNum; ++matrix) {
        for (int64_t strip = 0; strip < params.dValue / 16; ++strip) {
            copy.dst = dst.at(matrix * params.dstNdMatrixStride + 16 * strip);
            copy.src = src.at(matrix * params.srcNdMatrixStride * 256 + strip * params.srcNStride * 16);
            emit(copy);
        }
    }
}

void load_fractals(const View& dst, const View& src, const AscendC::LoadData2DParams& params) {
    if (params.ifTranspose && is_cube_core() && width_of(src.dtype) != 16) {
        report_error("illegal-operand", {"cube.transposes-16-bit", {{"dtype", name_of(src.dtype)}}});
    }
    op::Load2D load;
    load.dst = dst, load.src = src;
    load.start = params.startIndex, load.repeat = params.repeatTimes, load.src_stride = params.srcStride;
    load.dst_gap = params.dstGap, load.transpose = params.ifTranspose, load.descending = params.addrMode != 0;
    emit(load);
}

void load_squares(const View& dst, const View& src, const AscendC::LoadData2dTransposeParams& params) {
    op::Load2DTranspose load;
    load.dst = dst, load.src = src;
    load.start = params.startIndex, load.repeat = params.repeatTimes, load.src_stride = params.srcStride;
    load.dst_gap = params.dstGap, load.fractal_gap = params.dstFracGap, load.descending = params.addrMode != 0;
    load.nibbles = src.dtype == DType::int4;
    emit(load);
}

void fill_matrix(const View& dst, int64_t repeat, int64_t length, int64_t gap, int64_t bits) {
    fields::Fill fill = dst.buffer == Buffer::L1 ? fields::Fill(op::FillL1()) : op::FillL0();
    fill.dst = dst, fill.repeat = repeat, fill.length = length, fill.gap = gap, fill.value = bits;
    emit(fill);
}

void load_data(const View& dst, const View& src, AscendC::LoadData2DParams params) {
    const bool is_global = src.buffer == Buffer::GM, has_nibbles = src.dtype == DType::int4;
    if (is_cube_core()) {
        if (params.addrMode && dst.buffer != Buffer::L1) report_warning("illegal-operand", {"cube.ignores-direction"});
        if (params.ifTranspose && (is_global || has_nibbles))
            report_warning("illegal-operand", {"cube.ignores-transpose"});
        if (!is_global && dst.buffer == Buffer::L1) return report_no_route(dst, src);
    }
    params.addrMode *= dst.buffer == Buffer::L1, params.ifTranspose &= !is_global && !has_nibbles;
    load_fractals(dst, src, params);
}

void load_data(const View& dst, const View& src, AscendC::LoadData2dTransposeParams params) {
    if (is_cube_core()) {
        if (src.dtype == DType::int4 && dst.buffer == Buffer::L0A) return report_no_route(dst, src);
        if (params.addrMode) report_warning("illegal-operand", {"cube.ignores-direction"});
    }
    params.addrMode = 0;
    load_squares(dst, src, params);
}

void init_matrix(const View& dst, int64_t repeat, int64_t length, int64_t gap, int64_t bits) {
    if (is_cube_core() && width_of(dst.dtype) != 16 && width_of(dst.dtype) != 32) {
        return report_error("illegal-operand", {"cube.fill-type", {{"dtype", name_of(dst.dtype)}}});
    }
    fill_matrix(dst, repeat, length, gap, bits);
}

void report_no_route(const View& dst, const View& src) {
    report_error("illegal-operand",
                 {"cube.no-route",
                  {{"dtype", name_of(src.dtype)}, {"source", name_of(src.buffer)}, {"target", name_of(dst.buffer)}}});
}

void load_bias(const View& dst, const View& src, int64_t count) {
    op::LoadBias load;
    load.dst = dst, load.src = src, load.rows = 1, load.columns = count;
    load.src_strip_pitch = bytes_of(src.dtype, 16), load.dst_strip_pitch = bytes_of(dst.dtype, 16);
    emit(load);
}

}  // namespace npuviz
