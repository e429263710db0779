"""Two instructions that touch the same bytes, one writing, with nothing to order them."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from simulator.checks.evidence import Evidence
from simulator.checks.experiments.laboratory import reads_of
from simulator.checks.ranges import Ranges, common, merged, touched
from simulator.checks.sweep.model import Clue, ShortRead, Sign
from simulator.chip import Buffer, Pipe
from simulator.findings import Cells, Finding, Severity
from simulator.messages import Message, sentences
from simulator.provenance.recipe import same_memory
from simulator.recording.instruction import Access, Instruction

_WITHIN_CORE = (Sign.PIPE_RACE, Sign.SAME_VALUES, Sign.SHORT_PRODUCT, Sign.SCALAR_LOAD_FIRST, Sign.FAR_AHEAD)
_MOST_FLAG_READS, _MOST_FLAG_COURSES = 4096, 4  # each course costs two experiments


@dataclass(frozen=True)
class _Race:
    later: Instruction
    earlier: Instruction
    mine: Access
    theirs: Access
    ranges: Ranges
    cells: tuple[Cells, ...]


def race_findings(evidence: Evidence) -> Iterator[Finding]:
    for clue in evidence.survey.clues(*_WITHIN_CORE):
        yield _pipe_race(evidence, clue, _race(evidence, clue))
    for clue in evidence.survey.clues(Sign.CORE_RACE, Sign.CORES_AGREE, Sign.TAIL_READ):
        if shown := _first_that_matters(evidence, clue) if clue.sign == Sign.TAIL_READ else clue:
            race = _race(evidence, shown)
            is_benign = shown.sign == Sign.CORES_AGREE or _sets_the_same_flag(evidence, shown, race)
            yield _core_race(evidence, shown, race, is_benign)


def _first_that_matters(evidence: Evidence, clue: Clue) -> Clue | None:
    """Of the short reads that a clue stands for, the first on which the run depends. One experiment clears them all."""
    sites, reads = evidence.recording.rows["site"], evidence.survey.short_reads
    reads = reads[sites[reads["later"]] == sites[clue.step]]
    matters, first = evidence.laboratory.matters, 0
    if not matters(reads):
        return None
    if len(reads) > 1 and not matters(reads[:1]):
        first = bisect_left(range(len(reads) - 1), True, 1, key=lambda last: matters(reads[: last + 1]))
    read = ShortRead.over(reads[first:])
    place = {"operand": read.operand, "start": read.start, "end": read.end}
    return Clue(sign=clue.sign, step=read.later, other=read.earlier, count=clue.count, **place)


def _race(evidence: Evidence, clue: Clue) -> _Race:
    later, earlier = evidence.instruction(clue.step), evidence.instruction(clue.other)
    mine = later.operands[later.definition.operands[clue.operand]]
    rivals = [access for access in earlier.accesses if same_memory(access.tensor, mine.tensor)]
    rivals = [access for access in rivals if access.writes or mine.writes]
    theirs = next(access for access in rivals if common(touched([access]), [(clue.start, clue.end)]))
    ranges = common(touched([mine]), touched([theirs]))
    return _Race(later, earlier, mine, theirs, ranges, evidence.cells(mine.tensor, ranges, clue.step))


def _use(access: Access) -> str:
    """As the ids of messages name it."""
    return "updates" if access.reads and access.writes else "writes" if access.writes else "reads"


def _aliased(race: _Race) -> str:
    """How a message's id ends if the earlier instruction knows the same bytes by another name."""
    return "" if race.theirs.tensor.name == race.mine.tensor.name else "-as"


def _pipe_race(evidence: Evidence, clue: Clue, race: _Race) -> Finding:
    source, target, line = race.earlier.pipe, race.later.pipe, evidence.line(clue.other, clue.step)
    sign = Sign.SAME_VALUES if clue.sign == Sign.PIPE_RACE and _reloads(evidence, clue, race) else clue.sign
    if evidence.where(clue.other) == evidence.where(clue.step):
        line = Message("races.earlier-pass", line=line)
    message = sentences(
        Message(
            f"races.pipe-{_use(race.mine)}-{'writing' if race.theirs.writes else 'reading'}{_aliased(race)}",
            call=race.later.site.call,
            pipe=target.name,
            cells=evidence.name(race.cells),
            other_call=race.earlier.site.call,
            line=line,
            other_pipe=source.name,
            alias=race.theirs.tensor.name,
        ),
        Message("races.same-values") if sign == Sign.SAME_VALUES else None,
        Message("races.short-product") if sign == Sign.SHORT_PRODUCT else None,
        Message("races.far-ahead") if sign == Sign.FAR_AHEAD else None,
        _remedy(evidence, clue, source, target),
    )
    severity: Severity = "error" if sign == Sign.PIPE_RACE else "warning"
    return evidence.finding("pipe-race", severity, message, clue.step, clue.count, [clue.other], race.cells)


