"""The timeline as Chrome trace JSON, with the lanes and colours of the vendor's simulator."""

import json
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from simulator.chip import Pipe

if TYPE_CHECKING:
    from simulator.trace import Trace

_STEPS_PER_CHUNK = 1 << 15


class _Lane(NamedTuple):
    name: str
    sort_index: int
    colour: str


_LANES = {
    Pipe.S: _Lane("SCALAR", 1, "startup"),
    Pipe.MTE1: _Lane("MTE1", 3, "thread_state_running"),
    Pipe.M: _Lane("CUBE", 4, "background_memory_dump"),
    Pipe.FIX: _Lane("FIXP", 5, "thread_state_unknown"),
    Pipe.MTE2: _Lane("MTE2", 6, "thread_state_iowait"),
    Pipe.V: _Lane("VECTOR", 7, "cq_build_failed"),
    Pipe.MTE3: _Lane("MTE3", 8, "rail_response"),
}


def write_chrome_trace(trace: "Trace", write: Callable[[bytes], object]) -> Iterator[int]:
    """Yields the number of steps written so far."""
    header = {
        "schemaVersion": 2,
        "displayTimeUnit": "ns",
        "profilingType": "op",
        "otherData": {
            "kernel": trace.name,
            "chip": trace.chip.name,
            "clock_mhz": trace.chip.clock_mhz,
            "times": "estimated by the timing model of npuviz",
        },
    }
    metadata = ",\n".join(map(_compact, _metadata(trace)))
    write(f'{_compact(header)[:-1]},"traceEvents":[\n{metadata}'.encode())
    for first in range(0, trace.steps, _STEPS_PER_CHUNK):
        stop = min(first + _STEPS_PER_CHUNK, trace.steps)
        write(_events(trace, np.arange(first, stop)).encode())
        yield stop
    write(b"\n]}\n")


def _compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def _metadata(trace: "Trace") -> Iterator[dict[str, Any]]:
    for index, core in enumerate(trace.cores):
        yield {
            "ph": "M",
            "name": "process_sort_index",
            "pid": core.name,
            "tid": "NA",
            "args": {"sort_index": index + 1},
        }
        for pipe in trace.chip.pipes(core.kind):
            lane = _LANES[pipe]
            order = {"sort_index": lane.sort_index}
            yield {"ph": "M", "name": "thread_sort_index", "pid": core.name, "tid": lane.name, "args": order}


def _events(trace: "Trace", steps: np.ndarray) -> str:
    """Steps that share a site, core and pipe share a template, and one `%` fills in the whole chunk."""
    keys = (trace.site_of[steps].astype(np.int64) * len(trace.cores) + trace.core_of[steps]) * len(Pipe)
    _, examples, template_of = np.unique(keys + trace.pipe_of[steps], return_index=True, return_inverse=True)
    templates = np.array([_template(trace, step) for step in steps[examples]], object)
    # Both edges are rounded before they are subtracted, so that neighbours in a lane never overlap.
    start_cycles = trace.schedule.start[steps]
    start_us = np.round(start_cycles / trace.chip.clock_mhz, 6)
    end_us = np.round((start_cycles + trace.schedule.busy[steps]) / trace.chip.clock_mhz, 6)
    numbers = np.column_stack([start_us, end_us - start_us, steps])
    return "".join(templates[template_of]) % tuple(numbers.ravel().tolist())


def _template(trace: "Trace", step: int) -> str:
    site_index = int(trace.site_of[step])
    site, lane = trace.sites[site_index], _LANES[Pipe(trace.pipe_of[step])]
    event = {
        "ph": "X",
        "name": site.op,
        "pid": trace.cores[trace.core_of[step]].name,
        "tid": lane.name,
        "cname": lane.colour,
    }
    details = {
        "pc_addr": hex(site_index),
        "code": "\n".join(f"{frame.file}:{frame.line}" for frame in site.stack),
        "detail": site.call,
    }
    event_fields, detail_fields = (_compact(fields)[1:-1].replace("%", "%%") for fields in (event, details))
    return f',\n{{{event_fields},"ts":%.6f,"dur":%.6f,"args":{{{detail_fields},"step":%d}}}}'
