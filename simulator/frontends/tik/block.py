"""One block of a launch: runs the processor, and attends to whatever makes it pause."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.chip import Buffer
from simulator.findings import Severity
from simulator.frontends.tik.evaluation import evaluate
from simulator.frontends.tik.expressions import Expr, Whole
from simulator.frontends.tik.loading import LoadedKernel, held
from simulator.frontends.tik.processor import Code, Pause, run
from simulator.frontends.tik.storage import Element, Storage, View
from simulator.messages import Message
from simulator.recording.records import Frame, Print

MAX_BLOCKS = 65535


class Block:
    """One run of the program, on its core. The program's actions get this."""

    def __init__(self, owner: LoadedKernel, index: int) -> None:
        self._launch, self._recorder, self.index = owner, owner.recorder, index
        self._registers = owner.registers.copy()
        self._registers[owner.program.block_index.number] = index
        self._sources = np.zeros_like(self._registers)
        self._core = owner.recorder.core(owner.core_kind, index % owner.program.chip.core_count(owner.core_kind))
        self.context, self.position = owner.recorder.begin_block(self._core, index), 0
        self.barrier: tuple[tuple[Frame, ...], int] | None = None  # the stack and link of the one that it waits at

    def run(self) -> bool:
        """To its end, or else to a barrier, and then gives True."""
        owner, processor = self._launch, self._launch.processor
        if self.barrier:
            self._recorder.resume(self.context)
        self.barrier = None
        processor.registers, owner.sources.of_registers = self._registers, self._sources
        while not self.barrier:
            processor.position = self.position
            pause, self.position = run(processor), processor.position
            owner.keep_sources()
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
                self.report(*self._doubt())
            self._recorder.check_time(owner.where(self.position))
            self.position += pause in (Pause.HOST, Pause.DOUBT)
        return True

    def want_blocks(self, count: Whole) -> None:
        wanted = held(count, self._registers)
        if not 0 <= wanted <= MAX_BLOCKS:
            message = Message("tik.block-count", wanted=wanted, most=MAX_BLOCKS)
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
        return held(leaf, self._registers)

    def report(self, kind: str, severity: Severity, message: Message) -> None:
        self._recorder.report(kind, severity, message, self._launch.where(self.position))

    def _doubt(self) -> tuple[str, Severity, Message]:
        code, *numbers = self._launch.program.steps[self.position][:4]
        result, a, b = self._registers[numbers].tolist()
        if code == Code.INDEX:
            return "out-of-bounds", "error", Message("tik.no-item", length=b, index=a)
        if code not in (Code.DIV, Code.MOD):
            message = Message("tik.int32-overflow", result=result)
        elif b == 0:
            message = Message("tik.by-zero", dividend=a, result=result)
        else:
            sign = "/" if code == Code.DIV else "%"
            message = Message("tik.negative-division", dividend=a, sign=sign, divisor=b, result=result)
        return "illegal-operand", "warning", message

    def _check_atomic_mode(self) -> None:
        program = self._launch.program
        if self._registers[program.atomic_mode.number]:
            message = Message("tik.atomic-left-on")
            self._recorder.report("state-left-on", "warning", message, program.atomic_set_at)
