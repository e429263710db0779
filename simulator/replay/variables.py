"""Loop indices and scalars at a step, from the log of their changes."""

import numpy as np

from simulator.engine.machine import BEGAN, Machine
from simulator.native.marks import export
from simulator.native.structs import Bytes, Ints
from simulator.recording.recording import Recording
from simulator.recording.records import Variable


@export
def _look_back(machine: Machine, step: int, missing: Bytes, missing_count: int, values: Ints) -> None:
    end, high = 0, machine.counts.changes
    while end < high:
        middle = (end + high) // 2
        end, high = (middle + 1, high) if machine.changes[middle].step <= step else (end, middle)
    context = owner = machine.rows[step].context
    while end and missing_count:
        end -= 1
        change = machine.changes[end]
        if change.variable < 0:
            if change.variable == BEGAN and owner == context:
                return
            owner = change.value
        elif owner == context and missing[change.variable]:
            missing[change.variable], values[change.variable] = 0, change.value
            missing_count -= 1


def variables_at(recording: Recording, machine: Machine, step: int, scope: int) -> list[tuple[Variable, float | None]]:
    """Those in scope, outermost first; None for one that is not set yet."""
    declared = recording.catalog.variables
    alive = [link.variable for link in recording.catalog.chain(scope) if link.variable is not None]
    missing, bits = np.zeros(len(declared), np.bool_), np.zeros(len(declared), np.int64)
    missing[alive] = True
    _look_back(machine, step, missing, len(set(alive)), bits)
    return [
        (declared[index], None if missing[index] else declared[index].dtype.from_bits(int(bits[index])))
        for index in alive
    ]
