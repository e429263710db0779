#include "npuviz/intrinsics/registers.h"

#include "../core/cores.h"
#include "npuviz/cube/fixpipe.h"
#include "npuviz/cube/mmad.h"
#include "npuviz/cube/windows.h"
#include "npuviz/system.h"
#include "npuviz/vector/casts.h"
#include "npuviz/vector/copies.h"
#include "npuviz/vector/reductions.h"
#include "npuviz/vector/sorting.h"
#include "operands.h"

using namespace npuviz;
using intrinsic::field;

namespace {

// The control register's fields
constexpr int ATOMIC_TYPE = 6, ATOMIC_OPERATION = 9, HF32 = 46, HF32_TIES_AWAY = 47, COUNTER_MASK = 56;
constexpr uint64_t ATOMIC_BITS = 31 << ATOMIC_TYPE;
constexpr uint64_t KEEPS_INFINITIES = 1ull << 48, SATURATES_INTS = 1ull << 53, WRAPS_CASTS = 1ull << 59;
constexpr uint64_t OVERFLOW_BITS = KEEPS_INFINITIES | SATURATES_INTS | WRAPS_CASTS;
// These change no result that the simulator gives: the relu of 50 is refused.
constexpr uint64_t INERT_BITS = 1ull << 3 | 1ull << 50 | 1ull << 51 | 1ull << 60;

// In the order of atomic_type_t, after ATOMIC_NONE.
constexpr DType ATOMIC_TYPES[] = {DType::float32, DType::float16, DType::int16,
                                  DType::int32,   DType::int8,    DType::bfloat16};

struct Registers : CoreState {
    uint64_t control = KEEPS_INFINITIES, scale = 0, fixpipe = 0, scalar_atomic = 0, flags_address = 0;
};

Registers& registers() { return per_core<Registers>(); }

void set_control_field(int first_bit, int width, uint64_t value) {
    set_ctrl((get_ctrl() & ~(((uint64_t{1} << width) - 1) << first_bit)) | value << first_bit);
}

void set_image(uint64_t config, AscendC::FmatrixMode mode) {
    const uint8_t pads[] = {uint8_t(config >> 32), uint8_t(config >> 40), uint8_t(config >> 48), uint8_t(config >> 56)};
    AscendC::SetFmatrix(config >> 16, config, pads, mode);
}

}  // namespace

int64_t get_subblockid() { return sub_block_index(); }
int64_t get_subblockdim() { return task_ratio(); }
int64_t get_coreid() { return core().index + (core().is_cube ? 0 : cube_core_count()); }
int64_t get_arch_ver() { return int64_t{220} << 32; }
int64_t get_sys_cnt() { return steps_on_core(); }

// Ascend C's calls set the mask's mode and the atomic mode without the register.
int64_t get_ctrl() {
    uint64_t bits = registers().control & ~(1ull << COUNTER_MASK | 7 << ATOMIC_TYPE);
    if (atomic_mode() != isa::Atomic::NONE) {
        const int type = std::find(std::begin(ATOMIC_TYPES), std::end(ATOMIC_TYPES), atomic_dtype()) - ATOMIC_TYPES + 1;
        bits = (bits & ~ATOMIC_BITS) | type << ATOMIC_TYPE | (int(atomic_mode()) - 1) << ATOMIC_OPERATION;
    }
    return bits | uint64_t{per_core<vec::MaskState>().counts} << COUNTER_MASK;
}

void set_ctrl(uint64_t bits) {
    const uint64_t changed = bits ^ get_ctrl();
    const uint64_t known =
        INERT_BITS | OVERFLOW_BITS | ATOMIC_BITS | 1ull << HF32 | 1ull << HF32_TIES_AWAY | 1ull << COUNTER_MASK;
    const int64_t type = field(bits, ATOMIC_TYPE, 3), operation = field(bits, ATOMIC_OPERATION, 2);
    if (changed & ~known) {
        unsupported(text_of("a change to bit %d of the control register", __builtin_ctzll(changed & ~known)).c_str());
    }
    if (type > ATOMIC_BF16 || operation > 2) unsupported("an atomic mode that the chip lacks");
    registers().control = bits;
    per_core<vec::Overflow>().controls = !(bits & KEEPS_INFINITIES) * isa::Control::SATURATES_FLOATS |
                                         !!(bits & SATURATES_INTS) * isa::Control::SATURATES_INTS |
                                         !!(bits & WRAPS_CASTS) * isa::Control::WRAPS_CASTS;
    if (changed & ATOMIC_BITS) set_atomic(type ? operation + 1 : 0, ATOMIC_TYPES[type ? type - 1 : 0]);
    if (field(changed, HF32, 1)) AscendC::SetHF32Mode(field(bits, HF32, 1) != 0);
    if (field(changed, HF32_TIES_AWAY, 1)) AscendC::SetHF32TransMode(field(bits, HF32_TIES_AWAY, 1) != 0);
    if (field(changed, COUNTER_MASK, 1)) vec::set_mask_mode(AscendC::MaskMode(field(bits, COUNTER_MASK, 1)));
}

