"""Lists the bytes with which copies round their bursts up to whole blocks."""

from simulator.checks.sweep.model import Patch
from simulator.engine.decoding import decode_step
from simulator.engine.execution import start_address
from simulator.engine.machine import Machine
from simulator.isa.definition import BLOCK, ceil_div
from simulator.isa.moves import PaddedCopy
from simulator.native.marks import export
from simulator.native.primitives import address_of, at
from simulator.native.structs import Int32s, Table

_WITH_FIRST_ELEMENT = 2  # as `PaddedCopy.pads`


@export
def list_fillers(machine: Machine, steps: Int32s, count: int, patches: Table[Patch], capacity: int) -> int:
    found, copy = 0, at(address_of(machine.words), PaddedCopy)
    for position in range(count):
        decode_step(machine, steps[position])
        row = ceil_div(copy.burst_bytes, BLOCK) * BLOCK
        if copy.pads != _WITH_FIRST_ELEMENT or row == copy.burst_bytes or start_address(machine, 0) < 0:
            continue
        for burst in range(min(copy.bursts, capacity - found)):
            start, patch = start_address(machine, 0) + burst * (row + copy.dst_gap * BLOCK), patches[found]
            patch.step, patch.tensor = steps[position], copy.dst.tensor
            patch.start, patch.end = start + copy.burst_bytes, start + row
            found += 1
    return found
