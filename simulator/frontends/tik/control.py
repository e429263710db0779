"""Loops and branches as jumps."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from simulator.dtypes import DType
from simulator.errors import LoadError
from simulator.frontends.tik.expressions import Whole, truth
from simulator.frontends.tik.processor import Code
from simulator.frontends.tik.program import Program, ScopedRegister
from simulator.frontends.tik.storage import Lifetime


@dataclass
class Exits:
    """Jumps out of a loop's body."""

    breaks: list[int] = field(default_factory=list)
    continues: list[int] = field(default_factory=list)


@dataclass
class _Chain:
    """An `if` that an `elif` or `else` may still follow."""

    lifetime: Lifetime
    end: int
    if_false: int
    to_end: list[int]


class Control:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._loops: list[Exits] = []
        self._chain: _Chain | None = None
        self._in_blocks = False

    @contextmanager
    def loop(
        self, begin: Whole, end: Whole, name: str = "", copies: int = 1, kind: DType = DType.int32
    ) -> Iterator[ScopedRegister]:
        """As in C, `end` is evaluated before each iteration. An index with no name is not shown."""
        program = self._program
        with program.nested() as lifetime:
            index, first = self._index(name, kind), program.snapshot(begin) if copies > 1 else begin
            program.assign(index, first)
            top = len(program.steps)
            exits = Exits([program.jump_unless(index < end)])
            if copies > 1:
                lifetime.copy = program.snapshot(lifetime.copy * copies + (index - first) % copies)
                lifetime.copies *= copies
            yield from self._body(index, name, exits)
            program.perform(Code.ADD, index.number, index, 1)
            program.jump_unless(0, top)
            program.land(*exits.breaks)

    @contextmanager
    def blocks(self, count: Whole, end: Whole, name: str, kind: DType) -> Iterator[ScopedRegister]:
        """Every block runs the whole program, and of this loop only its own iteration."""
        if self._in_blocks:
            raise LoadError("a for_range with block_num cannot lie inside another")
        program = self._program
        held = program.snapshot(count)

        def launch_blocks(block: Any) -> None:
            block.want_blocks(held)

        program.ask_host(launch_blocks)
        self._in_blocks = True
        with program.nested():
            index = self._index(name, kind)
            program.assign(index, program.block_index)
            exits = Exits([program.jump_unless((index < held) & (index < end))])
            yield from self._body(index, name, exits)
            program.land(*exits.breaks)
        self._in_blocks = False

    @contextmanager
    def branch(self, condition: Any, continues_chain: bool = False, is_last: bool = False) -> Iterator[None]:
        program, to_end = self._program, []
        if continues_chain:
            chain = self._chain
            if not chain or chain.lifetime is not program.lifetime or chain.end != len(program.steps):
                raise LoadError(f"{program.call_name} must directly follow an if_scope or elif_scope")
            to_end = [*chain.to_end, program.jump_unless(0)]
            program.land(chain.if_false)
        if_false = program.jump_unless(truth(condition))
        with program.nested():
            yield
        program.land(if_false, *to_end)
        self._chain = None if is_last else _Chain(program.lifetime, len(program.steps), if_false, to_end)

    def innermost_exits(self) -> Exits:
        if not self._loops:
            raise LoadError(f"{self._program.call_name} must lie inside a for_range")
        return self._loops[-1]

    def _index(self, name: str, kind: DType) -> ScopedRegister:
        index = ScopedRegister(kind, self._program.new_register().number)
        index.name, index.lifetime = name, self._program.lifetime
        return index

    def _body(self, index: ScopedRegister, name: str, exits: Exits) -> Iterator[ScopedRegister]:
        program = self._program
        if name:
            program.perform(Code.LOG, 0, program.add_variable(name, index.element_type, is_loop_index=True), index)
        self._loops.append(exits)
        yield index
        self._loops.pop()
        program.land(*exits.continues)
