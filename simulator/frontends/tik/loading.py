"""A built kernel as all the blocks of one launch share it: its processor, tensors and sites."""

from bisect import bisect_right
from itertools import accumulate, chain

import numpy as np
from numpy.typing import NDArray

from simulator.chip import Buffer, CoreKind
from simulator.frontends.tik.arguments import Kernel
from simulator.frontends.tik.expressions import Register, Whole
from simulator.frontends.tik.processor import STEPS_BETWEEN_PAUSES, CallEntry, Processor
from simulator.frontends.tik.sources import Sources
from simulator.frontends.tik.storage import Storage
from simulator.isa.table import MAX_WORDS
from simulator.native.structs import raw_address
from simulator.recording.annotations import UnsyncedSites
from simulator.recording.records import Frame, Site
from simulator.recording.scalar_log import PAIRS, SOURCES

_PAIR_BYTES = 8
_MAX_PRINTS = 10_000
_CUBE_BUFFERS = (Buffer.L0A, Buffer.L0B, Buffer.L0C)


class LoadedKernel:
    def __init__(self, kernel: Kernel, registers: NDArray[np.int64]) -> None:
        self.program = program = kernel.program
        self.recorder = recorder = program.host.recorder
        self.registers, self.block_count, self.prints_left = registers, 1, _MAX_PRINTS
        local = [storage for storage in program.storages if storage.declaration.buffer is not Buffer.GM]
        uses_cube = any(storage.declaration.buffer in _CUBE_BUFFERS for storage in local)
        self.core_kind: CoreKind = "coupled" if not program.chip.split else "cube" if uses_cube else "vector"
        self._declarations = {storage: recorder.declare(storage.declaration) for storage in local}
        self._placed: dict[tuple[Storage, int, int], int] = {}
        for storage in local:
            if not storage.is_placed_late:
                registers[storage.first_id.number] = self.place(storage, registers)
        first_variable = len(recorder.catalog.variables)
        for variable in program.variables:
            recorder.add_variable(variable)
        self._first_variable, self._scopes = first_variable, {-1: -1}
        calls = CallEntry.new_table(len(program.calls))
        counts = [len(call.varying) for call in program.calls]
        calls["site"], calls["first"], calls["count"] = -1, [*accumulate(counts, initial=0)][:-1], counts
        calls["scalar"] = [call.varying.get("scalar") or call.varying.get("value", 0) for call in program.calls]
        has_loads = any(call.op == "load" for call in program.calls)
        if not recorder.attached_bytes(PAIRS):
            recorder.attach(PAIRS, bytes(_PAIR_BYTES))  # number 0 stands for none
        self._pairs, self._notes = np.empty((2, 2 * STEPS_BETWEEN_PAUSES * has_loads + 2), np.int32)
        self.sources = Sources(
            rows=recorder.machine.counts.storage,  # the count of rows comes first
            pairs=self._pairs,
            first_pair=recorder.attached_bytes(PAIRS) // _PAIR_BYTES,
            notes=self._notes,
        )
        self.processor = Processor(
            steps=program.step_table(),
            calls=calls,
            arguments=np.fromiter(chain.from_iterable(call.varying.values() for call in program.calls), np.int32),
            values=np.zeros(MAX_WORDS, np.int64),
            first_variable=first_variable,
            machine=raw_address(recorder.machine),
            issue=recorder.machine.issue,
            set_variable=recorder.machine.set_variable,
            words=recorder.machine.words,
            has_loads=has_loads,
            sources=self.sources,
        )
        for storage in local:  # so that a tensor which does not fit can be listed beside its neighbours
            self.scope(storage.link)

    def keep_sources(self) -> None:
        """Those that the processor has noted since it last paused."""
        sources = self.sources
        if sources.pair_count:
            self.recorder.attach(PAIRS, self._pairs[: 2 * sources.pair_count].tobytes())
            sources.first_pair, sources.pair_count = sources.first_pair + sources.pair_count, 0
        if sources.note_count:
            self.recorder.attach(SOURCES, self._notes[: 2 * sources.note_count].tobytes())
            sources.note_count = 0

    def note_unsynced_scopes(self) -> None:
        for calls in self.program.unsynced_calls:
            sites = self.processor.pointees["calls"]["site"][calls]
            if (sites >= 0).any():
                self.recorder.annotate(UnsyncedSites(tuple(sites[sites >= 0].tolist())))

    def place(self, storage: Storage, registers: NDArray[np.int64]) -> int:
        """Gives the id of its first copy."""
        address, size, pitch = (
            max(held(value, registers), 0) for value in (storage.address, storage.size_bytes, storage.pitch_bytes)
        )
        if (storage, address, size) not in self._placed:
            declaration, copies = self._declarations[storage], range(storage.lifetime.copies)
            ids = [self.recorder.place(declaration, address + copy * pitch, size, copy) for copy in copies]
            self._placed[storage, address, size] = ids[0]
        return self._placed[storage, address, size]

    def add_site(self, position: int) -> None:
        call = self.program.calls[position]
        fields = {
            name: held(value.first_id, self.registers) if isinstance(value, Storage) else value
            for name, value in call.fixed.items()
        }
        varying = [name for name in call.varying if name != "atomic" or self.program.atomic_set_at]
        spelling = {name: word for name, word in call.spelling.items() if name in fields or name in varying}
        spelling |= {name: word for name, word in call.spelling.items() if f"{name}.dtype" in fields}
        site = Site(call.op, call.name, call.stack, spelling, call.notes)
        fields["scope"] = self.scope(call.link)
        self.processor.pointees["calls"]["site"][position] = self.recorder.add_site(
            site, fields, varying, call.ordering
        )

    def where(self, position: int) -> Frame:
        statements = self.program.statements
        return statements[max(bisect_right(statements, position, key=lambda each: each[0]) - 1, 0)][1]

    def scope(self, link: int) -> int:
        """The recording's scope for one of the program's links."""
        missing = [link]
        while missing[-1] not in self._scopes:
            missing.append(self.program.links[missing[-1]][0])
        for each in reversed(missing[:-1]):
            parent, thing = self.program.links[each]
            if isinstance(thing, Storage):
                self._scopes[each] = self.recorder.enter(self._scopes[parent], declaration=self._declarations[thing])
            else:
                self._scopes[each] = self.recorder.enter(self._scopes[parent], variable=self._first_variable + thing)
        return self._scopes[link]


def held(value: Whole, registers: NDArray[np.int64]) -> int:
    """Of a number or a snapshot."""
    if isinstance(value, int):
        return value
    assert isinstance(value, Register)
    return int(registers[value.number])
