#include "npuviz/acl_more.h"

#include "host.h"

using namespace npuviz;

aclError aclGetDeviceCapability(uint32_t, aclDeviceInfo info, int64_t* value) {
    *value = info == ACL_DEVICE_INFO_L2_SIZE           ? setup.l2_bytes
             : info == ACL_DEVICE_INFO_VECTOR_CORE_NUM ? vector_core_count()
                                                       : cube_core_count();
    return ACL_SUCCESS;
}

// Bindings declare it themselves.
extern "C" aclError rtGetC2cCtrlAddr(uint64_t* address, uint32_t* bytes) {
    return *bytes = 0, aclrtGetHardwareSyncAddr(reinterpret_cast<void**>(address));
}

aclError aclrtMemcpy2dAsync(void* target, size_t target_pitch, const void* source, size_t source_pitch, size_t width,
                            size_t height, aclrtMemcpyKind kind, aclrtStream stream) {
    if (width > target_pitch || width > source_pitch) return ACL_ERROR_INVALID_PARAM;
    for (size_t row = 0; row < height; ++row) {
        void* into = static_cast<char*>(target) + row * target_pitch;
        const void* from = static_cast<const char*>(source) + row * source_pitch;
        if (const aclError failure = aclrtMemcpyAsync(into, width, from, width, kind, stream)) return failure;
    }
    return ACL_SUCCESS;
}

aclError aclrtMemcpy2d(void* target, size_t target_pitch, const void* source, size_t source_pitch, size_t width,
                       size_t height, aclrtMemcpyKind kind) {
    if (width > target_pitch || width > source_pitch) return ACL_ERROR_INVALID_PARAM;
    for (size_t row = 0; row < height; ++row) {
        void* into = static_cast<char*>(target) + row * target_pitch;
        const void* from = static_cast<const char*>(source) + row * source_pitch;
        if (const aclError failure = aclrtMemcpy(into, width, from, width, kind)) return failure;
    }
    return ACL_SUCCESS;
}
