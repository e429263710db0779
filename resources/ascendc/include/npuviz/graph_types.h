// The graph engine's numbers for types, formats and results.
#pragma once

#include <cstdint>

namespace ge {

using graphStatus = uint32_t;
using Status = uint32_t;
constexpr graphStatus GRAPH_SUCCESS = 0, SUCCESS = 0, GRAPH_FAILED = 0xffffffff, FAILED = 0xffffffff;
constexpr graphStatus GRAPH_PARAM_INVALID = 50331649;

enum DataType {
    DT_FLOAT, DT_FLOAT16, DT_INT8, DT_INT32, DT_UINT8, DT_INT16 = 6, DT_UINT16, DT_UINT32, DT_INT64, DT_UINT64,
    DT_DOUBLE, DT_BOOL, DT_STRING, DT_COMPLEX64 = 16, DT_COMPLEX128, DT_BF16 = 27, DT_UNDEFINED, DT_INT4, DT_UINT1,
    DT_COMPLEX32 = 33, DT_MAX = 64
};

enum Format {
    FORMAT_NCHW, FORMAT_NHWC, FORMAT_ND, FORMAT_NC1HWC0, FORMAT_FRACTAL_Z, FORMAT_HWCN = 16, FORMAT_NDHWC = 27,
    FORMAT_FRACTAL_NZ = 29, FORMAT_NCDHW, FORMAT_NDC1HWC0 = 32, FORMAT_FRACTAL_Z_3D, FORMAT_RESERVED = 40,
    FORMAT_NCL = 47
};

constexpr int GetSizeByDataType(DataType type) {
    switch (type) {
        case DT_INT8: case DT_UINT8: case DT_BOOL: return 1;
        case DT_FLOAT16: case DT_BF16: case DT_INT16: case DT_UINT16: return 2;
        case DT_FLOAT: case DT_INT32: case DT_UINT32: case DT_COMPLEX32: return 4;
        case DT_INT64: case DT_UINT64: case DT_DOUBLE: case DT_COMPLEX64: return 8;
        case DT_COMPLEX128: return 16;
        default: return -1;
    }
}

}  // namespace ge
