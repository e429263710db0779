#include "npuviz/vector/rearranging.h"

#include <algorithm>

#include "lanes.h"
#include "npuviz/vector/copies.h"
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

int64_t plus(int64_t bits, int64_t whole, DType dtype) {
    if (dtype == DType::float16) return bits_of(half(float(from_bits<half>(bits)) + float(whole)));
    return dtype == DType::float32 ? bits_of(from_bits<float>(bits) + float(whole)) : bits + whole;
}

void gather_lanes(const View& dst, const View& src, const View& offsets, uint32_t base_bytes, const Extent& extent) {
    op::Gather row;
    row.dst = dst, row.src0 = src, row.src1 = offsets, row.scalar = base_bytes;
    row.dst_rep = extent.strides.dstRepStride;
    fields::Vector lanes;
    cover(lanes, lanes_of(src.dtype), extent);
    row.mask_mode = lanes.mask_mode, row.mask = lanes.mask, row.mask_high = lanes.mask_high, row.repeat = lanes.repeat;
    emit(row);
}

// The vendor packs each four addresses of a list into one word, over the start of that list.
void take_addresses(const View& list, uint64_t (&addresses)[NCHW_CONV_ADDR_LIST_SIZE]) {
    constexpr uint64_t MOST_BLOCKS = 0x1fff;
    uint64_t packed[NCHW_CONV_ADDR_LIST_SIZE / 4] = {};
    for (int block = 0; block < NCHW_CONV_ADDR_LIST_SIZE; ++block) {
        const uint64_t given = load_bits(list, block), blocks = given / BLOCK_BYTES & MOST_BLOCKS;
        addresses[block] = blocks * BLOCK_BYTES, packed[block / 4] |= blocks << block % 4 * 16;
        if (block == 0 && (uint32_t(given) != addresses[0] || given >> 48)) {
            report_error("illegal-operand", {"vector.packed-list", {{"tensor", name_of(list)}}});
        }
    }
    for (size_t word = 0; word < std::size(packed); ++word) store_bits(list, word, packed[word]);
}

}  // namespace

// The scalar unit writes the first block, or a whole repeat under a mask of bits. Additions then extend that.
void ramp(const View& dst, int64_t first_bits, const Extent& extent) {
    if (is_cube_core()) return emit(op::Iota());
    if (!require_type(dst, types_of(op::Iota()))) return;
    const bool by_count = extent.form == Extent::COUNT;
    const Mask& mask = extent.mask;
    const int64_t lanes = lanes_of(dst.dtype), per_block = lanes / 8, leading = std::min(mask.leading, lanes);
    const Narrow block_stride = extent.strides.dstBlkStride;
    const auto place = [&](int64_t lane) { return lane / per_block * per_block * block_stride + lane % per_block; };
    const auto extend = [&](int64_t to, int64_t from, int64_t step, const Mask& enabled) {
        with_scalar(calls::Adds, dst.at(to), dst.at(from), plus(0, step, dst.dtype),
                    {enabled, 1, AscendC::UnaryRepeatParams(block_stride, block_stride, 8, 8)});
        abandon_mask();
    };
    for (int64_t lane = 0; lane < (mask.words ? lanes : std::min(leading, per_block)); ++lane) {
        if (mask.words && !(mask.words[lane / 64] >> lane % 64 & 1)) continue;
        store_bits(dst, place(lane), plus(first_bits, lane, dst.dtype));
    }
    hand_over_by_fetched_id(PIPE_S, PIPE_V);
    const bool starts_early = !by_count && leading > 0 && leading < per_block;
    if (starts_early) report_error("illegal-operand", {"vector.ramp-below-block", {{"least", per_block}}});
    for (int64_t lane = starts_early ? 0 : per_block; lane < leading; lane += per_block) {
        extend(place(lane), place(lane) - per_block * block_stride, per_block, std::min(leading - lane, per_block));
        barrier(PIPE_V);
    }
    const int64_t repeats = by_count ? ceil_div(mask.leading, lanes) : narrowed("repeatTime", extent.repeat, 8);
    const int64_t pitch = repeats > 1 ? narrowed("dstRepStride", extent.strides.dstRepStride, 8) * per_block : 0;
    for (int64_t repeat = 1; repeat < repeats; ++repeat) {
        const int64_t left = mask.leading - repeat * lanes;
        extend(repeat * pitch, (repeat - 1) * pitch, lanes, by_count ? Mask(std::min(left, lanes)) : mask);
        if (!by_count || left >= lanes) barrier(PIPE_V);
    }
}

void finish_ramp(const View& dst, int64_t count) {
    if (bytes_of(dst.dtype, count) <= BLOCK_BYTES) hand_over(PIPE_V, PIPE_S);
    hand_over(PIPE_S, PIPE_V);
}

