"""Scalar stores to global memory that other cores and pipes may not see."""

from collections.abc import Iterator

from simulator.checks.evidence import Evidence
from simulator.checks.ranges import touched
from simulator.checks.sweep.model import CACHE_LINE, Clue, Sign
from simulator.chip import Pipe
from simulator.findings import Cells, Finding
from simulator.messages import Message


def scalar_cache_findings(evidence: Evidence) -> Iterator[Finding]:
    for clue in evidence.survey.clues(Sign.READ_UNFLUSHED):
        if _has_stored_the_same(evidence, clue):
            continue
        stored, reader = _stored(evidence, clue.other), evidence.instruction(clue.step)
        same_block = evidence.worker(clue.step).identity == evidence.worker(clue.other).identity
        message = Message(
            "scalar-cache.stale-on-pipe" if same_block else "scalar-cache.stale-in-block",
            call=evidence.instruction(clue.other).site.call,
            cells=evidence.name(stored),
            worker=evidence.worker(clue.other),
            reader=reader.site.call,
            line=evidence.line(clue.step, clue.other),
            pipe=reader.pipe.name,
            other_worker=evidence.worker(clue.step),
        )
        yield evidence.finding("scalar-cache", "error", message, clue.other, clue.count, [clue.step], stored)
    for clue in evidence.survey.clues(Sign.SHARED_LINE):
        mine, theirs = _stored(evidence, clue.step), _stored(evidence, clue.other)
        message = Message(
            "scalar-cache.shared-line",
            call=evidence.instruction(clue.step).site.call,
            cells=evidence.name(mine),
            worker=evidence.worker(clue.step),
            other_worker=evidence.worker(clue.other),
            other_cells=evidence.name(theirs),
            line_bytes=CACHE_LINE,
        )
        yield evidence.finding("scalar-cache", "warning", message, clue.step, clue.count, [clue.other], mine + theirs)
    for clue in evidence.survey.clues(Sign.NEVER_FLUSHED):
        stored, call = _stored(evidence, clue.step), evidence.instruction(clue.step).site.call
        message = Message("scalar-cache.never-flushed", call=call, cells=evidence.name(stored))
        yield evidence.finding("scalar-cache", "warning", message, clue.step, clue.count, cells=stored)


def _has_stored_the_same(evidence: Evidence, clue: Clue) -> bool:
    """Whether the reader finds the same value in its own cache, as when every block works one table out."""
    reader, rows, writes = evidence.instruction(clue.step), evidence.recording.rows, evidence.recording.tables["writes"]
    tensor = reader.operands[reader.definition.operands[clue.operand]].tensor
    covers = (writes["start"] <= clue.start) & (writes["start"] + writes["length"] >= clue.end)
    steps = writes["order"][covers & (writes["memory"] == tensor.memory) & (writes["core"] >= 0)] // 2
    own = steps[(steps < clue.step) & (rows["context"][steps] == rows["context"][clue.step])]
    if reader.pipe is not Pipe.S or not own.size or rows["pipe"][own[-1]] != Pipe.S:
        return False
    stored, read = (
        evidence.replay.peek(tensor, 0, clue.start - tensor.address, clue.end - clue.start, step)
        for step in (int(own[-1]) + 1, clue.step)
    )
    return bool((stored == read).all())


def _stored(evidence: Evidence, step: int) -> tuple[Cells, ...]:
    target = evidence.instruction(step).accesses[0]
    return evidence.cells(target.tensor, touched([target]))
