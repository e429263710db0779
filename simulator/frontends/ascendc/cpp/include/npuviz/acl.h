// The host's runtime calls. A launch finishes at once; streams and events only tell the checks what is ordered.
#pragma once

#include "npuviz/view.h"

using aclError = int;
using aclrtStream = void*;
using aclrtContext = void*;
using aclrtEvent = void*;
using aclFloat16 = uint16_t;

constexpr aclError ACL_SUCCESS = 0, ACL_ERROR_NONE = 0, ACL_ERROR_INVALID_PARAM = 100000;
constexpr uint32_t ACL_EVENT_SYNC = 1, ACL_EVENT_TIME_LINE = 8;

enum aclrtMemMallocPolicy { ACL_MEM_MALLOC_HUGE_FIRST, ACL_MEM_MALLOC_HUGE_ONLY, ACL_MEM_MALLOC_NORMAL_ONLY };
enum aclrtMemcpyKind {
    ACL_MEMCPY_HOST_TO_HOST,
    ACL_MEMCPY_HOST_TO_DEVICE,
    ACL_MEMCPY_DEVICE_TO_HOST,
    ACL_MEMCPY_DEVICE_TO_DEVICE,
    ACL_MEMCPY_DEFAULT
};
enum aclrtRunMode { ACL_DEVICE, ACL_HOST };
enum aclrtDevAttr {
    ACL_DEV_ATTR_AICORE_CORE_NUM = 101,
    ACL_DEV_ATTR_CUBE_CORE_NUM,
    ACL_DEV_ATTR_VECTOR_CORE_NUM = 201
};
enum aclDataType {
    ACL_DT_UNDEFINED = -1,
    ACL_FLOAT,
    ACL_FLOAT16,
    ACL_INT8,
    ACL_INT32,
    ACL_UINT8,
    ACL_INT16 = 6,
    ACL_UINT16,
    ACL_UINT32,
    ACL_INT64,
    ACL_UINT64,
    ACL_DOUBLE,
    ACL_BOOL,
    ACL_STRING,
    ACL_COMPLEX64 = 16,
    ACL_COMPLEX128,
    ACL_BF16 = 27,
    ACL_INT4 = 29,
    ACL_UINT1,
    ACL_COMPLEX32 = 33,
    ACL_HIFLOAT8,
    ACL_FLOAT8_E5M2,
    ACL_FLOAT8_E4M3FN,
    ACL_FLOAT8_E8M0,
    ACL_FLOAT6_E3M2,
    ACL_FLOAT6_E2M3,
    ACL_FLOAT4_E2M1,
    ACL_FLOAT4_E1M2
};

aclError aclrtMalloc(void** pointer, size_t bytes, aclrtMemMallocPolicy policy);
aclError aclrtFree(void* pointer);
aclError aclrtMallocHost(void** pointer, size_t bytes);
aclError aclrtFreeHost(void* pointer);
aclError aclrtMemcpy(void* target, size_t capacity, const void* source, size_t bytes, aclrtMemcpyKind kind);
aclError aclrtMemset(void* target, size_t capacity, int32_t value, size_t bytes);
aclError aclrtGetDeviceInfo(uint32_t device, aclrtDevAttr attribute, int64_t* value);
const char* aclrtGetSocName();
inline aclError aclsysGetVersionNum(const char* /*package*/, int32_t* version) {
    return *version = 90000000, ACL_SUCCESS;
}  // 9.0.0

aclError aclrtMemcpyAsync(void* target, size_t capacity, const void* source, size_t bytes, aclrtMemcpyKind kind,
                          aclrtStream stream);
aclError aclrtMemsetAsync(void* target, size_t capacity, int32_t value, size_t bytes, aclrtStream stream);
aclError aclrtSynchronizeStream(aclrtStream stream);
aclError aclrtSynchronizeDevice();
aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream);
aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event);
aclError aclrtSynchronizeEvent(aclrtEvent event);

namespace npuviz {
aclError new_handle(void** handle);
bool read_file(const char* path, size_t& size, void* buffer, size_t capacity);
}  // namespace npuviz

inline aclError aclInit(const char*) { return ACL_SUCCESS; }
inline aclError aclFinalize() { return ACL_SUCCESS; }
inline aclError aclrtSetDevice(int32_t) { return ACL_SUCCESS; }
inline aclError aclrtResetDevice(int32_t) { return aclrtSynchronizeDevice(); }
inline aclError aclrtGetDevice(int32_t* device) { return *device = 0, ACL_SUCCESS; }
inline aclError aclrtGetDeviceCount(uint32_t* count) { return *count = 1, ACL_SUCCESS; }
inline aclError aclrtGetRunMode(aclrtRunMode* mode) { return *mode = ACL_HOST, ACL_SUCCESS; }
inline aclError aclrtGetHardwareSyncAddr(void** address) { return npuviz::new_handle(address); }
inline aclError aclrtCreateContext(aclrtContext* context, int32_t) { return npuviz::new_handle(context); }
inline aclError aclrtSetCurrentContext(aclrtContext) { return ACL_SUCCESS; }
inline aclError aclrtDestroyContext(aclrtContext) { return aclrtSynchronizeDevice(); }
inline aclError aclrtCreateStream(aclrtStream* stream) { return npuviz::new_handle(stream); }
inline aclError aclrtDestroyStream(aclrtStream stream) { return aclrtSynchronizeStream(stream); }
inline aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t) {
    return aclrtSynchronizeStream(stream);
}
inline aclError aclrtCreateEvent(aclrtEvent* event) { return npuviz::new_handle(event); }
inline aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t) { return npuviz::new_handle(event); }
inline aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t) { return npuviz::new_handle(event); }
inline aclError aclrtDestroyEvent(aclrtEvent) { return ACL_SUCCESS; }
// The cycles are estimated after the run; the program's own stopwatch reads zero.
inline aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent, aclrtEvent) {
    return *milliseconds = 0, ACL_SUCCESS;
}
enum aclrtLastErrLevel { ACL_RT_THREAD_LEVEL };
// A fault in a launch is a finding, and leaves no error behind.
inline aclError aclrtGetLastError(aclrtLastErrLevel) { return ACL_SUCCESS; }
inline aclError aclrtPeekAtLastError(aclrtLastErrLevel) { return ACL_SUCCESS; }
inline const char* aclGetRecentErrMsg() { return "see the findings"; }

inline float aclFloat16ToFloat(aclFloat16 bits) { return npuviz::from_bits<half>(bits); }
inline aclFloat16 aclFloatToFloat16(float value) { return half(value).bits; }

// From securec.h
using errno_t = int;
#define EOK 0
errno_t memcpy_s(void* target, size_t capacity, const void* source, size_t bytes);
errno_t memset_s(void* target, size_t capacity, int value, size_t bytes);
