"""Where the blocks of one repeat of a vector instruction lie in UB's banks."""

from dataclasses import dataclass

from simulator.isa.definition import BLOCK
from simulator.recording.instruction import Instruction
from simulator.timing.banks import BANK_ROWS
from simulator.timing.model import Shape
from simulator.timing.passes import shape_of


@dataclass(frozen=True)
class BankUse:
    """One operand. `blocks` counts from the start of UB."""

    name: str
    writes: bool
    stride: int
    blocks: tuple[int, ...]


@dataclass(frozen=True)
class BankMap:
    groups: int
    uses: tuple[BankUse, ...]

    def group(self, block: int) -> int:
        return block % self.groups

    def bank(self, block: int) -> int:
        """Within its group."""
        return block // (self.groups * BANK_ROWS)

    def crowded_groups(self) -> set[int]:
        """Those that two reads need, or two writes; if none, those in which a read and a write need one bank."""
        reads, writes = (
            {block for use in self.uses if use.writes == kind for block in use.blocks} for kind in (False, True)
        )
        crowded = set()
        for blocks in (reads, writes):
            groups = [self.group(block) for block in blocks]
            crowded |= {group for group in groups if groups.count(group) > 1}
        banks = [{(self.group(block), self.bank(block)) for block in blocks} for blocks in (reads, writes)]
        return crowded or {group for group, _ in banks[0] & banks[1]}


def bank_map(instruction: Instruction, groups: int) -> BankMap:
    """Of its first repeat."""
    names = ("src0", "src1", "dst") if shape_of(instruction.definition) == Shape.ELEMENTWISE else ("src0", "src1")
    operands = {name: instruction.operands[name] for name in names if name in instruction.operands}
    widest, uses = max((access.dtype.size for access in operands.values()), default=1), []
    for name, access in operands.items():
        first, stride = (access.tensor.address + access.offset_bytes) // BLOCK, instruction.fields[f"{name}_blk"]
        blocks = dict.fromkeys(first + index * stride for index in range(8 * access.dtype.size // widest))
        uses.append(BankUse(access.tensor.name, name == "dst", stride, tuple(blocks)))
    return BankMap(groups, tuple(uses))
