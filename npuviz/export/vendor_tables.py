"""The tables of the vendor's profiler, and its folder of them."""

import io
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from npuviz.export import vendor_names
from npuviz.export.chrome_trace import write_chrome_trace
from npuviz.export.selection import STEPS_PER_CHUNK, Selection, Steps, Writing
from npuviz.export.text import csv_cell
from simulator.chip import Pipe
from simulator.replay.columns import describe_steps

TextWriter = Callable[[Selection, IO[str]], Writing]

_UNITS = {
    "aic": {"cube": Pipe.M, "mte1": Pipe.MTE1, "mte2": Pipe.MTE2, "mte3": Pipe.MTE3, "fixpipe": Pipe.FIX},
    "aiv": {"vec": Pipe.V, "mte2": Pipe.MTE2, "mte3": Pipe.MTE3},
}
_WITH_BANDWIDTH = ("aic_mte3", "aic_fixpipe", "aiv_mte2", "aiv_mte3")
_SCALAR_STATES = {
    "aic": "single dual mte1_stall mte2_stall mte3_stall cube_stall wait_ib wait",
    "aiv": "single dual mte2_stall mte3_stall stall_by_ub vector_stall wait_ib wait",
}


@dataclass(frozen=True, eq=False)
class _Totals:
    """For each group of sites: its steps, their cycles, the cycles in which any of them runs, and a step of it."""

    calls: NDArray[np.int64]
    cycles: NDArray[np.int64]
    running_cycles: NDArray[np.int64]
    examples: Steps

    def rows(self, clock_mhz: int) -> Iterator[tuple[int, str]]:
        """The groups that ran, most cycles first, each with its numbers."""
        for group in np.argsort(-self.cycles, kind="stable").tolist():
            if self.calls[group]:
                yield group, f"{self.calls[group]},{self.cycles[group]},{self.running_cycles[group] / clock_mhz:.6f}"