void set_mask_count() { vec::set_mask_mode(AscendC::MaskMode::COUNTER); }
void set_mask_norm() { vec::set_mask_mode(AscendC::MaskMode::NORMAL); }
void set_atomic_none() { set_control_field(ATOMIC_TYPE, 3, ATOMIC_NONE); }
void set_atomic_f32() { set_control_field(ATOMIC_TYPE, 3, ATOMIC_F32); }
void set_atomic_f16() { set_control_field(ATOMIC_TYPE, 3, ATOMIC_F16); }
void set_atomic_bf16() { set_control_field(ATOMIC_TYPE, 3, ATOMIC_BF16); }
void set_atomic_s32() { set_control_field(ATOMIC_TYPE, 3, ATOMIC_S32); }
void set_atomic_s16() { set_control_field(ATOMIC_TYPE, 3, ATOMIC_S16); }
void set_atomic_s8() { set_control_field(ATOMIC_TYPE, 3, ATOMIC_S8); }
void set_atomic_add() { set_control_field(ATOMIC_OPERATION, 2, 0); }
void set_atomic_max() { set_control_field(ATOMIC_OPERATION, 2, 1); }
void set_atomic_min() { set_control_field(ATOMIC_OPERATION, 2, 2); }

void set_st_atomic_cfg(uint64_t config) { registers().scalar_atomic = config; }
int64_t get_st_atomic_cfg() { return registers().scalar_atomic; }
void set_ffts_base_addr(uint64_t address) { registers().flags_address = address; }
int64_t get_ffts_base_addr() { return registers().flags_address; }

void set_vector_mask(uint64_t high, uint64_t low) { vec::set_mask_bits(high, low); }
void set_mov_pad_val(uint64_t bits) { vec::set_pad_value(bits); }
void set_cmpmask(intrinsic::Pointer src) { vec::set_compare_mask(in_ub(src)); }
void get_cmpmask(intrinsic::Pointer dst) { vec::get_compare_mask(in_ub(dst)); }
int64_t get_rsvd_cnt() { return vec::kept_count(); }
int64_t get_acc_val() { return vec::accumulated_bits(); }

int64_t get_max_min_cnt() {
    const vec::Extreme found = vec::last_extreme(true);
    return found.index << 32 | found.value_bits;
}

int64_t get_vms4_sr() {
    uint64_t counts = 0;
    for (int list = 0; list < 4; ++list) counts |= uint64_t{vec::merged_from(list)} << 16 * list;
    return counts;
}

void set_fmatrix(uint64_t config) { set_image(config, AscendC::FmatrixMode::FMATRIX_LEFT); }
void set_fmatrix_b(uint64_t config) { set_image(config, AscendC::FmatrixMode::FMATRIX_RIGHT); }
void set_l1_3d_size(uint64_t bytes) { AscendC::SetLoadDataBoundary(bytes); }
void set_nd_para(uint64_t config) { AscendC::SetFixpipeNz2ndFlag(config, config >> 16, config >> 32); }
void set_quant_pre(uint64_t word) { AscendC::SetFixpipePreQuantFlag(word); }
void set_fpc(uint64_t config) { registers().fixpipe = config; }
int64_t get_fpc() { return registers().fixpipe; }

void set_l3d_rpt(uint64_t config) {
    AscendC::SetLoadDataRepeat({uint16_t(config), uint8_t(config >> 16), uint8_t(config >> 24)});
}

namespace npuviz::intrinsic {

uint64_t scale_register() { return registers().scale; }

void set_mask_word(int word, uint64_t bits) {
    const vec::MaskState& mask = per_core<vec::MaskState>();
    vec::set_mask_bits(word ? bits : mask.high, word ? mask.low : bits);
}

void set_scale(uint64_t bits) {
    registers().scale = bits;
    vec::set_half_scale(from_bits<half>(bits));
}

void set_padding(uint64_t bits) { set_window_padding(bits); }

}  // namespace npuviz::intrinsic
