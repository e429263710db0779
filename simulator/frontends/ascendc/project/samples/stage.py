"""A private stand-in for the file system, in which a program may write anything and the user loses nothing."""

import glob
import os
import re
import shutil
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from enum import IntEnum
from functools import cached_property
from itertools import islice
from pathlib import Path

_MAX_LINKS_INSIDE, _MAX_LINKS_OUTSIDE = 4096, 256  # in one folder; `path_for` finds the other files when asked
_MAX_COPIED_ENTRIES, _MAX_COPIED_BYTES = 1024, 64 << 20  # for a command that may write to anything
_SHELL_WORD = re.compile(r"'([^']*)'|\"([^\"]*)\"|([^\s'\";|&<>()=]+)")
_ABSOLUTE_PATH = re.compile(r"(?:^|(?<=[\s'\";|&<>(=]))/[^\s'\";|&<>()]+")
_SYSTEM = ("/dev/", "/proc/", "/sys/")


class Access(IntEnum):
    """As in runtime/core/files.cpp."""

    LOOK = 0
    READ = 1
    UPDATE = 2
    REPLACE = 3
    REMOVE = 4
    COMMAND = 5


class Stage:
    """Each real path has a twin under `root`. A twin starts as a link, which costs nothing however large the file, and
    becomes a copy just before it is written."""

    def __init__(self, root: Path, folder: Path) -> None:
        self.root, self.folder = root.resolve(), folder.resolve()
        self._copies: dict[Path, int] = {}  # when each was last changed
        self._hidden: set[Path] = set()
        self.root.mkdir(exist_ok=True)
        self._link_entries(Path("/"))
        self.make_folder(self.folder)

    def twin(self, real: Path) -> Path:
        return self.root / real.relative_to("/")

    def real(self, path: str | Path) -> Path:
        """Of a path as the program gives it."""
        whole = Path(os.path.abspath(path))  # noqa: PTH100 (links must not be followed)
        return "/" / whole.relative_to(self.root) if whole.is_relative_to(self.root) else whole

    def path_for(self, real: Path, access: Access) -> Path:
        """What the program must use instead."""
        twin = self.twin(real)
        if str(real).startswith(_SYSTEM) and not self._holds(real):
            return real
        if access <= Access.READ:
            return twin if real in self._hidden or os.path.lexists(twin) else real
        if real.exists() and not (real.is_file() or real.is_dir()):
            return real  # a pipe or a device
        self._open_folders(real.parent)
        if real not in self._hidden and not os.path.lexists(twin) and real.exists():
            with suppress(OSError):
                twin.symlink_to(real)
        self._hidden.add(real)
        if twin.is_symlink() and twin.is_dir():
            self._open_folders(real)
        elif twin.is_symlink() and access is not Access.REMOVE:
            self._detach(twin, keep=access is Access.UPDATE)
        return twin

    def make_folder(self, real: Path) -> None:
        self._open_folders(real)
        with suppress(OSError):  # a file has the name
            self.twin(real).mkdir(parents=True, exist_ok=True)

    def substitute(self, real: Path, source: Path | None) -> None:
        """From now on the program finds this in place of the real file; with None, nothing."""
        self.make_folder(real.parent)
        twin = self.path_for(real, Access.REMOVE)
        twin.unlink(missing_ok=True)
        if source:
            twin.symlink_to(source)

    def redirected(self, command: str, is_staged: Callable[[Path], bool] = lambda real: True) -> str:
        """A shell command, or a word of one, with its absolute paths leading into the stage."""

        def redirect(match: re.Match[str]) -> str:
            real = Path(match[0])
            is_program = real.is_file() and os.access(real, os.X_OK) and not real.is_relative_to(self.folder)
            is_elsewhere = real.is_relative_to(self.root) or (match[0].startswith(_SYSTEM) and not self._holds(real))
            if is_program or is_elsewhere or len(real.parts) < 3 or not Path(*real.parts[:2]).is_dir():
                return match[0]
            return self._plain_root + match[0] if is_staged(real) else match[0]

        return _ABSOLUTE_PATH.sub(redirect, command)

    def prepare_command(self, command: str) -> None:
        """Another process is out of sight, so it gets copies: of the files that it names, and of those nearby."""
        waiting, entries_left, bytes_left = deque([self.folder]), _MAX_COPIED_ENTRIES, _MAX_COPIED_BYTES
        for word in map("".join, _SHELL_WORD.findall(command)):
            is_redirected = word.startswith(self._plain_root + "/")
            if not is_redirected and word.startswith("/") and not self.real(word).is_relative_to(self.folder):
                continue
            pattern = word.removeprefix(self._plain_root) if is_redirected else word
            for real in map(self.real, glob.glob(pattern) or [pattern] * is_redirected):  # noqa: PTH207 (absolute)
                self.path_for(real, Access.UPDATE if real.exists() else Access.LOOK)
                self._open_folders(real.parent)
                if is_redirected and real.is_dir():
                    waiting.appendleft(real)
        while waiting and entries_left > 0:
            self._open_folders(folder := waiting.popleft())
            for twin in _entries(self.twin(folder), entries_left):
                entries_left -= 1
                if not os.access(twin, os.R_OK):
                    continue
                if twin.is_dir() and not twin.name.startswith("."):
                    (waiting.appendleft if twin.name in ("input", "output") else waiting.append)(folder / twin.name)
                elif twin.is_symlink() and twin.is_file() and (size_bytes := twin.stat().st_size) <= bytes_left:
                    bytes_left -= size_bytes
                    self._detach(twin, keep=True)

    def written(self) -> dict[Path, Path]:
        """The twins that the program has made or changed, by their real paths."""
        twins = (Path(folder, name) for folder, _, names in os.walk(self.root) for name in sorted(names))
        return {
            self.real(twin): twin
            for twin in twins
            if not twin.is_symlink() and twin.is_file() and twin.stat().st_mtime_ns != self._copies.get(twin)
        }

    @cached_property
    def _plain_root(self) -> str:
        """A name for the root that needs no quoting in a command."""
        return f"/proc/{os.getpid()}/fd/{os.open(self.root, os.O_PATH)}"

    def _holds(self, system_path: Path) -> bool:
        return system_path.is_relative_to(self.folder) or system_path.is_relative_to("/dev/shm")

    def _open_folders(self, real: Path) -> None:
        """Makes the twins of a folder and of those above it folders of links, so that no write passes through one."""
        for folder in [*reversed(real.parents), real][1:]:
            twin = self.twin(folder)
            is_unseen = not os.path.lexists(twin) and folder not in self._hidden
            if (is_unseen or twin.is_symlink()) and folder.is_dir():
                twin.unlink(missing_ok=True)
                twin.mkdir()
                self._link_entries(folder)

    def _link_entries(self, folder: Path) -> None:
        for entry in _entries(folder, _MAX_LINKS_INSIDE if folder.is_relative_to(self.folder) else _MAX_LINKS_OUTSIDE):
            if entry != self.root:
                self.twin(entry).symlink_to(entry)

    def _detach(self, twin: Path, keep: bool) -> None:
        source = twin.readlink()
        twin.unlink()
        if keep:
            with suppress(FileNotFoundError, PermissionError):
                shutil.copy(twin.parent / source, twin)
                twin.chmod(twin.stat().st_mode | 0o200)
                os.utime(twin, (0, int((twin.parent / source).stat().st_mtime) - 1))  # any write is later
                self._copies[twin] = twin.stat().st_mtime_ns


def _entries(folder: Path, limit: int) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            return [Path(entry) for entry in islice(entries, limit)]
    except OSError:
        return []
