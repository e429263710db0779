"""Writing many rows of text at once."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def open_text(path: Path) -> IO[str]:
    return path.open("w", encoding="utf-8", errors="replace", newline="")


def texts(values: Iterable[str]) -> NDArray[np.object_]:
    """A table to index with an array."""
    return np.array(list(values), object)


def fill(template: str, *columns: NDArray[Any]) -> str:
    """The template once for each row, filled in by one `%`."""
    cells = np.empty((len(columns[0]), len(columns)), object)
    for position, column in enumerate(columns):
        cells[:, position] = column
    return template * len(cells) % tuple(cells.ravel().tolist())


def csv_cell(text: str, always_quoted: bool = False) -> str:
    """What a spreadsheet would take for a formula gets an apostrophe in front."""
    if _FORMULA.match(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if always_quoted or _NEEDS_QUOTES.search(text) else text
