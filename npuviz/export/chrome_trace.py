"""The timeline as Chrome trace JSON, with the lanes, flags and arrows of the vendor's simulator."""

import json
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from npuviz.export import vendor_names
from npuviz.export.selection import Selection, Steps, Writing
from npuviz.export.text import fill, texts
from npuviz.export.vendor_names import PIPES
from simulator.chip import Generation, Pipe
from simulator.isa.definition import Sync
from simulator.isa.sync import FLAGS_PER_CORE
from simulator.replay.columns import describe_steps

_COUNTER_SAMPLES = 512
_NANOSECOND = 0.001
_SLICE = ',\n{"ph":"X",%s,%s,%s,"ts":%.3f,"dur":%.3f,"args":{%s%s,"step":%d}}'
_FLAG = (
    ',\n{"ph":"B",%s,%s,"id":"%d","ts":%.3f,"args":{%s,"detail":"%s","step":%d}},\n{"ph":"E",%s,%s,"id":"%d","ts":%.3f}'
)
_BRIEF_FLAG = ',\n{"ph":"X",%s,%s,"id":"%d","ts":%.3f,"dur":0,"args":{%s,"detail":"%s","step":%d}}'
_ARROW = (
    ',\n{"ph":"s","name":"flow","cat":"%s","id":"%d",%s,"ts":%.3f}'
    ',\n{"ph":"t","name":"flow","cat":"%s","id":"%d",%s,"ts":%.3f}'
)


def write_chrome_trace(selection: Selection, file: IO[str], pipes_as_processes: bool = False) -> Writing:
    """`pipes_as_processes` gives the vendor's form for a trace of one core."""
    trace, events = selection.trace, _Events(selection, pipes_as_processes)
    header = {
        "schemaVersion": 2,
        "displayTimeUnit": "ns",
        "profilingType": "op",
        "otherData": {
            "kernel": trace.name,
            "chip": trace.chip.name,
            "clock_mhz": trace.chip.clock_mhz,
            "times": f"{trace.chip.estimate_label}: from the timing model of npuviz",
        },
    }
    metadata = _pipe_names(selection) if pipes_as_processes else _lane_order(selection)
    file.write(f'{{{_fields(**header)},"traceEvents":[\n' + ",\n".join(f"{{{event}}}" for event in metadata))
    for steps, done in selection.chunks():
        file.write(events.of(steps))
        yield 0.9 * done
    for position, core in enumerate(() if pipes_as_processes else selection.cores):
        file.writelines(f",\n{{{event}}}" for event in _counters(selection, core))
        yield 0.9 + 0.1 * (position + 1) / len(selection.cores)
    file.write("\n]}\n")


def _fields(**fields: Any) -> str:
    return json.dumps(fields, separators=(",", ":"))[1:-1]


def _lane_order(selection: Selection) -> Iterator[str]:
    for core in (selection.trace.cores[index] for index in selection.cores):
        order = {"sort_index": vendor_names.sort_index(selection.trace.chip, core)}
        yield _fields(ph="M", name="process_sort_index", pid=core.name, tid="NA", args=order)
        for pipe in (PIPES[pipe] for pipe in selection.trace.chip.pipes(core.kind)):
            order = {"sort_index": pipe.sort_index}
            yield _fields(ph="M", name="thread_sort_index", pid=core.name, tid=pipe.name, args=order)


def _pipe_names(selection: Selection) -> Iterator[str]:
    for pipe in (PIPES[lane.pipe] for lane in selection.lanes):
        yield _fields(ph="M", name="process_name", pid=pipe.process, tid=1, args={"name": pipe.name})
        yield _fields(ph="M", name="thread_name", pid=pipe.process, tid=1, args={"name": f"{pipe.name}_1"})


def _counters(selection: Selection, core: int) -> Iterator[str]:
    trace, edges = selection.trace, selection.edges(_COUNTER_SAMPLES)
    for use in selection.buffer_uses(core, edges):
        sizes = np.append(use.live_bytes, 0)
        for change in np.flatnonzero(np.diff(sizes, prepend=-1)):
            moment = max(round(edges[change] / trace.chip.clock_mhz, 6), _NANOSECOND)  # Insight drops a sample at 0
            size = {"live bytes": int(sizes[change])}
            yield _fields(ph="C", name=use.buffer.name, pid=trace.cores[core].name, ts=moment, args=size)


class _Predecessors:
    """For each step of each chunk in turn, the last earlier one with the same key, or -1."""

    def __init__(self, key_count: int) -> None:
        self._last = np.full(key_count, -1, np.int32)

    def __call__(self, keys: NDArray[Any], steps: Steps) -> Steps:
        order, previous = np.argsort(keys, kind="stable"), self._last[keys]
        follows = keys[order[1:]] == keys[order[:-1]]
        previous[order[1:][follows]] = steps[order[:-1][follows]]
        np.maximum.at(self._last, keys, steps)
        return previous


