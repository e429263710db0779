"""The name of the Python variable that a call's result is about to get, which users know best."""

from dis import opname
from pathlib import Path
from types import CodeType

from simulator.frontends.user_code import user_frames

_PASSED_OVER = ("CACHE", "BEFORE_WITH", "LOAD_FAST", "LOAD_DEREF")  # the last two fetch the `self` of `self.x = `


def assigned_name(source: Path) -> str:
    for frame in user_frames(source):
        code = frame.f_code
        operation, argument = _next_instruction(code, frame.f_lasti)
        if operation in ("STORE_NAME", "STORE_GLOBAL", "STORE_ATTR"):
            return code.co_names[argument]
        if operation.startswith(("STORE_FAST", "STORE_DEREF")):
            names = list(dict.fromkeys((*code.co_varnames, *code.co_cellvars, *code.co_freevars)))
            return names[argument if operation.count("_") == 1 else argument >> 4]  # a fused pair has two arguments
        if operation != "RETURN_VALUE":
            break
    return ""


def _next_instruction(code: CodeType, offset: int) -> tuple[str, int]:
    """Read by hand, since disassembling a long function would cost more than building its kernel."""
    words, argument = code.co_code, 0
    for position in range(offset + 2, len(words), 2):
        operation, argument = opname[words[position]], argument << 8 | words[position + 1]
        if operation.startswith(_PASSED_OVER):
            argument = 0
        elif operation != "EXTENDED_ARG":
            return operation, argument
    return "", 0
