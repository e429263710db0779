"""A full disk or a lack of descriptors is the machine's fault and not the kernel's, so it is a LoadError."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from simulator.errors import LoadError
from simulator.paths import cache_folder
from simulator.shortage import BLOCK_BYTES, NO_DESCRIPTORS, probe_room, shortage_behind, shortage_told_in

RUN_FOLDER_PREFIX = "npuviz-run-"
_LARGEST_PAGES_BYTES = 4 << 20  # a store to a mapped file can fail with nearly this much still free


@contextmanager
def blaming_the_machine(*folders: Path) -> Iterator[None]:
    """`folders` are those that the block writes in, the likeliest first."""
    try:
        yield
    except Exception as error:
        shortage = shortage_behind(error) or _told_by_another_program(error)
        if shortage is None:
            raise
        try:
            raise _explained(shortage, folders) from None
        finally:
            del shortage  # its traceback holds this frame, and the cycle would keep the run's files on the full disk


def require_room(folder: Path, *, after_a_crash: bool) -> None:
    """For the writes that fail with no error: a store to a mapped file, which is a signal, and C code's prints."""
    with blaming_the_machine(folder):
        probe_room(folder, _LARGEST_PAGES_BYTES if after_a_crash else BLOCK_BYTES)


def _told_by_another_program(error: BaseException) -> OSError | None:
    return shortage_told_in(f"{error} {error.__context__}")


def _explained(shortage: OSError, folders: tuple[Path, ...]) -> LoadError:
    if shortage.errno in NO_DESCRIPTORS:
        advice = "close some, or raise the limit with `ulimit -n`"
        return LoadError(f"the run has no file descriptors left ({shortage.strerror}): {advice}")
    if shortage.errno == errno.EFBIG:
        return LoadError(f"there is no room for the run's files ({shortage.strerror}): raise the limit, `ulimit -f`")
    if isinstance(shortage.filename, str | Path):
        place = Path(shortage.filename).absolute()
    else:
        place = min(folders, key=_free_bytes) if shortage.errno == errno.ENOSPC else folders[0]
    advice = "free some space"
    if runs := [folder for folder in (place, *place.parents) if folder.name.startswith(RUN_FOLDER_PREFIX)]:
        place, advice = runs[0].parent, f"{advice}, or set TMPDIR to another folder"
    elif place.is_relative_to(cache_folder()):
        place, advice = cache_folder(), f"{advice}, or set NPUVIZ_CACHE to another folder"
    return LoadError(f"the disk that holds {place} is full ({shortage.strerror}): {advice}")


def _free_bytes(folder: Path) -> int:
    return shutil.disk_usage(next(each for each in (folder, *folder.parents) if each.exists())).free
