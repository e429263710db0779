#include "npuviz/cube/mmad.h"

#include "cube.h"

namespace npuviz {
namespace {

struct Hf32Registers : CoreState {
    bool on = false, ties_away = false;
};

struct UnsetAccumulator : CoreState {
    std::optional<DType> dtype;
};

isa::Hf32 hf32_mode() {
    const Hf32Registers& hf32 = per_core<Hf32Registers>();
    return !hf32.on ? isa::Hf32::OFF : hf32.ties_away ? isa::Hf32::NEAREST_AWAY : isa::Hf32::NEAREST_EVEN;
}

void check_types(const View& dst, const View& a, const View& b, const View* bias) {
    const bool cube_type = types(a.dtype) & types_of(op::Mmad()) & ~types(DType::uint8);  // Ascend C has no such Mmad
    if (!cube_type || b.dtype != a.dtype || dst.dtype != accumulator_of(a.dtype)) {
        report_error("illegal-operand",
                     {"cube.product-types",
                      {{"result", name_of(dst.dtype)}, {"left", name_of(a.dtype)}, {"right", name_of(b.dtype)}}});
    } else if (bias && bias->dtype != dst.dtype) {
        report_error("illegal-operand",
                     {"cube.bias-type", {{"result", name_of(dst.dtype)}, {"bias", name_of(bias->dtype)}}});
    }
}

}  // namespace

bool is_ignored_here() {
    if (!is_cube_core()) emit(op::Mmad());  // for its warning, in a kernel that has no cube core
    return !is_cube_core();
}

void check_unit_flag(int64_t flag) {
    if (flag == 1 || flag > 3) report_error("illegal-operand", {"cube.unit-flag", {{"value", flag}}});
}

View in_l0c(const View& tensor, std::optional<DType> dtype) {
    if (tensor.tensor != UNSET_TENSOR || tensor.buffer == Buffer::GM || tensor.offset) return tensor;
    std::optional<DType>& known = per_core<UnsetAccumulator>().dtype;
    if (dtype) known = dtype, report_warning("uninitialized", {"cube.unset-accumulator"});
    return known ? view_at(Buffer::L0C, 0, *known) : tensor;
}

void multiply(const View& given, const View& a, const View& b, const View* bias, const AscendC::MmadParams& params) {
    if (is_ignored_here()) return;
    const View dst = in_l0c(given, accumulator_of(a.dtype));
    check_types(dst, a, b, bias);
    check_unit_flag(params.unitFlag);
    if (a.dtype == DType::int4 && params.k % 2) report_error("illegal-operand", {"cube.odd-depth", {{"k", params.k}}});
    const bool starts_at_zero = params.cmatrixInitVal && (bias || !params.isBias);
    if (bias && starts_at_zero) report_warning("illegal-operand", {"cube.drops-bias"});
    op::Mmad mmad;
    mmad.dst = dst, mmad.a = a, mmad.b = b;
    mmad.m = params.m, mmad.k = params.k, mmad.n = params.n;
    mmad.vector = params.m == 1, mmad.pads_k = params.kDirectionAlign, mmad.nibbles = a.dtype == DType::int4;
    mmad.hf32 = a.dtype == DType::float32 ? hf32_mode() : isa::Hf32::OFF;
    const bool starts_at_bias = !starts_at_zero && (bias ? bias->buffer != Buffer::L0C : params.cmatrixSource);
    mmad.accumulate = !starts_at_zero && !starts_at_bias;
    if (starts_at_bias && bias && bias->buffer != Buffer::BT) {
        report_error("illegal-operand", {"cube.bias-place", {{"buffer", name_of(bias->buffer)}}});
    }
    if (starts_at_bias) mmad.bias = bias ? *bias : view_at(Buffer::BT, 0, dst.dtype);
    params.unitFlag >= 2 ? emit_with_unit_flag(mmad) : emit(mmad);
}

}  // namespace npuviz

namespace AscendC {

void SetHF32Mode(bool on) { npuviz::per_core<npuviz::Hf32Registers>().on = on; }
void SetHF32Mode(HF32Mode mode) { SetHF32Mode(mode == HF32Mode::ENABLE); }
void SetHF32TransMode(bool ties_away) { npuviz::per_core<npuviz::Hf32Registers>().ties_away = ties_away; }
void SetHF32TransMode(HF32TransMode mode) { SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO); }

}  // namespace AscendC
