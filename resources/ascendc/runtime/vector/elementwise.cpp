#include "npuviz/vector/elementwise.h"

#include "lanes.h"

namespace npuviz::vec {

struct Lanewise {
    fields::Vector row;
    Types sources;
    Types targets = 0;  // where dst may differ from the sources
};

namespace {

constexpr Types HALF = types(DType::float16);
constexpr Types WORDS = types(DType::int16, DType::uint16);
constexpr Types INTEGERS = WORDS | types(DType::int32, DType::uint32);
constexpr Types WITH_RELU = FLOATS | types(DType::int16);

}  // namespace

namespace calls {
const Lanewise Abs{op::Abs(), FLOATS};
const Lanewise Exp{op::Exp(), FLOATS};
const Lanewise Ln{op::Ln(), FLOATS};
const Lanewise Not{op::Not(), WORDS};
const Lanewise Reciprocal{op::Rec(), FLOATS};
const Lanewise Relu{op::Relu(), FLOATS | types(DType::int32)};
const Lanewise Rsqrt{op::Rsqrt(), FLOATS};
const Lanewise Sqrt{op::Sqrt(), FLOATS};

const Lanewise Add{op::Add(), NUMBERS};
const Lanewise AddRelu{op::Addrelu(), WITH_RELU};
const Lanewise And{op::And(), ANY_16_OR_32_BITS | ANY_8_BITS};
const Lanewise Div{op::Div(), FLOATS};
const Lanewise FusedMulAdd{op::Madd(), FLOATS};
const Lanewise Max{op::Max(), NUMBERS};
const Lanewise Min{op::Min(), NUMBERS};
const Lanewise Mul{op::Mul(), NUMBERS};
const Lanewise MulAddRelu{op::Maddrelu(), FLOATS};
const Lanewise Or{op::Or(), ANY_16_OR_32_BITS | ANY_8_BITS};
const Lanewise Sub{op::Sub(), NUMBERS};
const Lanewise SubRelu{op::Subrelu(), WITH_RELU};

const Lanewise AddDeqRelu{op::AddreluConv(), types(DType::int32), HALF};
const Lanewise AddReluCast{op::AddreluConv(), WITH_RELU, HALF | types(DType::int8)};
const Lanewise MulAddDst{op::Mla(), FLOATS, FLOATS};
const Lanewise MulCast{op::MulConv(), HALF, ANY_8_BITS};
const Lanewise SubReluCast{op::SubreluConv(), WITH_RELU, HALF | types(DType::int8)};

const Lanewise Adds{op::Adds(), NUMBERS};
const Lanewise Axpy{op::Axpy(), FLOATS, FLOATS};
const Lanewise LeakyRelu{op::Lrelu(), FLOATS};
const Lanewise Maxs{op::Maxs(), NUMBERS};
const Lanewise Mins{op::Mins(), NUMBERS};
const Lanewise Muls{op::Muls(), NUMBERS};
const Lanewise RoundingShiftRight{op::ShrRound(), INTEGERS};
const Lanewise ShiftLeft{op::Shl(), INTEGERS};
const Lanewise ShiftRight{op::Shr(), INTEGERS};
}  // namespace calls

namespace {

// The chip's And and Or have only 16-bit lanes, and a count is a count of those whatever the tensors' type.
bool works_on_words(const Lanewise& call) { return &call == &calls::And || &call == &calls::Or; }

fields::Vector start(const Lanewise& call, const View& dst, const View& src) {
    if (require_type(src, call.sources) && call.targets) require_type(dst, call.targets);
    fields::Vector row = call.row;
    row.dst = dst, row.src0 = src;
    return row;
}

void finish(fields::Vector& row, const Extent& extent) {
    cover(row, extent);
    emit(row);
}

}  // namespace

void unary(const Lanewise& call, const View& dst, const View& src, const Extent& extent) {
    fields::Vector row = start(call, dst, src);
    finish(row, extent);
}

void binary(const Lanewise& call, const View& dst, const View& src0, const View& src1, const Extent& extent) {
    fields::Vector row = start(call, dst, src0);
    row.src1 = src1;
    if (works_on_words(call) && size_of(dst.dtype) != 2) {
        row.dst.dtype = row.src0.dtype = row.src1.dtype = static_cast<int64_t>(DType::uint16);
    }
    if (&call == &calls::AddDeqRelu) row.scalar = half_scale_bits();
    finish(row, extent);
}

void with_scalar(const Lanewise& call, const View& dst, const View& src, int64_t bits, const Extent& extent) {
    fields::Vector row = start(call, dst, src);
    row.scalar = bits;
    finish(row, extent);
}

void fill(const View& dst, int64_t bits, const Extent& extent) {
    require_type(dst, ANY_16_OR_32_BITS);
    op::Dup row;
    row.dst = dst, row.scalar = bits;
    finish(row, extent);
}

void whole_tensors(const Lanewise& call, const View& dst, const View& src0, const View& src1) {
    binary(call, dst, src0, src1, Extent(works_on_words(call) ? bytes_of(dst.dtype, dst.count) / 2 : dst.count));
}

}  // namespace npuviz::vec
