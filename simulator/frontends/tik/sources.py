"""Which loads each of the processor's registers was computed from, in the form that `recording.scalar_log` gives."""

import numpy as np

from simulator.native.marks import native
from simulator.native.structs import Int32s, Ints, Struct

MAX_PAIRS = 1 << 22


class Sources(Struct):
    """The two tables hold what is new since the processor last paused, in pairs of words."""

    of_registers: Ints
    rows: Ints  # the engine's count
    pairs: Int32s
    first_pair: int  # the number of the first of those
    pair_count: int
    notes: Int32s  # a step, and the source of its scalar
    note_count: int


@native
def joined(sources: Sources, first: int, second: int) -> int:
    if first == 0 or first == second or sources.first_pair + sources.pair_count >= MAX_PAIRS:
        return second if second else first
    if second == 0:
        return first
    sources.pairs[2 * sources.pair_count] = np.int32(first)
    sources.pairs[2 * sources.pair_count + 1] = np.int32(second)
    sources.pair_count += 1
    return 2 * (sources.first_pair + sources.pair_count - 1)


@native
def note_scalar(sources: Sources, register: int) -> None:
    """Of the instruction just issued."""
    if sources.of_registers[register]:
        sources.notes[2 * sources.note_count] = np.int32(sources.rows[0] - 1)
        sources.notes[2 * sources.note_count + 1] = np.int32(sources.of_registers[register])
        sources.note_count += 1
