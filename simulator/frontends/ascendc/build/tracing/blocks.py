"""A function's basic blocks, and what each of its branches decides."""

import re
from dataclasses import dataclass, field
from functools import cached_property

_TARGET = re.compile(r"label %([-\w.$]+)")
_LOOP_BODIES = ("for.body", "while.body", "do.body")
_LOOP_ENDS = ("for.end", "while.end", "do.end")
_LOOP_TURNS = ("for.inc", "while.cond", "do.cond")
CHECK_BLOCKS = ("handler.implicit_conversion",)  # the compiler's own check, which comes back to where it was


@dataclass
class Block:
    name: str
    lines: list[str] = field(default_factory=list)  # an instruction of several lines is one here

    @cached_property
    def targets(self) -> list[str]:
        return _TARGET.findall(self.lines[-1].partition(" unwind ")[0])

    @property
    def jumps(self) -> bool:
        """It ends with a `return`, a `break` or a `continue`, and not just with a brace."""
        target = "".join(self.targets)
        continues = self.name.startswith(("if.then", "if.else")) and target.startswith(_LOOP_TURNS)
        return continues or target.startswith(("return", "cleanup", "sw.epilog", *_LOOP_ENDS))

    @cached_property
    def has_calls(self) -> bool:
        return any((" call " in line or " invoke " in line) and "@__ubsan" not in line for line in self.lines)


class Blocks:
    """They lie in the order of the source, so the ways of a branch lie between it and where they meet."""

    def __init__(self, body: str) -> None:
        self.blocks: list[Block] = []
        for line in filter(None, body.split("\n")):
            if line[0] != " ":
                self.blocks.append(Block(line.partition(":")[0]))
            elif line.startswith(("  ]", "     ", "    i")):
                self.blocks[-1].lines[-1] += "\n" + line
            else:
                self.blocks[-1].lines.append(line)
        self._positions = {block.name: position for position, block in enumerate(self.blocks)}

    def meeting(self, position: int) -> int:
        farthest = position + 1
        while position < farthest:
            farthest = max([farthest, *map(self._positions.__getitem__, self.blocks[position].targets)])
            position += 1
        return farthest

    def decides_loop(self, position: int) -> bool:
        """As the condition of one, or of a bare `break`."""
        first = self.blocks[self._positions[self.blocks[position].targets[0]]]
        breaks = (
            len(first.lines) == 1 and first.name.startswith("if.") and "".join(first.targets).startswith(_LOOP_ENDS)
        )
        return breaks or first.name.startswith(_LOOP_BODIES)

    def plain_arm(self, position: int, meeting: int) -> list[str]:
        """The instructions of an `if` with no `else`, no call and no branch in it."""
        arm = self.blocks[position + 1 : meeting]
        is_straight = all(block.name.startswith(("cont", *CHECK_BLOCKS)) for block in arm[1:])
        if not (arm and arm[0].name.startswith("if.then") and is_straight) or any(block.has_calls for block in arm):
            return []
        return [line for block in arm for line in block.lines]