def _reloads(evidence: Evidence, clue: Clue, race: _Race) -> bool:
    """Whether one pipe writes the same values to the same local bytes twice."""
    buffer = race.mine.tensor.buffer
    if buffer is Buffer.GM or race.later.pipe != race.earlier.pipe or race.later.definition.pipe is not None:
        return False
    if race.mine.reads or not (race.mine.writes and race.theirs.writes):
        return False
    tensor, core, low, high = race.mine.tensor, evidence.core(clue.step), race.ranges[0][0], race.ranges[-1][1]
    before, after = (
        evidence.replay.peek(tensor, core, low - tensor.address, high - low, step)
        for step in (clue.step, clue.step + 1)
    )
    return not any((before != after)[start - low : end - low].any() for start, end in race.ranges)


def _remedy(evidence: Evidence, clue: Clue, source: Pipe, target: Pipe) -> Message:
    if evidence.recording.dialect.orders_pipes:
        return Message("remedies.let-compiler-order")
    on_cube = evidence.recording.catalog.cores[evidence.core(clue.step)].kind == "cube"
    if source is target or (on_cube and Pipe.S in (source, target)):
        return Message("remedies.add-barrier", pipe=source.name if source is target else "ALL")
    event = f"HardEvent::{source.name}_{target.name}"
    return Message("remedies.add-flags", event=event)


def _sets_the_same_flag(evidence: Evidence, clue: Clue, race: _Race) -> bool:
    """Whether each block that reads what another has changed then stores the same there, whatever it has read."""
    if clue.sign != Sign.CORE_RACE or race.mine.writes or race.theirs.reads:
        return False
    tensor, (low, _), (_, high) = race.mine.tensor, race.ranges[0], race.ranges[-1]
    if not any(each.start < high and low < each.end for each in evidence.survey.clues(Sign.CORES_AGREE)):
        return False
    before, after = (
        evidence.replay.peek(tensor, evidence.core(clue.other), low - tensor.address, high - low, step)
        for step in (clue.other, clue.other + 1)
    )
    differing = low + np.flatnonzero(before != after)
    changed, rows = common(race.ranges, merged(differing, differing + 1)), evidence.recording.rows
    readers = np.flatnonzero(rows["site"] == rows["site"][clue.step]).tolist()
    if not changed or len(readers) > _MOST_FLAG_READS:
        return False
    operand, read = race.later.definition.operands[clue.operand], touched([race.mine])
    courses: dict[bytes, tuple[int, int]] = {}
    for reader in readers:
        access = evidence.instruction(reader).operands[operand]
        if not same_memory(access.tensor, tensor) or touched([access]) != read:
            return False
        rest = reader + np.flatnonzero(rows["context"][reader:] == rows["context"][reader])
        courses.setdefault(rows["site"][rest].tobytes(), (reader, int(rest[-1]) + 1))  # one of each kind is tried
    laboratory = evidence.laboratory
    return len(courses) <= _MOST_FLAG_COURSES and all(
        laboratory.overwrites(reader, end, tensor, changed)
        and not laboratory.matters(reads_of(reader, tensor, changed))
        for reader, end in courses.values()
    )


def _core_race(evidence: Evidence, clue: Clue, race: _Race, is_benign: bool) -> Finding:
    fault = Message(
        f"races.core-{_use(race.mine)}-{_use(race.theirs)}{_aliased(race)}",
        call=race.later.site.call,
        worker=evidence.worker(clue.step),
        cells=evidence.name(race.cells),
        other_call=race.earlier.site.call,
        line=evidence.line(clue.other, clue.step),
        other_worker=evidence.worker(clue.other),
        alias=race.theirs.tensor.name,
    )
    message = sentences(fault, _consequence(evidence, race, is_benign))
    severity: Severity = "warning" if is_benign else "error"
    return evidence.finding("core-race", severity, message, clue.step, clue.count, [clue.other], race.cells)


def _consequence(evidence: Evidence, race: _Race, is_benign: bool) -> Message:
    vocabulary = evidence.recording.dialect.vocabulary
    if is_benign:
        return Message("races.benign")
    if _use(race.mine) == _use(race.theirs) == "updates":
        return sentences(Message("races.unlike-atomics"), Message(f"remedies.meet-{vocabulary}"))
    if race.mine.writes and race.theirs.writes and not (race.mine.reads or race.theirs.reads):
        is_tail = race.ranges[0][1] - race.ranges[0][0] < 32 and Pipe.S not in (race.later.pipe, race.earlier.pipe)
        remedy = Message(f"remedies.store-exactly-{vocabulary}") if is_tail else Message("remedies.own-elements")
        return sentences(Message("races.later-wins"), remedy)
    return sentences(Message("races.either-first"), Message(f"remedies.meet-{vocabulary}"))
