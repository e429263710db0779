"""Spots the instructions whose results may have overflowed. `checks` looks closer at those."""

import numpy as np

from simulator.dtypes import DType
from simulator.engine.decoding import operand, run_start
from simulator.engine.machine import Machine
from simulator.isa.definition import READ, UPDATE
from simulator.isa.numbers import is_float, size_of
from simulator.native.marks import native
from simulator.native.primitives import at


@native
def _largest_magnitude(address: int, length: int, size: int) -> int:
    """Of a run of floats, as the high 16 bits."""
    if size == 4:
        words, largest = at(address, np.uint32), np.uint32(0)
        for index in range(length >> 2):
            largest = max(largest, np.uint32(words[index] & 0x7FFFFFFF))
        return int(largest) >> 16
    halves, top = at(address, np.uint16), np.uint16(0)
    for index in range(length >> 1):
        top = max(top, np.uint16(halves[index] & 0x7FFF))
    return int(top)


@native
def made_extreme(machine: Machine) -> bool:
    """Whether the instruction just executed has computed an infinity, a NaN, or the value at which it saturates."""
    bench, target = machine.bench, operand(machine, 0)
    if bench.region_count < 2 or not is_float(target.dtype) or machine.bounced == 0:
        return False
    if bench.op.result_count:  # it only moves data, and its regions may now lie outside the memory
        return False
    copies = bench.op.pipe < 0 and operand(machine, 1).dtype == target.dtype
    limit = (0x7BFF if bench.saturates else 0x7C00) if target.dtype == DType.float16 else 0x7F80
    for index in range(bench.region_count):
        region = bench.regions[index]
        if region.operand == 0 and region.access != READ and (region.access == UPDATE or not copies):
            for run in range(region.count * region.outer_count):
                start = target.pointer + run_start(region, run)
                if _largest_magnitude(start, region.length, size_of(target.dtype)) >= limit:
                    return True
    return False
