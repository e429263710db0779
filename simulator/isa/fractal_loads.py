"""Instructions that feed the cube: whole fractals, and windows of an image (im2col and its reverse)."""

from collections.abc import Iterator

import numpy as np

from simulator.chip import Buffer
from simulator.dtypes import DType
from simulator.isa.definition import (
    BLOCK,
    FRACTAL,
    READ,
    UPDATE,
    WRITE,
    Bench,
    Fields,
    Op,
    Operand,
    touch_grid,
    touch_runs,
)
from simulator.isa.moves import Atomic, deliver
from simulator.isa.numbers import size_of, store_bits
from simulator.isa.sources import Copied, Padding, Source, Target, Used, old_value
from simulator.isa.wording import counted
from simulator.layouts import Layout
from simulator.native.marks import export, native
from simulator.native.primitives import at, copy_bytes
from simulator.native.structs import Ints


class Load2d(Fields):
    """Fractal `r * (dst_gap + 1)` of dst gets fractal `start + r * src_stride` of src."""

    dst: Operand
    src: Operand
    start: int
    repeat: int
    src_stride: int
    dst_gap: int
    transpose: bool  # each fractal as 16 x 16 elements of 16 bits
    descending: bool  # `start - r * src_stride` instead


class Windows(Fields):
    """The image is [c1][height][width][one block]. A fractal holds one filter tap of 16 consecutive windows.

    Windows run row by row from the one whose corner is (`left`, `top`), in unpadded coordinates. `repeat_mode` 0 moves
    to the next tap in each repeat (along the width, the height, then c1); 1 moves to the next 16 windows.
    """

    dst: Operand
    src: Operand
    pad_left: int
    pad_right: int
    pad_top: int
    pad_bottom: int
    height: int
    width: int
    c1: int
    tap_x: int
    tap_y: int
    left: int
    top: int
    stride_x: int
    stride_y: int
    filter_width: int
    filter_height: int
    dilation_x: int
    dilation_y: int
    jump: int  # repeat r is fractal `r * jump`
    repeat_mode: int
    repeat: int
    pad_bits: int  # the element that positions outside the image, and windows past the last, read


@native
def transpose_tile(target: int, source: int, bench: Bench) -> None:
    """16 x 16 elements of 16 bits; the two may be the same."""
    copy_bytes(bench.scratch, source, FRACTAL)
    held, result = at(bench.scratch, np.uint16), at(target, np.uint16)
    for row in range(16):
        for column in range(16):
            result[16 * row + column] = held[16 * column + row]


@native
def _source_step(load: Load2d) -> int:
    return (-load.src_stride if load.descending else load.src_stride) * FRACTAL


@export
def _load2d_regions(load: Load2d, bench: Bench) -> None:
    touch_runs(bench, load.dst, WRITE, FRACTAL, load.repeat, (load.dst_gap + 1) * FRACTAL)
    touch_grid(bench, load.src, READ, load.start * FRACTAL, FRACTAL, load.repeat, _source_step(load), 1, 0)


@export
def _load2d(load: Load2d, bench: Bench) -> None:
    for repeat in range(load.repeat):
        target = load.dst.pointer + repeat * (load.dst_gap + 1) * FRACTAL
        source = load.src.pointer + load.start * FRACTAL + repeat * _source_step(load)
        if load.transpose:
            transpose_tile(target, source, bench)
        else:
            copy_bytes(target, source, FRACTAL)


