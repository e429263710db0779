// The constants that differ between chips. They follow the chip's macros, and so are not precompiled.
#pragma once

#include "npuviz/constants.h"

namespace AscendC {

constexpr uint32_t TOTAL_UB_SIZE = NPUVIZ_UB_BYTES, TOTAL_L1_SIZE = NPUVIZ_L1_BYTES;
constexpr uint32_t TOTAL_L0A_SIZE = NPUVIZ_L0A_BYTES, TOTAL_L0B_SIZE = NPUVIZ_L0B_BYTES;
constexpr uint32_t TOTAL_L0C_SIZE = NPUVIZ_L0C_BYTES;
constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = TOTAL_UB_SIZE > TMP_UB_SIZE ? TOTAL_UB_SIZE - TMP_UB_SIZE : 0;
constexpr uint32_t TMP_UB_OFFSET = TOTAL_VEC_LOCAL_SIZE;

constexpr uint32_t GetUBSizeInBytes() { return TOTAL_UB_SIZE; }
#ifdef __CCE_AICORE__
inline void GetArchVersion(uint32_t& version) { version = __CCE_AICORE__; }
#endif

namespace Impl {
constexpr int32_t L1_SIZE = TOTAL_L1_SIZE;
}

}  // namespace AscendC

// The vendor's TopK leaves these in every kernel's scope, and operators use them.
namespace {
constexpr uint32_t TWO = 2, FOUR = 4, EIGHT = 8, SIXTEEN = 16;
}
