"""Outputs against their expected values."""

from collections.abc import Iterator

from simulator.checks.rounding_or_logic import rounding_or_logic, unasked_precision
from simulator.findings import Cells, Finding, Severity
from simulator.messages import Message, sentences
from simulator.precision.analysis import Precision
from simulator.provenance.cells import Cell
from simulator.provenance.comparison import Comparison, comparisons_of, number
from simulator.provenance.patterns import describe_pattern, runs_of
from simulator.provenance.tracer import Tracer
from simulator.recording.recording import Recording
from simulator.replay.state import Replay

_MAX_RUNS = 1000  # of wrong elements, that a finding names


def mismatch_findings(recording: Recording, replay: Replay | None = None) -> Iterator[Finding]:
    """With a `replay`, of the outputs as its order of steps leaves them. Misses that are allowed are a warning."""
    precision = None if replay else unasked_precision(recording)
    for comparison in comparisons_of(replay.recording if replay else recording).values():
        if comparison.count:
            yield _finding(comparison, recording, replay or Replay(recording), precision)


def _finding(comparison: Comparison, recording: Recording, replay: Replay, precision: Precision | None) -> Finding:
    tensor, worst = comparison.tensor, comparison.worst
    step = Tracer(replay).hop(Cell.of(tensor, worst, 0), replay.recording.steps).step
    where = tensor.where if step is None else recording.catalog.sites[recording.rows["site"][step]].stack[0]
    core = None if step is None else int(recording.rows["core"][step])
    file, line = (where.file, where.line) if where else (None, None)
    runs = [(worst, worst + 1), *runs_of(comparison.wrong)[:_MAX_RUNS].tolist()]
    cells = tuple(Cells(tensor.id, first, end) for first, end in runs)
    severity: Severity = "error" if comparison.fails else "warning"
    if comparison.fails:
        cause = rounding_or_logic(precision, comparison, file) if precision and step is not None else None
        message = _failure(comparison, replay, cause, is_written=step is not None)
    else:
        message = _allowed(comparison)
    return Finding("mismatch", severity, message, file, line, core, step, cells=cells)


def _failure(comparison: Comparison, replay: Replay, cause: Message | None, is_written: bool) -> Message:
    name, worst, rtol, atol = comparison.tensor.name, comparison.worst, comparison.rtol, comparison.atol
    got, expected = comparison.got, comparison.expected
    are_few = comparison.count <= comparison.expectation.max_mismatch * got.size
    return sentences(
        Message(
            "comparison.differ-within" if rtol or atol else "comparison.differ",
            count=comparison.count,
            size=got.size,
            name=name,
            rtol=rtol,
            atol=atol,
        ),
        Message("comparison.not-near", count=comparison.gross_count) if are_few else None,
        *(said for said in describe_pattern(comparison, replay) if not (cause and said.id == "patterns.rounding")),
        Message(
            "comparison.worst",
            element=comparison.element_name(worst),
            got=number(got[worst]),
            expected=number(expected[worst]),
        ),
        Message("comparison.written-here" if is_written else "comparison.never-written"),
        cause,
    )


def _allowed(comparison: Comparison) -> Message:
    wanted, worst = comparison.expectation, comparison.worst
    return Message(
        "comparison.allowed-near" if wanted.near_misses_only else "comparison.allowed",
        name=wanted.name,
        count=comparison.count,
        size=comparison.got.size,
        share=wanted.max_mismatch,
        element=comparison.element_name(worst),
        got=number(comparison.got[worst]),
        expected=number(comparison.expected[worst]),
    )
