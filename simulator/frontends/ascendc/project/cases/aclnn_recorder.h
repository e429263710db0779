// Stands in for the acl runtime under an example program. It writes the first aclnn call's arguments, a line of JSON
// each, to the file that NPUVIZ_CALL names, and ends the program there.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <math.h>
#include <unistd.h>

#include <type_traits>

using aclError = int;
using aclnnStatus = int;
using aclrtStream = void*;
using aclrtContext = void*;
using aclFloat16 = uint16_t;
struct aclOpExecutor;

constexpr int ACL_SUCCESS = 0, ACL_ERROR_NONE = 0, ACL_ERROR_INVALID_PARAM = 100000, ACL_ERROR_INTERNAL_ERROR = 500000;
constexpr int ACL_ERROR_FAILURE = 500001;
constexpr int ACL_ERROR_WRITE_FILE = 100004, ACL_ERROR_BAD_ALLOC = 200000;
enum aclrtMemMallocPolicy { ACL_MEM_MALLOC_HUGE_FIRST, ACL_MEM_MALLOC_HUGE_ONLY, ACL_MEM_MALLOC_NORMAL_ONLY };
enum aclrtMemcpyKind {
    ACL_MEMCPY_HOST_TO_HOST,
    ACL_MEMCPY_HOST_TO_DEVICE,
    ACL_MEMCPY_DEVICE_TO_HOST,
    ACL_MEMCPY_DEVICE_TO_DEVICE
};
enum aclDataType { NPUVIZ_ACL_TYPES };
enum aclFormat { ACL_FORMAT_UNDEFINED = -1, NPUVIZ_ACL_FORMATS };

inline size_t aclDataTypeSize(aclDataType type) {
    switch (type) {
        case ACL_FLOAT:
        case ACL_INT32:
        case ACL_UINT32: return 4;
        case ACL_FLOAT16:
        case ACL_BF16:
        case ACL_INT16:
        case ACL_UINT16: return 2;
        case ACL_DOUBLE:
        case ACL_INT64:
        case ACL_UINT64:
        case ACL_COMPLEX64: return 8;
        default: return 1;
    }
}

struct aclTensor {
    aclDataType type;
    aclFormat format;
    uint64_t rank;
    int64_t* shape;
    const char* data;
    bool is_dense;
};
struct aclScalar {
    aclDataType type;
    char data[8];
};

namespace npuviz {

template <class T>
struct List {
    T* items;
    uint64_t count;
};

template <class T>
T* copied(const T* items, uint64_t count) {
    return static_cast<T*>(memcpy(calloc(count + 1, sizeof(T)), items, count * sizeof(T)));
}

inline FILE* record;

inline void write_bytes(const void* data, size_t count) {
    fputc('"', record);
    for (size_t at = 0; data && at < count; ++at) {
        const unsigned char byte = static_cast<const unsigned char*>(data)[at];
        fputc_unlocked("0123456789abcdef"[byte >> 4], record);
        fputc_unlocked("0123456789abcdef"[byte & 15], record);
    }
    fputc('"', record);
}

template <class T>
void write_number(T value) {
    if constexpr (std::is_same_v<T, bool>) {
        fputs(value ? "true" : "false", record);
    } else if constexpr (std::is_floating_point_v<T>) {
        if (value != value) fputs("NaN", record);
        else if (__builtin_isinf(value)) fputs(value < 0 ? "-Infinity" : "Infinity", record);
        else fprintf(record, "%.17e", double(value));
    } else {
        fprintf(record, "%lld", static_cast<long long>(value));
    }
}

template <class T>
void write_value(T value);

template <class T>
void write_list(const List<T>& list) {
    fputc('[', record);
    for (uint64_t at = 0; at < list.count; ++at) {
        if (at) fputc(',', record);
        write_value(list.items[at]);
    }
    fputc(']', record);
}

inline void write_object(const aclTensor* tensor) {
    size_t bytes = aclDataTypeSize(tensor->type);
    for (uint64_t axis = 0; axis < tensor->rank; ++axis) bytes *= tensor->shape[axis];
    fprintf(record, "{\"type\":%d,\"format\":%d,\"dense\":%d,\"shape\":", tensor->type, tensor->format,
            tensor->is_dense);
    write_list(List<int64_t>{tensor->shape, tensor->rank});
    fputs(",\"data\":", record);
    write_bytes(tensor->is_dense ? tensor->data : nullptr, bytes);
    fputc('}', record);
}

inline void write_object(const aclScalar* scalar) {
    fprintf(record, "{\"type\":%d,\"data\":", scalar->type);
    write_bytes(scalar->data, aclDataTypeSize(scalar->type));
    fputc('}', record);
}

inline void write_object(const char* text) {
    fputs("{\"text\":", record);
    write_bytes(text, strlen(text));
    fputc('}', record);
}

template <class T>
void write_object(const List<T>* list) {
    write_list(*list);
}
inline void write_object(const void*) { fputs("null", record); }

template <class T>
void write_value(T value) {
    if constexpr (std::is_null_pointer_v<T>) fputs("null", record);
    else if constexpr (!std::is_pointer_v<T>) write_number(value);
    else if (value) write_object(value);
    else fputs("null", record);
}

template <class T>
void write_argument(T value) {
    const bool is_tensor =
        std::is_convertible_v<T, const aclTensor*> || std::is_convertible_v<T, const List<const aclTensor*>*>;
    fprintf(record, "[%d,", is_tensor);
    write_value(value);
    fputs("]\n", record);
}

template <class... T>
int call(const char* function, T... arguments) {
    record = fopen(getenv("NPUVIZ_CALL"), "w");
    fprintf(record, "\"%s\"\n", function);
    (write_argument(arguments), ...);
    _exit(fclose(record));
}

}  // namespace npuviz

