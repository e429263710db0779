"""The two passes over a whole run: back to its first memory, and forward again."""

import numpy as np

from simulator.engine.journal import toggle
from simulator.engine.machine import Machine, Status
from simulator.native.marks import export
from simulator.native.primitives import address_of, at, call
from simulator.native.structs import Int32s, Ints, Struct

ANY, TYPE = -2, -3  # in `Saved.counts`
INVALID = -1  # beside the engine's Status


class Saved(Struct):
    sites: Int32s  # of each row
    contexts: Int32s
    values: Ints
    cursor: int  # in `values`
    cores: Ints  # of each context
    first_slots: Ints  # of each site, and then the end: a slot is one of the values of its rows
    counts: Ints  # of each slot: how many things there are for its value to choose from, or ANY, or TYPE
    types: int  # a bit for each element type


@export
def undo_writes(machine: Machine, memory: int, image: int) -> None:
    for position in range(machine.counts.writes):
        if machine.writes[position].memory == memory:
            toggle(machine, machine.writes[position], image)


@export
def issue_again(machine: Machine, saved: Saved, end_step: int) -> int:
    while machine.counts.rows < end_step:
        site, context = saved.sites[machine.counts.rows], saved.contexts[machine.counts.rows]
        first, values = saved.first_slots[site], at(address_of(saved.values) + 8 * saved.cursor, np.int64)
        slots = saved.first_slots[site + 1] - first
        for slot in range(slots):
            value, count = values[slot], saved.counts[first + slot]
            if count == TYPE:
                if not 0 <= value < 63 or saved.types >> value & 1 == 0:
                    return INVALID
            elif count != ANY and not -1 <= value < count:
                return INVALID
        machine.context, machine.core = context, saved.cores[context]
        status = call(machine.issue, machine, site, values)
        if status != Status.DONE:
            return status
        saved.cursor += slots
    return Status.DONE
