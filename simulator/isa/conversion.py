"""Conversion between element types."""

from collections.abc import Iterator

from simulator.dtypes import DType
from simulator.isa.definition import Bench, Op
from simulator.isa.elementwise import elementwise_cost, elementwise_regions
from simulator.isa.lane_sources import same_lane_sources
from simulator.isa.lanes import (
    DENSE,
    Transfer,
    Vector,
    describe_extent,
    int_vector,
    lane_end,
    store_result,
    stride_limits,
    transfer_lanes,
    vector_address,
)
from simulator.isa.numbers import ONE, Rounding, convert, is_float, size_of
from simulator.isa.sources import Scalar, Source, Target
from simulator.native.marks import export
from simulator.native.primitives import float_from_bits


@export
def _execute(vector: Vector, bench: Bench) -> None:
    source, target, scale = vector.src0.dtype, vector.dst.dtype, float_from_bits(vector.scalar)
    plain = vector.mode == Rounding.NEAREST_EVEN and vector.scalar == ONE and source != target
    by_host = plain and is_float(target) and (is_float(source) or size_of(source) == 1)
    how, values = Transfer.LOAD_FLOATS if by_host else Transfer.LOAD_INTS, int_vector(bench, 2)
    for repeat in range(vector.repeat):
        end = lane_end(vector, bench, repeat)
        lanes = vector_address(bench, by_host, 2)
        transfer_lanes(bench, how, lanes, vector.src0, vector.src0_blk, repeat * vector.src0_rep, end)
        if not by_host:
            for lane in range(end):
                values[lane] = convert(values[lane], source, target, vector.mode, scale, bench.saturates)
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


OPS = [
    # `mode` is a Rounding. `scalar` holds the float32 bits of a factor applied first.
    Op(
        "conv",
        Vector,
        elementwise_regions,
        _execute,
        "{dst} ← {src0}",
        _explain,
        cost=elementwise_cost,
        limits=stride_limits(blk=65535, rep=4095) | {"mode": (0, Rounding.ODD)},
        defaults=DENSE | {"scalar": ONE},
        sources=_sources,
    )
]