#define NPUVIZ_ACL_LIST(Name, Item) \
    using acl##Name = npuviz::List<Item>; \
    inline acl##Name* aclCreate##Name(Item const* items, uint64_t count) { \
        return new acl##Name{npuviz::copied<Item>(items, count), count}; \
    } \
    inline int aclDestroy##Name(const acl##Name*) { return 0; }
NPUVIZ_ACL_LIST(IntArray, int64_t)
NPUVIZ_ACL_LIST(FloatArray, float)
NPUVIZ_ACL_LIST(BoolArray, bool)
NPUVIZ_ACL_LIST(TensorList, const aclTensor*)
NPUVIZ_ACL_LIST(ScalarList, const aclScalar*)

inline aclTensor* aclCreateTensor(const int64_t* shape, uint64_t rank, aclDataType type, const int64_t* strides,
                                  int64_t offset, aclFormat format, const int64_t*, uint64_t, void* data) {
    bool is_dense = true;
    int64_t stride = 1;
    for (uint64_t axis = rank; strides && axis-- > 0; stride *= shape[axis]) {
        is_dense &= shape[axis] <= 1 || strides[axis] == stride;
    }
    const char* first = data ? static_cast<const char*>(data) + offset * aclDataTypeSize(type) : nullptr;
    return new aclTensor{type, format, rank, npuviz::copied(shape, rank), first, is_dense};
}

inline aclScalar* aclCreateScalar(const void* value, aclDataType type) {
    aclScalar* scalar = new aclScalar{type};
    memcpy(scalar->data, value, aclDataTypeSize(type));
    return scalar;
}

// Examples often size a tensor by a narrower type than they declare, so each allocation has room for the widest.
inline aclError aclrtMalloc(void** pointer, size_t bytes, int = 0) { return !(*pointer = calloc(bytes + 8, 8)); }
inline aclError aclrtMallocHost(void** pointer, size_t bytes) { return aclrtMalloc(pointer, bytes); }
inline aclError aclrtMemcpy(void* target, size_t, const void* source, size_t bytes, int) {
    memmove(target, source, bytes);
    return 0;
}
inline aclError aclrtMemset(void* target, size_t, int value, size_t bytes) {
    memset(target, value, bytes);
    return 0;
}

inline aclFloat16 aclFloatToFloat16(float value) {
    const float size = fabsf(value);
    const int exponent = size < 0x1p-14f ? -14 : ilogbf(size);
    const int bits = size < 65520 ? ((exponent + 14) << 10) + int(nearbyintf(ldexpf(size, 10 - exponent))) : 0x7C00;
    return (value != value ? 0x7E00 : bits) | (__builtin_signbit(value) ? 0x8000 : 0);
}
inline float aclFloat16ToFloat(aclFloat16 bits) {
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    const float size = exponent == 31 ? (fraction ? NAN : INFINITY)
                                      : ldexpf(fraction + (exponent ? 1024 : 0), (exponent ? exponent : 1) - 25);
    return bits >> 15 ? -size : size;
}

inline const char* aclGetRecentErrMsg() { return ""; }
inline const char* aclrtGetSocName() { return "Ascend910B1"; }
inline int aclDestroyTensor(const aclTensor*) { return 0; }
inline int aclDestroyScalar(const aclScalar*) { return 0; }
inline aclError aclrtFree(void*) { return 0; }
inline aclError aclrtFreeHost(void*) { return 0; }
inline aclError aclInit(const char*) { return 0; }
inline aclError aclFinalize() { return 0; }
inline aclError aclrtSetDevice(int32_t) { return 0; }
inline aclError aclrtResetDevice(int32_t) { return 0; }
inline aclError aclrtCreateContext(aclrtContext*, int32_t) { return 0; }
inline aclError aclrtSetCurrentContext(aclrtContext) { return 0; }
inline aclError aclrtDestroyContext(aclrtContext) { return 0; }
inline aclError aclrtCreateStream(aclrtStream*) { return 0; }
inline aclError aclrtDestroyStream(aclrtStream) { return 0; }
inline aclError aclrtSynchronizeStream(aclrtStream) { return 0; }
inline aclError aclrtSynchronizeStreamWithTimeout(aclrtStream, int32_t) { return 0; }
