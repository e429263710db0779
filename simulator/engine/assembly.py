"""Puts a machine together. Apart from `machine`, so that a new instruction does not recompile the engine."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.chip import Chip
from simulator.engine.machine import BOUNCE_BYTES, BUFFERS, Machine, RouteEntry
from simulator.isa.definition import MAX_LANES, MAX_OPERANDS, MAX_REGIONS, SCRATCH_BYTES, Bench, Region
from simulator.isa.table import MAX_WORDS, op_table
from simulator.native.structs import raw_address


def new_machine(chip: Chip, seed: int) -> Machine:
    """A machine with its chip's tables and its workplace; the caller adds the recording and the memories."""
    words, scratch = np.zeros(MAX_WORDS, np.int64), np.empty(SCRATCH_BYTES, np.uint8)
    bench = Bench(
        saturates=chip.saturates,
        bank_groups=chip.costs.bank_groups,
        regions=Region.new_table(MAX_REGIONS),
        fields=words,
        lane_runs=np.zeros(MAX_LANES + 2, np.int64),
        floats=np.zeros(4 * MAX_LANES, np.float32),
        ints=np.zeros(4 * MAX_LANES, np.int64),
        scratch=raw_address(scratch),
    )
    bench.pointees["scratch"] = scratch
    return Machine(
        ops=op_table(),
        routes=_routes(chip),
        seed=seed % (1 << 63),
        bench=bench,
        words=words,
        spans=np.zeros(2 * MAX_OPERANDS, np.int64),
        bounce=np.empty(BOUNCE_BYTES, np.uint8),
    )


def _routes(chip: Chip) -> NDArray[Any]:
    table = RouteEntry.new_table(BUFFERS * BUFFERS)
    table["pipe"] = -1
    for route in chip.routes:
        entry = tuple(getattr(route, name) for name in RouteEntry.field_kinds)
        table[route.source * BUFFERS + route.target] = entry
    return table
