"""The kernels that come with npuviz."""

import tomllib
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from npuviz.launch.launch_file import LAUNCH_FILE_NAME, read_launch_file
from npuviz.launch.source_kinds import language_of
from simulator.paths import data_folder


@dataclass(frozen=True)
class BundledKernel:
    name: str
    folder: Path

    @property
    def faulty(self) -> bool:
        return self.name.startswith("faulty_")

    @property
    def language(self) -> str:
        return self._launch[0]

    @property
    def description(self) -> str:
        return self._launch[1]

    @cached_property
    def _launch(self) -> tuple[str, str]:
        launch = read_launch_file(self.folder / LAUNCH_FILE_NAME)
        return language_of(launch.source), launch.description


def bundled_folders() -> dict[str, Path]:
    return {path.parent.name: path.parent for path in sorted(data_folder("kernels").glob(f"*/{LAUNCH_FILE_NAME}"))}


def bundled() -> list[BundledKernel]:
    """Those that can run here, in teaching order."""
    folders, absent = bundled_folders(), missing_packages()
    names = dict.fromkeys([*_catalog()["order"], *folders])
    return [BundledKernel(name, folders[name]) for name in names if name in folders and name not in absent]


def missing_packages() -> dict[str, list[str]]:
    """By the kernels that need them."""
    absent = {name: [each for each in needs if not find_spec(each)] for name, needs in _catalog()["needs"].items()}
    return {name: packages for name, packages in absent.items() if packages}


def _catalog() -> dict[str, Any]:
    return tomllib.loads((data_folder("resources") / "catalog.toml").read_text(encoding="utf-8"))
