"""Flags whose sets and waits do not pair."""

from collections.abc import Iterator

from simulator.checks.evidence import Evidence
from simulator.checks.sweep.model import Sign
from simulator.findings import Finding


def flag_findings(evidence: Evidence) -> Iterator[Finding]:
    twice = evidence.survey.clues(Sign.SET_TWICE)
    for clue in twice:
        instruction = evidence.instruction(clue.step)
        message = (
            f"{instruction.site.call} raises flag {instruction.text}, which is still up from "
            f"{evidence.line(clue.other, clue.step)} (step {clue.other:,}). A flag is one bit, so a set is lost and "
            "the chip can hang. Wait for each set before the next, or use another id."
        )
        yield evidence.finding("unpaired-flag", "error", message, clue.step, clue.count, [clue.other])
    for clue in evidence.survey.clues(Sign.LEFT_SET):
        instruction = evidence.instruction(clue.step)
        message = (
            f"{instruction.site.call} raises flag {instruction.text}, and nothing waits for it before the kernel ends. "
            "The next kernel on this core finds it up, and runs ahead of its data. Add the wait, or drop the set."
        )
        yield evidence.finding("unpaired-flag", "warning", message, clue.step, clue.count)
