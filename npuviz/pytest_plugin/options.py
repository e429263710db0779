"""The plug-in's options, which are keywords of `npuviz.run`."""

from argparse import SUPPRESS, Namespace
from pathlib import Path
from typing import Any

import pytest

from npuviz.launch.discovery import is_launch_file
from npuviz.launch.launch_file import read_launch_file
from npuviz.launch.options import check_keyword

_PREFIX = "npuviz_"
_FROM_LAUNCH_FILES = ("sources", "include_dirs", "defines", "chip", "auto_sync", "seed", "max_steps", "timeout")


def add_options(parser: pytest.Parser) -> None:
    def add(flags: str, keyword: str, words: str, **more: Any) -> None:
        parser.getgroup("npuviz").addoption(*flags.split(), dest=_PREFIX + keyword, default=None, help=words, **more)

    add("--save", "save", "Keep the run of each test that fails there, as a .npurun.", metavar="DIR", type=Path)
    add("--write-names", "names", SUPPRESS, type=Path)  # for `list_tests`
    add("--chip", "chip", "The simulated chip: 910B1.", metavar="CHIP")
    add("--sources", "sources", "A source of the binding, where none is found.", metavar="FILE", action="append")
    add("-I --include-dirs", "include_dirs", "A folder of headers.", metavar="DIR", action="append")
    add("-D --defines", "defines", "A macro, and a setting for CMake.", metavar="NAME=VALUE", action="append")
    add("--no-auto-sync", "auto_sync", "Without the sync that the compiler adds.", action="store_false")
    add("--run-seed", "seed", "For random numbers and unwritten memory: 0.", metavar="N", type=int)
    add("--max-steps", "max_steps", "Instruction limit of a test: 50 million.", metavar="N", type=int)
    add("--run-timeout", "timeout", "Time limit of a test, without compiling: 300.", metavar="SECONDS", type=float)


def keywords_from(options: Namespace) -> dict[str, Any]:
    """Checked. Raises LoadError."""
    given = {key: value for key in _FROM_LAUNCH_FILES if (value := getattr(options, _PREFIX + key)) is not None}
    if "defines" in given:
        parts = (text.partition("=") for text in given["defines"])
        given["defines"] = {name: value if equals else "1" for name, equals, value in parts}
    return {key: check_keyword(key, value, Path.cwd()) for key, value in given.items()}


def keywords_beside(test_file: Path) -> dict[str, Any]:
    """Those of the launch file in its folder that names it; else of one there that names another Python file."""
    launches = [read_launch_file(path) for path in sorted(test_file.parent.glob("*.toml")) if is_launch_file(path)]
    own = [launch for launch in launches if launch.source == test_file.resolve()]
    shared = [launch for launch in launches if launch.source.suffix == ".py" and "sources" in launch.keywords]
    return next(
        ({key: each.keywords[key] for key in _FROM_LAUNCH_FILES if key in each.keywords} for each in own + shared), {}
    )
