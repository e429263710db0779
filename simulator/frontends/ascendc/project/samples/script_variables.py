"""The small values that a script's variables hold as it saves a file. They tell what it computed with."""

import ast
from argparse import Namespace
from collections import ChainMap
from contextlib import suppress
from types import FrameType
from typing import Any

import numpy as np

_MOST_ITEMS, _LONGEST_TEXT = 16, 80


def small_variables(frame: FrameType | None, script: str) -> dict[str, Any]:
    """Of the script's frames from this one outwards, as JSON holds them. The innermost of a name wins.

    The options that argparse has read count as variables.
    """
    found: dict[str, Any] = {}
    while frame:
        if frame.f_code.co_filename == script:
            options = [vars(value) for value in frame.f_locals.values() if isinstance(value, Namespace)]
            named = ChainMap(dict(frame.f_locals), *options)
            values = {name: _small(value) for name, value in named.items() if not name.startswith("_")}
            found = {name: value for name, value in values.items() if value is not None} | found
        frame = frame.f_back
    return found


def _small(value: Any) -> Any:
    """Text from the command line stands for the number that it spells."""
    if isinstance(value, str):
        if len(value) > _LONGEST_TEXT:
            return None
        with suppress(ValueError, SyntaxError, TypeError):
            spelled = _small(ast.literal_eval(value.title() if value in ("true", "false") else value))
            return value if spelled is None else spelled
        return value
    if isinstance(value, list | tuple) and len(value) <= _MOST_ITEMS:
        is_flat = all(isinstance(item, int | float | np.number) for item in value)
        value = np.array(value) if is_flat else None
    if isinstance(value, np.ndarray | np.generic):
        return value.reshape(-1 if value.ndim else ()).tolist() if _is_few_numbers(value) else None
    return value if isinstance(value, int | float) else None


def _is_few_numbers(values: Any) -> bool:
    return bool(0 < values.size <= _MOST_ITEMS and values.dtype.kind in "biuf" and values.dtype.itemsize <= 8)