def _add_up(selection: Selection, group_of_site: NDArray[np.int64], totals: _Totals) -> Writing:
    trace, schedule = selection.trace, selection.trace.schedule
    for steps, done in selection.chunks():
        groups = group_of_site[trace.site_of[steps]]
        np.add.at(totals.calls, groups, 1)
        np.add.at(totals.cycles, groups, schedule.busy[steps].astype(np.int64))
        totals.examples[groups] = steps
        yield done / 2
    # Overlap is found a stretch of time at a time, since steps are not in order of time.
    edges = selection.edges(1 + int(totals.calls.sum()) // (4 * STEPS_PER_CHUNK)).round().astype(np.int64).tolist()
    for position, (first, last) in enumerate(pairwise(edges) if selection.lanes else ()):
        steps = np.concatenate([lane.between(first, last) for lane in selection.lanes])
        groups, starts = group_of_site[trace.site_of[steps]], schedule.start[steps]
        apart = groups * (last - first + 1)
        begins, ends = (times.clip(first, last) + apart for times in (starts, starts + schedule.busy[steps]))
        order = np.argsort(begins)
        reached = np.append(0, np.maximum.accumulate(ends[order])[:-1])
        np.add.at(totals.running_cycles, groups[order], (ends[order] - np.maximum(begins[order], reached)).clip(min=0))
        yield 0.5 + (position + 1) / (2 * len(edges))


def _no_totals(groups: int) -> _Totals:
    calls, cycles, running_cycles = np.zeros((3, groups), np.int64)
    return _Totals(calls, cycles, running_cycles, np.zeros(groups, np.int32))


def write_instr_exe(selection: Selection, file: IO[str]) -> Writing:
    trace, totals = selection.trace, _no_totals(len(selection.trace.sites))
    yield from _add_up(selection, np.arange(len(trace.sites)), totals)
    file.write("instr,addr,pipe,call_count,cycles,running_time(us),detail\n")
    for site, numbers in totals.rows(trace.chip.clock_mhz):
        instruction = trace.instruction(int(totals.examples[site]))
        pipe, detail = vendor_names.PIPES[instruction.pipe].name, csv_cell(instruction.text, always_quoted=True)
        file.write(f"{instruction.op},{site},{pipe},{numbers},{detail}\n")


def write_code_exe(selection: Selection, file: IO[str]) -> Writing:
    trace = selection.trace
    places = [f"{site.stack[0].file}:{site.stack[0].line}" for site in trace.sites]
    lines, line_of_site = np.unique(np.array(places, object), return_inverse=True)
    totals = _no_totals(len(lines))
    yield from _add_up(selection, line_of_site, totals)
    file.write("code,call_count,cycles,running_time(us)\n")
    file.writelines(f"{csv_cell(lines[line])},{numbers}\n" for line, numbers in totals.rows(trace.chip.clock_mhz))


def write_pipe_utilization(selection: Selection, file: IO[str]) -> Writing:
    trace, schedule, (first, last) = selection.trace, selection.trace.schedule, selection.cycles
    machine = trace.recording.new_machine()
    busy_cycles, moved_bytes = np.zeros((2, len(trace.cores), len(Pipe)))
    finished = np.full(len(trace.cores), first, np.int64)
    for steps, done in selection.chunks():
        lanes, starts, busy = (trace.core_of[steps], trace.pipe_of[steps]), schedule.start[steps], schedule.busy[steps]
        inside = np.minimum(starts + busy, last) - np.maximum(starts, first)
        np.add.at(busy_cycles, lanes, inside)
        np.add.at(moved_bytes, lanes, describe_steps(machine, steps).written_bytes * inside / np.maximum(busy, 1))
        np.maximum.at(finished, lanes[0], np.minimum(schedule.end[steps], last))
        yield done
    clock_mhz, idle = trace.chip.clock_mhz, np.zeros(len(Pipe))
    columns = [name for side in _UNITS for name, _ in _side(side, 0, idle, idle, clock_mhz)]
    file.write(",".join(["block_id", "sub_block_id", *columns]) + "\n")
    for index in selection.cores:
        core, cycles = trace.cores[index], int(finished[index] - first)
        group, member = vendor_names.position(selection.trace.chip, core)
        cells = [str(group), "NA" if core.kind == "coupled" else f"{core.kind}{member}"]
        for side, other_kind in (("aic", "vector"), ("aiv", "cube")):
            values = _side(side, cycles, busy_cycles[index], moved_bytes[index], clock_mhz)
            cells += ["NA" if core.kind == other_kind else value for _, value in values]
        file.write(",".join(cells) + "\n")


def _side(
    side: str, cycles: int, busy_cycles: NDArray[Any], moved_bytes: NDArray[Any], clock_mhz: int
) -> Iterator[tuple[str, str]]:
    """The columns of the cube's side or the vector's. What the model does not know is NA."""
    yield f"{side}_time(us)", f"{cycles / clock_mhz:.6f}"
    yield f"{side}_total_cycles", str(cycles)
    for unit, pipe in (_UNITS[side] | {"scalar": Pipe.S}).items():
        name, micros = f"{side}_{unit}", busy_cycles[pipe] / clock_mhz
        if pipe is Pipe.S:
            yield f"{side}_icache_miss_rate", "NA"
        yield f"{name}_time(us)", f"{micros:.6f}"
        yield f"{name}_ratio", f"{busy_cycles[pipe] / max(cycles, 1):.6f}"
        if name in _WITH_BANDWIDTH:
            yield f"{name}_active_bw(GB/s)", f"{moved_bytes[pipe] / micros * 1e6 / 2**30:.6f}" if micros else "NA"
    for state in _SCALAR_STATES[side].split():
        yield f"{side}_scalar_{state}_time(us)", "NA"


def write_profile(selection: Selection, path: Path) -> Writing:
    """A zip archive of the folder that `msprof op simulator` writes."""
    members: list[tuple[str, TextWriter, Selection]] = [
        ("PipeUtilization.csv", write_pipe_utilization, selection),
        ("simulator/trace.json", write_chrome_trace, selection),
    ]
    for core in selection.cores:
        name = vendor_names.folder_name(selection.trace.chip, selection.trace.cores[core])
        alone = replace(selection, chosen_cores=(core,))
        members += [
            (f"simulator/{name}/trace.json", partial(write_chrome_trace, pipes_as_processes=True), alone),
            (f"simulator/{name}/{name}_instr_exe.csv", write_instr_exe, alone),
            (f"simulator/{name}/{name}_code_exe.csv", write_code_exe, alone),
        ]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for position, (name, write, part) in enumerate(members):
            member = archive.open(name, "w", force_zip64=True)
            with io.TextIOWrapper(member, encoding="utf-8", errors="replace", newline="") as file:
                for done in write(part, file):
                    yield (position + done) / len(members)
