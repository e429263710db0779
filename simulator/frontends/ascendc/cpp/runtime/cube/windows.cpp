#include "npuviz/cube/windows.h"

#include <algorithm>

#include "cube.h"

namespace npuviz {
namespace {

struct WindowRegisters : CoreState {
    WindowParams images[2];  // by FmatrixMode; only their sizes and pads count
    int64_t pad_bits = 0, boundary = 0;
    AscendC::LoadDataRepeatParam repeat;
};

void describe_windows(op::Load3DV2& load, const WindowParams& params, bool right_image, int64_t pad_bits,
                      const AscendC::IsResetLoad3dConfig& resets) {
    WindowRegisters& registers = per_core<WindowRegisters>();
    if (resets.isSetFMatrix) registers.images[0] = params;  // even where the load reads the other
    if (resets.isSetPadding) registers.pad_bits = pad_bits;
    const WindowParams& image = registers.images[right_image];
    load.height = image.l1H, load.width = image.l1W, load.pad_bits = registers.pad_bits;
    load.pad_left = image.padList[0], load.pad_right = image.padList[1];
    load.pad_top = image.padList[2], load.pad_bottom = image.padList[3];
    load.stride_x = params.strideW, load.stride_y = params.strideH;
    load.filter_width = params.filterW, load.filter_height = params.filterH;
    load.dilation_x = params.dilationFilterW, load.dilation_y = params.dilationFilterH;
}

}  // namespace

void refuse_taps() {
    if (!is_ignored_here()) report_error("illegal-operand", {"cube.no-taps"});
}

void load_windows(const View& dst, const View& src, const TileParams& params, int64_t pad_bits,
                  const AscendC::IsResetLoad3dConfig& resets) {
    if (is_ignored_here()) return;
    if (params.enSmallK) report_warning("illegal-operand", {"cube.ignores-small-k"});
    if (params.fMatrixCtrl && resets.isSetFMatrix) report_warning("illegal-operand", {"cube.sets-left-image"});
    op::Load3DV2 load;
    describe_windows(load, params, params.fMatrixCtrl, pad_bits, resets);
    load.filter_width += 256 * params.filterSizeW, load.filter_height += 256 * params.filterSizeH;
    if (!(load.filter_width && load.filter_height && load.height && load.width && params.channelSize)) {
        return report_warning("illegal-operand", {"cube.empty-windows"});
    }
    load.order = dst.buffer == Buffer::L0B ? isa::TileOrder::RIGHT
                 : params.enTranspose      ? isa::TileOrder::LEFT_TRANSPOSED
                                           : isa::TileOrder::LEFT;
    if (load.order != isa::TileOrder::LEFT && size_of(src.dtype) == 1) {
        report_error("illegal-operand", {"cube.cannot-transpose", {{"dtype", name_of(src.dtype)}}});
    }
    const WindowRegisters& registers = per_core<WindowRegisters>();
    if (registers.boundary > local_address(src)) {
        load.ring_bytes = registers.boundary, load.ring_end = registers.boundary - local_address(src);
    }
    const int64_t per_byte = src.dtype == DType::int4 ? 2 : 1, c0 = c0_of(src.dtype) / per_byte;
    load.src = src, load.channels = params.channelSize / per_byte;
    load.first_row = params.mStartPt, load.rows = params.mExtension;
    load.first_column = params.kStartPt / per_byte, load.columns = ceil_div(params.kExtension, per_byte);
    const int64_t tile_bytes = ceil_div(load.rows, FRACTAL_ROWS) * ceil_div(load.columns, c0) * FRACTAL_BYTES;
    for (int64_t repeat = 0; repeat < registers.repeat.repeatTime; ++repeat) {
        load.dst = dst.at_byte(repeat * tile_bytes);
        emit(load);
        if (registers.repeat.repeatMode) {
            load.first_column += registers.repeat.repeatStride * c0;
        } else {
            load.first_row += registers.repeat.repeatStride * FRACTAL_ROWS;
        }
    }
}

void load_windows(const View& dst, const View& src, const AscendC::LoadData3DParamsV2Pro& packed) {
    const uint64_t filter = packed.filterConfig, extent = packed.extConfig;
    TileParams params;
    params.strideW = filter, params.strideH = filter >> 8, params.filterW = filter >> 16, params.filterH = filter >> 24;
    params.dilationFilterW = filter >> 32, params.dilationFilterH = filter >> 40;
    params.kExtension = extent, params.mExtension = extent >> 16;
    params.kStartPt = extent >> 32, params.mStartPt = extent >> 48;
    params.channelSize = packed.channelSize, params.enTranspose = packed.enTranspose, params.enSmallK = packed.enSmallK;
    params.filterSizeW = packed.filterSizeW, params.filterSizeH = packed.filterSizeH;
    params.fMatrixCtrl = packed.fMatrixCtrl;
    load_windows(dst, src, params, 0, {false, false});
}

void set_window_padding(int64_t bits) { per_core<WindowRegisters>().pad_bits = bits; }

}  // namespace npuviz

namespace AscendC {

using npuviz::per_core, npuviz::WindowRegisters;

void SetFmatrix(uint16_t l1H, uint16_t l1W, const uint8_t padList[4], const FmatrixMode& mode) {
    npuviz::WindowParams& image = per_core<WindowRegisters>().images[mode == FmatrixMode::FMATRIX_RIGHT];
    image.l1H = l1H, image.l1W = l1W;
    std::copy_n(padList, 4, image.padList);
}

void SetLoadDataBoundary(uint32_t boundary) { per_core<WindowRegisters>().boundary = boundary; }
void SetLoadDataRepeat(const LoadDataRepeatParam& params) { per_core<WindowRegisters>().repeat = params; }

}  // namespace AscendC
