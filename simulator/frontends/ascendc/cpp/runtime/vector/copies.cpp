#include "npuviz/vector/copies.h"

#include <cinttypes>
#include <optional>

#include "lanes.h"

namespace npuviz::vec {
namespace {

using AscendC::DataCopyExtParams;
using AscendC::DataCopyParams;
using AscendC::SliceInfo;

enum Pads : int64_t { LEFT_ALONE, WITH_VALUE, WITH_FIRST_ELEMENT };

struct PadValue : CoreState {
    std::optional<int64_t> bits;
};

// An atomic write combines elements of the mode's type, whatever the tensors' is.
template <class Copy>
void aim(Copy& copy, const View& dst, const View& src) {
    const bool atomic = dst.buffer == Buffer::GM && atomic_mode() != isa::Atomic::NONE;
    copy.dst = atomic ? dst.as(atomic_dtype()) : dst;
    copy.src = atomic ? src.as(atomic_dtype()) : src;
    copy.atomic = atomic ? atomic_mode() : isa::Atomic::NONE;
}

// Gaps after a lone burst are never used, and kernels leave anything in them.
DataCopyParams as_the_chip_sees(const DataCopyParams& params) {
    const auto checked = [](const char* name, uint16_t field, Narrow given) {
        return uint16_t(given) == field ? narrowed(name, given, 16) : field;  // else it was assigned since
    };
    const bool skips = params.blockCount > 1;
    return DataCopyParams(params.blockCount, checked("blockLen", params.blockLen, params.as_given[0]),
                          skips ? checked("srcStride", params.srcStride, params.as_given[1]) : 0,
                          skips ? checked("dstStride", params.dstStride, params.as_given[2]) : 0);
}

// Here and in copy_bursts, lengths and gaps are in blocks.
void convert_bias(const View& dst, const View& src, int64_t bursts, int64_t length, int64_t src_gap, int64_t dst_gap) {
    op::LoadBias row;
    row.dst = dst, row.src = src, row.rows = bursts, row.columns = length * BLOCK_BYTES / size_of(src.dtype);
    row.src_strip_pitch = 16 * size_of(src.dtype), row.dst_strip_pitch = 16 * size_of(dst.dtype);
    row.src_row_pitch = (length + src_gap) * BLOCK_BYTES;
    row.dst_row_pitch = row.columns * size_of(dst.dtype) + dst_gap * BLOCK_BYTES;
    emit(row);
}

void copy_bursts(const View& dst, const View& src, int64_t bursts, int64_t length, int64_t src_gap, int64_t dst_gap) {
    if (dst.buffer == Buffer::L1 && dst.tensor == FOREIGN_TENSOR && src.buffer == Buffer::UB) {
        unsupported("a source in UB and a destination in L1 that is not a Matmul's TSCM");
    }
    if (dst.dtype != src.dtype && dst.buffer == Buffer::BT)
        return convert_bias(dst, src, bursts, length, src_gap, dst_gap);
    if (dst.dtype != src.dtype) {
        report_error("illegal-operand",
                     {"vector.copy-converts", {{"source", name_of(src.dtype)}, {"target", name_of(dst.dtype)}}});
    }
    op::Copy copy;
    aim(copy, dst, src);
    copy.bursts = bursts, copy.burst_blocks = length, copy.src_gap_blocks = src_gap, copy.dst_gap_blocks = dst_gap;
    emit(copy);
}

// One dimension of a slice, in elements.
struct Axis {
    int64_t first, pieces, step;
};

void find_axes(Axis axes[], const View& view, const SliceInfo slices[], uint32_t rank) {
    int64_t pitch = 1;
    for (uint32_t axis = 0; axis < rank; ++axis) {
        const SliceInfo& slice = slices[axis];
        const int64_t piece = axis ? 1 : slice.burstLen * BLOCK_BYTES / size_of(view.dtype),
                      step = piece + slice.stride;
        const int64_t span = int64_t{slice.endIndex} - slice.startIndex + 1 + slice.stride;
        axes[axis] = {slice.startIndex * pitch, step ? span / step : 0, step * pitch};
        pitch *= slice.shapeValue ? slice.shapeValue : shape_info(view).shape[axis];
    }
}

void copy_slice_rows(const View& dst, const View& src, const Axis to[], const Axis from[], int axis,
                     int64_t burst_bytes) {
    const View target = dst.at(to[axis].first), source = src.at(from[axis].first);
    for (int64_t piece = 0; axis > 0 && piece < from[axis].pieces; ++piece) {
        copy_slice_rows(target.at(piece * to[axis].step), source.at(piece * from[axis].step), to, from, axis - 1,
                        burst_bytes);
    }
    if (axis > 0) return;
    const auto gap = [&](const View& view, const Axis& along) {
        const int64_t bytes = along.step * size_of(view.dtype) - burst_bytes;
        if (view.buffer == Buffer::GM) return bytes;
        if (bytes % BLOCK_BYTES && along.pieces > 1) {
            report_error("misaligned", {"vector.slice-gap", {{"gap", bytes}, {"tensor", name_of(view)}}});
        }
        return bytes / BLOCK_BYTES;
    };
    const DataCopyExtParams params(from->pieces, burst_bytes, gap(src, *from), gap(dst, *to), 0);
    if (dst.buffer == Buffer::GM) copy_out(target, source, params);
    else copy_in(target, source, params, {});
}

void set_bursts(fields::PaddedCopy& copy, const DataCopyExtParams& params) {
    copy.bursts = params.blockCount, copy.burst_bytes = params.blockLen;
    if (params.blockCount > 1) copy.src_gap = params.srcStride, copy.dst_gap = params.dstStride;
}

}  // namespace

void copy(const View& dst, const View& src, int64_t count) {
    const int64_t bytes = bytes_of(src.dtype, count);
    if (bytes % BLOCK_BYTES && dst.tensor != FOREIGN_TENSOR && src.tensor != FOREIGN_TENSOR) {
        report_warning("misaligned", {"vector.copy-truncated",
                                      {{"count", count},
                                       {"dtype", name_of(src.dtype)},
                                       {"size", bytes},
                                       {"copied", bytes - bytes % BLOCK_BYTES}}});
    }
    copy_bursts(dst, src, 1, bytes / BLOCK_BYTES, 0, 0);
}

void copy(const View& dst, const View& src, const DataCopyParams& given) {
    const DataCopyParams params = as_the_chip_sees(given);
    if (dst.buffer == Buffer::FB) {  // in units of 128 B, and the source's stride runs from start to start
        for (int64_t burst = 0; burst < params.blockCount; ++burst) {
            copy_bursts(dst.at_byte(burst * (params.blockLen + params.dstStride) * 4 * BLOCK_BYTES),
                        src.at_byte(burst * params.srcStride * BLOCK_BYTES), 1, 4 * params.blockLen, 0, 0);
        }
        return;
    }
    const int64_t unit = dst.buffer == Buffer::BT ? 2 : 1;
    copy_bursts(dst, src, params.blockCount, unit * params.blockLen, params.srcStride, unit * params.dstStride);
}

void copy_slices(const View& dst, const View& src, const SliceInfo dst_slices[], const SliceInfo src_slices[],
                 uint32_t rank) {
    if (rank < 1 || rank > AscendC::K_MAX_DIM) {
        return report_error("illegal-operand", {"vector.slice-rank", {{"rank", rank}}});
    }
    Axis to[AscendC::K_MAX_DIM], from[AscendC::K_MAX_DIM];
    find_axes(to, dst, dst_slices, rank);
    find_axes(from, src, src_slices, rank);
    for (uint32_t axis = 0; axis < rank; ++axis) {
        if (to[axis].pieces != from[axis].pieces || dst_slices[axis].burstLen != src_slices[axis].burstLen) {
            report_error("illegal-operand", {"vector.slices-differ",
                                             {{"axis", axis},
                                              {"count", from[axis].pieces},
                                              {"burst", src_slices[axis].burstLen},
                                              {"room", to[axis].pieces},
                                              {"room_burst", dst_slices[axis].burstLen}}});
        }
    }
    copy_slice_rows(dst, src, to, from, rank - 1, src_slices->burstLen * BLOCK_BYTES);
}

DataCopyExtParams widened(const DataCopyParams& given) {
    const DataCopyParams params = as_the_chip_sees(given);
    return {params.blockCount, params.blockLen, params.srcStride, params.dstStride, 0};
}

void copy_in(const View& dst, const View& src, const DataCopyExtParams& params, const Padding& padding) {
    op::CopyIn copy;
    copy.dst = dst, copy.src = src, copy.left_pad = padding.left, copy.right_pad = padding.right;
    set_bursts(copy, params);
    const int64_t most = BLOCK_BYTES / size_of(dst.dtype);
    if (padding.left > most || padding.right > most) {
        report_error(
            "illegal-operand",
            {"vector.padding",
             {{"left", padding.left}, {"right", padding.right}, {"most", most}, {"dtype", name_of(dst.dtype)}}});
    }
    if (params.blockLen % size_of(dst.dtype) && params.blockCount && dst.tensor != FOREIGN_TENSOR) {
        report_warning("misaligned",
                       {"vector.part-of-element", {{"size", params.blockLen}, {"dtype", name_of(dst.dtype)}}});
    }
    if (padding.has_value) set_pad_value(padding.bits);  // one register serves both
    std::optional<int64_t> bits = per_core<PadValue>().bits;
    if (bits && size_of(dst.dtype) == 8) {  // they move as pairs of 32-bit elements
        const int64_t doubled = uint32_t(*bits) * uint64_t{0x100000001};
        if (std::exchange(*bits, doubled) != doubled && (padding.left || padding.right)) {
            report_error("illegal-operand", {"vector.wide-padding", {{"dtype", name_of(dst.dtype)}}});
        }
    }
    if (!padding.left && !padding.right) copy.pads = WITH_FIRST_ELEMENT;
    else if (bits) copy.pads = WITH_VALUE, copy.pad_bits = *bits;
    emit(copy);
}

void copy_out(const View& dst, const View& src, const DataCopyExtParams& params) {
    op::CopyOut copy;
    aim(copy, dst, src);
    set_bursts(copy, params);
    emit(copy);
}

void set_pad_value(int64_t bits) { per_core<PadValue>().bits = bits; }

void copy_lanes(const View& dst, const View& src, const Mask& mask, int64_t repeat,
                const AscendC::CopyRepeatParams& params, bool sets_mask) {
    require_type(src, types_of(op::Move()));
    op::Move row;
    row.dst = dst, row.src0 = src;
    row.dst_blk = params.dstStride, row.src0_blk = params.srcStride;
    if (repeat > 1) row.dst_rep = params.dstRepeatSize, row.src0_rep = params.srcRepeatSize;
    cover(row, lanes_of(src.dtype), mask, repeat, sets_mask);
    // Unlike any other call, Copy counts the elements of each repeat, which may be more than eight blocks.
    if (row.mask_mode == isa::Mask::COUNTER && row.mask <= lanes_of(src.dtype)) row.mask_mode = isa::Mask::LEADING;
    if (row.mask_mode != isa::Mask::COUNTER) return emit(row);
    row.dst_rep = 8 * row.dst_blk, row.src0_rep = 8 * row.src0_blk;
    for (int64_t done = 0, repeats = narrowed("repeatTime", repeat, 8); done < repeats; ++done) {
        op::Move part = row;
        part.dst = dst.at_byte(done * params.dstRepeatSize * BLOCK_BYTES);
        part.src0 = src.at_byte(done * params.srcRepeatSize * BLOCK_BYTES);
        emit(part);
    }
}

}  // namespace npuviz::vec
