// The one call of the vendor's lower runtime that programs with cross-core flags make.
#pragma once

#include "npuviz/acl.h"

using rtError_t = int32_t;
constexpr rtError_t RT_ERROR_NONE = 0;

inline rtError_t rtGetC2cCtrlAddr(uint64_t* address, uint32_t* bytes) {
    return *bytes = 0, aclrtGetHardwareSyncAddr((void**)address);
}