class _Events:
    def __init__(self, selection: Selection, pipes_as_processes: bool) -> None:
        self._selection, self._trace = selection, selection.trace
        trace, pipes = selection.trace, [PIPES[pipe] for pipe in Pipe]
        self._machine, self._schedule = trace.recording.new_machine(), trace.schedule
        self._in_lane = _Predecessors(len(trace.cores) * len(Pipe))
        self._on_flag = _Predecessors(len(trace.cores) * FLAGS_PER_CORE)
        self._places = texts(
            _fields(pid=pipe.process, tid=1) if pipes_as_processes else _fields(pid=core.name, tid=pipe.name)
            for core in trace.cores
            for pipe in pipes
        )
        self._colours = texts(_fields(cname=pipe.colour) for pipe in pipes)
        self._names = texts(_fields(name=site.op) for site in trace.sites)
        self._calls = texts(f",{_fields(detail=site.call)}" for site in trace.sites)
        self._codes = texts(
            _fields(pc_addr=hex(index), code="\n".join(f"{frame.file}:{frame.line}" for frame in site.frames))
            for index, site in enumerate(trace.sites)
        )
        self._routes = texts(f"{source.name}To{target.name}" for source in pipes for target in pipes)
        names = ("set_event", "wait_event") if trace.chip.generation is Generation.V200 else ("SET_FLAG", "WAIT_FLAG")
        self._flag_names = texts([_fields(name=names[0], cname="black"), _fields(name=names[1], cname="yellow")])
        pipe_names = [*(pipe.name for pipe in pipes), "ALL"]
        self._flag_details = texts(
            f"PIPE:{source},TRIGGERPIPE:{target},FLAGID:{flag},"
            for source in pipe_names
            for target in pipe_names
            for flag in range(8)
        )

    def of(self, steps: Steps) -> str:
        columns = describe_steps(self._machine, steps)
        sets, waits = columns.sync == Sync.SET, columns.sync == Sync.WAIT
        flags = sets | waits
        keys = self._trace.core_of[steps[flags]].astype(np.int64) * FLAGS_PER_CORE + columns.channel[flags]
        causes = self._schedule.waited_for[steps]
        causes[flags] = self._on_flag(keys, steps[flags])
        cause_sync = describe_steps(self._machine, causes.clip(min=0)).sync
        joined = (causes >= 0) & ~sets & (cause_sync != Sync.WAIT) & ((cause_sync == Sync.SET) == waits)
        ids, begins_us = np.where(joined & waits, causes, steps), self._micros(self._begins(steps, waits))
        joined &= self._selection.holds(causes) & (self._lane(causes) != self._lane(steps))
        return (
            self._slices(steps[~flags])
            + self._flags(steps[flags], waits[flags], columns.channel[flags], begins_us[flags], ids[flags])
            + self._arrows(causes[joined], steps[joined], begins_us[joined], ids[joined])
        )

    def _lane(self, steps: Steps) -> NDArray[np.int64]:
        return self._trace.core_of[steps].astype(np.int64) * len(Pipe) + self._trace.pipe_of[steps]

    def _free_after(self, steps: Steps) -> NDArray[np.int64]:
        return self._schedule.start[steps] + self._schedule.busy[steps]

    def _micros(self, cycles: NDArray[Any]) -> NDArray[np.float64]:
        """In whole nanoseconds, which is what viewers count in: else their rounding makes neighbours overlap."""
        return np.round(cycles / self._trace.chip.clock_mhz, 3)

    def _begins(self, steps: Steps, waits: NDArray[np.bool_]) -> NDArray[np.int64]:
        """A wait that held its pipe up is drawn from when the pipe fell idle."""
        previous = self._in_lane(self._lane(steps), steps)
        idle_from = np.where(previous >= 0, self._free_after(previous), self._selection.cycles[0])
        starts = self._schedule.start[steps]
        return np.where(waits & (self._schedule.waited_for[steps] >= 0), np.minimum(idle_from, starts), starts)

    def _slices(self, steps: Steps) -> str:
        sites, start_us = self._trace.site_of[steps], self._micros(self._schedule.start[steps])
        return fill(
            _SLICE,
            self._names[sites],
            self._places[self._lane(steps)],
            self._colours[self._trace.pipe_of[steps]],
            start_us,
            self._micros(self._free_after(steps)) - start_us,
            self._codes[sites],
            self._calls[sites],
            steps,
        )

    def _flags(
        self, steps: Steps, waits: NDArray[np.bool_], channels: NDArray[Any], begins_us: NDArray[Any], ids: Steps
    ) -> str:
        """One that rounds to no time is a single event, as Perfetto would put its end before its beginning."""
        shared = self._flag_names[waits.astype(np.intp)], self._places[self._lane(steps)], ids
        begun = *shared, begins_us, self._codes[self._trace.site_of[steps]], self._flag_details[channels], steps
        ends_us = self._micros(self._free_after(steps))
        lasts = ends_us > begins_us
        pairs = fill(_FLAG, *(column[lasts] for column in (*begun, *shared, ends_us)))
        return pairs + fill(_BRIEF_FLAG, *(column[~lasts] for column in begun))

    def _arrows(self, causes: Steps, steps: Steps, begins_us: NDArray[Any], ids: Steps) -> str:
        """Perfetto drops an arrow whose ends are not inside slices, so neither lies at a slice's very end."""
        starts = self._schedule.start
        routes = self._routes[self._trace.pipe_of[causes].astype(np.intp) * len(Pipe) + self._trace.pipe_of[steps]]
        tails_us = np.maximum(self._micros(self._free_after(causes)) - _NANOSECOND, self._micros(starts[causes]))
        heads_us = np.minimum(self._micros(self._free_after(steps)) - _NANOSECOND, self._micros(starts[steps]))
        tails = routes, ids, self._places[self._lane(causes)], tails_us
        return fill(_ARROW, *tails, routes, ids, self._places[self._lane(steps)], np.maximum(heads_us, begins_us))
