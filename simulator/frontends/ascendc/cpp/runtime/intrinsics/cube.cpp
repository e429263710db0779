#include "npuviz/intrinsics/cube.h"

#include "../cube/cube.h"
#include "npuviz/cube/fixpipe.h"
#include "npuviz/cube/loads.h"
#include "npuviz/cube/mmad.h"
#include "npuviz/cube/windows.h"
#include "npuviz/intrinsics/registers.h"
#include "operands.h"

namespace npuviz::intrinsic {

Fractals unpack_fractals(uint64_t config) {
    return {field(config, 0, 16), field(config, 16, 8), field(config, 24, 16), field(config, 44, 16)};
}

Product unpack_product(uint64_t config) {
    const auto size = [&](int first) { return uint16_t(field(config, first, 12)); };
    const auto is_set = [&](int bit) { return field(config, bit, 1) != 0; };
    return {size(0), size(12), size(24), uint8_t(field(config, 55, 2)), is_set(58), is_set(62), is_set(63)};
}

void copy_to_nz(DType word, Pointer dst, Pointer src, uint64_t source, uint64_t target) {
    const DType dtype = sized(src, word).dtype;
    npuviz::copy_to_nz(view_of(Buffer::L1, dst.as(dtype)), view_of(Buffer::GM, src).as(dtype),
                       AscendC::Nd2NzParams(field(source, 4, 12), source >> 16, source >> 32, source >> 48, target,
                                            target >> 16, target >> 32, target >> 48));
}

void load_fractals(Buffer to, Pointer dst, Buffer from, Pointer src, const Fractals& fractals, bool transposes,
                   bool descends) {
    npuviz::load_fractals(view_of(to, dst), view_of(from, src),
                          AscendC::LoadData2DParams(fractals.first, fractals.repeat, fractals.src_stride, 0,
                                                    fractals.dst_gap, transposes, descends));
}

void load_squares(Buffer to, Pointer dst, Pointer src, const Fractals& squares, bool descends, int64_t fractal_gap) {
    npuviz::load_squares(view_of(to, dst), view_of(Buffer::L1, src),
                         AscendC::LoadData2dTransposeParams(squares.first, squares.repeat, squares.src_stride,
                                                            squares.dst_gap, fractal_gap, descends));
}

void load_windows(Buffer to, Pointer dst, Pointer src, uint64_t extent, uint64_t filter) {
    TileParams params;
    params.kExtension = extent, params.mExtension = extent >> 16;
    params.kStartPt = extent >> 32, params.mStartPt = extent >> 48;
    params.strideW = field(filter, 0, 6), params.strideH = field(filter, 6, 6);
    params.filterW = filter >> 12, params.filterH = filter >> 20;
    params.dilationFilterW = filter >> 28, params.dilationFilterH = filter >> 36;
    params.filterSizeW = field(filter, 44, 1), params.filterSizeH = field(filter, 45, 1);
    params.enTranspose = field(filter, 46, 1), params.fMatrixCtrl = field(filter, 47, 1);
    params.channelSize = filter >> 48;
    npuviz::load_windows(view_of(to, dst), view_of(Buffer::L1, src), params, 0, {false, false});
}

void fill_matrix(Buffer buffer, Pointer dst, uint64_t config, int64_t bits, int64_t value_bytes) {
    npuviz::fill_matrix(view_of(buffer, sized(dst, DType(value_bytes))), field(config, 0, 15), field(config, 16, 15),
                        field(config, 32, 15), bits);
}

void multiply(Pointer c, Pointer a, Pointer b, const Product& product) {
    const AscendC::MmadParams params = [&] {
        AscendC::MmadParams made(product.m, product.n, product.k, product.unit_flag, false, product.from_zero);
        made.kDirectionAlign = product.pads_k;
        return made;
    }();
    const bool has_bias = product.from_bias && !product.from_zero;
    // A tile's pointer may have been made fit for UB, and then its high half names no bias.
    const uint64_t bias_address = c.address >> 32 == reachable_in_ub(0) >> 32 ? 0 : c.address >> 32;
    const View bias = has_bias ? view_of(Buffer::BT, {bias_address, c.dtype}) : View();
    npuviz::multiply(view_of(Buffer::L0C, {uint32_t(c.address), c.dtype}), view_of(Buffer::L0A, a),
                     view_of(Buffer::L0B, b), has_bias ? &bias : nullptr, params);
}

void copy_result(Buffer to, Pointer dst, Pointer src, uint64_t sizes, uint64_t modes) {
    if (is_ignored_here()) return;
    const auto mode = QuantMode_t(field(modes, 34, 5));
    if (field(modes, 39, 3) > 1) unsupported("a leaky relu");
    if (mode == VREQ8 || mode == VDEQF16 || mode == VSHIFTS322S16 || mode == VQF322B8_PRE) {
        set_column_words(view_of(Buffer::FB, {128 * uint64_t(field(get_fpc(), 8, 8)), DType::uint64}));
    }
    AscendC::DataCopyCO12DstParams params(field(sizes, 4, 12), sizes >> 16, sizes >> 32, modes, mode,
                                          field(modes, 39, 3), field(modes, 42, 1), field(modes, 43, 1));
    params.unitFlag = field(modes, 32, 2);
    fixpipe(view_of(to, dst), view_of(Buffer::L0C, src), params);
}

}  // namespace npuviz::intrinsic
