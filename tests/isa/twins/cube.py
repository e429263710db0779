"""The matrix product, and the moves into and out of L0C."""

from functools import partial

import numpy as np

from simulator.chip import Buffer
from simulator.dtypes import DType
from simulator.isa.moves import Atomic
from tests.isa.cases import FLOAT, HALF
from tests.isa.memory import from_bits, grid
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


@twin("mmad", draw=draw_mmad)
def mmad(i):
    if not i.m * i.k * i.n:
        return
    depth = i.a.per_block
    m, k, n = padded(i.m), padded(i.k, depth), padded(i.n)
    row, column = np.indices((m, k))
    a = i.a[(row // 16 * (k // depth) + column // depth) * 16 * depth + row % 16 * depth + column % depth]
    row, column = np.indices((k, n))
    b = i.b[(row // depth * n + column) * depth + row % depth]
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
        (FLOAT, INT8), (HALF, FLOAT),
    )  # fmt: skip
    d.operand("dst", dst_type, target, alignment=1024)
    d.operand("src", src_type, source, alignment=1024)
    for name, dtype, buffer in (
        ("bias", src_type, Buffer.L1),
        ("addend", src_type, Buffer.L1),
        ("scales", HALF, Buffer.UB),
    ):
        if d.chance():
            d.operand(name, dtype, buffer)
    d.set(rows=(0, 20), columns=d.one_of(16, 48, (0, 48)), relu=(0, 1), scales_strip_pitch=[0, 32])
    d.set(scale=[FLOAT.to_bits(scale) for scale in (1, 1, 0.296875, -3)])
    d.set(atomic=list(Atomic) if target is Buffer.GM else 0)
    for side, dtype in (("src", src_type), ("dst", dst_type)):
        nz, spaced_nz, row_major = (16, 16 * d.fields["rows"]), (16, 512), (64, 16)
        row_pitch, strip_pitch = d.one_of(nz, spaced_nz, row_major)
        d.set(**{f"{side}_row_pitch": row_pitch * dtype.size, f"{side}_strip_pitch": strip_pitch * dtype.size})


def move_result(i):
    if not i.rows:
        return
    column = np.arange(i.columns)

    def matrix(place, row_pitch, strip_pitch):
        return (grid((i.rows, row_pitch))[:, None] + column // 16 * strip_pitch) // place.size + column % 16

    source = matrix(i.src, i.src_row_pitch, i.src_strip_pitch)
    values = i.src[source]
    if i.bias:
        values = values + i.bias[column]
    if i.addend:
        values = values + i.addend[source]
    if not i.src.dtype.is_float:
        values = i.src.rounded(values).astype(np.float64)
    values = values * (i.scales[matrix(i.scales, 0, i.scales_strip_pitch)] if i.scales else from_bits(i.scale, FLOAT))
    if not i.dst.dtype.is_float:
        limits = np.iinfo(i.dst.dtype.numpy)
        values = np.clip(np.rint(np.nan_to_num(values)), limits.min, limits.max)
    values = i.dst.rounded(values)
    if i.relu:
        values = relu(values)

    target = matrix(i.dst, i.dst_row_pitch, i.dst_strip_pitch)
    if i.atomic:
        combine(i.dst, target, values, i.atomic)
    else:
        i.dst[target] = values


twin("copy_l0c", draw=partial(draw_result_move, [(Buffer.L0C, Buffer.UB), (Buffer.UB, Buffer.L0C)]))(move_result)
twin("fixpipe", draw=partial(draw_result_move, [(Buffer.L0C, Buffer.GM), (Buffer.L0C, Buffer.L1)]))(move_result)
