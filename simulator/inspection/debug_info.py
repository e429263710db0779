"""Functions, their variables and their types, from a program's DWARF."""

import io
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Any

from elftools.dwarf.dwarf_expr import DWARFExprParser
from elftools.elf.elffile import ELFFile

Entry = Any  # pyelftools' DIE

AGGREGATES = ("DW_TAG_structure_type", "DW_TAG_class_type", "DW_TAG_union_type")
_TRANSPARENT = ("DW_TAG_typedef", "DW_TAG_const_type", "DW_TAG_volatile_type", "DW_TAG_restrict_type")
_SUFFIXES = {"DW_TAG_pointer_type": "*", "DW_TAG_reference_type": "&", "DW_TAG_rvalue_reference_type": "&&"}
_LIBRARY_NAMESPACES = ("std", "__gnu_cxx", "AscendC", "npuviz")
_WHOLE_TYPES = ("LocalTensor", "GlobalTensor", "TQue", "TBuf", "half", "bfloat16_t")  # whose members are not the user's
_RECORD_BYTES = 16  # a frame's saved frame pointer and return address


@dataclass(frozen=True)
class Local:
    name: str
    type: Entry
    offset: int = 0  # from the frame pointer
    is_indirect: bool = False  # what lies there is its address
    constant: int | None = None
    line: int = 0  # that declares it, unless it is a parameter


def attribute(entry: Entry, name: str, default: Any = None) -> Any:
    holder = _holder(entry, name)
    return holder.attributes[name].value if holder else default


def name_of(entry: Entry) -> str:
    return str(attribute(entry, "DW_AT_name", b"").decode(errors="replace"))


def type_of(entry: Entry) -> Entry | None:
    holder = _holder(entry, "DW_AT_type")
    return holder.get_DIE_from_attribute("DW_AT_type") if holder else None


def plain(kind: Entry | None) -> Entry | None:
    """Without typedefs and qualifiers."""
    while kind and kind.tag in _TRANSPARENT:
        kind = type_of(kind)
    return kind


def lengths_of(array: Entry) -> list[int]:
    bounds = [(attribute(axis, "DW_AT_count"), attribute(axis, "DW_AT_upper_bound")) for axis in array.iter_children()]
    return [count if isinstance(count, int) else last + 1 if isinstance(last, int) else 0 for count, last in bounds]


def type_name(kind: Entry | None) -> str:
    if kind is None:
        return "void"
    if kind.tag == "DW_TAG_array_type":
        return type_name(type_of(kind)) + "".join(f"[{length}]" for length in lengths_of(kind))
    if kind.tag in _SUFFIXES or not name_of(kind):
        return type_name(type_of(kind)) + _SUFFIXES.get(kind.tag, "") if kind.tag not in AGGREGATES else "struct"
    name = name_of(kind).replace("npuviz::", "").replace("AscendC::", "")
    return (
        name.replace("SmallFloat<10> ", "half").replace("SmallFloat<10>", "half").replace("SmallFloat<7>", "bfloat16_t")
    )


def size_of(declared: Entry | None) -> int:
    kind = plain(declared)
    if kind is not None and kind.tag == "DW_TAG_array_type":
        return size_of(type_of(kind)) * prod(lengths_of(kind))
    return int(attribute(kind, "DW_AT_byte_size", 8)) if kind else 0


def members_of(kind: Entry, address: int) -> Iterator[tuple[Entry, int]]:
    """With those of its bases."""
    for entry in kind.iter_children():
        offset = attribute(entry, "DW_AT_data_member_location", 0 if kind.tag == "DW_TAG_union_type" else None)
        if not isinstance(offset, int) or "DW_AT_bit_size" in entry.attributes:
            continue
        if entry.tag == "DW_TAG_inheritance":
            yield from members_of(plain(type_of(entry)), address + offset)
        elif entry.tag == "DW_TAG_member" and not name_of(entry).startswith("_vptr"):
            yield entry, address + offset


def part_at(name: str, declared: Entry | None, offset: int, size_bytes: int = 1) -> tuple[str, Entry | None]:
    """The smallest part at an offset that has so many bytes, as `name.member[2]`, and its type, or else None."""
    kind = plain(declared)
    if kind is None or not 0 <= offset <= size_of(kind) - size_bytes:
        return "", None
    parts: Iterable[tuple[str, Entry | None]] = ()
    if kind.tag == "DW_TAG_array_type" and (stride := size_of(type_of(kind))):
        index, places = offset // stride, ""
        for length in reversed(lengths_of(kind)):
            index, places = index // length, f"[{index % length}]{places}"
        parts = [part_at(name + places, type_of(kind), offset % stride, size_bytes)]
    elif kind.tag in AGGREGATES and not type_name(kind).startswith(_WHOLE_TYPES):
        parts = (
            part_at(f"{name}.{name_of(one)}".rstrip("."), type_of(one), offset - at, size_bytes)
            for one, at in members_of(kind, 0)
        )
    return next((part for part in parts if part[1] is not None), (name, kind))


