"""What one instruction made some bytes from, in terms of memory as it was before the instruction."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulator.isa.definition import WRITE
from simulator.isa.sources import ALL_REPEATS, Copied, Padding, Scalar, Source, Target, Used
from simulator.native.structs import Struct
from simulator.recording.instruction import Access, Instruction
from simulator.recording.records import Tensor

Peek = Callable[[Tensor, int, int], NDArray[np.uint8]]  # bytes of a tensor, by offset and count


class Role(IntEnum):
    """How a value went into another. Along a chain, the highest holds."""

    COPIED = 0
    USED = 1
    SCALAR = 2  # by way of the scalar unit
    GUESSED = 3  # likewise, to judge by when it was loaded
    STEERED = 4  # as an index, a condition or a sort key


class Ingredient(NamedTuple):
    operand: str
    offset: int  # bytes from the start of the operand's tensor
    size: int
    role: Role


@dataclass
class Recipe:
    ingredients: dict[Ingredient, None] = field(default_factory=dict)  # a set that keeps its order
    scalars: dict[Scalar, None] = field(default_factory=dict)
    padded: bool = False
    kept: list[int] = field(default_factory=list)  # the addresses, among those asked about, that it did not write


def same_memory(first: Tensor, second: Tensor) -> bool:
    return first.buffer is second.buffer and first.memory == second.memory


class _Remembered:
    """A struct's fields, each fetched once: that is most of what a hook would cost."""

    def __init__(self, struct: Struct) -> None:
        self._struct = struct

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._struct, name)
        vars(self)[name] = value = _Remembered(value) if isinstance(value, Struct) else value
        return value


class Maker:
    """An instruction, ready to be asked about many of its results."""

    def __init__(self, instruction: Instruction, peek: Peek) -> None:
        self.instruction, self._peek = instruction, peek
        self._operands, self._fields = instruction.operands, _Remembered(instruction.struct)
        self._written = [
            (access, [region[2:] for region in access.regions.tolist() if region[1] & WRITE])
            for access in instruction.accesses
            if access.writes
        ]

    def recipe(self, tensor: Tensor, offset: int, size: int) -> Recipe:
        """For `size` bytes at an offset of any tensor in the memory that it writes."""
        recipe, seen = Recipe(), set()
        waiting = [(tensor, Ingredient("", offset, size, Role.COPIED), ALL_REPEATS)]
        while waiting:
            tensor, wanted, before = waiting.pop()
            address = tensor.address + wanted.offset
            end = address + wanted.size
            while address < end:
                target, within, sources = self._ask(tensor, address, before)
                length = min(target.size - within, end - address) if target else 1
                if not sources and before == ALL_REPEATS:
                    recipe.kept += range(address, address + length)
                elif not sources:  # no earlier repeat wrote it, so it is as it was before the instruction
                    recipe.ingredients[wanted] = None
                for source in sources:
                    for ingredient in self._note(recipe, source, within, length, wanted.role):
                        repeat = source.repeat  # type: ignore[union-attr]
                        if repeat == 0:
                            recipe.ingredients[ingredient] = None
                        elif (ingredient, repeat) not in seen:
                            seen.add((ingredient, repeat))
                            waiting.insert(0, (self._operands[ingredient.operand].tensor, ingredient, repeat))
                address += length
        return recipe

    def _note(self, recipe: Recipe, source: Source, within: int, length: int, role: Role) -> list[Ingredient]:
        """Gives what a source reads from memory, and puts anything else in the recipe."""
        if isinstance(source, Copied):
            start = self._operands[source.operand].offset_bytes
            return [Ingredient(source.operand, start + int(source.offset) + within, length, role)]
        if isinstance(source, Used):
            access, role = self._operands[source.operand], Role.STEERED if source.steers else max(role, Role.USED)
            start, size = access.offset_bytes, source.size or access.dtype.size
            return [
                Ingredient(source.operand, start + offset, size, role) for offset in np.ravel(source.offsets).tolist()
            ]
        if isinstance(source, Scalar):
            recipe.scalars[source] = None
        recipe.padded |= isinstance(source, Padding)
        return []

    def _ask(self, tensor: Tensor, address: int, before: int) -> tuple[Target | None, int, list[Source]]:
        """The element that holds a byte, where in it the byte lies, and its sources."""
        instruction = self.instruction
        for access, regions in self._written:
            offset = address - access.tensor.address - access.offset_bytes
            if same_memory(access.tensor, tensor) and any(_holds(offset, *region) for region in regions):
                within = offset % access.dtype.size
                target = Target(access.operand, offset - within, access.dtype.size, self._peek_operand, before)
                hook = instruction.definition.sources
                return target, within, list(hook(self._fields, target)) if hook else self._everything_read()
        return None, 0, []

    def _peek_operand(self, operand: str, offset: int, count: int) -> NDArray[np.uint8]:
        access = self._operands[operand]
        return self._peek(access.tensor, access.offset_bytes + offset, count)

    def _everything_read(self) -> list[Source]:
        return [Used(access.operand, _elements(access)) for access in self._operands.values() if access.reads]


def _elements(access: Access) -> NDArray[np.int64]:
    runs = zip(*access.runs(), strict=True)
    return (
        np.concatenate([np.arange(start, start + length, access.dtype.size) for start, length in runs])
        - access.offset_bytes
    )


def _holds(offset: int, start: int, length: int, count: int, stride: int, outer_count: int, outer_stride: int) -> bool:
    if stride < 0:
        start, stride = start + (count - 1) * stride, -stride
    if outer_count > 1:
        distances = offset - start - np.arange(outer_count) * outer_stride
        runs = np.clip(distances // max(stride, 1), 0, count - 1)
        return bool(((distances >= 0) & (distances - runs * stride < length)).any())
    distance = offset - start
    return distance >= 0 and distance - min(distance // max(stride, 1), count - 1) * stride < length
