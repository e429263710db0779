"""Telling the user's frames from those of npuviz and of libraries."""

import sys
import sysconfig
import traceback
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from types import FrameType

from simulator.findings import Finding
from simulator.recording.records import Frame

_ROOT = Path(__file__).resolve().parents[2]
_OWN_FOLDERS = (_ROOT / "npuviz", _ROOT / "simulator")


@cache
def _is_users(file: str, source: Path) -> bool:
    path = Path(file)
    if not path.is_absolute():  # such as <frozen importlib._bootstrap>
        return False
    libraries = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
    return path.parent == source.parent or not any(
        path.is_relative_to(folder) for folder in (*_OWN_FOLDERS, *libraries)
    )


def first_user_frame(innermost_first: Iterable[Frame], source: Path) -> Frame | None:
    return next((frame for frame in innermost_first if _is_users(frame.file, source)), None)


def user_stack(source: Path) -> tuple[Frame, ...]:
    """The user's frames that are running now, innermost first."""
    frames = []
    frame: FrameType | None = sys._getframe(1)
    while frame:
        code = frame.f_code
        if _is_users(code.co_filename, source):
            frames.append(Frame(code.co_filename, frame.f_lineno, code.co_name))
        frame = frame.f_back
    return tuple(frames)


def where_raised(error: BaseException, source: Path) -> Frame | None:
    frames = [Frame(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    return first_user_frame(reversed(frames), source)


def error_at(where: Frame | None, kind: str, message: str) -> Finding:
    return Finding(kind, "error", message, where.file, where.line) if where else Finding(kind, "error", message)
