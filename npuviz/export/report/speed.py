"""Where the time goes: pipe use and hot lines."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from npuviz.debugger import wording
from npuviz.export.report.evidence import excerpt
from npuviz.export.selection import Selection
from npuviz.pipe_jobs import PIPE_JOBS
from simulator.chip import Pipe

_MOST_LINES = 12


@dataclass(frozen=True)
class PipeUse:
    """The shares are of the cores that use the pipe."""

    pipe: Pipe
    job: str
    mean: float
    least: float
    most: float


@dataclass(frozen=True)
class HotLine:
    place: str
    text: str
    steps: int
    cycles: int
    share: float  # of the busy cycles of all lines
    pipes: dict[str, float]  # each one's cycles, over those of the hottest line


@dataclass(frozen=True)
class Speed:
    pipes: list[PipeUse]
    hot_lines: list[HotLine]


def speed_of(selection: Selection) -> Speed:
    return Speed(_pipes(selection), _hot_lines(selection))


def _pipes(selection: Selection) -> list[PipeUse]:
    uses = []
    for pipe, job in PIPE_JOBS.items():
        if shares := [lane.share(*selection.cycles) for lane in selection.lanes if lane.pipe is pipe]:
            uses.append(PipeUse(pipe, job, float(np.mean(shares)), min(shares), max(shares)))
    return uses


def _hot_lines(selection: Selection) -> list[HotLine]:
    trace = selection.trace
    cycles, counts = np.zeros((len(trace.sites), len(Pipe)), np.int64), np.zeros(len(trace.sites), np.int64)
    for steps, _ in selection.chunks():
        np.add.at(cycles, (trace.site_of[steps], trace.pipe_of[steps]), trace.schedule.busy[steps].astype(np.int64))
        np.add.at(counts, trace.site_of[steps], 1)
    sites_of: dict[tuple[str, int], list[int]] = {}
    for site in np.flatnonzero(counts).tolist():
        frame = trace.sites[site].stack[0]
        sites_of.setdefault((frame.file, frame.line), []).append(site)
    hottest = Counter({line: int(cycles[sites].sum()) for line, sites in sites_of.items()}).most_common(_MOST_LINES)
    lines = []
    for line, total in hottest:
        source, by_pipe = excerpt(trace, *line, around=0), cycles[sites_of[line]].sum(axis=0)
        pipes = {pipe.name: by_pipe[pipe] / hottest[0][1] for pipe in Pipe if by_pipe[pipe]}
        text, executed = source.lines[0][1] if source else "", int(counts[sites_of[line]].sum())
        lines.append(HotLine(wording.place(*line), text, executed, total, total / max(cycles.sum(), 1), pipes))
    return lines
