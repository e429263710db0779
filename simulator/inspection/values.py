"""Bytes and their types, as text with children."""

import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import prod
from typing import Protocol

import numpy as np

from simulator.chip import Buffer
from simulator.dtypes import DType
from simulator.inspection.debug_info import (
    AGGREGATES,
    Entry,
    Local,
    attribute,
    lengths_of,
    members_of,
    name_of,
    plain,
    size_of,
    type_name,
    type_of,
)
from simulator.isa.wording import byte_size, counted
from simulator.recording.recording import Recording
from simulator.recording.scalar_events import UNSET_BYTE

_MAX_ELEMENTS, _PREVIEWED = 512, 6
_UNKNOWN, NOT_SET = "?", "not set"
_FLOAT, _SIGNED, _BOOLEAN = (4,), (5, 6), (2,)  # DWARF's encodings
# As in simulator/frontends/ascendc/cpp/include/npuviz
_VIEW = struct.Struct("<qqiiiBB")  # offset, count, tensor, slot, shape, buffer, dtype
_QUEUE = struct.Struct("<8xhhBBB")  # depth, id, buffers, taken, queued
_RANGE = struct.Struct("<4xiII")  # label, address, bytes
_UB_WINDOW = range(1 << 40, 1 << 41)


@dataclass(frozen=True)
class Value:
    name: str
    type: str
    text: str
    tensor: int | None = None  # the id of the tensor that it is a view of, or points into
    expand: Callable[[], Iterator["Value"]] | None = field(default=None, compare=False, repr=False)
    address: int = field(default=0, compare=False)
    size_bytes: int = field(default=0, compare=False)  # 0 if it lies in no memory
    number: int | float | None = field(default=None, compare=False)

    @cached_property
    def children(self) -> list["Value"]:
        return list(self.expand()) if self.expand else []


class Memory(Protocol):
    def read(self, address: int, size_bytes: int) -> bytes | None: ...


