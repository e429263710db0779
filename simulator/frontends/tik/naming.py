"""The name of the Python variable that a call's result is about to get, which users know best."""

import dis
from bisect import bisect_right
from functools import cache
from itertools import islice
from pathlib import Path
from types import CodeType

from simulator.frontends.user_code import user_frames

_STORES = ("STORE_FAST", "STORE_NAME", "STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR")
_PASSED_OVER = ("BEFORE_WITH", "EXTENDED_ARG", "LOAD_FAST", "LOAD_DEREF")  # the last two fetch `self`


def assigned_name(source: Path) -> str:
    for frame in user_frames(source):
        offsets, instructions = _disassembled(frame.f_code)
        following = islice(instructions, bisect_right(offsets, frame.f_lasti), None)
        first = next((each for each in following if not each.opname.startswith(_PASSED_OVER)), None)
        if first and first.opname.startswith(_STORES):
            return first.argval if isinstance(first.argval, str) else first.argval[0]
        if not first or first.opname != "RETURN_VALUE":
            break
    return ""


@cache
def _disassembled(code: CodeType) -> tuple[list[int], list[dis.Instruction]]:
    instructions = list(dis.get_instructions(code))
    return [instruction.offset for instruction in instructions], instructions
