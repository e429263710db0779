"""Runs a built kernel into the recording, block by block."""

from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate, chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.chip import Buffer, CoreKind, Pipe
from simulator.frontends.tik.arguments import Arguments, Kernel
from simulator.frontends.tik.block import Block, held
from simulator.frontends.tik.processor import CallEntry, Processor
from simulator.frontends.tik.storage import Storage
from simulator.isa.table import MAX_WORDS
from simulator.native.structs import raw_address
from simulator.recording.records import Frame, Site

_MAX_PRINTS = 10_000
_CUBE_BUFFERS = (Buffer.L0A, Buffer.L0B, Buffer.L0C)


def launch(kernel: Kernel, feed: Mapping[str, Any] | None = None) -> list[NDArray[Any]]:
    """Gives the outputs, live."""
    recorder = kernel.program.host.recorder
    recorder.begin(kernel.program.chip, "TIK")
    registers = np.array(kernel.program.registers, np.int64)
    arguments = Arguments(kernel, registers, feed)
    running = Launch(kernel, registers)
    try:
        running.run()
    finally:
        running.note_unsynced_scopes()
        arguments.trim()
    return [recorder.array(tensor_id) for tensor_id in arguments.outputs]


class Launch:
    def __init__(self, kernel: Kernel, registers: NDArray[np.int64]) -> None:
        self.program = program = kernel.program
        self.recorder = recorder = program.host.recorder
        self.registers, self.block_count, self.prints_left = registers, 1, _MAX_PRINTS
        local = [storage for storage in program.storages if storage.declaration.buffer is not Buffer.GM]
        uses_cube = any(storage.declaration.buffer in _CUBE_BUFFERS for storage in local)
        self.core_kind: CoreKind = "coupled" if not program.chip.split else "cube" if uses_cube else "vector"
        self._declarations = {storage: recorder.declare(storage.declaration) for storage in local}
        self._placed: dict[tuple[Storage, int, int], int] = {}
        self._sync_sites: dict[tuple[str, int], int] = {}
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
        )
        for storage in local:  # so that a tensor which does not fit can be listed beside its neighbours
            self._scope(storage.link)

    def run(self) -> None:
        waiting, started = [], 0
        while started < self.block_count:
            block = Block(self, started)
            started += 1
            if block.run():
                waiting.append(block)
                self._check_barrier(block, self.block_count > self.program.chip.core_count(self.core_kind))
        while waiting:
            self._check_barrier(waiting[0], len(waiting) < self.block_count)
            channel = self.recorder.new_channel()
            for block in waiting:
                self._meet(block, "signal", channel)
            for block in waiting:
                self._meet(block, "await", channel)
            waiting = [block for block in waiting if block.run()]

    def note_unsynced_scopes(self) -> None:
        for calls in self.program.unsynced_calls:
            sites = self.processor.pointees["calls"]["site"][calls]
            if (sites >= 0).any():
                self.recorder.annotate("unsynced", sites[sites >= 0].tolist())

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
        fields["scope"] = self._scope(call.link)
        self.processor.pointees["calls"]["site"][position] = self.recorder.add_site(
            site, fields, varying, call.ordering
        )

    def where(self, position: int) -> Frame:
        statements = self.program.statements
        return statements[max(bisect_right(statements, position, key=lambda each: each[0]) - 1, 0)][1]

    def _scope(self, link: int) -> int:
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

    def _check_barrier(self, block: Block, is_stuck: bool) -> None:
        if is_stuck:
            cores = self.program.chip.core_count(self.core_kind)
            cause = (
                f"only {cores} can run at once. Use at most {cores} blocks"
                if self.block_count > cores
                else "some have ended without reaching it. Every block must pass the same number of barriers"
            )
            self.recorder.resume(block.context)
            message = f"Block {block.index} waits at block_barrier for all {self.block_count} blocks, but {cause}."
            self.recorder.stop("deadlock", message, self.where(block.position - 1))

    def _meet(self, block: Block, op: str, channel: int) -> None:
        assert block.barrier
        stack, link = block.barrier
        if (op, block.position) not in self._sync_sites:
            site, fields = Site(op, "block_barrier", stack, {}), {"scope": self._scope(link), "pipe": Pipe.S}
            self._sync_sites[op, block.position] = self.recorder.add_site(site, fields, ["channel"])
        self.recorder.resume(block.context)
        self.recorder.issue(self._sync_sites[op, block.position], channel)
