"""Stands in for the vendor's compiler. Its output is no library but a note of what to build, when that is loaded.

It runs as a program of its own, and imports nothing of ours.
"""

import json
import os
import re
import sys
from pathlib import Path
from typing import Any

_HEADING = b"npuviz builds this library when it is loaded. Delete the file before you run on a chip.\n"
_TAKES_VALUE = ("-o", "-I", "-D", "-U", "-isystem", "-include", "-mllvm", "-x", "-L", "-l", "-MF", "-MT", "-Xlinker")
_TASK_TYPES = {"-vec": "AIV_ONLY", "-cube": "AIC_ONLY"}


def read_note(path: Path) -> list[dict[str, Any]] | None:
    """Its sources; None for any other file."""
    try:
        with path.open("rb") as file:
            return list(json.load(file)) if file.read(len(_HEADING)) == _HEADING else None
    except (OSError, ValueError):
        return None


def main(words: list[str]) -> str | None:
    """Gives its complaint, if it has one."""
    options: dict[str, list[str]] = {name: [] for name in (*_TAKES_VALUE, "")}
    rest, architecture = iter(words), ""
    for word in rest:
        if word in _TAKES_VALUE:
            options[word].append(next(rest, ""))
        elif word[:2] in ("-I", "-D"):
            options[word[:2]].append(word[2:])
        elif word.startswith(("--npu-arch=", "--cce-aicore-arch=")):
            architecture = word.partition("=")[2]
        elif not word.startswith("-"):
            options[""].append(word)
    if "--version" in words:
        print("bisheng, as npuviz stands in for it")
        return None
    if architecture and not re.match(r"dav-(2201|c220)", architecture):
        return f"bisheng: npuviz does not simulate the architecture {architecture}"
    if not (options[""] and options["-o"] and {"-c", "-shared", "--shared"} & {*words}):
        return "bisheng: npuviz builds only objects and shared libraries, from named sources and with -o"
    sources = []
    for path in map(Path, options[""]):
        if not path.is_file():
            return f"bisheng: there is no file {path}"
        own = {
            "path": os.path.realpath(path),
            "include_dirs": list(map(os.path.realpath, options["-I"] + options["-isystem"])),
            "defines": options["-D"],
            "task_type": next((kind for end, kind in _TASK_TYPES.items() if architecture.endswith(end)), ""),
        }
        sources += read_note(path) or [own]
    Path(options["-o"][-1]).write_bytes(_HEADING + json.dumps(sources).encode())
    return None


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except OSError as error:
        sys.exit(f"bisheng: {error}")
