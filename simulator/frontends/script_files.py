"""Keeps the user's files from a Python script that writes over them.

The script sees its files as it would anywhere, so that it can read them back or hand them to another program. A file
that is in the way waits beside its place under another name, and returns when the script ends.
"""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from simulator.frontends.ascendc.project.samples.ledger import Ledger
from simulator.frontends.ascendc.project.samples.publishing import publish
from simulator.frontends.ascendc.project.samples.remarks import Remarks
from simulator.frontends.job import Job
from simulator.paths import cache_folder
from simulator.recording.recorder import Recorder


class _Keeper:
    def __init__(self, job: Job, recording: Path) -> None:
        self._folder, self._scratch = job.workdir.resolve(), recording
        self._watched = self._folder, job.source.parent.resolve()
        self._unwatched = recording.resolve(), cache_folder().resolve(), Path(sys.prefix).resolve()
        self._written: dict[Path, Path | None] = {}  # with where the user's file waits, if there was one
        self._process: int | None = os.getpid()  # a rehearsal's fork leaves the files to this one

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or self._process != os.getpid() or isinstance(arguments[0], int):
            return
        if arguments[2] & os.O_TRUNC and arguments[2] & os.O_CREAT:
            path = Path(os.fsdecode(arguments[0])).resolve()
            is_watched = any(map(path.is_relative_to, self._watched)) and "__pycache__" not in path.parts
            if is_watched and path not in self._written and not any(map(path.is_relative_to, self._unwatched)):
                self._written[path] = self._move_away(path)

    def finish(self, remarks: Remarks) -> None:
        self._process = None
        displaced = {}
        for number, (path, waiting) in enumerate(self._written.items()):
            if waiting:
                with suppress(OSError):  # the script may have removed its own
                    displaced[path] = Path(shutil.move(path, self._scratch / f"written-{number}"))
                waiting.replace(path)
        if made := [path for path, waiting in self._written.items() if not waiting and path.is_file()]:
            Ledger(self._folder).adopt(made)
        publish(self._folder, displaced, remarks)

    def _move_away(self, path: Path) -> Path | None:
        if not path.is_file() or not os.access(path, os.W_OK):
            return None
        with (ledger := Ledger(self._folder)).locked():
            if ledger.is_ours(path):
                return None
        names = (path.with_name(f"{path.name}.kept-by-npuviz{number or ''}") for number in count())
        return path.rename(next(name for name in names if not os.path.lexists(name)))


@contextmanager
def keeping_files(job: Job, recorder: Recorder) -> Iterator[None]:
    keeper, remarks = _Keeper(job, recorder.folder), Remarks(job)
    sys.addaudithook(keeper.audit)
    with remarks.recorded(recorder):
        try:
            yield
        finally:
            keeper.finish(remarks)