@native
def _find_pixels(windows: Windows, repeat: int, pixels: Ints) -> None:
    """Puts in `pixels` the pixel of the image for each of a repeat's 16 windows, or -1."""
    reach_x = windows.width + windows.pad_left + windows.pad_right - windows.dilation_x * (windows.filter_width - 1)
    reach_y = windows.height + windows.pad_top + windows.pad_bottom - windows.dilation_y * (windows.filter_height - 1)
    across, down = max((reach_x - 1) // windows.stride_x + 1, 1), (reach_y - 1) // windows.stride_y + 1
    first = (windows.top + windows.pad_top) // windows.stride_y * across
    first += (windows.left + windows.pad_left) // windows.stride_x + 16 * repeat * windows.repeat_mode
    tap = (windows.c1 * windows.filter_height + windows.tap_y) * windows.filter_width + windows.tap_x
    tap += repeat * (1 - windows.repeat_mode)
    tap_row, tap_x = divmod(tap, windows.filter_width)
    c1, tap_y = divmod(tap_row, windows.filter_height)
    row, column = divmod(first, across)
    for index in range(16):
        y = row * windows.stride_y - windows.pad_top + tap_y * windows.dilation_y
        x = column * windows.stride_x - windows.pad_left + tap_x * windows.dilation_x
        inside = 0 <= y < windows.height and 0 <= x < windows.width and row < down and reach_x > 0
        pixels[index] = (c1 * windows.height + y) * windows.width + x if inside else -1
        row, column = (row + 1, 0) if column + 1 == across else (row, column + 1)


@native
def _touch_image(windows: Windows, bench: Bench, image: Operand, access: int, pixel: int) -> None:
    """From the first pixel used to the last."""
    lowest, highest = 1 << 60, -1
    for repeat in range(windows.repeat):
        _find_pixels(windows, repeat, bench.ints)
        for index in range(16):
            if bench.ints[index] >= 0:
                lowest, highest = min(lowest, bench.ints[index]), max(highest, bench.ints[index])
    if highest >= 0:
        touch_grid(bench, image, access, lowest * pixel, (highest + 1 - lowest) * pixel, 1, 0, 1, 0)


@export
def _load3d_regions(windows: Windows, bench: Bench) -> None:
    touch_runs(bench, windows.dst, WRITE, FRACTAL, windows.repeat, windows.jump * FRACTAL)
    _touch_image(windows, bench, windows.src, READ, BLOCK)


@export
def _load3d(windows: Windows, bench: Bench) -> None:
    size, padding = size_of(windows.dst.dtype), bench.scratch
    for index in range(BLOCK // size):
        store_bits(padding + index * size, size, windows.pad_bits)
    for repeat in range(windows.repeat):
        _find_pixels(windows, repeat, bench.ints)
        for index in range(16):
            source = windows.src.pointer + bench.ints[index] * BLOCK if bench.ints[index] >= 0 else padding
            copy_bytes(windows.dst.pointer + repeat * windows.jump * FRACTAL + index * BLOCK, source, BLOCK)


@export
def _col2img_regions(windows: Windows, bench: Bench) -> None:
    pixel = 16 * size_of(windows.dst.dtype)
    _touch_image(windows, bench, windows.dst, UPDATE, pixel)
    touch_runs(bench, windows.src, READ, 16 * pixel, windows.repeat, windows.jump * 16 * pixel)


@export
def _col2img(windows: Windows, bench: Bench) -> None:
    pixel = 16 * size_of(windows.dst.dtype)
    for repeat in range(windows.repeat):
        _find_pixels(windows, repeat, bench.ints)
        for index in range(16):
            if bench.ints[index] >= 0:
                source = windows.src.pointer + (16 * repeat * windows.jump + index) * pixel
                deliver(
                    windows.dst.pointer + bench.ints[index] * pixel, source, pixel, Atomic.ADD, windows.dst.dtype, bench
                )


@export
def _col2img_cost(windows: Windows, bench: Bench) -> int:
    return 16 * windows.repeat


def before_transposing(offset: int) -> int:
    """Where a byte of a fractal was before `transpose_tile`."""
    row, within = divmod(offset, BLOCK)
    return within // 2 * BLOCK + 2 * row + within % 2


def _load2d_sources(load: Load2d, target: Target) -> Iterator[Source]:
    repeat, within = divmod(target.offset, (load.dst_gap + 1) * FRACTAL)
    fractal = load.start * FRACTAL + repeat * _source_step(load)
    if not load.transpose or target.size <= 2:
        yield Copied("src", fractal + (before_transposing(within) if load.transpose else within))
    else:
        yield Used("src", [fractal + before_transposing(within + part) for part in range(0, target.size, 2)], size=2)


def _pixels(windows: Windows, repeat: int) -> list[int]:
    pixels = np.zeros(16, np.int64)
    _find_pixels(windows, repeat, pixels)
    return pixels.tolist()


def _load3d_sources(windows: Windows, target: Target) -> Iterator[Source]:
    repeat, within = divmod(target.offset, windows.jump * FRACTAL)
    pixel = _pixels(windows, repeat)[within // BLOCK]
    yield Padding() if pixel < 0 else Copied("src", pixel * BLOCK + within % BLOCK)


def _col2img_sources(windows: Windows, target: Target) -> list[Source]:
    pixel_bytes = 16 * target.size
    wanted, within = divmod(target.offset, pixel_bytes)
    offsets = [
        (16 * repeat * windows.jump + index) * pixel_bytes + within
        for repeat in range(windows.repeat)
        for index, pixel in enumerate(_pixels(windows, repeat))
        if pixel == wanted
    ]
    return [old_value(target), Used("src", offsets)] if offsets else []


def _explain_load2d(load: Load2d) -> str:
    spacing = f", {load.src_stride} apart," if load.repeat > 1 and load.src_stride != 1 else ""
    first = f"fractal {load.start} of " if load.start else ""
    turned = ", transposing each" if load.transpose else ""
    return f"Loads {counted(load.repeat, 'fractal')}{spacing} from {first}{{src}} into {{dst}}{turned}."


def _explain_load3d(windows: Windows) -> str:
    taps, count = (1, 16 * windows.repeat) if windows.repeat_mode else (windows.repeat, 16)
    return (
        f"Unrolls {counted(taps, 'tap')} of a {{filter_height}} × {{filter_width}} filter for {count} windows of the "
        "{height} × {width} image {src}, from row {top} and column {left}, into {dst}."
    )


def _image_layout(windows: Windows) -> dict[str, Layout]:
    c0 = BLOCK // DType(windows.src.dtype).size
    return {"src": Layout("NC1HWC0", (1, c0, windows.height, windows.width), c0)}


_WINDOW_LIMITS = (
    dict.fromkeys(("pad_left", "pad_right", "pad_top", "pad_bottom", "tap_x", "tap_y", "repeat"), (0, 255))
    | dict.fromkeys(("filter_width", "filter_height", "dilation_x", "dilation_y"), (1, 255))
    | dict.fromkeys(("height", "width"), (1, 32767))
    | dict.fromkeys(("left", "top"), (-255, 32767))
    | dict.fromkeys(("stride_x", "stride_y"), (1, 63))
    | {"c1": (0, 4095), "jump": (1, 127), "repeat_mode": (0, 1)}
)
_WINDOW_DEFAULTS = {name: 1 for name, (low, _) in _WINDOW_LIMITS.items() if low == 1} | {"repeat": 1}
OPS = [
    Op(
        "load2d",
        Load2d,
        _load2d_regions,
        _load2d,
        lambda load: "{dst} ← {src}" + "ᵀ" * bool(load.transpose),
        _explain_load2d,
        pipe=None,
        limits={"start": (0, 65535), "repeat": (0, 255), "src_stride": (0, 65535), "dst_gap": (0, 65535)},
        defaults={"repeat": 1, "src_stride": 1},
        homes={"dst": (Buffer.L0A, Buffer.L0B, Buffer.L1), "src": (Buffer.L1, Buffer.GM)},
        sources=_load2d_sources,
    ),
    Op(
        "load3d",
        Windows,
        _load3d_regions,
        _load3d,
        "{dst} ← im2col({src})",
        _explain_load3d,
        pipe=None,
        limits=_WINDOW_LIMITS,
        defaults=_WINDOW_DEFAULTS,
        homes={"dst": (Buffer.L0A, Buffer.L0B, Buffer.UB), "src": (Buffer.L1,)},
        layouts=_image_layout,
        sources=_load3d_sources,
    ),
    # Here dst is the image, with 16 channels to a pixel whatever their size, and each row of src is added into it.
    Op(
        "col2img",
        Windows,
        _col2img_regions,
        _col2img,
        "{dst} += col2im({src})",
        "Adds one tap of {repeat} × 16 windows from {src} back into the {height} × {width} image {dst}.",
        cost=_col2img_cost,
        limits=_WINDOW_LIMITS,
        defaults=_WINDOW_DEFAULTS | {"repeat_mode": 1},
        sources=_col2img_sources,
    ),
]
