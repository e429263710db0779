"""From addresses in a built program to functions and source lines."""

import json
import struct
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from itertools import repeat
from pathlib import Path
from typing import Any

from elftools.elf.elffile import ELFFile

from simulator.cache import read_entry, storing
from simulator.frontends.ascendc.build.builder import Library
from simulator.frontends.ascendc.build.toolchain import UNIT

_SYMBOL = struct.Struct("<IBBHQQ")  # name, kind, visibility, section, address, size
_OBJECT, _FUNCTION, _GLOBAL = 1, 2, 1
_UNVERSIONED = 1  # a symbol that the linker found in a library of the system has a higher number


class Symbols:
    """Addresses count from the library's start."""

    def __init__(self, library: Library) -> None:
        self.library, self._files = library.path, library.files
        self._functions, self._lines = _tables(library.path)
        self._starts, self._line_starts = [row[0] for row in self._functions], [row[0] for row in self._lines]
        self.end = max((start + size for start, size, _ in self._functions), default=0)

    def addresses_of(self, symbol: str) -> list[int]:
        """Several units may each have a function of their own by one name."""
        return [start for start, _, name in self._functions if name == symbol]

    def function_at(self, address: int) -> tuple[int, str]:
        """Its start and its mangled name."""
        start, size, name = self._functions[bisect_right(self._starts, address) - 1]
        return (start, name) if start <= address < start + size else (0, "")

    def line_at(self, address: int) -> tuple[Path, int] | None:
        """Only in a file of the user's."""
        position = bisect_right(self._line_starts, address)
        _, file, line = self._lines[position - 1] if position else (0, "", 0)
        return (self._files[file], line) if line and file in self._files else None


def data_objects(library: Path) -> list[tuple[int, int, str]]:
    """The start, size and mangled name of each variable and constant."""
    with library.open("rb") as file:
        return _defined(ELFFile(file), _OBJECT)


def exported_symbols(library: Path) -> set[str]:
    return {name for name, _, section, _ in _dynamic_symbols(library) if section}


def imported_symbols(library: Path) -> set[str]:
    """Those that it needs, other than the system's."""
    return {
        name
        for name, kind, section, version in _dynamic_symbols(library)
        if not section and kind >> 4 == _GLOBAL and version <= _UNVERSIONED
    }


def _dynamic_symbols(library: Path) -> Iterator[tuple[str, int, int, int]]:
    with library.open("rb") as file:
        elf: Any = ELFFile(file)
        table, versions = elf.get_section_by_name(".dynsym"), elf.get_section_by_name(".gnu.version")
        names, rows = table.stringtable.data(), _SYMBOL.iter_unpack(table.data())
        numbers = memoryview(versions.data()).cast("H") if versions else repeat(_UNVERSIONED)
    for (name, kind, _, section, _, _), version in zip(rows, numbers, strict=False):
        yield names[name : names.index(0, name)].decode(errors="replace"), kind, section, version


def _tables(library: Path) -> tuple[list[tuple[int, int, str]], list[tuple[int, str, int]]]:
    """Kept beside the library, as reading them takes longer than running most kernels."""
    kept = library.with_suffix(".json")
    if stored := read_entry(kept):
        functions, lines = json.loads(stored)
        return functions, lines
    with library.open("rb") as file:
        elf = ELFFile(file)
        functions, lines = _defined(elf, _FUNCTION), _lines(elf.get_dwarf_info(relocate_dwarf_sections=False))
    lines.sort(key=lambda row: (row[0], row[2] > 0))
    with suppress(OSError), storing(kept) as draft:
        draft.write_text(json.dumps([functions, lines]))
    return functions, lines


def _defined(elf: Any, wanted: int) -> list[tuple[int, int, str]]:
    """Unpacked here, since pyelftools makes several objects for each of thousands."""
    table = elf.get_section_by_name(".symtab")
    names = table.stringtable.data()
    return sorted(
        (address, size, names[name : names.index(0, name)].decode(errors="replace"))
        for name, kind, _, section, address, size in _SYMBOL.iter_unpack(table.data())
        if kind & 15 == wanted and section
    )


def _lines(dwarf: Any) -> list[tuple[int, str, int]]:
    """Line 0 marks the end of a stretch of code."""
    rows = []
    for unit in dwarf.iter_CUs():
        if not _is_users_unit(unit):
            continue
        program = dwarf.line_program_for_CU(unit)
        names = ["", *(entry.name.decode(errors="replace") for entry in program["file_entry"])]  # DWARF 4 counts from 1
        for entry in program.get_entries():
            if (state := entry.state) and (state.line or state.end_sequence):
                rows.append((state.address, names[state.file], 0 if state.end_sequence else state.line))
    return rows


def _is_users_unit(unit: Any) -> bool:
    """As opposed to one of the C++ library's, which ziglang links in."""
    name = unit.get_top_DIE().attributes.get("DW_AT_name")
    return bool(name) and name.value == UNIT.encode()
