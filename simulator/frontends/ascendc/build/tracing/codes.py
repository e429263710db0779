"""The numbers that the traced code, the runtime and the findings share.

A hook's first argument is a code, laid out as `simulator.recording.scalar_events` says. In those of hooks that
log nothing, the kind is an `Operation` or a `Relation`.
"""

from enum import IntEnum, auto

from simulator.recording.scalar_events import UNSET_BYTE, Kind, Mark


class Operation(IntEnum):
    """Those up to SHIFT_LEFT give the same bits whether their operands are signed or not."""

    ADD = 0
    SUBTRACT = auto()
    MULTIPLY = auto()
    SHIFT_LEFT = auto()
    SHIFT_RIGHT = auto()
    AND = auto()
    DIVIDE = auto()
    REMAINDER = auto()


class Relation(IntEnum):
    """Each stands for its negation too."""

    EQUAL = 0
    LESS = auto()
    GREATER = auto()


class Cause(IntEnum):
    BELOW_ZERO = 0  # of unsigned arithmetic
    TOO_LARGE = auto()
    NEGATIVE = auto()  # a signed difference, which is sound until it is read as unsigned
    NARROWED = auto()
    BY_ZERO = auto()
    UNSET = auto()


class Use(IntEnum):
    """What a faulty value decides."""

    NOTHING = 0
    ADDRESS = auto()
    OPERAND = auto()
    FIELD = auto()  # of a struct of parameters
    LOOP = auto()
    BRANCH = auto()
    CALL = auto()  # whether it is made
    BLOCKS = auto()
    WORKSPACE = auto()


class Table(IntEnum):
    WORK = 0
    SOURCES = auto()
    PAIRS = auto()


def codes_header() -> str:
    lines = ["#pragma once", "#include <cstdint>", "namespace npuviz::scalar {"]
    for enum in (Kind, Mark, Operation, Relation, Cause, Use, Table):
        members = ", ".join(f"{name} = {int(value)}" for name, value in enum.__members__.items())
        lines.append(f"enum class {enum.__name__} : int64_t {{ {members} }};")
    return "\n".join([*lines, f"constexpr uint8_t UNSET_BYTE = {UNSET_BYTE};", "}\n"])
