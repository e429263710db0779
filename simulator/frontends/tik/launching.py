"""Runs a built kernel into the recording, block by block."""

from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate, chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.chip import Buffer, CoreKind, Pipe
from simulator.findings import Severity
from simulator.frontends.tik.arguments import Arguments, Kernel
from simulator.frontends.tik.evaluation import evaluate
from simulator.frontends.tik.expressions import Expr, Register, Whole
from simulator.frontends.tik.processor import CallEntry, Code, Pause, Processor, run
from simulator.frontends.tik.storage import Element, Storage, View
from simulator.isa.table import MAX_WORDS
from simulator.native.structs import raw_address
from simulator.recording.records import Frame, Print, Site

MAX_BLOCKS = 65535
_MAX_PRINTS = 10_000
_CUBE_BUFFERS = (Buffer.L0A, Buffer.L0B, Buffer.L0C)


def launch(kernel: Kernel, feed: Mapping[str, Any] | None = None) -> list[NDArray[Any]]:
    """Gives the outputs, live."""
    recorder = kernel.program.host.recorder
    recorder.begin(kernel.program.chip, "TIK")
    registers = np.array(kernel.program.registers, np.int64)
    arguments = Arguments(kernel, registers, feed)
    try:
        _Launch(kernel, registers).run()
    finally:
        arguments.trim()
    return [recorder.array(tensor_id) for tensor_id in arguments.outputs]


class _Launch:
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

    def place(self, storage: Storage, registers: NDArray[np.int64]) -> int:
        """Gives the id of its first copy."""
        address, size, pitch = (
            max(_held(value, registers), 0) for value in (storage.address, storage.size_bytes, storage.pitch_bytes)
        )
        if (storage, address, size) not in self._placed:
            declaration, copies = self._declarations[storage], range(storage.lifetime.copies)
            ids = [self.recorder.place(declaration, address + copy * pitch, size, copy) for copy in copies]
            self._placed[storage, address, size] = ids[0]
        return self._placed[storage, address, size]

    def add_site(self, position: int) -> None:
        call = self.program.calls[position]
        fields = {
            name: _held(value.first_id, self.registers) if isinstance(value, Storage) else value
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

    def _check_barrier(self, block: "Block", is_stuck: bool) -> None:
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

    def _meet(self, block: "Block", op: str, channel: int) -> None:
        assert block.barrier
        stack, link = block.barrier
        if (op, block.position) not in self._sync_sites:
            site, fields = Site(op, "block_barrier", stack, {}), {"scope": self._scope(link), "pipe": Pipe.S}
            self._sync_sites[op, block.position] = self.recorder.add_site(site, fields, ["channel"])
        self.recorder.resume(block.context)
        self.recorder.issue(self._sync_sites[op, block.position], channel)


class Block:
    """One run of the program, on its core. The program's actions get this."""

    def __init__(self, owner: _Launch, index: int) -> None:
        self._launch, self._recorder, self.index = owner, owner.recorder, index
        self._registers = owner.registers.copy()
        self._registers[owner.program.block_index.number] = index
        self._core = owner.recorder.core(owner.core_kind, index % owner.program.chip.core_count(owner.core_kind))
        self.context, self.position = owner.recorder.begin_block(self._core, index), 0
        self.barrier: tuple[tuple[Frame, ...], int] | None = None  # the stack and link of the one that it waits at

    def run(self) -> bool:
        """To its end, or else to a barrier, and then gives True."""
        owner, processor = self._launch, self._launch.processor
        if self.barrier:
            self._recorder.resume(self.context)
        self.barrier = None
        processor.registers = self._registers
        while not self.barrier:
            processor.position = self.position
            pause, self.position = run(processor), processor.position
            if pause == Pause.END:
                self._check_atomic_mode()
                return False
            if pause == Pause.ENGINE:
                self._recorder.attend(processor.status)
            elif pause == Pause.NEW_CALL:
                owner.add_site(owner.program.steps[self.position][1])
            elif pause == Pause.HOST:
                owner.program.actions[owner.program.steps[self.position][1]](self)
            elif pause == Pause.DOUBT:
                self._report(*self._doubt())
            self._recorder.check_time(owner.where(self.position))
            self.position += pause in (Pause.HOST, Pause.DOUBT)
        return True

    def want_blocks(self, count: Whole) -> None:
        wanted = _held(count, self._registers)
        if not 0 <= wanted <= MAX_BLOCKS:
            message = f"block_num is {wanted:,}, but must be from 1 to {MAX_BLOCKS:,}."
            self._recorder.stop("illegal-operand", message, self._launch.where(self.position))
        self._launch.block_count = max(self._launch.block_count, wanted)

    def place(self, storage: Storage) -> None:
        self._registers[storage.first_id.number] = self._launch.place(storage, self._registers)

    def value(self, value: Whole) -> float:
        return evaluate(value, self._bits)

    def elements(self, view: View) -> NDArray[Any]:
        """From the view's start to the end of its tensor."""
        storage, kind = view.storage, view.element_type
        tensor = self._recorder.tensor(int(self.value(storage.first_id + storage.lifetime.copy)))
        memories = self._recorder.memories
        image = memories.images[tensor.memory] if view.buffer is Buffer.GM else memories.local(self._core, view.buffer)
        held = image[tensor.address : tensor.address + tensor.size_bytes][int(self.value(view.offset_bytes)) :]
        return held[: held.size - held.size % kind.size].view(kind.numpy)

    @property
    def may_print(self) -> bool:
        return self._launch.prints_left > 0

    def print(self, text: str) -> None:
        self._launch.prints_left -= 1
        for line in [*text.splitlines(), *([] if self.may_print else ["(further output is left out)"])]:
            self._recorder.add_print(Print(line, self._recorder.steps, self._core, self._launch.where(self.position)))

    def _bits(self, leaf: Expr) -> int:
        if isinstance(leaf, Element):
            first = self.elements(leaf.view)[0]
            return leaf.element_type.to_bits(first) if leaf.element_type.is_float else int(first)
        return _held(leaf, self._registers)

    def _report(self, kind: str, severity: Severity, message: str) -> None:
        self._recorder.report(kind, severity, message, self._launch.where(self.position))

    def _doubt(self) -> tuple[str, Severity, str]:
        code, *numbers = self._launch.program.steps[self.position][:4]
        result, a, b = self._registers[numbers].tolist()
        if code == Code.INDEX:
            return "out-of-bounds", "error", f"A ScalarArray of {b} has no item {a}. Check the index."
        if code not in (Code.DIV, Code.MOD):
            message = f"An int32 expression reaches {result:,}, which overflows on the chip. Use an int64 Scalar."
        elif b == 0:
            message = f"A scalar expression divides {a:,} by zero; here it gives {result:,}. Guard it with if_scope."
        else:
            message = (
                f"{a:,} {'/' if code == Code.DIV else '%'} {b:,} gives {result:,} here, as in C, but some TIK releases "
                "round a negative quotient down. Keep the operands positive."
            )
        return "illegal-operand", "warning", message

    def _check_atomic_mode(self) -> None:
        program = self._launch.program
        if self._registers[program.atomic_mode.number]:
            message = "Atomic add is still on when the kernel ends, and stays on for the next. Call set_atomic_add(0)."
            self._recorder.report("state-left-on", "warning", message, program.atomic_set_at)


def _held(value: Whole, registers: NDArray[np.int64]) -> int:
    """Of a number or a snapshot."""
    if isinstance(value, int):
        return value
    assert isinstance(value, Register)
    return int(registers[value.number])
