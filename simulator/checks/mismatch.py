"""Outputs against their expected values."""

from collections.abc import Iterator

from simulator.findings import Cells, Finding
from simulator.provenance.cells import Cell
from simulator.provenance.comparison import Comparison, number
from simulator.provenance.patterns import describe_pattern, runs_of
from simulator.provenance.tracer import Tracer
from simulator.recording.recording import Recording
from simulator.replay.state import Replay

_MAX_RUNS = 1000  # of wrong elements, that a finding names


def mismatch_findings(recording: Recording, replay: Replay | None = None) -> Iterator[Finding]:
    """With a `replay`, of the outputs as its order of steps leaves them."""
    for expectation in recording.catalog.expectations:
        comparison = Comparison(replay.recording if replay else recording, expectation)
        if comparison.fails:
            yield _finding(comparison, recording, replay or Replay(recording))


def _finding(comparison: Comparison, recording: Recording, replay: Replay) -> Finding:
    tensor, worst, rtol, atol = comparison.tensor, comparison.worst, comparison.rtol, comparison.atol
    got, expected = comparison.got, comparison.expected
    step = Tracer(replay).hop(Cell.of(tensor, worst, 0), replay.recording.steps).step
    within = f" (rtol {rtol:g}, atol {atol:g})" if rtol or atol else ""
    sentences = [
        f"{comparison.count:,} of {got.size:,} elements of {tensor.name} differ from the expected values{within}.",
        *describe_pattern(comparison, replay),
        f"The worst is {comparison.element_name(worst)}: {number(got[worst])}, not {number(expected[worst])}.",
        "Nothing writes that element." if step is None else "This line wrote it last.",
    ]
    where = tensor.where if step is None else recording.catalog.sites[recording.rows["site"][step]].stack[0]
    core = None if step is None else int(recording.rows["core"][step])
    file, line = (where.file, where.line) if where else (None, None)
    runs = [(worst, worst + 1), *runs_of(comparison.wrong)[:_MAX_RUNS].tolist()]
    cells = tuple(Cells(tensor.id, first, end) for first, end in runs)
    return Finding("mismatch", "error", " ".join(sentences), file, line, core, step, cells=cells)
