"""Compiling what a running program loads is not that program's time."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass


@dataclass
class Clock:
    stopped: Callable[[], AbstractContextManager[None]] = nullcontext  # whoever times the run sets this


clock = Clock()
