"""Arguments for the bundled TIK kernels, other than those that they ship with."""


def nz(rows, columns, dtype="float16"):
    return f"{dtype}[{columns // 16},{rows // 16},16,16] NZ"


def vector_add(shape):
    return [f"float16{shape}"] * 3


def tiled_matmul(m, k, n):
    return [nz(m, k), nz(k, n), nz(m, n)]


def conv2d(images, channels, height, width, side, filters):
    c1, n1 = channels // 16, filters // 16
    x, y = (f"float16[{images},{groups},{height},{width},16] NC1HWC0" for groups in (c1, n1))
    return [x, f"float16[{c1 * side * side},{n1},16,16] FRACTAL_Z", y]


def matmul_dds(batch, heads, length):
    tokens, blocks = nz(batch * length, heads * 128), length // 64
    masks = nz(batch * 64, length, "float32"), nz(length, batch * length // 4, "float32")
    outputs = [f"float16[{batch},{heads},{blocks},{strips},4,16,16] NZ" for strips in (4, blocks)]
    return [tokens, tokens, *masks, *outputs]


def matrix_combine(count, side):
    return [f"float32[{count},{side},{side}]", f"float32[{count * side},{count * side}]"]


def cholesky_trsm(count, side):
    return matrix_combine(count, side)[::-1]


def transpose_02314(n, c1, h, w):
    return [f"float16[{n},{c1},{h},{w},16]", f"float16[{n},{h},{w},{c1},16]"]


def batch_matmul(batch, m, k, n):
    return [f"float32[{batch},{m},{k}]", f"float32[{batch},{n},{k}]", f"float32[{batch},{m},{n}]"]


def right_mul(m, k):
    return [nz(m, k), nz(k, k), "float32[1]", nz(m, k, "float32")]


def left_mul(m, n, dtype="float16"):
    return [nz(m, m), nz(m, n, dtype), nz(m, n)]


# The smallest shape, ragged ones, and those that fill a buffer.
SUPPORTED = {
    "vector_add": [vector_add([16384]), vector_add([3, 8, 2048])],
    "tiled_matmul": [tiled_matmul(16, 16, 16), tiled_matmul(80, 192, 96), tiled_matmul(128, 48, 64)],
    "conv2d": [
        conv2d(1, 16, 1, 1, 1, 16),
        conv2d(2, 48, 13, 7, 3, 96),
        conv2d(1, 32, 9, 11, 5, 64),
        conv2d(1, 32, 5, 6, 7, 32),
    ],
    "matmul_dds": [matmul_dds(1, 1, 64), matmul_dds(2, 5, 192), matmul_dds(1, 1, 1792)],
    "matrix_combine": [matrix_combine(1, 16), matrix_combine(3, 48), matrix_combine(41, 48)],
    "cholesky_trsm": [cholesky_trsm(1, 8), cholesky_trsm(1, 72), cholesky_trsm(2, 128)],
    "transpose_02314": [transpose_02314(1, 1, 1, 1), transpose_02314(3, 7, 11, 13), transpose_02314(33, 512, 1, 2)],
    "batch_matmul": [batch_matmul(1, 1, 8, 8), batch_matmul(5, 6, 72, 24), batch_matmul(1, 8, 256, 128)],
    "fracz_right_mul": [right_mul(16, 16), right_mul(48, 160), right_mul(64, 384)],
    "fracz_left_cast": [left_mul(16, 16, "float32"), left_mul(112, 96, "float32"), left_mul(384, 80, "float32")],
    "dense_right": [right_mul(16, 128), right_mul(128, 256), right_mul(1008, 256)],
    "dense_left": [left_mul(16, 16), left_mul(256, 192), left_mul(1008, 48)],
}

UNSUPPORTED = {
    "vector_add": [vector_add([1000]), ["float32[16384]"] * 3, ["float16[16384]", "float16[32768]", "float16[16384]"]],
    "tiled_matmul": [[nz(64, 64), nz(32, 64), nz(64, 64)], tiled_matmul(65552, 16, 16)],
    "conv2d": [conv2d(1, 16, 8, 8, 2, 16), conv2d(1, 64, 112, 112, 3, 16)],
    "matmul_dds": [matmul_dds(1, 1, 1856), matmul_dds(1, 1, 64)[:4] + matmul_dds(1, 2, 64)[4:]],
    "matrix_combine": [matrix_combine(2, 24), matrix_combine(61, 128)],
    "cholesky_trsm": [cholesky_trsm(1, 12), cholesky_trsm(1, 192), cholesky_trsm(2, 64)],
    "transpose_02314": [transpose_02314(1, 513, 1, 1), ["float16[1,2,3,4,16]"] * 2],
    "batch_matmul": [batch_matmul(1, 8, 12, 8), batch_matmul(1, 8, 8, 136)],
    "fracz_right_mul": [right_mul(16, 6160), [nz(16, 32), nz(16, 16), "float32[1]", nz(16, 32, "float32")]],
    "fracz_left_cast": [left_mul(144, 16, "float32"), left_mul(16, 16)],
    "dense_right": [right_mul(16, 64)],
    "dense_left": [left_mul(16, 16, "float32")],
}
