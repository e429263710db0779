"""What a CMakeLists.txt says, as far as that can be told without running CMake."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from simulator.text import read_text

FILE_NAME = "CMakeLists.txt"

_TOKEN = re.compile(r'#\[(=*)\[.*?\]\1\]|#[^\n]*|[()]|(?:"(?:\\.|[^"\\])*"|\\.|[^\s()#"\\])+', re.DOTALL)
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_KEYWORD = re.compile(r"[A-Z_]+")
_CHIP = re.compile(r"ascend\d\w*|kirin\w+|mc\d\w+", re.IGNORECASE)
_FOR_TESTS = re.compile(r"\w*(?:_UT|UT_|TEST)\w*")
_MAX_VALUE_LENGTH = 1 << 16  # a file can double a variable on every line


@dataclass(frozen=True)
class Command:
    name: str
    arguments: tuple[str, ...]
    folder: Path
    is_certain: bool = True  # no setting decides whether it runs

    def after(self, keyword: str) -> list[str]:
        """The arguments between it and the next keyword."""
        following = self.arguments[self.arguments.index(keyword) + 1 :] if keyword in self.arguments else ()
        return list(takewhile(lambda argument: not _KEYWORD.fullmatch(argument), following))

    def path(self, argument: str) -> Path:
        return Path(os.path.normpath(self.folder / argument))

    def is_for(self, chip: str) -> bool:
        chips = [name.lower() for name in self.after("COMPUTE_UNIT") + self.after("COMPUTE_UNITS")]
        return chip in chips or not any(map(_CHIP.fullmatch, chips))


def read_commands(folder: Path, chip: str, variables: dict[str, str]) -> list[Command]:
    """Those of the folder's file, if it has one, with the variables filled in. It adds its own to `variables`.

    Branches for tests or for other chips are left out. Of other conditions, every branch counts, and the first value
    that a branch gives a variable holds.
    """
    if not (folder / FILE_NAME).is_file():
        return []
    variables |= dict.fromkeys(("CMAKE_CURRENT_SOURCE_DIR", "CMAKE_CURRENT_LIST_DIR"), str(folder))
    commands = []
    blocks: list[list[bool | None]] = []  # for each open block, whether its branches so far are taken
    settled: set[str] = set()
    for name, words in parse_commands(read_text(folder / FILE_NAME)):
        if name in ("if", "function", "macro"):
            blocks.append([_holds(words, chip) if name == "if" else False])
        elif name in ("elseif", "else") and blocks:
            blocks[-1].append(False if True in blocks[-1] else _holds(words, chip))
        elif name in ("endif", "endfunction", "endmacro") and blocks:
            blocks.pop()
        elif not any(branches[-1] is False for branches in blocks):
            is_certain = all(None not in branches for branches in blocks)
            commands.append(command := Command(name, _expanded(words, variables), folder, is_certain))
            for variable, values in assignments(command, variables):
                is_rival = any(len(branches) > 1 for branches in blocks) and variable in settled and name == "set"
                if not is_rival:
                    variables[variable] = ";".join(values)[:_MAX_VALUE_LENGTH]
                    settled.add(variable)
    return commands


def inherited_commands(folder: Path, chip: str, variables: dict[str, str]) -> list[Command]:
    """Those of the files above the folder's, from the one that starts its project. None name a target."""
    levels = list(takewhile(lambda level: (level / FILE_NAME).is_file(), (folder, *folder.parents)))
    starts = (any(name == "project" for name, _ in parse_commands(read_text(level / FILE_NAME))) for level in levels)
    height = next((height for height, is_top in enumerate(starts) if is_top), 0)
    variables |= dict.fromkeys(("CMAKE_SOURCE_DIR", "PROJECT_SOURCE_DIR"), str(levels[height] if levels else folder))
    above = [command for level in levels[height:0:-1] for command in read_commands(level, chip, variables)]
    return [command for command in above if not command.name.startswith("target_")]


def called_commands(folder: Path, variables: Mapping[str, str]) -> list[Command]:
    """Those outside any condition in the functions that the folder's file calls, wherever above it they are defined."""
    levels = list(takewhile(lambda level: (level / FILE_NAME).is_file(), (folder, *folder.parents)))
    bodies: dict[str, list[tuple[str, list[str]]]] = {}
    called: list[str] = []
    for level in reversed(levels):
        blocks: list[str] = []  # a function's name, or nothing for a condition
        for name, words in parse_commands(read_text(level / FILE_NAME)):
            if name in ("function", "macro", "if"):
                blocks.append("" if name == "if" else "".join(words[:1]).lower())
            elif name in ("endfunction", "endmacro", "endif"):
                del blocks[-1:]
            elif len(blocks) == 1 and blocks[0]:
                bodies.setdefault(blocks[0], []).append((name, words))
            elif not blocks and level == folder:
                called.append(name)
    steps = (step for name in dict.fromkeys(called) for step in bodies.get(name, ()))
    return [Command(name, _expanded(words, variables), folder) for name, words in steps]


def parse_commands(text: str) -> Iterator[tuple[str, list[str]]]:
    name, depth = "", 0
    words: list[str] = []
    for token in (found[0] for found in _TOKEN.finditer(text) if not found[0].startswith("#")):
        if token == "(":
            depth += 1
        elif token == ")":
            if depth == 1:
                yield name, words
            depth = max(depth - 1, 0)
        elif depth:
            words.append(re.sub(r'\\(.)|"', lambda found: found[1] or "", token))
        else:
            name, words = token.lower(), []


def _holds(condition: list[str], chip: str) -> bool | None:
    """None where it depends on how the project is configured."""
    if chips := [name.lower() for name in _CHIP.findall(" ".join(word for word in condition if not word.isupper()))]:
        return any(map(chip.startswith, chips)) != (condition[0] == "NOT")
    if condition and _FOR_TESTS.fullmatch(condition[0]) and "OR" not in condition:
        return False
    return None


def _expanded(words: list[str], variables: Mapping[str, str]) -> tuple[str, ...]:
    """A variable that is not known stays as it is written, and so names no file."""
    filled = (_VARIABLE.sub(lambda found: variables.get(found[1], found[0]), word) for word in words)
    return tuple(part for word in filled for part in word.split(";") if part)


def assignments(command: Command, variables: Mapping[str, str]) -> Iterator[tuple[str, list[str]]]:
    match command.name, command.arguments:
        case "set", (variable, *values):
            yield variable, list(takewhile(lambda value: value not in ("CACHE", "PARENT_SCOPE"), values))
        case "list", ("APPEND", variable, *values):
            yield variable, [variables.get(variable, ""), *values]
        case "string", ("REGEX", "MATCH", pattern, variable, *texts):
            with suppress(re.error):
                yield variable, [found[0]] if (found := re.search(pattern, "".join(texts))) else []
        case "get_filename_component", (variable, path, "ABSOLUTE" | "REALPATH", *_):
            yield variable, [str(command.path(path))]
        case "file", ("GLOB" | "GLOB_RECURSE" as mode, variable, *patterns) if "RELATIVE" not in patterns:
            paths = [command.path(pattern) for pattern in patterns if "${" not in pattern]
            search = Path.glob if mode == "GLOB" else Path.rglob
            wanted = [path for path in paths if path.suffix in (".cpp", ".cc") and "**" not in path.name]
            yield variable, sorted(str(found) for path in wanted for found in search(path.parent, path.name))
