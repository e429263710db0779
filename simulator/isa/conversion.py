"""Conversion between element types."""

from collections.abc import Iterator
from functools import cache

from simulator.chip import Generation
from simulator.dtypes import DType, Packed
from simulator.isa.definition import Bench, Op
from simulator.isa.elementwise import elementwise_cost, elementwise_regions
from simulator.isa.lane_sources import same_lane_sources
from simulator.isa.lanes import (
    DENSE,
    Control,
    Transfer,
    Vector,
    describe_extent,
    int_vector,
    lane_end,
    saturate_floats,
    saturated,
    store_result,
    stride_limits,
    transfer_lanes,
    vector_address,
)
from simulator.isa.legal_types import INTS_8, INTS_16, INTS_32, takes
from simulator.isa.numbers import ONE, Rounding, convert, from_float, is_float, size_of, to_float
from simulator.isa.sources import Scalar, Source, Target
from simulator.native.marks import export, native
from simulator.native.primitives import float_from_bits


@native
def _convert(bits: int, vector: Vector, bench: Bench) -> int:
    source, target, scale = vector.src0.dtype, vector.dst.dtype, float_from_bits(vector.scalar)
    if not is_float(target):
        wide = DType.int64 if vector.controls & Control.WRAPS_CASTS else target
        return convert(bits, source, wide, vector.mode, scale, False)
    if source == target and to_float(bits, source) == 0:  # the chip drops the sign here, and only here
        return 0
    bits = convert(bits, source, target, vector.mode, scale, bench.saturates)
    if vector.controls & Control.SATURATES_FLOATS:
        return from_float(saturated(to_float(bits, target), target, vector.controls), target, False)
    return bits


@export
def _execute(vector: Vector, bench: Bench) -> None:
    source, target = vector.src0.dtype, vector.dst.dtype
    plain = vector.mode == Rounding.NEAREST_EVEN and vector.scalar == ONE and source != target
    by_host = plain and is_float(target) and (is_float(source) or size_of(source) == 1)
    how, values = Transfer.LOAD_FLOATS if by_host else Transfer.LOAD_INTS, int_vector(bench, 2)
    for repeat in range(vector.repeat):
        end = lane_end(vector, bench, repeat)
        lanes = vector_address(bench, by_host, 2)
        transfer_lanes(bench, how, lanes, vector.src0, vector.src0_blk, repeat * vector.src0_rep, end)
        if by_host:
            saturate_floats(vector, bench, end)
        else:
            for lane in range(end):
                values[lane] = _convert(values[lane], vector, bench)
        store_result(vector, bench, by_host, repeat, end)


def _sources(vector: Vector, target: Target) -> Iterator[Source]:
    for source in same_lane_sources(("src0",), vector, target):
        yield source
        if vector.scalar != ONE:
            yield Scalar("scalar", DType.float32)


def _explain(vector: Vector) -> str:
    types = f"from {DType(vector.src0.dtype).name} to {DType(vector.dst.dtype).name}"
    scale = "" if vector.scalar == ONE else f" times {DType.float32.from_bits(vector.scalar):g}"
    rounding = Rounding(vector.mode).name.lower().replace("_", " ")
    return f"Converts {{src0}}{scale} {types} ({rounding}) into {{dst}}, over {describe_extent(vector)}."


# A conversion's modes have the letters of the vendor's intrinsics: one for each Rounding, and `-` for none named.
ROUNDING_LETTERS = "rfcazo"
# Each generation adds to those before it: a source, its targets, and the modes.
_ADDED_CONVERSIONS = {
    Generation.V100_MINI: (
        ("float16", "float32 int8 uint8", "-"),
        ("float16", "int32", "rfc"),
        ("float32", "float16", "-"),
        ("int8", "float16", "-"),
        ("uint8", "float16", "-"),
        ("int32", "float16", "-"),
    ),
    Generation.V100: (
        ("float16", "int8 uint8 int32", "fcaz"),
        ("float32", "float16", "o"),
        ("float32", "int32", "rfcaz"),
        ("int32", "float32", "-"),
    ),
    Generation.V200: (("float16", "int16", "r"), ("float32", "int16", "rz"), ("int16", "float16", "-")),
    Generation.V220: (
        ("float16", "int8 uint8 int16", "rfcaz"),
        ("float16", "int4", "-rfcaz"),
        ("float32", "float16 float32 bfloat16 int16 int64", "rfcaz"),
        ("bfloat16", "float32", "-"),
        ("bfloat16", "int32", "rfcaz"),
        ("int4", "float16", "-"),
        ("int16", "float16", "rfcaz"),
        ("int16", "float32", "-"),
        ("int32", "float32", "rfcaz"),
        ("int32", "int16 int64", "-"),
        ("int64", "float32", "rfcaz"),
        ("int64", "int32", "-"),
    ),
}
# Those that can be widened or narrowed to another integer type.
RESIZED_TYPES = takes(v200=(*INTS_8, *INTS_16, *INTS_32, DType.int64))


@cache
def conversions(generation: Generation) -> dict[tuple[DType | Packed, DType | Packed], set[str]]:
    """The modes in which a chip converts, by source and target."""
    named: dict[str, DType | Packed] = {**DType.__members__, **Packed.__members__}
    modes: dict[tuple[DType | Packed, DType | Packed], set[str]] = {}
    for since, added in _ADDED_CONVERSIONS.items():
        for source, targets, letters in added if since <= generation else ():
            for target in targets.split():
                modes.setdefault((named[source], named[target]), set()).update(letters)
    return modes


OPS = [
    # `mode` is a Rounding. `scalar` holds the float32 bits of a factor applied first.
    Op(
        "conv",
        Vector,
        elementwise_regions,
        _execute,
        "{dst} ← {src0}",
        _explain,
        optional=("src1", "extra"),
        cost=elementwise_cost,
        limits=stride_limits(blk=65535, rep=4095) | {"mode": (0, Rounding.ODD)},
        defaults=DENSE | {"scalar": ONE},
        sources=_sources,
    )
]
