"""Lists the bytes that some steps read past the end of a tensor."""

from simulator.checks.sweep.model import Patch
from simulator.chip import Buffer
from simulator.engine.decoding import decode_step, is_touched, operand, run_start
from simulator.engine.machine import Machine
from simulator.isa.definition import BLOCK, READ, ceil_div
from simulator.native.marks import export, native
from simulator.native.structs import Int32s, Table

_GRANULE = 512  # allocators hand out global memory in multiples of this, so a read up to there cannot fault
UNSAFE = -1


@native
def _list_of_step(machine: Machine, step: int, index: int, patches: Table[Patch], found: int, capacity: int) -> int:
    used = operand(machine, index)
    tensor = machine.tensors[used.tensor]
    end, limit = tensor.address + tensor.size, machine.sizes[tensor.buffer]
    if tensor.buffer == Buffer.GM:
        limit = ceil_div(end, _GRANULE) * _GRANULE
    else:
        end = ceil_div(end, BLOCK) * BLOCK
    base = tensor.address + used.offset
    if used.offset + machine.spans[2 * index] < 0 or base + machine.spans[2 * index + 1] > limit:
        return UNSAFE
    for position in range(machine.bench.region_count if base + machine.spans[2 * index + 1] > end else 0):
        region = machine.bench.regions[position]
        for run in range(region.count * region.outer_count if region.operand == index else 0):
            start = base + run_start(region, run)
            if start + region.length <= end:
                continue
            if region.access != READ or found == capacity:
                return UNSAFE
            patch = patches[found]
            patch.step, patch.operand, patch.tensor = step, index, used.tensor
            patch.start, patch.end = max(start, end), start + region.length
            found += 1
    return found


@export
def list_overreads(
    machine: Machine, steps: Int32s, count: int, index: int, patches: Table[Patch], capacity: int
) -> int:
    """Their number; or UNSAFE if one is a write, starts before the tensor or leaves the memory that is surely there."""
    found = 0
    for position in range(count):
        decode_step(machine, steps[position])
        if is_touched(machine, index):
            found = _list_of_step(machine, steps[position], index, patches, found, capacity)
            if found == UNSAFE:
                break
    return found
