"""Reads the parts of a module's text that tracing needs."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

SYMBOL = r'(?:"[^"]*"|[-\w.$]+)'
GLOBALS = re.compile(rf"@{SYMBOL}")
LOCALS = re.compile(r"%[-\w.$]+")

_DEFINITION = re.compile(r"^define .*\n", re.MULTILINE)
_CALLEE = re.compile(rf"([@%]{SYMBOL})\(")
_CALL = re.compile(r"  (?:(%\S+) = )?(?:\w*tail )?(?:call|invoke) ")
_ARGUMENT = re.compile(r'(?:[^,"(){]++|"[^"]*"|\((?:[^()"]++|"[^"]*"|\([^()]*\))*+\)|\{[^}]*\})++')
_ACCESS = re.compile(r"  (?:%\S+ = )?(load|store) (?:volatile )?")
_PLAIN_ACCESS = re.compile(r"  (?:%\S+ = load|store) (?!volatile)(\w+)(?: ([^ ,]+))?, ptr (%[-\w.$]+), align")
_TABLE = re.compile(rf"^(@{SYMBOL}) = (.*@.*)", re.MULTILINE)
_LOCATION = re.compile(r"\n!(\d+) = (?:distinct )?!DILocation\(line: (\d+)")
_SUBPROGRAM = re.compile(r"\n!(\d+) = distinct !DISubprogram\(.*? file: !(\d+)")
_USERS_FILE = re.compile(r'\n!(\d+) = !DIFile\(filename: "user-')
_PARAMETER = re.compile(r'\n!(\d+) = !DILocalVariable\((?:name: "[^"]*", )?arg: ')
_SUBPROGRAM_NUMBER = re.compile(r" !dbg !(\d+)")


class Argument(NamedTuple):
    type: str  # its first word
    value: str  # its last
    text: str


class Access(NamedTuple):
    type: str
    value: str  # of a store
    pointer: str


class Call(NamedTuple):
    result: str | None
    type: str  # the last word of the result's
    callee: str
    arguments: list[Argument]


@dataclass
class Function:
    head: str
    start: int  # of its body, in the module's text
    body: str
    is_users: bool

    @cached_property
    def signature(self) -> Call:
        return _call(None, self.head, len("define "))

    @cached_property
    def mentions(self) -> set[str]:
        return set(GLOBALS.findall(self.body))


class Module:
    def __init__(self, text: str) -> None:
        self.text, self._metadata = text, text[text.find("\n!0 = ") :]
        files = set(_USERS_FILE.findall(self._metadata))
        users = {number for number, file in _SUBPROGRAM.findall(self._metadata) if file in files}
        self.functions: dict[str, Function] = {}
        for head in _DEFINITION.finditer(text, 0, len(text) - len(self._metadata)):
            name, number = _CALLEE.search(head[0]), _SUBPROGRAM_NUMBER.search(head[0])
            assert name
            body = text[head.end() : text.index("\n}\n", head.end())]
            self.functions[name[1]] = Function(head[0], head.end(), body, bool(number and number[1] in users))

    @cached_property
    def tables(self) -> dict[str, str]:
        """The globals that name others, such as a class's virtual functions, with their contents."""
        return dict(_TABLE.findall(self.text, 0, self.text.find("\ndefine ")))

    @cached_property
    def lines(self) -> dict[str, str]:
        """By the number of a location."""
        return dict(_LOCATION.findall(self._metadata))

    @cached_property
    def parameters(self) -> set[str]:
        """The numbers of the variables that are such."""
        return set(_PARAMETER.findall(self._metadata))


def call_in(line: str) -> Call | None:
    start = _CALL.match(line)
    return _call(start[1], line, start.end()) if start and " asm " not in line and _CALLEE.search(line) else None


def _call(result: str | None, line: str, start: int) -> Call:
    callee = _CALLEE.search(line, start)
    assert callee
    before = line[start : callee.start()].rstrip()
    if before.endswith("...)"):
        before = before.rpartition(" (")[0]
    arguments, position = [], callee.end()
    while found := _ARGUMENT.match(line, position):
        text = found[0].strip()
        arguments.append(Argument(text.partition(" ")[0], text.rpartition(" ")[2], text))
        position = found.end() + 1
        if line[position - 1] == ")":
            break
    return Call(result, before.rpartition(" ")[2], callee[1], arguments)


def access_in(line: str) -> Access | None:
    """Of a load or a store that is not atomic."""
    if plain := _PLAIN_ACCESS.match(line):
        return Access(*plain.groups(""))
    start = _ACCESS.match(line)
    first = start and _ARGUMENT.match(line, start.end())
    second = first and _ARGUMENT.match(line, first.end() + 1)
    if not (start and first and second) or first[0].startswith("atomic "):
        return None
    kind, value = first[0], ""
    if start[1] == "store":  # a struct's type has spaces in it, and so may a number's value
        kind, _, value = kind.partition(" ") if kind[0].isalpha() else kind.rpartition(" ")
    return Access(kind, value, second[0].removeprefix(" ptr ")) if value[-1:] not in ("}", "]", ">") else None
