"""Results that replay cannot compute again, as the sources changed while the instruction ran."""

from simulator.engine.decoding import operand, run_start
from simulator.engine.machine import Machine
from simulator.isa.definition import READ, WRITE, Region
from simulator.native.marks import native
from simulator.native.primitives import address_of, copy_bytes
from simulator.native.structs import Bytes, Ints, Struct


class Patches(Struct):
    size: int  # the bytes of `data` in use; with none, there are no tables
    starts: Ints  # by position: 1 + where in `data` the bytes that it wrote start, or 0
    data: Bytes


@native
def _is_of(region: Region, access: int) -> bool:
    """What an instruction updates counts as written, not as read."""
    return (region.access == READ) == (access == READ)


@native
def bytes_of(machine: Machine, access: int) -> int:
    """How much the current instruction reads, or writes."""
    total = 0
    for index in range(machine.bench.region_count):
        region = machine.bench.regions[index]
        if _is_of(region, access):
            total += region.length * region.count * region.outer_count
    return total


@native
def exchange(machine: Machine, access: int, held: int, restoring: bool) -> None:
    """Copies what the current instruction reads, or writes, to the address `held`, end to end; or back from there."""
    for index in range(machine.bench.region_count):
        region = machine.bench.regions[index]
        if _is_of(region, access):
            for run in range(region.count * region.outer_count):
                place = operand(machine, region.operand).pointer + run_start(region, run)
                copy_bytes(place if restoring else held, held if restoring else place, region.length)
                held += region.length


@native
def is_patched(patches: Patches, position: int) -> bool:
    return patches.size > 0 and patches.starts[position] > 0


@native
def apply_patch(machine: Machine, patches: Patches, position: int) -> None:
    exchange(machine, WRITE, address_of(patches.data) + patches.starts[position] - 1, True)
