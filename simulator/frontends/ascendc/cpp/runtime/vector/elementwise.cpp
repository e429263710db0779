#include "npuviz/vector/elementwise.h"

#include "lanes.h"
#include "npuviz/vector/casts.h"

namespace npuviz::vec {

struct Lanewise {
    fields::Vector row;
    Types sources = ANY_TYPE, targets = ANY_TYPE;  // where the call takes fewer than its instruction
};

namespace calls {
const Lanewise Abs{op::Abs()};
const Lanewise Exp{op::Exp()};
const Lanewise Ln{op::Ln()};
const Lanewise Not{op::Not()};
const Lanewise Reciprocal{op::Rec()};
const Lanewise Relu{op::Relu()};
const Lanewise Rsqrt{op::Rsqrt()};
const Lanewise Sqrt{op::Sqrt()};

const Lanewise Add{op::Add()};
const Lanewise AddRelu{op::Addrelu()};
const Lanewise And{op::And()};
const Lanewise Div{op::Div()};
const Lanewise FusedMulAdd{op::Madd()};
const Lanewise Max{op::Max()};
const Lanewise Min{op::Min()};
const Lanewise Mul{op::Mul()};
const Lanewise MulAddRelu{op::Maddrelu()};
const Lanewise Or{op::Or()};
const Lanewise Sub{op::Sub()};
const Lanewise SubRelu{op::Subrelu()};

const Lanewise AddDeqRelu{op::AddreluConv(), types(DType::int32), types(DType::float16)};
const Lanewise AddReluCast{op::AddreluConv(), ~types(DType::int32)};
const Lanewise MulAddDst{op::Mla()};
const Lanewise MulCast{op::MulConv()};
const Lanewise SubReluCast{op::SubreluConv()};

const Lanewise Adds{op::Adds()};
const Lanewise Axpy{op::Axpy()};
const Lanewise LeakyRelu{op::Lrelu()};
const Lanewise Maxs{op::Maxs()};
const Lanewise Mins{op::Mins()};
const Lanewise Muls{op::Muls()};
const Lanewise RoundingShiftRight{op::ShrRound()};
const Lanewise ShiftLeft{op::Shl()};
const Lanewise ShiftRight{op::Shr()};
}  // namespace calls

namespace {

// The chip's And and Or have only 16-bit lanes, and a count is a count of those whatever the tensors' type.
bool works_on_words(const Lanewise& call) { return &call == &calls::And || &call == &calls::Or; }

fields::Vector start(const Lanewise& call, const View& dst, const View& src) {
    const Types sources = works_on_words(call) ? ANY_8_BITS | ANY_16_OR_32_BITS : types_of(call.row) & call.sources;
    if (require_type(src, sources)) require_type(dst, result_types_of(call.row) & call.targets);
    fields::Vector row = call.row;
    row.dst = dst, row.src0 = src;
    return row;
}

void finish(fields::Vector& row, const Extent& extent) {
    cover(row, extent);
    emit(row);
}

// The chip has no such instruction. The sums go through the staging area, and then through both sources in turn.
void add_dequantize_rectify(const View& dst, const View& src0, const View& src1, const Extent& whole) {
    constexpr int64_t LANES = 64, PIECE = AscendC::TMP_UB_SIZE / sizeof(int32_t);
    const bool by_count = whole.form == Extent::COUNT;
    const int64_t total = by_count ? whole.mask.leading : narrowed("repeatTime", whole.repeat, 8) * LANES;
    const AscendC::BinaryRepeatParams given = by_count ? AscendC::BinaryRepeatParams(1, 1, 1, 4, 8, 8) : whole.strides;
    const float scale = from_bits<float>(half_scale_bits());
    for (int64_t done = 0; done < total; done += PIECE) {
        const int64_t count = std::min(total - done, PIECE), repeat_bytes = done / LANES * BLOCK_BYTES;
        const auto next = [&](const AscendC::BinaryRepeatParams& strides) {
            return by_count ? Extent(count) : Extent(whole.mask, count / LANES, strides, whole.sets_mask);
        };
        const View first = src0.at_byte(repeat_bytes * given.src0RepStride), floats = first.as(DType::float32);
        const View second = src1.at_byte(repeat_bytes * given.src1RepStride), halves = second.as(DType::float16);
        const View sums = staging_area(round_up(4 * count, BLOCK_BYTES), DType::int32), zeros = sums.as(DType::float16);
        binary(calls::Add, sums, first, second,
               next({1, given.src0BlkStride, given.src1BlkStride, 8, given.src0RepStride, given.src1RepStride}));
        barrier(PIPE_V);
        cast(floats, sums, AscendC::RoundMode::CAST_NONE, next({}));
        barrier(PIPE_V);
        for (const float factor : {0x1p-17f, scale, 0x1p17f}) {
            with_scalar(calls::Muls, floats, floats, bits_of(factor), next({}));
            barrier(PIPE_V);
        }
        cast(halves, floats, AscendC::RoundMode::CAST_NONE, next({1, 1, 1, 4, 8, 8}));
        barrier(PIPE_V);
        overwrite(zeros, 0, count);
        barrier(PIPE_V);
        binary(calls::Max, dst.at_byte(repeat_bytes * given.dstRepStride), zeros, halves,
               next({given.dstBlkStride, 1, 1, given.dstRepStride, 4, 4}));
        barrier(PIPE_V);
    }
}

}  // namespace

void unary(const Lanewise& call, const View& dst, const View& src, const Extent& extent) {
    fields::Vector row = start(call, dst, src);
    finish(row, extent);
}

void binary(const Lanewise& call, const View& dst, const View& src0, const View& src1, const Extent& extent) {
    fields::Vector row = start(call, dst, src0);
    if (&call == &calls::AddDeqRelu) return add_dequantize_rectify(dst, src0, src1, extent);
    row.src1 = src1;
    if (works_on_words(call) && size_of(dst.dtype) != 2) {
        row.dst.dtype = row.src0.dtype = row.src1.dtype = static_cast<int64_t>(DType::uint16);
    }
    finish(row, extent);
}

void with_scalar(const Lanewise& call, const View& dst, const View& src, int64_t bits, const Extent& extent) {
    fields::Vector row = start(call, dst, src);
    row.scalar = bits;
    finish(row, extent);
}

void fill(const View& dst, int64_t bits, const Extent& extent) {
    require_type(dst, types_of(op::Dup()));
    op::Dup row;
    row.dst = dst, row.scalar = bits;
    finish(row, extent);
}

void whole_tensors(const Lanewise& call, const View& dst, const View& src0, const View& src1) {
    binary(call, dst, src0, src1, Extent(works_on_words(call) ? bytes_of(dst.dtype, dst.count) / 2 : dst.count));
}

}  // namespace npuviz::vec