def _holder(entry: Entry, name: str) -> Entry | None:
    """A definition leaves much to the declaration that it refers to."""
    while name not in entry.attributes:
        link = next(
            (link for link in ("DW_AT_abstract_origin", "DW_AT_specification") if link in entry.attributes), None
        )
        if link is None:
            return None
        entry = entry.get_DIE_from_attribute(link)
    return entry


class DebugInfo:
    """Addresses count from the program's start."""

    def __init__(self, program: bytes) -> None:
        self._dwarf: Any = ELFFile(io.BytesIO(program)).get_dwarf_info(relocate_dwarf_sections=False)

    def locals_at(self, address: int, line: int) -> list[Local]:
        """Those in scope and declared by that line, in the order of the source."""
        function = self._function_at(address)
        if function is None:
            return []
        parser = DWARFExprParser(function.cu.structs)
        base = parser.parse_expr(attribute(function, "DW_AT_frame_base"))[0].op_name
        shift = _RECORD_BYTES if base == "DW_OP_call_frame_cfa" else 0
        found = []
        for entry in self._declared_in(function, address):
            name, kind, location = name_of(entry), type_of(entry), attribute(entry, "DW_AT_location")
            if not name or name.startswith("__") or kind is None:
                continue
            declared = attribute(entry, "DW_AT_decl_line", 0) if entry.tag == "DW_TAG_variable" else 0
            if declared > line:
                continue
            operations = parser.parse_expr(location) if isinstance(location, list) else []
            if operations and operations[0].op_name == "DW_OP_fbreg":
                found.append(Local(name, kind, operations[0].args[0] + shift, len(operations) > 1, line=declared))
            elif isinstance(constant := attribute(entry, "DW_AT_const_value"), int):
                found.append(Local(name, kind, constant=constant))
        return found

    def name_at(self, address: int, offset: int) -> str:
        """Of what lies at an offset from the frame pointer, in the function at an address."""
        variables = (local for local in self.locals_at(address, 1 << 31) if local.constant is None)
        found = (part_at(one.name, one.type, offset - one.offset)[0] for one in variables if not one.is_indirect)
        return next(filter(None, found), "")

    def structs(self) -> Iterator[Entry]:
        """The user's own."""
        return (entry for entry in self._outer_entries if entry.tag in AGGREGATES and name_of(entry))

    @cached_property
    def _outer_entries(self) -> list[Entry]:
        waiting = [unit.get_top_DIE() for unit in self._dwarf.iter_CUs()]
        waiting = [unit for unit in waiting if name_of(unit).rpartition("/")[2].startswith("unit")]
        entries: list[Entry] = []
        while waiting:
            children = list(waiting.pop().iter_children())
            waiting += [
                one for one in children if one.tag == "DW_TAG_namespace" and name_of(one) not in _LIBRARY_NAMESPACES
            ]
            entries += children
        return entries

    @cached_property
    def _functions(self) -> list[tuple[int, Entry]]:
        defined = [entry for entry in self._outer_entries if "DW_AT_high_pc" in entry.attributes]
        return sorted(((entry.attributes["DW_AT_low_pc"].value, entry) for entry in defined), key=lambda pair: pair[0])

    def _function_at(self, address: int) -> Entry | None:
        """A lambda may lie inside the function that has it."""
        position = bisect_right(self._functions, address, key=lambda pair: pair[0]) - 1
        if position >= 0 and self._covers(self._functions[position][1], address):
            return self._functions[position][1]
        waiting = [entry for entry in self._outer_entries if entry.tag == "DW_TAG_subprogram"]
        while waiting:
            entry = waiting.pop()
            if entry.tag == "DW_TAG_subprogram" and self._covers(entry, address):
                return entry
            waiting += entry.iter_children()
        return None

    def _declared_in(self, scope: Entry, address: int) -> Iterator[Entry]:
        blocks = []
        for entry in scope.iter_children():
            if entry.tag in ("DW_TAG_formal_parameter", "DW_TAG_variable"):
                yield entry
            elif entry.tag == "DW_TAG_lexical_block" and self._covers(entry, address):
                blocks.append(entry)
        for block in blocks:
            yield from self._declared_in(block, address)

    def _covers(self, scope: Entry, address: int) -> bool:
        own = scope.attributes
        if "DW_AT_high_pc" in own:
            return bool(0 <= address - own["DW_AT_low_pc"].value < own["DW_AT_high_pc"].value)
        if "DW_AT_ranges" not in own:
            return False
        base = attribute(scope.cu.get_top_DIE(), "DW_AT_low_pc", 0)
        for part in self._dwarf.range_lists().get_range_list_at_offset(own["DW_AT_ranges"].value, scope.cu):
            if hasattr(part, "base_address"):
                base = part.base_address
            elif part.begin_offset <= address - base < part.end_offset:
                return True
        return False