class Reader:
    """Reads the stack, and the global memory that no core writes."""

    def __init__(self, recording: Recording, stack: Memory) -> None:
        self._recording, self._stack = recording, stack
        self._starts = {pointer.address: recording.tensors[pointer.tensor] for pointer in recording.catalog.pointers}

    def word(self, address: int) -> int:
        return int.from_bytes(self._read(address, 8) or b"", "little")

    def local(self, local: Local, frame: int) -> Value:
        if local.constant is not None:
            return constant_value(local.name, local.type, local.constant)
        address = frame + local.offset
        return self.value(local.name, local.type, self.word(address) if local.is_indirect else address)

    def member(self, pointer: Local, frame: int, name: str) -> Value | None:
        kind = plain(type_of(plain(pointer.type)))
        members = members_of(kind, self.word(frame + pointer.offset)) if kind else ()
        return next((self.value(name, type_of(one), at) for one, at in members if name_of(one) == name), None)

    def tensor_at(self, address: int) -> int | None:
        data = self._read(address, _VIEW.size)
        return self._view("", "", data).tensor if data else None

    def value(self, name: str, declared: Entry | None, address: int) -> Value:
        value = self._value(name, declared, address)
        return value if value.size_bytes else replace(value, address=address, size_bytes=size_of(declared))

    def _value(self, name: str, declared: Entry | None, address: int) -> Value:
        kind, label = plain(declared), type_name(declared)
        if kind is None:
            return Value(name, label, _UNKNOWN)
        if kind.tag == "DW_TAG_array_type":
            return self._array(name, label, type_of(kind), lengths_of(kind), address)
        if kind.tag in AGGREGATES:
            return self._known_struct(name, label, address) or self._struct(name, label, kind, address)
        data = self._read(address, size_of(kind))
        if not data:
            return Value(name, label, _UNKNOWN)
        if set(data) == {UNSET_BYTE} and (len(data) > 2 or attribute(kind, "DW_AT_encoding") in _BOOLEAN):
            return Value(name, label, NOT_SET)
        if kind.tag.endswith(("pointer_type", "reference_type")):
            return self._pointer(name, label, kind, int.from_bytes(data, "little"))
        return _number(name, label, kind, data)

    def _read(self, address: int, size_bytes: int) -> bytes | None:
        if (data := self._stack.read(address, size_bytes)) is not None:
            return data
        for start, tensor in self._starts.items():
            if 0 <= address - start <= tensor.size_bytes - size_bytes and tensor.memory not in self._changing:
                image = self._recording.image(tensor.memory, self._recording.final_memory)
                return image[address - start :][:size_bytes].tobytes()
        return None

    @cached_property
    def _changing(self) -> set[int]:
        return set(np.unique(self._recording.tables["writes"]["memory"]).tolist())

    def _pointer(self, name: str, label: str, kind: Entry, address: int) -> Value:
        target = plain(type_of(kind))
        is_followed = kind.tag != "DW_TAG_pointer_type" or (target and target.tag in AGGREGATES and size_of(target) > 2)
        if is_followed and self._read(address, 1):
            return replace(self.value(name, type_of(kind), address), type=label)
        for start, tensor in self._starts.items():
            if 0 <= address - start <= tensor.size_bytes:
                offset = f" + {address - start:,} B" if address > start else ""
                return Value(name, label, f"→ {tensor.name}{offset}", tensor.id)
        if address in _UB_WINDOW:
            return Value(name, label, f"→ UB {address % (1 << 32):#x}")
        return Value(name, label, "a pointer" if address else "null")

    def _array(self, name: str, label: str, element: Entry, lengths: list[int], address: int) -> Value:
        stride, inner = size_of(element) * prod(lengths[1:]), lengths[1:]

        def item(index: int) -> Value:
            if inner:
                return self._array(f"[{index}]", "", element, inner, address + index * stride)
            return self.value(f"[{index}]", element, address + index * stride)

        shown = [item(index).text for index in range(min(lengths[0], _PREVIEWED))]
        text = f"[{', '.join(shown)}{', …' if lengths[0] > _PREVIEWED else ''}]"
        return Value(name, label, text, expand=lambda: map(item, range(min(lengths[0], _MAX_ELEMENTS))))

    def _struct(self, name: str, label: str, kind: Entry, address: int) -> Value:
        has_members = next(members_of(kind, 0), None) is not None
        members = (
            (lambda: (self.value(name_of(one), type_of(one), at) for one, at in members_of(kind, address)))
            if has_members
            else None
        )
        return Value(name, label, "{…}" if has_members else "", expand=members)

    def _known_struct(self, name: str, label: str, address: int) -> Value | None:
        """Our own types say what the user means by them, not what they hold."""
        family = label.partition("<")[0]
        if family in ("half", "bfloat16_t") and (data := self._read(address, 2)):
            dtype = DType.float16 if family == "half" else DType.bfloat16
            number = dtype.from_bits(int.from_bytes(data, "little"))
            return Value(name, label, f"{number:.5g}", number=number)
        if family in ("LocalTensor", "GlobalTensor") and (data := self._read(address, _VIEW.size)):
            return self._view(name, label, data)
        if family in ("TQue", "TQueBind") and (data := self._read(address, _QUEUE.size)):
            _, number, buffers, taken, queued = _QUEUE.unpack(data)
            state = f"{counted(buffers, 'buffer')}: {buffers - taken} free, {taken - queued} held, {queued} queued"
            return Value(name, family, state if number >= 0 else "no buffers yet")
        if family in ("TBuf", "TBufPool") and (data := self._read(address, _RANGE.size)):
            named, start, size_bytes = _RANGE.unpack(data)
            return Value(name, family, f"{byte_size(size_bytes)} at {start:#x}" if named >= 0 else "no memory yet")
        return Value(name, family, "") if family in ("TPipe", "Matmul", "MatmulImpl") else None

    def _view(self, name: str, label: str, data: bytes) -> Value:
        offset, _, tensor_id, _, _, buffer, dtype = _VIEW.unpack(data)
        tensors = self._recording.tensors
        if not (0 <= tensor_id < len(tensors) and tensors[tensor_id].buffer == buffer):
            return Value(name, label, NOT_SET)
        tensor, first = tensors[tensor_id], offset // max(dtype & 15, 1)
        place = "" if tensor.buffer is Buffer.GM else f" at {tensor.address + offset:#x}"
        return Value(
            name, label, f"{tensor.name}{f'[{first}:]' if first else ''} in {tensor.buffer.name}{place}", tensor_id
        )


def _number(name: str, label: str, kind: Entry, data: bytes) -> Value:
    is_enum = kind.tag == "DW_TAG_enumeration_type"
    encoding = attribute(plain(type_of(kind)) or kind if is_enum else kind, "DW_AT_encoding")
    if encoding in _FLOAT and len(data) in (4, 8):
        real = struct.unpack("<f" if len(data) == 4 else "<d", data)[0]
        return Value(name, label, f"{real:.7g}", number=real)
    number = int.from_bytes(data, "little", signed=encoding in _SIGNED)
    if is_enum:
        names = (name_of(one) for one in kind.iter_children() if attribute(one, "DW_AT_const_value") == number)
        return Value(name, label, next(names, str(number)), number=number)
    if encoding in _BOOLEAN:
        return Value(name, label, str(bool(number)).lower(), number=bool(number))
    return Value(name, label, str(number), number=number)


def constant_value(name: str, declared: Entry, number: int) -> Value:
    kind = plain(declared)
    size = size_of(kind)
    return _number(name, type_name(declared), kind, (number % (1 << 8 * size)).to_bytes(size, "little"))
