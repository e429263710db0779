"""im2col and its reverse."""

from itertools import product

import numpy as np

from simulator.chip import Buffer
from simulator.dtypes import DType
from tests.isa.cases import FLOAT, HALF
from tests.isa.twins.registry import twin


def corners(size, before, after, taps, dilation, stride):
    """Along one axis, where each window starts."""
    return range(-before, size + after - (taps - 1) * dilation, stride)


def pixels(i):
    """For each repeat and each of its 16 windows, the image's pixel, or -1 for padding."""
    rows = corners(i.height, i.pad_top, i.pad_bottom, i.filter_height, i.dilation_y, i.stride_y)
    columns = corners(i.width, i.pad_left, i.pad_right, i.filter_width, i.dilation_x, i.stride_x)
    windows = list(product(rows, columns))
    windows = windows[windows.index((i.top, i.left)) :]
    taps = list(product(range(i.c1 + i.repeat + 1), range(i.filter_height), range(i.filter_width)))
    taps = taps[taps.index((i.c1, i.tap_y, i.tap_x)) :]
    found = np.full((i.repeat, 16), -1)
    for repeat in range(i.repeat):
        (c1, down, across), first = (taps[0], 16 * repeat) if i.repeat_mode else (taps[repeat], 0)
        for index, (top, left) in enumerate(windows[first : first + 16]):
            y, x = top + down * i.dilation_y, left + across * i.dilation_x
            if y in range(i.height) and x in range(i.width):
                found[repeat, index] = (c1 * i.height + y) * i.width + x
    return found


def draw_windows(d):
    for size, before, after, axis, corner in (
        ("height", "pad_top", "pad_bottom", "y", "top"),
        ("width", "pad_left", "pad_right", "x", "left"),
    ):
        taps, dilation, stride = d.number(1, 3), d.number(1, 2), d.number(1, 3)
        d.set(**{f"filter_{size}": taps, f"dilation_{axis}": dilation, f"stride_{axis}": stride})
        d.set(**{before: (0, 2), after: (0, 2), f"tap_{axis}": (0, taps - 1)})
        shortest = max(1, (taps - 1) * dilation + 1 - d.fields[before] - d.fields[after])
        d.set(**{size: (shortest, 11)})
        d.set(**{corner: list(corners(d.fields[size], d.fields[before], d.fields[after], taps, dilation, stride))})
    d.set(repeat=[1, 2, 7, 0])


def draw_load3d(d):
    dtype = d.one_of(HALF, DType.int8)
    d.operand("dst", dtype, d.one_of(Buffer.L0A, Buffer.L0B, Buffer.UB), alignment=512)
    d.operand("src", dtype, Buffer.L1)
    draw_windows(d)
    d.set(c1=(0, 2), jump=(1, 3), repeat_mode=(0, 1), pad_bits=d.scalar(dtype))


@twin("load3d", draw=draw_load3d, spans="src")
def load3d(i):
    channels = np.arange(i.src.per_block)
    for (repeat, window), pixel in np.ndenumerate(pixels(i)):
        row = (i.dst + repeat * i.jump * 512 + window * 32).bits
        row[channels] = i.pad_bits if pixel < 0 else (i.src + pixel * 32).bits[channels]


def draw_col2img(d):
    dtype = d.one_of(HALF, FLOAT)
    d.operand("dst", dtype)
    d.operand("src", dtype)
    draw_windows(d)


@twin("col2img", draw=draw_col2img, spans="dst")
def col2img(i):
    channels, targets = np.arange(16), pixels(i).ravel()
    rows = i.src[np.arange(len(targets) * 16).reshape(-1, 16)]
    for pixel, row in zip(targets, rows, strict=True):
        if pixel >= 0:
            i.dst[pixel * 16 + channels] += row
