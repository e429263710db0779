"""Copies, scalar loads and stores, and the sync instructions, which move nothing."""

import numpy as np

from simulator.chip import Buffer, Pipe
from simulator.dtypes import DType
from simulator.isa.moves import Atomic
from simulator.isa.sync import ALL_PIPES
from tests.isa.cases import FLOATS, HALF, INTS
from tests.isa.memory import grid
from tests.isa.twins.registry import twin

GM, L1, UB = Buffer.GM, Buffer.L1, Buffer.UB


def combine(place, indices, new, atomic):
    old = place[indices]
    if atomic == Atomic.ADD:
        place[indices] = old + new
    else:
        place[indices] = np.where(new > old if atomic == Atomic.MAX else new < old, new, old)


def copy_bursts(i, length, src_pitch, dst_pitch):
    """All in bytes."""
    for burst in range(i.bursts):
        source, target = i.src + burst * src_pitch, i.dst + burst * dst_pitch
        if i.atomic:
            indices = np.arange(length // i.dst.size)
            combine(target, indices, source[indices], i.atomic)
        else:
            target.bytes[np.arange(length)] = source.bytes[np.arange(length)]


def draw_ends(d, source, target):
    dtype = d.one_of(*FLOATS, *INTS)
    for name, buffer in (("dst", target), ("src", source)):
        d.operand(name, dtype, buffer, alignment=dtype.size if buffer is GM else 32)
    d.set(bursts=(0, 5), atomic=list(Atomic) if target is GM else 0)
    return dtype


def draw_copy(d):
    draw_ends(d, *d.one_of((UB, GM), (GM, UB), (UB, UB), (UB, GM), (GM, L1), (L1, UB), (UB, L1)))
    d.set(burst_blocks=(0, 40), src_gap_blocks=(0, 9), dst_gap_blocks=(0, 9))


@twin("copy", draw=draw_copy)
def copy(i):
    length = i.burst_blocks * 32
    copy_bursts(i, length, length + i.src_gap_blocks * 32, length + i.dst_gap_blocks * 32)


def draw_copy_in(d):
    dtype = draw_ends(d, GM, d.one_of(UB, L1))
    padding = (0, 32 // dtype.size)
    d.set(burst_bytes=d.number(0, 70) * dtype.size, src_gap=(0, 50), dst_gap=(0, 3))
    d.set(left_pad=padding, right_pad=padding, pads=(0, 2), pad_bits=d.scalar(dtype))


@twin("copy_in", draw=draw_copy_in)
def copy_in(i):
    count = i.burst_bytes // i.dst.size
    blocks = -(-(i.left_pad + count + i.right_pad) // i.dst.per_block)
    for burst in range(i.bursts if count else 0):
        values = (i.src + burst * (i.burst_bytes + i.src_gap)).bits[np.arange(count)]
        row = (i.dst + burst * (blocks + i.dst_gap) * 32).bits
        if i.pads:
            row[np.arange(blocks * i.dst.per_block)] = i.pad_bits if i.pads == 1 else values[0]
        row[i.left_pad + np.arange(count)] = values


def draw_copy_out(d):
    dtype = draw_ends(d, UB, GM)
    d.set(burst_bytes=d.number(0, 70) * dtype.size, src_gap=(0, 3), dst_gap=d.number(0, 20) * dtype.size)


@twin("copy_out", draw=draw_copy_out)
def copy_out(i):
    blocks = -(-i.burst_bytes // 32)
    copy_bursts(i, i.burst_bytes, (blocks + i.src_gap) * 32, i.burst_bytes + i.dst_gap)


def draw_register_move(d):
    for name, buffer in zip(("dst", "src"), d.one_of((UB, Buffer.REG), (Buffer.REG, UB)), strict=True):
        d.operand(name, DType.uint16, buffer, alignment=2)
    d.set(size_bytes=(0, 32))


@twin("move_register", draw=draw_register_move)
def move_register(i):
    i.dst.bytes[np.arange(i.size_bytes)] = i.src.bytes[np.arange(i.size_bytes)]


def draw_element(d, name):
    dtype = d.one_of(*DType)
    d.operand(name, dtype, d.one_of(UB, GM, Buffer.REG), alignment=dtype.size)
    return dtype


@twin("load", draw=lambda d: draw_element(d, "src"))
def load(i):
    return {"value": int(i.src.bits[0])}


@twin("store", draw=lambda d: d.set(value=d.scalar(draw_element(d, "dst"))))
def store(i):
    i.dst.bits[0] = i.value


def draw_load2d(d):
    source, target = d.one_of((L1, Buffer.L0A), (L1, Buffer.L0B), (GM, Buffer.L0A), (GM, Buffer.L0B), (GM, L1))
    d.operand("dst", HALF, target, alignment=512)
    d.operand("src", HALF, source)
    d.set(repeat=(0, 6), src_stride=(0, 5), dst_gap=(0, 3), transpose=source is L1 and d.chance(), descending=(0, 1))
    d.set(start=(25, 40) if d.fields["descending"] else (0, 9))


@twin("load2d", draw=draw_load2d)
def load2d(i):
    step, fractal = -i.src_stride if i.descending else i.src_stride, ((16, 16), (16, 1))
    fractals = i.src.bits[i.start * 256 + grid((i.repeat, step * 256), *fractal)]
    i.dst.bits[grid((i.repeat, (i.dst_gap + 1) * 256), *fractal)] = fractals.mT if i.transpose else fractals


def touch_nothing(i):
    """What these order is the timing's business."""


PIPES = [pipe for pipe in Pipe if pipe is not Pipe.FIX]
twin("set_flag", "wait_flag", draw=lambda d: d.set(source_pipe=PIPES, target_pipe=PIPES, flag=(0, 3)))(touch_nothing)
twin("flush_cache", draw=lambda d: None)(touch_nothing)
twin("barrier", draw=lambda d: d.set(pipe=[*PIPES, ALL_PIPES]))(touch_nothing)
twin("signal", "await", draw=lambda d: d.set(channel=0, pipe=PIPES))(touch_nothing)
