"""The filler behind a copy's short bursts, where an output or the scalar unit depends on it.

It repeats a burst's first element, which does no harm to a maximum or a minimum. So it counts only if every one of
several other values in its place changes the same result.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from simulator.checks.evidence import Evidence, element, with_more_elements
from simulator.checks.experiments.laboratory import Change, Patches, with_pattern
from simulator.checks.sweep.model import Patch
from simulator.checks.uninitialized import bytes_of, is_padding
from simulator.findings import Cells, Finding
from simulator.messages import Message, sentences
from simulator.provenance.comparison import comparisons_of

# As any type, one of these is very large and one is very small.
_PATTERNS = (0x7B7B, 0xFBFB, 0x8383, 0x0000)


def filler_findings(evidence: Evidence) -> Iterator[Finding]:
    recording, comparisons = evidence.recording, comparisons_of(evidence.recording)
    if recording.dialect.chooses_instructions:  # our tiler broadcasts by the filler
        return
    is_right = bool(comparisons) and not any(comparison.fails for comparison in comparisons.values())
    is_copy = np.array([site.op == "copy_in" for site in recording.catalog.sites], np.bool_)
    if is_right or evidence.survey.is_stopped or not is_copy.any():
        return
    fillers = evidence.laboratory.fillers(np.flatnonzero(is_copy[recording.rows["site"]]).astype(np.int32))
    if not fillers.size:
        return
    changes, loads = _always_changed(evidence, fillers)
    patches = with_pattern(fillers, _PATTERNS[-1])
    for change in changes:
        comparison = comparisons.get(change.tensor.name)
        if comparison and comparison.fails and (wrong := comparison.wrong[change.flats]).any():
            yield _reaches_output(evidence, patches, replace(change, flats=change.flats[wrong]), is_wrong=True)
            return
        if not comparison and not is_padding(bytes_of(change)):
            yield _reaches_output(evidence, patches, change, is_wrong=False)
            return
    if loads.size:
        yield _reaches_scalar(evidence, patches, int(loads[0]))


def _always_changed(evidence: Evidence, fillers: Patches) -> tuple[list[Change], NDArray[np.int64]]:
    """The elements of outputs, and the scalar loads, that every pattern changes."""
    laboratory = evidence.laboratory
    laboratory.run(with_pattern(fillers, _PATTERNS[0]), after=True)
    changes, loads = list(laboratory.changes()), laboratory.changed_loads()
    for pattern in _PATTERNS[1:]:
        if not changes and not loads.size:
            break
        laboratory.run(with_pattern(fillers, pattern), after=True)
        again = {change.tensor.id: change.flats for change in laboratory.changes()}
        changes = [
            replace(change, flats=flats)
            for change in changes
            if change.tensor.id in again and (flats := np.intersect1d(change.flats, again[change.tensor.id])).size
        ]
        loads = np.intersect1d(loads, laboratory.changed_loads())
    return changes, loads


def _reaches_output(evidence: Evidence, patches: Patches, change: Change, *, is_wrong: bool) -> Finding:
    tensor, flat, count, runs = change.tensor, int(change.flats[0]), change.flats.size, bytes_of(change)
    laboratory, writer = evidence.laboratory, evidence.survey.last_writer(tensor.memory, runs[0][0])
    end = writer if writer > patches["step"][0] else evidence.survey.steps - 1  # the host may have copied it
    patch = laboratory.culprit(patches, end, lambda: laboratory.has_changed(tensor, flat), after=True)
    cells = _cells(evidence, patch)
    fault = Message(
        "uninitialized.filler-for-output",
        call=evidence.instruction(patch.step).site.call,
        cells=evidence.name(cells),
        output=with_more_elements(element(tensor, flat), count - 1),
        count=count,
    )
    message, shown = sentences(fault, Message("uninitialized.skip-filler")), cells + evidence.cells(tensor, runs[:64])
    return evidence.finding(
        "uninitialized", "error" if is_wrong else "warning", message, patch.step, 1, [writer], shown
    )


def _reaches_scalar(evidence: Evidence, patches: Patches, load: int) -> Finding:
    laboratory = evidence.laboratory
    patch = laboratory.culprit(patches, load, lambda: load in laboratory.changed_loads(), after=True)
    cells = _cells(evidence, patch)
    fault = Message(
        "uninitialized.filler-for-scalar",
        call=evidence.instruction(patch.step).site.call,
        cells=evidence.name(cells),
        line=evidence.line(load, patch.step),
    )
    message = sentences(fault, Message("uninitialized.skip-filler"))
    return evidence.finding("uninitialized", "warning", message, patch.step, 1, [load], cells)


def _cells(evidence: Evidence, patch: Patch) -> tuple[Cells, ...]:
    return evidence.cells(evidence.recording.tensors[patch.tensor], [(patch.start, patch.end)], patch.step)
