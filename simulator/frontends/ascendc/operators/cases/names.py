"""Pairs the names of a case's arguments with those of the operator's ports and attributes."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from simulator.frontends.ascendc.project.cases.model import Argument, plain_name

Takes = Callable[[Any, Argument], bool]

# What torch and aclnn call a thing, and what the definitions do.
_SYNONYMS = (
    "x self input",
    "y out output",
    "dim dims axis axes",
    "x1 self",
    "x2 other mat2",
    "dy grad grads gradient gradients dout gradout gradoutput grady ygrad",
    "gamma weight",
    "beta bias",
    "eps epsilon",
    "ksize kernelsize",
    "pads padding paddings",
    "argmax indices",
    "stop end",
    "num steps",
    "size outputsize",
    "index indices",
    "var self",
    "predict self",
    "label target",
    "src source updates value",
    "numgroups group",
    "istraining training",
)
_LEAST_PREFIX = 3


def by_name(
    slots: Sequence[Any],
    arguments: list[Argument],
    takes: Takes,
    known: Mapping[int, int] | None = None,
    is_strict: bool = False,
) -> dict[int, int]:
    """From the place of a slot to the position of an argument. A likeness counts only where there is no other."""
    chosen = dict(known or {})
    for is_like in (_is_same, _is_synonym, *(() if is_strict else (_is_word_of, _starts_alike))):
        pairs = [
            (place, position)
            for place, slot in enumerate(slots)
            for position, one in enumerate(arguments)
            if place not in chosen and position not in chosen.values()
            if one.name and is_like(slot.name, one.name) and takes(slot, one)
        ]
        chosen |= dict(pair for pair in pairs if sum(pair[0] == at or pair[1] == to for at, to in pairs) == 1)
    return chosen


def by_order(slots: Sequence[Any], arguments: list[Argument], chosen: dict[int, int], takes: Takes) -> dict[int, int]:
    chosen = dict(chosen)
    for position, argument in enumerate(arguments):
        free = (place for place, slot in enumerate(slots) if place not in chosen and takes(slot, argument))
        if position not in chosen.values() and (place := next(free, None)) is not None:
            chosen[place] = position
    return chosen


def _is_same(ours: str, theirs: str) -> bool:
    return plain_name(ours) in (plain_name(theirs), plain_name(re.sub(r"input|output|golden", "", theirs)))


def _is_synonym(ours: str, theirs: str) -> bool:
    return any({plain_name(ours), plain_name(theirs)} <= {*group.split()} for group in _SYNONYMS)


def _is_word_of(ours: str, theirs: str) -> bool:
    """As in the file name `float16_input_x1_add`."""
    words = f"_{theirs.lower()}_".replace("_input_", "_")
    return bool(re.search(r"input|^b?float\d", theirs)) and f"_{ours.lower()}_" in words


def _starts_alike(ours: str, theirs: str) -> bool:
    shorter, longer = sorted(map(plain_name, (ours, theirs)), key=len)
    return len(shorter) >= _LEAST_PREFIX and longer.startswith(shorter)
