"""The faults that the runtime finds in scalar code, in words."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from simulator.frontends.ascendc.build.tracing.codes import Cause, Operation, Use
from simulator.messages import Message, sentences

FAULT_WORDS = 16  # of a `Fault` in cpp/runtime/scalar/labels.h

_SYMBOLS = dict(zip(Operation, ("+", "-", "*", "<<", ">>", "&", "/", "%"), strict=True))
# The strides that an instruction ignores while a count is 1.
_STRIDES = {
    "bursts": re.compile(r".*gap.*"),
    "repeat": re.compile(r".*_rep|src_stride|dst_gap|gap"),
    "matrices": re.compile(r".*_matrix_pitch"),
    "rows": re.compile(r".*_row_(pitch|blocks)"),
}
_EXTENT = re.compile(r".*(gap|pitch|stride|_rep|_blk|blocks|bytes).*|bursts|repeat|rows|columns|matrices|length|[mkn]")
_UNITS = [1 << shift for shift in range(11)]  # a field may count bytes where its argument counts elements or blocks


class ScalarFault(NamedTuple):
    place: int
    cause: int
    operation: int
    bits: int
    is_signed: int
    left: int
    right: int
    result: int
    owner: int
    offset: int
    actual: int

    @classmethod
    def from_words(cls, words: Sequence[int]) -> Self:
        return cls(*words[: len(cls._fields)])

    @property
    def kind(self) -> str:
        return "uninitialized" if self.cause == Cause.UNSET else "integer-overflow"

    def message(self, use: Use, call: str, line: Message, name: str = "") -> Message:
        """`call` and `line` are where it is used. `name` is that of an unset variable."""
        if use is Use.NOTHING:
            return sentences(self._what(name), Message("scalar.goes-on"))
        return sentences(self._what(name), _consequence(use, call, line), _remedy(Cause(self.cause)))

    def is_ignored_by(self, fields: Mapping[str, int], use: Use) -> bool:
        """Whether an instruction with these fields makes no use of the value, as of the stride of a single row."""
        idle = [pattern for count, pattern in _STRIDES.items() if fields.get(count, 2) <= 1]
        values = {self.actual * unit for unit in _UNITS} | {self.actual % 65536}
        holding = [name for name, word in fields.items() if word in values and (word or _EXTENT.fullmatch(name))]
        if not holding:
            return use is Use.FIELD
        return all(any(pattern.fullmatch(name) for pattern in idle) for name in holding)

    def _what(self, name: str) -> Message:
        if self.cause == Cause.UNSET:
            return Message("scalar.unset", name=name or Message("scalar.a-variable"))
        if self.cause == Cause.NARROWED:
            return Message("scalar.narrowed", value=self.left, bits=self.bits, result=self.result)
        operation, (left, right, result) = Operation(self.operation), map(self._number, self[5:8])
        if self.cause == Cause.BELOW_ZERO and operation is not Operation.SUBTRACT:
            left, right = ((value + (half := 1 << self.bits - 1)) % (2 * half) - half for value in (left, right))
        spelled = f"{left} {_SYMBOLS[operation]} {right}"
        if self.cause == Cause.BY_ZERO:
            return Message("scalar.by-zero", sum=spelled)
        exact = str((left + right, left - right, left * right, left << right % 64)[operation])
        if self.cause == Cause.NEGATIVE:
            return Message("scalar.negative", sum=spelled, exact=exact)
        kind = f"{'' if self.is_signed else 'u'}int{self.bits}_t"
        return Message(
            "scalar.below-zero" if self.cause == Cause.BELOW_ZERO else "scalar.too-large",
            sum=spelled,
            exact=exact,
            type=kind,
            result=str(result),
        )

    def _number(self, word: int) -> int:
        return word if self.is_signed else word % (1 << 64)


def _consequence(use: Use, call: str, line: Message) -> Message:
    called = Message("words.call-at", call=call, line=line)
    match use:
        case Use.ADDRESS:
            return Message("scalar.decides-address", call=called)
        case Use.LOOP:
            return Message("scalar.decides-loop", line=line)
        case Use.BRANCH:
            return Message("scalar.decides-branch", line=line)
        case Use.CALL:
            return Message("scalar.reaches", call=called)
        case Use.BLOCKS:
            return Message("scalar.decides-blocks")
        case Use.WORKSPACE:
            return Message("scalar.decides-workspace")
    return Message("scalar.decides-operand", call=called)


def _remedy(cause: Cause) -> Message:
    match cause:
        case Cause.TOO_LARGE:
            return Message("scalar.widen")
        case Cause.NARROWED:
            return Message("scalar.split")
        case Cause.BY_ZERO:
            return Message("scalar.guard")
        case Cause.UNSET:
            return Message("scalar.initialise")
    return Message("scalar.check-order")
