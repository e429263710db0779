"""Adds to an overrun in compiled code how its address was computed."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from simulator.checks.evidence import Evidence, line_words
from simulator.findings import Finding
from simulator.messages import Message, conjoined, sentences
from simulator.recording.scalar_log import SCALAR_LOG

if TYPE_CHECKING:
    from simulator.inspection.computation import Term

_MOST_EXPLAINED = 4  # findings; reading the debug information takes a moment
_MOST_SENTENCES, _MOST_TERMS = 4, 5


def with_addresses(evidence: Evidence, findings: Iterable[Finding]) -> Iterator[Finding]:
    inspection, left = None, _MOST_EXPLAINED if SCALAR_LOG in evidence.recording.attachments else 0
    for finding in findings:
        if left and (finding.kind, finding.severity) == ("out-of-bounds", "error") and finding.step is not None:
            from simulator.inspection.inspection import Inspection

            inspection, left = inspection or Inspection(evidence.recording), left - 1
            terms = inspection.computation(finding.step)
            if terms:
                finding = replace(finding, message=sentences(finding.message, *_in_words(terms, finding.file or "")))
        yield finding


def _in_words(terms: list["Term"], file: str) -> list[Message]:
    def listed(some: list["Term"]) -> Message:
        return conjoined(
            Message(
                "scalar.term-at", name=one.name, value=one.text, line=line_words(one.line.file, one.line.line, file)
            )
            if one.line
            else Message("scalar.term", name=one.name, value=one.text)
            for one in some[:_MOST_TERMS]
        )

    said, waiting = [Message("scalar.address-from", terms=listed(terms))], terms[:_MOST_TERMS]
    while waiting and len(said) < _MOST_SENTENCES:
        if (term := waiting.pop(0)).parts:
            said.append(Message("scalar.term-from", name=term.name, terms=listed(term.parts)))
            waiting += term.parts[:_MOST_TERMS]
    return said
