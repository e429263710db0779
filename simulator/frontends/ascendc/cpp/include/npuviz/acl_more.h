// The host's runtime calls that frameworks' bindings use beside those of acl.h.
#pragma once

extern "C++" {  // the vendor's header is C, and programs include it inside `extern "C"`

#include "npuviz/acl.h"

constexpr aclError ACL_ERROR_RT_MEMORY_ALLOCATION = 207001;

enum aclFormat {
    ACL_FORMAT_UNDEFINED = -1,
    ACL_FORMAT_NCHW,
    ACL_FORMAT_NHWC,
    ACL_FORMAT_ND,
    ACL_FORMAT_NC1HWC0,
    ACL_FORMAT_FRACTAL_Z,
    ACL_FORMAT_NC1HWC0_C04 = 12,
    ACL_FORMAT_HWCN = 16,
    ACL_FORMAT_NDHWC = 27,
    ACL_FORMAT_FRACTAL_NZ = 29,
    ACL_FORMAT_NCDHW,
    ACL_FORMAT_NDC1HWC0 = 32,
    ACL_FRACTAL_Z_3D,
    ACL_FORMAT_NC = 35,
    ACL_FORMAT_NCL = 47
};

enum aclDeviceInfo { ACL_DEVICE_INFO_AI_CORE_NUM, ACL_DEVICE_INFO_VECTOR_CORE_NUM, ACL_DEVICE_INFO_L2_SIZE };
aclError aclGetDeviceCapability(uint32_t device, aclDeviceInfo info, int64_t* value);

inline aclError aclrtGetCurrentContext(aclrtContext* context) { return npuviz::new_handle(context); }

aclError aclrtMemcpy2d(void* target, size_t target_pitch, const void* source, size_t source_pitch, size_t width,
                       size_t height, aclrtMemcpyKind kind);
aclError aclrtMemcpy2dAsync(void* target, size_t target_pitch, const void* source, size_t source_pitch, size_t width,
                            size_t height, aclrtMemcpyKind kind, aclrtStream stream);

// The stream has nothing left to do, so the function is called at once.
using aclrtHostFunc = void (*)(void*);
inline aclError aclrtLaunchHostFunc(aclrtStream, aclrtHostFunc function, void* argument) {
    return function(argument), ACL_SUCCESS;
}

// No graph is ever being captured.
using aclmdlRI = void*;
enum aclmdlRICaptureStatus {
    ACL_MODEL_RI_CAPTURE_STATUS_NONE,
    ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE,
    ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED
};
inline aclError aclmdlRICaptureGetInfo(aclrtStream, aclmdlRICaptureStatus* status, aclmdlRI* model) {
    return *status = ACL_MODEL_RI_CAPTURE_STATUS_NONE, *model = nullptr, ACL_SUCCESS;
}

// Virtual memory is only declared: a binding that has such calls builds, and making one is refused by its name.
using aclrtDrvMemHandle = void*;
enum aclrtMemLocationType { ACL_MEM_LOCATION_TYPE_HOST, ACL_MEM_LOCATION_TYPE_DEVICE };
enum aclrtMemHandleType { ACL_MEM_HANDLE_TYPE_NONE };
enum aclrtMemAllocationType { ACL_MEM_ALLOCATION_TYPE_PINNED };
enum aclrtMemAttr { ACL_DDR_MEM, ACL_HBM_MEM, ACL_DDR_MEM_HUGE, ACL_DDR_MEM_NORMAL, ACL_HBM_MEM_HUGE };
enum aclrtMemGranularityOptions { ACL_RT_MEM_ALLOC_GRANULARITY_MINIMUM, ACL_RT_MEM_ALLOC_GRANULARITY_RECOMMENDED };
struct aclrtMemLocation {
    uint32_t id;
    aclrtMemLocationType type;
};
struct aclrtPhysicalMemProp {
    aclrtMemHandleType handleType;
    aclrtMemAllocationType allocationType;
    aclrtMemAttr memAttr;
    aclrtMemLocation location;
    uint64_t reserve;
};
aclError aclrtMallocPhysical(aclrtDrvMemHandle* handle, size_t bytes, const aclrtPhysicalMemProp* kind, uint64_t flags);
aclError aclrtFreePhysical(aclrtDrvMemHandle handle);
aclError aclrtReserveMemAddress(void** start, size_t bytes, size_t alignment, void* wanted, uint64_t flags);
aclError aclrtReleaseMemAddress(void* start);
aclError aclrtMapMem(void* start, size_t bytes, size_t offset, aclrtDrvMemHandle handle, uint64_t flags);
aclError aclrtUnmapMem(void* start);
aclError aclrtMemGetAllocationGranularity(aclrtPhysicalMemProp* kind, aclrtMemGranularityOptions option, size_t* bytes);
}
