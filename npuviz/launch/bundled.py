"""The kernels that come with npuviz."""

import tomllib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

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
    """In teaching order."""
    catalog = tomllib.loads((data_folder("resources") / "catalog.toml").read_text(encoding="utf-8"))
    folders = bundled_folders()
    return [
        BundledKernel(name, folders[name]) for name in dict.fromkeys([*catalog["order"], *folders]) if name in folders
    ]
