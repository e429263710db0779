"""Files made from a run, chosen by suffix."""

import gzip
import threading
from collections.abc import Callable, Generator
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from npuviz.atomic import replacing
from npuviz.export.chrome_trace import write_chrome_trace
from npuviz.runner import Cancelled

if TYPE_CHECKING:
    from npuviz.results import Run
    from simulator.trace import Trace

# Yields the number of steps written so far, wherever it can be interrupted.
Writer = Callable[["Trace", Path], Generator[int, None, None]]


def _json(trace: "Trace", path: Path) -> Generator[int, None, None]:
    with path.open("wb") as file:
        yield from write_chrome_trace(trace, file.write)


def _json_gz(trace: "Trace", path: Path) -> Generator[int, None, None]:
    with gzip.GzipFile(path, "wb", compresslevel=1, mtime=0) as file:
        yield from write_chrome_trace(trace, file.write)


def _png(trace: "Trace", path: Path) -> Generator[int, None, None]:
    from npuviz.gui.pictures import save_timeline

    save_timeline(trace, path)
    yield trace.steps


_WRITERS: dict[str, Writer] = {".json": _json, ".json.gz": _json_gz, ".png": _png}
_RESERVED_SUFFIXES = (".csv", ".html", ".svg", ".pdf", ".npz")


def writer_for(path: str | PathLike[str]) -> Writer:
    """Raises ValueError for a suffix that cannot be exported."""
    name, suffix = Path(path).name, Path(path).suffix.lower()
    for known, writer in _WRITERS.items():
        if name.lower().endswith(known):
            return writer
    problem = f"this version of npuviz lacks the {suffix} export" if suffix in _RESERVED_SUFFIXES else "unknown suffix"
    raise ValueError(f"cannot export {name!r}: {problem}; use {', '.join(_WRITERS)}")


def export(
    run: "Run",
    path: str | PathLike[str],
    *,
    progress: Callable[[str], None] | None = None,
    cancel: threading.Event | None = None,
) -> None:
    """After an error or a cancellation, `path` is as it was."""
    write = writer_for(path)
    with replacing(path) as draft, closing(write(run._trace, draft)) as writing:
        for written_steps in writing:
            if cancel and cancel.is_set():
                raise Cancelled
            if progress:
                progress(f"Exporting: {written_steps:,} of {run.steps:,} instructions")
