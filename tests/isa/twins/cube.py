"""The matrix product, and the moves into and out of L0C."""

from functools import partial

import numpy as np

from simulator.chip import Buffer
from simulator.dtypes import DType
from simulator.isa.cube import Hf32
from simulator.isa.moves import Atomic
from tests.isa.cases import FLOAT, HALF
from tests.isa.memory import HALF_MAX, from_bits, grid
from tests.isa.twins.elementwise import relu
from tests.isa.twins.moves import combine
from tests.isa.twins.registry import twin

INT8, INT32, BRAIN = DType.int8, DType.int32, DType.bfloat16
PRODUCTS = [  # C, A and B
    (FLOAT, HALF, HALF),
    (INT32, INT8, INT8),
    (HALF, HALF, HALF),
    (INT32, DType.uint8, INT8),
    (FLOAT, BRAIN, BRAIN),
    (FLOAT, FLOAT, FLOAT),
]


def padded(count, unit=16):
    return -(-count // unit) * unit


def draw_mmad(d):
    result, left, right = d.one_of(*PRODUCTS)
    d.operand("dst", result, Buffer.L0C, alignment=1024)
    d.operand("a", left, Buffer.L0A, alignment=512)
    d.operand("b", right, Buffer.L0B, alignment=512)
    if d.chance():
        d.operand("bias", result, Buffer.L1)
    d.set(m=(0, 40), k=d.one_of((0, 70), (250, 300)), n=(0, 40), accumulate=(0, 1), dst_rows=[0, 16, 70])
    d.set(pads_k=(0, 1), hf32=list(Hf32), nibbles=left is INT8 and d.chance())
    if d.number(0, 3) == 0:
        d.set(m=1, vector=1)


def operand_values(i, place, indices):
    if i.nibbles:
        return ((place.bytes[indices // 2] >> indices % 2 * 4 & 15) ^ 8) - 8
    values = place[indices]
    if not i.hf32 or place.dtype is not FLOAT:
        return values
    spacing = 2.0 ** np.maximum(np.frexp(values)[1] - 12, -137)
    steps = values / spacing
    steps = np.rint(steps) if i.hf32 == Hf32.NEAREST_EVEN else np.trunc(steps + np.copysign(0.5, steps))
    return (steps * spacing).astype(np.float32)


@twin("mmad", draw=draw_mmad)
def mmad(i):
    if not i.m * i.k * i.n:
        return
    depth = 64 if i.nibbles else i.a.per_block
    m, k, n = padded(i.m), padded(i.k, depth), padded(i.n)
    row, column = np.indices((m, k))
    if i.vector:
        a = np.where(row == 0, operand_values(i, i.a, column), 0)
    else:
        fractal = row // 16 * ((padded(k) if i.pads_k else k) // depth) + column // depth
        a = operand_values(i, i.a, (fractal * 16 + row % 16) * depth + column % depth)
    row, column = np.indices((k, n))
    b = operand_values(i, i.b, (row // depth * n + column) * depth + row % depth)
    row, column = np.indices((m, n))
    target = (column // 16 * max(m, padded(i.dst_rows)) + row) * 16 + column % 16

    if i.accumulate:
        c = i.dst[target]
    elif i.bias:
        c = i.bias[column]
    else:
        c = np.zeros((m, n), a.dtype)
    for step in range(i.k):
        c = c + np.outer(a[:, step], b[step])
    i.dst[target] = c


def draw_result_move(routes, d):
    source, target = d.one_of(*routes)
    src_type, dst_type = d.one_of(
        (FLOAT, HALF), (FLOAT, FLOAT), (INT32, HALF), (INT32, INT32), (HALF, HALF), (FLOAT, BRAIN), (INT32, INT8),
        (FLOAT, INT8), (HALF, FLOAT), (INT32, DType.uint8),
    )  # fmt: skip
    d.operand("dst", dst_type, target, alignment=1024)
    d.operand("src", src_type, source, alignment=1024)
    for name, dtype, buffer in (
        ("bias", src_type, Buffer.L1),
        ("addend", src_type, Buffer.L1),
        ("scales", d.one_of(HALF, DType.uint64), Buffer.UB),
    ):
        if d.chance():
            d.operand(name, dtype, buffer)
    d.set(rows=(0, 20), columns=d.one_of(16, 48, (0, 48)), relu=(0, 1), scales_strip_pitch=[0, 128])
    d.set(early_relu=[0, 0, 1], zero_point=[0, 0, -200, 77], dst_strip_columns=[16, 16, 8, 32])
    d.set(scale=[FLOAT.to_bits(scale) for scale in (1, 1, 0.296875, -3)])
    d.set(shift=0 if src_type.is_float or dst_type.is_float else [0, 0, 3])
    d.set(atomic=list(Atomic) if target is Buffer.GM else 0)
    for side, dtype in (("src", src_type), ("dst", dst_type)):
        width = d.fields["dst_strip_columns"] if side == "dst" else 16
        nz, spaced_nz, row_major = (width, width * d.fields["rows"]), (width, 1024), (64, width)
        row_pitch, strip_pitch = d.one_of(nz, spaced_nz, row_major)
        d.set(**{f"{side}_row_pitch": row_pitch * dtype.size, f"{side}_strip_pitch": strip_pitch * dtype.size})


def move_result(i):
    if not i.rows:
        return
    column = np.arange(i.columns)

    def matrix(place, row_pitch, strip_pitch, width=16):
        return (grid((i.rows, row_pitch))[:, None] + column // width * strip_pitch) // place.size + column % width

    source = matrix(i.src, i.src_row_pitch, i.src_strip_pitch)
    values = i.src[source]
    if i.bias:
        values = values + i.bias[column]
    if i.addend:
        values = values + i.addend[source]
    if not i.src.dtype.is_float:
        values = i.src.rounded(values).astype(np.float64)
    if i.early_relu:
        values = relu(values)
    scales, zero_points, shifts = from_bits(i.scale, FLOAT), i.zero_point, i.shift
    if i.scales:
        scales = i.scales[matrix(i.scales, 0, i.scales_strip_pitch)]
        if i.scales.dtype is DType.uint64:
            zero_points, shifts = (scales << 18) >> 55, (scales >> 32 & 15) + 1
            scales = (scales & 0xFFFFE000).astype(np.uint32).view(np.float32)
    values = np.floor(values / 2.0**shifts) if i.shift else values * scales
    if i.dst.dtype.is_float:
        if i.dst.dtype is HALF and not i.src.dtype.is_float:
            values = np.clip(values, -HALF_MAX, HALF_MAX)
        values = i.dst.rounded(values)
        values = relu(values) if i.relu else values
    else:
        limits, values = np.iinfo(i.dst.dtype.numpy), np.rint(np.nan_to_num(values)).astype(np.float64)
        values = np.maximum(values, 0) if i.relu else values
        if i.dst.size == 1:
            values = np.clip(values, -256, 255) + zero_points
        values = i.dst.rounded(np.clip(values, limits.min, limits.max))

    target = matrix(i.dst, i.dst_row_pitch, i.dst_strip_pitch, i.dst_strip_columns)
    if i.atomic:
        combine(i.dst, target, values, i.atomic)
    else:
        i.dst[target] = values


twin("copy_l0c", draw=partial(draw_result_move, [(Buffer.L0C, Buffer.UB), (Buffer.UB, Buffer.L0C)]))(move_result)
twin("fixpipe", draw=partial(draw_result_move, [(Buffer.L0C, Buffer.GM), (Buffer.L0C, Buffer.L1)]))(move_result)
twin("load_bias", draw=partial(draw_result_move, [(Buffer.L1, Buffer.BT)]))(move_result)
