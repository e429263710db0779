"""Loops that only a change in memory can end, as far as their text tells."""

import re
from collections.abc import Sequence
from functools import cache

from simulator.frontends.ascendc.build.cpp_text import closing, code_only
from simulator.recording.records import Frame
from simulator.text import read_text

_LOOP = re.compile(r"\bwhile\s*\(|\bfor\s*\((?=\s*;\s*;)|\bdo\s*\{")
_COUNTED_LOOP = re.compile(r"\bfor\s*\(")
_PROGRESS = re.compile(r"\+\+|--|[-+*/]=|<<=|>>=|\b(\w+)\s*=\s*\1\s*[-+*/]")
_FRAMES = 2  # the read may be in a function that the loop calls


def is_in_wait_loop(frames: Sequence[Frame]) -> bool:
    return any(frame.line in lines for frame in frames[:_FRAMES] for lines in _wait_loops(frame.file))


@cache
def _wait_loops(file: str) -> list[range]:
    """The lines of each, as far as its first test. What it reads after that is data, not a flag."""
    code, found = code_only(read_text(file)), []
    for loop in _LOOP.finditer(code):
        head_end = closing(code, loop.end() - 1) + 1
        end = _statement_end(code, head_end)
        text = code[loop.start() : end]
        if _PROGRESS.search(_without_counted_loops(text[1:])):
            continue
        test = re.search(r"\bif\s*\(", text)
        last = loop.start() + closing(text, test.end() - 1) if test else end
        if loop[0].startswith("while") and "(" in code[loop.end() : head_end]:
            last = head_end  # a call in the condition decides
        found.append(range(code.count("\n", 0, loop.start()) + 1, code.count("\n", 0, last) + 2))
    return found


def _statement_end(code: str, start: int) -> int:
    first = re.compile(r"[{;]").search(code, start)
    return len(code) if first is None else first.end() if first[0] == ";" else closing(code, first.start()) + 1


def _without_counted_loops(text: str) -> str:
    """A wait may go over the flags of all cores."""
    while loop := _COUNTED_LOOP.search(text):
        text = text[: loop.start()] + text[_statement_end(text, closing(text, loop.end() - 1) + 1) :]
    return text
