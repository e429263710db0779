"""Which files in a folder npuviz wrote, known by their content. It replaces those, and no others."""

import fcntl
import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

LEDGER_NAME = ".npuviz-files.json"  # in the folder, so that it outlives the cache and travels with a copy


def content_digest(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


class Ledger:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._entries: dict[str, tuple[str, bool]] = {}  # by relative path: a digest, and whether a generator made it

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Reads it afresh, and keeps other runs from changing the folder meanwhile."""
        descriptor = os.open(self._folder, os.O_RDONLY)
        try:
            with suppress(OSError):  # some network file systems have no locks
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            try:
                stored = json.loads((self._folder / LEDGER_NAME).read_bytes())
                self._entries = {name: (digest, is_generated) for name, (digest, is_generated) in stored.items()}
            except (OSError, ValueError, TypeError, AttributeError):
                self._entries = {}  # then every file is the user's
            yield
        finally:
            os.close(descriptor)

    def generated(self) -> list[Path]:
        """What a generator has made here, whatever has become of it since."""
        names = (name for name, (_, is_generated) in self._entries.items() if is_generated)
        return [Path(os.path.normpath(self._folder / name)) for name in names]

    def is_ours(self, path: Path) -> bool:
        entry = self._entries.get(self._name(path))
        return bool(entry and not path.is_symlink() and path.is_file() and entry[0] == content_digest(path))

    def is_users(self, path: Path) -> bool:
        return os.path.lexists(path) and not self.is_ours(path)

    def adopt(self, paths: Iterable[Path]) -> None:
        """Notes files that a program has written in their places."""
        with self.locked():
            self._entries |= {self._name(path): (digest, False) for path in paths if (digest := content_digest(path))}
            self._save()

    def publish(self, files: Mapping[Path, Path], *, generated: bool = False) -> list[Path]:
        """Copies each file to the path that is its key, and gives the paths that were taken or cannot be written.

        Generated files take the place of all earlier ones, which belong to other data."""
        refused = []
        with self.locked():
            before = dict(self._entries)
            for stale in set(self.generated()) - set(files) if generated else ():
                if self.is_ours(stale) and stale.is_relative_to(self._folder):
                    with suppress(OSError):
                        stale.unlink()
                        del self._entries[self._name(stale)]
            for path, source in files.items():
                try:
                    self._put(path, source, generated)
                except OSError:
                    refused.append(path)
            if self._entries != before:
                self._save()
        return refused

    def _save(self) -> None:
        with suppress(OSError), _replacing(self._folder / LEDGER_NAME) as draft:
            draft.write_text(json.dumps(self._entries, indent=1))

    def _put(self, path: Path, source: Path, generated: bool) -> None:
        digest = content_digest(source) or ""
        if path.is_file() and path.stat().st_size == source.stat().st_size and content_digest(path) == digest:
            return
        if self.is_users(path):
            raise FileExistsError
        path.parent.mkdir(parents=True, exist_ok=True)
        with _replacing(path) as draft:
            shutil.copyfile(source, draft)
        self._entries[self._name(path)] = digest, generated

    def _name(self, path: Path) -> str:
        return os.path.relpath(path, self._folder)


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    draft = path.with_name(f".npuviz-draft-{os.getpid()}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
