"""The variables of each frame at any line."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from simulator.inspection.debug_info import AGGREGATES, DebugInfo, Local, part_at, plain, size_of, type_of
from simulator.inspection.events import Events, Visit
from simulator.inspection.lines import Lines, Moment
from simulator.inspection.values import NOT_SET, Reader, Value
from simulator.recording.recording import Recording

_LOW = (1 << 32) - 1
_STACK_BYTES = 8 << 20


class _Memory:
    def __init__(self, events: Events, event: int) -> None:
        self._events, self._event = events, event

    def read(self, address: int, size_bytes: int) -> bytes | None:
        return self._events.read(address, size_bytes, self._event)


class Variables:
    def __init__(self, recording: Recording, lines: Lines, program: Callable[[str], DebugInfo]) -> None:
        self._recording, self._lines, self._program = recording, lines, program
        self._locals: dict[int, list[Local]] = {}

    def frames(self, moment: Moment) -> list[list[Value]]:
        """Innermost first."""
        events = self._lines.events(moment)
        reader, visit = self._reader(moment), events.visit_at(moment.event)
        return [list(self._values(reader, events, one, moment.event)) for one in (visit.stack() if visit else ())]

    def named(self, moment: Moment, name: str) -> Value | None:
        """A variable, or a member of `this`, in the innermost frame that has one. It decodes nothing else."""
        visit, reader = self._lines.visit(moment), self._reader(moment)
        for one in visit.stack() if visit else ():
            own = {local.name: local for local in self._locals_of(one) if not self._is_declaring(local, one, moment)}
            if name in own:
                return reader.local(own[name], one.frame)
            if "this" in own and (member := reader.member(own["this"], one.frame, name)):
                return member
        return None

    def number_at(self, moment: Moment, address: int, size_bytes: int) -> tuple[str, str] | None:
        """The name and the value of an integer that lies there, as the innermost frame that can would name it."""
        visit, reader = self._lines.visit(moment), self._reader(moment)
        for one in visit.stack() if visit else ():
            for local in self._locals_of(one):
                kind, start = plain(local.type), one.frame + local.offset
                if local.constant is not None or kind is None:
                    continue
                if local.is_indirect:
                    start = reader.word(start)
                elif kind.tag.endswith(("pointer_type", "reference_type")):
                    kind, start = type_of(kind), reader.word(start)
                path, part = part_at(local.name, kind, address - start, size_bytes)
                if part is not None and part.tag == "DW_TAG_base_type" and size_of(part) == size_bytes:
                    return path.removeprefix("this."), reader.value(path, part, address).text
        return None

    def tensor_at(self, moment: Moment, address: int) -> int | None:
        """If those bytes make sense as a view of one."""
        return self._reader(moment).tensor_at(address)

    def whole_address(self, moment: Moment, place: int) -> int:
        """Events have only the low half. That is all that is needed, except on the stack and in a global tensor."""
        top = self._lines.events(moment).chunk.top
        if (top - place) & _LOW < _STACK_BYTES:
            return top - ((top - place) & _LOW)
        for pointer in self._recording.catalog.pointers:
            if (offset := (place - pointer.address) & _LOW) < self._recording.tensors[pointer.tensor].size_bytes:
                return pointer.address + offset
        return place

    def _reader(self, moment: Moment) -> Reader:
        return Reader(self._recording, _Memory(self._lines.events(moment), moment.event))

    def _locals_of(self, visit: Visit) -> list[Local]:
        line = visit.line
        assert line
        if line.place not in self._locals:
            self._locals[line.place] = self._program(line.program).locals_at(line.offset, line.line)
        return self._locals[line.place]

    def _values(self, reader: Reader, events: Events, visit: Visit, event: int) -> Iterator[Value]:
        moment = Moment(events.chunk.context, events.chunk.number, event)
        for local in self._locals_of(visit):
            if not self._is_declaring(local, visit, moment):
                value, kind = reader.local(local, visit.frame), plain(local.type)
                is_plain = local.line and value.size_bytes and kind is not None and kind.tag not in AGGREGATES
                if is_plain and not local.is_indirect and visit.call >= 0:
                    written = events.last_write(visit.frame + local.offset, size_of(kind), event)
                    if written is None or written < visit.call:
                        value = replace(value, text=NOT_SET, tensor=None, expand=None)
                yield value

    def _is_declaring(self, local: Local, visit: Visit, moment: Moment) -> bool:
        """Its own line has yet to give it a value. The head of a loop comes round again with one."""
        if local.constant is not None or not visit.line or local.line != visit.line.line:
            return False
        events, address, size_bytes = self._lines.events(moment), visit.frame + local.offset, size_of(local.type)
        written = events.last_write(address, size_bytes, moment.event)
        is_set = written is not None and written > visit.start
        return not is_set and not events.is_read_next(address, size_bytes, moment.event)
