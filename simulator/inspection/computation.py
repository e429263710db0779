"""How a value was computed: the variables that went into it, each with the line that last set it, and so on back."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from simulator.inspection.events import Events
from simulator.inspection.lines import Moment
from simulator.recording.scalar_events import Kind, Mark
from simulator.recording.scalar_log import CodeLine

if TYPE_CHECKING:
    from simulator.inspection.lines import Lines
    from simulator.inspection.variables import Variables

MAX_TERMS = 24
_MAX_HOPS = 400  # through values that have no name
_REACH = 4096  # how many events back the operands of one expression are looked for
_VIEW_BYTES, _MAX_OBJECT_BYTES = 32, 64
_ARGUMENTS = (Kind.PASS, Kind.OBJECT)
_DURING_CALL = (Kind.ROW, Kind.CHANGE)


@dataclass
class Term:
    name: str
    text: str  # its value when it was read
    set_at: Moment | None
    line: CodeLine | None  # that which set it
    parts: list[Term] = field(default_factory=list)


class Computation:
    """For one question."""

    def __init__(self, lines: Lines, variables: Variables) -> None:
        self._lines, self._variables = lines, variables
        self._hops = 0
        self._met: set[tuple[str, CodeLine | None]] = set()

    def of_call(self, issued: Moment, tensor: int | None = None) -> list[Term]:
        """The addresses and counts of the call that issues an instruction; of its tensors, only one if given."""
        events = self._lines.events(issued)
        if not (arguments := _arguments_before(events, issued.event)):
            wanted = _reads_of_line(events, issued.event)  # it is an access through a pointer
        else:
            views = {one: found for one in arguments if (found := self._tensor_of(issued.at(one))) is not None}
            has_pointer = any((events.kinds[one], events.words[one]) == (Kind.OBJECT, 0) for one in arguments)
            if not (has_pointer or tensor in views.values() or (views and tensor is None)):
                return []  # an earlier call has given the tensor, as to a Matmul object
            others = {one for one, found in views.items() if tensor not in (None, found)}
            wanted = [one for one in arguments if one not in others and not events.codes[one] & Mark.DATA]
        return self._tree([read for event in wanted for read in self._reads(issued.at(event))])

    def _tensor_of(self, argument: Moment) -> int | None:
        events = self._lines.events(argument)
        if (events.kinds[argument.event], events.words[argument.event]) != (Kind.OBJECT, _VIEW_BYTES):
            return None
        address = self._variables.whole_address(argument, int(events.places[argument.event]))
        return self._variables.tensor_at(argument, address)

    def _tree(self, reads: list[Term]) -> list[Term]:
        """Breadth first, so that what is cut is the farthest."""
        level = top = self._new(reads)
        while level:
            for term in level:
                term.parts = self._new(list(self._reads(term.set_at))) if term.set_at else []
            level = [part for term in level for part in term.parts]
        return top

    def _new(self, terms: list[Term]) -> list[Term]:
        kept = []
        for term in terms:
            if (term.name, term.line) not in self._met and len(self._met) < MAX_TERMS:
                self._met.add((term.name, term.line))
                kept.append(term)
        return kept

    def _reads(self, moment: Moment) -> Iterator[Term]:
        """The named values nearest to an event's own."""
        self._hops += 1
        if self._hops > _MAX_HOPS:
            return
        events, event = self._lines.events(moment), moment.event
        kind, code = events.kinds[event], int(events.codes[event])
        if kind == Kind.READ:
            yield from self._named(moment, int(events.places[event]), events.size_of(event))
            return
        if kind == Kind.OBJECT and not code & Mark.NEW and 0 < events.words[event] <= _MAX_OBJECT_BYTES:
            yield from self._named(moment, int(events.places[event]), int(events.words[event]))
        elif kind == Kind.CHANGE and (source := _copied_from(events, event)) is not None:
            yield from self._named(moment.at(source[0]), source[1], events.size_of(event))
        for earlier in _operands_of(events, event):
            yield from self._reads(moment.at(earlier))

    def _named(self, moment: Moment, place: int, size_bytes: int) -> Iterator[Term]:
        """What lies there, if that is a number with a name; else what went into it."""
        address = self._variables.whole_address(moment, place)
        if found := self._variables.number_at(moment, address, size_bytes):
            written = self._lines.last_write(moment, address, size_bytes)
            visit = written and self._lines.visit(written)
            line = next(visit.stack(), None) if visit else None
            yield Term(*found, written, line.line if line else None)
            return
        is_view = size_bytes == _VIEW_BYTES and self._variables.tensor_at(moment, address) is not None
        offsets = range(0, 8 if is_view else size_bytes, 2 if size_bytes > 8 else 8)
        for written in dict.fromkeys(self._lines.last_write(moment, address + at, 2) for at in offsets):
            if written:
                yield from self._reads(written)


def _operands_of(events: Events, event: int) -> list[int]:
    kind, code = events.kinds[event], int(events.codes[event])
    if kind == Kind.RESULT and events.kinds[event - 1] == Kind.GIVE:
        return [event - 1]
    if kind in (Kind.RESULT, Kind.CHANGE):
        return _arguments_before(events, event)
    visit = events.visit_at(event - 1 if kind == Kind.GIVE else event)
    if visit is None:
        return []
    if kind == Kind.WRITE and code & Mark.PARAMETER:
        return [one for one in _arguments_before(events, visit.call) if events.codes[one] >> 28 == code >> 28]
    last, count, found, turn = code >> 8 & 255, code >> 16 & 255, [], -1
    for earlier in range(event - 1, max(event - _REACH, visit.call, -1), -1):
        if events.kinds[earlier] in (Kind.READ, Kind.RESULT) and (own := events.visit_at(earlier)):
            back = (last - (int(events.codes[earlier]) >> 8)) % 256
            if own.call == visit.call and turn < back < count:
                found.append(earlier)
                turn = back
            elif own.call == visit.call and (found or own.start < visit.start):
                break
    return found[::-1]


def _reads_of_line(events: Events, event: int) -> list[int]:
    visit = events.visit_at(event)
    earlier = range(max(visit.start, visit.event - _REACH, 0), event) if visit else range(0)
    owners = ((one, events.visit_at(one)) for one in earlier if events.kinds[one] == Kind.READ)
    return [one for one, own in owners if own and visit and own.call == visit.call]


def _arguments_before(events: Events, event: int) -> list[int]:
    event -= 1
    while event >= 0 and events.kinds[event] in _DURING_CALL:
        event -= 1
    last = event
    while event >= 0 and events.kinds[event] in _ARGUMENTS:
        event -= 1
    return list(range(event + 1, last + 1))


def _copied_from(events: Events, event: int) -> tuple[int, int] | None:
    """The event of the copy that made a change, and the place from which it took those bytes."""
    first = event
    while first and events.kinds[first - 1] == Kind.CHANGE:
        first -= 1
    if not first or events.kinds[first - 1] not in (Kind.COPY, Kind.RECEIVE):
        return None
    return first - 1, int(events.places[first - 1]) + int(events.places[event]) - int(events.places[first])