void spread(const View& dst, const View& src, int64_t repeat, const AscendC::BrcbRepeatParams& params) {
    require_type(src, types_of(op::Brcb()));
    if (!params.dstBlkStride && repeat) report_warning("illegal-operand", {"vector.zero-block-stride"});
    AscendC::ResetMask();
    op::Brcb row;
    row.dst = dst, row.src = src, row.repeat = repeat;
    row.dst_blk = std::max<int64_t>(params.dstBlkStride, 1), row.dst_rep = params.dstRepStride;
    emit(row);
}

void gather(const View& dst, const View& src, const View& offsets, uint32_t base_bytes, const Extent& extent) {
    require_type(src, same_widths(op::Gather()));
    if (extent.form != Extent::COUNT) return gather_lanes(dst, src, offsets, base_bytes, extent);
    // The count form is the repeat form twice, for the whole repeats and for the tail, in whatever mode is on.
    const int64_t count = extent.mask.leading, lanes = lanes_of(src.dtype), tail = count % lanes;
    const int64_t repeats = count / lanes & AscendC::MAX_REPEAT_TIMES;
    if (repeats * lanes + tail < count) {
        report_error(
            "illegal-operand",
            {"vector.gather-too-long",
             {{"count", count}, {"gathered", repeats * lanes + tail}, {"most", AscendC::MAX_REPEAT_TIMES * lanes}}});
    }
    const AscendC::UnaryRepeatParams dense;
    if (repeats) gather_lanes(dst, src, offsets, base_bytes, {lanes, repeats, dense});
    if (tail) gather_lanes(dst.at(count - tail), src, offsets.at(count - tail), base_bytes, {tail, 1, dense});
    if (count) abandon_mask();
}

void gather_blocks(const View& dst, const View& src, const View& offsets, int64_t repeat,
                   const AscendC::GatherRepeatParams& params) {
    AscendC::ResetMask();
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
    reset_mask();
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

void transpose(const View& dst, const View& src) {
    require_type(src, same_widths(op::Transpose()));
    op::Transpose row;
    row.dst = dst, row.src = src;
    emit(row);
}

void transpose(const View& dst, const View& src, const View& work, const AscendC::TransposeParamsExt& params) {
    if (params.transposeType == TransposeType::TRANSPOSE_ND2ND_B16) {
        if (params.hSize == 16 && params.wSize == 16) return transpose(dst, src);
        return report_error("illegal-operand", {"vector.not-sixteen-square"});
    }
    const bool channels_first = params.transposeType == TransposeType::TRANSPOSE_NCHW2NHWC;
    if (!channels_first && params.transposeType != TransposeType::TRANSPOSE_NHWC2NCHW)
        unsupported("this transposeType");
    require_type(src, same_widths(op::TransposeMatrix()));
    const int64_t channels = params.cSize, pixels = int64_t{params.hSize} * params.wSize;
    if (!params.nSize || !channels || !pixels) return;
    if (channels == 1) return copy(dst, src, params.nSize * pixels);
    if (bytes_of(src.dtype, pixels) % BLOCK_BYTES) {
        report_error("misaligned", {"vector.ragged-image", {{"size", bytes_of(src.dtype, pixels)}}});
    }
    // The vendor passes squares through `work`: one for each channel and two more, or two for each and one more.
    const int64_t square_bytes = size_of(src.dtype) == 1 ? 1024 : 512;
    overwrite(work.as(DType::uint16), 0, (channels_first ? channels + 2 : 2 * channels + 1) * square_bytes / 2);
    for (int64_t image = 0; image < params.nSize; ++image) {
        op::TransposeMatrix row;
        row.dst = dst.at(image * channels * pixels), row.src = src.at(image * channels * pixels);
        row.rows = channels_first ? channels : pixels, row.columns = channels_first ? pixels : channels;
        emit(row);
    }
    barrier(PIPE_V);
}

void transpose_blocks(const Tensor dst[], const Tensor src[], const TransDataTo5HDParams& params) {
    transpose_listed([&](int block) { return dst[block].view; }, [&](int block) { return src[block].view; }, params);
}

void transpose_blocks(const uint64_t dst[], const uint64_t src[], DType dtype, const TransDataTo5HDParams& params) {
    transpose_listed([&](int block) { return view_at(dst[block], dtype); },
                     [&](int block) { return view_at(src[block], dtype); }, params);
}

void transpose_blocks(const View& dst_list, const View& src_list, DType dtype, const TransDataTo5HDParams& params) {
    if (is_cube_core()) return;
    uint64_t targets[NCHW_CONV_ADDR_LIST_SIZE], sources[NCHW_CONV_ADDR_LIST_SIZE];
    take_addresses(dst_list, targets), take_addresses(src_list, sources);
    hand_over_by_fetched_id(PIPE_S, PIPE_V);
    transpose_blocks(targets, sources, dtype, params);
}

}  // namespace npuviz::vec
