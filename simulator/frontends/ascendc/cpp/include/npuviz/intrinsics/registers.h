// The special registers: a core's identity, its modes, and the settings and results of its units.
#pragma once

#include "npuviz/intrinsics/operands.h"

enum atomic_type_t { ATOMIC_NONE, ATOMIC_F32, ATOMIC_F16, ATOMIC_S16, ATOMIC_S32, ATOMIC_S8, ATOMIC_BF16 };
enum atomic_op_t { ATOMIC_SUM };

int64_t get_subblockid();
int64_t get_subblockdim();
int64_t get_coreid();
int64_t get_arch_ver();
int64_t get_sys_cnt();  // timing is worked out after the run, so this clock counts instructions
inline int64_t get_block_idx() { return block_idx; }
inline int64_t get_block_num() { return block_num; }
inline int64_t __get_entry_sys_cnt() { return 0; }
inline int64_t get_pc() { return int64_t(__builtin_return_address(0)); }
inline int64_t get_icache_prl_st() { return 0; }  // no instructions are being preloaded

// The control register holds the modes that the functions after it set.
int64_t get_ctrl();
void set_ctrl(uint64_t bits);
void set_mask_count();
void set_mask_norm();
// Naming a type turns atomic writes on. The operation is an addition until another is named.
void set_atomic_none();
void set_atomic_f32();
void set_atomic_f16();
void set_atomic_bf16();
void set_atomic_s32();
void set_atomic_s16();
void set_atomic_s8();
void set_atomic_add();
void set_atomic_max();
void set_atomic_min();

void set_st_atomic_cfg(uint64_t config);
inline void set_st_atomic_cfg(atomic_type_t type, atomic_op_t operation) { set_st_atomic_cfg(type | operation << 3); }
int64_t get_st_atomic_cfg();
void set_ffts_base_addr(uint64_t address);  // cross-core flags need no memory here
int64_t get_ffts_base_addr();

// The vector unit's
void set_vector_mask(uint64_t high, uint64_t low);
void set_mov_pad_val(uint64_t bits);
void set_cmpmask(npuviz::intrinsic::Pointer src);
void get_cmpmask(npuviz::intrinsic::Pointer dst);
int64_t get_rsvd_cnt();
int64_t get_acc_val();
int64_t get_max_min_cnt();
int64_t get_vms4_sr();

// The cube core's
void set_fmatrix(uint64_t config);
void set_fmatrix_b(uint64_t config);
void set_l3d_rpt(uint64_t config);
void set_l1_3d_size(uint64_t bytes);
void set_nd_para(uint64_t config);
void set_quant_pre(uint64_t word);
void set_fpc(uint64_t config);
int64_t get_fpc();

namespace npuviz::intrinsic {

void set_mask_word(int word, uint64_t bits);
void set_scale(uint64_t bits);
void set_padding(uint64_t bits);

template <class T>
uint64_t register_bits(T value) {
    if constexpr (std::is_integral_v<T>) return value;
    else if constexpr (std::is_floating_point_v<T>) return bits_of(half(value));
    else return bits_of(value);
}

}  // namespace npuviz::intrinsic

// A half for vconv_deq; a quantisation word; or the address of a table of those, in blocks.
template <class T>
void set_deqscale(T scale) {
    npuviz::intrinsic::set_scale(npuviz::intrinsic::register_bits(scale));
}
template <class T>
void set_padding(T value) {
    npuviz::intrinsic::set_padding(npuviz::intrinsic::register_bits(value));
}
// Only the fixpipe's leaky relu reads it, and that is refused.
inline void set_lrelu_alpha(float) {}
