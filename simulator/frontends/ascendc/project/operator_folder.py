"""An operator's own folder: its kernels, its host's sources by what they are for, and its build settings."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Self

from simulator.chip import Chip
from simulator.frontends.ascendc.project.cmake import Command, read_commands
from simulator.frontends.ascendc.project.repository import HOST_FOLDER, KERNEL_FOLDER, Repository, plain
from simulator.text import read_text

USUAL_CHIP = "ascend910b"

_SUFFIXES = (".cpp", ".cc")
_OWN_ARCHITECTURE = ("arch22", "arch32")  # the repositories have used both names
_OTHER_CHIPS = re.compile(
    r"(?:^|[/_])(?:arch(?!22|32)\d\d|regbase|apt|simt|v35|a5|(?:ascend)?(?:950|910_95|310p)|kirin\w*)(?=[/_.]|$)"
)
_NOT_FOR_TILING = re.compile(r"(?:^|[/_])(?:(?:op_api|op_graph|aclnn|fallback|plugin)[/_.]|l0\.)|\b(?:stub|tests?)/")
_NEEDS_FRAMEWORK = re.compile(r"#\s*include\s*[<\"](?:torch|torch_npu|ATen|c10|pybind11|opdev/(?:make_)?op_executor)\b")
_AUTO_SYNC = re.compile(r"--cce-auto-sync(?:=(\w+))?")
_OFF = ("off", "false")


class OperatorFolder:
    def __init__(self, path: Path, chip: Chip | None = None) -> None:
        self.path, self.repository = path, Repository(path)
        self.chip = chip.family.lower() if chip else USUAL_CHIP

    @classmethod
    def of_kernel(cls, kernel: Path, chip: Chip | None) -> Self | None:
        return next((cls(above.parent, chip) for above in kernel.parents[:2] if above.name == KERNEL_FOLDER), None)

    def kernels(self) -> list[Path]:
        """The files that may hold its kernel for this chip. One that the build file or the folder names is alone."""
        folder = self.path / KERNEL_FOLDER
        named = [name for command in self._own("add_kernel_sources") for name in command.after("KERNEL_SRC")]
        named += [f"{below}/{self.path.name}.cpp" for below in (".", *_OWN_ARCHITECTURE)]
        if chosen := next(filter(Path.is_file, (folder / name for name in named)), None):
            return [chosen]
        found = [path for below in (".", *_OWN_ARCHITECTURE) for path in sorted((folder / below).glob("*.cpp"))]
        return [path for path in found if not self.is_for_other_chips(path)]

    def is_for_other_chips(self, source: Path) -> bool:
        """By its name. The operator's own name does not count."""
        return bool(_OTHER_CHIPS.search(os.path.relpath(source, self.path).lower().replace(self.path.name, "")))

    @cached_property
    def host_texts(self) -> dict[Path, str]:
        return dict(host_texts_in(self.path / HOST_FOLDER))

    def dependencies(self) -> list[Path]:
        """The folders of the operators that its build files name, and that theirs name."""
        found, commands = [self.path], list(self._commands)
        for command in commands:
            listed = command.arguments[1:] if command.name == "set" and command.arguments else ()
            names = listed if listed and command.arguments[0].endswith("_depends") else command.after("DEPENDENCIES")
            for folder in map(self.repository.operator_named, names):
                if folder and folder not in found:
                    found.append(folder)
                    commands += self._commands_in(folder)
        return found[1:]

    def named_sources(self) -> list[Path]:
        """Those that the build files give to the tiling library or to the definition's."""
        commands = [one for one in self._own("target_sources") if re.search("tiling|op_host|proto", one.arguments[0])]
        return [path for path in _paths(commands) if path.suffix in _SUFFIXES and path.is_file()]

    def is_left_out(self, source: Path) -> bool:
        """By build files that list the tiling's sources one by one, and do not list this."""
        return bool(self._only_sources) and source not in self._only_sources

    def host_include_dirs(self) -> list[Path]:
        commands = [one for one in self._own("target_include_directories") if "opapi" not in one.arguments[0]]
        return list(filter(Path.is_dir, _paths([*commands, *self._own("include_directories")])))

    def kernel_include_dirs(self) -> list[Path]:
        paths = (command.path(option[2:]) for command, option in self._kernel_options() if option.startswith("-I"))
        return list(filter(Path.is_dir, paths))

    def kernel_defines(self) -> dict[str, str]:
        found = (re.fullmatch(r"-D(\w+)(?:=([^$]*))?", option) for _, option in self._kernel_options())
        return {macro[1]: macro[2] or "1" for macro in found if macro}

    def auto_sync(self, kernel: Path) -> bool:
        """The build files outrank the repository's list. With no word from either, it is on."""
        stated = [word for command in self._own("add_kernel_sources") for word in command.after("AUTO_SYNC")]
        options = (option for command, option in self._kernel_options(kernel))
        stated += [found[1] or "on" for found in map(_AUTO_SYNC.fullmatch, options) if found]
        if stated:
            return stated[-1].lower() not in _OFF
        entries = (self.repository.settings(name, self.chip) for name in (kernel.stem, self.path.name))
        listed = next((entry.get("auto_sync") for entry in entries if entry), None)
        return (listed.get(self.chip) if isinstance(listed, dict) else listed) is not False

    def _kernel_options(self, kernel: Path | None = None) -> Iterator[tuple[Command, str]]:
        """Where the commands name several operators, those of the kernel's, if they can be told."""
        commands = self._own("add_ops_compile_options", "add_kernel_sources", "npu_op_kernel_options")
        if kernel:
            wanted = {plain(kernel.stem), "all"}
            named = [one for one in commands if wanted & {*map(plain, one.after("OP_NAME") or one.arguments[:2])}]
            commands = named or commands
        return ((command, option) for command in commands for word in command.arguments for option in _options(word))

    def _own(self, *names: str) -> list[Command]:
        return [one for one in self._commands if one.name in names and one.arguments and one.is_for(self.chip)]

    @cached_property
    def _only_sources(self) -> set[Path]:
        """Empty unless the build files list the tiling's sources one by one."""
        is_by_pattern = any(one.name.endswith("modules_sources") for one in self._commands)
        listed = _paths(one for one in self._own("target_sources") if "tiling" in one.arguments[0])
        is_listed = any(path.is_relative_to(self.path) and path.is_file() for path in listed)
        return set(self.named_sources()) if is_listed and not is_by_pattern else set()

    @cached_property
    def _commands(self) -> list[Command]:
        return self._commands_in(self.path)

    @cached_property
    def _variables(self) -> dict[str, str]:
        return self.repository.cmake_variables(self.chip)

    def _commands_in(self, operator: Path) -> list[Command]:
        variables, folders = dict(self._variables), (operator, operator / HOST_FOLDER, operator / KERNEL_FOLDER)
        return [command for folder in folders for command in read_commands(folder, self.chip, variables)]


def host_texts_in(folder: Path, pattern: str = "**/*") -> Iterator[tuple[Path, str]]:
    """The sources that may belong to a tiling library, as opposed to a binding for a framework."""
    own_name = folder.parent.name
    for path in sorted(folder.glob(pattern)):
        name = str(path.relative_to(folder)).replace(own_name, "")
        if path.suffix in _SUFFIXES and not _NOT_FOR_TILING.search(name) and path.is_file():
            text = read_text(path)
            if not _NEEDS_FRAMEWORK.search(text):
                yield path, text


def _paths(commands: Iterable[Command]) -> list[Path]:
    return [command.path(argument) for command in commands for argument in command.arguments]


def _options(word: str) -> list[str]:
    """One quoted argument may hold several, and a path may hold spaces."""
    return re.split(r"\s+(?=-)", word.strip())
