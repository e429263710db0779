"""Scalar stores to global memory that other cores and pipes may not see."""

from collections.abc import Iterator

from simulator.checks.evidence import Evidence
from simulator.checks.ranges import touched
from simulator.checks.sweep.model import CACHE_LINE, Sign
from simulator.findings import Cells, Finding

_FLUSH = "DataCacheCleanAndInvalid"


def scalar_cache_findings(evidence: Evidence) -> Iterator[Finding]:
    for clue in evidence.survey.clues(Sign.READ_UNFLUSHED):
        stored, reader = _stored(evidence, clue.other), evidence.instruction(clue.step)
        same_block = evidence.worker(clue.step) == evidence.worker(clue.other)
        message = (
            f"{_store(evidence, clue.other)} only in the scalar cache of {evidence.worker(clue.other)}, and "
            f"{reader.site.call} at {evidence.line(clue.step, clue.other)} reads it "
            f"{f'on {reader.pipe.name}' if same_block else f'in {evidence.worker(clue.step)}'}, which gets the old "
            f"value. A barrier does not write the cache back: add {_FLUSH} after the store."
        )
        yield evidence.finding("scalar-cache", "error", message, clue.other, clue.count, [clue.step], stored)
    for clue in evidence.survey.clues(Sign.SHARED_LINE):
        mine, theirs = _stored(evidence, clue.step), _stored(evidence, clue.other)
        message = (
            f"{_store(evidence, clue.step)} in {evidence.worker(clue.step)}, and {evidence.worker(clue.other)} stores "
            f"{evidence.name(theirs)} in the same {CACHE_LINE} B cache line. Each core writes back its whole line, so "
            f"one undoes the other. Give each core {CACHE_LINE} B of its own, or store from UB with DataCopyPad."
        )
        yield evidence.finding("scalar-cache", "warning", message, clue.step, clue.count, [clue.other], mine + theirs)
    for clue in evidence.survey.clues(Sign.NEVER_FLUSHED):
        message = (
            f"{_store(evidence, clue.step)} in the scalar unit's cache, and the kernel never writes that line back to "
            f"global memory. Add {_FLUSH} after the last store."
        )
        stored = _stored(evidence, clue.step)
        yield evidence.finding("scalar-cache", "warning", message, clue.step, clue.count, cells=stored)


def _stored(evidence: Evidence, step: int) -> tuple[Cells, ...]:
    target = evidence.instruction(step).accesses[0]
    return evidence.cells(target.tensor, touched([target]))


def _store(evidence: Evidence, step: int) -> str:
    return f"{evidence.instruction(step).site.call} stores {evidence.name(_stored(evidence, step))}"
