// What a kernel can ask about its core and launch, and the modes that it can set there.
#pragma once

#include "npuviz/intrinsics/registers.h"
#include "npuviz/queues.h"
#include "npuviz/vector/selection.h"

namespace npuviz {

extern uint64_t tiling_key;
extern uint8_t* system_workspace;

int64_t sub_block_index();
int64_t task_ratio();
int64_t steps_on_core();
uint8_t* workspace_pointer();
uint8_t* user_workspace(uint8_t* workspace);
void set_atomic(int mode, DType dtype);  // as isa::Atomic; a negative mode keeps the present one
void flush_cache(const View& line, bool entire);

template <class... Keys>
constexpr bool is_among(uint64_t key, Keys... keys) {
    return ((key == uint64_t(keys)) || ...);
}

}  // namespace npuviz

#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#define TILING_KEY_LIST(...) npuviz::is_among(TILING_KEY_VAR, __VA_ARGS__)

inline uint8_t* GetSysWorkSpacePtr() { return npuviz::workspace_pointer(); }

namespace AscendC {

using ::GetSysWorkSpacePtr;

enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

inline int64_t GetBlockNum() { return block_num; }
inline int64_t GetSubBlockIdx() { return npuviz::sub_block_index(); }
inline int64_t GetSubBlockNum() { return npuviz::task_ratio(); }
inline int64_t GetTaskRatio() { return npuviz::task_ratio(); }
inline int64_t GetTaskRation() { return npuviz::task_ratio(); }
inline int64_t GetBlockIdx() { return block_idx * GetTaskRatio() + GetSubBlockIdx(); }
constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
// Timing is worked out after the run, so this clock counts instructions.
inline int64_t GetSystemCycle() { return npuviz::steps_on_core(); }

inline void SetSysWorkspace(GM_ADDR workspace) { npuviz::system_workspace = workspace; }
inline void SetSysWorkSpacePtr(GM_ADDR workspace) { npuviz::system_workspace = workspace; }
inline void SetSysWorkspaceForce(GM_ADDR workspace) { npuviz::system_workspace = workspace; }
inline GM_ADDR GetUserWorkspace(GM_ADDR workspace) { return npuviz::user_workspace(workspace); }

template <class T>
void SetAtomicAdd() {
    npuviz::set_atomic(1, npuviz::dtype_of<T>);
}
template <class T>
void SetAtomicMax() {
    npuviz::set_atomic(2, npuviz::dtype_of<T>);
}
template <class T>
void SetAtomicMin() {
    npuviz::set_atomic(3, npuviz::dtype_of<T>);
}
template <class T>
void SetAtomicType() {
    npuviz::set_atomic(-1, npuviz::dtype_of<T>);
}
inline void SetAtomicNone() { set_atomic_none(); }
inline void DisableDmaAtomic() { set_atomic_none(); }

inline void InitSocState() { npuviz::reset_modes(); }

// Each is its bit of the control register, which is set for saturation only in the case of INT.
enum class SaturationMode : uint8_t { FLOAT = 48, INT = 53, CAST = 59 };

template <SaturationMode mode>
bool GetSaturationFlag() {
    return (get_ctrl() >> int(mode) & 1) == (mode == SaturationMode::INT);
}
template <SaturationMode mode>
void SetSaturationFlag(bool enableSat) {
    set_ctrl(get_ctrl() ^ uint64_t{enableSat != GetSaturationFlag<mode>()} << int(mode));
}
template <bool castMode>
void SetCastOverflowMode() {
    SetSaturationFlag<SaturationMode::CAST>(!castMode);
}

template <class T, CacheLine extent, DcciDst = DcciDst::CACHELINE_OUT>
void DataCacheCleanAndInvalid(const npuviz::Tensor& tensor) {
    npuviz::flush_cache(tensor.view, extent == CacheLine::ENTIRE_DATA_CACHE);
}

template <class T>
T ReadGmByPassDCache(T* pointer) {
    return GlobalTensor<T>(npuviz::view_at(uint64_t(pointer), npuviz::dtype_of<T>)).GetValue(0);
}

template <class T>
void WriteGmByPassDCache(T* pointer, npuviz::Scalar<T> value) {
    const npuviz::View element = npuviz::view_at(uint64_t(pointer), npuviz::dtype_of<T>);
    npuviz::store_bits(element, 0, npuviz::bits_of(value));
    npuviz::flush_cache(element, false);
}

// Hints that change no value, for caches that the timing model does not have.
#define PRELOAD(length) AscendC::ICachePreLoad(length)
inline void ICachePreLoad(int64_t) {}
inline void DataCachePreload(const GlobalTensor<uint64_t>&, int64_t) {}

// These serve the vendor's own checks and prints, which need no setting up here.
inline void OOMCheckAddrRange(const void*, uint64_t) {}
inline void InitDump(bool, uint32_t) {}
inline void InitDump(bool, GM_ADDR, uint32_t) {}

struct AscendCUtils {
    static int64_t GetRsvdCnt() { return npuviz::vec::kept_count(); }
    static void SetOverflow(uint64_t value) { SetSaturationFlag<SaturationMode::FLOAT>(value != 1); }
    template <class T, bool isSetMask = true>
    static void SetMask(int32_t lanes) {
        if (isSetMask) SetVectorMask<T>(lanes);
    }
    template <class T, bool isSetMask = true>
    static void SetMask(uint64_t high, uint64_t low) {
        if (isSetMask) SetVectorMask<T>(high, low);
    }
    template <class T>
    static void SetMaskCount() {
        AscendC::SetMaskCount();
    }
    template <class T>
    static void SetMaskNorm() {
        AscendC::SetMaskNorm();
    }
    static void ResetMask() { AscendC::ResetMask(); }
    static constexpr int32_t GetBitSize(int32_t bytes) { return bytes * ONE_BYTE_BIT_SIZE; }
    static constexpr int32_t GetC0Size() { return DEFAULT_C0_SIZE; }
    static constexpr int32_t GetC0Count(int32_t element_bytes) { return DEFAULT_C0_SIZE / element_bytes; }
};

}  // namespace AscendC
