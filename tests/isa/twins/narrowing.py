from functools import partial

import numpy as np

from simulator.dtypes import DType
from simulator.isa.lanes import Mask
from simulator.isa.numbers import Rounding
from tests.isa.cases import FLOAT, HALF
from tests.isa.memory import from_bits
from tests.isa.twins.conversion import convert
from tests.isa.twins.lanes import draw_lanewise, elements, enabled_lanes, lane_count
from tests.isa.twins.registry import twin

INT8 = DType.int8


def draw_combination(d):
    target, source = d.one_of(
        (HALF, FLOAT), (INT8, HALF), (DType.uint8, HALF), (INT8, DType.int16), (HALF, DType.int32)
    )
    draw_lanewise(d, target, source, ("src0", "src1"))
    d.set(scalar=FLOAT.to_bits(d.one_of(1, 0.125, -3) if source is DType.int32 else 1))


def combination(function, has_relu, i):
    scale = float(from_bits(i.scalar, FLOAT))
    for repeat, lanes in enabled_lanes(i, lane_count(i.src0)):
        values = function(*(getattr(i, name)[elements(i, name, repeat, lanes)] for name in ("src0", "src1"))).tolist()
        i.dst[elements(i, "dst", repeat, lanes)] = np.array(
            [
                0
                if has_relu and value * scale <= 0
                else convert(value, None, i.dst.dtype, Rounding.NEAREST_EVEN, scale)
                for value in values
            ]
        )


twin("addrelu_conv", draw=draw_combination)(partial(combination, np.add, True))
twin("subrelu_conv", draw=draw_combination)(partial(combination, np.subtract, True))
twin("mul_conv", draw=draw_combination)(partial(combination, np.multiply, False))


def draw_quantize(d):
    draw_lanewise(d, INT8, DType.int16, ("src0",))
    scales = d.rng.choice([1, 0.5, -0.3, 2**-7], 16).astype(np.float32).view(np.uint32).astype(np.int64)
    words = scales | d.rng.integers(-40, 40, 16) % 512 << 37 | d.rng.integers(0, 2, 16) << 46
    d.set(mode=(0, 1), scalar=words[0])
    if d.chance():
        d.operand("extra", DType.int64, values=words)


@twin("quantize", draw=draw_quantize)
def quantize(i):
    for repeat, lanes in enabled_lanes(i, 128):
        words = i.extra[np.arange(16)][lanes % 16] if i.extra else np.full(len(lanes), i.scalar)
        scales = words.astype(np.uint32).view(np.float32)
        offsets = (words >> 37 & 255) - (words >> 37 & 256)
        lowest = np.where(words >> 46 & 1, -128, 0)
        products = np.nan_to_num(i.src0[elements(i, "src0", repeat, lanes)].astype(np.float32) * scales)
        results = np.clip(np.clip(np.rint(products), -256, 255) + offsets, lowest, lowest + 255)
        blocks = repeat * i.dst_rep + lanes // 16 * i.dst_blk
        i.dst[32 * blocks + 16 * i.mode + lanes % 16] = results.astype(np.int64)


def draw_nibbles(target, source, d):
    draw_lanewise(d, target, source, ("src0",))
    for name in {"mask", "mask_high"} & set(d.fields):
        firsts = np.int64(d.fields[name] & 0x5555555555555555)
        d.fields[name] = int(firsts | firsts << 1) if d.fields["mask_mode"] == Mask.BITS else d.fields[name] & ~1
    d.set(mode=list(Rounding))


@twin("to_int4", draw=partial(draw_nibbles, INT8, HALF))
def to_int4(i):
    for repeat, lanes in enabled_lanes(i, 128):
        values = i.src0[elements(i, "src0", repeat, lanes)].tolist()
        nibbles = np.clip([convert(value, HALF, INT8, i.mode, 1) for value in values], -8, 7) % 16
        i.dst[elements(i, "dst", repeat, lanes[::2] // 2)] = nibbles[::2] + 16 * nibbles[1::2]


@twin("from_int4", draw=partial(draw_nibbles, HALF, INT8))
def from_int4(i):
    for repeat, lanes in enabled_lanes(i, 128):
        nibbles = i.src0[elements(i, "src0", repeat, lanes // 2)] >> 4 * (lanes % 2) & 15
        i.dst[elements(i, "dst", repeat, lanes)] = np.where(nibbles > 7, nibbles - 16, nibbles)
