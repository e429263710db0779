#include "npuviz/intrinsics/copies.h"

#include "npuviz/vector/copies.h"
#include "operands.h"

namespace npuviz::intrinsic {
namespace {

AscendC::DataCopyParams in_blocks(const Bursts& bursts) {
    return AscendC::DataCopyParams(bursts.count, bursts.length, bursts.src_gap, bursts.dst_gap);
}

AscendC::DataCopyExtParams in_bytes(const Bursts& bursts) {
    return AscendC::DataCopyExtParams(bursts.count, bursts.length, bursts.src_gap, bursts.dst_gap, 0);
}

}  // namespace

Bursts unpack_bursts(uint64_t config) {
    return {field(config, 4, 12), field(config, 16, 16), field(config, 32, 16), field(config, 48, 16)};
}

void copy_blocks(Buffer to, Pointer dst, Buffer from, Pointer src, const Bursts& bursts) {
    const DType dtype = to == Buffer::GM || src.dtype == DType::uint8 ? dst.dtype : src.dtype;
    const View target = view_of(to, dst).as(dtype), source = view_of(from, src).as(dtype);
    if (to != Buffer::FB) return vec::copy(target, source, in_blocks(bursts));
    op::Copy copy;
    copy.dst = target, copy.src = source, copy.bursts = bursts.count, copy.burst_blocks = 4 * bursts.length;
    copy.src_gap_blocks = bursts.src_gap, copy.dst_gap_blocks = 4 * bursts.dst_gap;
    emit(copy);
}

void copy_bias(uint64_t dst, Pointer src, bool widens, const Bursts& bursts) {
    const Pointer source = widens ? src.as(DType::float16) : sized(src, DType::float32);
    vec::copy(view_of(Buffer::BT, {dst, widens ? DType::float32 : source.dtype}), view_of(Buffer::L1, source),
              in_blocks(bursts));
}

void copy_bytes_in(DType word, Pointer dst, Pointer src, const Bursts& bursts, int64_t left, int64_t right) {
    const DType dtype = sized(src, word).dtype;
    vec::copy_in(in_ub(dst.as(dtype)), view_of(Buffer::GM, src).as(dtype), in_bytes(bursts), {false, left, right, 0});
}

void copy_bytes_out(DType word, Pointer dst, Pointer src, const Bursts& bursts) {
    const DType dtype = sized(dst, word).dtype;
    vec::copy_out(view_of(Buffer::GM, dst).as(dtype), in_ub(src.as(dtype)), in_bytes(bursts));
}

}  // namespace npuviz::intrinsic
