#include "npuviz/vector/rearranging.h"

#include <algorithm>

#include "lanes.h"
#include "npuviz/vector/elementwise.h"

namespace npuviz::vec {
namespace {

using AscendC::NCHW_CONV_ADDR_LIST_SIZE;
using AscendC::TransDataTo5HDParams;
using AscendC::TransposeType;

template <class Target, class Source>
void transpose_listed(Target target, Source source, const TransDataTo5HDParams& params) {
    if (is_cube_core()) return;
    op::TransposeBlocks row;
    for (int block = 0; block < NCHW_CONV_ADDR_LIST_SIZE; ++block)
        row.dst[block] = target(block), row.src[block] = source(block);
    if (!(types(DType(row.src->dtype)) & same_widths(row))) require_type(source(0), same_widths(row));
    row.repeat = params.repeatTimes, row.dst_rep = params.dstRepStride, row.src_rep = params.srcRepStride;
    row.dst_high = params.dstHighHalf, row.src_high = params.srcHighHalf;
    emit(row);
}

}  // namespace

void ramp(const View& dst, int64_t first_bits, const Extent& extent) {
    require_type(dst, types_of(op::Iota()));
    op::Iota row;
    row.dst = dst, row.scalar = first_bits;
    cover(row, extent);
    emit(row);
    finish_ramp(dst, extent.repeat > 1 || extent.mask.words ? lanes_of(dst.dtype) : extent.mask.leading);
}

void finish_ramp(const View& dst, int64_t count) {
    if (bytes_of(dst.dtype, count) <= BLOCK_BYTES) hand_over(PIPE_V, PIPE_S);
    hand_over(PIPE_S, PIPE_V);
}

void spread(const View& dst, const View& src, int64_t repeat, const AscendC::BrcbRepeatParams& params) {
    require_type(src, types_of(op::Brcb()));
    op::Brcb row;
    row.dst = dst, row.src = src, row.repeat = repeat;
    row.dst_blk = std::max<int64_t>(params.dstBlkStride, 1), row.dst_rep = params.dstRepStride;
    emit(row);
}

void gather(const View& dst, const View& src, const View& offsets, uint32_t base_bytes, const Extent& extent) {
    require_type(src, same_widths(op::Gather()));
    op::Gather row;
    row.dst = dst, row.src0 = src, row.src1 = offsets, row.scalar = base_bytes;
    row.dst_rep = extent.strides.dstRepStride;
    fields::Vector lanes;
    cover(lanes, lanes_of(src.dtype), extent);
    row.mask_mode = lanes.mask_mode, row.mask = lanes.mask, row.mask_high = lanes.mask_high, row.repeat = lanes.repeat;
    emit(row);
}

void gather_blocks(const View& dst, const View& src, const View& offsets, int64_t repeat,
                   const AscendC::GatherRepeatParams& params) {
    op::GatherBlocks row;
    row.dst = dst, row.src = src, row.offsets = offsets, row.repeat = repeat;
    row.dst_blk = params.dstBlkStride, row.dst_rep = params.dstRepStride;
    emit(row);
}

// `work` gets a block for each weight, and then the gathered blocks of one row.
void interpolate(const View& dst, const View& src, const View& offsets, const View& weights, const View& work,
                 const Mask& mask, const Interpolation& shape) {
    require_type(src, types(DType::float16));
    const KeptInOrder kept;
    const int64_t per_term = shape.weight_per_block ? 8 : 1, lanes = lanes_of(src.dtype);
    const int64_t weight_repeats = ceil_div(shape.rows * shape.terms * per_term, 8);
    const View spread_weights = work.as(src.dtype), terms = spread_weights.at(weight_repeats * lanes);
    for (int64_t done = 0; done < weight_repeats; done += 254) {
        spread(spread_weights.at(done * lanes), weights.at(8 * done), std::min<int64_t>(weight_repeats - done, 254),
               {});
    }
    const Narrow dst_blk = shape.dst_block_stride;
    for (int64_t row = 0; row < shape.rows; ++row) {
        const View sums = dst.at(row * shape.row_pitch_elems);
        const View factors = spread_weights.at_byte(row * shape.terms * per_term * BLOCK_BYTES);
        gather_blocks(terms, src, offsets.at(8 * row * shape.terms), shape.terms, {});
        binary(calls::Mul, terms, terms, factors,
               {mask, shape.terms, AscendC::BinaryRepeatParams(1, 1, shape.weight_per_block, 8, 8, per_term)});
        fill(sums, 0, {mask, 1, AscendC::UnaryRepeatParams(dst_blk, 1, 0, 0)});
        binary(calls::Add, sums, terms, sums,
               {mask, shape.terms, AscendC::BinaryRepeatParams(dst_blk, 1, dst_blk, 0, 8, 0)});
    }
}

void transpose(const View& dst, const View& src, const AscendC::TransposeParamsExt& params) {
    if (params.transposeType == TransposeType::TRANSPOSE_ND2ND_B16) {
        require_type(src, same_widths(op::Transpose()));
        op::Transpose row;
        row.dst = dst, row.src = src;
        return emit(row);
    }
    const bool channels_first = params.transposeType == TransposeType::TRANSPOSE_NCHW2NHWC;
    if (!channels_first && params.transposeType != TransposeType::TRANSPOSE_NHWC2NCHW)
        unsupported("this transposeType");
    require_type(src, same_widths(op::TransposeMatrix()));
    const int64_t channels = params.cSize, pixels = params.hSize * params.wSize;
    for (int64_t image = 0; image < params.nSize; ++image) {
        op::TransposeMatrix row;
        row.dst = dst.at(image * channels * pixels), row.src = src.at(image * channels * pixels);
        row.rows = channels_first ? channels : pixels, row.columns = channels_first ? pixels : channels;
        emit(row);
    }
}

void transpose_blocks(const Tensor dst[], const Tensor src[], const TransDataTo5HDParams& params) {
    transpose_listed([&](int block) { return dst[block].view; }, [&](int block) { return src[block].view; }, params);
}

void transpose_blocks(const uint64_t dst[], const uint64_t src[], DType dtype, const TransDataTo5HDParams& params) {
    transpose_listed([&](int block) { return view_at(dst[block], dtype); },
                     [&](int block) { return view_at(src[block], dtype); }, params);
}

void transpose_blocks(const View& dst_list, const View& src_list, DType dtype, const TransDataTo5HDParams& params) {
    hand_over(PIPE_S, PIPE_V);  // the vendor's call packs the lists with the scalar unit
    transpose_listed([&](int block) { return view_at(load_bits(dst_list, block), dtype); },
                     [&](int block) { return view_at(load_bits(src_list, block), dtype); }, params);
}

}  // namespace npuviz::vec
