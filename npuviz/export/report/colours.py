"""The window's light theme, and heatmaps in its colours, without Qt."""

import base64
import struct
import tomllib
import zlib
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.paths import data_folder

_MOST_CELLS_A_SIDE = 256
_THINNEST = 16  # a matrix whose sides differ by more than this is wrapped into a square


@dataclass(frozen=True)
class Heatmap:
    image: str  # a data URL
    rows: int
    columns: int
    low: str = ""
    high: str = ""
    stops: str = ""  # of its colour bar, for a CSS gradient
    special: dict[str, str] = field(default_factory=dict)  # the colours that are no numbers, by what they mean


@cache
def light_theme() -> dict[str, Any]:
    return tomllib.loads((data_folder("resources") / "themes" / "light.toml").read_text(encoding="utf-8"))


def heatmap(
    values: NDArray[Any], written: NDArray[np.bool_] | None = None, like: NDArray[Any] | None = None
) -> Heatmap:
    """Of a sample of a large tensor. The colours span the values of `like`, if that is given."""
    theme, (offsets, rows, columns) = light_theme(), _grid(values.shape)
    shown, inside = _sample(values, offsets), offsets < values.size
    known = inside if written is None else inside & (_sample(written, offsets) > 0)
    spanned = shown[known] if like is None else _sample(like, offsets)
    spanned = spanned[np.isfinite(spanned)]
    high = float(f"{np.quantile(np.abs(spanned), 0.995):.2g}") if spanned.any() else 1.0
    high = high or float(np.abs(spanned).max())
    low, stops = (-high, theme["diverging"]) if (spanned < 0).any() else (0.0, theme["sequential"])
    channels = np.transpose([_rgb(stop) for stop in stops])
    pixels = np.dstack([np.interp(np.nan_to_num(shown), np.linspace(low, high, len(stops)), part) for part in channels])
    special = {"nan": np.isnan(shown) & known, "infinite": np.isinf(shown) & known, "unwritten": inside & ~known}
    for name, cells in special.items():
        pixels[cells] = _rgb(theme[name])
    pixels[~inside] = _rgb(theme["panel"])
    key = {name: theme[name] for name, cells in special.items() if cells.any()}
    return Heatmap(_png(pixels), rows, columns, f"{low:g}", f"{high:g}", ", ".join(stops), key)


def marks(wrong: NDArray[np.bool_]) -> Heatmap:
    """A cell that stands for several elements is marked if any of them is."""
    theme, (offsets, rows, columns) = light_theme(), _grid(wrong.shape)
    cells = np.append(wrong, np.zeros(rows * columns - wrong.size, np.bool_)).reshape(rows, columns)
    cells = np.logical_or.reduceat(np.logical_or.reduceat(cells, offsets[:, 0] // columns), offsets[0], axis=1)
    return Heatmap(_png(np.where(cells[..., None], _rgb(theme["error"]), _rgb(theme["card"]))), rows, columns)


def _grid(shape: tuple[int, ...]) -> tuple[NDArray[np.int64], int, int]:
    """The flat offset that each cell shows, and the rows and columns of the matrix that they sample."""
    size = int(np.prod(shape))
    columns = shape[-1] if shape else 1
    if len(shape) < 2 or size > _THINNEST**2 * columns**2 or _THINNEST * size < columns**2:
        columns = min(size, 1 << (size.bit_length() + 1) // 2)
    rows = -(-size // columns)
    down, across = (np.arange(cells := min(side, _MOST_CELLS_A_SIDE)) * side // cells for side in (rows, columns))
    return np.add.outer(down * columns, across), rows, columns


def _sample(values: NDArray[Any], offsets: NDArray[np.int64]) -> NDArray[np.float64]:
    with np.errstate(invalid="ignore"):
        return values.reshape(-1).take(offsets, mode="clip").astype(np.float64)


def _rgb(colour: str) -> list[int]:
    return list(bytes.fromhex(colour.removeprefix("#")))


def _png(pixels: NDArray[Any]) -> str:
    height, width, _ = pixels.shape
    lines = np.pad(pixels.round().astype(np.uint8).reshape(height, -1), ((0, 0), (1, 0)))  # each starts with filter 0
    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(lines.tobytes()), b"IEND")
    body = b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
    return "data:image/png;base64," + base64.b64encode(b"\x89PNG\r\n\x1a\n" + body).decode()
