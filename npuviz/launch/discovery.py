"""The launch files in a folder and below it, and whatever may be one but cannot be used."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from npuviz.launch.launch_file import LAUNCH_FILE_NAME
from simulator.errors import LoadError
from simulator.text import read_text

# Read as text, so that a launch file with a mistake in it is still known for one, and gets its error.
_LAUNCH_KEY = re.compile(
    r"""^[ \t]*["']?((args|entry|expected|inputs|kwargs|reference)["']?[ \t]*[=.]"""
    r"""|\w+["']?[ \t]*=[ \t]*["'].*\.(py|asc|cpp|cce|npurun)["'])""",
    re.MULTILINE | re.IGNORECASE,
)
_NAMES_A_SOURCE = re.compile(r"""^[ \t]*["']?source["']?[ \t]*=[ \t]*["']""", re.MULTILINE)
_TABLE = re.compile(r"^[ \t]*\[", re.MULTILINE)
_OF_OTHER_TOOLS = ("pyproject.toml", "ruff.toml", ".ruff.toml")


@dataclass
class LaunchFiles:
    files: list[Path] = field(default_factory=list)
    unreachable: dict[Path, LoadError] = field(default_factory=dict)
    skipped: dict[Path, str] = field(default_factory=dict)  # with the reason


def find_launch_files(root: Path) -> LaunchFiles:
    """Follows links, and reads each folder once: under its own name, if it has one below the root."""
    found, seen, starts = LaunchFiles(), set[Path](), [root]

    def refuse(error: OSError) -> None:
        found.unreachable[Path(error.filename)] = LoadError(f"cannot read the folder: {error.strerror}", error.filename)

    for start in starts:
        for parent, folders, files in os.walk(start, onerror=refuse):
            folder = Path(parent)
            if folder.resolve() in seen:
                folders.clear()
                continue
            seen.add(folder.resolve())
            for name in sorted(files):
                _sort_file(folder / name, found)
            folders.sort()
            for path in [folder / name for name in folders]:
                if path.name.startswith("."):
                    folders.remove(path.name)
                    if _holds_toml(path):
                        found.skipped[path] = "a hidden folder runs only if you name it"
                elif os.path.islink(path) and path.resolve() in root.resolve().parents:  # noqa: PTH114 (never raises)
                    found.skipped[path] = "it links to a folder above this one"
                elif os.path.islink(path):  # noqa: PTH114
                    starts.append(path)
    return found


def is_launch_file(path: Path) -> bool:
    """One that cannot be read counts, so that it gets its error."""
    _sort_file(path, found := LaunchFiles())
    return bool(found.files or found.unreachable)


def _sort_file(path: Path, found: LaunchFiles) -> None:
    is_toml = path.suffix.lower() == ".toml" and path.name not in _OF_OTHER_TOOLS
    try:
        is_ordinary = path.is_file()
        path.stat()
    except OSError as error:
        if is_toml:
            found.unreachable[path] = LoadError(f"cannot read the file: {error.strerror}", str(path))
        elif not path.suffix:  # it may have been a folder
            found.skipped[path] = f"it cannot be reached ({error.strerror})"
        return
    try:
        if is_toml and (path.name.lower() == LAUNCH_FILE_NAME or (is_ordinary and _has_launch_keys(read_text(path)))):
            found.files.append(path)
        elif is_toml:
            found.skipped[path] = "it is no launch file, as it names no source"
    except LoadError as error:
        found.unreachable[path] = error


def _has_launch_keys(text: str) -> bool:
    return bool(_NAMES_A_SOURCE.search(text) or _LAUNCH_KEY.search(_TABLE.split(text, maxsplit=1)[0]))


def _holds_toml(folder: Path) -> bool:
    return any(name.lower().endswith(".toml") for _, _, files in os.walk(folder) for name in files)
