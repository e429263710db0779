"""What streams and events order. A launch finishes at once here, but on a device the host runs ahead of it."""

from collections import Counter, defaultdict, deque
from collections.abc import Container, Iterable
from typing import get_args

from simulator.frontends.ascendc.host.places import Places
from simulator.messages import Message
from simulator.recording.annotations import Action, MemoryUse, UnorderedUses
from simulator.recording.recorder import Recorder

Clock = Counter[int]  # by stream: how many of its tasks are surely over

_HOST = -1  # as a stream, whose tasks are over when their calls return
_ACTIONS = get_args(Action)
_USES_KEPT = 8  # of one allocation, on each stream
_PAIRS_OF_TWO_LINES = 64  # the checks search the launches of each pair


class Streams:
    """Notes the pairs of uses that may race. The checks find out whether they meet in any byte."""

    def __init__(self, recorder: Recorder, places: Places) -> None:
        self._recorder, self._places = recorder, places
        self._clocks: defaultdict[int, Clock] = defaultdict(Counter)  # by stream: what its next task will follow
        self._events: defaultdict[int, Clock] = defaultdict(Counter)
        self._uses: defaultdict[int, dict[int, deque[tuple[int, MemoryUse]]]] = defaultdict(dict)  # by memory, stream
        self._pairs = Counter[tuple[str, int, str, int]]()
        self._fetches: dict[int, tuple[int, int, int]] = {}  # by pinned memory: the last copy's place, stream and task
        self._pinned_copies: list[tuple[int, int, int, bool]] = []  # place, stream, task, and whether it writes
        self._launch: tuple[int, int] | None = None  # its place and stream

    def on_launch_on(self, place: int, stream: int) -> None:
        self._launch = place, stream

    def end_launch(self, memories: Iterable[int], written: Container[int]) -> None:
        if self._launch:
            (place, stream), self._launch = self._launch, None
            where, launch = self._places[place].where, self._recorder.launches[-1]
            self._begin_task(stream)
            for memory in memories:
                action: Action = "writes" if memory in written else "reads"
                position = len(self._recorder.launches) - 1
                self._use(
                    stream, memory, MemoryUse(launch.name, where.file, where.line, launch.first_step, action, position)
                )

    def on_use_memory(self, place: int, stream: int, memory: int, start: int, end: int, action: int) -> None:
        call, where = self._places[place].call, self._places[place].where
        self._begin_task(stream)
        use = MemoryUse(call, where.file, where.line, self._recorder.steps, _ACTIONS[action], None, start, end)
        self._use(stream, memory, use)
        if use.action == "frees":
            del self._uses[memory]

    def on_fetch(self, place: int, stream: int, pinned: int) -> None:
        """The stream's last task copies to pinned memory of the host's."""
        self._fetches[pinned] = place, stream, self._clocks[stream][stream]

    def on_copy_pinned(self, place: int, stream: int, is_written: int) -> int:
        """The stream's last task uses pinned memory. Gives an id for `on_touch_pinned`."""
        self._pinned_copies.append((place, stream, self._clocks[stream][stream], bool(is_written)))
        return len(self._pinned_copies) - 1

    def on_touch_pinned(self, place: int, copy: int, is_write: int) -> None:
        copied_at, stream, task, is_written = self._pinned_copies[copy]
        if task > self._clocks[_HOST][stream]:
            other = self._places[copied_at]
            kind = f"{'writes' if is_write else 'reads'}-{'writing' if is_written else 'reading'}"
            message = Message(f"streams.host-{kind}", call=other.call, line=other.where.line)
            self._recorder.report("core-race", "error", message, self._places[place].where)

    def on_free_pinned(self, pinned: int) -> None:
        if pinned in self._fetches:
            place, stream, task = self._fetches.pop(pinned)
            if task > self._clocks[_HOST][stream]:
                message = Message("streams.never-awaited", call=self._places[place].call)
                self._recorder.report("core-race", "error", message, self._places[place].where)

    def end_program(self) -> None:
        for pinned in list(self._fetches):
            self.on_free_pinned(pinned)

    def on_record_event(self, stream: int, event: int) -> None:
        self._events[event] = self._clocks[stream].copy()

    def on_wait_for_event(self, stream: int, event: int) -> None:
        self._clocks[stream] |= self._events[event]

    def on_wait_for_stream(self, stream: int) -> None:
        self._clocks[_HOST] |= self._clocks[stream]

    def on_wait_for_device(self) -> None:
        for stream in list(self._clocks):
            self.on_wait_for_stream(stream)

    def _begin_task(self, stream: int) -> None:
        self._clocks[stream][stream] += 1

    def _use(self, stream: int, memory: int, use: MemoryUse) -> None:
        clock, hosts, uses = self._clocks[stream], self._clocks[_HOST], self._uses[memory]
        for other, kept in list(uses.items()):
            if kept[-1][0] <= hosts[other]:
                del uses[other]
            for task, earlier in reversed(kept):
                if task > max(clock[other], hosts[other]) and not earlier.action == use.action == "reads":
                    self._note(UnorderedUses(memory, earlier, use, stream != _HOST))
        if stream != _HOST:
            uses.setdefault(stream, deque(maxlen=_USES_KEPT)).append((clock[stream], use))

    def _note(self, pair: UnorderedUses) -> None:
        earlier, later = pair.earlier, pair.later
        if earlier.launch is later.launch is None and max(earlier.start, later.start) >= min(earlier.end, later.end):
            return
        lines = earlier.file, earlier.line, later.file, later.line
        self._pairs[lines] += 1
        if self._pairs[lines] <= _PAIRS_OF_TWO_LINES:
            self._recorder.annotate(pair)
