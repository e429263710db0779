"""The names of the Python variables that a call's results are about to get, which users know best."""

from collections.abc import Iterable, Iterator
from dis import opname
from pathlib import Path
from types import CodeType, FrameType

from simulator.frontends.user_code import user_frames

_PASSED_OVER = ("CACHE", "BEFORE_WITH", "LOAD_FAST", "LOAD_DEREF")  # the last two fetch the `self` of `self.x = `


def assigned_name(source: Path) -> str:
    names = assigned_names(user_frames(source))
    return names[0] if len(names) == 1 else ""


def assigned_names(frames: Iterable[FrameType]) -> tuple[str, ...]:
    """Follows the result of the innermost call out through `return`s. There are several if it is unpacked."""
    for frame in frames:
        following = _instructions(frame.f_code, next_instruction(frame))
        operation, argument = next(following, ("", 0))
        if operation == "UNPACK_SEQUENCE":
            names: tuple[str, ...] = ()
            while len(names) < argument and (stored := _stored(frame.f_code, *next(following, ("", 0)))):
                names += stored
            return names if len(names) == argument else ()
        if operation != "RETURN_VALUE":
            return _stored(frame.f_code, operation, argument)[:1]
    return ()


def next_instruction(frame: FrameType) -> int:
    """The offset of what follows a frame's call, which unlike `f_lasti` does not change as Python optimises it."""
    words, offset = frame.f_code.co_code, frame.f_lasti + 2
    skipped = ("CACHE", "CALL") if opname[words[frame.f_lasti]] == "PRECALL" else ("CACHE",)
    while offset < len(words) and opname[words[offset]] in skipped:
        offset += 2
    return offset


def _stored(code: CodeType, operation: str, argument: int) -> tuple[str, ...]:
    if operation in ("STORE_NAME", "STORE_GLOBAL", "STORE_ATTR"):
        return (code.co_names[argument],)
    if not operation.startswith(("STORE_FAST", "STORE_DEREF")):
        return ()
    names = list(dict.fromkeys((*code.co_varnames, *code.co_cellvars, *code.co_freevars)))
    slots = [argument] if operation.count("_") == 1 else divmod(argument, 16)  # a fused pair has two arguments
    return tuple(names[slot] for slot in slots[: operation.count("STORE")])


def _instructions(code: CodeType, offset: int) -> Iterator[tuple[str, int]]:
    """Read by hand, since disassembling a long function would cost more than building its kernel."""
    words, argument = code.co_code, 0
    for position in range(offset, len(words), 2):
        operation, argument = opname[words[position]], argument << 8 | words[position + 1]
        if operation != "EXTENDED_ARG":
            if not operation.startswith(_PASSED_OVER):
                yield operation, argument
            argument = 0
