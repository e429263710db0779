"""The graph engine's numbers for element types and formats, which kernels test in the preprocessor."""

from simulator.dtypes import DType

GRAPH_DTYPES = {
    DType.float32: ("DT_FLOAT", 0),
    DType.float16: ("DT_FLOAT16", 1),
    DType.int8: ("DT_INT8", 2),
    DType.int32: ("DT_INT32", 3),
    DType.uint8: ("DT_UINT8", 4),
    DType.int16: ("DT_INT16", 6),
    DType.uint16: ("DT_UINT16", 7),
    DType.uint32: ("DT_UINT32", 8),
    DType.int64: ("DT_INT64", 9),
    DType.uint64: ("DT_UINT64", 10),
    DType.bfloat16: ("DT_BF16", 27),
}
BOOL = 12
GRAPH_FORMATS = {"NCHW": 0, "NHWC": 1, "ND": 2, "NC1HWC0": 3, "FRACTAL_Z": 4, "HWCN": 16, "FRACTAL_NZ": 29}
GRAPH_MACROS = {
    **dict(GRAPH_DTYPES.values()),
    **{"DT_DOUBLE": 11, "DT_BOOL": BOOL, "DT_COMPLEX64": 16, "DT_INT4": 29},
    **{f"FORMAT_{name}": number for name, number in GRAPH_FORMATS.items()},
    **{"FORMAT_NDHWC": 27, "FORMAT_NCDHW": 30, "FORMAT_NDC1HWC0": 32, "FORMAT_FRACTAL_Z_3D": 33},
}
